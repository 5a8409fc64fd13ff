"""Which pages wait for the writer, which it failed on, and which the user asked to have written afresh."""

from collections.abc import Iterable

from wikid.pages import synthesis
from wikid.pages.context import PageContext

_FAILED, _AFRESH = "unwritten pages", "pages to rewrite"


class DuePages:
    def __init__(self, context: PageContext) -> None:
        self._context = context
        self._store = context.store
        self._db = context.store.db

    def _version(self, path: str) -> str:
        return ledger.input_digest if (ledger := self._context.ledger(path)) else ""

    @property
    def afresh(self) -> list[str]:
        return [path for path in self._db.get(_AFRESH, list[str], []) if self._store.kind_of(path)]

    @property
    def failed(self) -> dict[str, str]:
        """Each with its cause. A page is tried again when it changes."""
        failures = self._db.get(_FAILED, dict[str, tuple[str, str]], {})
        return {path: cause for path, (version, cause) in failures.items() if version == self._version(path)}

    @property
    def _all(self) -> list[str]:
        failed = self.failed
        return [path for path in dict.fromkeys([*self._store.due(), *self.afresh]) if path not in failed]

    @property
    def waiting(self) -> list[str]:
        """Articles and summaries, those with most claims first."""
        return [path for path in self._all if self._store.kind_of(path) not in synthesis.KINDS]

    @property
    def syntheses(self) -> list[str]:
        """Topic pages go before the overview, which is written from what they chose."""
        due = {path: self._store.kind_of(path) for path in self._all}
        return [path for kind in ("topic", "overview", "briefing") for path in due if due[path] == kind]

    def outdated(self, recipe: str) -> list[str]:
        """The pages that another model, schema or release wrote."""
        waiting = set(self._all)
        return [path for path in self._store.stale.of_other_recipes(recipe) if path not in waiting]

    def rewrite(self, paths: Iterable[str]) -> None:
        self._db.put(_AFRESH, sorted({*self.afresh, *paths}))

    def done(self, paths: Iterable[str]) -> None:
        if afresh := self.afresh:
            self._db.put(_AFRESH, sorted(set(afresh) - set(paths)))

    def fail(self, causes: dict[str, str]) -> None:
        self._db.put(_FAILED, {path: (self._version(path), cause) for path, cause in (self.failed | causes).items()})

    def retry(self) -> None:
        self._db.put(_FAILED, {})
