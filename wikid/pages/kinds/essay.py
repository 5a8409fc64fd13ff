"""A page that an agent wrote. It loses what rested on a claim that goes, and is never evidence."""

from collections.abc import Iterator

from wikid.claims import Record
from wikid.digests import digest
from wikid.pages import lists, prose, schema_properties
from wikid.pages.context import PageContext
from wikid.pages.housekeeping import is_linked_by_people
from wikid.pages.kinds import source
from wikid.pages.ledger import Ledger, from_json
from wikid.pages.managed_note import Block, ManagedNote
from wikid.pages.properties import Value
from wikid.pages.prose import Prose
from wikid.pages.synthesis import Synthesis
from wikid.schema.rules import RECORDS, Fact, Rules, TypeRules
from wikid.text.words import fold
from wikid.vault import layout, markup
from wikid.vault.writer import Operation

_MAX_SOURCES = 3  # in a property


class Content(Record, frozen=True):
    title: str = ""


def _content_of(ledger: Ledger | None) -> Content:
    return (from_json(ledger.content, Content) if ledger else None) or Content()


def title_of(ledger: Ledger) -> str:
    return _content_of(ledger).title


def _type_of(rules: Rules) -> TypeRules:
    """The schema's for filed answers, if it has one."""
    return rules.answer if rules.answer != RECORDS["answer"] else TypeRules("synthesis", layout.SYNTHESES, "answer")


def titled(context: PageContext, title: str) -> str | None:
    """The page that was filed under this title, wherever a person has moved it."""
    paths = (path for path in context.store.paths("essay") if not context.store.is_copy(path))
    return next((path for path in paths if fold(_content_of(context.ledger(path)).title) == fold(title)), None)


def file(context: PageContext, op: Operation, title: str, blocks: Prose) -> Synthesis:
    """On a new page, or on that of the same title, around what people wrote there."""
    path = titled(context, title) or context.catalog.free_path(
        _type_of(context.rules).folder, title, "synthesis", context.rules.file_name
    )
    page = Synthesis.load(context, path, op)
    page.written(blocks, "", set())
    # Each edition has an id of its own, so that a source that returns cannot bring an earlier one back.
    page_id = digest("essay", title, [(block.text, block.claims) for block in blocks], length=8)
    _render(context, op, page, page_id, Content(title))
    return page


def drop_title(context: PageContext, op: Operation, path: str) -> None:
    """Its file is renamed too, unless a person has named it or links to it."""
    page, spelt, title = Synthesis.load(context, path, op), context.rules.file_name, context.labels("page_untitled")
    _render(context, op, page, page.ledger.id, Content(title))
    folder, _, name = path.rpartition("/")
    if name.startswith(spelt(layout.file_stem(title_of(page.ledger)))) and not is_linked_by_people(context, path):
        op.write(context.catalog.free_path(folder, title, "synthesis", spelt), op.read(path))
        op.write(path, None)


def is_damaged(context: PageContext, path: str) -> bool:
    """Whether some of its text went with a claim."""
    return Synthesis.load(context, path).record.damaged


def _render(context: PageContext, op: Operation, page: Synthesis, page_id: str, content: Content) -> None:
    rules, sources = context.rules, list(dict.fromkeys(cited.source for cited in page.cited))
    kind, files = _type_of(rules), [each.origin.path for each in sources[:_MAX_SOURCES]]
    facts: dict[Fact, Value] = {
        "type": kind.name,
        "title": markup.property_text(content.title),
        "count": len(sources),
        "path": list(map(markup.property_text, files)),
        "link": [source.raw_link(context, raw) for raw in files],
        "pages": [markup.link(context.page_of(each)) for each in sources[:_MAX_SOURCES]],
    }
    own: dict[str, Value] = {
        "source_count": len(sources),
        "status": "needs-update" if page.record.damaged else "active",
    }
    properties: dict[str, Value] = {
        "type": facts["type"],
        "title": facts["title"],
        "created": "",
        "updated": "",
        **schema_properties.beside(own, rules, kind),
        **schema_properties.wanted(rules, kind, page.managed, facts, schema_properties.tags_of(context, sources)),
        "author": "agent",  # whatever the schema says
    }
    page.render(op, Ledger(kind="essay", id=page_id), list(_blocks(context, page)), properties, content)


def _blocks(context: PageContext, page: Synthesis) -> Iterator[Block]:
    labels = context.labels
    if page.record.damaged:
        yield Block("outdated", markup.callout("warning", labels("essay_outdated"), [labels("essay_damaged")]))
    if prose.cited(page.prose):
        yield from page.prose_blocks(lists.source_titles({cited.source for cited in page.cited}))
        yield from page.disputes(page.untold_disputes(), labels("page_disagree"))
        yield from page.foot()
    yield Block("author", f"*{labels('essay_author')}*")


def refresh(context: PageContext, op: Operation, path: str) -> None:
    page = Synthesis.load(context, path, op)
    _render(context, op, page, page.ledger.id, _content_of(page.ledger))


def restore(context: PageContext, op: Operation, path: str, before: ManagedNote) -> None:
    page = Synthesis.load(context, path, op)
    page.take_back(before)
    ledger = before.ledger or page.ledger
    _render(context, op, page, ledger.id, _content_of(ledger))


def depends_on(ledger: Ledger) -> set[str]:
    return {ref for mark in ledger.marks for ref in mark.claims}
