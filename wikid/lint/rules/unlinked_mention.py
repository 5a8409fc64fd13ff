"""A page names another page and never links to it.

Headings, code, quotations and the text that wikid writes are left out. So is a name that many pages use without a
link: it is a common word in this wiki. The fix that is offered links the first mention.
"""

from collections import Counter
from collections.abc import Iterator

from wikid.lint import edits
from wikid.lint.context import LintContext
from wikid.lint.findings import Finding

SEVERITY = "info"
_COMMON = 10  # pages. A name that more of them leave unlinked is an everyday word


def check(context: LintContext) -> Iterator[Finding]:
    counts = Counter(mention.target for mention in context.mentions)
    for mention in context.mentions:
        if counts[mention.target] <= _COMMON:
            message = context.labels("lint_unlinked_mention", page=context.title(mention.target))
            fix = edits.link_mention(context, mention)
            yield Finding(mention.path, mention.line, mention.target, message, mention.target, fix)
