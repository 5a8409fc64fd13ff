"""The kinds of page. Each is a module of `kinds/`, named as in its ledger,
with the functions of `PageKind`."""

import importlib
import pkgutil
from collections.abc import Collection
from typing import Protocol, cast

from wikid.pages import kinds
from wikid.pages.context import PageContext
from wikid.pages.ledger import Ledger
from wikid.pages.managed_note import ManagedNote
from wikid.vault.writer import Operation


class PageKind(Protocol):
    def refresh(self, context: PageContext, op: Operation, path: str) -> None:
        """Bring the page into line with the claims as they stand. It writes nothing if the page is already."""

    def restore(self, context: PageContext, op: Operation, path: str, before: ManagedNote) -> None:
        """For undo: give the page what it had `before`, around whatever a person has written in it since."""

    def depends_on(self, ledger: Ledger) -> Collection[str]:
        """The claims (by ref), sources (by id) and pages (by path) whose change calls for a refresh."""


KINDS = {
    module.name: cast("PageKind", importlib.import_module(f"{kinds.__name__}.{module.name}"))
    for module in pkgutil.iter_modules(kinds.__path__)
}
