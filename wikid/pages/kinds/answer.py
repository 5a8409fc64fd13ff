"""A filed answer. It loses the statements whose evidence goes, and says when its subjects have moved on."""

import time
from collections.abc import Iterable, Iterator
from functools import cached_property

import msgspec
from msgspec.structs import replace

from wikid.claims import Document, Record, Subject
from wikid.digests import digest
from wikid.pages import link_choices
from wikid.pages.answer_content import Content, Evidence
from wikid.pages.answer_text import Markdown
from wikid.pages.context import PageContext
from wikid.pages.kinds import source
from wikid.pages.ledger import Ledger, from_json
from wikid.pages.managed_note import Block, ManagedNote, heading
from wikid.pages.properties import Value
from wikid.sources.cache import SourceCache, SourceListing
from wikid.text.words import shorten
from wikid.vault import layout, markup
from wikid.vault.writer import Operation

_MAX_TITLE = 100


def title_of(question: str) -> str:
    return shorten(question, _MAX_TITLE)


class Filed(Record, frozen=True):
    """The content of an answer's ledger."""

    content: Content
    subjects: tuple[str, ...] = ()
    withdrawn: int = 0  # statements that went with their evidence


def filed_in(ledger: Ledger | None) -> Filed | None:
    return from_json(ledger.content, Filed) if ledger and ledger.kind == "answer" else None


def content_of(ledger: Ledger | None) -> Content | None:
    """Its claims have no words until `Standing` has looked them up."""
    return filed.content if (filed := filed_in(ledger)) else None


def edition_of(ledger: Ledger | None) -> str:
    """It changes when the question is answered afresh."""
    return content.edition if (content := content_of(ledger)) else ""


def file(context: PageContext, op: Operation, page_id: str, content: Content, subjects: Iterable[str]) -> str:
    """Write the answer on a new page, or on the page of the same question, around what people wrote there."""
    folder = layout.COMPARISONS if content.format == "table" else layout.ANSWERS
    path = context.store.page_with_id(page_id) or context.catalog.free_path(
        folder, title_of(content.question), "answer"
    )
    pages = _pages(context, subjects)
    content = replace(content, known=" ".join(sorted(_claims_about(context, pages))))
    _write(context, op, path, page_id, Filed(content, pages))
    return path


def refresh(context: PageContext, op: Operation, path: str) -> None:
    restore(context, op, path, context.managed(path))


def restore(context: PageContext, op: Operation, path: str, before: ManagedNote) -> None:
    if before.ledger and (filed := filed_in(before.ledger)):
        _write(context, op, path, before.ledger.id, filed)


def depends_on(ledger: Ledger) -> set[str]:
    filed = filed_in(ledger)
    return {*filed.subjects, *(each.ref for each in filed.content.evidence if each.claim)} if filed else set()


def _without_words(evidence: Evidence) -> Evidence:
    """A claim's words are on its source page."""
    return replace(evidence, quotes=(), text="") if evidence.claim else evidence


def _write(context: PageContext, op: Operation, path: str, page_id: str, filed: Filed) -> None:
    managed, old = ManagedNote(op.read(path), context.ledger(path)), filed.content
    content = old.mapped(Standing(context))
    pages = _pages(context, filed.subjects)
    withdrawn = filed.withdrawn + len(old.statements) - len(content.statements)
    gained = not _claims_about(context, pages) <= set(content.known.split())
    encoded = msgspec.json.encode(Filed(content.mapped(_without_words), pages, withdrawn))
    input_digest = digest(encoded, [each.exhibits for each in content.evidence], gained)
    if managed.is_current(input_digest):
        return
    blocks = [*_warning(context, withdrawn, gained), *Markdown(context, content).blocks()]
    if pages:
        blocks.append(heading(context.labels("ask_related")))
        blocks += [Block(f"subject {page}", f"- {context.page_link(page)}") for page in pages]
    sources = [source.raw_link(context, raw) for raw in content.source_labels()]
    properties: dict[str, Value] = {
        "type": "comparison" if content.format == "table" else "answer",
        "title": markup.property_text(title_of(content.question)),
        "question": markup.property_text(content.question) if len(content.question) > _MAX_TITLE else "",
        "created": "",
        "updated": "",
        "source_count": len(sources),
        "sources": sources,
        "related": [markup.link(page) for page in pages],
        "status": "needs-update" if withdrawn or gained else "disputed" if content.disputes else "active",
    }
    ledger = Ledger(kind="answer", id=page_id, input_digest=input_digest, content=msgspec.Raw(encoded))
    op.write(path, managed.rewrite(ledger, blocks, properties, is_chosen=link_choices.on_page(context, path)))


def _warning(context: PageContext, withdrawn: int, gained: bool) -> Iterator[Block]:
    labels = context.labels
    reasons = [labels("ask_withdrawn", n=withdrawn)] * bool(withdrawn) + [labels("ask_gained")] * gained
    if reasons:
        text = markup.callout("warning", labels("ask_outdated"), [" ".join([*reasons, labels("ask_again")])])
        yield Block(f"outdated {withdrawn} {gained}", text)


def _pages(context: PageContext, paths: Iterable[str]) -> tuple[str, ...]:
    """A subject is followed through a move, a rename or a merge."""
    now = (
        path if path in context.catalog else context.store.resolve(Subject(path.rsplit("/", 1)[-1].removesuffix(".md")))
        for path in paths
    )
    return tuple(dict.fromkeys(filter(None, now)))


def _claims_about(context: PageContext, pages: Iterable[str]) -> set[str]:
    return {digest(cited.ref, length=5) for page in pages for cited in context.store.claims_about(page)}


def holds(document: Document, evidence: Evidence) -> bool:
    """Whether a source still has the words that were quoted from it."""
    text = "".join("".join(unit.text for unit in document.units).split())
    return all("".join(quote.text.split()) in text for quote in evidence.quotes)


class Standing:
    """Gives a piece of evidence as it stands now, or None if it is gone."""

    def __init__(self, context: PageContext) -> None:
        self._config = context.catalog.config
        self._store = context.store
        self._source_cache = SourceCache(self._config, context.store.db)
        self._forgotten = {name for each in self._store.decided("forget") for name in each.about + each.detail.digests}

    def __call__(self, evidence: Evidence) -> Evidence | None:
        if self.is_forgotten(evidence):
            return None
        if not evidence.claim:
            return self._passage(evidence)
        cited = self._store.claim(evidence.ref)
        if cited is None or cited.versioned_ref != evidence.claim:
            return None
        claim = cited.claim
        return replace(evidence, source=cited.source.origin.path, page=cited.page, quotes=claim.quotes, text=claim.text)

    def is_forgotten(self, evidence: Evidence) -> bool:
        return not self._forgotten.isdisjoint((evidence.source, evidence.digest))

    @cached_property
    def _listing(self) -> SourceListing:
        return self._source_cache.refresh()

    def _passage(self, evidence: Evidence) -> Evidence | None:
        """What cannot be seen for now, such as a file of another vault or on an absent drive, is not gone."""
        path, db = evidence.source, self._store.db
        if not self._config.is_source(path):
            return evidence
        key = f"answer source missing {path}"
        since = db.get(key, float, 0.0)
        if (self._config.root / path).exists():
            if since:
                db.put(key, 0.0)
            document = self._source_cache.document(path)
            return evidence if document is None or holds(document, evidence) else None
        if self._listing.hides(path):
            return evidence
        if moved := [entry.path for entry in self._listing.entries.values() if entry.digest == evidence.digest]:
            return replace(evidence, source=moved[0])
        if not since:
            db.put(key, since := time.time())
        return evidence if time.time() - since < self._config.settings.watch.delete_grace_seconds else None
