"""A filed answer. It loses the statements whose evidence goes, and says when its subjects have moved on."""

import dataclasses
from collections.abc import Iterable, Iterator

import msgspec
from msgspec.structs import replace

from wikid.claims import Record, Subject
from wikid.digests import digest
from wikid.pages import answer_edits, earlier_answers, link_choices, schema_properties
from wikid.pages.answer_content import Content, Evidence
from wikid.pages.answer_evidence import CurrentEvidence
from wikid.pages.answer_text import Page
from wikid.pages.context import PageContext
from wikid.pages.kinds import source
from wikid.pages.ledger import Ledger, from_json, id_rows
from wikid.pages.managed_note import Block, ManagedNote, box, heading
from wikid.pages.properties import Value
from wikid.schema.rules import Fact, Rules, TypeRules
from wikid.text.labels import Labels
from wikid.text.words import shorten
from wikid.vault import markup
from wikid.vault.writer import Operation

_KEEP_CURRENT = ("keep current",)
_DECLINED = "declined"  # the tag of ledger rows
_MAX_TITLE = 100
_MAX_SOURCES = 5  # in the properties, which must fit a phone's first screen


def title_of(question: str) -> str:
    return shorten(question, _MAX_TITLE)


class Change(Record, frozen=True):
    """Why a standing question's conclusion is not the one that it had."""

    day: str
    before: str  # that conclusion
    is_from_loss: bool = False
    newly_cited: tuple[str, ...] = ()  # digests of sources


class Filed(Record, frozen=True):
    """The content of an answer's ledger."""

    content: Content
    subjects: tuple[str, ...] = ()
    withdrawn: int = 0  # statements that went with their evidence
    lost_its_lead: bool = False
    known: str = ""  # a short digest of each claim that its subjects had
    # The next three are set once wikid has answered by itself.
    asked: str = ""  # the edition that a person last asked for
    concluded: str = ""  # the edition that first drew its conclusion
    change: Change | None = None

    @property
    def asked_edition(self) -> str:
        return self.asked or self.content.edition

    @property
    def conclusion(self) -> str:
        return self.concluded or self.content.edition


class _Stored(Filed, frozen=True):
    content: earlier_answers.EarlierContent


def filed_in(ledger: Ledger | None) -> Filed | None:
    stored = from_json(ledger.content, _Stored) if ledger and ledger.kind == "answer" else None
    if stored is None:
        return None
    filed = Filed(**{name: getattr(stored, name) for name in Filed.__struct_fields__})
    return replace(filed, content=earlier_answers.upgraded(stored.content), known=stored.known or stored.content.known)


def content_of(ledger: Ledger | None) -> Content | None:
    """Its claims have no words until `CurrentEvidence` has looked them up."""
    return filed.content if (filed := filed_in(ledger)) else None


def edition_of(ledger: Ledger | None) -> str:
    """It changes when a person asks the question afresh."""
    return filed.asked_edition if (filed := filed_in(ledger)) else ""


def is_standing(managed: ManagedNote) -> bool:
    """Whether its box is ticked."""
    return _KEEP_CURRENT in managed.ticked


def file(context: PageContext, op: Operation, page_id: str, filed: Filed, *, tick: bool = False) -> str:
    """Write the answer on a new page, or on the page of the same question, around what people wrote there."""
    rules = context.rules
    folder = _type_of(rules, filed).folder
    title = title_of(filed.content.question)
    path = context.store.page_with_id(page_id) or context.catalog.free_path(folder, title, "answer", rules.file_name)
    known = " ".join(sorted(_claims_about(context, _pages(context, filed.subjects))))
    _write(context, op, path, page_id, replace(filed, known=known), tick=tick)
    return path


def _type_of(rules: Rules, filed: Filed) -> TypeRules:
    return rules.comparison if filed.content.format == "table" else rules.answer


def refresh(context: PageContext, op: Operation, path: str) -> None:
    restore(context, op, path, context.managed(path))


def restore(context: PageContext, op: Operation, path: str, before: ManagedNote) -> None:
    if before.ledger and (filed := filed_in(before.ledger)):
        _write(context, op, path, before.ledger.id, filed, stored=bytes(before.ledger.content))


def depends_on(ledger: Ledger) -> set[str]:
    filed = filed_in(ledger)
    return {*filed.subjects, *(each.ref for each in filed.content.evidence if each.claim)} if filed else set()


def reasons(labels: Labels, filed: Filed) -> list[str]:
    """For the last change of its conclusion, as plain text."""
    change = filed.change or Change("", "")
    names = "; ".join(filter(None, (filed.content.reference(each).label for each in change.newly_cited)))
    return [labels("ask_change_loss")] * change.is_from_loss + [labels("ask_change_new", sources=names)] * bool(names)


def _by_name(evidence: Evidence) -> Evidence:
    """All else about a claim is on its source page."""
    if not evidence.claim:
        return evidence
    return Evidence(digest=evidence.digest, claim=evidence.claim, superseded=evidence.superseded)


def with_words(context: PageContext, content: Content) -> Content:
    """With its claims looked up, and nothing taken away."""
    current = CurrentEvidence(context)
    return replace(content, evidence=tuple((each.claim and current(each)) or each for each in content.evidence))


def _declined(context: PageContext, managed: ManagedNote, series: str) -> set[str]:
    """What a person has removed or taken over, in any edition of this series."""
    content = content_of(managed.ledger)
    if not (managed.ledger and content and content.series == series):
        return set()
    return answer_edits.declined_in(content, managed, managed.ledger.ids(_DECLINED))


def _as_it_stands(context: PageContext, filed: Filed) -> Filed:
    old = filed.content
    content = old.mapped(CurrentEvidence(context))
    lead = old.lead.key if old.lead else None
    return replace(
        filed,
        content=content,
        subjects=_pages(context, filed.subjects),
        withdrawn=filed.withdrawn + len(old.statements) - len(content.statements),
        lost_its_lead=filed.lost_its_lead or lead != (content.lead.key if content.lead else None),
    )


def _write(
    context: PageContext, op: Operation, path: str, page_id: str, old: Filed, *, tick: bool = False, stored: bytes = b""
) -> None:
    """`stored` is the JSON that `old` was read from, which may be of an earlier shape."""
    managed, filed = ManagedNote(op.read(path), context.ledger(path)), _as_it_stands(context, old)
    content, is_kept = filed.content, tick or is_standing(managed)
    gained = not is_kept and not _claims_about(context, filed.subjects) <= set(filed.known.split())
    encoded = msgspec.json.encode(replace(filed, content=content.mapped(_by_name)))
    input_digest = digest(encoded, content.evidence, gained)
    is_current = managed.is_current(input_digest) or (
        replace(filed, content=content.mapped(earlier_answers.as_stored)) == old
        and managed.is_current(earlier_answers.input_digest(stored, content, gained=gained))
    )
    if is_current and is_kept == is_standing(managed):
        return
    declined = _declined(context, managed, content.series)
    rows = tuple(id_rows(_DECLINED, declined))
    ledger = Ledger(kind="answer", id=page_id, input_digest=input_digest, rows=rows, content=msgspec.Raw(encoded))
    warning = _warning(context.labels, filed, gained=gained, is_kept=is_kept)
    blocks = [*warning, *_blocks(context, filed, declined, tick=tick)]
    properties = _properties(context, managed, filed, gained=gained)
    op.write(path, managed.rewrite(ledger, blocks, properties, is_chosen=link_choices.on_page(context, path)))


def _blocks(context: PageContext, filed: Filed, declined: set[str], *, tick: bool) -> Iterator[Block]:
    content, shown = filed.content, answer_edits.without(filed.content, declined)
    labels, page = context.labels, Page(context, content, filed.subjects, shown)
    why = " ".join(filter(None, [*map(markup.text, reasons(labels, filed)), page.reason()]))
    if filed.change and why:
        title = labels("ask_changed_on", day=markup.text(filed.change.day))
        yield Block(f"{filed.conclusion} change", markup.callout("info", title, [why]))
    facts = {content.block_key(part.key): " ".join(sorted(answer_edits.names_of(content, part))) for part in shown}
    yield from (dataclasses.replace(block, facts=facts.get(block.key, "")) for block in page.blocks())
    if filed.subjects:
        yield heading(labels("ask_related"))
        yield from (Block(f"subject {each}", f"- {context.page_link(each)}") for each in filed.subjects)
    # A box that a person deleted comes back when they ask again.
    keep = box(labels("ask_keep"), *_KEEP_CURRENT)
    yield Block("rule", "---")
    yield Block(f"{filed.asked_edition} keep", keep.text.replace("[ ]", "[x]", int(tick)), action=keep.action)


def _properties(context: PageContext, managed: ManagedNote, filed: Filed, *, gained: bool) -> dict[str, Value]:
    content = filed.content
    is_outdated = filed.withdrawn or gained or any(each.is_stale for each in content.evidence)
    rules, files = context.rules, list(content.sources.values())[:_MAX_SOURCES]
    kind = _type_of(rules, filed)
    facts: dict[Fact, Value] = {
        "type": kind.name,
        "title": markup.property_text(title_of(content.question)),
        "question": markup.property_text(content.question),
        "count": len(content.sources),
        "path": list(map(markup.property_text, files)),
        "link": [source.raw_link(context, raw) for raw in files],
        "related": [markup.link(page) for page in filed.subjects],
    }
    compiled = (each for each in context.store.sources() if each.origin.digest in content.sources) if rules.tags else ()
    own: dict[str, Value] = {
        "source_count": facts["count"],
        "sources": facts["link"],
        "related": facts["related"],
        "status": "needs-update" if is_outdated else "disputed" if _is_disputed(context, content) else "active",
    }
    return {
        "type": facts["type"],
        "title": facts["title"],
        "question": facts["question"] if len(content.question) > _MAX_TITLE else "",
        "created": "",
        "updated": "",
        **schema_properties.beside(own, rules, kind),
        **schema_properties.wanted(rules, kind, managed, facts, schema_properties.tags_of(context, compiled)),
    }


def _is_disputed(context: PageContext, content: Content) -> bool:
    refs = {each.ref for each in content.evidence if each.claim}
    relations = context.store.relations(filter(None, map(context.store.claim, refs)))
    is_told = any(each.kind == "contradicts" and each.other.ref in refs for each in relations)
    return is_told or any(part.kind == "dispute" and part.lines[1:] for part in content.parts)


def _warning(labels: Labels, filed: Filed, *, gained: bool, is_kept: bool) -> Iterator[Block]:
    is_stale = any(each.is_stale for each in filed.content.evidence)
    said = [labels("ask_withdrawn", n=filed.withdrawn)] * bool(filed.withdrawn)
    said += [labels("ask_gained")] * gained + [labels("ask_note_changed")] * is_stale
    if said:
        if is_kept:
            said.append(labels("ask_again_soon" if filed.withdrawn else "ask_again"))
        else:
            said.append(labels("ask_again_or_keep"))
        text = markup.callout("warning", labels("ask_outdated"), [" ".join(said)])
        yield Block(f"outdated {filed.withdrawn} {gained}", text)


def _pages(context: PageContext, paths: Iterable[str]) -> tuple[str, ...]:
    """A subject is followed through a move, a rename or a merge."""
    now = (
        path if path in context.catalog else context.store.resolve(Subject(path.rsplit("/", 1)[-1].removesuffix(".md")))
        for path in paths
    )
    return tuple(dict.fromkeys(filter(None, now)))


def _claims_about(context: PageContext, pages: Iterable[str]) -> set[str]:
    return {digest(cited.ref, length=5) for page in pages for cited in context.store.claims_about(page)}
