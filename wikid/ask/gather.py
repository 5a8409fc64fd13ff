"""Find the claims and passages that bear on a question, in one vault or several."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import groupby, pairwise
from typing import NamedTuple

from msgspec.structs import replace

from wikid.claims import Document, Origin, Quote
from wikid.knowledge import credit
from wikid.knowledge.store import StoredClaim
from wikid.pages.answer_content import Evidence
from wikid.pages.compiled import struck_quotes
from wikid.pages.editor import Editor
from wikid.pages.kinds import answer
from wikid.pages.quotes import fingerprint
from wikid.search import Index, Match, Passage, Query
from wikid.sources.cache import SourceCache
from wikid.text.sentences import sentences
from wikid.text.words import STOPWORDS, tokens
from wikid.vault import layout

_FILES = 8
_PASSAGES_A_FILE = 4
_CLAIMS_A_PAGE = 8
_CLAIMS = 20
_MAX_EXHIBIT = 1400  # characters
_CLAIM_WEIGHT = 0.7  # of a claim that only its own words found
_BASE = 0.2  # what evidence scores for its file alone
_LEADING = 0.9
_CROWDING = 0.85  # each further piece from one source counts for less


class Library(NamedTuple):
    """One vault to draw on."""

    editor: Editor
    source_cache: SourceCache
    search: Index


@dataclass
class Finding:
    evidence: Evidence
    context: str  # its source's title and its heading
    date: str
    fit: float = 0  # the share of the question that it holds
    score: float = 0
    rivals: list["Finding"] = field(default_factory=list)  # claims that contradict it
    successors: list["Finding"] = field(default_factory=list)

    @property
    def key(self) -> tuple[str, str]:
        """The same for copies of a source."""
        return self.evidence.digest, self.evidence.wording


@dataclass
class Gathered:
    findings: list[Finding] = field(default_factory=list)  # best first
    notes: list[str] = field(default_factory=list)  # of the first vault, that match but are no evidence


def gather(libraries: Sequence[Library], searches: Sequence[str]) -> Gathered:
    best: dict[tuple[str, str], Finding] = {}
    notes: dict[str, None] = {}
    for number, library in enumerate(libraries):
        finder = _Finder(library, is_home=number == 0)
        for search in searches:
            for finding in finder.find(search):
                known = best.setdefault(finding.key, finding)
                known.score, known.fit = max(known.score, finding.score), max(known.fit, finding.fit)
        notes |= finder.notes if number == 0 else {}
    findings = _without_excerpts(list(best.values()))
    taken: dict[str, int] = {}
    for finding in sorted(findings, key=lambda each: -each.score):
        earlier = taken[finding.evidence.digest] = taken.get(finding.evidence.digest, -1) + 1
        finding.score *= _CROWDING**earlier
    return Gathered(sorted(findings, key=lambda each: -each.score), list(notes))


def _without_excerpts(findings: list[Finding]) -> list[Finding]:
    """A passage that is part of another, as those of a filed answer are, gives way to the whole."""
    passages = [(each, set(each.evidence.quotes)) for each in findings if not each.evidence.claim]
    excerpts = set()
    for part, quotes in passages:
        for whole, more in passages:
            if quotes < more and part.evidence.digest == whole.evidence.digest:
                whole.score = max(whole.score, part.score)
                excerpts.add(part.key)
    return [each for each in findings if each.key not in excerpts]


class _Finder:
    def __init__(self, library: Library, is_home: bool) -> None:
        editor, source_cache, index = library
        self._context = editor
        editor.refresh()
        self._config, self._store, self._index = editor.config, editor.store, index
        self._is_home = is_home
        self._document = cache(source_cache.document)
        self._digest = cache(lambda path: document.digest if (document := self._document(path)) else "")
        self._struck_quotes = cache(partial(struck_quotes, editor))
        self._standing = answer.Standing(editor)
        self._sources = [each for each in self._store.sources() if each.origin.digest]
        self.notes: dict[str, None] = {}

    def find(self, search: str) -> Iterator[Finding]:
        sources = self._index.find(search, _FILES, "sources", sections=3)
        pages = [match for match in self._index.find(search, _FILES) if not self._config.is_source(match.path)]
        query = self._index.query(search)
        found: list[Finding] = []
        for match in sources:
            found += self._in_source(query, match, match.score / sources[0].score, found[0].score if found else 0)
        for match in pages:
            found += self._weighed(query, self._behind_page(match), match.score / pages[0].score)[:_CLAIMS_A_PAGE]
        # Claims are in the wiki's language, which their source may not be.
        words = " ".join(word for word in tokens(search) if word not in STOPWORDS)
        found += self._weighed(query, map(self._of_claim, self._store.claims_with(words, _CLAIMS)), _CLAIM_WEIGHT)
        for finding in found:
            self._add_relations(finding)
            for each in (finding, *finding.rivals, *finding.successors):
                each.evidence = self._as_seen_from_home(each.evidence)
            yield finding

    def _weighed(self, query: Query, findings: Iterable[Finding], weight: float, floor: float = 0) -> list[Finding]:
        kept = [finding for finding in findings if self._is_usable(finding.evidence)]
        for finding in kept:
            own = query.coverage(finding.evidence.wording)
            finding.fit = max(query.coverage(f"{finding.context} {finding.evidence.wording}"), floor)
            finding.score = weight * (_BASE + (own + finding.fit) / 2)
        return sorted(kept, key=lambda each: -each.score)

    def _in_source(self, query: Query, match: Match, weight: float, top_score: float) -> list[Finding]:
        found: list[Finding] = []
        for passage, share in match.passages[:_PASSAGES_A_FILE]:
            # Embeddings may have chosen a passage that shares no word with the question.
            floor = share if share > query.coverage(f"{passage.heading} {passage.text}") + 1e-6 else 0
            found += self._weighed(query, self._in_passage(match.path, passage), weight, floor)
        found.sort(key=lambda each: -each.score)
        # So may a hop: a source's best finding ranks about as the source does.
        for best in found[:1]:
            best.score = max(best.score, _LEADING * weight * top_score)
        return found

    def _in_passage(self, path: str, passage: Passage) -> Iterator[Finding]:
        """Its claims, and the sentences that yielded none. So a claim that a person corrected or struck stays so."""
        document = self._document(path)
        if document is None or passage.kind == "figure":
            return
        compiled: list[str] = []
        struck: set[str] = set()
        for source in self._sources:
            if source.origin.path == path or source.origin.digest == self._digest(path):
                for cited in self._store.claims_from(source.id):
                    if any(_overlaps(quote.text, passage.text) for quote in cited.claim.quotes):
                        yield self._of_claim(cited)
                    compiled += (quote.text for quote in cited.claim.quotes if quote.text)
                struck |= self._struck_quotes(source.page)
        pieces = sentences(passage.text) if passage.kind == "sentence" else [passage.text]
        origin = Origin(path, self._digest(path), document.title, document.url, document.author, document.published)
        compiled += (unit.text for unit in document.units if struck and fingerprint(unit.text) in struck)
        for is_compiled, run in groupby(pieces, lambda piece: any(_overlaps(quote, piece) for quote in compiled)):
            if not is_compiled:
                quotes = tuple(Quote(piece, passage.kind, passage.info) for piece in run)
                quotes += tuple(each for each in _introduced(document, quotes[-1]) if each.text not in compiled)
                evidence = Evidence(
                    path,
                    origin.digest,
                    credit.label(origin),
                    quotes,
                    locator=passage.locator,
                    speaker=passage.speaker,
                )
                yield Finding(evidence, f"{document.title} · {passage.heading}".rstrip(" ·"), document.published[:10])

    def _behind_page(self, match: Match) -> Iterator[Finding]:
        """A page is never evidence, but it leads to some."""
        if content := answer.content_of(self._context.ledger(match.path)):
            for evidence in filter(None, map(self._standing, content.evidence)):
                if cited := self._store.claim(evidence.ref):
                    yield self._of_claim(cited)
                else:
                    for quote in evidence.quotes:
                        passage = Passage(quote.text, "", evidence.locator, quote.kind, evidence.speaker, quote.info)
                        yield from self._in_passage(evidence.source, passage)
        elif not match.path.startswith((f"{layout.ASK}/", f"{layout.OUTPUTS}/", f"{layout.SOURCES}/")):
            self.notes[match.path] = None
            yield from map(self._of_claim, self._store.claims_about(match.path))

    def _of_claim(self, cited: StoredClaim) -> Finding:
        claim, origin = cited.claim, cited.source.origin
        evidence = Evidence(
            origin.path,
            origin.digest,
            credit.label(origin),
            claim.quotes,
            claim.text,
            cited.versioned_ref,
            cited.page,
            claim.locator,
            claim.speaker,
        )
        return Finding(evidence, f"{origin.title} · {claim.heading}".rstrip(" ·"), credit.date_of(cited))

    def _is_usable(self, evidence: Evidence) -> bool:
        """A source may have changed or gone since it was compiled, if no daemon runs."""
        document = self._document(evidence.source)
        if document is None or not evidence.wording or self._standing.is_forgotten(evidence):
            return False
        return self._digest(evidence.source) == evidence.digest or answer.holds(document, evidence)

    def _add_relations(self, finding: Finding) -> None:
        cited = self._store.claim(finding.evidence.ref)
        for _, kind, other in self._store.relations([cited] if cited else []):
            if kind in ("contradicts", "superseded") and self._is_usable((tied := self._of_claim(other)).evidence):
                (finding.rivals if kind == "contradicts" else finding.successors).append(tied)
        if finding.successors:
            finding.evidence = replace(finding.evidence, superseded=True)

    def _as_seen_from_home(self, evidence: Evidence) -> Evidence:
        """No link reaches another vault, so its claims are cited as passages."""
        if self._is_home:
            return evidence
        return replace(evidence, source=(self._config.root / evidence.source).as_posix(), claim="", page="")


def _introduced(document: Document, quote: Quote) -> Iterator[Quote]:
    """A sentence that ends in a colon says little without the code, list or table that follows it."""
    if quote.text.endswith((":", "：")):
        after = next((after for unit, after in pairwise(document.units) if unit.text == quote.text), None)
        if after and after.kind not in ("sentence", "figure") and len(after.text) <= _MAX_EXHIBIT:
            yield Quote(after.text, after.kind, after.info)


def _overlaps(quote: str, text: str) -> bool:
    return bool(quote) and (quote in text or text in quote)
