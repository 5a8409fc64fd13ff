"""Where a person's pieces go when the text around them is written afresh."""

from collections import defaultdict
from collections.abc import Sequence

from wikid.pages.ledger import Mark
from wikid.pages.pieces import is_heading

Piece = tuple[str, Mark | None]  # a person's has no mark


class Placement:
    """Each run of theirs stays with the block that it followed, or with its claims, or with the nearest block left.

    The three maps are by the key of a new block. The empty key is the top of the region.
    """

    def __init__(self, old: Sequence[Piece], new: Sequence[tuple[str, tuple[str, ...]]]) -> None:
        self.after: dict[str, list[Piece]] = defaultdict(list)
        self.before: dict[str, list[Piece]] = defaultdict(list)  # a heading that they put over wikid's text
        self.closing: dict[str, list[Piece]] = defaultdict(list)  # a section of theirs, after the end of wikid's
        self._keys = {key for key, _ in new}
        self._homes = {claim: key for key, claims in new for claim in claims}
        anchor, lost_heading = "", None
        run: list[Piece] = []
        for piece, mark in old:
            if mark is None:
                # Wikid's heading stays for as long as their text is under it.
                run += [lost_heading, (piece, mark)] if lost_heading and not is_heading(piece) else [(piece, mark)]
                lost_heading = None
            elif key := self._successor(mark):
                self._place(run, anchor, None if is_heading(piece) else key)
                anchor, lost_heading, run = key, None, []
            elif is_heading(piece):
                lost_heading = (piece, mark)
        self._place(run, anchor, None)

    def _successor(self, mark: Mark) -> str | None:
        if mark.key in self._keys:
            return mark.key
        return next((self._homes[claim] for claim in reversed(mark.claims) if claim in self._homes), None)

    def _place(self, run: list[Piece], anchor: str, following: str | None) -> None:
        cut = next((at for at, (piece, _) in enumerate(run) if is_heading(piece)), len(run))
        self.after[anchor] += run[:cut]
        if following is None or following == anchor:
            self.closing[anchor] += run[cut:]
        else:
            self.before[following] += run[cut:]
