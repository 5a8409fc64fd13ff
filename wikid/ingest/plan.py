"""A batch's new pages, planned as a whole: which get a full article, which fold into another, and which are missing.

Subjects are named source by source. That gives near twins, and no page for what runs through several sources.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from wikid.claims import Subject
from wikid.ingest import earn
from wikid.ingest.subjects.vet import vetted_subject
from wikid.knowledge import filing, splits
from wikid.knowledge.store import Store, StoredClaim
from wikid.llm.prompts import extract
from wikid.llm.prompts import plan as prompts
from wikid.pages import compiled
from wikid.pages.article import Length, record_of
from wikid.pages.context import PageContext
from wikid.pages.editor import Editor
from wikid.pages.kinds import source
from wikid.pages.kinds import subject as subject_page
from wikid.text.words import fold
from wikid.vault.writer import Operation
from wikid.writing.evidence import ranges, tokens_of
from wikid.writing.schema import Schema

_LEAST_STARTED = 2  # with fewer, there is nothing to choose between
_MAX_FULL_PAGES = 20
_TOKENS_A_FULL_PAGE = 2500  # of claims, so that a long source may have more pages than a clip
_MAX_WRITTEN_LISTED = 30


class FullPage(NamedTuple):
    subject: Subject
    claims: list[StoredClaim]  # to file under it
    replaces: list[str]  # paths


class Plan(NamedTuple):
    full: list[FullPage]
    weighed: list[str]  # the started pages whose claims the model has all seen. Only those may be cut short


class Planning:
    """What the model is asked about the pages that the `new` claims feed. It is `shown` those and earlier ones."""

    def __init__(self, context: PageContext, new: Sequence[StoredClaim], shown: Sequence[StoredClaim]) -> None:
        store = context.store
        self._schema = Schema.read(context)
        self._language = context.labels.language
        self._background = context.config.settings.background
        self._shown = shown
        self._numbers = {cited.ref: number for number, cited in enumerate(shown, 1)}
        pages = dict.fromkeys(page for cited in new for page in store.pages_of(cited.ref))
        records = {page: record for page in pages if (record := record_of(context.ledger(page))) and not record.guest}
        self._titles = {page: record.name for page, record in records.items()}
        unwritten = (page for page, record in records.items() if not (record.recipe or record.partial))
        self._started = {page: store.claims_about(page) for page in unwritten}
        self._main_sources = {page: sum(each.central for _, each in store.subjects_on(page)) for page in self._started}
        self._new_sources = {cited.source.id for cited in new}
        by_sources = len(self._new_sources) * 3 // 2 + 1
        self._most = min(_MAX_FULL_PAGES, max(by_sources, tokens_of(new) // _TOKENS_A_FULL_PAGE))

    @property
    def is_needed(self) -> bool:
        return len(self._started) >= _LEAST_STARTED

    def system(self, context_tokens: int) -> str:
        types = extract.listed_types({name: kind.description for name, kind in self._schema.rules.types.items()})
        guidance = self._schema.guidance_within(context_tokens)
        return prompts.system(self._language, types, guidance, background=self._background)

    def prompt(self, evidence: str) -> str:
        started = [
            prompts.started(self._titles[page], self._listed(claims), self._main_sources[page])
            for page, claims in self._started.items()
        ]
        written = [title for page, title in self._titles.items() if page not in self._started]
        return prompts.prompt(evidence, started, written[:_MAX_WRITTEN_LISTED], self._most)

    def _listed(self, claims: list[StoredClaim]) -> str:
        return ranges(sorted(self._numbers[cited.ref] for cited in claims if cited.ref in self._numbers))

    def _is_shown(self, cited: StoredClaim) -> bool:
        return cited.ref in self._numbers or cited.source.id in self._new_sources

    def read(self, pages: Sequence[prompts.Page]) -> Plan:
        weighed = [page for page, claims in self._started.items() if all(map(self._is_shown, claims))]
        by_title = {fold(self._titles[page]): page for page in weighed}
        full = []
        for said in pages[: self._most]:
            kind = self._schema.rules.types.get(said.type)
            named = extract.Subject(said.title, kind.subject_type if kind else said.type, said.category, central=True)
            if subject := vetted_subject(named, ""):
                claims = [self._shown[number - 1] for number in said.claims if 0 < number <= len(self._shown)]
                replaces = [by_title[title] for title in map(fold, said.replaces) if title in by_title]
                full.append(FullPage(replace(subject, central=False), claims, replaces))
        return Plan(full, weighed if full else [])


def carry_out(editor: Editor, op: Operation, plan: Plan) -> None:
    """Claims are filed anew on their source pages. A page that is left with none goes by itself."""
    store = editor.store
    titles = [each.subject.name for each in plan.full]
    # A decision names its pages, and could not be reversed without them.
    titles += [name for each in store.decided("merge", "split", "veto") for name in each.about]
    wanted = set(map(store.page_titled, titles))
    lengths: dict[str, Length] = dict.fromkeys(plan.weighed, "brief")
    for each in plan.full:
        replaced = [page for page in each.replaces if page not in wanted and subject_page.is_untouched(editor, page)]
        if page := _page_for(editor, op, each, replaced):
            wanted.add(page)
            lengths[page] = "full"
            _refile(editor, op, page, each.claims, [other for other in replaced if other != page])
    for page, length in lengths.items():
        article = subject_page.load(editor, page, op) if page in editor.catalog else None
        if article and not article.prose and article.record.length != "full":
            article.record, article.has_changed = replace(article.record, length=length), True
            subject_page.render(editor, op, article)


def _page_for(editor: Editor, op: Operation, full: FullPage, replaced: list[str]) -> str:
    """Empty for a note of the owner's, a page that they deleted, or a theme that only one source bears on."""
    store = editor.store
    titled = store.page_titled(full.subject.name)
    page = titled or store.resolve(full.subject)
    is_renamed = not titled and page in replaced  # to what was one of its aliases
    if page and not is_renamed:
        record = record_of(editor.ledger(page))
        return page if record and not record.guest else ""
    is_shared = len({cited.source.id for cited in full.claims}) > 1
    if not (is_shared or replaced) or earn.was_deleted(store, full.subject):
        return ""
    page = subject_page.create(editor, op, full.subject)
    editor.sync()
    return page


def _kept_off(store: Store, page: str) -> set[str]:
    """The ids of the sources whose place on this page the owner has ruled on."""
    rulings = (each for each in store.decided("split", "veto") if page in map(store.page_titled, each.about))
    return {source_id for each in rulings for source_id in splits.source_ids(each)}


def _refile(editor: Editor, op: Operation, page: str, claims: list[StoredClaim], replaced: list[str]) -> None:
    store = editor.store
    record = record_of(editor.ledger(page))
    assert record is not None
    kept_off = _kept_off(store, page)
    replaced = [other for other in replaced if kept_off.isdisjoint(each for each, _ in store.subjects_on(other))]
    gained = defaultdict(set)
    for cited in (*claims, *(cited for other in replaced for cited in store.claims_about(other))):
        if cited.source.id not in kept_off:
            gained[cited.source.id].add(cited.claim.id)
    for source_id, ids in gained.items():
        source_page = store.page_with_id(source_id)
        whole = compiled.load(editor, source_page) if source_page else None
        if source_page is None or whole is None:
            continue
        subjects = store.subjects(source_id)
        folded = [each.name for each, note in subjects if note in replaced]
        on_page = {each.name for each, note in subjects if note == page}
        own = min((each for each in whole.subjects if each.name in on_page), key=lambda each: each.name, default=None)
        if own is None and any(each.name == record.name for each in whole.subjects):
            continue  # it means something else by that name
        own = own or Subject(record.name, record.type, record.category)
        source.render(editor, op, source_page, filing.refiled(whole, own, ids, folded))
    editor.sync()
