"""A note of wikid's that it can no longer keep up, because it was emptied, or its ledger is lost or damaged.

wikid mends most damage by itself. This is what is left, such as a ledger that was cut short on another machine.
"""

from collections.abc import Iterator

from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.pages.context import PageContext
from wikid.pages.ledger_choice import needs_mending

SEVERITY = "warning"


def check(context: LintContext) -> Iterator[Finding]:
    if (wiki := context.wiki) is None:
        return
    for path in context.pages:
        if problem := _problem(context, wiki, path):
            yield Finding(path, 1, problem, context.labels(f"lint_damaged_{problem}"))


def _problem(context: LintContext, wiki: PageContext, path: str) -> str:
    if not (note := context.notes[path]).generated:
        return "empty" if not note.length and wiki.store.subjects_on(path) else ""
    if (ledger := context.ledgers.get(path)) is None:
        return "lost" if wiki.managed(path).has_a_lost_ledger else ""
    if wiki.store.is_copy(path):
        return ""
    if needs_mending(ledger):
        return "unmended"
    vital = {"source": "origin", "subject": "subject"}.get(ledger.kind)
    return "lost" if vital and ledger.format > 1 and not ledger.tagged(vital) else ""
