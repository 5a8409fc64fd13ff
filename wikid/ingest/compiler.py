"""One source, from its text to one committed operation."""

from collections.abc import Sequence

from msgspec import Struct

from wikid.claims import Document
from wikid.errors import EditConflictError
from wikid.ingest import earn, relate
from wikid.ingest.extract import Extraction
from wikid.ingest.job import Job
from wikid.knowledge import credit
from wikid.llm.client import Model
from wikid.llm.prompts import compose as compose_prompts
from wikid.pages import housekeeping
from wikid.pages.context import PageContext
from wikid.pages.editor import Editor
from wikid.pages.kinds import source
from wikid.pages.ledger import SourceLedger
from wikid.sources.cache import SourceCache
from wikid.text.words import shorten
from wikid.vault import layout, markup
from wikid.vault.writer import Operation
from wikid.writing import compose
from wikid.writing.schema import Schema

_PENDING_AT_ONCE = 30


class Outcome(Struct, frozen=True):
    """What compiling a source did to the wiki."""

    path: str
    title: str
    page: str
    takeaways: list[str]
    created: list[str]
    updated: list[str]
    disputes: list[tuple[str, str]]  # this source's claim, and the earlier one


class Compiler:
    def __init__(self, editor: Editor, source_cache: SourceCache, model: Model | None) -> None:
        self._editor = editor
        self._source_cache = source_cache
        self._model = model

    def _extraction(self, schema: Schema, job: Job) -> Extraction:
        document = self._source_cache.document(job.entry.path) or Document(job.entry.title, ())
        return Extraction(self._editor, self._model, schema, job, document)

    def draft(self, job: Job, ahead: Sequence[Job] = ()) -> SourceLedger:
        schema = Schema.read(self._editor.config)
        others = [self._extraction(schema, other) for other in ahead] if self._model else []
        return self._extraction(schema, job).ledger(others)

    def preview(self, job: Job, ledger: SourceLedger) -> Outcome:
        """What `commit` would do."""
        ledger, _ = relate.relate(self._editor.store, self._model, ledger)
        with self._editor.change("ingest", rehearse=True) as op:
            return _outcome(self._editor, op, ledger, _stage(self._editor, op, job, ledger))

    def commit(self, job: Job, ledger: SourceLedger) -> Outcome:
        """The model is called between transactions, and pages are read again after it, so edits made meanwhile stay."""
        schema = Schema.read(self._editor.config)
        ledger, unrelated = relate.relate(self._editor.store, self._model, ledger)
        briefs = []
        if self._model:
            self._editor.refresh()
            with self._editor.writer.operation("ingest", rehearse=True) as op:
                _stage(self._editor, op, job, ledger)
                pages = [page for _, page in self._editor.store.subjects(ledger.id) if page]
                briefs = compose.plan(self._editor, schema, pages, afresh=job.afresh)
            self._write(schema, briefs)
        title = shorten(credit.short_title(ledger.origin), 120)
        with self._editor.change("ingest", title, fresh=self._model is None) as op:
            if not self._source_cache.is_current(job.entry):
                raise EditConflictError(f"{job.entry.path} changed while it was compiled", "It is read again.")
            if job.source and job.source.page not in self._editor.catalog:
                raise EditConflictError(
                    f"{job.source.page} went while its source was compiled", "It is looked for again."
                )
            page = _stage(self._editor, op, job, ledger)
            compose.apply(self._editor, op, schema, briefs)
            if job.proposal:
                housekeeping.withdraw(self._editor, op, job.proposal)
            outcome = _outcome(self._editor, op, ledger, page)
            labels = self._editor.labels
            op.remarks.append(f"{labels('log_source')} {markup.code_span(job.entry.path)}")
            problems = [("log_unrelated", unrelated), *(("log_uncomposed", brief.problem) for brief in briefs)]
            op.remarks += [f"{labels(label)} {markup.text(cause)}" for label, cause in problems if cause]
            for new, old in outcome.disputes:
                op.remarks.append(f"{labels('page_disagree')}: “{markup.text(new)}” ↔ “{markup.text(old)}”")
        return outcome

    def compose_pending(self) -> None:
        """Write the pages that missed the budget of their source."""
        schema = Schema.read(self._editor.config)
        briefs = compose.plan(self._editor, schema, self._editor.store.pending()[:_PENDING_AT_ONCE])
        self._write(schema, briefs)
        with self._editor.change("compose") as op:
            compose.apply(self._editor, op, schema, [brief for brief in briefs if brief.written is not None])

    def _write(self, schema: Schema, briefs: Sequence[compose.Brief]) -> None:
        if self._model:
            compose.write(self._model, compose_prompts.system(self._editor.labels.language, schema.guidance), briefs)


def _stage(editor: Editor, op: Operation, job: Job, ledger: SourceLedger) -> str:
    title = layout.file_stem(shorten(credit.short_title(ledger.origin), 80).rstrip("…"))
    page = job.source.page if job.source else _free_page(editor, title)
    earn.create_pages(editor, op, ledger)
    source.render(editor, op, page, ledger, job.asked_focus)
    editor.sync()
    return page


def _free_page(context: PageContext, title: str) -> str:
    number = 1
    while context.catalog.resolver.named(name := f"{title} (source{f' {number}' if number > 1 else ''})"):
        number += 1
    return f"{layout.SOURCES}/{name}.md"


def _outcome(editor: Editor, op: Operation, ledger: SourceLedger, page: str) -> Outcome:
    editor.settle(op)
    store = editor.store
    changes = [change for change in op.changes() if change.after and not change.path.startswith(layout.SOURCES)]
    pages = [change for change in changes if layout.is_page(change.path)]
    relations = store.relations(store.claims_from(ledger.id))
    return Outcome(
        path=ledger.origin.path,
        title=credit.short_title(ledger.origin),
        page=page,
        takeaways=source.takeaways(ledger),
        created=[change.path for change in pages if change.before is None],
        updated=[change.path for change in pages if change.before is not None],
        disputes=[
            (relation.one.claim.text, relation.other.claim.text)
            for relation in relations
            if relation.kind == "contradicts"
        ],
    )
