"""A link or embed that leads to no file.

Obsidian resolves a link by file name alone, so `[[An alias]]` and `[[A title]]` are broken too. The fix is safe when
one file alone has that name, title or alias; a near spelling is only offered. No fix creates a page.
"""

from collections import Counter
from collections.abc import Iterator

from wikid.lint import edits
from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.lint.targets import is_citation, last_part, likely_target, missing_folder

SEVERITY = "error"


def check(context: LintContext) -> Iterator[Finding]:
    unresolved = context.graph.unresolved
    broken = [(path, link) for path, link in unresolved if context.links_matter(path) and not is_citation(link)]
    folders = Counter(missing_folder(context, path, link) for path, link in broken)
    for path, link in broken:
        likely, sure = likely_target(context, path, link)
        if not likely:
            folder = missing_folder(context, path, link)
            n = folders[folder] if folder else 1
            message = context.labels(
                "lint_broken_link_folder" if n > 1 else "lint_broken_link", target=link.target, folder=folder, n=n
            )
            yield Finding(path, link.line, link.target, message, cause=folder, size=n)
            continue
        label = (
            last_part(link) if context.names.called(last_part(link)) else likely.rsplit("/", 1)[-1].removesuffix(".md")
        )
        message = context.labels("lint_broken_link_likely", target=link.target, likely=likely)
        fix = edits.retarget(context, path, link, likely, safe=sure, label=label)
        yield Finding(path, link.line, link.target, message, likely, fix)
