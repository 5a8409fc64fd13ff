"""What the facade returns. The commands print these as JSON."""

from contextlib import closing
from pathlib import Path

from msgspec import Struct

from wikid.actions import lookup
from wikid.claims import CompiledSource, SourceState, SourceStatus
from wikid.ingest.compiler import Outcome
from wikid.llm.meter import Meter
from wikid.pages import compiled
from wikid.pages.context import PageContext
from wikid.pages.editor import Editor
from wikid.passes import absences
from wikid.passes.pause import PauseState
from wikid.passes.queue import Plan
from wikid.writing.backlog import DuePages


class Spend(Struct, frozen=True):
    calls: int
    prompt_tokens: int
    completion_tokens: int
    tokens_today: int
    cost: float | None


class Status(Struct, frozen=True):
    sources: list[SourceStatus]
    usage: Spend
    paused: str  # why, or empty
    unwritten: dict[str, str] = {}  # pages that the model failed to write, each with the cause


class ClaimEntry(Struct, frozen=True):
    id: str
    text: str
    quotes: list[str]
    source: str
    pages: list[str]
    source_page: str
    kind: str


class Added(Struct, frozen=True):
    path: str
    state: SourceState
    detail: str
    takeaways: list[str]
    pages: list[str]  # every page touched, the source page first
    created: list[str]
    disputes: list[tuple[str, str]]


def status_of(context: PageContext, plan: Plan) -> Status:
    with closing(Meter(context.config)) as meter:
        total, today = meter.total(), meter.today()
    model, spent = context.config.settings.model, (total.prompt_tokens, total.completion_tokens)
    usage = Spend(total.calls, *spent, today.tokens, model.cost(*spent) if model else None)
    return Status(list(plan.statuses.values()), usage, why_paused(context, plan), DuePages(context).failed)


def why_paused(context: PageContext, plan: Plan) -> str:
    if reason := context.standby.reason:
        return str(reason)
    asked = plan.absences.in_question
    return absences.question(asked.values()) if asked else PauseState(context.store.db, context.config.settings).reason


def _takeaways(source: CompiledSource) -> list[str]:
    return [claim.text for claim in source.takeaways]


def describe(context: PageContext, plan: Plan, path: str, outcome: Outcome | None) -> Added:
    """With no outcome, the source was compiled before, or by the daemon, or not at all."""
    skipped = SourceStatus(path, "held", "It is not a source: it is hidden, temporary, excluded or an attachment.")
    status = plan.statuses.get(path, skipped)
    detail = status.detail or (why_paused(context, plan) if status.state == "queued" else "")
    if outcome:
        pages = [outcome.page, *outcome.created, *outcome.updated]
        return Added(path, status.state, detail, outcome.takeaways, pages, outcome.created, outcome.disputes)
    source = plan.compiled.get(path)
    if source and (whole := compiled.load(context, source.page)):
        fed = sorted({page for _, page in context.store.subjects(source.id) if page})
        return Added(path, status.state, detail, _takeaways(whole), [source.page, *fed], [], [])
    if path in plan.proposals:
        _, proposal = plan.proposals[path]
        return Added(path, status.state, detail, _takeaways(proposal.draft), [], [], proposal.disputes)
    return Added(path, status.state, detail, [], [], [], [])


def list_claims(editor: Editor, page: str | Path | None) -> list[ClaimEntry]:
    editor.refresh()
    store = editor.store
    return [
        ClaimEntry(
            id=cited.claim.id,
            text=cited.claim.statement,
            quotes=[quote.text for quote in cited.claim.quotes if quote.text],
            source=cited.source.origin.path,
            pages=store.pages_of(cited.ref),
            source_page=cited.page,
            kind=cited.claim.kind,
        )
        for cited in lookup.claims(editor, page)
    ]
