"""Which pieces of a region are wikid's, however a formatter has laid them out since."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wikid.pages import formatting, gists, pieces
from wikid.pages.ledger import Ledger, Mark, row
from wikid.pages.orphans import Orphans

_GIST = "gist"
_BARE_ITEM = re.compile(r"(> ?)?[-*+] (?!.*(\[\[|\^c-))", re.DOTALL)
_LONGEST_LIST = 60  # items, in a list that is shown as an exhibit


class Found(NamedTuple):
    shown: str  # as the note has it
    text: str  # as wikid wrote it, but for link targets and what its gist leaves out
    mark: Mark | None  # None if it is a person's


def rows_for(written: Iterable[tuple[str, Mark]]) -> list[str]:
    """What the ledger needs to know a piece that was restyled beyond working back."""
    at_risk = ((piece, mark) for piece, mark in written if gists.may_be_restyled(piece))
    return [row(_GIST, f"{_gist_of(piece)} {pieces.text_part(mark.fingerprint)}") for piece, mark in at_risk]


def _gist_of(piece: str) -> str:
    return pieces.shape_of(gists.gist(piece)).text


class Recogniser:
    """Each mark of the ledgers stands for one piece."""

    def __init__(self, ledgers: Sequence[Ledger]) -> None:
        self._ledgers = ledgers
        self._unmatched: dict[str, list[Mark]] = defaultdict(list)
        self._gists: dict[str, list[str]] = defaultdict(list)
        for ledger in ledgers:
            known = set(self._unmatched)
            for mark in ledger.marks:
                if (text := pieces.text_part(mark.fingerprint)) not in known:
                    self._unmatched[text].append(mark)
            for gist, _, text in (each.partition(" ") for each in ledger.tagged(_GIST)):
                self._gists[gist].append(text)

    def pieces_of(self, region: str) -> list[Found]:
        # Exact matches go first, so that no guess takes the mark of a piece that stands unchanged.
        found = [Found(piece, piece, self._take(piece)) for piece in pieces.split(region)]
        if any(self._unmatched.values()):
            found = list(self._past_formatting(found))
        if all(each.mark for each in found):
            return found
        return list(self._past_orphans(found, Orphans(self._ledgers, region)))

    def _past_orphans(self, found: list[Found], orphans: Orphans) -> Iterator[Found]:
        """Quotes under a line that a person wrote in their claim's place are part of it."""
        follows_ours = True
        for each in found:
            rests = [] if each.mark else orphans.remainders(each.shown)
            if rests == [""] and follows_ours:
                continue
            match = next(filter(None, map(self._match, filter(None, rests))), None)
            if not match and rests and pieces.CLAIM_ANCHOR.search(rests[0]):
                match = Found(rests[0], rests[0], None)
            yield match or each
            follows_ours = (match or each).mark is not None

    def _match(self, shown: str) -> Found | None:
        return Found(shown, shown, mark) if (mark := self._take(shown)) else self._guess(shown)

    def _take(self, piece: str) -> Mark | None:
        shape = pieces.shape_of(piece)
        is_exact = not self._gists or self._unmatched.get(shape.text)
        for text in [shape.text] if is_exact else self._gists.get(_gist_of(piece), ()):
            alike = self._unmatched.get(text, [])
            if match := next((mark for mark in alike if shape.has_labels(mark.fingerprint)), None):
                alike.remove(match)
                return match
        return None

    def _past_formatting(self, found: list[Found]) -> Iterator[Found]:
        at, is_amid_list = 0, False
        while at < len(found):
            count, match = 1, found[at] if found[at].mark else self._guess(found[at].shown)
            # A list that was set in to make it one piece falls apart into items.
            items = [] if match or is_amid_list else list(_bare_items(found[at : at + _LONGEST_LIST]))
            while not match and count < len(items):
                count += 1
                match = self._guess("\n".join(items[:count]))
            yield match or found[at]
            is_amid_list = not match and _BARE_ITEM.match(found[at].shown) is not None
            at += count if match else 1

    def _guess(self, shown: str) -> Found | None:
        taken = ((text, self._take(text)) for text in formatting.readings(shown))
        return next((Found(shown, text, mark) for text, mark in taken if mark), None)


def _bare_items(found: Sequence[Found]) -> Iterator[str]:
    for each in found:
        if each.mark or not _BARE_ITEM.match(each.shown):
            return
        yield each.shown
