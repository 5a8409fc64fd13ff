"""`wiki/status.md`: the queue, what needs the user, what was spent, and the latest notifications."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime

from wikid.claims import RECORDED, Notice
from wikid.digests import digest
from wikid.llm.meter import Usage
from wikid.pages import housekeeping, identities, schema_place, synthesis
from wikid.pages.context import PageContext
from wikid.pages.editor import Editor
from wikid.pages.guest import consent
from wikid.pages.ledger import from_json
from wikid.pages.managed_note import Action, Block, ManagedNote, box, heading, untick
from wikid.passes import backlog, moving_in
from wikid.passes.estimate import estimate, estimate_distilling, estimate_rewriting, in_money, price, total
from wikid.passes.queue import Plan
from wikid.vault import markup
from wikid.writing.backlog import DuePages
from wikid.writing.outlook import outlook
from wikid.writing.schema import Schema

_MAX_LISTED = 30
_MAX_NOTICES = 8
_CLAIMS_A_SYNTHESIS = 80  # it costs as much as an article on so many


def note_path(context: PageContext) -> str:
    return housekeeping.own_path(context.catalog, "status")


def ticked(context: PageContext) -> list[Action]:
    return ManagedNote(context.catalog.read(note_path(context))).ticked


def clear_ticks(editor: Editor, actions: Sequence[Action]) -> None:
    with editor.change_alone("status") as op:
        op.write(note_path(editor), untick(op.read(note_path(editor)) or "", actions))


def publish(editor: Editor, plan: Plan, pause_reason: str, spent: Usage, notices: Sequence[Notice]) -> None:
    """`pause_reason` says why the queue stands still, if it does."""
    path = note_path(editor)
    known = editor.ledger(path)
    told = from_json(known.content, list[str]) if known else None
    now = datetime.now().strftime("%Y-%m-%d %H:%M")
    lines = [f"{now} · {notice.title}: {notice.body}" for notice in reversed(notices)]
    lines = [*lines, *(line for line in told or () if line and not _is_closed_dispute(editor, line))][:_MAX_NOTICES]
    blocks = [
        *_summary(editor, plan, pause_reason),
        *_absences(editor, plan),
        *_problems(editor, plan),
        *_pages(editor),
        *_moving_in(editor, plan),
        *_schema(editor),
        *_offers(editor, plan),
        *_spend(editor, plan, spent),
        *_writer(editor),
    ]
    if lines:
        blocks += [
            heading(editor.labels("status_notices")),
            *(Block(line, f"- {markup.text(line)}") for line in lines),
        ]
    tenure = editor.standby.tenure
    rows = (*tenure.rows, *identities.rows(editor))
    is_current = known and known.input_digest == digest(*(b.text for b in blocks)) and set(rows) <= set(known.rows)
    if not is_current or not tenure.is_published:
        with editor.change_alone("status") as op:
            housekeeping.publish(editor, op, path, blocks, content=lines, rows=rows)


def _is_closed_dispute(context: PageContext, line: str) -> bool:
    """Its notice quotes claims, which may have been withdrawn."""
    if "” ↔ “" not in line:
        return False
    return not any(all(c.claim.text[:60] in line for c in (one, other)) for one, _, other in context.store.disputes())


def _summary(context: PageContext, plan: Plan, pause_reason: str) -> Iterator[Block]:
    labels = context.labels
    if pause_reason:
        title = labels("status_waiting" if plan.absences.in_question else "status_paused")
        yield Block("halt", markup.callout("warning", title, [markup.text(pause_reason)]))
    counts = Counter(status.state for status in plan.statuses.values())
    counts.update("compiled" for _ in plan.absences.sources)  # as they are until they are withdrawn
    parts = [f"{labels(f'state_{state}')}: **{count}**" for state, count in sorted(counts.items())]
    yield Block("counts", " · ".join(parts) or labels("overview_empty"))
    for state, entries in (("queued", plan.in_state("queued")), ("review", plan.in_state("review"))):
        if entries:
            yield heading(labels(f"state_{state}"))
        for entry in entries[:_MAX_LISTED]:
            note = plan.proposals.get(entry.path, (entry.path,))[0]
            yield Block(entry.path, f"- {_name(context, note)}")


def _name(context: PageContext, path: str) -> str:
    return markup.link(path, path.rsplit("/", 1)[-1]) if path in context.catalog else markup.code_span(path)


def _absences(context: PageContext, plan: Plan) -> Iterator[Block]:
    labels, paths = context.labels, sorted(plan.absences.in_question.values())
    if not paths:
        return
    yield heading(labels("status_missing"))
    yield from (Block(f"missing {path}", f"- {markup.code_span(path)}") for path in paths[:_MAX_LISTED])
    if len(paths) > _MAX_LISTED:
        yield Block("more missing", f"- (+{len(paths) - _MAX_LISTED})")
    yield box(labels("status_let_go", n=len(paths)), "let go")


def _writer(context: PageContext) -> Iterator[Block]:
    if holder := context.standby.tenure.holder:
        yield Block("writer", context.labels("status_writer", host=markup.code_span(holder.host)))


def _problems(context: PageContext, plan: Plan) -> Iterator[Block]:
    labels = context.labels
    for state in ("failed", "held"):
        troubled = [status for status in plan.statuses.values() if status.state == state]
        if troubled:
            yield heading(labels(f"state_{state}"))
        for status in troubled[:_MAX_LISTED]:
            yield Block(status.path, f"- {_name(context, status.path)} — {markup.text(status.detail)}")
        if len(troubled) > _MAX_LISTED:
            yield Block(f"more {state}", "- " + labels("status_more", n=len(troubled) - _MAX_LISTED))
    if plan.in_state("failed"):
        yield box(labels("status_retry"), "retry")


def _pages(context: PageContext) -> Iterator[Block]:
    due, labels = DuePages(context), context.labels
    if context.config.settings.model and (waiting := due.waiting):
        yield Block("due", labels("status_due", n=len(waiting)))
    if failed := due.failed:
        yield heading(labels("status_unwritten"))
        for path, cause in list(failed.items())[:_MAX_LISTED]:
            yield Block(f"unwritten {path}", f"- {context.page_link(path)} — {markup.text(cause)}")
        yield box(labels("status_retry_pages"), "retry pages")


def _schema(context: PageContext) -> Iterator[Block]:
    labels = context.labels
    if lines := list(outlook(context, labels)):
        yield heading(labels("schema_title"))
    yield from (Block(line, line) for line in lines)
    if schema_place.of(context.catalog).is_missing:
        yield box(labels("schema_let_go"), "let schema go")
    if (guess := estimate_distilling(context)).calls:
        yield box(f"{labels('schema_distil')} {price(labels, guess)}", "distil")


def _offers(context: PageContext, plan: Plan) -> Iterator[Block]:
    labels = context.labels
    offers = [
        box(f"{labels(f'status_{action}', n=len(entries))} {price(labels, estimate(context, entries))}", action)
        for action, entries in backlog.on_offer(context, plan).items()
        if entries
    ]
    settings = context.config.settings
    if settings.model and (old := DuePages(context).outdated(Schema.read(context).recipe)):
        counts = zip(old, context.store.count_claims_about(old), strict=True)
        sizes = [_CLAIMS_A_SYNTHESIS if synthesis.is_one(context.ledger(path)) else count for path, count in counts]
        rewriting = estimate_rewriting(settings.model, sizes, second_draft=settings.second_draft)
        guess = total(rewriting, estimate_distilling(context))
        offers.append(box(f"{labels('status_rewrite', n=len(old))} {price(labels, guess)}", "rewrite"))
    if offers:
        yield heading(labels("status_offers"))
        yield from offers


def _moving_in(context: PageContext, plan: Plan) -> Iterator[Block]:
    decisions = markup.code_span(housekeeping.own_path(context.catalog, "decisions"))
    for path in consent.missing(context):
        yield Block(f"away {path}", context.labels("moving_away", path=markup.code_span(path), decisions=decisions))
    standing, changes = moving_in.preview(context, plan, context.labels)
    if standing:
        yield heading(context.labels("moving_title"))
        yield from (Block(line, f"- {line}") for line in standing)
        yield Block("if ticked", context.labels("moving_if"))
        yield from (Block(line, f"- {line}") for line in changes)
        yield heading(context.labels("moving_go_ahead"), 3)
        yield box(context.labels("moving_box"), "move in")
        if backlog.is_first_run(context):
            yield box(context.labels("moving_beside"), "start")  # as any tick does


def _spend(context: PageContext, plan: Plan, spent: Usage) -> Iterator[Block]:
    model, labels = context.config.settings.model, context.labels
    if any(source.origin.compiler == RECORDED for source in plan.compiled.values()):
        yield Block("recorded", labels("status_recorded"))
    if model is None:
        yield Block("compiler", labels("status_extractive"))
        if context.config.settings.transcription is None:
            return
    yield heading(labels("status_spend"))
    tokens = f"{spent.prompt_tokens + spent.completion_tokens:,}"
    money = in_money(model.cost(spent.prompt_tokens, spent.completion_tokens) if model else None)
    yield Block("spend", labels("status_total", calls=spent.calls, tokens=tokens, money=money))
