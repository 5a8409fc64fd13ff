"""The kinds of page. Each is a module of `kinds/`, named as in its ledger, with `refresh` and `depends_on`."""

import importlib
import pkgutil
from collections.abc import Collection
from typing import Protocol, cast

from wikid.pages import kinds
from wikid.pages.context import PageContext
from wikid.pages.ledger import Ledger
from wikid.vault.writer import Operation


class PageKind(Protocol):
    def refresh(self, context: PageContext, op: Operation, path: str) -> None:
        """Bring the page into line with the claims as they stand. It writes nothing if the page is already."""

    def depends_on(self, ledger: Ledger) -> Collection[str]:
        """The claims, by ref, and the pages, by path, whose change calls for a refresh."""


KINDS = {
    module.name: cast("PageKind", importlib.import_module(f"{kinds.__name__}.{module.name}"))
    for module in pkgutil.iter_modules(kinds.__path__)
}
