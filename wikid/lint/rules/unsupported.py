"""A statement whose evidence is gone.

It cites a claim that was withdrawn, it is a filed answer or an agent's page that rested on one, or it is a claim
whose quote is no longer in its source. wikid takes such sentences out of its own text; what a person wrote stays, as
does an answer in ask/, and is reported here.
"""

from collections.abc import Iterator

from wikid.lint.context import LintContext
from wikid.lint.dead_links import StaleAnswers, dead_citations
from wikid.lint.findings import Finding
from wikid.pages.kinds import essay
from wikid.pages.kinds.answer import filed_in

SEVERITY = "warning"


def check(context: LintContext) -> Iterator[Finding]:
    stale = StaleAnswers(context)
    for path, answers in stale.by_note.items():
        for line, asked, _ in answers:
            offers = (("ask_again", path, asked),)
            yield Finding(path, line, asked, context.labels("lint_unsupported_in_note"), offers=offers)
    # A paragraph is one finding, however many claims it cites.
    lines = {(path, link.line): link for path, link in dead_citations(context) if not stale.hold(path, link)}
    for (path, _), link in lines.items():
        if context.links_matter(path):
            yield Finding(path, link.line, f"{link.target}#{link.subpath}", context.labels("lint_unsupported"))
    if context.wiki is None:
        return
    store, source_cache = context.wiki.store, context.source_cache
    for path in store.paths("answer"):
        if (filed := filed_in(context.wiki.ledger(path))) and filed.withdrawn:
            yield Finding(path, 1, "", context.labels("lint_unsupported_answer", n=filed.withdrawn))
    for path in store.paths("essay"):
        if essay.is_damaged(context.wiki, path):
            yield Finding(path, 1, "", context.labels("essay_damaged"))
    for source in context.changed_sources:
        file, document = source.origin.path, source_cache.document(source.origin.path)
        text = "\n".join(unit.text for unit in document.units) if document else ""
        for page, claim in ((each.page, each.claim) for each in store.claims_from(source.id)):
            if any(quote.text not in text for quote in claim.quotes):
                message = context.labels("lint_unsupported_quote", source=file)
                yield Finding(page, context.line_of(page, f"^{claim.id}"), claim.id, message, file)
