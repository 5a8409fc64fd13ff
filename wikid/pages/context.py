"""What a renderer may look at."""

from dataclasses import dataclass

from wikid.knowledge.store import Store
from wikid.text.labels import Labels
from wikid.vault import markup
from wikid.vault.catalog import Catalog


@dataclass
class PageContext:
    catalog: Catalog
    store: Store
    labels: Labels

    def page_link(self, path: str) -> str:
        return markup.link(path, path.rsplit("/", 1)[-1].removesuffix(".md"))
