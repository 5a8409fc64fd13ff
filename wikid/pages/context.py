"""What a renderer may look at."""

from dataclasses import dataclass

from wikid.config import VaultConfig
from wikid.knowledge.store import Store
from wikid.pages import format1
from wikid.pages.ledger import Ledger, from_json
from wikid.pages.managed_note import ManagedNote
from wikid.text.labels import Labels
from wikid.vault import markup
from wikid.vault.catalog import Catalog, legible


@dataclass
class PageContext:
    catalog: Catalog
    store: Store
    labels: Labels

    @property
    def config(self) -> VaultConfig:
        return self.catalog.config

    def ledger(self, path: str) -> Ledger | None:
        encoded = self.store.encoded_ledger(path)
        return decode_ledger(encoded) if encoded else None

    def managed(self, path: str) -> ManagedNote:
        """To read. What is to be rewritten is read through the operation."""
        return ManagedNote(legible(self.catalog.read(path) or ""), self.ledger(path))

    def page_link(self, path: str) -> str:
        return markup.link(path, path.rsplit("/", 1)[-1].removesuffix(".md"))


def decode_ledger(encoded: bytes) -> Ledger | None:
    """As the state folder holds it, which an earlier release may have written."""
    ledger = from_json(encoded, Ledger)
    is_as_written = ledger is not None and ledger.format == 1 and bytes(ledger.content)[:8] != b'{"kind":'
    return format1.upgraded(encoded) if is_as_written else ledger
