"""A group of pages that link to each other, but not to or from the rest of the wiki.

Pages that wikid compiled from a source on a new subject are rightly apart, so a group counts only if people
wrote at least two of its pages.
"""

from collections.abc import Iterator

from wikid.lint.context import Survey
from wikid.lint.findings import Finding

SEVERITY = "info"


def check(survey: Survey) -> Iterator[Finding]:
    pages = set(survey.pages)
    # The way between two pages may lead through a note of the user's.
    notes = [path for path in survey.notes if path not in survey.navigation and not survey.site.is_source(path)]
    groups = [[path for path in group if path in pages] for group in survey.graph.components(notes)]
    for group in sorted(groups, key=len, reverse=True)[1:]:
        if sum(not survey.notes[path].generated for path in group) > 1:
            titles = ", ".join(map(survey.title, group[:5])) + ("…" if len(group) > 5 else "")
            yield Finding(group[0], 1, "", survey.labels("lint_island", n=len(group), pages=titles))
