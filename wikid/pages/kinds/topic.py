"""A page in `wiki/maps/`: the story of one topic across its pages, or with no model a reading order and a timeline."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from wikid.claims import Record
from wikid.digests import digest
from wikid.knowledge.stale import line_of
from wikid.knowledge.store import Source
from wikid.pages import lists, synthesis
from wikid.pages.context import PageContext
from wikid.pages.housekeeping import is_linked_by_people
from wikid.pages.ledger import Ledger, from_json
from wikid.pages.managed_note import Block, ManagedNote
from wikid.pages.synthesis import Synthesis
from wikid.text.words import fold
from wikid.vault import layout, markup
from wikid.vault.writer import Operation

_STARTING_POINTS = 5
_MAX_SOURCES = 40


class Content(Record, frozen=True):
    pages: tuple[str, ...] = ()  # the most important first
    founded_with: int = 0  # its size when it was last sorted afresh
    of_sources: bool = False  # else it is a cluster of linked pages that people wrote
    is_everything: bool = False  # nearly all sources are in it, so the overview tells its story
    near: tuple[str, ...] = ()  # ids of other topics
    provisional: str = ""  # a digest of its path, while it has the name that code gave it
    named: str = ""  # likewise, for the name that a model gave it


class TopicNote(NamedTuple):
    path: str
    id: str
    covers: set[str]
    content: Content

    @property
    def name(self) -> str:
        return self.path.rsplit("/", 1)[-1].removesuffix(".md")


def content_of(ledger: Ledger) -> Content:
    return from_json(ledger.content, Content) or Content()


def by_size(context: PageContext) -> list[TopicNote]:
    """Every topic, the largest first."""
    ledgers = ((path, context.ledger(path)) for path in context.store.paths("topic") if not context.store.is_copy(path))
    found = (TopicNote(path, each.id, synthesis.covered_by(each), content_of(each)) for path, each in ledgers if each)
    return sorted(found, key=lambda each: (-len(each.covers), -len(each.content.pages), each.id))


def may_be_named(context: PageContext, path: str, content: Content) -> bool:
    """Not once a model or a person has named it, nor if that would break a person's link."""
    return content.provisional == provisional(path) and not is_linked_by_people(context, path)


def may_be_named_afresh(context: PageContext, note: TopicNote) -> bool:
    """For a purge, which also takes back a model's name."""
    is_wikids = provisional(note.path) in (note.content.provisional, note.content.named)
    return is_wikids and not is_linked_by_people(context, note.path)


def provisional(path: str) -> str:
    return digest(path, length=6)


def rename(context: PageContext, op: Operation, path: str, name: str) -> str:
    """Returns its path."""
    if fold(f"{layout.MAPS}/{layout.file_stem(name)}.md") == fold(path):
        return path
    new = context.catalog.free_path(layout.MAPS, name, "topic")
    op.write(new, op.read(path))
    op.write(path, None)
    return new


def render(context: PageContext, op: Operation, page: Synthesis, content: Content, page_id: str = "") -> None:
    ledger, sources = Ledger(kind="topic", id=page.ledger.id or page_id), page.sources
    if content.of_sources and not sources:
        page.render_empty(op, ledger, replace(content, pages=(), near=()))
        return
    pages = [path for path in content.pages if path in context.catalog]
    if op.kind == "purge":  # otherwise a page that is away keeps its place
        content = replace(content, pages=tuple(pages))
    blocks = list(_written(context, page, pages) if page.prose else _listed(context, page, content, pages))
    near = sorted(filter(None, map(context.store.page_with_id, content.near)))
    links = [Block("near", lists.links_to(context, near))] if near else []
    blocks += lists.section(context.labels("topic_near"), links)
    if page.prose:
        blocks += page.foot([each for each in sources if each.id in page.read][-_MAX_SOURCES:])
    is_due = page.is_due(sources) and (bool(page.prose) or not content.is_everything)
    page.render(op, replace(ledger, due=is_due), blocks, {"type": "map", "updated": ""}, content)


def _written(context: PageContext, page: Synthesis, pages: list[str]) -> Iterator[Block]:
    labels = context.labels
    titles = [(path.rsplit("/", 1)[-1].removesuffix(".md"), path) for path in pages]
    yield from page.prose_blocks([*titles, *lists.source_titles(page.sources)])
    yield from page.disputes(page.untold_disputes(), labels("page_disagree"))
    unread = [each for each in page.sources if each.id not in page.read]
    yield from lists.section(labels("synthesis_unread"), _timeline(context, page, unread))
    yield from lists.section(labels("topic_pages"), [Block("pages", lists.links_to(context, pages))] if pages else [])


def _listed(context: PageContext, page: Synthesis, content: Content, pages: list[str]) -> Iterator[Block]:
    labels, store, sources = context.labels, context.store, page.sources
    if content.is_everything:
        overview = markup.link(synthesis.overview_path(context), labels("note_overview"))
        yield Block("intro", labels("topic_everything", overview=overview))
    elif sources:
        yield Block("intro", f"{labels('topic_sources', n=len(sources))} · {labels('index_pages', n=len(pages))}")
    else:
        yield Block("intro", labels("topic_linked", n=len(pages)))
    yield from lists.section(labels("topic_start"), (lists.page_item(context, p) for p in pages[:_STARTING_POINTS]))
    yield from lists.section(labels("topic_timeline"), _timeline(context, page, sources))
    found = (
        each for source in sources[-_MAX_SOURCES:] for each in store.relations(store.opposed_claims_from(source.id))
    )
    yield from page.disputes(
        (each for each in found if each.kind in ("contradicts", "opposes")), labels("page_disagree")
    )
    by_folder = defaultdict(list)
    for path in sorted(pages[_STARTING_POINTS:], key=fold):
        by_folder[_group(context, path)].append(lists.page_item(context, path, look_inside=False))
    for title, items in sorted(by_folder.items()):
        yield from lists.section(title, items)


def _timeline(context: PageContext, page: Synthesis, sources: list[Source]) -> Iterator[Block]:
    if earlier := sources[:-_MAX_SOURCES]:
        yield Block("earlier", f"- (+{len(earlier)})")
    yield from (lists.source_item(context, each, page.hidden) for each in sources[-_MAX_SOURCES:])


def _group(context: PageContext, path: str) -> str:
    folder = path.removeprefix(f"{layout.WIKI}/").rpartition("/")[0]
    built_in = {"entities": "type_entity", "concepts": "type_concept", "": "type_other"}
    return context.labels(built_in[folder]) if folder in built_in else markup.text(folder.capitalize())


def refresh(context: PageContext, op: Operation, path: str) -> None:
    page = Synthesis.load(context, path, op)
    render(context, op, page, content_of(page.ledger))


def restore(context: PageContext, op: Operation, path: str, before: ManagedNote) -> None:
    page = Synthesis.load(context, path, op)
    page.take_back(before)
    render(context, op, page, content_of(before.ledger or page.ledger))


def depends_on(ledger: Ledger) -> set[str]:
    claims = {ref for mark in ledger.marks for ref in mark.claims}
    content = content_of(ledger)
    return claims | synthesis.covered_by(ledger) | set(map(line_of, content.pages)) | synthesis.recipe_of(ledger)
