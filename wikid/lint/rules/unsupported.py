"""A statement whose evidence is gone.

It cites a claim that was withdrawn, it is a filed answer or an agent's page that rested on one, or it is a claim
whose quote is no longer in its source. wikid takes such sentences out of its own text; what a person wrote stays, and
is reported here.
"""

from collections.abc import Iterator

from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.lint.targets import is_citation
from wikid.pages.kinds import essay
from wikid.pages.kinds.answer import filed_in

SEVERITY = "warning"


def check(context: LintContext) -> Iterator[Finding]:
    graph = context.graph
    cited = [(path, link, file) for path, link, file in graph.anchored if is_citation(link) and file in context.notes]
    blocks = {file: set(context.notes[file].blocks) for file in {file for _, _, file in cited}}
    dead = [(path, link) for path, link, file in cited if link.subpath[1:] not in blocks[file]]
    # A paragraph is one finding, however many claims it cites.
    lines = {(path, link.line): link for path, link in [*graph.unresolved, *dead] if is_citation(link)}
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
