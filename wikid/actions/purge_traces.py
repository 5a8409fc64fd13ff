"""What a source has left in the vault, gathered before it is purged, and the notes that hold some of it afterwards."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from wikid.claims import Subject, split_qualifier
from wikid.pages import claim_items, decisions, losses, pieces, withdrawal
from wikid.pages.context import PageContext
from wikid.pages.housekeeping import own_path
from wikid.pages.managed_note import ManagedNote
from wikid.sources.cache import SourceCache
from wikid.text.words import frozen_tokens, terms
from wikid.vault import layout, links
from wikid.vault.catalog import legible

_TELLING_WORDS = 6  # a shorter sentence may be anyone's


@dataclass
class Traces:
    ids: set[str]  # that the source has had
    sentences: set[str]
    terms: set[str]  # that no other source has
    names: set[str]  # of its subjects, if they have such a term
    page_ids: set[str]  # of the pages that rest on it, or did when it left
    removed: set[str]  # paths of the pages that went with it

    def are_in(self, text: str) -> bool:
        """One of its sentences, or the name of a subject that only it had."""
        words = f" {_words(text)} "
        return any(each in words for each in self.sentences) or any(f" {each} " in words for each in self.names)

    def may_be_in(self, text: str) -> bool:
        """For a name or a heading, which cites nothing. One word that no other source has is enough."""
        return not self.terms.isdisjoint(terms(text)) or self.are_in(text)

    def are_on_page(self, page_id: str, text: str) -> bool:
        """On a page that never rested on the source, one word is chance."""
        return self.may_be_in(text) if page_id in self.page_ids else self.are_in(text)

    def dead_links(self, context: PageContext, path: str, text: str) -> list[links.Link]:
        """To the pages that went with the source."""
        dead = (each for each in links.scan(text) if not context.catalog.resolver.resolve(each.target, path))
        return [each for each in dead if f"{each.target}.md" in self.removed or self.are_in(each.target)]


def _words(text: str) -> str:
    return " ".join(frozen_tokens(text))


def gather(context: PageContext, source_cache: SourceCache, path: str, ids: set[str]) -> Traces:
    """With the file gone, its words are known from its own notes, as they stand or as they were withdrawn."""
    store, document = context.store, source_cache.document(path)
    texts = [unit.text for unit in document.units] if document else []
    notes: list[ManagedNote] = []
    kept_notes: list[withdrawal.KeptNote] = []
    for source_id in ids:
        for cited in store.claims_from(source_id):
            texts += [cited.claim.text, *(quote.text for quote in cited.claim.quotes)]
        kept = withdrawal.load(context, source_id)
        kept_notes += kept.notes.values()
        notes += [ManagedNote(kept.text(note)) for note in kept.notes.values() if kept.is_own(note)]
        notes += map(context.managed, _own_notes(context, source_id))
    for piece in (piece for note in notes for piece, _ in note.pieces):
        if pieces.CLAIM_ANCHOR.search(piece):
            claim = claim_items.read(piece)
            texts += [claim.text, *(quote.text for quote in claim.quotes)]
    subjects = (each for note in notes if note.ledger for each in note.ledger.records("subject", Subject))
    names = {split_qualifier(each.name)[0] for each in subjects if each}
    own_terms = {term for text in (*texts, *names) for term in terms(text)} - _terms_of_others(context, ids)
    ledgers = filter(None, map(context.ledger, context.catalog.digests()))
    return Traces(
        ids,
        {" ".join(words) for words in map(frozen_tokens, texts) if len(words) >= _TELLING_WORDS},
        own_terms,
        {_words(name) for name in names if terms(name) & own_terms},
        {each.id for each in ledgers if ids & losses.sources_in(each)} | {each.id for each in kept_notes},
        {each.path for each in kept_notes if each.removed},
    )


def _terms_of_others(context: PageContext, ids: set[str]) -> set[str]:
    store = context.store
    found: set[str] = set()
    for source in (each for each in store.sources() if each.id not in ids):
        names = (subject.name for subject, _ in store.subjects(source.id))
        found.update(*map(terms, (source.origin.title, *names, *store.texts_from(source.id))))
    return found


def _own_notes(context: PageContext, source_id: str) -> list[str]:
    return [*filter(None, [context.store.page_with_id(source_id)]), *context.store.parts_of(source_id).values()]


def still_holding(context: PageContext, traces: Traces) -> Iterator[str]:
    # These stay for what a person wrote there, under the source's title.
    own = {path for source_id in traces.ids for path in _own_notes(context, source_id)}
    for path in context.catalog.digests():
        if path in own or (not context.config.is_source(path) and _holds(context, traces, path)):
            yield path


def _holds(context: PageContext, traces: Traces, path: str) -> bool:
    text, retold = legible(context.catalog.read(path) or ""), set[str]()
    if path == own_path(context.catalog, "decisions"):  # removing the line that names the file would let it back in
        text = decisions.removed(text, context.store.decided("forget"))
    if traces.dead_links(context, path, text):
        return True
    ledger = context.ledger(path)
    if ledger and ledger.id and not context.store.is_copy(path):
        managed = context.managed(path)
        headings = filter(pieces.is_heading, managed.generated)
        if any(map(traces.are_in, (path, str(managed.properties.get("title", "")), *headings))):
            return True
        if ledger.kind in ("essay", "topic") and traces.are_on_page(ledger.id, PurePosixPath(path).stem):
            return True
        if layout.is_page(path):  # the rest of wikid's own text there is what other sources say
            text = "\n\n".join(managed.written)
            # A paragraph that a person took over tells the claims in other words, and still cites them.
            hidden = (ref.partition("/") for ref in managed.hidden)
            retold = {claim_id for source_id, _, claim_id in hidden if source_id in traces.ids}
    return any(f"#^{each}" in text for each in retold) or traces.are_in(links.labels_only(text))
