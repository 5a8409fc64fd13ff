"""An entity or concept page: its properties, its article, and when it goes."""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, Subject, split_qualifier
from wikid.digests import digest
from wikid.knowledge import credit, identity
from wikid.knowledge.evidence import SubjectEvidence
from wikid.pages import article, citations, exhibits
from wikid.pages.context import PageContext
from wikid.pages.kinds import source
from wikid.pages.ledger import Ledger, Section, SubjectLedger
from wikid.pages.managed_note import Block, ManagedNote, heading
from wikid.pages.properties import Value
from wikid.text.words import fold, shorten
from wikid.vault import layout, markup
from wikid.vault.writer import Operation

_STUB_CLAIMS = 2
_MAX_ALIASES = 8
_MAX_TAGS = 5


def create(context: PageContext, op: Operation, subject: Subject) -> str:
    """An empty page, which claims find by its name and which is rendered at the end of the operation."""
    types = context.catalog.config.settings.page_types
    # Models also give types of their own, such as `person`.
    kind = subject.type if subject.type in types else "concept" if subject.category == "other" else "entity"
    qualifier = kind if subject.category == "other" else subject.category
    path = context.catalog.free_path(f"{layout.WIKI}/{types[kind].folder}", subject.name, qualifier)
    page_id = digest("subject", path, length=8)
    while context.store.page_with_id(page_id):
        page_id = digest(page_id, length=8)
    ledger = SubjectLedger(id=page_id, name=subject.name, type=kind, category=subject.category)
    names: dict[str, Value] = {
        "type": kind,
        "title": markup.property_text(subject.name),
        "aliases": _aliases(ledger, [subject]),
    }
    op.write(path, ManagedNote(None).rewrite(ledger, [], names))
    return path


def gather(context: PageContext, path: str, managed: ManagedNote) -> SubjectEvidence:
    """The claims that are wikid's to show: not those that a person removed, or cites in their own words."""
    theirs = citations.refs_in("\n\n".join(managed.written), path, context.catalog, context.store)
    return SubjectEvidence.gather(context.store, path, managed.hidden | theirs)


def render(context: PageContext, op: Operation, path: str, ledger: SubjectLedger) -> None:
    managed = ManagedNote(op.read(path), context.ledger(path))
    evidence = gather(context, path, managed)
    if not evidence.claims:
        _render_empty(context, op, path, managed, ledger)
        return
    answers = [each for each in context.store.stale.dependents(path) if context.store.kind_of(each) == "answer"]
    input_digest = _input_digest(context, evidence, ledger, answers)
    if ledger.input_digest == input_digest and managed.is_intact:
        return
    body = article.Article(context, evidence, ledger.sections)
    blocks = [*body.blocks(), *_answers(context, answers), *_sources(context, evidence)]
    if ledger.guest:
        blocks.insert(0, heading(context.labels("page_guest")))
    ledger = _without_withdrawn(ledger, evidence)
    ledger = replace(ledger, input_digest=_input_digest(context, evidence, ledger, answers), summary=body.summary)
    op.write(path, managed.rewrite(ledger, blocks, None if ledger.guest else _properties(context, evidence, ledger)))


def _input_digest(context: PageContext, evidence: SubjectEvidence, ledger: SubjectLedger, answers: list[str]) -> str:
    catalog = context.catalog
    sources = list(dict.fromkeys(cited.source for cited in evidence.claims))
    return digest(
        [(cited.claim.id, cited.claim.text, cited.claim.quotes, cited.claim.subjects) for cited in evidence.claims],
        [(each.page, replace(each.origin, digest="", sketch=()), each.origin.path in catalog) for each in sources],
        [
            exhibits.figure_file(q, catalog, cited.source.origin.path)
            for cited in evidence.claims
            for q in cited.claim.exhibits
        ],
        [
            (relation.one.ref, relation.kind, relation.other.versioned_ref, relation.other.source.page)
            for relation in evidence.relations
        ],
        [
            sorted({page for name, page in evidence.names_in(c) if name[1:] in c.claim.text} | evidence.pages_in(c))
            for c in evidence.claims
        ],
        ledger.sections,
        ledger.pending,
        answers,
    )


def _without_withdrawn(ledger: SubjectLedger, evidence: SubjectEvidence) -> SubjectLedger:
    """Nothing of a withdrawn claim stays behind, even in the ledger."""
    live = {each.versioned_ref for cited in evidence.claims for each in evidence.support(cited)}
    sections = []
    for section in ledger.sections:
        kept = (tuple(each for each in paragraph if live.issuperset(each.claims)) for paragraph in section.paragraphs)
        if paragraphs := tuple(filter(None, kept)):
            sections.append(Section(section.heading, paragraphs))
    orphaned = {
        versioned_ref
        for section in ledger.sections
        for paragraph in section.paragraphs
        for each in paragraph
        if not live.issuperset(each.claims)
        for versioned_ref in each.claims
    }
    return replace(ledger, sections=tuple(sections), offered=tuple(p for p in ledger.offered if p in live - orphaned))


def _render_empty(context: PageContext, op: Operation, path: str, managed: ManagedNote, ledger: SubjectLedger) -> None:
    own = Subject(ledger.name)
    target = None if identity.after_merges(own, context.store.decisions) is own else context.store.resolve(own)
    target = None if target == path else target
    if ledger.guest:
        op.write(path, managed.without_region())
    elif not managed.has_own_text and not (target and _is_linked_by_people(context, path)):
        op.write(path, None)
    elif (input_digest := digest("empty", target)) != ledger.input_digest:
        labels = context.labels
        notice = labels("page_merged", page=context.page_link(target)) if target else labels("page_empty")
        emptied: dict[str, Value] = {
            "updated": "",
            "source_count": 0,
            "sources": [],
            "related": [],
            "status": "stub",
            "confidence": "low",
        }
        ledger = replace(ledger, input_digest=input_digest, summary="", sections=(), offered=(), pending=False)
        op.write(path, managed.rewrite(ledger, [Block("empty", markup.callout("info", notice, []))], emptied))


def _is_linked_by_people(context: PageContext, path: str) -> bool:
    name = fold(path.rsplit("/", 1)[-1].removesuffix(".md"))
    others = (other for other in context.catalog.may_link_to(path) if not layout.is_housekeeping(other))
    return any(name in fold(piece) for other in others for piece in ManagedNote(context.catalog.read(other)).written)


def _answers(context: PageContext, answers: list[str]) -> Iterator[Block]:
    if answers:
        yield heading(context.labels("page_answers"))
    yield from (Block(f"answer:{path}", f"- {context.page_link(path)}") for path in answers)


def _sources(context: PageContext, evidence: SubjectEvidence) -> Iterator[Block]:
    yield heading(context.labels("page_sources"))
    for each, count in Counter(cited.source for cited in evidence.claims).most_common():
        origin = each.origin
        facts = [credit.site_of(origin.url), origin.published[:10], context.labels("page_claims", n=count)]
        title = markup.link(each.page, shorten(credit.short_title(origin), 90))
        yield Block(f"source:{each.id}", f"- {title} — {markup.text(', '.join(filter(None, facts)))}")


def _differs(alias: str, title: str) -> bool:
    return fold(alias).removeprefix("the ") != fold(title).removeprefix("the ")


def _aliases(ledger: SubjectLedger, subjects: list[Subject]) -> list[str]:
    names = (name for subject in subjects for name in (split_qualifier(subject.name)[0], *subject.aliases))
    others = {fold(name): markup.property_text(name) for name in names if _differs(name, ledger.name)}
    return list(others.values())[:_MAX_ALIASES]


def _properties(context: PageContext, evidence: SubjectEvidence, ledger: SubjectLedger) -> dict[str, Value]:
    origins = [each.origin for each, _ in Counter(cited.source for cited in evidence.claims).most_common()]
    tags = Counter(re.sub(r"[^\w/-]+", "-", tag).strip("-") for origin in origins for tag in origin.tags)
    status = "stub" if len(evidence.claims) <= _STUB_CLAIMS else "active"
    is_extractive = all(origin.compiler == EXTRACTIVE for origin in origins)
    return {
        "type": ledger.type,
        "title": markup.property_text(ledger.name),
        "aliases": _aliases(ledger, evidence.own_subjects),
        "created": "",
        "updated": "",
        "source_count": len(origins),
        "sources": [source.raw_link(context, origin.path) for origin in origins],
        "related": [markup.link(page) for page in article.related(evidence)],
        "tags": [tag for tag, _ in tags.most_common(_MAX_TAGS) if tag and not tag.isdigit()],
        "status": "disputed" if evidence.is_disputed else "needs-update" if ledger.pending else status,
        "confidence": evidence.confidence,
        "compiler": EXTRACTIVE if is_extractive else "",
    }


def refresh(context: PageContext, op: Operation, path: str) -> None:
    if isinstance(ledger := context.ledger(path), SubjectLedger):
        render(context, op, path, ledger)


def depends_on(ledger: Ledger) -> set[str]:
    sections = ledger.sections if isinstance(ledger, SubjectLedger) else ()
    sentences = (each for section in sections for paragraph in section.paragraphs for each in paragraph)
    return {claim.partition("@")[0] for sentence in sentences for claim in sentence.claims}
