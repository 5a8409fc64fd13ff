"""A subject's page as it stands: its prose, and what its writer has yet to see."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, Category, Typed
from wikid.digests import digest
from wikid.knowledge import hubs
from wikid.knowledge.evidence import SubjectEvidence
from wikid.knowledge.store import Source, StoredClaim
from wikid.pages import arrangement, citations, format1, prose, prose_text, schema_properties
from wikid.pages.context import PageContext
from wikid.pages.ledger import Ledger, from_json
from wikid.pages.managed_note import ManagedNote
from wikid.pages.prose import Pins, Prose, ProseBlock, Sentence

UNLINKED_ROW = "unlinked"
_WORTH_A_REWRITE = 3  # claims from sources that only mention the subject
_CLAIMS_TO_NEED_ONE_MORE = 100  # the more that a page was chosen from, the less likely a mention is to earn a place

Length = Literal["", "full", "brief"]


class SubjectRecord(Typed, frozen=True):
    """The `subject` row of the ledger."""

    category: Category = "other"
    guest: bool = False  # a region in somebody else's page
    recipe: str = ""  # of the model, schema and language that wrote the prose
    partial: bool = False  # its writer could not select, so the claims that the prose leaves out are listed
    damaged: bool = False  # some of the prose went with a claim
    relations: str = ""  # a digest of the disagreements that the writer has seen
    length: Length = ""  # what was planned for it, until it is first written


def record_of(ledger: Ledger | None) -> SubjectRecord | None:
    """None unless this is a subject page's ledger."""
    if ledger is None or ledger.kind != "subject":
        return None
    if ledger.format == 1 and (old := from_json(ledger.content, SubjectRecord)):
        return replace(old, recipe="", partial=True)
    return ledger.record("subject", SubjectRecord)


class Article:
    def __init__(self, context: PageContext, path: str, managed: ManagedNote, record: SubjectRecord) -> None:
        self.path = path
        self.managed = managed
        self.record = record
        self.pins = Pins(context.store)
        self._context = context
        self._store = context.store
        ledger = managed.ledger or Ledger(kind="subject")
        self.seen = self._read_seen(ledger)
        self.unlinked = ledger.ids(UNLINKED_ROW)  # ids of earlier sources whose mentions do not link here yet
        self.prose = [] if ledger.format == 1 else prose_text.read(managed)
        self.hub = None if self.prose or managed.passages else hubs.at(self._store, path)
        claims = hubs.claims_of(self._store, self.hub, self._staying(self.hub)) if self.hub else self._claims(path)
        self.shown = SubjectEvidence(self._store, path, self._hidden, claims)  # what the page is rendered from
        if ledger.format == 1:
            self._take_prose(self._from_format1(ledger))
        self.has_changed = False
        self.rules = context.rules
        self.kind = self.rules.of(record.page_type)
        self.filled: schema_properties.Filled = {}  # properties to set when it is rendered
        self._drop_fallen()

    @cached_property
    def evidence(self) -> SubjectEvidence:
        """All of it."""
        return SubjectEvidence(self._store, self.path, self._hidden) if self.hub else self.shown

    @cached_property
    def worked_on(self) -> set[str]:
        """The refs of the claims that stay on the page for the sake of what a person did there."""
        return arrangement.worked_on(self.managed.ledger, self.managed.pieces) if self.managed.ledger else set()

    def _staying(self, hub: hubs.Hub) -> set[str]:
        """The sources that would leave the page but for that."""
        marks = self.managed.ledger.marks if self.managed.ledger else ()
        leaving = {mark.claims[0].partition("/")[0] for mark in marks if mark.claims} - hub.chosen
        return leaving and leaving & {ref.partition("/")[0] for ref in self.worked_on}

    def _hidden(self) -> set[str]:
        """What a person removed, or cites in their own words, is not wikid's to show."""
        written = "\n\n".join(self.managed.written)
        return self.managed.hidden | citations.refs_in(written, self.path, self._context.catalog, self._store)

    def _read_seen(self, ledger: Ledger) -> dict[str, str]:
        return {source_id: seen for source_id, _, seen in (each.partition(" ") for each in ledger.tagged("seen"))}

    def _claims(self, path: str) -> list[StoredClaim]:
        return self._store.claims_about(path)

    def _from_format1(self, ledger: Ledger) -> list[ProseBlock]:
        """Its writer counts as having seen everything, so that an upgrade calls for no rewriting."""
        old = from_json(ledger.content, format1.Prose) or format1.Prose()
        if not old.pending:
            self._see_all()
        return prose.without_empty_sections(map(self.pins.pinned, self._format1_blocks(old)))

    def _format1_blocks(self, old: format1.Prose) -> Iterator[ProseBlock]:
        evidence = self.evidence
        live = {each.versioned_ref: each for cited in evidence.current for each in evidence.support(cited)}
        for section in old.sections:
            if section.heading:
                yield ProseBlock.of("heading", Sentence(section.heading))
            for paragraph in section.paragraphs:
                told: list[Sentence] = []
                for each in (each for each in paragraph if all(name in live for name in each.claims)):
                    claims = [same for name in each.claims for same in evidence.support(live[name])]
                    refs = tuple(dict.fromkeys(cited.ref for cited in claims))
                    told.append(Sentence(each.text, "assessment" if each.inferred else "sourced", refs))
                    if not each.inferred and (shown := [cited for cited in claims if cited.claim.exhibits]):
                        yield ProseBlock.of("paragraph", *told)
                        yield ProseBlock.of("exhibit", Sentence("", "sourced", (shown[0].ref,)))
                        told = []
                if told:
                    is_judgement = all(each.voice == "assessment" for each in told)
                    yield ProseBlock.of("callout" if is_judgement else "paragraph", *told)

    def _drop_fallen(self) -> None:
        if not self.prose:
            return
        departed = self.seen.keys() - {source.id for source in self.evidence.by_source}
        self.prose, fallen = prose.standing(self.prose, self.pins, departed)
        told = prose.cited(fallen)
        agreeing = (same for cited in filter(None, map(self.pins.claim, told)) for same in self.evidence.support(cited))
        for ref in (*told, *(same.ref for same in agreeing)):
            self.seen.pop(ref.partition("/")[0], None)  # so that what else those blocks told is listed meanwhile
        if fallen:
            self.record, self.has_changed = replace(self.record, damaged=True), True
            self.filled = schema_properties.without_words(self.rules, self.kind)

    def _see_all(self) -> None:
        self.seen = dict(self._sightings)
        self.record = replace(self.record, relations=self._relations, damaged=False)

    def put(self, blocks: Prose) -> None:
        """Other prose in place of this. A block that would repeat what a person removed or rewrote is left out."""
        hidden = self.evidence.hidden
        kept = (block for block in blocks if block in self.prose or hidden.isdisjoint(block.claims))
        self._take_prose(prose.without_empty_sections(kept))
        self.has_changed = True
        self._drop_fallen()

    def _take_prose(self, blocks: list[ProseBlock]) -> None:
        self.prose = blocks
        if blocks:
            self.shown, self.hub = self.evidence, None

    def written(self, blocks: Prose, recipe: str, *, partial: bool) -> None:
        self._see_all()
        self.record = replace(self.record, recipe=recipe, partial=partial, length="")
        self.put(blocks)

    @cached_property
    def _sightings(self) -> dict[str, str]:
        return {
            source.id: digest(
                *(cited.versioned_ref for cited in claims), source.origin.compiler == EXTRACTIVE, length=6
            )
            for source, claims in self.evidence.by_source.items()
        }

    @cached_property
    def _relations(self) -> str:
        found = sorted(
            (each.one.ref, each.kind, each.other.ref) for each in self.evidence.relations if each.kind != "same"
        )
        return digest(found, length=6) if found else ""

    @property
    def unseen_sources(self) -> list[Source]:
        return [each for each in self.evidence.by_source if self.seen.get(each.id) != self._sightings[each.id]]

    def untold(self, claims: list[StoredClaim]) -> list[StoredClaim]:
        if not (told := prose.cited(self.prose)):
            return claims
        return [cited for cited in claims if not any(each.ref in told for each in self.evidence.support(cited))]

    @property
    def new_claims(self) -> list[StoredClaim]:
        unseen = {source.id for source in self.unseen_sources}
        return self.untold([cited for cited in self.evidence.current if cited.source.id in unseen])

    @property
    def has_new_disagreement(self) -> bool:
        return self.record.relations != self._relations

    @property
    def is_due(self) -> bool:
        """A passing mention does not by itself buy a rewrite, and neither does a source that no model has read."""
        if all(source.origin.compiler == EXTRACTIVE for source in self.shown.by_source):
            return False
        new = [cited for cited in self.new_claims if cited.source.origin.compiler != EXTRACTIVE]
        is_first = bool(new) and not self.prose
        return self.record.damaged or self.has_new_disagreement or self._is_much(new) or is_first

    def _is_much(self, new: list[StoredClaim]) -> bool:
        enough = _WORTH_A_REWRITE + len(self.evidence.claims) // _CLAIMS_TO_NEED_ONE_MORE
        return len(new) >= enough or any(cited.source.id in self.evidence.main_sources for cited in new)

    @property
    def related(self) -> list[str]:
        return self.shown.related
