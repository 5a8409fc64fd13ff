"""Which installation writes a synced vault. It says so in `wiki/status.md`, since every sync tool carries notes."""

import socket
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from wikid.claims import Record
from wikid.config import VaultConfig
from wikid.pages.ledger import Ledger, row
from wikid.pages.managed_note import ManagedNote
from wikid.state import installation
from wikid.state.database import Database
from wikid.vault import layout
from wikid.vault.catalog import legible, to_text

_REMEMBERED = "writer"
_STATUS_NOTES = ("wiki/status (wikid).md", "wiki/status.md")
_PAGE_LEDGERS = tuple(f'<!-- wikid:ledger {{"kind":"{kind}"' for kind in ("source", "part", "subject"))


class Holder(Record, frozen=True):
    """The `writer` row of the status note."""

    term: int  # each change of writer counts one up, so an old copy of the note changes nothing
    since: int  # of two that began in one term, neither knowing of the other, the earlier is the writer
    host: str  # only to show
    installation: str
    places: tuple[str, ...] = ()
    lacking: tuple[str, ...] = ()  # ids of the sources whose files had not reached it when it took over


class Tenure:
    def __init__(self, config: VaultConfig, db: Database) -> None:
        self._config = config
        self._db = db

    @property
    def _remembered(self) -> Holder | None:
        return next(iter(self._db.get(_REMEMBERED, list[Holder], [])), None)

    def _remember(self, holder: Holder) -> None:
        if holder != self._remembered:
            self._db.put(_REMEMBERED, [holder])

    @property
    def _status(self) -> Ledger | None:
        return next(filter(None, (_ledger_in(_read(self._config.root / path)) for path in _STATUS_NOTES)), None)

    @property
    def _published(self) -> Holder | None:
        return ledger.record("writer", Holder) if (ledger := self._status) else None

    @property
    def holder(self) -> Holder | None:
        """A note that is missing or old does not unseat the writer that was last known."""
        published, remembered = self._published, self._remembered
        if published and remembered and replace(published, lacking=remembered.lacking) == remembered:
            return remembered
        return max(filter(None, (published, remembered)), key=lambda each: (each.term, -each.since), default=None)

    def _is_here(self, holder: Holder) -> bool:
        places = installation.place_marks(self._config)
        if not set(places).isdisjoint(holder.places):
            return True
        if holder.installation != installation.own_mark(self._config):
            return False
        # The same installation at another place: the vault was moved or copied, with its settings. Unless the copy
        # has since taken over from this folder.
        if remembered := self._remembered:
            return (remembered.installation, remembered.term) == (holder.installation, holder.term)
        return self._config.config_file.exists()

    @property
    def why_not_here(self) -> str:
        """Empty if this installation is the writer, or may become it unasked."""
        if self._config.settings.writer or not self._config.root.is_dir():
            return ""
        if (holder := self.holder) is None:
            return "it has not wholly arrived from another installation" if self._is_a_partial_copy() else ""
        if self._is_here(holder):
            return ""
        self._remember(Holder(holder.term, holder.since, holder.host, installation=""))
        return f"another installation writes it, on “{holder.host}”"

    def _is_a_partial_copy(self) -> bool:
        """It has pages, but not yet the note that would name their writer, or not the settings."""
        if self._db.get("set up", bool, False) or (self._config.config_file.exists() and self._status):
            return False
        texts = map(_read, (self._config.root / layout.WIKI).rglob("*.md"))
        return any(head in text for text in texts for head in _PAGE_LEDGERS)

    def _successor(self, holder: Holder | None, lacking: Iterable[str] = ()) -> Holder:
        marks = installation.own_mark(self._config), installation.place_marks(self._config)
        term, since = holder.term + 1 if holder else 1, time.time_ns() // 1_000_000
        return Holder(term, since, socket.gethostname(), *marks, tuple(sorted(lacking)))

    def keep(self) -> None:
        """For the writer: note that it is, with the marks that it has now."""
        holder = self.holder
        if holder and not (self._config.settings.writer or self._is_here(holder)):
            return  # word of a take-over has only just come
        ours = self._successor(holder, holder.lacking if holder else ())
        is_unchanged = holder and (holder.installation, holder.places) == (ours.installation, ours.places)
        # Two machines that both have the `writer` setting's name must not outbid each other for ever.
        is_shared = holder and self._config.settings.writer and self._remembered and holder.host == ours.host
        self._remember(holder if holder and (is_unchanged or is_shared) else ours)

    def take_over(self, lacking: Iterable[str]) -> None:
        self._remember(self._successor(self.holder, lacking))

    @property
    def lacking(self) -> set[str]:
        return set(holder.lacking) if (holder := self._remembered) else set()

    def note_arrived(self, source_ids: Iterable[str]) -> None:
        if holder := self._remembered:
            self._remember(replace(holder, lacking=tuple(sorted(set(holder.lacking).difference(source_ids)))))

    @property
    def is_published(self) -> bool:
        return self._published == self._remembered

    @property
    def is_news(self) -> bool:
        """Whether the note names another installation or none, which must change before any page does."""
        published, remembered = self._published, self._remembered
        return not (published and remembered and published.installation == remembered.installation)

    @property
    def rows(self) -> tuple[str, ...]:
        return (row("writer", holder),) if (holder := self._remembered) else ()


@lru_cache(maxsize=4)
def _ledger_in(text: str) -> Ledger | None:
    """It is asked for before every operation."""
    return ManagedNote(text).ledger


def _read(file: Path) -> str:
    with suppress(OSError):
        return legible(to_text(file.read_bytes()))
    return ""
