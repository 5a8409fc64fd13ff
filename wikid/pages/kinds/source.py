"""A source page: a summary to read, what the source changed in the wiki, and its claims or where they are."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, NO_WITNESSES, READER, Claim, CompiledSource, Origin, Record
from wikid.digests import digest
from wikid.knowledge import credit, filing, splits
from wikid.knowledge.stale import SUMMARY
from wikid.pages import (
    claim_list,
    compiled,
    exhibits,
    link_choices,
    prose,
    prose_text,
    readings,
    schema_properties,
    source_properties,
)
from wikid.pages.citations import Numbering
from wikid.pages.claim_list import ClaimList
from wikid.pages.context import PageContext
from wikid.pages.footer import legend
from wikid.pages.guest.cited import CitedSources
from wikid.pages.kinds import part
from wikid.pages.ledger import Ledger, row
from wikid.pages.managed_note import Block, ManagedNote, heading
from wikid.pages.prose import Pins, Prose
from wikid.pages.prose_text import Names, ProseRenderer
from wikid.pages.schema_properties import Filled
from wikid.schema.rules import Rules
from wikid.sources.readers.suffixes import is_recording
from wikid.text.words import shorten
from wikid.vault import layout, markup
from wikid.vault.writer import Operation

_RELATIONS = ("excerpt", "same", "contradicts", "opposes", "corrects", "corrected", "supersedes", "superseded")
_MAX_FED = 20


@dataclass(frozen=True)
class _Opening:
    """What the wiki has made of the source."""

    takeaways: list[str]
    fed: list[str]  # pages, those with most of its claims first
    met: list[tuple[str, str, str]]  # (relation, page, title) of other sources
    parts: list[tuple[str, str]]  # (page, first heading)


class _TheirSummary(Record, frozen=True):
    """The `summary` row of the ledger: the owner's page that stands in place of a summary of wikid's."""

    path: str


def render(
    context: PageContext,
    op: Operation,
    path: str,
    source: CompiledSource,
    focus: str = "",
    *,
    summary: Prose | None = None,
    due: bool | None = None,
    filled: Filled | None = None,
) -> None:
    """Write the source's pages. A `focus` is kept as a property. Without a `summary`, that on the page stays."""
    managed = ManagedNote(op.read(path), context.ledger(path))
    lists = compiled.lists_of(context, managed, source.origin, source.id)
    parts = context.store.parts_of(source.id)
    numbers = {"": 0} | {page: number for number, page in parts.items()}
    homes = {claim_id: numbers[page] for page, each in lists.items() for claim_id in each.facts}
    theirs = _their_summary(context, managed, source.origin)
    by_part = part.assign(source, homes, max(parts, default=0), has_summary=not theirs)
    stem = path.rsplit("/", 1)[-1].removesuffix(".md")
    stem = stem.removesuffix("-source" if context.rules.has_slugs else " (source)")
    for number in sorted((by_part.keys() | parts.keys()) - {0}):
        if number not in parts:
            is_only = by_part.keys() == {0, 1}
            title = context.labels("source_claims_name" if is_only else "source_part_name", title=stem, n=number)
            parts[number] = context.catalog.free_path(layout.SOURCES, title, "source", context.rules.file_name)
        part.render(context, op, parts[number], number, replace(source, claims=tuple(by_part.get(number, ()))), path)
    # While a page stays, no copy of it can take its place.
    if not (source.origin.digest or managed.has_own_text or context.store.copies_of(path)):
        op.write(path, None)
        return
    struck = {claim_id for each in lists.values() for claim_id in each.struck}
    standing = replace(source, claims=tuple(claim for claim in source.claims if claim.id not in struck))
    listed = {number: (parts[number], claims[0].heading) for number, claims in sorted(by_part.items()) if number}
    if not source.origin.digest:
        standing, listed = CompiledSource(source.id, source.origin), {}
    own = replace(source, claims=tuple(by_part[0]))
    opening = _opening(context, standing, list(listed.values()))
    given = {**(filled or {}), **({"focus": markup.property_text(focus)} if focus else {})}
    _render_main(context, op, path, managed, lists[""], own, opening, list(listed), given, summary, due, theirs)


def _their_summary(context: PageContext, managed: ManagedNote, origin: Origin) -> str:
    """It is looked for when the page is made, and when it has moved. One that is only away keeps its place."""
    if managed.ledger is None:
        return CitedSources(context, [origin]).summary_of(origin) or ""
    known = managed.ledger.record("summary", _TheirSummary)
    if known is None or known.path in context.catalog:
        return known.path if known else ""
    return CitedSources(context, [origin]).summary_of(origin) or known.path


def _opening(context: PageContext, source: CompiledSource, parts: list[tuple[str, str]]) -> _Opening:
    store, pages = context.store, {subject.name: page for subject, page in part.linked_pages(context, source)}
    source = splits.applied(source, store.decisions)
    counts = Counter(page for claim in source.claims for page in set(map(pages.get, claim.subjects)) if page)
    met = (
        (kind, other.source)
        for one, kind, other in store.relations(store.claims_from(source.id))
        if {one.claim.speaker, other.claim.speaker}.isdisjoint(NO_WITNESSES if kind == "same" else (READER,))
    )
    # An article and a selection from it do not confirm each other.
    url = source.origin.url
    others = (("excerpt" if kind == "same" and url and other.origin.url == url else kind, other) for kind, other in met)
    return _Opening(
        [claim.text for claim in source.takeaways],
        sorted(counts, key=lambda page: (-counts[page], page))[:_MAX_FED],
        sorted({(kind, other.page, credit.short_title(other.origin)) for kind, other in others}),
        parts,
    )


def _render_main(
    context: PageContext,
    op: Operation,
    path: str,
    managed: ManagedNote,
    old: ClaimList,
    source: CompiledSource,
    opening: _Opening,
    part_numbers: list[int],
    given: Filled,
    summary: Prose | None,
    due: bool | None,
    theirs: str,
) -> None:
    origin, pins = source.origin, Pins(context.store)
    # Beside the owner's summary this is only a list of claims, which their queries must not count as a second one.
    rules = Rules() if theirs else context.rules
    written, fallen = prose.standing(prose_text.read(managed) if summary is None else summary, pins)
    if theirs or not origin.digest:
        written, due = [], False
    elif due is None:
        due = bool(fallen) or (managed.ledger is not None and managed.ledger.due)
    names = part.names_in(context, source)
    figures = [exhibits.figure_file(q, context.catalog, origin.path) for c in source.claims for q in c.exhibits]
    places = [(cited.page, cited.claim.exhibits) for cited in map(pins.claim, prose.cited(written)) if cited]
    claims = [_as_stored(claim) for claim in source.claims if claim.id not in old.struck]
    read = readings.notes_of(context, origin)
    inputs = (origin, source.chunks, claims, opening, sorted(names), figures, places, due, *read)
    input_digest = digest(
        *inputs, context.can_open(origin.path), *([theirs, theirs in context.catalog] if theirs else [])
    )
    if managed.is_current(input_digest) and summary is None and not fallen:
        return
    numbering = Numbering(managed.ledger.sources if managed.ledger else ())
    numbering.number(source.id)
    if not origin.digest:
        blocks = [Block("withdrawn", markup.callout("missing", context.labels("source_withdrawn"), []))]
    elif theirs and theirs in context.catalog:
        blocks = [Block("summary", context.labels("source_summary_in", page=context.page_link(theirs)))]
    elif written:
        blocks = list(ProseRenderer(context, pins, numbering, lambda _: names).blocks(written))
    elif not (source.claims or opening.parts):
        blocks = [Block("no claims", context.labels("source_no_claims"))]
    else:
        blocks = list(_takeaways(context, origin, opening.takeaways, names))
    foot = [*_changes(context, opening), *_readings(context, origin, read), *_parts(context, opening.parts)]
    if written and foot:
        foot.insert(0, heading(markup.text(rules.source.lists.get("related", "")) or context.labels("page_related")))
    if written and (title := rules.source.lists.get("sources")):
        name = markup.link(origin.path, origin.path) if context.can_open(origin.path) else markup.code_span(origin.path)
        file = [heading(markup.text(title)), Block("file", f"- {name}")]
        foot = [*file, *foot] if rules.source.has_sources_first else [*foot, *file]
    blocks += [*foot, *legend(context, written)]
    items, rows = claim_list.write(context, source, old, names)
    if part_numbers:
        rows.insert(0, row("parts", " ".join(map(str, part_numbers))))
    if theirs:
        rows.insert(0, row("summary", _TheirSummary(theirs)))
    ledger = Ledger(
        kind="source",
        id=source.id,
        input_digest=input_digest,
        due=due,
        sources=numbering.source_ids if written else (),
        rows=(row("origin", replace(origin, **dict.fromkeys(compiled.SHOWN, ""))), *rows),
    )
    if fallen or not origin.digest:
        given = {**given, **schema_properties.without_words(rules, rules.source)}
    properties = source_properties.wanted(rules, managed, origin, raw_link(context, origin.path), opening.fed, given)
    text = managed.rewrite(ledger, [*blocks, *items], properties, is_chosen=link_choices.on_page(context, path))
    if old.is_worth_writing(managed, text, input_digest):
        op.write(path, text)
        if theirs:  # other pages link to it where they list this source
            context.store.stale.mark_claims([cited.ref for cited in context.store.claims_from(source.id)])


def _as_stored(claim: Claim) -> Claim:
    return replace(claim, page="", paragraph=0)


def raw_link(context: PageContext, path: str) -> str:
    """For a property."""
    return markup.link(path) if context.can_open(path) and markup.can_link(path) else markup.property_text(path)


def _takeaways(context: PageContext, origin: Origin, points: list[str], names: Names) -> Iterator[Block]:
    linked: set[str] = set()
    if points:
        title = context.labels("source_key_sentences" if origin.compiler == EXTRACTIVE else "source_takeaways")
        yield Block("takeaways", markup.callout("abstract", title, []))
    for point in points:
        yield Block(f"takeaway:{point}", f"> - {markup.text(point, names, linked)}", facts=prose_text.KEY_POINT)


def _changes(context: PageContext, opening: _Opening) -> Iterator[Block]:
    labels = context.labels
    if opening.fed:
        yield Block("adds", f"**{labels('source_adds_to')}** " + " · ".join(map(context.page_link, opening.fed)))
    for kind in _RELATIONS:
        if others := [markup.link(page, shorten(title, 120)) for each, page, title in opening.met if each == kind]:
            yield Block(kind, f"**{labels(f'source_{kind}')}** " + " · ".join(others))


def _readings(context: PageContext, origin: Origin, notes: Sequence[str]) -> Iterator[Block]:
    if notes:
        label = context.labels("source_transcribed" if is_recording(origin.path) else "source_read")
        yield Block("readings", f"**{label}** " + " · ".join(map(context.page_link, notes)))


def _parts(context: PageContext, parts: Sequence[tuple[str, str]]) -> Iterator[Block]:
    if len(parts) == 1:
        yield Block("claims", f"**{context.labels('source_claims_in')}** {context.page_link(parts[0][0])}")
        return
    if parts:
        yield heading(context.labels("source_parts"))
    for page, first_heading in parts:
        starts = f" — {markup.text(shorten(first_heading, 80))}" if first_heading else ""
        yield Block(f"part:{page}", f"- {context.page_link(page)}{starts}")


def withdraw(context: PageContext, op: Operation, path: str) -> None:
    """Take the source's claims out of the wiki. Its page goes too, unless a person wrote in it."""
    managed = context.managed(path)
    if managed.ledger and (origin := compiled.origin_of(managed)):
        withdraw_notes(context, op, managed.ledger.id, origin)


def withdraw_notes(context: PageContext, op: Operation, source_id: str, origin: Origin) -> None:
    """Those that are left of it. The ledger keeps its hold on claims that a person rewrote, for when it returns."""
    page = context.store.page_with_id(source_id)
    managed = context.managed(page) if page else ManagedNote(None)
    origin = replace(
        origin, digest="", sketch=(), earlier=(), description="", uncompared=False, file="", read_as="", readings=()
    )
    lists = compiled.lists_of(context, managed, origin, source_id)
    parts = context.store.parts_of(source_id)

    def theirs(notes: Iterable[str]) -> CompiledSource:
        claims = (claim for note in notes for claim in lists[note].claims if claim.id in lists[note].theirs)
        return CompiledSource(source_id, origin, claims=tuple(claims))

    if page:
        render(context, op, page, theirs(lists))
    else:
        for number, path in parts.items():
            part.render(context, op, path, number, theirs([path]), "")


def reinstate(context: PageContext, op: Operation, path: str, before: ManagedNote) -> None:
    """Give a withdrawn source's page all that it had `before`, with the corrections that it has now."""
    if before.ledger and (source := _as_before(context, path, before)):
        _with_summary_of(context, op, path, source, before)


def restore_summary(context: PageContext, op: Operation, path: str, before: ManagedNote) -> None:
    source, earlier = compiled.load(context, path), compiled.bare_origin(before.ledger)
    if before.ledger and source and earlier and earlier.digest == source.origin.digest:
        _with_summary_of(context, op, path, source, before)


def _with_summary_of(
    context: PageContext, op: Operation, path: str, source: CompiledSource, before: ManagedNote
) -> None:
    filled = schema_properties.filled_in(before, context.rules, context.rules.source)
    due = before.ledger is not None and before.ledger.due
    render(context, op, path, source, summary=prose_text.read(before), due=due, filled=filled)


def _as_before(context: PageContext, path: str, before: ManagedNote) -> CompiledSource | None:
    source = compiled.load(context, path, before)
    if source is None:
        return None
    now = claim_list.read(context, context.managed(path), source.id, source.origin.path)
    return replace(source, claims=now.corrected(source.claims))


def refresh(context: PageContext, op: Operation, path: str) -> None:
    if source := compiled.load(context, path):
        render(context, op, path, source)


def restore(context: PageContext, op: Operation, path: str, before: ManagedNote) -> None:
    if source := _as_before(context, path, before):
        source = filing.as_planned(context.store, source, compiled.load(context, path))
        render(context, op, path, source, due=source.origin.compiler != EXTRACTIVE)


def depends_on(ledger: Ledger) -> set[str]:
    theirs = ledger.record("summary", _TheirSummary)
    return prose_text.cited_in(ledger) | ({SUMMARY + theirs.path} if theirs else set())
