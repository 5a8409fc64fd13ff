"""A page that no other note or canvas links to.

Links from the index, log, maps and reports do not count: they list every page. The source pages and filed answers that
wikid writes are reached from the index, and are no orphans.
"""

from collections.abc import Iterator

from wikid.lint.context import LintContext
from wikid.lint.findings import Finding

SEVERITY = "warning"


def check(context: LintContext) -> Iterator[Finding]:
    if len(context.pages) < 2:
        return
    named_in = {mention.target: mention.path for mention in context.mentions}
    for path in context.pages:
        if context.graph.backlinks(path) or (context.is_wikids(path) and path not in context.topic_set):
            continue
        other = named_in.get(path, "")
        hint = " " + context.labels("lint_orphan_named", page=context.title(other)) if other else ""
        yield Finding(path, 1, "", context.labels("lint_orphan") + hint, other)
