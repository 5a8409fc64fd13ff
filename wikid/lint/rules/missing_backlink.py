"""A page that should plainly link back to one that links to it.

Most links are rightly one-way. One is reported only if the target names the linking page in its text, or if the
linking page has the target in its own title (`Kalman filter tuning` and `Kalman filter`) and few others do.
"""

from collections.abc import Iterator

from wikid.lint import edits
from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.text.words import find_name

SEVERITY = "info"
_MAX_NARROWER_PAGES = 3


def check(context: LintContext) -> Iterator[Finding]:
    graph, named = context.graph, set()
    for mention in context.mentions:
        if mention.path in graph.outgoing[mention.target]:
            named.add((mention.path, mention.target))
            message = context.labels("lint_missing_backlink_named", page=context.title(mention.target))
            fix = edits.link_mention(context, mention)
            yield Finding(mention.path, mention.line, mention.target, message, mention.target, fix)
    titles = {path: context.names.titles[path][0] for path in context.topics}
    for path, title in titles.items():
        if context.is_wikids(path):  # wikid keeps its Related section
            continue
        linking = [other for other in graph.incoming.get(path, ()) if title[1:] in titles.get(other, "")]
        narrower = [
            other for other in linking if titles.get(other) != title and find_name(title, titles.get(other, ""))
        ]
        for other in narrower if len(narrower) <= _MAX_NARROWER_PAGES else ():
            if other not in graph.outgoing[path] and (path, other) not in named:
                yield Finding(path, 1, other, context.labels("lint_missing_backlink", page=context.title(other)), other)
