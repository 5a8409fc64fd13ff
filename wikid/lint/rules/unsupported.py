"""A statement whose evidence is gone.

It cites a claim that was withdrawn, it is a filed answer that rested on one, or it is a claim whose quote is no longer
in its source. wikid takes such sentences out of its own text; what a person wrote stays, and is reported here.
"""

from collections.abc import Iterator

from wikid.lint.findings import Finding
from wikid.lint.survey import Survey
from wikid.lint.targets import is_citation
from wikid.pages.ledger import AnswerLedger
from wikid.pages.workspace import Workspace

SEVERITY = "warning"


def check(survey: Survey) -> Iterator[Finding]:
    graph = survey.graph
    cited = [(path, link, file) for path, link, file in graph.anchored if is_citation(link) and file in survey.notes]
    blocks = {file: set(survey.notes[file].blocks) for file in {file for _, _, file in cited}}
    dead = [(path, link) for path, link, file in cited if link.subpath[1:] not in blocks[file]]
    for path, link in [*graph.unresolved, *dead]:
        if is_citation(link) and survey.links_matter(path):
            yield Finding(path, link.line, f"{link.target}#{link.subpath}", survey.labels("lint_unsupported"))
    if workspace := survey.workspace:
        for path in workspace.store.paths("answer"):
            ledger = workspace.store.ledger(path)
            if isinstance(ledger, AnswerLedger) and ledger.withdrawn:
                yield Finding(path, 1, "", survey.labels("lint_unsupported_answer", n=ledger.withdrawn))
        yield from _lost_quotes(survey, workspace)


def _lost_quotes(survey: Survey, workspace: Workspace) -> Iterator[Finding]:
    for source in survey.changed_sources:
        document = workspace.shelf.document(source.origin.path)
        text = "\n".join(unit.text for unit in document.units) if document else ""
        for cited in workspace.store.claims_from(source.id) if text else ():
            if any(quote.text not in text for quote in cited.claim.quotes):
                line = survey.line_of(source.page, f"^{cited.claim.id}")
                message = survey.labels("lint_unsupported_quote", source=source.origin.path)
                yield Finding(source.page, line, cited.claim.id, message, source.origin.path)
