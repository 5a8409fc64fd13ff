"""A document to a ledger of verified claims. Only chunks that changed are compiled again."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, Claim, Document, Origin, Subject
from wikid.digests import digest
from wikid.errors import ReplyError, TooLongError
from wikid.ingest import extractive, names, verify
from wikid.ingest.chunk import MAX_TOKENS, Units, chunk_digest, chunks, size_for
from wikid.ingest.content import content_of
from wikid.ingest.job import Job
from wikid.ingest.tag import tag
from wikid.ingest.verify import ChunkClaims
from wikid.knowledge import credit
from wikid.llm.client import Model
from wikid.llm.prompts import extract as prompts
from wikid.pages import corrections
from wikid.pages.context import PageContext
from wikid.pages.ledger import Chunk, SourceLedger
from wikid.pages.managed_note import ManagedNote
from wikid.writing.schema import Schema

_SKETCH_SIZE = 12
_log = logging.getLogger(__name__)


class Extraction:
    def __init__(self, context: PageContext, model: Model | None, schema: Schema, job: Job, document: Document) -> None:
        self._context = context
        self._schema = schema
        self._job = job
        self._document = document
        self._model = model
        self._units = content_of(document)
        old = context.ledger(job.source.page) if job.source else None
        self._old = old if isinstance(old, SourceLedger) else None
        self._chunks = chunks(self._units, size_for(model.context_tokens) if model else MAX_TOKENS)
        is_reusable = self._old and not job.afresh and self._old.origin.compiler != EXTRACTIVE
        self._kept = {chunk.digest: chunk for chunk in self._old.chunks} if self._old and is_reusable else {}
        types = {name: kind.description for name, kind in context.config.settings.page_types.items()}
        self._system = prompts.system(context.labels.language, types, schema.guidance, job.focus)

    @property
    def due(self) -> list[Units]:
        return [units for units in self._chunks if chunk_digest(units) not in self._kept]

    def ledger(self, ahead: Sequence["Extraction"] = ()) -> SourceLedger:
        """Spare capacity goes to the sources `ahead`, whose replies then wait in the cache."""
        fresh = self._extract_due(ahead)
        claims: list[Claim] = []
        subjects: list[Subject] = []
        done = []
        for units in self._chunks:
            name = chunk_digest(units)
            found = fresh.get(name) or self._reuse(name, units)
            claims += [replace(claim, chunk=name) for claim in found.claims]
            subjects += found.subjects
            done.append(Chunk(name, tuple(found.takeaways or [c.text for c in found.claims[:3] if c.text])))
        origin = self._origin()
        if self._model is None:
            subjects += names.find_subjects(credit.short_title(origin), self._units, origin.language)
        elif self._units and not claims:
            raise ReplyError("The model found no claim in it", "Try a stronger model, or `wikid forget` it.")
        claims, subjects = tag(self._context.store, self._with_ids(claims), subjects, origin, self._model)
        source_id = self._old.id if self._old else self._new_id()
        return SourceLedger(
            id=source_id, origin=origin, chunks=tuple(done), claims=tuple(claims), subjects=tuple(subjects)
        )

    def _extract_due(self, ahead: Sequence["Extraction"]) -> dict[str, ChunkClaims]:
        model, settings, due = self._model, self._context.config.settings.model, self.due
        if model is None or settings is None:
            return {
                chunk_digest(units): extractive.claims_of(units, self._job.focus, self._document.language)
                for units in due
            }
        spare = [(other, units) for other in ahead for units in other.due][: -len(due) % settings.concurrency]
        pool = ThreadPoolExecutor(settings.concurrency)
        try:
            futures = [pool.submit(self._ask, model, units) for units in due]
            for other, units in spare:
                pool.submit(other._ask, model, units)  # a failure is met again, and reported, in its own turn
            by_chunk = {}
            for number, (units, future) in enumerate(zip(due, futures, strict=True), 1):
                by_chunk[chunk_digest(units)] = future.result()
                if len(due) > 1:
                    _log.info("  read part %d of %d", number, len(due))
            return by_chunk
        finally:
            pool.shutdown(cancel_futures=True)

    def _ask(self, model: Model, units: Units) -> ChunkClaims:
        title = self._document.title
        for reuse in (True, False):
            try:
                reply = model.ask("extract", self._system, prompts.prompt(title, units), prompts.Reply, reuse=reuse)
            except TooLongError:
                if len(units) <= 2:
                    raise
                one, other = (self._ask(model, half) for half in (units[: len(units) // 2], units[len(units) // 2 :]))
                return ChunkClaims(
                    one.claims + other.claims, one.subjects + other.subjects, one.takeaways + other.takeaways
                )
            found = verify.claims_of(reply, units, title)
            if found.claims or not reply.claims:
                return found
        raise ReplyError("The model cited only lines that are not in the source", "Try a stronger model.")

    def _reuse(self, name: str, units: Units) -> ChunkClaims:
        assert self._old is not None
        places = {unit.text: unit for unit in units}
        claims = []
        for claim in self._old.claims:
            if claim.chunk == name and name in self._kept:
                unit = places.get(claim.quotes[0].text)
                claims.append(replace(claim, locator=unit.locator, paragraph=unit.paragraph) if unit else claim)
        named = {subject for claim in claims for subject in claim.subjects}
        takeaways = list(self._kept[name].takeaways) if name in self._kept else []
        return ChunkClaims(claims, [subject for subject in self._old.subjects if subject.name in named], takeaways)

    def _with_ids(self, claims: list[Claim]) -> list[Claim]:
        """An id comes from the quote, so a claim keeps it, and its corrections and relations, through a recompile."""
        old = {claim.id: claim for claim in self._old.claims} if self._old else {}
        taken: set[str] = set()
        named = []
        for claim in claims:
            count = 0
            while (name := "c-" + digest(count, *(quote.text for quote in claim.quotes), length=6)) in taken:
                count += 1
            name = claim.id if claim.id and claim.id not in taken else name
            taken.add(name)
            relations = old[name].relations if name in old and old[name].pin == claim.pin else ()
            named.append(replace(claim, id=name, relations=relations))
        return self._with_precious(named, [claim for name, claim in old.items() if name not in taken])

    def _with_precious(self, claims: list[Claim], lost: list[Claim]) -> list[Claim]:
        """A claim that a person corrected or cited outlives a recompile for as long as its quote is in the source."""
        if not lost or not self._job.source:
            return claims
        catalog, page = self._context.catalog, self._job.source.page
        precious = set(corrections.taken_over(ManagedNote(catalog.read(page), self._old)))
        for path in catalog.may_link_to(page):
            managed = ManagedNote(catalog.read(path))
            is_answer = managed.ledger is not None and managed.ledger.__struct_config__.tag == "answer"
            text = managed.text if is_answer else "\n".join(managed.written)
            precious |= {claim.id for claim in lost if f"^{claim.id}" in text}
        place = {unit.text: at for at, unit in enumerate(self._units)}
        chunk_of = {unit.text: chunk_digest(units) for units in self._chunks for unit in units} if precious else {}
        for claim in lost:
            if claim.id in precious and all(quote.text in place for quote in claim.quotes):
                first = claim.quotes[0].text
                before = sum(place.get(other.quotes[0].text, 0) <= place[first] for other in claims)
                claims.insert(before, replace(claim, chunk=chunk_of[first]))
        return claims

    def _origin(self) -> Origin:
        document, settings = self._document, self._context.config.settings.model
        compiler = settings.name_for("extract") if settings else EXTRACTIVE
        is_partial = self._old is not None and len(self.due) < len(self._chunks)
        return Origin(
            path=self._job.entry.path,
            digest=document.digest,
            title=document.title,
            url=document.url,
            author=document.author,
            published=document.published,
            created=document.created,
            tags=document.tags,
            compiler=compiler,
            recipe=self._old.origin.recipe if self._old and is_partial else self._schema.recipe,
            focus=self._job.focus,
            sketch=tuple(sorted({digest(unit.text, length=5) for unit in self._units})[:_SKETCH_SIZE]),
            earlier=self._job.earlier,
            language=document.language,
        )

    def _new_id(self) -> str:
        name = digest(self._job.entry.path, self._document.digest, length=8)
        while self._context.store.page_with_id(name):
            name = digest(name, length=8)
        return name
