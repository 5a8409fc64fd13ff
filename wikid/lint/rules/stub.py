"""A page that says next to nothing.

It is under 100 characters long, or has `status: stub` though several pages lead to it."""

from collections.abc import Iterator

from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.text import header

SEVERITY = "info"
_MIN_CHARACTERS = 100
_SEVERAL = 3


def check(context: LintContext) -> Iterator[Finding]:
    for path in context.topics:
        note = context.notes[path]
        declared = header.string(note.properties.get("status")) == "stub" and context.graph.backlinks(path) >= _SEVERAL
        if note.length < _MIN_CHARACTERS and not any(link.embed for link in context.links_in(path)):
            yield Finding(path, 1, "", context.labels("lint_stub"))
        elif declared:
            label = "lint_stub_thin" if context.is_wikids(path) else "lint_stub_marked"
            yield Finding(path, 1, "", context.labels(label, n=context.graph.backlinks(path)))
