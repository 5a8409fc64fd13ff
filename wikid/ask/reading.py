"""A source or a note as the lines that an answer may cite: its own words, but for what a person has overruled."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate
from pathlib import Path

from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, Document, Origin, Quote, Unit
from wikid.knowledge import credit
from wikid.knowledge.store import Source, StoredClaim
from wikid.pages import compiled
from wikid.pages.answer_content import NOTE, Evidence, Reference
from wikid.pages.answer_evidence import of_claim
from wikid.pages.context import PageContext
from wikid.pages.quotes import fingerprint
from wikid.sources.readers.backmatter import BackMatter
from wikid.text import languages
from wikid.text.words import count_tokens, shorten

_LONGEST_EXHIBIT = 1400  # characters. A longer table or list is cited by the row
_LONGEST_LINE = 3000
_A_FRAGMENT = 40  # characters, of a line that is no sentence: a caption, a button, a stage direction
_ENDINGS = tuple('.!?:"”’。！？：」')
_SLIGHT = 0.6


@dataclass(eq=False)
class Line:
    """A sentence, an exhibit or one of its rows."""

    reading: "Reading"
    position: int
    unit: Unit
    text: str
    evidence: tuple[Evidence, ...]  # its claims, or else itself
    claims: Sequence[StoredClaim] = ()
    is_corrected: bool = False
    head: "Line | None" = None  # of the table that it is a row of

    @cached_property
    def tokens(self) -> int:
        return count_tokens(self.text) + 2

    @property
    def is_exhibit(self) -> bool:
        return self.unit.kind != "sentence" and any(each.exhibits for each in self.evidence)

    @property
    def substance(self) -> float:
        """Less than 1 for what is probably boilerplate, and 0 for a list of references."""
        reading, unit = self.reading, self.unit
        if self.claims or reading.reference.is_note:
            return 1
        if unit.data and _is_back_matter(unit.heading, reading.origin.language):
            return 0
        is_fragment = len(self.text) < _A_FRAGMENT and not self.text.endswith(_ENDINGS)
        signs = (is_fragment, reading.is_sifted, reading.is_sifted and self.position > reading.last_claimed)
        return _SLIGHT ** sum(signs) if unit.kind == "sentence" else 1


@dataclass(eq=False)
class Reading:
    origin: Origin
    reference: Reference
    is_sifted: bool = False  # a model has chosen what in it is worth a claim
    last_claimed: int = 0  # a position. What follows it is most often a site's small print
    lines: list[Line] = field(default_factory=list)
    of_claim: dict[str, list[Line]] = field(default_factory=dict)  # by ref

    @cached_property
    def _squeezed(self) -> tuple[str, list[int]]:
        texts = ["".join(line.unit.text.split()) for line in self.lines]
        return "".join(texts), list(accumulate(map(len, texts)))

    def lines_with(self, words: str) -> list[Line]:
        """Those that a passage spans. If one of them is withheld, it is looked for line by line."""
        (text, ends), wanted = self._squeezed, "".join(words.split())
        if wanted and (start := text.find(wanted)) >= 0:
            return self.lines[bisect_right(ends, start) : bisect_right(ends, start + len(wanted) - 1) + 1]
        return [line for line in self.lines if len(line.unit.text) > _A_FRAGMENT // 4 and line.unit.text in words]

    def seen_from(self, root: Path) -> "Reading":
        """From another vault, which no link reaches. Its claims are cited as passages."""
        path = (root / self.origin.path).as_posix()
        for line in self.lines:
            line.evidence = tuple(replace(each, source=path, claim="", page="") for each in line.evidence)
        return self

    def add(self, unit: Unit, claims: Sequence[StoredClaim] = (), *, as_claimed: bool = False) -> Line:
        position, origin = len(self.lines), self.origin
        quotes = (Quote(unit.text, unit.kind, unit.info),)
        passage = Evidence(
            origin.path, origin.digest, quotes, locator=unit.locator, speaker=unit.speaker, position=position + 1
        )
        evidence = tuple(of_claim(cited, origin.digest) for cited in claims) or (passage,)
        said = [evidence[0].statement, *(each.text for each in evidence[0].exhibits)] if as_claimed else [unit.text]
        text = "\n".join(filter(None, said))[:_LONGEST_LINE].replace("\t", " | ")
        self.lines.append(line := Line(self, position, unit, text, evidence, claims))
        for cited in claims:
            self.of_claim.setdefault(cited.ref, []).append(line)
            self.last_claimed = position
        return line


@lru_cache(maxsize=256)
def _is_back_matter(heading: str, language: str) -> bool:
    back_matter = BackMatter(languages.get(language))
    back_matter.see_heading(heading, 1)
    return bool(back_matter)


def of_note(context: PageContext, path: str, document: Document) -> Reading:
    digest, title = NOTE + (context.catalog.digest(path) or ""), shorten(document.title, 90)
    # Two notes may have the same text, and are then one.
    reference = Reference(digest, context.labels("ask_your_note", title=title), title, is_note=True)
    return _filled(Reading(Origin(path, digest, title), reference), document.units, [], set(), set())


def of_source(context: PageContext, path: str, document: Document, sources: Sequence[Source]) -> Reading:
    """`sources` are what was compiled from this file, or from a copy of it."""
    bare = Origin(path, "", document.title, document.url, document.author, document.published)
    current = next((each.origin for each in sources if each.origin.digest == document.digest), bare)
    origin = replace(current, path=path, digest=document.digest, language=document.language)
    reference = Reference(origin.digest, credit.label(origin), shorten(origin.title, 90), credit.byline(origin))
    # With no address, none of the title is taken for the site's name and left out.
    origin = replace(origin, url="", publisher=origin.publisher or credit.site_of(origin.url))
    claims: list[StoredClaim] = []
    corrected: set[str] = set()
    overruled: set[str] = set()
    for source in sources:
        claims += context.store.claims_from(source.id)
        for listed in compiled.lists_of(context, context.managed(source.page), source.origin, source.id).values():
            corrected |= listed.theirs
            changed = (listed.struck | listed.theirs) & listed.facts.keys()
            overruled |= {name for claim_id in changed for name in listed.facts[claim_id].fingerprints(claim_id)}
    reading = Reading(origin, reference, is_sifted=bool(claims) and origin.compiler != EXTRACTIVE)
    return _filled(reading, document.units, claims, corrected, overruled)


def _filled(
    reading: Reading, units: Iterable[Unit], claims: list[StoredClaim], corrected: set[str], overruled: set[str]
) -> Reading:
    """`overruled` are the fingerprints of what was quoted for a claim that a person has struck or `corrected`."""
    quoting: dict[str, list[StoredClaim]] = {}
    for cited in claims:
        for quote in cited.claim.quotes:
            quoting.setdefault(quote.text, []).append(cited)

    def add_claims(unit: Unit, standing: Iterable[StoredClaim]) -> None:
        for cited in (each for each in standing if each.ref not in reading.of_claim):
            reading.add(unit, [cited], as_claimed=True).is_corrected = cited.claim.id in corrected

    def is_overruled(text: str) -> bool:
        return bool(overruled) and fingerprint(text) in overruled

    for whole in (unit for unit in units if unit.kind != "figure"):
        rows = Quote(whole.text, whole.kind).rows
        if is_overruled(whole.text):
            # A corrected exhibit is no longer its own quote.
            add_claims(whole, quoting.get(whole.text) or (c for c in claims if _stands_for(c, whole, corrected)))
        elif whole.kind in ("table", "list") and (len(whole.text) > _LONGEST_EXHIBIT or any(map(is_overruled, rows))):
            first = len(reading.lines)
            for unit, bare in zip(_rows(whole), rows, strict=True):
                if is_overruled(bare):
                    add_claims(unit, quoting.get(bare, ()))
                elif bare:
                    line = reading.add(unit, quoting.get(bare, ()))
                    line.head = reading.lines[first] if whole.kind == "table" else None
        else:
            reading.add(whole, quoting.get(whole.text, ()))
    for cited in (each for each in claims if each.ref not in reading.of_claim):
        # It quotes a row of a line, or an exhibit that was cut into rows.
        reading.of_claim[cited.ref] = [line for quote in cited.claim.quotes for line in reading.lines_with(quote.text)]
    return reading


def _stands_for(cited: StoredClaim, exhibit: Unit, corrected: set[str]) -> bool:
    is_alike = any(quote.kind == exhibit.kind for quote in cited.claim.exhibits)
    return (
        is_alike and cited.claim.id in corrected and cited.claim.heading in (exhibit.heading, exhibit.full_heading, "")
    )


def _rows(exhibit: Unit) -> Iterator[Unit]:
    return (replace(exhibit, text=row.strip(" "), kind="sentence") for row in exhibit.text.split("\n"))
