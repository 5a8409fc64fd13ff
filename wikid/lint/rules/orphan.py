"""A page that no other note links to.

Links from the index, log, maps and reports do not count: they list every page. The source pages and filed answers that
wikid writes are reached from the index, and are no orphans.
"""

from collections.abc import Iterator

from wikid.lint.context import Survey
from wikid.lint.findings import Finding

SEVERITY = "warning"


def check(survey: Survey) -> Iterator[Finding]:
    if len(survey.pages) < 2:
        return
    named_in = {mention.target: mention.path for mention in survey.mentions}
    for path in survey.pages:
        if survey.graph.backlinks(path) or (survey.notes[path].generated and path not in survey.topic_set):
            continue
        other = named_in.get(path, "")
        hint = " " + survey.labels("lint_orphan_named", page=survey.title(other)) if other else ""
        yield Finding(path, 1, "", survey.labels("lint_orphan") + hint, other)
