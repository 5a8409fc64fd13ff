"""What a renderer may look at."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from wikid.config import VaultConfig
from wikid.knowledge.store import Source, Store
from wikid.pages import format1, schema_note, schema_place
from wikid.pages.ledger import Ledger, from_json
from wikid.pages.managed_note import ManagedNote
from wikid.pages.standby import Standby
from wikid.schema.rules import Rules
from wikid.text.labels import Labels
from wikid.text.words import shorten
from wikid.vault import layout, markup
from wikid.vault.catalog import Catalog, legible


@dataclass
class PageContext:
    catalog: Catalog
    store: Store
    labels: Labels

    @property
    def config(self) -> VaultConfig:
        return self.catalog.config

    @property
    def rules(self) -> Rules:
        """Of the schema, as far as it has been distilled."""
        return schema_note.rules_in(schema_place.of(self.catalog).text).under(self.config.settings)

    @property
    def standby(self) -> Standby:
        return Standby(self.catalog)

    @property
    def is_read_only(self) -> bool:
        """For good, or for now."""
        return bool(self.config.settings.why_read_only or self.standby.reason)

    def ledger(self, path: str) -> Ledger | None:
        encoded = self.store.encoded_ledger(path)
        return decode_ledger(encoded) if encoded else None

    def managed(self, path: str) -> ManagedNote:
        """To read. What is to be rewritten is read through the operation."""
        return ManagedNote(legible(self.catalog.read(path) or ""), self.ledger(path))

    def can_open(self, source_path: str) -> bool:
        """Whether a link reaches a source's file. One that is away for now keeps its links."""
        path = PurePosixPath(source_path)
        is_a_file_of_the_vault = bool(path.suffix) and not Path(path).is_absolute()
        return source_path in self.catalog or (is_a_file_of_the_vault and not (self.config.root / path).is_dir())

    def page_of(self, source: Source) -> str:
        """The page to read about a source: the owner's summary of it, if they have one."""
        theirs = self.store.stale.summary_named_by(source.page)
        return theirs if theirs and theirs in self.catalog else source.page

    def page_link(self, path: str) -> str:
        name = path.rsplit("/", 1)[-1].removesuffix(".md")
        note = self.catalog.note(path) if name == layout.slug(name) and self.rules.has_slugs else None
        return markup.link(path, shorten(note.title, 120) if note else name)


def decode_ledger(encoded: bytes) -> Ledger | None:
    """As the state folder holds it, which an earlier release may have written."""
    ledger = from_json(encoded, Ledger)
    is_as_written = ledger is not None and ledger.format == 1 and bytes(ledger.content)[:8] != b'{"kind":'
    return format1.upgraded(encoded) if is_as_written else ledger
