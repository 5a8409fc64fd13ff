"""What wikid adds to the owner's page or overview: passages on what new sources say."""

from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, ref
from wikid.digests import digest
from wikid.knowledge import credit
from wikid.knowledge.stale import GUEST
from wikid.knowledge.store import Source, StoredClaim
from wikid.pages import citations, compiled, footer, link_choices, lists, prose
from wikid.pages.article import Article, SubjectRecord, record_of
from wikid.pages.citations import Numbering
from wikid.pages.context import PageContext
from wikid.pages.guest import consent, layout
from wikid.pages.guest.cited import cited_before
from wikid.pages.housekeeping import own_path, withdraw
from wikid.pages.ledger import Ledger, id_rows, row
from wikid.pages.managed_note import Block, ManagedNote, heading
from wikid.pages.prose import Prose, ProseBlock, Sentence
from wikid.pages.prose_text import ProseRenderer
from wikid.text.grammar import leans_on_context
from wikid.text.words import shorten
from wikid.vault import markup
from wikid.vault.layout import is_synthesis
from wikid.vault.writer import Operation

_EXCERPTS_A_SOURCE = 3
_OVERVIEW_SOURCES, _OVERVIEW_CLAIMS = 30, 5  # new sources at once, and claims of each


class GuestPage(Article):
    """Its prose has a section for each passage, headed by its place."""

    def __init__(self, context: PageContext, path: str, managed: ManagedNote, record: SubjectRecord) -> None:
        assert managed.passages is not None
        self.passages = managed.passages
        self.passages.title = context.labels("passage_title")
        super().__init__(context, path, managed, record)

    @cached_property
    def _cited_before(self) -> set[str]:
        return cited_before(self._context)

    def _is_news(self, source: Source) -> bool:
        """What the owner's pages cited before wikid compiled it is in them already."""
        return self._cited_before.isdisjoint(each[:8] for each in (source.origin.digest, *source.origin.earlier))

    @property
    def unseen_sources(self) -> list[Source]:
        return list(filter(self._is_news, super().unseen_sources))

    @property
    def is_due(self) -> bool:
        """A passing mention is no reason to write in someone's page."""
        new = [cited for cited in self.new_claims if cited.source.origin.compiler != EXTRACTIVE]
        return (
            self._is_much(new) or (self.record.damaged and bool(new)) or bool(self.prose and self.has_new_disagreement)
        )

    def _is_much(self, new: list[StoredClaim]) -> bool:
        """One claim is enough if it is among its source's main points."""
        if super()._is_much(new):
            return True
        sources = filter(None, (compiled.load(self._context, page) for page in {each.source.page for each in new}))
        main = {ref(source.id, claim.id) for source in sources for claim in source.takeaways}
        return any(cited.ref in main for cited in new)

    @property
    def has_much_news(self) -> bool:
        return self._is_much(self.new_claims)

    @property
    def seen_rows(self) -> list[str]:
        """None once all that the writer saw has gone."""
        feeding = {each.id for each in self.evidence.by_source}
        return sorted(row("seen", f"{name} {seen}") for name, seen in self.seen.items() if name in feeding)

    def add_at_the_end(self, blocks: Prose) -> list[ProseBlock]:
        sections = prose.sections(self.prose)
        title = layout.heading_of(layout.AT_THE_END)
        sections[title] = [*sections.get(title, [ProseBlock.of("heading", Sentence(title))]), *blocks]
        return [block for each in sections.values() for block in each]

    def quote_new_sources(self) -> None:
        """With no model, a source's best sentences stand for it."""
        new = self.new_claims
        if self.is_due or not self.has_much_news:
            return
        best = [each for each in self.evidence.by_importance if each in new and _stands_alone(each)]
        chosen: list[StoredClaim] = []
        for source in self.unseen_sources:
            own = [cited for cited in best if cited.source == source][:_EXCERPTS_A_SOURCE]
            chosen += sorted(own, key=lambda cited: cited.position)
        items = (ProseBlock.of("item", Sentence(cited.claim.text, "sourced", (cited.ref,))) for cited in chosen)
        if chosen:
            self.written(self.add_at_the_end(list(map(self.pins.pinned, items))), "", partial=False)


def _stands_alone(cited: StoredClaim) -> bool:
    claim = cited.claim
    return bool(claim.text) and not (claim.exhibits or claim.speaker or leans_on_context(claim.text))


class GuestOverview(GuestPage):
    """It is about every source, so its evidence is the key claims of those that are new or that it cites."""

    def _read_seen(self, ledger: Ledger) -> dict[str, str]:
        return dict.fromkeys(ledger.ids("read"), "")

    @cached_property
    def _sources(self) -> list[Source]:
        standing = (each for each in self._context.store.sources() if each.origin.digest)
        return [each for each in standing if each.origin.compiler != EXTRACTIVE and self._is_news(each)]

    def _claims(self, path: str) -> list[StoredClaim]:
        store, cited = self._context.store, {each.partition("/")[0] for each in prose.cited(self.prose)}
        unread = sorted((each for each in self._sources if each.id not in self.seen), key=lambda e: e.origin.published)
        sources = dict.fromkeys([*unread[-_OVERVIEW_SOURCES:], *filter(None, map(store.source, sorted(cited)))])
        return [claim for each in sources for claim in lists.key_claims(store, each)[:_OVERVIEW_CLAIMS]]

    @property
    def unseen_sources(self) -> list[Source]:
        return [each for each in self._sources if each.id not in self.seen and each in self.evidence.by_source]

    def _see_all(self) -> None:
        self.seen = dict.fromkeys((each.id for each in self._sources), "")
        self.record = replace(self.record, damaged=False)

    @property
    def is_due(self) -> bool:
        return bool(self.new_claims)

    @property
    def seen_rows(self) -> list[str]:
        return id_rows("read", self.seen) if any(each.id in self.seen for each in self._sources) else []


def page_at(context: PageContext, path: str, managed: ManagedNote, record: SubjectRecord) -> GuestPage:
    return (GuestOverview if is_synthesis(path) else GuestPage)(context, path, managed, record)


def is_allowed(context: PageContext, path: str) -> bool:
    return consent.kept(context, "overview") == path if is_synthesis(path) else consent.allows_passages(context)


def _enter(context: PageContext, op: Operation, path: str) -> GuestPage | None:
    """A page of the owner's that has nothing of wikid's yet. None if wikid may not add to it."""
    note = context.catalog.note(path)
    if note is None or note.generated or not (is_allowed(context, path) and consent.can_add_to(context, path)):
        return None
    return page_at(context, path, ManagedNote(op.read(path), is_guest=True), SubjectRecord(note.title, guest=True))


def would_gain(context: PageContext) -> list[str]:
    """The pages that would be written in at once, for what is compiled already."""

    def gains(path: str) -> bool:
        page = GuestPage(context, path, ManagedNote(None, is_guest=True), SubjectRecord("", guest=True))
        return page.has_much_news and consent.can_add_to(context, path)

    return list(filter(gains, context.store.fed_foreign_pages()))


def refresh(context: PageContext, op: Operation, path: str) -> None:
    """For any note of the owner's. What wikid added goes when the line that allowed it does."""
    ledger = context.ledger(path)
    record = record_of(ledger)
    if not (ledger and record):
        page = _enter(context, op, path)
    elif is_allowed(context, path):
        page = page_at(context, path, ManagedNote(op.read(path), ledger, is_guest=True), record)
    else:
        if own_path(context.catalog, "decisions") in context.catalog:
            withdraw(context, op, path)
        return
    if page:
        render(context, op, page)


def keep_overview(context: PageContext, op: Operation) -> bool:
    """Says whether the owner's overview is the one that is kept."""
    path = consent.kept(context, "overview")
    for each in {*filter(is_synthesis, context.store.stale.dependents(GUEST)), *filter(None, [path])}:
        refresh(context, op, each)
    return bool(consent.named(context, "overview"))


def restore(context: PageContext, op: Operation, path: str, before: ManagedNote) -> None:
    """Give the page the passages that it had `before`, also if it has none now."""
    ledger, record = context.ledger(path), record_of(before.ledger)
    if record is None or not is_allowed(context, path):
        return
    page = (
        page_at(context, path, ManagedNote(op.read(path), ledger, is_guest=True), record)
        if ledger
        else _enter(context, op, path)
    )
    if page:
        earlier = page_at(context, path, before, record)
        page.record, page.seen = earlier.record, earlier.seen
        page.evidence.by_source |= earlier.evidence.by_source  # an overview's evidence follows its passages
        page.put(earlier.prose)
        render(context, op, page, before.ledger)


def render(context: PageContext, op: Operation, page: GuestPage, earlier: Ledger | None = None) -> None:
    """`earlier` is the ledger whose id and citation numbers the page goes back to."""
    managed, path = page.managed, page.evidence.path
    page.quote_new_sources()
    old = earlier or managed.ledger or Ledger(kind="subject", id=_free_id(context, path))
    numbering = Numbering(old.sources)
    blocks = list(_blocks(context, page, numbering))
    if not (blocks or page.is_due or page.seen_rows or managed.hidden):
        op.write(path, managed.without_region())
        return
    rows = (row("subject", page.record), *page.seen_rows)
    input_digest = digest(*((block.text, block.facts) for block in blocks), rows, page.is_due)
    if not managed.is_current(input_digest):
        ledger = Ledger(kind="subject", id=old.id, input_digest=input_digest, due=page.is_due, rows=rows)
        ledger = replace(ledger, sources=numbering.source_ids)
        op.write(path, managed.rewrite(ledger, blocks, is_chosen=link_choices.on_page(context, path)))


def _free_id(context: PageContext, path: str) -> str:
    page_id = digest("guest", path, length=8)
    while context.store.page_with_id(page_id):
        page_id = digest(page_id, length=8)
    return page_id


def _blocks(context: PageContext, page: GuestPage, numbering: Numbering) -> Iterator[Block]:
    def names(claims: list[StoredClaim]) -> list[tuple[str, str]]:
        return sorted({name for cited in claims for name in page.evidence.names_in(cited.source.id)})

    order = [layout.heading_of(each.place) for each in page.passages.sections]
    sections = {title: blocks for title, blocks in prose.sections(page.prose).items() if blocks}
    for title in sorted(sections, key=lambda title: order.index(title) if title in order else len(order)):
        blocks = sections[title]
        if not title:
            yield heading(layout.heading_of(layout.AT_THE_END))
        yield from ProseRenderer(context, page.pins, numbering, names).blocks(blocks)
        cited = {each.source for each in map(page.pins.claim, prose.cited(blocks)) if each}
        yield from _credits(context, title, blocks, {numbering.number(each.id): each for each in cited})


def _credits(context: PageContext, title: str, blocks: Prose, sources: dict[int, Source]) -> Iterator[Block]:
    """The page has no foot of wikid's, so each passage names its sources and explains its signs."""
    parts = []
    for number, source in sorted(sources.items()):
        link = markup.link(context.page_of(source), shorten(credit.short_title(source.origin), 70))
        day = markup.text(source.origin.published[:10])
        parts.append(f"{citations.raised(number)} {link}" + (f", {day}" if day else ""))
    parts += [each.text for each in footer.legend(context, blocks)]
    if parts:
        yield Block(f"credits {title} {sorted(sources)}", "— " + " · ".join(parts))
