"""One source, from its text to one committed operation."""

from collections.abc import Sequence

from msgspec import Struct

from wikid.errors import EditConflictError
from wikid.ingest import relate, resolve
from wikid.ingest.extract import Extraction
from wikid.ingest.job import Job
from wikid.knowledge import credit
from wikid.llm.prompts import compose as compose_prompts
from wikid.pages import housekeeping
from wikid.pages.kinds import source
from wikid.pages.ledger import SourceLedger
from wikid.pages.workspace import Workspace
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


def draft(workspace: Workspace, job: Job, ahead: Sequence[Job] = ()) -> SourceLedger:
    schema = Schema.read(workspace.config)
    others = [Extraction(workspace, schema, other) for other in ahead] if workspace.model else []
    return Extraction(workspace, schema, job).ledger(others)


def preview(workspace: Workspace, job: Job, ledger: SourceLedger) -> Outcome:
    """What `commit` would do."""
    ledger, _ = relate.relate(workspace, ledger)
    with workspace.change("ingest", rehearse=True) as op:
        return _outcome(workspace, op, ledger, _stage(workspace, op, job, ledger))


def commit(workspace: Workspace, job: Job, ledger: SourceLedger) -> Outcome:
    """The model is called between transactions, and the pages are read again after it, so edits made meanwhile stay."""
    schema = Schema.read(workspace.config)
    ledger, unrelated = relate.relate(workspace, ledger)
    briefs = []
    if workspace.model:
        workspace.refresh()
        with workspace.writer.operation("ingest", rehearse=True) as op:
            _stage(workspace, op, job, ledger)
            pages = [page for _, page in workspace.store.subjects(ledger.id) if page]
            briefs = compose.plan(workspace, schema, pages, afresh=job.afresh)
        _write(workspace, schema, briefs)
    title = shorten(credit.short_title(ledger.origin), 120)
    with workspace.change("ingest", title, fresh=workspace.model is None) as op:
        if not workspace.source_cache.is_current(job.entry):
            raise EditConflictError(f"{job.entry.path} changed while it was compiled", "It is read again.")
        if job.source and job.source.page not in workspace.catalog:
            raise EditConflictError(f"{job.source.page} went while its source was compiled", "It is looked for again.")
        page = _stage(workspace, op, job, ledger)
        compose.apply(workspace, op, schema, briefs)
        if job.proposal:
            housekeeping.withdraw(workspace.store, op, job.proposal)
        outcome = _outcome(workspace, op, ledger, page)
        labels = workspace.labels
        workspace.remarks.append(f"{labels('log_source')} {markup.code_span(job.entry.path)}")
        problems = [("log_unrelated", unrelated), *(("log_uncomposed", brief.problem) for brief in briefs)]
        workspace.remarks += [f"{labels(label)} {markup.text(cause)}" for label, cause in problems if cause]
        for new, old in outcome.disputes:
            workspace.remarks.append(f"{labels('page_disagree')}: “{markup.text(new)}” ↔ “{markup.text(old)}”")
    return outcome


def compose_pending(workspace: Workspace) -> None:
    """Write the pages that missed the budget of their source."""
    schema = Schema.read(workspace.config)
    briefs = compose.plan(workspace, schema, workspace.store.pending()[:_PENDING_AT_ONCE])
    _write(workspace, schema, briefs)
    with workspace.change("compose") as op:
        compose.apply(workspace, op, schema, [brief for brief in briefs if brief.written is not None])


def _write(workspace: Workspace, schema: Schema, briefs: Sequence[compose.Brief]) -> None:
    if workspace.model:
        compose.write(workspace.model, compose_prompts.system(workspace.labels.language, schema.guidance), briefs)


def _stage(workspace: Workspace, op: Operation, job: Job, ledger: SourceLedger) -> str:
    title = layout.file_stem(shorten(credit.short_title(ledger.origin), 80).rstrip("…"))
    page = job.source.page if job.source else _free_page(workspace, title)
    resolve.create_pages(workspace, op, ledger)
    source.render(workspace, op, page, ledger, job.asked_focus)
    workspace.sync()
    return page


def _free_page(workspace: Workspace, title: str) -> str:
    number = 1
    while workspace.catalog.resolver.named(name := f"{title} (source{f' {number}' if number > 1 else ''})"):
        number += 1
    return f"{layout.SOURCES}/{name}.md"


def _outcome(workspace: Workspace, op: Operation, ledger: SourceLedger, page: str) -> Outcome:
    workspace.settle(op)
    store = workspace.store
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
