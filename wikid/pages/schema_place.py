"""Which note holds the distilled schema. It is known by its ledger, so it may have any name and lie anywhere."""

from msgspec import Struct

from wikid.pages import schema_note
from wikid.pages.managed_note import ManagedNote
from wikid.vault import git, layout
from wikid.vault.catalog import Catalog, legible
from wikid.walk import is_sync_conflict

_KEY = "distilled schema"


class Place(Struct, frozen=True):
    """While the note is missing, its last path and text stand, and with them a person's corrections."""

    path: str = layout.DISTILLED
    text: str = ""
    is_there: bool = False
    copies: tuple[str, ...] = ()

    @property
    def notes(self) -> set[str]:
        return {self.path, *self.copies} if self.is_there else set()

    @property
    def is_missing(self) -> bool:
        return bool(self.text) and not self.is_there


def of(catalog: Catalog) -> Place:
    return catalog.db.get(_KEY, Place, Place())


def follow(catalog: Catalog, changed: list[str]) -> Place:
    last = of(catalog)
    news = [path for path in changed if path in last.notes or _may_be_it(catalog, path)]
    if not news:
        return last
    found = {path: text for path in sorted({*news, *last.notes}) if (text := _text_of(catalog, path, last))}

    def rank(path: str) -> tuple[bool, bool, int]:
        """One that returns with corrections goes before one that was distilled in its absence."""
        managed = ManagedNote(found[path])
        return bool(managed.written or managed.dropped), path == last.path, -len(path)

    if found:
        path = max(found, key=rank)
        now = Place(path, found[path], True, tuple(each for each in found if each != path))
    else:
        now = Place(last.path, last.text)
    if now != last:
        catalog.db.put(_KEY, now)
    return now


def let_go(catalog: Catalog) -> None:
    """Of a missing note's rules."""
    if of(catalog).is_missing:
        catalog.db.put(_KEY, Place())


def _may_be_it(catalog: Catalog, path: str) -> bool:
    note = catalog.note(path)
    is_marked = note is not None and note.generated and not is_sync_conflict(path)
    return path == layout.DISTILLED or (is_marked and not catalog.config.is_source(path))


def _text_of(catalog: Catalog, path: str, last: Place) -> str:
    """Empty if it is no distilled note. One that cannot be read for now is as it was."""
    try:
        text = legible(catalog.read(path) or "").removeprefix("\ufeff").replace("\r\n", "\n")
    except OSError:
        return last.text if path == last.path else ""
    if path == last.path and git.has_conflict_markers(text):
        return last.text
    return text if text.strip() and (path == layout.DISTILLED or schema_note.versions_in(text)) else ""
