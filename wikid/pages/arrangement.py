"""Changes that leave wikid's text its own: blocks that a person moved, and links that they pointed elsewhere."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from wikid.digests import digest
from wikid.pages.ledger import Ledger, row
from wikid.pages.placement import Piece
from wikid.vault import links
from wikid.vault.links import Link
from wikid.vault.resolver import link_name

_MOVED, _LINKS = "moved", "links"
_A_ROW = 16


def _rows(tag: str, words: Iterable[str]) -> list[str]:
    listed = sorted(set(words))
    return [row(tag, " ".join(listed[at : at + _A_ROW])) for at in range(0, len(listed), _A_ROW)]


def _words(ledger: Ledger, tag: str) -> set[str]:
    return set(" ".join(ledger.tagged(tag)).split())


def in_their_order(ledger: Ledger, old: Sequence[Piece], new: list[Piece]) -> tuple[list[Piece], list[str]]:
    """The new pieces, with each block that was moved after what it followed, and the rows that remember those."""
    written = list(dict.fromkeys(mark.key for mark in ledger.marks))
    standing = list(dict.fromkeys(mark.key for _, mark in old if mark))
    moved = _words(ledger, _MOVED)
    if standing != written:
        runs = SequenceMatcher(None, written, standing, autojunk=False).get_matching_blocks()
        moved |= set(standing).difference(*(standing[run.b : run.b + run.size] for run in runs))
    moved &= {mark.key for _, mark in new if mark}
    for key in (key for key in standing if key in moved):
        new = _after_its_predecessor(key, old, new)
    return new, _rows(_MOVED, moved)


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


def with_their_links(ledger: Ledger, old: Sequence[Piece], new: list[Piece]) -> tuple[list[Piece], list[str]]:
    """The new pieces with a person's targets, and the rows that say where wikid would have pointed.

    Where wikid now points elsewhere too, its page was renamed or merged, and the changed link only followed that.
    """
    given = _words(ledger, _LINKS)
    shown = ((mark, link) for piece, mark in old if mark and given for link in _named_links(piece))
    changed = ((mark, link) for mark, link in shown if _pairing(link) not in given)
    # A block that is written afresh is known by its claims.
    theirs = {(place, link.label): link.target for mark, link in changed for place in (mark.key, *mark.claims)}
    wanted, pieces = set(), []
    for piece, mark in new:
        places = (mark.key, *mark.claims) if mark else ()
        for link in reversed(list(_named_links(piece))) if mark else ():
            wanted.add(pairing := _pairing(link))
            target = next(filter(None, (theirs.get((place, link.label)) for place in places)), None)
            if target and pairing in given:
                piece = piece[: link.start] + piece[link.start :].replace(link.target, target, 1)
        pieces.append((piece, mark))
    return pieces, _rows(_LINKS, wanted)
