"""Two statements that cannot both be true.

They are claims that were found to disagree when their sources were compiled, or sentences on two pages that the
review set against each other. The finding lasts until it is settled, or until either statement changes.
"""

from collections.abc import Iterator

from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.lint.reading import locate
from wikid.text.words import shorten

SEVERITY = "warning"


def check(context: LintContext) -> Iterator[Finding]:
    if context.wiki:
        store = context.wiki.store
        for relation in store.disputes():
            one, other = sorted((relation.one, relation.other), key=lambda cited: cited.ref)
            shared = set(store.pages_of(one.ref)) & set(store.pages_of(other.ref))
            path = min(shared.intersection(context.topic_set), default=one.source.page)
            message = context.labels("lint_contradiction", one=one.claim.statement, other=other.claim.statement)
            line = context.line_of(path, f"^{one.claim.id}")
            yield Finding(path, line, f"{one.ref} {other.ref}", message, claims=(one.ref, other.ref))
    for ours, theirs in context.review.disputes:
        if (found := locate(context, ours)) and locate(context, theirs):
            message = context.labels("lint_contradiction", one=ours.quote, other=theirs.quote)
            yield Finding(ours.path, found, shorten(theirs.quote, 80), message, theirs.path)
