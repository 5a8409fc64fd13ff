"""A sentence that the review could not read: cut short, garbled, repeated, or leaning on something that is not there.

The finding lasts until the sentence changes.
"""

from collections.abc import Iterator

from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.lint.reading import locate
from wikid.text.words import shorten

SEVERITY = "info"


def check(context: LintContext) -> Iterator[Finding]:
    for side, problem in context.review.broken:
        if line := locate(context, side):
            message = context.labels("lint_broken_prose", quote=shorten(side.quote, 160), problem=problem)
            yield Finding(side.path, line, shorten(side.quote, 80), message)
