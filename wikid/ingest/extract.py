"""A document to verified claims. Only chunks that changed are compiled again."""

import dataclasses
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial

from msgspec.structs import astuple, replace

from wikid.claims import (
    EXTRACTIVE,
    Chunk,
    Claim,
    CompiledSource,
    Document,
    Origin,
    Subject,
    id_of,
    locator_of,
    naming_digest,
)
from wikid.digests import digest
from wikid.errors import ReplyError, TooLongError
from wikid.ingest import dating, extractive, verify
from wikid.ingest.carry import Carrying
from wikid.ingest.chunk import MAX_TOKENS, Units, chunk_digest, chunks, size_for
from wikid.ingest.content import content_of
from wikid.ingest.job import Job
from wikid.ingest.subjects import names
from wikid.ingest.subjects.known import pages_it_may_bear_on
from wikid.ingest.tag import tag
from wikid.ingest.verify import ChunkClaims
from wikid.knowledge import credit, filing
from wikid.llm.client import Model
from wikid.llm.prompts import extract as prompts
from wikid.pages import compiled, corrections
from wikid.pages.claim_list import ClaimList
from wikid.pages.context import PageContext
from wikid.pages.quotes import fingerprint
from wikid.sources.media.medium import marks_of
from wikid.writing.check import Checker, is_able
from wikid.writing.schema import Schema

_SKETCH_SIZE = 12
_TAKEAWAYS = 3  # of a chunk
_NAMES_HANDED_ON = 20
_log = logging.getLogger(__name__)


class Extraction:
    """`former` is the reading that the source's claims came from, if the readers have changed since."""

    def __init__(
        self,
        context: PageContext,
        model: Model | None,
        schema: Schema,
        job: Job,
        document: Document,
        former: Document | None = None,
    ) -> None:
        self._former = former
        self._context = context
        self._schema = schema
        self._job = job
        self._document = document
        self._model = model
        self._units = content_of(document)
        self._old = compiled.load(context, job.source.page) if job.source else None
        self._chunks = chunks(self._units, size_for(model.context_tokens) if model else MAX_TOKENS)
        is_reusable = self._old and not job.afresh and self._old.origin.compiler != EXTRACTIVE
        self._kept = {chunk.digest: chunk for chunk in self._old.chunks} if self._old and is_reusable else {}
        types = {name: kind.description for name, kind in schema.rules.types.items()}
        guidance = schema.guidance_within(model.context_tokens) if model else ""
        self._system = prompts.system(context.labels.language, types, guidance, job.focus)

    @property
    def due(self) -> list[Units]:
        return [units for units in self._chunks if chunk_digest(units) not in self._kept]

    @property
    def _is_first_part_due(self) -> bool:
        return bool(self._chunks) and chunk_digest(self._chunks[0]) not in self._kept

    def compiled(self, ahead: Sequence["Extraction"] = ()) -> CompiledSource:
        """Spare capacity goes to the sources `ahead`, whose replies then wait in the cache."""
        fresh = self._extract_due(ahead)
        found = {(name := chunk_digest(units)): fresh.get(name) or self._reuse(name, units) for units in self._chunks}
        claims = [replace(claim, chunk=name) for name, each in found.items() for claim in each.claims]
        subjects = [subject for each in found.values() for subject in each.subjects]
        if self._old and self._former:
            claims = self._carried(claims, self._old, self._former)
            named = {name for claim in claims for name in claim.subjects} - {each.name for each in subjects}
            subjects += [each for each in self._old.subjects if each.name in named]
        origin = self._origin([each.about for each in found.values()])
        if self._model is None:
            subjects += names.find_subjects(credit.short_title(origin), self._units, origin.language)
        elif self._units and not claims:
            raise ReplyError("The model found no claim in it", "Try a stronger model, or `wikid forget` it.")
        claims, subjects = tag(self._context.store, self._with_ids(claims), subjects, origin, self._model)
        chunks = tuple(Chunk(name, _takeaways(name, each, claims)) for name, each in found.items())
        source_id = self._old.id if self._old else self._new_id()
        whole = CompiledSource(source_id, origin, chunks, tuple(claims), tuple(subjects))
        return filing.as_planned(self._context.store, whole, self._old)

    def _extract_due(self, ahead: Sequence["Extraction"]) -> dict[str, ChunkClaims]:
        model, settings, due = self._model, self._context.config.settings.model, self.due
        if model is None or settings is None:
            return {
                chunk_digest(units): extractive.claims_of(units, self._job.focus, self._document.language)
                for units in due
            }
        pool = ThreadPoolExecutor(settings.concurrency)
        try:
            # The first part goes first, so that the later ones can be told what it called its subjects.
            futures = [pool.submit(self._asker(model), due[0])] if self._is_first_part_due else []
            known: Sequence[Subject] = self._old.subjects if self._old else ()
            if futures:
                for other in [each for each in ahead if each._is_first_part_due][: settings.concurrency - 1]:
                    pool.submit(other._asker(model), other.due[0])  # a failure is met again, and reported, in its turn
                known = futures[0].result().subjects
            named = list(dict.fromkeys(subject.name for subject in known))[:_NAMES_HANDED_ON]
            futures += [pool.submit(self._asker(model), units, named) for units in due[len(futures) :]]
            by_chunk = {}
            for number, (units, future) in enumerate(zip(due, futures, strict=True), 1):
                by_chunk[chunk_digest(units)] = future.result()
                if len(due) > 1:
                    _log.info("  read part %d of %d", number, len(due))
            return by_chunk
        finally:
            pool.shutdown(cancel_futures=True)

    @cached_property
    def _pages(self) -> list[str]:
        return pages_it_may_bear_on(self._context.store, "\n".join(unit.text for unit in self._units))

    def _asker(self, model: Model) -> Callable[..., ChunkClaims]:
        """The store is read here, as other threads may not. A small model would copy the titles as its subjects."""
        return partial(self._ask, model, self._pages if self._pages and is_able(model, "extract") else ())

    def _ask(self, model: Model, pages: Sequence[str], units: Units, named: Sequence[str] = ()) -> ChunkClaims:
        before = self._units[: next(at for at, unit in enumerate(self._units) if unit is units[0])]
        prompt = prompts.prompt(self._document, units, before, named, pages, is_whole=len(units) == len(self._units))
        checker_for = partial(Checker, model, "extract", self._context.labels.code, show_all=True)
        for reuse in (True, False):
            try:
                reply = model.ask("extract", self._system, prompt, prompts.Reply, reuse=reuse)
            except TooLongError:
                if len(units) <= 2:
                    raise
                middle = len(units) // 2
                one, other = (self._ask(model, pages, half, named) for half in (units[:middle], units[middle:]))

                return ChunkClaims(
                    one.claims + other.claims, one.subjects + other.subjects, one.takeaways + other.takeaways, one.about
                )
            reply = replace(reply, subjects=[replace(each, type=self._type_of(each)) for each in reply.subjects])
            verification = verify.Verification(self._document, units, before, checker_for)
            found = verification.claims_of(reply)
            if found.claims and not is_able(model, "extract"):
                found = self._with_what_was_missed(units, reply, found, verification)
            if found.claims or not reply.claims:
                return found
        raise ReplyError("The model cited only lines that are not in the source", "Try a stronger model.")

    def _type_of(self, said: prompts.Subject) -> str:
        kind = self._schema.rules.types.get(said.type)
        return kind.subject_type if kind else said.type

    def _with_what_was_missed(
        self, units: Units, reply: prompts.Reply, found: ChunkClaims, verification: verify.Verification
    ) -> ChunkClaims:
        """A small model stops early and takes scraps for claims. It must do no worse than no model would."""
        document = self._document
        picked = extractive.claims_of(units, self._job.focus, document.language).claims
        key = {claim.text for claim in picked if extractive.is_a_whole_statement(claim.text)}
        key -= {quote.text for claim in found.claims for quote in claim.quotes}
        missed = [prompts.Claim([number]) for number, unit in enumerate(units, 1) if unit.text in key]
        whole = verification.claims_of(replace(reply, claims=[*reply.claims, *missed])) if missed else found
        scraps = {unit.text for unit in units if extractive.is_a_scrap(unit, document)}
        claims = [claim for claim in whole.claims if any(quote.text not in scraps for quote in claim.quotes)]
        return dataclasses.replace(whole, claims=claims or found.claims)

    def _reuse(self, name: str, units: Units) -> ChunkClaims:
        assert self._old is not None
        places = {unit.text: unit for unit in units}
        claims = []
        for claim in self._old.claims:
            if claim.chunk == name and name in self._kept:
                quoted = [places[quote.text] for quote in claim.quotes if quote.text in places]
                claims.append(
                    replace(claim, locator=locator_of(quoted), paragraph=quoted[0].paragraph) if quoted else claim
                )
        named = {subject for claim in claims for subject in claim.subjects}
        key = self._kept[name].takeaways if name in self._kept else ()
        takeaways = [claim.text for claim_id in key for claim in claims if claim.id == claim_id]
        old = self._old.origin
        published = old.published if old.stays_dated(self._document) else ""
        about = prompts.About(old.description, old.author, old.publisher, published)
        return ChunkClaims(claims, [each for each in self._old.subjects if each.name in named], takeaways, about)

    @cached_property
    def _lists(self) -> list[ClaimList]:
        return compiled.claim_lists(self._context, self._job.source.page) if self._old and self._job.source else []

    def _carried(self, fresh: list[Claim], old: CompiledSource, former: Document) -> list[Claim]:
        struck = {name: each.facts[name] for each in self._lists for name in sorted(each.struck)}
        corrected = {name for each in self._lists for name in each.theirs}
        carrying = Carrying(old.claims, self._chunks, former.units)
        return carrying.claims(fresh, struck, corrected, self._precious(old.claims), afresh=self._job.afresh)

    def _with_ids(self, claims: list[Claim]) -> list[Claim]:
        """An id comes from the quote, so a claim keeps it, and its corrections and relations, through a recompile."""
        old = {claim.id: claim for claim in self._old.claims} if self._old else {}
        # A claim that was carried to a new reading has the id of a quote that it no longer has.
        listed = {facts.quotes: name for each in self._lists for name, facts in reversed(each.facts.items())}
        taken: set[str] = set()
        named = []
        for claim in claims:
            count = 0
            while (name := id_of(claim, count)) in taken:
                count += 1
            if name not in old and (carried := listed.get(" ".join(fingerprint(q.text) for q in claim.quotes))):
                name = name if carried in taken else carried
            name = claim.id if claim.id and claim.id not in taken else name
            taken.add(name)
            relations = old[name].relations if name in old and old[name].pin == claim.pin else ()
            named.append(replace(claim, id=name, relations=relations))
        return self._with_precious(named, [claim for name, claim in old.items() if name not in taken])

    def _with_precious(self, claims: list[Claim], lost: list[Claim]) -> list[Claim]:
        """A claim that a person corrected or cited outlives a recompile for as long as its quote is in the source."""
        precious = self._precious(lost)
        place = {unit.text: at for at, unit in enumerate(self._units)}
        chunk_of = {unit.text: chunk_digest(units) for units in self._chunks for unit in units} if precious else {}
        for claim in lost:
            if claim.id in precious and all(quote.text in place for quote in claim.quotes):
                first = claim.quotes[0].text
                before = sum(place.get(other.quotes[0].text, 0) <= place[first] for other in claims)
                claims.insert(before, replace(claim, chunk=chunk_of[first]))
        return claims

    def _precious(self, claims: Sequence[Claim]) -> set[str]:
        context, page = self._context, self._job.source.page if self._job.source else ""
        precious: set[str] = set()
        for note in {claim.page or page for claim in claims}:
            precious |= set(corrections.taken_over(context.managed(note)))
            for path in context.catalog.may_link_to(note):
                managed = context.managed(path)
                text = managed.text if context.store.kind_of(path) == "answer" else "\n".join(managed.written)
                precious |= {claim.id for claim in claims if f"^{claim.id}" in text}
                if managed.ledger and managed.ledger.kind == "essay":
                    precious |= {ref.partition("/")[2] for mark in managed.ledger.marks for ref in mark.claims}
        return precious

    def _origin(self, abouts: Sequence[prompts.About]) -> Origin:
        about = _first_said(abouts)
        earlier = dating.earlier_day(self._document, (each.published for each in abouts))
        document, settings = self._document, self._context.config.settings.model
        compiler = settings.name_for("extract") if settings else EXTRACTIVE
        is_partial = self._old is not None and len(self.due) < len(self._chunks)
        return Origin(
            path=self._job.entry.path,
            digest=document.digest,
            title=document.title,
            url=document.url,
            author="" if about.author == prompts.NO_AUTHOR else about.author or document.author,
            publisher=about.publisher,
            description=about.description,
            naming=naming_digest(document.title, document.url),
            language=document.language,
            uncompared=settings is not None,
            published=earlier or document.published or about.published,
            misdated=document.published if earlier else "",
            created=document.created,
            tags=document.tags,
            compiler=compiler,
            recipe=self._old.origin.recipe if self._old and is_partial else self._schema.recipe,
            focus=self._job.focus,
            sketch=tuple(sorted({digest(unit.text, length=5) for unit in self._units})[:_SKETCH_SIZE]),
            earlier=self._job.earlier,
            readings=marks_of(self._job.entry.media, with_vision=bool(settings and settings.vision)),
            file=self._job.entry.file,
            read_as=self._job.entry.read_as,
        )

    def _new_id(self) -> str:
        name = digest(self._job.entry.path, self._document.digest, length=8)
        while self._context.store.page_with_id(name):
            name = digest(name, length=8)
        return name


def _takeaways(chunk: str, found: ChunkClaims, claims: Sequence[Claim]) -> tuple[str, ...]:
    """As ids. If the compiler chose none, the chunk's first claims serve."""
    ids = {claim.text: claim.id for claim in claims if claim.chunk == chunk and claim.text}
    chosen = [ids[text] for text in found.takeaways if text in ids]
    return tuple(dict.fromkeys(chosen or ids.values()))[:_TAKEAWAYS]


def _first_said(abouts: Sequence[prompts.About]) -> prompts.About:
    """An author or a date may stand only at the end of a long source."""
    fields = zip(*map(astuple, abouts), strict=True)
    return prompts.About(*(next(filter(None, values), "") for values in fields))
