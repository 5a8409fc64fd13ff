"""One prompt for the writer: wide evidence, numbered, and the pages that are to be written from it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from wikid.knowledge.store import Store, StoredClaim
from wikid.llm.prompts import write as prompts
from wikid.pages import prose
from wikid.pages.prose import Pins, ProseBlock, Sentence
from wikid.writing import templates
from wikid.writing.assignment import Assignment, Room
from wikid.writing.evidence import Evidence, Item, in_reading_order, item_of, ranges, tokens_of, within
from wikid.writing.linked_sites import LinkedSites
from wikid.writing.marks import Statement

# Wide evidence may be this many times the essential, and a little more, so that a small change stays cheap.
_WIDENING, _WIDE_TOKENS = 2, 1500
_MAX_OTHER_PAGES = 40
_TOLD_AS = {
    "contradicts": (
        "[{}] and [{}] conflict in fact. A page must tell both if it cites one or has both filed under it. "
        "Where that is not its own story, a clause will do."
    ),
    "supersedes": "[{}] supersedes [{}].",
    "opposes": "[{}] and [{}] may be opposing views.",
    "corrects": "[{}] shows that [{}] is mistaken.",
}


class Brief:
    def __init__(
        self, store: Store, sites: LinkedSites, group: Sequence[Assignment], room: Room, language: str
    ) -> None:
        self._store = store
        self._sites = sites
        self._group = group
        self.full_pages = [number for number, each in enumerate(group, 1) if each.is_full_page]
        listed = self._choose(room.for_evidence(group))
        # What the standing text cites needs a number even where there is no room to show it.
        pins, refs = Pins(store), {cited.ref for cited in listed}
        standing = filter(None, map(pins.claim, prose.cited([block for each in group for block in each.shown])))
        self.claims = in_reading_order([*listed, *(cited for cited in standing if cited.ref not in refs)])
        self._numbers = {cited.ref: number for number, cited in enumerate(self.claims, 1)}
        self._listed = {self._numbers[ref] for ref in refs}
        unlisted = set(self._numbers.values()) - self._listed
        self.evidence = Evidence(list(self._items(refs, language)), unlisted=unlisted)

    def _items(self, listed: set[str], language: str) -> Iterator[Item]:
        """A summary follows its source's own divisions, and a heading may say which version or case a claim is of."""
        sources = {cited.source.id for cited in self.claims}
        partly = {each for each in sources if any(c.ref not in listed for c in self._store.claims_from(each))}
        written = {each.path for each in self._group}
        for cited in self.claims:
            item = item_of(cited, language, prompts.IN_PART if cited.source.id in partly else "")
            if self.full_pages or cited.source.page in written:
                note = "; ".join(filter(None, [item.note, prompts.links_to(self._sites.of(cited))]))
                item = replace(item, heading=cited.claim.heading, note=note)
            yield item

    def _choose(self, budget: int) -> list[StoredClaim]:
        essential = within(_in_turn([each.essential for each in self._group]), budget)
        rings = zip_longest(*(each.wide() for each in self._group), fillvalue=())
        wide = [cited for ring in rings for cited in _in_turn(ring)]
        budget = min(budget, _WIDENING * tokens_of(essential) + _WIDE_TOKENS)
        chosen = within([*essential, *self._with_other_sides(within([*essential, *wide], budget))], budget)
        if not self.full_pages:
            return chosen
        # A source that came in as one side of a dispute is misread from that line alone.
        whole = sorted(map(self._store.claims_from, dict.fromkeys(cited.source.id for cited in chosen)), key=len)
        return within([*chosen, *self._with_other_sides(list(chain(*whole)))], budget)

    def _with_other_sides(self, claims: list[StoredClaim]) -> Iterator[StoredClaim]:
        """Shown alone, a disputed or outdated claim would be told as plain fact."""
        for cited in claims:
            yield from (each.other for each in self._store.relations([cited]) if each.kind != "same")
            yield cited

    @property
    def prompt(self) -> str:
        revising = [prompts.REVISING] if any(each.shown for each in self._group) else []
        planning = [prompts.PLANNING] if self.full_pages else []
        return self._prompt([*revising, *planning, *(self._page(*each) for each in enumerate(self._group, 1))])

    def prompt_for(self, instruction: str, pages: Mapping[int, str]) -> str:
        """For only the pages with these numbers, each followed by its text."""
        asked = (f"{self._page(number, self._group[number - 1])}\n\n{text}".strip() for number, text in pages.items())
        return self._prompt([instruction, *asked])

    def _prompt(self, work: Sequence[str]) -> str:
        own = {each.path for each in self._group}
        related = dict.fromkeys(path for each in self._group for path in each.related if path not in own)
        others = [path.rsplit("/", 1)[-1].removesuffix(".md") for path in related][:_MAX_OTHER_PAGES]
        return prompts.prompt(self.evidence.show(self._listed), self._disagreements(), others, work)

    def _disagreements(self) -> list[str]:
        found: dict[frozenset[int], str] = {}
        for one, kind, other in self._store.relations(self.claims):
            pair = self._numbers[one.ref], self._numbers.get(other.ref, 0)
            if kind in _TOLD_AS and self._listed.issuperset(pair):
                found.setdefault(frozenset(pair), "- " + _TOLD_AS[kind].format(*pair))
        return list(found.values())

    def _page(self, number: int, assignment: Assignment) -> str:
        length = prompts.length(assignment.words, is_full_page=assignment.is_full_page, is_growth=assignment.is_growth)
        lines = [f"=== {number}: {assignment.task} {length}", *assignment.notes]
        lines += templates.instructions(assignment.template)
        if assignment.is_article:
            own = sorted(self._numbers[cited.ref] for cited in assignment.essential if cited.ref in self._numbers)
            lines.append(f"{'New claims' if assignment.shown else 'Claims filed under it'}: {ranges(own)}")
        else:
            own = sorted(n for n in self._listed if self.claims[n - 1].source.page == assignment.path)
            lines.append(f"Its claims: {ranges(own)}")
        if barred := sorted(self._numbers[ref] for ref in assignment.hidden if ref in self._numbers):
            lines.append(f"The owner keeps these off it: {ranges(barred)}")
        if assignment.shown:
            lines += ["As it stands:", *(f"{self._markdown(block)}\n" for block in assignment.shown)]
        return "\n".join(lines).strip()

    def statement(self, sentence: Sentence) -> Statement:
        return Statement(sentence.text, sentence.voice, tuple(self._numbers[ref] for ref in sentence.claims))

    def _markdown(self, block: ProseBlock) -> str:
        lines = [" ".join(str(self.statement(sentence)) for sentence in line) for line in block.lines]
        match block.kind:
            case "table":
                rule = "|" + " --- |" * (block.lines[0][0].text.count("\t") + 1)
                return "\n".join([f"| {lines[0]} |", rule, *(f"| {line} |" for line in lines[1:])])
            case "steps":
                return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, block.first_step))
            case "formula":
                return f"$$\n{block.text}\n$$"
            case "exhibit":
                return f"{{{{{self._numbers[block.claims[0]]}}}}}"
        return {"heading": "## ", "subheading": "### ", "item": "- ", "callout": "> "}.get(block.kind, "") + lines[0]


def _in_turn(lists: Sequence[Sequence[StoredClaim]]) -> Iterator[StoredClaim]:
    """So that no page takes all the room."""
    return (cited for round_ in zip_longest(*lists) for cited in round_ if cited)
