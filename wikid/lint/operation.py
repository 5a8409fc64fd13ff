"""One run of lint: check, fix, review, and write the report and the maps."""

from collections.abc import Sequence

from msgspec.structs import replace

from wikid.claims import Notice, SourceStatus
from wikid.lint import actions, maps, memory, ranking, registry, reports
from wikid.lint.context import LintContext
from wikid.lint.findings import Finding, LintResult
from wikid.lint.memory import Memory
from wikid.lint.review import review as review_pages
from wikid.llm.client import Model
from wikid.pages.editor import Editor
from wikid.text.words import shorten

_NAMED_IN_A_NOTICE = 3


def lint(
    editor: Editor,
    statuses: Sequence[SourceStatus],
    *,
    report: bool,
    fix: bool,
    model: Model | None,
    unasked: bool = False,
) -> LintResult:
    config = editor.config
    registry.check_settings(config)
    if report:
        with editor.change("lint"):
            pass  # the index and the pages catch up first, so that nothing is reported that wikid mends by itself
    last = memory.recall(editor) or Memory()
    context = LintContext.of(editor, statuses, last.review)
    fixed: list[Finding] = []
    if fix and (fixed := list(filter(actions.is_automatic, registry.check(context)))):
        fixed = actions.apply_fixes(editor, context, fixed)
        context = LintContext.of(editor, statuses, last.review)
    if model:
        context.review = review_pages(context, model, last.review, spare_fresh=unasked and not last.pages)
    findings = registry.check(context)
    outbox = config.outbox if config.settings.why_read_only else None
    if not (report or outbox):
        return LintResult(findings, fixed, None, [])

    now = replace(last.after(findings, str(context.today)), pages=len(context.pages), review=context.review)
    if outbox:
        path = reports.send(context, findings, now, outbox)
    else:
        context.make_room()
        with editor.change("lint") as op:
            maps.update(editor, op, context)
            path = reports.file(editor, op, context, findings, now)
    return LintResult(findings, fixed, path, [*actions.refusals(editor), *_notices(context, findings, last)])


def _notices(context: LintContext, findings: list[Finding], last: Memory) -> list[Notice]:
    notices = []
    known = last.keys
    # Failed sources and claims that disagree were announced when they were compiled.
    problems = (
        each for each in findings if each.severity != "info" and each.rule != "not-ingested" and not each.claims
    )
    if new := list({each.key: each for each in problems if each.key not in known}.values()):
        new.sort(key=lambda each: ranking.value(context, each), reverse=True)
        lines = (shorten(f"{context.title(each.path)}: {each.message}", 120) for each in new[:_NAMED_IN_A_NOTICE])
        notices.append(Notice(context.labels("lint_notice", n=len(new)), "\n".join(lines), problem=True))
    if context.review.problem and not last.review.problem:
        notices.append(Notice(context.labels("lint_review_stopped"), context.review.problem, problem=True))
    return notices
