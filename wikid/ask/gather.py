"""Find the places in sources and notes that bear on a question. Pages are no evidence, but they lead to some."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from wikid.ask.library import Reader
from wikid.ask.reading import Line
from wikid.knowledge.store import StoredClaim
from wikid.pages import prose_text
from wikid.pages.kinds import answer
from wikid.search import Match, Query
from wikid.text.words import STOPWORDS, find_name, fold, terms, tokens
from wikid.vault import layout
from wikid.walk import within

LINKED = 2.0  # a score above any that a search gives
_FILES = 10
_NOTES = 40  # most of these are pages with nothing of a person's in them
_PAGES = 6
_SECTIONS = 4
_PASSAGES_A_FILE = 8
_CLAIMS = 20
_CLAIMS_A_PAGE = 60
_BASE = 0.35  # what a place scores for its file alone
_ON_A_NAMED_PAGE = 0.5  # and for being told on the page of a subject that the question names
_BY_SHARE = 0.7  # of a file that holds as much of the question as any does
_UNTOLD = 0.8  # of a claim that its page's writer left out
_CLAIM_WEIGHT = 0.7  # of a claim that only its own words found


@dataclass(frozen=True)
class Spot:
    lines: Sequence[Line]  # of one file
    score: float  # 1 for the best of its search
    query: Query | None = None
    likeness: float = 0  # to the question, where embeddings found it without its words


@dataclass
class Gathered:
    spots: list[Spot] = field(default_factory=list)
    # Both are of the first vault, and hold only what is worth a look if there is no answer.
    pages: dict[str, None] = field(default_factory=dict)  # and a person's notes
    sources: dict[str, None] = field(default_factory=dict)


def gather(readers: Sequence[Reader], searches: Iterable[str], found: Gathered, *, passing_over: str = "") -> None:
    """Adds to what was `found`. `passing_over` is a filed answer that is not to lead to its evidence."""
    for search in searches:
        for reader in readers:
            found.spots += (spot for spot in _Search(reader, search, found, passing_over).spots() if spot.lines)


def linked(reader: Reader) -> Iterator[Spot]:
    """All that a person wrote in the files that a request links, and all that those of wikid's rest on."""
    store = reader.editor.store
    for path in reader.linked:
        source = store.source_on(path)
        for opened in filter(None, map(reader.open, [path, *([source.origin.path] if source else [])])):
            yield Spot(opened.lines, LINKED)
        behind = [] if source else [*_cited_by_answer(reader, path), *(e for _, e in _told_on(reader, path))]
        yield from (Spot(lines, 1) for lines in behind if lines)


def is_named(reader: Reader, path: str, question: str) -> bool:
    """By its title or an alias, or a person by their surname."""
    names = reader.editor.store.names_at(path)
    spellings = [each.name for each in names] + [each.name.split()[-1] for each in names if each.category == "person"]
    return any(find_name(fold(name), fold(question)) for name in spellings)


class _Search:
    def __init__(self, reader: Reader, text: str, found: Gathered, passing_over: str) -> None:
        self._reader = reader
        self._text = text
        self._found = found if reader.is_home else Gathered()
        self._passing_over = passing_over
        self._sources = reader.index.find(text, _FILES, "sources", sections=_SECTIONS)
        everything = reader.index.find(text, _NOTES, sections=_SECTIONS)
        self._top = everything[0].score if everything else 1
        self._notes = [
            match
            for match in everything
            if not reader.editor.config.is_source(match.path) and not within(match.path, layout.ASK, layout.OUTPUTS)
        ]
        self._query = reader.index.query(text)
        self._best_share = max(map(_best_share, (*self._sources, *everything)), default=0)

    def spots(self) -> Iterator[Spot]:
        for match in self._sources:
            if self._is_a_lead(match):
                self._found.sources[match.path] = None
            # In a small library, BM25 gives no weight at all to the name that most of it is about.
            by_share = _BY_SHARE * self._relative(_best_share(match))
            yield from self._in_file(match, max(match.score / self._sources[0].score, by_share))
        for match in self._notes:
            yield from self._in_note(match)
        summaries = (layout.SOURCES, self._reader.editor.rules.source.folder)
        pages = [match for match in self._notes if not within(match.path, *summaries)]
        for place, match in enumerate(pages):
            named = is_named(self._reader, match.path, self._text)
            if (named or place < _PAGES) and match.path != self._passing_over:
                if named or self._is_a_lead(match):
                    self._found.pages[match.path] = None
                yield from self._behind_page(match.path, 1 if named else match.score / self._top, named=named)
        # Claims are in the wiki's language, which their source may not be.
        words = " ".join(word for word in tokens(self._text) if word not in STOPWORDS)
        for cited in self._reader.editor.store.claims_with(words, _CLAIMS):
            yield self._spot(self._reader.lines_of(cited), _CLAIM_WEIGHT, self._query.coverage(cited.claim.text))

    def _is_a_lead(self, match: Match) -> bool:
        """Whether a passage of it shares more than a word with the search, if that has more."""
        asked = terms(self._text)
        return any(len(asked & terms(each.text)) >= min(2, len(asked)) for each, _ in match.passages)

    def _spot(
        self, lines: Sequence[Line], weight: float, share: float, base: float = _BASE, likeness: float = 0
    ) -> Spot:
        return Spot(lines, weight * (base + (1 - base) * self._relative(share)), self._query, likeness)

    def _relative(self, share: float) -> float:
        return min(1, share / self._best_share) if self._best_share else 0

    def _in_file(self, match: Match, weight: float) -> Iterator[Spot]:
        opened = self._reader.open(match.path)
        for place, (passage, share) in enumerate(match.passages[:_PASSAGES_A_FILE] if opened else ()):
            if opened and (share or not place):
                is_by_meaning = share > self._query.coverage(f"{passage.heading} {passage.text}") + 1e-6
                # A hop may have found the file, so its best passage ranks about as the file does.
                base = _BASE if place else 2 * _BASE
                yield self._spot(opened.lines_with(passage.text), weight, share, base, 2 * share * is_by_meaning)

    def _in_note(self, match: Match) -> Iterator[Spot]:
        """The index holds a page's whole text, so a person's own lines in it are weighed afresh."""
        opened = self._reader.open(match.path)
        for line in opened.lines if opened else ():
            if share := self._query.coverage(f"{line.reading.origin.title} {line.unit.heading} {line.text}"):
                yield self._spot([line], 1, (share + self._query.coverage(line.text)) / 2, base=0)

    def _behind_page(self, path: str, weight: float, *, named: bool) -> Iterator[Spot]:
        """What an article tells in a matching paragraph is found, whatever words its sources use."""
        reader, coverage = self._reader, self._query.coverage
        for words, lines in _told_on(reader, path, coverage_of=self._query):
            yield self._spot(lines, weight, coverage(words), _ON_A_NAMED_PAGE if named else _BASE)
        for lines in _cited_by_answer(reader, path):
            yield self._spot(lines, weight, coverage(" ".join(line.text for line in lines)))
        about = sorted(reader.editor.store.claims_about(path), key=lambda cited: -coverage(cited.claim.text))
        for cited in about[:_CLAIMS]:
            yield self._spot(reader.lines_of(cited), weight * _UNTOLD, coverage(cited.claim.text))


def _best_share(match: Match) -> float:
    return max((share for _, share in match.passages), default=0)


def _told_on(reader: Reader, path: str, coverage_of: Query | None = None) -> Iterator[tuple[str, list[Line]]]:
    """The lines behind a page's text, each with the words that tell it there."""
    editor = reader.editor
    if editor.ledger(path) is None:
        return
    managed = editor.managed(path)
    told: dict[str, str] = {ref: "" for _, mark in managed.pieces if mark for ref in mark.claims}
    heading = ""
    for block in prose_text.read(managed):
        heading = block.text if block.is_heading else heading
        told |= {ref: f"{told.get(ref, '')} {heading} {block.text}" for ref in block.claims}
    refs = sorted(told, key=lambda ref: -coverage_of.coverage(told[ref]) if coverage_of else 0)
    claims: Iterable[StoredClaim] = filter(None, map(editor.store.claim, refs[:_CLAIMS_A_PAGE]))
    for cited in claims:
        yield f"{told[cited.ref]} {cited.claim.text}", reader.lines_of(cited)


def _cited_by_answer(reader: Reader, path: str) -> Iterator[list[Line]]:
    content = answer.content_of(reader.editor.ledger(path))
    for evidence in content.evidence if content else ():
        if cited := reader.editor.store.claim(evidence.ref):
            yield reader.lines_of(cited)
        elif not evidence.claim and (opened := reader.open(evidence.source)):
            yield [line for quote in evidence.quotes for line in opened.lines_with(quote.text)]
