"""A link that several files answer to.

Obsidian picks the shortest path, so a new or moved file can change what the link means. The fix that is offered writes
out the path of the file that Obsidian picks now.
"""

from collections.abc import Iterator

from wikid.lint import edits
from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.lint.targets import last_part

SEVERITY = "warning"


def check(context: LintContext) -> Iterator[Finding]:
    for path, link, files in context.graph.ambiguous:
        if context.links_matter(path):
            message = context.labels("lint_ambiguous_link", target=link.target, files=", ".join(files[:4]))
            fix = edits.retarget(context, path, link, files[0], safe=False, label=last_part(link))
            yield Finding(path, link.line, link.target, message, files[0], fix, candidates=tuple(files))
