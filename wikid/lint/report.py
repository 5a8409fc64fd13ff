"""The report as blocks: a first screen of health and actions, then a folded section for each rule."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby

from wikid.lint import actions, choices, ranking
from wikid.lint.choices import Choice
from wikid.lint.context import LintContext
from wikid.lint.findings import Finding, Severity
from wikid.lint.memory import Memory
from wikid.lint.registry import RULES
from wikid.lint.rows import Rows
from wikid.pages.managed_note import Block, box, heading
from wikid.vault import markup

_ROWS: dict[Severity, int] = {"error": 25, "warning": 15, "info": 8}
_CALLOUTS = {"error": "failure", "warning": "warning", "info": "tip"}
_NAMED_AS_NEW = 3
_A_BACKLOG = 4  # findings of one rule. From here on they are tedious to tick, and get boxes for all at once


def _is_urgent(choice: Choice) -> bool:
    """What to do with a broken link is a guess, so that choice stands with the links that it is about."""
    _, rule, name = choice.action
    return RULES[rule].severity == "warning" and name != "ignore"


class Report:
    """A report that is not `live` has no links and no boxes, so it stays right however the vault changes."""

    def __init__(self, context: LintContext, findings: list[Finding], memory: Memory, *, live: bool) -> None:
        self._context = context
        self._labels = context.labels
        self._all = findings
        self._memory = memory
        self._live = live
        self._new = set(memory.new)
        self._rows = Rows(context, live=live)
        # A fault that recurs in a note is one row, and so is an edit that two rules ask for.
        rows: dict[object, Finding] = {}
        for each in findings:
            rows.setdefault((each.path, each.fix) if each.fix and each.severity == "info" else each.key, each)
        self._findings = list(rows.values())

    def blocks(self) -> Iterator[Block]:
        yield from self._health()
        top = ranking.most_valuable(self._context, self._findings)
        if top:
            yield heading(self._labels("lint_actions"))
        for number, finding in enumerate(top, 1):
            yield from self._rows.action(finding, f"{number}. {self._name(finding.rule)}")
        if self._live and (boxes := list(self._all_at_once())):
            yield Block("all at once", f"**{self._labels('lint_all_at_once')}**")
            yield from boxes
        rest = [finding for finding in self._findings if finding not in top]
        if rest:
            yield heading(self._labels("lint_rest"))
        for rule, findings in groupby(rest, key=lambda finding: finding.rule):
            yield from self._section(rule, list(findings), has_more_above=any(each.rule == rule for each in top))
        yield from self._review()
        yield from self._trend()

    def _all_at_once(self) -> Iterator[Block]:
        """The other choices for a whole kind are in its section."""
        if automatic := sum(map(actions.is_automatic, self._all)):
            yield box(self._labels("lint_fix_all", n=automatic), *actions.FIX_ALL)
        for rule, offered in self._for_all.items():
            yield from (box(f"{self._name(rule)}: {each.words}", *each.action) for each in offered if _is_urgent(each))

    @cached_property
    def _for_all(self) -> dict[str, list[Choice]]:
        """By rule. For a few findings, their own boxes will do."""
        by_rule = {rule: list(found) for rule, found in groupby(self._all, key=lambda finding: finding.rule)}
        return {
            rule: list(choices.for_all(self._context, rule, found))
            for rule, found in by_rule.items()
            if self._live and len({each.key for each in found}) >= _A_BACKLOG
        }

    def _name(self, rule: str) -> str:
        return self._labels(f"lint_rule_{rule.replace('-', '_')}")

    def _health(self) -> Iterator[Block]:
        labels, memory, pages = self._labels, self._memory, self._context.pages
        counts = Counter(finding.severity for finding in self._findings)
        troubled = {finding.path for finding in self._findings if finding.severity != "info"}
        sound = len(pages) - len(troubled.intersection(pages))
        title = labels("lint_health", sound=sound, n=len(pages)) if pages else labels("lint_no_pages")
        if elsewhere := len(troubled.difference(pages)):
            title = labels("lint_health_elsewhere", health=title, n=elsewhere)
        lines = ["- " + " · ".join(labels(f"lint_count_{severity}", n=counts[severity]) for severity in _ROWS)]
        if memory.since:
            new = [finding for finding in self._findings if finding.key in self._new]
            places = list(dict.fromkeys(self._rows.page(finding.path) for finding in new[:50]))
            named = f" — {', '.join(places[:_NAMED_AS_NEW])}{'…' * (len(places) > _NAMED_AS_NEW)}" if new else ""
            tally = self._tally(Counter(finding.rule for finding in new))
            lines.append(f"- {labels('lint_new_since', date=memory.since)} {tally}{named}")
            lines.append(f"- {labels('lint_fixed')} {self._tally(memory.fixed)}")
        kind = "failure" if counts["error"] else "warning" if counts["warning"] else "success"
        yield Block("health", markup.callout(kind, title, lines))
        if self._live and self._findings:
            yield Block("how", labels("lint_how"))

    def _tally(self, counts: dict[str, int]) -> str:
        return ", ".join(f"{self._name(rule)} ({n})" for rule, n in counts.items()) or self._labels("lint_nothing")

    def _section(self, rule: str, findings: list[Finding], *, has_more_above: bool) -> Iterator[Block]:
        severity, context = findings[0].severity, self._context
        count = self._labels("lint_further", n=len(findings)) if has_more_above else len(findings)
        title = f"{self._name(rule)} ({count})"
        why = f"{self._labels('lint_why_' + rule.replace('-', '_'))} `{rule}`"
        yield Block(rule, markup.callout(_CALLOUTS[severity], title, [why], folded=True))
        offered = (each for each in self._for_all.get(rule, ()) if not _is_urgent(each))
        yield from (box(f"**{each.words}**", *each.action, in_callout=True) for each in offered)

        def rank(finding: Finding) -> tuple[bool, float, int]:
            return finding.key in self._new, ranking.value(context, finding), context.graph.backlinks(finding.path)

        for finding in sorted(findings, key=rank, reverse=True)[: _ROWS[severity]]:
            yield from self._rows.row(finding, is_new=finding.key in self._new)
        if (more := len(findings) - _ROWS[severity]) > 0:
            yield Block(f"{rule} more", f"> - {self._labels('lint_more', n=more)}")

    def _review(self) -> Iterator[Block]:
        review, labels = self._memory.review, self._labels
        if not (self._live and (review.read or review.problem)):
            return
        yield heading(labels("lint_review"))
        current = {self._context.version(path): path for path in self._context.topics}
        read = {current[version] for version in review.read if version in current}
        yield Block("review", labels("lint_review_read", read=len(read), n=len(self._context.topics)))
        if review.problem:
            stopped = markup.callout("warning", labels("lint_review_stopped"), [markup.text(review.problem)])
            yield Block("review problem", stopped)
        for kind in ("gaps", "questions", "sources"):
            advice = [(each.path, text) for each in review.advice if each.path in read for text in getattr(each, kind)]
            if advice:
                title = f"{labels(f'lint_review_{kind}')} ({len(advice)})"
                yield Block(f"review {kind}", markup.callout("question", title, [], folded=True))
                yield from (self._advice(kind, path, text) for path, text in advice)

    def _advice(self, kind: str, path: str, text: str) -> Block:
        line = f"{self._rows.page(path)}: {markup.text(text)}"
        if kind == "questions":
            return box(line, "ask", text, in_callout=True)
        return Block(f"review {kind} {line}", f"> - {line}")

    def _trend(self) -> Iterator[Block]:
        points = self._memory.trend
        if len(points) < 2:
            return
        highest = max(1, *(point.errors + point.warnings for point in points))
        chart = [
            "xychart-beta",
            "    x-axis [" + ", ".join(f'"{point.day[2:]}"' for point in points) + "]",
            f"    y-axis 0 --> {highest}",
            f"    bar {[point.errors + point.warnings for point in points]}",
            f"    line {[point.errors for point in points]}",
        ]
        yield heading(self._labels("lint_trend"))
        yield Block("trend key", self._labels("lint_trend_key"))
        yield Block("trend", "\n".join(["```mermaid", *chart, "```"]))
