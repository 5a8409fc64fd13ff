"""A page that wikid's own rules call for, and that is not there.

A source lacks a note of its claims, such a note lacks its source page, or the subject that a source is about has no
page and no decision against one.
"""

from collections import defaultdict
from collections.abc import Iterator

from wikid.claims import CompiledSource, Subject
from wikid.ingest import earn
from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.pages import compiled
from wikid.pages.context import PageContext

SEVERITY = "warning"


def check(context: LintContext) -> Iterator[Finding]:
    if (wiki := context.wiki) is None:
        return
    for path, ledger in context.ledgers.items():
        if ledger.kind == "source" and compiled.lacks_a_part(wiki, ledger):
            yield Finding(path, 1, "part", context.labels("lint_missing_part"))
        elif ledger.kind == "part" and not (ledger.tagged("withdrawn") or wiki.store.source_on(path)):
            yield Finding(path, 1, "source", context.labels("lint_missing_source"))
    for page, subject in _without_their_pages(wiki):
        message = context.labels("lint_missing_subject", name=subject.name)
        yield Finding(page, 1, subject.name, message, offers=(("create", page, subject.name),))


def _without_their_pages(wiki: PageContext) -> Iterator[tuple[str, Subject]]:
    """Each once, with the page of a source that is about it."""
    store, named = wiki.store, set()
    central = defaultdict(list)
    for source_id, subject in store.subjects_without_a_note(1):
        if subject.central:
            central[source_id].append(subject)
    for source in filter(None, map(store.source, central)):
        claims = tuple(cited.claim for cited in store.claims_from(source.id))
        whole = CompiledSource(
            source.id, source.origin, (), claims, tuple(each for each, _ in store.subjects(source.id))
        )
        for subject in (each.own.subject for each in earn.earned(wiki, whole, central[source.id])):
            if subject.name not in named:
                named.add(subject.name)
                yield source.page, subject
