"""One vault, open: its files, its state, and the way to change it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

from wikid.claims import Decision
from wikid.config import VaultConfig
from wikid.digests import digest
from wikid.knowledge.store import Store
from wikid.llm.client import Model
from wikid.pages import decisions, index, log, overview
from wikid.pages.context import PageContext
from wikid.pages.housekeeping import own_path
from wikid.pages.kinds import answer, source, subject
from wikid.pages.ledger import AnswerLedger, SourceLedger, SubjectLedger
from wikid.pages.sync import sync
from wikid.sources.cache import SourceCache
from wikid.state import schema
from wikid.state.database import Database
from wikid.text.labels import Labels
from wikid.vault import layout
from wikid.vault.catalog import Catalog
from wikid.vault.writer import Operation, Writer

_MAX_ROUNDS = 20  # a page's new aliases can bind more subjects, so rendering may take a few rounds


class Workspace(PageContext):
    def __init__(self, config: VaultConfig) -> None:
        self.config = config
        self.db = Database(config.state_dir / "state.db", schema.STATE)
        super().__init__(Catalog(config, self.db), Store(self.db), Labels(config.settings.language))
        self.source_cache = SourceCache(config, self.db)
        self.writer = Writer(self.catalog)
        self.remarks: list[str] = []  # Markdown lines for the log entry of the operation in hand

    @cached_property
    def model(self) -> Model | None:
        return Model(self.config) if self.config.settings.model else None

    def close(self) -> None:
        if model := self.__dict__.pop("model", None):
            model.close()
        self.db.close()

    def refresh(self) -> None:
        """Catch up with the notes on disk."""
        with self.db.transaction():
            self.catalog.refresh()
            self.sync()

    def sync(self) -> None:
        """Catch up with what the operation in hand has written so far."""
        sync(self.catalog, self.store)

    @contextmanager
    def change(self, kind: str, title: str = "", *, rehearse: bool = False, fresh: bool = False) -> Iterator[Operation]:
        """One operation on the vault as it is now. At its end, every page that it affects is rendered again.

        With a title, it is logged and can be undone. It raises EditConflictError, and changes nothing, if a person
        saves one of its notes meanwhile. `fresh` says that the caller has only just refreshed, in this turn.
        """
        with self.writer.turn():
            if not fresh:
                self.refresh()
            self.remarks = []
            with self.writer.operation(kind, title, rehearse=rehearse) as op:
                op.undoable = bool(title)
                yield op
                self.settle(op)
                if not rehearse:
                    self._keep_house(op)

    def _keep_house(self, op: Operation) -> None:
        if op.title and op.changes():
            log.append(self, op, self.remarks)
        # The index links to the status note, so that note's first writing counts too.
        is_news = op.kind != "status" or any(change.before is None for change in op.changes())
        if is_news and own_path(self.catalog, "log") in self.catalog:
            overview.update(self, op)
            index.update(self, op)
        self.sync()
        self.db.run("DELETE FROM dirty WHERE path IN (SELECT path FROM ledgers WHERE kind = 'note')")

    def settle(self, op: Operation) -> None:
        """Render every page that may be out of date."""
        for _ in range(_MAX_ROUNDS):
            self.sync()
            dirty = self.db.column("SELECT path FROM dirty ORDER BY path")
            if not dirty:
                return
            self.db.run("DELETE FROM dirty")
            for path in dirty:
                self._render(op, path)
            answers = "SELECT path FROM ledgers WHERE kind = 'answer' AND path = ?"
            linking = {other for path in dirty if self._feeds_answers(path) for other in self.catalog.may_link_to(path)}
            self.sync()
            for path in sorted(other for other in linking if self.db.value(answers, other)):
                self._render(op, path)

    def _feeds_answers(self, path: str) -> bool:
        return not layout.is_housekeeping(path) and bool(self.db.value("SELECT 1 FROM ledgers WHERE kind = 'answer'"))

    def _render(self, op: Operation, path: str) -> None:
        if path not in self.catalog or not layout.is_page(path):
            return
        ledger = self.store.ledger(path)
        if ledger is None:
            self._adopt(op, path)
        elif ledger.id and self.store.page_with_id(ledger.id) != path:
            return  # a copy that a person made
        elif isinstance(ledger, SourceLedger):
            source.render(self, op, path, ledger)
        elif isinstance(ledger, SubjectLedger):
            subject.render(self, op, path, ledger)
        elif isinstance(ledger, AnswerLedger):
            answer.render(self, op, path)

    def _adopt(self, op: Operation, path: str) -> None:
        note = self.catalog.note(path)
        if note and self.store.decided("adopt") and self.store.claims_about(path):
            subject.render(
                self, op, path, SubjectLedger(id=digest("guest", path, length=8), name=note.title, guest=True)
            )

    def decide(self, op: Operation, decision: Decision, remark: str = "") -> None:
        path = own_path(self.catalog, "decisions")
        op.write(path, decisions.added(op.read(path) or decisions.blank(self.labels), decision, remark))

    def reverse(self, op: Operation, unwanted: Iterable[Decision]) -> None:
        path = own_path(self.catalog, "decisions")
        if text := op.read(path):
            op.write(path, decisions.removed(text, unwanted))
