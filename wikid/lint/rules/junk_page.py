"""A page of wikid's that is about no subject.

Its name is an everyday word that opened some sentences, a title, date or label, a part of a longer name, or a journal
or author that is only cited; or the review found it so. Its removal is offered, and never done unasked.
"""

from collections.abc import Iterator

from wikid.lint.context import LintContext
from wikid.lint.findings import Finding

SEVERITY = "warning"


def check(context: LintContext) -> Iterator[Finding]:
    messages = {each.path: context.labels("lint_reviewed", reason=each.reason) for each in context.verdicts("junk")}
    for path, reason in context.junk.items():
        page = context.subject_pages[path]
        if reason == "generic" and len(page.source_ids) > 1:
            messages.pop(path, None)  # it is a mixed-up page
        else:
            messages[path] = context.labels(f"lint_junk_{reason}", name=page.name)
    for path, message in messages.items():
        yield Finding(path, 1, "", message, offers=(("remove", path),))
