"""A group of pages that link to each other, but not to or from the rest of the wiki.

Pages that wikid compiled from a source on a new subject are rightly apart, so a group counts only if people
wrote at least two of its pages.
"""

from collections.abc import Iterator

from wikid.lint.context import LintContext
from wikid.lint.findings import Finding

SEVERITY = "info"


def check(context: LintContext) -> Iterator[Finding]:
    pages = set(context.pages)
    # The way between two pages may lead through a note or canvas of the user's.
    notes = [path for path in context.notes if path not in context.navigation and not context.config.is_source(path)]
    groups = [[path for path in group if path in pages] for group in context.graph.components(notes + context.canvases)]
    for group in sorted(groups, key=len, reverse=True)[1:]:
        if sum(not context.is_wikids(path) for path in group) > 1:
            titles = ", ".join(map(context.title, group[:5])) + ("…" if len(group) > 5 else "")
            yield Finding(group[0], 1, "", context.labels("lint_island", n=len(group), pages=titles))
