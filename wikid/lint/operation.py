"""One run of lint: check, fix, review, and write the report and the maps."""

from collections.abc import Sequence

from msgspec.structs import replace

from wikid.claims import Notice, SourceStatus
from wikid.lint import actions, maps, memory, ranking, registry, reports
from wikid.lint.context import Survey
from wikid.lint.findings import Finding, LintResult
from wikid.lint.memory import Memory
from wikid.lint.review import review as review_pages
from wikid.pages.workspace import Workspace
from wikid.text.words import shorten

_NAMED_IN_A_NOTICE = 3


def lint(
    workspace: Workspace, statuses: Sequence[SourceStatus], *, report: bool, fix: bool, review: bool
) -> LintResult:
    site = workspace.site
    registry.check_settings(site)
    if report:
        with workspace.change("lint"):
            pass  # the index and the pages catch up first, so that nothing is reported that wikid mends by itself
    last = memory.recall(workspace) or Memory()
    survey = Survey.of(workspace, statuses, last.review)
    fixed: list[Finding] = []
    if fix and (fixed := list(filter(actions.is_automatic, registry.check(survey)))):
        fixed = actions.apply_fixes(workspace, survey, fixed)
        survey = Survey.of(workspace, statuses, last.review)
    if review and workspace.model:
        survey.review = review_pages(survey, workspace.model, last.review)
    findings = registry.check(survey)
    outbox = site.outbox if site.settings.why_read_only else None
    if not (report or outbox):
        return LintResult(findings, fixed, None, [])

    now = replace(last.after(findings, str(survey.today)), pages=len(survey.pages), review=survey.review)
    if outbox:
        path = reports.send(survey, findings, now, outbox)
    else:
        with workspace.change("lint") as op:
            maps.update(workspace, op, survey)
            path = reports.file(workspace, op, survey, findings, now)
    return LintResult(findings, fixed, path, [*actions.refusals(workspace), *_notices(survey, findings, last)])


def _notices(survey: Survey, findings: list[Finding], last: Memory) -> list[Notice]:
    notices = []
    known = last.keys
    # Failed sources and claims that disagree were announced when they were compiled.
    problems = (
        each for each in findings if each.severity != "info" and each.rule != "not-ingested" and not each.claims
    )
    if new := list({each.key: each for each in problems if each.key not in known}.values()):
        new.sort(key=lambda each: ranking.value(survey, each), reverse=True)
        lines = (shorten(f"{survey.title(each.path)}: {each.message}", 120) for each in new[:_NAMED_IN_A_NOTICE])
        notices.append(Notice(survey.labels("lint_notice", n=len(new)), "\n".join(lines), problem=True))
    if survey.review.problem and not last.review.problem:
        notices.append(Notice(survey.labels("lint_review_stopped"), survey.review.problem, problem=True))
    return notices
