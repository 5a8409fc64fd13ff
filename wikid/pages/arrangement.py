"""Changes that leave wikid's text its own: blocks that a person moved, and links that they pointed elsewhere."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from msgspec.structs import replace

from wikid.digests import digest
from wikid.pages.ledger import Ledger, Mark, row
from wikid.pages.pieces import is_heading, shape_of
from wikid.pages.placement import Piece
from wikid.vault import links
from wikid.vault.links import Link
from wikid.vault.resolver import link_name

IsChosen = Callable[[Link, Collection[str]], bool]  # by a person, given wikid's targets for its label
_MOVED, _LINKS = "moved", "links"
_A_ROW = 16


def _rows(tag: str, words: Iterable[str]) -> list[str]:
    listed = sorted(set(words))
    return [row(tag, " ".join(listed[at : at + _A_ROW])) for at in range(0, len(listed), _A_ROW)]


def _words(ledger: Ledger, tag: str) -> set[str]:
    return set(" ".join(ledger.tagged(tag)).split())


def in_their_order(ledger: Ledger, old: Sequence[Piece], new: list[Piece]) -> tuple[list[Piece], list[str]]:
    """The new pieces, with each block that was moved after what it followed, and the rows that remember those."""
    keys = {mark.key for _, mark in new if mark}
    moved = [key for key in _moved(ledger, old) if key in keys]
    for key in moved:
        new = _after_its_predecessor(key, old, new)
    return new, _rows(_MOVED, moved)


def _moved(ledger: Ledger, pieces: Sequence[Piece]) -> list[str]:
    """The keys of the blocks that a person has moved, in their order."""
    written = list(dict.fromkeys(mark.key for mark in ledger.marks))
    standing = list(dict.fromkeys(mark.key for _, mark in pieces if mark))
    moved = _words(ledger, _MOVED)
    if standing != written:
        runs = SequenceMatcher(None, written, standing, autojunk=False).get_matching_blocks()
        moved |= set(standing).difference(*(standing[run.b : run.b + run.size] for run in runs))
    return [key for key in standing if key in moved]


def worked_on(ledger: Ledger, pieces: Sequence[Piece]) -> set[str]:
    """The refs of the claims that a person has arranged, or written under, or above if they come first in a section."""
    arranged = _arranged(ledger, pieces)
    refs: set[str] = set()
    above: tuple[str, ...] = ()
    is_due = is_under_a_heading = False
    for piece, mark in pieces:
        if mark and mark.claims:
            above, is_under_a_heading = mark.claims[:1], False
        elif mark and is_heading(piece):
            is_due, is_under_a_heading = False, True
        is_due |= mark is None or mark.key in arranged
        if is_due and not is_under_a_heading:
            refs.update(above)
            is_due = False
    return refs


def _arranged(ledger: Ledger, pieces: Sequence[Piece]) -> set[str]:
    """The keys of the blocks that a person has moved, or in which they have pointed a link elsewhere."""
    given = _words(ledger, _LINKS)
    marked = ((mark.key, piece) for piece, mark in pieces if mark and given)
    pointed = {key for key, piece in marked if not given.issuperset(map(_pairing, _named_links(piece)))}
    return pointed.union(_moved(ledger, pieces))


def _name(piece: Piece) -> str:
    return piece[1].key if piece[1] else piece[0]


def _after_its_predecessor(key: str, old: Sequence[Piece], new: list[Piece]) -> list[Piece]:
    """What a person wrote under the block goes with it."""
    start = next(at for at, piece in enumerate(new) if _name(piece) == key)
    end = next((at for at, (_, mark) in enumerate(new) if at > start and mark and mark.key != key), len(new))
    others = new[:start] + new[end:]
    places = {_name(piece): at + 1 for at, piece in enumerate(others)}
    names = list(map(_name, old))
    place = next((places[name] for name in reversed(names[: names.index(key)]) if name in places), 0)
    return others[:place] + new[start:end] + others[place:]


def _named_links(piece: str) -> Iterator[Link]:
    """Not citations, whose place is the evidence."""
    return (link for link in (links.scan(piece) if "[" in piece else ()) if link.label and "^" not in link.subpath)


def _pairing(link: Link) -> str:
    return digest(link.label, link_name(link.target), length=5)


def changes(ledger: Ledger, pieces: Sequence[Piece]) -> tuple[object, ...]:
    """What a person has moved or pointed elsewhere, in a form that is only good for comparing."""
    marks, given = [mark for _, mark in pieces if mark], _words(ledger, _LINKS)
    is_as_written = not _words(ledger, _MOVED) and marks == [mark for mark in ledger.marks if mark in marks]
    pairings = {_pairing(link) for piece, mark in pieces if mark and given for link in _named_links(piece)}
    return () if is_as_written else [mark.key for mark in marks], sorted(pairings - given)


def with_their_links(
    ledger: Ledger, old: Sequence[Piece], new: list[Piece], is_chosen: IsChosen | None
) -> tuple[list[Piece], list[str]]:
    """The new pieces with a person's targets, and the rows that say where wikid would have pointed."""
    ours = [link for piece, mark in new if mark for link in _named_links(piece)]
    theirs = _TheirLinks(_words(ledger, _LINKS), old, ours, is_chosen or (lambda *_: False))
    pieces = [theirs.put_in(piece, mark) if mark else (piece, mark) for piece, mark in new]
    return pieces, _rows(_LINKS, map(_pairing, ours))


class _TheirLinks:
    def __init__(self, given: set[str], old: Sequence[Piece], ours: Sequence[Link], is_chosen: IsChosen) -> None:
        """`given` is empty if the ledger is from before such rows were kept."""
        self._given = given
        self._is_chosen = is_chosen
        self._ours: dict[str, set[str]] = defaultdict(set)  # targets, by label
        for link in ours:
            self._ours[link.label].add(link.target)
        # A block that is written afresh is known by its claims.
        self._shown: dict[str, list[tuple[str, Link]]] = defaultdict(list)
        for piece, mark in old:
            for link in _named_links(piece) if mark else ():
                if link.target not in self._ours[link.label] or self._is_changed(link):
                    for place in (mark.key, *mark.claims) if mark else ():
                        self._shown[place].append((piece, link))

    def _is_changed(self, link: Link) -> bool:
        return bool(self._given) and _pairing(link) not in self._given

    def _outlasts(self, link: Link, ours: Link | None) -> bool:
        """Where wikid now points elsewhere too, a changed link may only have followed a rename or a merge."""
        targets = self._ours[link.label]
        if self._is_changed(link):
            return bool(ours and _pairing(ours) in self._given) or self._is_chosen(link, targets)
        # The rows cannot tell two notes of one name apart.
        is_unknown = any(not self._given or link_name(each) == link_name(link.target) for each in targets)
        return is_unknown and self._is_chosen(link, targets)

    def put_in(self, piece: str, mark: Mark) -> Piece:
        shown = [each for place in (mark.key, *mark.claims) for each in self._shown.get(place, ())]
        if not shown:
            return piece, mark
        own = list(_named_links(piece))
        for ours in reversed(own):
            if link := next((x for _, x in shown if x.label == ours.label and self._outlasts(x, ours)), None):
                piece = piece[: ours.start] + piece[ours.start :].replace(ours.target, link.target, 1)
        # Wikid links a name once, so after a move it may have no link in this block.
        labels = {link.label for link in own}
        for before, link in self._shown.get(mark.key, ()):
            if link.label not in labels and self._outlasts(link, None):
                piece = _linked_again(piece, before, link)
                mark = replace(mark, fingerprint=shape_of(piece).fingerprint)
        return piece, mark


def _linked_again(piece: str, before: str, link: Link) -> str:
    """With the link on the same words as `before`, if the text up to them is the same."""
    lead = links.labels_only(before[: link.start])
    for found in re.finditer(re.escape(link.label), piece):
        if links.labels_only(piece[: found.start()]) == lead:
            return piece[: found.start()] + before[link.start : link.end] + piece[found.end() :]
    return piece
