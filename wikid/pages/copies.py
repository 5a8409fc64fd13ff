"""A copy of a page has the page's id. Of the notes with one id, one is the page, and wikid leaves the others alone."""

import re
from collections.abc import Collection

from wikid.claims import split_qualifier
from wikid.digests import digest
from wikid.pages.article import record_of
from wikid.pages.context import PageContext
from wikid.pages.ledger import row
from wikid.text.words import fold
from wikid.vault import layout
from wikid.vault.writer import Operation
from wikid.walk import within

_HEIRS = "copies that became pages"
_SOURCE_NAME = re.compile(r"(\)|-source)$")
_ROWS_BEGIN = re.compile(r"^<!-- wikid:rows[ \t]*(\r?\n)", re.MULTILINE)


def choose_original(context: PageContext, page_id: str, newcomers: Collection[str]) -> str | None:
    """`newcomers` are paths that have only just appeared. None if there is no choice to make."""
    db, known = context.store.db, context.store.notes_with_id(page_id)
    if len(known) < 2 and not any(known.values()):
        return None
    # A copy that took an absent page's place gives it up again.
    heirs = db.get(_HEIRS, dict[str, str], {})
    incumbents = [path for path, is_copy in known.items() if not (is_copy or path in newcomers)]
    page = _original(context, known, set(incumbents) - {heirs.get(page_id)})
    if known[page]:
        db.put(_HEIRS, heirs | {page_id: page})
    return page


def _original(context: PageContext, paths: Collection[str], incumbents: Collection[str] = ()) -> str:
    def rank(path: str) -> tuple[bool, bool, bool, int]:
        return _says_it_is_home(context, path), path in incumbents, _has_its_given_name(context, path), -len(path)

    return max(sorted(paths), key=rank)


def _home(path: str) -> str:
    return digest(path, length=6)


def _says_it_is_home(context: PageContext, path: str) -> bool:
    ledger = context.ledger(path)
    return ledger is not None and _home(path) in ledger.tagged("home")


def _has_its_given_name(context: PageContext, path: str) -> bool:
    ledger, note = context.ledger(path), context.catalog.note(path)
    if ledger is None or note is None:
        return False
    if ledger.kind in ("source", "part"):
        return within(path, layout.SOURCES, context.rules.source.folder) and bool(_SOURCE_NAME.search(note.stem))
    title = record.name if (record := record_of(ledger)) else note.title
    name = layout.file_stem(title)
    return fold(split_qualifier(note.stem)[0]) == fold(split_qualifier(name)[0]) or note.stem == layout.slug(name)


def mark_original(context: PageContext, op: Operation, path: str) -> None:
    """Where only the state folder knows which is the page, its ledger must say so too.

    A twin that is the same byte for byte may be the first half of a synced rename, which a write would undo.
    """
    catalog, copies = context.catalog, context.store.copies_of(path)
    differs = any(catalog.digest(copy) != catalog.digest(path) for copy in copies)
    if differs and _original(context, [path, *copies]) != path and not _says_it_is_home(context, path):
        line = row("home", _home(path))
        op.write(path, _ROWS_BEGIN.sub(lambda found: found[0] + line + found[1], op.read(path) or ""))
