"""One source, from its text to one committed operation."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, CompiledSource, Document, Relation, ref
from wikid.errors import EditConflictError, ReplyError
from wikid.ingest import compare, earn, plan, relate
from wikid.ingest.compare import Comparison, Findings
from wikid.ingest.extract import Extraction
from wikid.ingest.job import Job
from wikid.knowledge import credit
from wikid.knowledge.store import ClaimRelation, Source
from wikid.llm.client import Model
from wikid.pages import compiled, housekeeping, withdrawal
from wikid.pages.context import PageContext
from wikid.pages.editor import Editor
from wikid.pages.guest.cited import CitedSources
from wikid.pages.kinds import source
from wikid.sources.cache import SourceCache
from wikid.text.words import shorten
from wikid.vault import layout, markup
from wikid.vault.resolver import link_name
from wikid.vault.writer import Operation
from wikid.writing.schema import Schema

_log = logging.getLogger(__name__)


class Gain(Struct, frozen=True):
    """What one page gets from a source."""

    path: str
    is_new: bool
    claims: tuple[str, ...]  # ids
    subjects: tuple[str, ...]  # what the source calls its subject


class Outcome(Struct, frozen=True):
    """What compiling a source did to the wiki."""

    path: str
    title: str
    page: str
    takeaways: list[str]
    created: list[str]
    updated: list[str]
    disputes: list[tuple[str, str]]  # this source's claim, and the earlier one
    gains: tuple[Gain, ...] = ()  # only in a preview, the largest first
    is_new: bool = True  # it had no page before


class Compared(Struct, frozen=True):
    """What comparing a source, and planning its pages, did to the wiki."""

    path: str
    disputes: list[tuple[str, str]]
    created: list[str]
    removed: list[str]


class Compiler:
    def __init__(self, editor: Editor, source_cache: SourceCache, model: Model | None) -> None:
        self._editor = editor
        self._source_cache = source_cache
        self._model = model

    def _extraction(self, schema: Schema, job: Job) -> Extraction:
        document = self._source_cache.document(job.entry.path) or Document(job.entry.title, ())
        return Extraction(self._editor, self._model, schema, job, document, self._former(job))

    def _former(self, job: Job) -> Document | None:
        """The reading that its claims came from, unless that is today's. It is empty if it is no longer known."""
        origin, cache = job.source.origin if job.source else None, self._source_cache
        readings = {new for new, old in cache.identities.items() if origin and old == origin.digest}
        if origin is None or not readings - {origin.read_as}:
            return None
        return cache.former_document(job.entry.path) or Document(origin.title, ())

    def draft(self, job: Job, ahead: Sequence[Job] = ()) -> CompiledSource:
        schema = Schema.read(self._editor)
        others = [self._extraction(schema, other) for other in ahead] if self._model else []
        draft = self._extraction(schema, job).compiled(others)
        # A page whose note of claims is missing cannot be read, but citations still name its id.
        return replace(draft, id=job.source.id) if job.source else draft

    def preview(self, job: Job, draft: CompiledSource) -> Outcome:
        """What `commit` would do, and what comparing the source would then find."""
        editor, model = self._editor, self._model
        draft = relate.relate(editor.store, draft)
        with editor.change("ingest", rehearse=True) as op:
            had = _filing(editor, draft.id)
            outcome = _outcome(editor, op, draft, _stage(editor, op, job, draft))
            outcome = replace(outcome, gains=_gains(editor, outcome, draft.id, had))
            staged = list(filter(None, [editor.store.source(draft.id)]))
            comparisons = (
                list(compare.comparisons(editor, staged, model.context_tokens, may_plan=False)) if model else []
            )
        disputes = _disputes(self._findings(comparisons)[0].relations)
        return replace(outcome, disputes=list(dict.fromkeys([*outcome.disputes, *disputes])))

    def commit(self, job: Job, draft: CompiledSource, amend: Callable[[Operation], None] | None = None) -> Outcome:
        """The source lands with its claims. Comparing it and writing its pages wait for the rest of its batch.

        `amend` may change what was staged, within the same operation.
        """
        editor = self._editor
        title = shorten(credit.short_title(draft.origin), 120)
        with editor.change("ingest", title, fresh=self._model is None) as op:
            if not self._source_cache.is_current(job.entry):
                raise EditConflictError(f"{job.entry.path} changed while it was compiled", "It is read again.")
            if job.source and job.source.page not in editor.catalog:
                raise EditConflictError(f"{job.source.page} went while it was compiled", "It is looked for again.")
            page = _stage(editor, op, job, relate.relate(editor.store, draft))
            if amend:
                amend(op)
            if job.proposal:
                housekeeping.withdraw(editor, op, job.proposal)
            outcome = _outcome(editor, op, draft, page)
            op.remarks.append(f"{editor.labels('log_source')} {markup.code_span(job.entry.path)}")
            op.remarks += _remarks(editor, outcome.disputes)
        return outcome

    def compare(self, waiting: Sequence[Source]) -> list[Compared]:
        """Compare the next few sources with each other and the wiki, and plan their pages."""
        assert self._model is not None
        editor, store, context_tokens = self._editor, self._editor.store, self._model.context_tokens
        sources = compare.next_sources(store, waiting, context_tokens)
        comparisons = list(compare.comparisons(editor, sources, context_tokens, may_plan=True))
        (found, plans), problem = self._findings(comparisons)
        known = {(each.one.ref, each.other.ref) for each in store.relations(each.one for each in found)}
        found = [each for each in found if (each.one.ref, each.other.ref) not in known]
        title = shorten("; ".join(credit.short_title(each.origin) for each in sources), 120)
        with editor.change("compare", title if problem or _disputes(found) else "") as op:
            op.undoable = False
            for each in sources:
                _keep_relations(editor, op, each.id, found)
            editor.sync()
            for planned in plans:
                plan.carry_out(editor, op, planned)
            editor.settle(op)
            created = [change.path for change in op.changes() if change.before is None]
            removed = [change.path for change in op.changes() if change.after is None]
            if created or removed:
                op.title = title
            op.remarks += _remarks(editor, _disputes(found))
            if problem:
                op.remarks.append(f"{editor.labels('log_unrelated')} {markup.text(problem)}")
        return [
            Compared(
                path=each.origin.path,
                disputes=_disputes([one for one in found if one.one.source == each]),
                created=[page for _, page in store.subjects(each.id) if page and page in created],
                removed=removed,
            )
            for each in sources
        ]

    def _findings(self, comparisons: Sequence[Comparison]) -> tuple[Findings, str]:
        """With what kept the model from judging, if anything did."""
        found = Findings([], [])
        try:
            for comparison in comparisons:
                assert self._model is not None
                _log.info("Comparing %d new claims with %d earlier ones", len(comparison.new), len(comparison.earlier))
                relations, plans = compare.findings(self._model, comparison)
                found.relations.extend(relations)
                found.plans.extend(plans)
        except ReplyError as error:
            _log.warning("Claims were compared with earlier ones by rule only: %s", error)
            return found, error.cause
        return found, ""


def _keep_relations(context: PageContext, op: Operation, source_id: str, found: Sequence[ClaimRelation]) -> None:
    page = context.store.page_with_id(source_id)
    if page and (whole := compiled.load(context, page)):
        added = defaultdict(list)
        for one, kind, other in found:
            added[one.ref].append(Relation(kind, other.ref, one.claim.pin + other.claim.pin))
        claims = (replace(c, relations=(*c.relations, *added[ref(source_id, c.id)])) for c in whole.claims)
        origin = replace(whole.origin, uncompared=False)
        source.render(context, op, page, replace(whole, origin=origin, claims=tuple(claims)))


def _disputes(relations: Sequence[ClaimRelation]) -> list[tuple[str, str]]:
    return [(each.one.claim.text, each.other.claim.text) for each in relations if each.kind == "contradicts"]


def _remarks(context: PageContext, disputes: Sequence[tuple[str, str]]) -> list[str]:
    return [f"{context.labels('page_disagree')}: “{markup.text(new)}” ↔ “{markup.text(old)}”" for new, old in disputes]


def _stage(editor: Editor, op: Operation, job: Job, draft: CompiledSource) -> str:
    title = layout.file_stem(shorten(credit.short_title(draft.origin), 80).rstrip("…"))
    if job.source:
        page = job.source.page
    elif CitedSources(editor, [draft.origin]).summary_of(draft.origin):
        page = editor.catalog.free_path(layout.SOURCES, editor.labels("source_claims_name", title=title), "source")
    else:
        page = _free_page(editor, title)
    earn.create_pages(editor, op, draft)
    source.render(editor, op, page, draft, job.asked_focus, due=draft.origin.compiler != EXTRACTIVE)
    editor.sync()
    return page


def _free_page(context: PageContext, title: str) -> str:
    """A page that is away keeps its name, since it may be in the trash."""
    kept = {link_name(note.path) for each in withdrawal.load_all(context) for note in each.notes.values()}
    names = (f"{title} (source{f' {number}' if number > 1 else ''})" for number in count(1))
    rules = context.rules
    free = (
        name
        for name in map(rules.file_name, names)
        if not context.catalog.resolver.named(name) and link_name(name) not in kept
    )
    return f"{rules.source.folder}/{next(free)}.md"


def _outcome(editor: Editor, op: Operation, draft: CompiledSource, page: str) -> Outcome:
    editor.settle(op)
    store = editor.store
    changes = [
        change for change in op.changes() if change.after and store.kind_of(change.path) not in ("source", "part")
    ]
    pages = [change for change in changes if layout.is_page(change.path)]
    relations = store.relations(store.claims_from(draft.id))
    return Outcome(
        path=draft.origin.path,
        title=credit.short_title(draft.origin),
        page=page,
        takeaways=[claim.text for claim in draft.takeaways if store.claim(ref(draft.id, claim.id))],
        created=[change.path for change in pages if change.before is None],
        updated=[change.path for change in pages if change.before is not None],
        disputes=_disputes(relations),
        is_new=any(change.path == page and change.before is None for change in op.changes()),
    )


def _filing(context: PageContext, source_id: str) -> list[tuple[str, str]]:
    """(page, claim id) for each of the source's claims, and each page that it is filed under."""
    store = context.store
    return [(page, cited.claim.id) for cited in store.claims_from(source_id) for page in store.pages_of(cited.ref)]


def _gains(context: PageContext, outcome: Outcome, source_id: str, had: list[tuple[str, str]]) -> tuple[Gain, ...]:
    changed, old = {*outcome.created, *outcome.updated}, set(had)
    gained = defaultdict(list)
    for page, claim_id in _filing(context, source_id):
        if (page in changed or context.store.kind_of(page) == "subject") and (page, claim_id) not in old:
            gained[page].append(claim_id)
    subjects = context.store.subjects(source_id)
    return tuple(
        Gain(page, page in outcome.created, tuple(ids), tuple(each.name for each, note in subjects if note == page))
        for page, ids in sorted(gained.items(), key=lambda pair: (-len(pair[1]), pair[0]))
    )
