"""When a person's edit and wikid's rewrite cross, a sync tool keeps one, and saves the other as a conflict copy.

What the person did in the copy is done to the page too. The copy stays as it is, and lint lists it.
"""

import time

from msgspec import Struct

from wikid.pages import pieces, properties
from wikid.pages.context import PageContext
from wikid.pages.ledger import Mark
from wikid.pages.managed_note import BEGIN, END, ManagedNote
from wikid.text import header
from wikid.vault.writer import Operation

_KEY = "conflict copies"
_RENAME_SECONDS = 86_400  # for so long, a rename may still arrive that was made before the edits were carried over


class _Carried(Struct, frozen=True):
    page: str = ""  # empty while the copy waits
    at: float = 0


def _known(context: PageContext) -> dict[str, _Carried]:
    return context.store.db.get(_KEY, dict[str, _Carried], {})


def note_arrival(context: PageContext, path: str) -> None:
    db = context.store.db
    # Those that were here before this state folder may have been dealt with long ago.
    if db.get("read before", bool, False):
        db.put(_KEY, _known(context) | {path: _Carried()})


def due(context: PageContext) -> dict[str, str]:
    """The copies whose pages are at hand and lack their edits, with those pages."""
    store, found = context.store, {}
    for path, carried in _known(context).items():
        copy = context.managed(path) if _is_open(carried) else None
        page = store.page_with_id(copy.ledger.id) if copy and copy.ledger else None
        if page and page != carried.page and ((source := store.source_on(page)) is None or source.origin.digest):
            found[path] = page
    return found


def _is_open(carried: _Carried) -> bool:
    return not carried.page or time.time() < carried.at + _RENAME_SECONDS


def carry_over(context: PageContext, op: Operation) -> None:
    known = _known(context)
    for path, page in due(context).items():
        carry_edits(context, op, context.managed(path), page)
        known[path] = _Carried(page, time.time())
    if known:
        context.store.db.put(
            _KEY, {path: each for path, each in known.items() if path in context.catalog and _is_open(each)}
        )


def carry_edits(context: PageContext, op: Operation, version: ManagedNote, page: str) -> None:
    """Do to the page what people did in another version of it."""
    op.write(page, _with_edits(ManagedNote(op.read(page), context.ledger(page)), version))


def _with_edits(page: ManagedNote, copy: ManagedNote) -> str:
    text, has_crlf = page.text.replace("\r\n", "\n"), "\r\n" in page.text
    if copy.ledger is None or not (copy.is_intact and page.is_intact and BEGIN in text and END in text):
        return page.text
    shown = dict(zip((mark for _, mark in page.pieces if mark), page.generated, strict=True))
    places = {mark.key: piece for mark, piece in shown.items()}
    places |= {claim: piece for mark, piece in shown.items() for claim in mark.claims}
    edited = _with_their_pieces(text, page, copy, places)
    for mark, piece in shown.items():
        if _was_removed(mark, copy):
            edited = _replaced(edited, piece, "")
    edited = _with_their_properties(edited, page, copy)
    return page.text if edited == text else edited.replace("\n", "\r\n") if has_crlf else edited


def _is_new(piece: str, page: ManagedNote) -> bool:
    """Which of two versions of a paragraph is the later cannot be told, so both stay. A claim can have only one."""
    anchors = set(pieces.CLAIM_ANCHOR.findall(piece))
    return not any(piece in own or anchors.intersection(pieces.CLAIM_ANCHOR.findall(own)) for own in page.written)


def _with_their_pieces(text: str, page: ManagedNote, copy: ManagedNote, places: dict[str, str]) -> str:
    """Each goes after what it followed in the copy. `places` has the page's own pieces by key and by claim."""
    previous = BEGIN
    for piece, mark in copy.pieces:
        if mark:
            previous = next((places[name] for name in (mark.key, *mark.claims) if name in places), previous)
        elif _is_new(piece, page):
            text = _replaced(text, previous, f"{previous}\n\n{piece}\n")
            previous = piece
    inside = {piece for piece, _ in copy.pieces}
    above = copy.text.partition(BEGIN)[0]
    for piece in (piece for piece in copy.written if piece not in inside and _is_new(piece, page)):
        text = text.replace(BEGIN, f"{piece}\n\n{BEGIN}", 1) if piece in above else f"{text.rstrip()}\n\n{piece}\n"
    return text


def _replaced(text: str, piece: str, new: str) -> str:
    return text.replace(f"{piece}\n", f"{new}\n" if new else "", 1)


def _was_removed(mark: Mark, copy: ManagedNote) -> bool:
    """Or taken over, in which case the person's version has been carried across."""
    return copy.hidden.issuperset(mark.claims) if mark.claims else mark.key in copy.dropped


def _with_their_properties(text: str, page: ManagedNote, copy: ManagedNote) -> str:
    assert page.ledger is not None and copy.ledger is not None
    parts = header.split(text)
    if not parts.header:
        return text
    theirs = header.split(copy.text.replace("\r\n", "\n")).header
    spliced = properties.with_edits_of(parts.header, page.ledger.properties, theirs, copy.ledger.properties)
    return text.replace(parts.header, spliced, 1)
