"""The way to change the wiki: one operation at a time, with every page that it affects rendered again."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from wikid.claims import Decision
from wikid.config import VaultConfig
from wikid.errors import EditConflictError
from wikid.knowledge.store import Store
from wikid.pages import copies, decisions, index, log, losses, synthesis
from wikid.pages.article import record_of
from wikid.pages.context import PageContext
from wikid.pages.guest import consent, passages, their_log
from wikid.pages.guest.layout import is_their_ledger
from wikid.pages.housekeeping import own_path, withdraw
from wikid.pages.kinds import overview, subject
from wikid.pages.registry import KINDS
from wikid.pages.sync import sync
from wikid.state.database import Database
from wikid.text.labels import Labels
from wikid.vault import layout
from wikid.vault.catalog import Catalog
from wikid.vault.writer import Operation, Writer

_AFTER_A_CALL = ("ingest", "compare", "write")
_MAX_ROUNDS = 20  # a page's new aliases can bind more subjects, so rendering may take a few rounds


class Editor(PageContext):
    def __init__(self, config: VaultConfig, db: Database) -> None:
        super().__init__(Catalog(config, db), Store(db), Labels(config.settings.language))
        self.writer = Writer(self.catalog, self.standby.check)

    def refresh(self) -> None:
        """Catch up with the notes on disk."""
        with self.store.db.transaction():
            self.catalog.refresh()
            self.sync()

    def sync(self) -> None:
        """Catch up with what the operation in hand has written so far."""
        sync(self)

    @contextmanager
    def change(self, kind: str, title: str = "", *, rehearse: bool = False, fresh: bool = False) -> Iterator[Operation]:
        """One operation on the vault as it is now. At its end, every page that it affects is rendered again.

        With a title, it is logged and can be undone. It raises EditConflictError, and changes nothing, if a person
        saves one of its notes meanwhile. `fresh` says that the caller has only just refreshed, in this turn.
        """
        with self.writer.turn():
            if not fresh:
                absent = self.store.stale.count_vanished()
                self.refresh()
                if kind in _AFTER_A_CALL and self.store.stale.count_vanished() > absent:
                    raise EditConflictError("Pages went while the model was at work", "That is looked at first.")
            with self.writer.operation(kind, title, rehearse=rehearse) as op:
                op.undoable = bool(title)
                if lost := self.lost_decisions():
                    op.write(own_path(self.catalog, "decisions"), lost)
                yield op
                self.settle(op)
                if not rehearse:
                    if op.keeps_losses:
                        losses.keep(self, op)
                    self._keep_house(op)

    @contextmanager
    def change_alone(self, kind: str) -> Iterator[Operation]:
        """For a note that no page depends on. Pages that are out of date stay so, as they must while wikid asks."""
        with self.writer.operation(kind) as op:
            op.undoable = False
            yield op
            self.sync()
            self.store.stale.clear_kind("note")

    def _keep_house(self, op: Operation) -> None:
        self.sync()
        if op.title and (op.changes() or op.remarks):
            log.append(self, op)
            their_log.append(self, op)
        if own_path(self.catalog, "log") in self.catalog:
            self._keep_overview(op)
            index.update(self, op)
        self.sync()
        self.store.stale.clear_kind("note", "withdrawal", "overview")

    def _keep_overview(self, op: Operation) -> None:
        """A wiki that has one gets no second, until wikid has something of its own to tell."""
        ours = self.store.page_with_id(synthesis.OVERVIEW_ID)
        is_needed = self.store.count_sources() or not consent.keeps_own_notes(self.catalog)
        if not passages.keep_overview(self, op) and (is_needed or (ours and op.kind != "undo")):
            overview.update(self, op)
        elif ours:
            withdraw(self, op, ours)

    def settle(self, op: Operation) -> None:
        """Render every page that may be out of date."""
        for _ in range(_MAX_ROUNDS):
            self.sync()
            stale = self.store.stale.take()
            if not stale:
                return
            for path in stale:
                self._refresh_page(op, path)

    def _refresh_page(self, op: Operation, path: str) -> None:
        if path not in self.catalog:
            return
        ledger = self.ledger(path)
        record = record_of(ledger)
        if record and (layout.instructs_agents(path) or (record.guest and layout.may_instruct_agents(path))):
            withdraw(self, op, path)  # an earlier release wrote there
        elif is_their_ledger(ledger):
            if not self.store.is_copy(path):
                passages.refresh(self, op, path)
        elif not (layout.is_page(path) or synthesis.is_one(ledger)):
            return
        elif ledger is None:
            self._adopt(op, path)
        elif (kind := KINDS.get(ledger.kind)) and not self.store.is_copy(path):
            kind.refresh(self, op, path)
            copies.mark_original(self, op, path)

    def _adopt(self, op: Operation, path: str) -> None:
        note = self.catalog.note(path)
        if note is None or not (self.store.decided("adopt") and self.store.feeders(path)):
            return
        if consent.allows_passages(self):
            passages.refresh(self, op, path)
        elif consent.allows_appending(self) and not layout.may_instruct_agents(path):
            subject.adopt(self, op, path, note.title)

    def lost_decisions(self) -> str:
        """The last text of their note, if that has gone or been emptied while the rest of the wiki stays."""
        path = own_path(self.catalog, "decisions")
        if not self.store.decisions or own_path(self.catalog, "log") not in self.catalog:
            return ""
        return "" if (self.catalog.read(path) or "").strip() else self.store.stale.last_text(path)

    def decide(self, op: Operation, decision: Decision, remark: str = "") -> None:
        path = own_path(self.catalog, "decisions")
        op.write(path, decisions.added(op.read(path) or decisions.blank(self.labels), decision, remark))

    def reverse(self, op: Operation, unwanted: Iterable[Decision]) -> None:
        path = own_path(self.catalog, "decisions")
        if text := op.read(path):
            op.write(path, decisions.removed(text, unwanted))
