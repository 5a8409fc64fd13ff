"""A page that says next to nothing.

It is under 100 characters long, or has `status: stub` though several pages lead to it."""

from collections.abc import Iterator

from wikid.lint.context import Survey
from wikid.lint.findings import Finding
from wikid.text import header

SEVERITY = "info"
_MIN_CHARACTERS = 100
_SEVERAL = 3


def check(survey: Survey) -> Iterator[Finding]:
    for path in survey.topics:
        note = survey.notes[path]
        declared = header.string(note.properties.get("status")) == "stub" and survey.graph.backlinks(path) >= _SEVERAL
        if note.length < _MIN_CHARACTERS and not any(link.embed for link in note.links):
            yield Finding(path, 1, "", survey.labels("lint_stub"))
        elif declared:
            yield Finding(path, 1, "", survey.labels("lint_stub_marked", n=survey.graph.backlinks(path)))
