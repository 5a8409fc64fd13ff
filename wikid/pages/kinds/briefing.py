"""A note in `wiki/briefings/`: what the sources of one period added, changed and connect to, and what to ask next."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date

from msgspec import field
from msgspec.structs import replace

from wikid.claims import Record
from wikid.digests import digest
from wikid.knowledge.stale import line_of
from wikid.knowledge.store import ClaimRelation, Source, Store
from wikid.pages import lists, synthesis
from wikid.pages.context import PageContext
from wikid.pages.ledger import Ledger, from_json
from wikid.pages.managed_note import Block, ManagedNote
from wikid.pages.prose_text import question_box
from wikid.pages.synthesis import Synthesis
from wikid.vault import layout, markup
from wikid.vault.writer import Operation

_MAX_SOURCES, _MAX_PAGES, _OLDER_A_PAGE, _MAX_QUESTIONS = 40, 6, 3, 3
_CHANGES = ("contradicts", "supersedes", "superseded", "corrects", "corrected", "opposes")


class Content(Record, frozen=True):
    """It is fixed when the note is made, so that later sources do not rewrite an earlier week."""

    day: str = ""
    # The pages that gained most, each with the ids of older sources that are about it.
    pages: dict[str, tuple[str, ...]] = field(default_factory=dict)
    met: tuple[str, ...] = ()  # ids of the older sources that the new ones differ from
    asked: tuple[str, ...] = ()  # notes in ask/ that its boxes made


def content_of(ledger: Ledger | None) -> Content:
    return (from_json(ledger.content, Content) if ledger else None) or Content()


def latest(context: PageContext) -> str | None:
    paths = (path for path in context.store.paths("briefing") if not context.store.is_copy(path))

    def age(path: str) -> tuple[bool, str, int, str]:
        """A day's second is `Briefing DAY (later)`, and its third `(later 2)`."""
        return layout.is_synthesis(path), path.removesuffix(".md").partition(" (")[0], len(path), path

    return max(paths, key=age, default=None)


def create(context: PageContext, op: Operation, sources: Sequence[Source], day: date) -> str:
    store, ids = context.store, {each.id for each in sources}
    path = context.catalog.free_path(layout.BRIEFINGS, f"Briefing {day.isoformat()}", "later")
    page = Synthesis.load(context, path, op)
    page.covers = ids
    met = {each.other.source.id for each in _changes(store, sources)} - ids
    content = Content(day.isoformat(), _pages_that_gained(store, ids), tuple(sorted(met)))
    page_id = digest("briefing", day, sorted(ids), length=8)
    render(
        context, op, page, content, Ledger(kind="briefing", id=page_id, due=bool(synthesis.read_by_a_model(sources)))
    )
    return path


def _pages_that_gained(store: Store, ids: set[str]) -> dict[str, tuple[str, ...]]:
    """Those that the new sources are much about. A hub that they only mention connects them to nothing."""
    gained: Counter[str] = Counter()
    for source_id in sorted(ids):
        central = {page for subject, page in store.subjects(source_id) if subject.central}
        gained.update({page: n for page, n in store.pages_fed_by(source_id).items() if page in central})
    found = {}
    for page, _ in gained.most_common(_MAX_PAGES):
        older = {source_id for source_id, subject in store.subjects_on(page) if subject.central} - ids
        ranked = sorted(older, key=lambda source_id: (-store.pages_fed_by(source_id).get(page, 0), source_id))
        found[page] = tuple(ranked[:_OLDER_A_PAGE])
    return found


def _changes(store: Store, sources: Sequence[Source]) -> list[ClaimRelation]:
    found = (each for source in sources for each in store.relations(store.claims_from(source.id)))
    return sorted((each for each in found if each.kind in _CHANGES), key=lambda each: _CHANGES.index(each.kind))


def render(context: PageContext, op: Operation, page: Synthesis, content: Content, ledger: Ledger) -> None:
    """Once written, it is history: what goes with a claim is not written again."""
    if not page.sources:
        page.render_empty(op, replace(ledger, due=False), Content(content.day))
        return
    if op.kind == "purge":
        content = replace(content, pages={path: ids for path, ids in content.pages.items() if path in context.catalog})
    pages = {
        path: [each for each in map(context.store.source, older) if each and each.origin.digest]
        for path, older in content.pages.items()
        if path in context.catalog
    }
    if page.prose:
        sources = {*page.sources, *(each.source for each in page.cited)}
        blocks = list(page.prose_blocks(lists.source_titles(sources)))
    else:
        blocks = list(_listed(context, page, content, pages))
    if not any(block.kind == "question" for block in page.prose):
        blocks += lists.section(context.labels("briefing_ask"), _questions(context, pages))
    if asked := [path for path in content.asked if path in context.catalog]:
        blocks.append(Block("asked", f"**{context.labels('briefing_asked')}** {lists.links_to(context, asked)}"))
    if page.prose:
        blocks += page.foot(page.sources[-_MAX_SOURCES:])
    page.render(op, ledger, blocks, {"type": "briefing", "created": content.day}, content)


def _listed(context: PageContext, page: Synthesis, content: Content, pages: dict[str, list[Source]]) -> Iterator[Block]:
    labels, sources = context.labels, page.sources
    new = [lists.source_item(context, each, page.hidden) for each in sources[-_MAX_SOURCES:]]
    more = [Block("earlier", f"- (+{len(sources) - _MAX_SOURCES})")] if sources[_MAX_SOURCES:] else []
    yield from lists.section(labels("briefing_new", n=len(sources)), [*more, *new])
    known = {*page.covers, *content.met}
    changes = (each for each in _changes(context.store, sources[-_MAX_SOURCES:]) if each.other.source.id in known)
    yield from page.disputes(changes, labels("briefing_changed"))

    def item(path: str, older: list[Source]) -> Block:
        earlier = " · ".join(map(lists.source_link, older))
        return Block(
            path, f"- {context.page_link(path)}" + (f" — {labels('briefing_older')} {earlier}" if older else "")
        )

    yield from lists.section(labels("briefing_read"), (item(path, older) for path, older in pages.items()))


def _questions(context: PageContext, pages: dict[str, list[Source]]) -> Iterator[Block]:
    for path in list(pages)[:_MAX_QUESTIONS]:
        listed = context.store.listing(path)
        question = context.labels("briefing_question", subject=markup.text(listed.title if listed else path))
        yield question_box(question, path)


def refresh(context: PageContext, op: Operation, path: str) -> None:
    page = Synthesis.load(context, path, op)
    render(context, op, page, content_of(page.ledger), page.ledger)


def restore(context: PageContext, op: Operation, path: str, before: ManagedNote) -> None:
    page = Synthesis.load(context, path, op)
    page.take_back(before)
    content = replace(content_of(before.ledger), asked=content_of(page.ledger).asked)
    render(context, op, page, content, before.ledger or page.ledger)


def depends_on(ledger: Ledger) -> set[str]:
    content = content_of(ledger)
    older = {source_id for ids in content.pages.values() for source_id in ids}
    claims = {ref for mark in ledger.marks for ref in mark.claims}
    return claims | synthesis.covered_by(ledger) | older | set(map(line_of, content.pages))
