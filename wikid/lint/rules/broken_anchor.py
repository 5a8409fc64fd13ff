"""A link to a heading or block that its note does not have.

Obsidian links to a heading by its text, so a slug such as `#getting-started` is broken. The fix is safe when the
anchor is the slug of one heading; a near spelling is only offered.
"""

import re
from collections.abc import Iterator
from functools import cache

from wikid.lint import edits
from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.lint.names import nearest
from wikid.lint.targets import is_citation
from wikid.vault.links import labels_only
from wikid.vault.resolver import heading_key

SEVERITY = "warning"


def check(context: LintContext) -> Iterator[Finding]:
    @cache
    def headings(path: str) -> dict[str, str]:
        written = context.notes[path].headings
        return {heading_key(form): heading for heading in written for form in (heading, labels_only(heading))}

    @cache
    def blocks(path: str) -> set[str]:
        return {block.lower() for block in context.notes[path].blocks}

    for path, link, file in context.graph.anchored:
        if (
            file not in context.notes
            or is_citation(link)
            or link.subpath.startswith("[^")
            or not context.links_matter(path)
        ):
            continue
        parts = [part for part in link.subpath.split("#") if part.strip()]
        if link.subpath.startswith("^"):
            if link.subpath[1:].lower() in blocks(file):
                continue
        elif all(heading_key(part) in headings(file) for part in parts):
            continue
        target = f"{link.target}#{link.subpath}"
        message = context.labels("lint_broken_anchor", page=context.title(file), anchor=link.subpath)
        fix = None
        if len(parts) == 1 and not link.subpath.startswith("^"):
            key = heading_key(link.subpath)
            slugged = {heading for other, heading in headings(file).items() if _letters(other) == _letters(key)}
            if likely := min(slugged, default="") or headings(file).get(nearest(key, list(headings(file))) or ""):
                message += " " + context.labels("lint_likely", likely=likely)
                fix = edits.reanchor(context, path, link, likely, safe=len(slugged) == 1)
        yield Finding(path, link.line, target, message, file, fix)


def _letters(heading: str) -> str:
    return re.sub("[- ]", "", heading)
