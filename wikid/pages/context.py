"""What a renderer may look at."""

from dataclasses import dataclass

from wikid.config import VaultConfig
from wikid.knowledge.store import Store
from wikid.pages import ledger as ledgers
from wikid.pages.ledger import Ledger
from wikid.text.labels import Labels
from wikid.vault import markup
from wikid.vault.catalog import Catalog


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
        return ledgers.decode(encoded) if encoded else None

    def page_link(self, path: str) -> str:
        return markup.link(path, path.rsplit("/", 1)[-1].removesuffix(".md"))
