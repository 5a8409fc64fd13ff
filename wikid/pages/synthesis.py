"""What the overview, a topic page and a briefing share: prose across many sources, and which of those it has read."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, Record
from wikid.digests import digest
from wikid.knowledge.stale import RECIPE
from wikid.knowledge.store import ClaimRelation, Source, StoredClaim
from wikid.pages import citations, footer, link_choices, lists, prose, prose_text
from wikid.pages.citations import Numbering
from wikid.pages.context import PageContext
from wikid.pages.guest import consent
from wikid.pages.housekeeping import own_path
from wikid.pages.ledger import Ledger, id_rows, row
from wikid.pages.managed_note import Block, ManagedNote
from wikid.pages.properties import Value
from wikid.pages.prose import Pins, Prose
from wikid.pages.prose_text import Names, ProseRenderer
from wikid.vault import markup
from wikid.vault.writer import Operation

KINDS = ("overview", "topic", "briefing")
OVERVIEW_ID = digest("overview", length=8)
LEAST_SOURCES = 3  # fewer are told well enough by their own summaries
_GROWTH = 4  # it is written again when its sources have grown by a quarter, and by LEAST_SOURCES


class SynthesisRecord(Record, frozen=True):
    """The `synthesis` row of the ledger."""

    recipe: str = ""  # of the model, schema and language that wrote the prose
    damaged: bool = False  # some of the prose went with a claim


def overview_path(context: PageContext) -> str:
    theirs = consent.kept(context, "overview")
    return theirs or context.store.page_with_id(OVERVIEW_ID) or own_path(context.catalog, "overview")


def is_one(ledger: Ledger | None) -> bool:
    return ledger is not None and ledger.kind in KINDS


def covered_by(ledger: Ledger) -> set[str]:
    """The ids of the sources that a topic or a briefing is about."""
    return ledger.ids("covers")


def recipe_of(ledger: Ledger) -> set[str]:
    """For `depends_on`, so that the user is offered a rewriting once the model or the schema has changed."""
    record = ledger.record("synthesis", SynthesisRecord) or SynthesisRecord()
    return {RECIPE + record.recipe} if len(ledger.ids("read")) >= LEAST_SOURCES else set()


def read_by_a_model(sources: Iterable[Source]) -> set[str]:
    return {each.id for each in sources if each.origin.digest and each.origin.compiler != EXTRACTIVE}


class Synthesis:
    def __init__(self, context: PageContext, path: str, managed: ManagedNote) -> None:
        self.path = path
        self.managed = managed
        self.ledger = ledger = managed.ledger or Ledger(kind="")
        self.record = ledger.record("synthesis", SynthesisRecord) or SynthesisRecord()
        self.covers = covered_by(ledger)
        self.read = ledger.ids("read")  # ids of the sources that were there when it was written
        # What a person removed, or cites in their own words, is not wikid's to show.
        theirs = citations.refs_in("\n\n".join(managed.written), path, context.catalog, context.store)
        self.hidden = managed.hidden | theirs
        self.prose: Prose = prose_text.read(managed)
        self._context = context
        self._pins = Pins(context.store)
        self._numbering = Numbering(ledger.sources)
        self._put(self.prose)

    @classmethod
    def load(cls, context: PageContext, path: str, op: Operation | None = None) -> "Synthesis":
        """With an operation, it is read so that it can be rendered."""
        return cls(context, path, ManagedNote(op.read(path), context.ledger(path)) if op else context.managed(path))

    def _put(self, blocks: Prose) -> None:
        kept = [block for block in blocks if block in self.prose or self.hidden.isdisjoint(block.claims)]
        left, fallen = prose.standing(kept, self._pins)
        self.prose = prose.without_empty_sections(left) if prose.cited(left) else []
        if fallen:
            self.record = replace(self.record, damaged=True)

    def written(self, blocks: Prose, recipe: str, read: set[str]) -> None:
        self.record, self.read = SynthesisRecord(recipe), read
        self._put(blocks)

    def take_back(self, before: ManagedNote) -> None:
        """The prose and the sources that it had `before`."""
        earlier = Synthesis(self._context, self.path, before)
        self.record, self.read, self.covers = earlier.record, earlier.read, self.covers | earlier.covers
        self._put(earlier.prose)

    @property
    def sources(self) -> list[Source]:
        """Those that it covers and that stand, the oldest first."""
        found = filter(None, map(self._context.store.source, self.covers))
        standing = (each for each in found if each.origin.digest)
        return sorted(standing, key=lambda each: (each.origin.published[:10] or "~", each.origin.title, each.id))

    @property
    def cited(self) -> list[StoredClaim]:
        return list(filter(None, map(self._pins.claim, prose.cited(self.prose))))

    def is_due(self, sources: Iterable[Source]) -> bool:
        """So the cost of writing it, shared among its sources, falls as they grow."""
        readable = read_by_a_model(sources)
        if self.record.damaged and (self.prose or len(readable) >= LEAST_SOURCES):
            return True
        new = len(readable - self.read)
        if not self.prose:
            return new > 0 and len(readable) >= LEAST_SOURCES
        return new >= max(LEAST_SOURCES, len(readable & self.read) // _GROWTH)

    def prose_blocks(self, titles: Names = ()) -> Iterator[Block]:
        """`titles` are linked whatever a sentence cites. A short form, such as a surname, only where its source is."""
        sources = {each.source for each in self.cited}
        subjects = {each.id: self._context.store.subjects(each.id) for each in sources}
        whole = {*titles, *((each.link_names[0], page) for found in subjects.values() for each, page in found if page)}
        # Or a subject's name within a publisher's would be linked.
        whole |= {
            (name, "") for name in {each.origin.publisher for each in sources} - {name for name, _ in whole} if name
        }

        def names(claims: list[StoredClaim]) -> Names:
            own = (pair for cited in claims for pair in subjects[cited.source.id])
            return sorted({*whole, *((name, page) for each, page in own if page for name in each.link_names)})

        renderer = ProseRenderer(self._context, self._pins, self._numbering, names)
        for block in self.prose:
            if block.kind == "steps":  # a reading order, which is of no use without its links
                yield from ProseRenderer(self._context, self._pins, self._numbering, lambda _: sorted(whole)).blocks(
                    [block]
                )
            else:
                yield from renderer.blocks([block])

    def untold_disputes(self) -> list[ClaimRelation]:
        """Until it is written again, prose that tells one side would mislead."""
        told = prose.cited(self.prose)
        found = self._context.store.relations(self.cited)
        return [each for each in found if each.kind == "contradicts" and each.other.ref not in told]

    def foot(self, more: Collection[Source] = ()) -> Iterator[Block]:
        """The prose says how far to trust the sources, so they are not described again."""
        cited = dict.fromkeys([*(each.source for each in self.cited), *more])
        yield from footer.sources(self._context, self._numbering, cited, describe=False)
        yield from footer.legend(self._context, self.prose)

    def render(
        self,
        op: Operation,
        ledger: Ledger,
        blocks: Sequence[Block],
        properties: Mapping[str, Value] | None = None,
        content: Record | None = None,
    ) -> None:
        """`ledger` gives its kind and id, and says whether it is due."""
        rows = (row("synthesis", self.record), *id_rows("covers", (each.id for each in self.sources)))
        rows += tuple(id_rows("read", self.read))
        encoded = msgspec.json.encode(content)
        input_digest = digest(*((block.text, block.facts) for block in blocks), rows, ledger.due, encoded)
        if self.managed.is_current(input_digest):
            return
        ledger = replace(
            ledger,
            input_digest=input_digest,
            sources=self._numbering.source_ids,
            rows=rows,
            content=msgspec.Raw(encoded),
        )
        is_chosen = link_choices.on_page(self._context, self.path)
        op.write(self.path, self.managed.rewrite(ledger, blocks, properties, point_at_text=False, is_chosen=is_chosen))

    def render_empty(self, op: Operation, ledger: Ledger, content: Record) -> None:
        """Its sources have all gone. So does the note, unless a person wrote in it."""
        if self.managed.has_own_text or self._context.store.copies_of(self.path):
            notice = markup.callout("info", self._context.labels("page_empty"), [])
            self.render(op, ledger, [Block("empty", notice)], content=content)
        else:
            op.write(self.path, None)

    def disputes(self, found: Iterable[ClaimRelation], title: str) -> list[Block]:
        return lists.section(title, lists.pairs(self._context.labels, found, self.hidden))
