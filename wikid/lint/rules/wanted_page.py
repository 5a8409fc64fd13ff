"""A page that two or more notes link to, and that does not exist under any name.

Write it, or add a source about it. wikid never makes a page without a source.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.lint.names import GENERIC, spelling
from wikid.lint.targets import is_citation, last_part
from wikid.vault.links import Link

SEVERITY = "info"
_EXTENSION = re.compile(r"\.[a-z][a-z0-9]{1,5}$|/$")


def check(context: LintContext) -> Iterator[Finding]:
    wanting: defaultdict[str, dict[str, Link]] = defaultdict(dict)
    for path, link in context.graph.unresolved:
        is_note = link.target.endswith(".md") or not _EXTENSION.search(link.target)
        if is_note and not is_citation(link) and path not in context.navigation and context.links_matter(path):
            wanting[spelling(last_part(link))].setdefault(path, link)
    for name, links in wanting.items():
        path, link = next(iter(links.items()))
        if (
            len(links) > 1
            and name not in GENERIC
            and not (context.names.called(name) or context.names.resembling(last_part(link)))
        ):
            message = context.labels("lint_wanted_page", n=len(links), name=last_part(link))
            yield Finding(path, link.line, last_part(link), message, size=len(links))
