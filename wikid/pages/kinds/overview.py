"""`wiki/overview.md`: what the whole collection says or, until a model has written that, lists to start from."""

from collections.abc import Iterator

from wikid.knowledge.store import Source
from wikid.pages import lists, log, synthesis
from wikid.pages.context import PageContext
from wikid.pages.kinds import briefing, topic
from wikid.pages.ledger import Ledger
from wikid.pages.managed_note import Block, ManagedNote
from wikid.pages.synthesis import Synthesis
from wikid.text.labels import Labels
from wikid.vault.writer import Operation

_MAIN_PAGES, _TOPICS, _PAGES_A_TOPIC, _OTHERS, _UNREAD = 8, 30, 3, 5, 10


def update(context: PageContext, op: Operation) -> None:
    """It follows the whole wiki, so every operation ends with this."""
    page = Synthesis.load(context, synthesis.overview_path(context), op)
    if page.ledger.kind == "note":  # from an earlier release. An upgrade alone calls for no writing
        if not op.changes():
            return
        page.read = synthesis.read_by_a_model(context.store.sources())
    render(context, op, page)


def refresh(context: PageContext, op: Operation, path: str) -> None:
    render(context, op, Synthesis.load(context, path, op))


def render(context: PageContext, op: Operation, page: Synthesis) -> None:
    sources = context.store.sources()
    blocks = _written(context, page, sources) if page.prose else _listed(context, page)
    page.render(op, Ledger(kind="overview", id=synthesis.OVERVIEW_ID, due=page.is_due(sources)), list(blocks))


def _written(context: PageContext, page: Synthesis, sources: list[Source]) -> Iterator[Block]:
    labels = context.labels
    topics = [each for each in topic.by_size(context)[:_TOPICS] if not each.content.is_everything]
    titles = [(each.name, each.path) for each in topics]
    yield from page.prose_blocks([*titles, *lists.source_titles({each.source for each in page.cited})])
    yield from page.disputes(page.untold_disputes(), labels("page_disagree"))
    unread = [each for each in sources if each.origin.digest and each.id not in page.read]
    newest = sorted(unread, key=lambda each: each.origin.published, reverse=True)[:_UNREAD]
    items = [Block(f"from {each.id}", f"- {lists.source_link(each)}") for each in newest]
    more = [Block("more unread", f"- (+{len(unread) - _UNREAD})")] if unread[_UNREAD:] else []
    yield from lists.section(labels("synthesis_unread"), [*items, *more])
    words = " ".join(block.text for block in page.prose)
    yield from _topics(context, [each for each in topics if each.name not in words])
    yield from _latest_briefing(context)
    yield from page.foot()


def _listed(context: PageContext, page: Synthesis) -> Iterator[Block]:
    labels, store = context.labels, context.store
    counts = store.counts()
    counts["listed"] -= len(store.paths("part"))  # as the index counts
    yield Block("size", labels("overview_size", **counts) if counts["listed"] else labels("overview_empty"))
    yield from _latest_briefing(context)
    topics = topic.by_size(context)[:_TOPICS]
    yield from _topics(context, topics)
    # Where there are several topics, the best fed pages are mostly hubs, such as a country.
    firsts = [path for each in topics for path in each.content.pages[:1] if path in context.catalog]
    main = (
        list(dict.fromkeys(firsts))[:_MAIN_PAGES] if firsts[1:] else [each.path for each in store.best_fed(_MAIN_PAGES)]
    )
    yield from lists.section(labels("overview_start"), (lists.page_item(context, path) for path in main))
    disputes = store.disputes()
    yield from page.disputes(disputes, f"{labels('overview_disputes')} ({len(disputes)})")
    if counts["sources"] > 1 and (thin := store.fed_by_one(_OTHERS)):
        yield from lists.section(labels("overview_thin"), [Block("thin", lists.links_to(context, thin))])
    latest = dict.fromkeys(_in_plain_words(labels, *entry) for entry in log.latest(context, _OTHERS))
    yield from lists.section(labels("overview_latest"), (Block(line, f"- {line}") for line in latest))


def _in_plain_words(labels: Labels, day: str, kind: str, title: str) -> str:
    """The log's own words are for tools that parse it."""
    return " · ".join((day, labels(key) if (key := f"overview_did_{kind}") in labels else kind, title))


def _topics(context: PageContext, topics: list[topic.TopicNote]) -> list[Block]:
    def item(each: topic.TopicNote) -> Block:
        pages = [path for path in each.content.pages[:_PAGES_A_TOPIC] if path in context.catalog]
        size = context.labels("topic_sources", n=len(each.covers)) if each.covers else ""
        about = ": ".join(filter(None, (size, lists.links_to(context, pages))))
        return Block(f"topic {each.id}", f"- {context.page_link(each.path)}" + (f" — {about}" if about else ""))

    return lists.section(context.labels("overview_topics"), map(item, topics))


def _latest_briefing(context: PageContext) -> Iterator[Block]:
    if path := briefing.latest(context):
        yield Block("briefing", context.labels("overview_briefing", link=context.page_link(path)))


def restore(context: PageContext, op: Operation, path: str, before: ManagedNote) -> None:
    page = Synthesis.load(context, path, op)
    page.take_back(before)
    render(context, op, page)


def depends_on(ledger: Ledger) -> set[str]:
    return {ref for mark in ledger.marks for ref in mark.claims} | synthesis.recipe_of(ledger)
