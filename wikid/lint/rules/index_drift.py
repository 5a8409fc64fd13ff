"""A page that the index leaves out, or an entry in the index that wikid keeps whose page is gone.

An index that a person keeps, and that lists fewer than half of the pages, is a selection: it leaves nothing out.
"""

from collections.abc import Iterator

from wikid.lint.context import LintContext, is_index
from wikid.lint.findings import Finding
from wikid.vault.markup import can_link

SEVERITY = "warning"


def check(context: LintContext) -> Iterator[Finding]:
    indexes = sorted(filter(is_index, context.navigation), key=lambda path: (not context.notes[path].generated, path))
    if not indexes:
        return
    for path, link in context.graph.unresolved:
        if path in indexes and context.notes[path].generated:
            yield Finding(path, link.line, link.target, context.labels("lint_index_gone", target=link.target))
    listed = {target for index in indexes for target in context.graph.outgoing[index]}
    listed.update(context.wiki.store.paths("part") if context.wiki else ())  # a note of claims needs no line
    missing = [path for path in context.pages if path not in listed and can_link(path)]
    theirs = [path for path in indexes if not context.notes[path].generated]
    indexes = theirs or indexes  # beside a person's index, wikid's lists only its own pages
    if not theirs or 2 * len(missing) <= len(context.pages):
        for path in missing:
            yield Finding(indexes[0], 1, path, context.labels("lint_index_missing", page=context.title(path)), path)
