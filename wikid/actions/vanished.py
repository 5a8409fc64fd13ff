"""Pages that went without wikid's doing. Each step taken here is reversed when the page returns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from wikid.claims import Decision, Detail, Origin
from wikid.knowledge import credit
from wikid.knowledge.stale import Vanished
from wikid.pages import compiled
from wikid.pages.article import record_of
from wikid.pages.context import PageContext, decode_ledger
from wikid.pages.editor import Editor
from wikid.pages.guest.layout import is_their_ledger
from wikid.pages.housekeeping import own_path
from wikid.pages.kinds import source as source_page
from wikid.pages.ledger import Ledger
from wikid.pages.losses import Version, sources_in
from wikid.pages.managed_note import ManagedNote
from wikid.sources.cache import SourceCache, SourceListing
from wikid.text.words import name_key
from wikid.vault import layout
from wikid.vault.writer import Operation
from wikid.walk import within


@dataclass(frozen=True)
class AbsentPage:
    path: str
    ledger: Ledger
    text: str  # as it last was; empty if an earlier release saw it go
    since: float

    @property
    def source_id(self) -> str:
        """Empty for a subject's page."""
        return "" if self.ledger.kind == "subject" else self.ledger.id.partition("-")[0]


def absent_pages(context: PageContext) -> list[AbsentPage]:
    """Those of sources and subjects that have not turned up under another name."""

    def absent(each: Vanished) -> AbsentPage | None:
        ledger = decode_ledger(each.ledger)
        if ledger is None or ledger.kind not in ("source", "part", "subject") or context.store.page_with_id(ledger.id):
            return None
        if is_their_ledger(ledger):
            return None  # the page is the owner's to empty, move or delete
        return AbsentPage(each.path, ledger, each.text, each.since)

    return list(filter(None, map(absent, context.store.stale.vanished())))


class Aftermath:
    """What one operation makes of the absent pages."""

    def __init__(self, editor: Editor, op: Operation, source_cache: SourceCache) -> None:
        self._editor = editor
        self._op = op
        self._listing: Callable[[], SourceListing] = cache(source_cache.refresh)
        self._ignored: set[str] = set()  # ids of the sources whose files are still there
        self.lost: list[Version] = []  # to be kept in withdrawals
        self.homeless: list[str] = []  # names of subjects that need a new page
        self.forgotten: list[str] = []  # titles of sources

    def follow(self, pages: list[AbsentPage]) -> None:
        editor = self._editor
        if not pages or own_path(editor.catalog, "log") not in editor.catalog:
            return  # with the whole wiki gone, it is begun again
        outside = _moved_out(editor)
        deleted = [page for page in pages if not self._put_back(page, outside.get(page.ledger.id))]
        editor.sync()
        self.lost += [(page.path, page.text) for page in deleted if page.text]
        for source_id in dict.fromkeys(page.source_id for page in deleted if page.source_id):
            self._forget_source(source_id, [page for page in deleted if page.source_id == source_id])
        editor.sync()
        for page in deleted:
            self._record_deletion(page)

    def _put_back(self, page: AbsentPage, moved_out: str | None) -> bool:
        """Says whether the page's absence is something other than a deletion."""
        editor, op = self._editor, self._op
        if moved_out:
            # It is the person's own note now. A source's claims need a note that wikid may write, so they get a copy.
            if page.source_id and page.path not in editor.catalog:
                op.write(page.path, moved_out)
            return True
        # Neither an emptied file nor a missing folder is how a person deletes a page.
        if page.path not in editor.catalog and (editor.config.root / page.path).parent.is_dir():
            return False
        if page.text and not (op.read(page.path) or "").strip():
            op.write(page.path, page.text)
        elif record := record_of(page.ledger):
            self.homeless.append(record.name)
        return True

    def _forget_source(self, source_id: str, pages: list[AbsentPage]) -> None:
        editor, op = self._editor, self._op
        main = next((page for page in pages if page.ledger.kind == "source"), None)
        left = editor.store.page_with_id(source_id)
        managed = editor.managed(left) if left else ManagedNote(main.text, main.ledger) if main else None
        origin = compiled.origin_of(managed) if managed else None
        if origin is None or not origin.digest:
            return
        source_page.withdraw_notes(editor, op, source_id, origin)
        if any(origin.digest[:8] in each.detail.digests for each in editor.store.decided("forget")):
            return
        self.forgotten.append(credit.short_title(origin))
        op.kind, op.title = "forget", origin.path
        # If the file went too, there is nothing to ignore.
        if self._has_its_file(origin):
            digests = tuple(each[:8] for each in (origin.digest, *origin.earlier))
            detail = Detail(digests, page=(main or pages[0]).ledger.id, sketch=origin.sketch)
            editor.decide(op, Decision("forget", (origin.path,), detail))
            self._ignored.add(source_id)

    def _has_its_file(self, origin: Origin) -> bool:
        listing = self._listing()
        is_in_place = origin.path in listing.entries or listing.hides(origin.path)
        return is_in_place or any(entry.digest == origin.digest for entry in listing.entries.values())

    def _record_deletion(self, page: AbsentPage) -> None:
        editor, op, record = self._editor, self._op, record_of(page.ledger)
        if record is None or record.guest:
            return
        subjects = editor.store.subjects_keyed([name_key(record.name)])
        # A page that went with its sources' files was only cleared away.
        if subjects or not self._ignored.isdisjoint(sources_in(page.ledger)):
            names = {name for _, subject, note in subjects if note is None for name in subject.aliases}
            editor.decide(
                op, Decision("deleted", (record.name,), Detail(names=tuple(sorted(names)), page=page.ledger.id))
            )
            op.kind, op.title = "delete", record.name


def _moved_out(context: PageContext) -> dict[str, str]:
    """The texts of wikid's pages that lie outside wiki/, by id."""
    catalog = context.catalog
    paths = (path for path in catalog.paths() if not (within(path, layout.WIKI) or context.config.is_source(path)))
    notes = (ManagedNote(catalog.read(note.path)) for note in map(catalog.note, paths) if note and note.generated)
    return {managed.ledger.id: managed.text for managed in notes if managed.ledger}
