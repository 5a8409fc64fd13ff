"""Which findings are most worth the reader's time."""

from collections import Counter
from math import log2

from wikid.lint.context import LintContext
from wikid.lint.findings import Finding

_WEIGHTS = {
    "contradiction": 10,
    "sync-conflict": 10,
    "damaged-page": 10,
    "missing-page": 10,
    "agent-file": 10,
    "hidden-claims": 8,
    "unsupported": 8,
    "duplicate-page": 7,
    "mixed-page": 7,
    "junk-page": 6,
    "not-ingested": 6,
    "broken-link": 5,
    "frontmatter": 4,
    "orphan": 4,
    "stale": 3,
    "broken-anchor": 3,
    "ambiguous-link": 3,
    "wanted-page": 3,
    "island": 3,
    "overgrown-page": 3,
    "broken-prose": 3,
    "index-drift": 2,
    "stub": 2,
    "missing-backlink": 1.5,
}
_TOP = 5


def value(context: LintContext, finding: Finding) -> float:
    """What is at stake, times how many readers will meet it: the links that lead to its page."""
    if finding.rule == "stale" and not finding.other:
        return 0  # age alone
    reach = context.graph.backlinks(finding.path)
    if finding.rule == "wanted-page":
        reach = 0
    elif finding.rule in ("duplicate-page", "contradiction"):
        reach += context.graph.backlinks(finding.other)
    elif finding.rule == "index-drift":
        reach = context.graph.backlinks(finding.other)
    return _WEIGHTS.get(finding.rule, 1) * (1 + log2(finding.size + reach) / 2)


def most_valuable(context: LintContext, findings: list[Finding]) -> list[Finding]:
    """Each that is chosen counts against others of its rule and page, so that one fault does not fill the list."""
    values = {finding: worth for finding in findings if (worth := value(context, finding))}
    chosen: list[Finding] = []
    taken: Counter[str] = Counter()
    while values and len(chosen) < _TOP:
        best = max(values, key=lambda each: values[each] / 3 ** (taken[each.rule] + taken[each.path]))
        chosen.append(best)
        taken.update((best.rule, best.path))
        del values[best]
        if best.cause:
            values = {each: worth for each, worth in values.items() if each.cause != best.cause}
    return chosen
