"""`wiki/maps/`: a page to find one's way in each topic cluster."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from wikid.claims import Record, split_qualifier
from wikid.lint import memory, topics
from wikid.lint.context import LintContext
from wikid.lint.topics import Topic
from wikid.pages.context import PageContext
from wikid.pages.housekeeping import publish, withdraw
from wikid.pages.managed_note import Block, heading
from wikid.text.words import fold, shorten
from wikid.vault import layout, markup
from wikid.vault.writer import Operation

_STARTING_POINTS = 3
_NEIGHBOURS = 3


class _Content(Record, frozen=True):
    pages: tuple[str, ...]
    founded_with: int


def update(wiki: PageContext, op: Operation, context: LintContext) -> None:
    earlier = [
        Topic(set(content.pages), content.founded_with, path)
        for path in wiki.catalog.paths(layout.MAPS)
        if (content := memory.content_of(wiki.ledger(path), _Content))
    ]
    current = topics.arrange(context.graph, set(context.topics), earlier)
    for path in sorted({topic.path for topic in earlier} - {topic.path for topic in current}):
        withdraw(wiki, op, path)
    for topic in current:
        if not topic.path:
            hub = shorten(split_qualifier(context.title(topics.hubs(context.graph, topic.pages)[0]))[0], 60)
            topic.path = wiki.catalog.free_path(layout.MAPS, context.labels("lint_map_name", hub=hub), "map")
            op.write(topic.path, "")  # so that no other map takes the name
    summaries = {page.path: page.summary for page in wiki.store.listed()}
    map_of = {page: topic.path for topic in current for page in topic.pages}
    for topic in current:
        blocks = [*_pages(context, topic, summaries), *_neighbours(wiki, context, topic, map_of)]
        content = _Content(tuple(sorted(topic.pages)), topic.founded_with)
        publish(wiki, op, topic.path, blocks, {"type": "map", "updated": ""}, content=content)


def _pages(context: LintContext, topic: Topic, summaries: dict[str, str]) -> Iterator[Block]:
    def item(path: str) -> Block:
        title, summary = context.title(path), summaries.get(path, context.notes[path].summary)
        line = f" — {markup.text(summary)}" if summary not in ("", title) else ""
        return Block(path, f"- {markup.link(path, title)}{line}")

    ranked = topics.hubs(context.graph, topic.pages)
    yield Block("intro", context.labels("lint_map_intro", n=len(ranked)))
    yield heading(context.labels("lint_map_start"))
    yield from map(item, ranked[:_STARTING_POINTS])
    by_folder = defaultdict(list)
    for path in ranked[_STARTING_POINTS:]:
        by_folder[_group(context, path)].append(path)
    for title, paths in sorted(by_folder.items()):
        yield heading(title)
        yield from map(item, sorted(paths, key=lambda path: (fold(context.title(path)), path)))


def _group(context: LintContext, path: str) -> str:
    folder = path.removeprefix(f"{layout.WIKI}/").rpartition("/")[0]
    built_in = {"entities": "type_entity", "concepts": "type_concept", "": "type_other"}
    return context.labels(built_in[folder]) if folder in built_in else markup.text(folder.capitalize())


def _neighbours(wiki: PageContext, context: LintContext, topic: Topic, map_of: dict[str, str]) -> Iterator[Block]:
    counts = Counter(map_of.get(other) or topic.path for page in topic.pages for other in context.graph.outgoing[page])
    del counts[topic.path]
    if nearest := sorted(counts, key=lambda path: (-counts[path], path))[:_NEIGHBOURS]:
        yield heading(context.labels("lint_map_near"))
        yield Block("near", " · ".join(map(wiki.page_link, sorted(nearest))))
