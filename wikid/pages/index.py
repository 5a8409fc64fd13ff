"""`wiki/index.md`: every page with one line, or past a few hundred pages a contents page over smaller indexes."""

from collections import defaultdict
from collections.abc import Iterator

from wikid.digests import digest
from wikid.knowledge.page_queries import Listed
from wikid.pages.context import PageContext
from wikid.pages.guest import consent, their_index
from wikid.pages.housekeeping import own_path, publish, withdraw
from wikid.pages.managed_note import Block, heading
from wikid.pages.synthesis import overview_path
from wikid.schema.rules import Rules
from wikid.text.words import fold, shorten
from wikid.vault import layout, markup
from wikid.vault.writer import Operation

_ONE_NOTE = 300  # pages
_ONE_TYPE = 1000
_PART = 100  # at least, and about twice that on average: each new page has its whole part rendered again
_LAST = ("answer", "comparison", "synthesis", "source", "other")


def update(context: PageContext, op: Operation) -> None:
    """Beside an index of the owner's, it lists only wikid's pages. Once wikid may keep theirs, it goes."""
    catalog, pages = context.catalog, context.store.listed()
    ours = own_path(catalog, "index")
    if their_index.update(context, op, is_taking_over=context.store.kind_of(ours) == "note"):
        pages = []
    elif consent.their_note(catalog, "index") and (foreign := set(context.store.foreign_pages())):
        pages = [page for page in pages if page.path not in foreign]
    else:
        _write(context, op, pages)
        return
    if pages:
        _write(context, op, pages)
    else:
        for path in filter(context.store.kind_of, (ours, *catalog.paths(layout.INDEXES))):
            withdraw(context, op, path)


def _write(context: PageContext, op: Operation, listed: list[Listed]) -> None:
    groups = _by_type(context, listed)
    blocks = [Block("intro", _intro(context))]
    written = set()
    is_small = sum(map(len, groups.values())) <= _ONE_NOTE
    for kind, pages in groups.items():
        title = context.labels(f"type_{kind}") if f"type_{kind}" in context.labels else markup.text(kind.capitalize())
        blocks.append(heading(title))
        if is_small:
            blocks += _lines(pages)
            continue
        parts = _parts(pages)
        for number, part in enumerate(parts, 1):
            path = f"{layout.INDEXES}/{layout.file_stem(f'Index of {kind} pages {number}')}.md"
            written.add(path)
            # Rendering 10,000 lines to learn that none changed would cost more than the ingest did.
            if (known := digest(part)) != context.store.db.get(path, str, "") or path not in context.catalog:
                publish(context, op, path, list(_lines(part)), respect_removals=True)
                context.store.db.put(path, known)
            span = f"{shorten(part[0].title, 24)} … {shorten(part[-1].title, 24)}" if len(parts) > 1 else title
            blocks.append(Block(path, f"- {markup.link(path, span)} — {context.labels('index_pages', n=len(part))}"))
    publish(context, op, own_path(context.catalog, "index"), blocks, respect_removals=True)
    for path in set(context.catalog.paths(layout.INDEXES)) - written:
        withdraw(context, op, path)


def _intro(context: PageContext) -> str:
    paths = {"overview": overview_path(context)} | {name: own_path(context.catalog, name) for name in ("status", "log")}
    notes = ((path, context.labels(f"note_{name}")) for name, path in paths.items())
    return " · ".join(markup.link(path, label) for path, label in notes if path in context.catalog)


def _by_type(context: PageContext, listed: list[Listed]) -> dict[str, list[Listed]]:
    rules = context.rules
    # Pages from before the schema keep their types.
    types = {**Rules().under(context.config.settings).types, **rules.types}
    by_folder = {kind.folder: name for name, kind in types.items()}
    by_type = {fold(name): name for name in (*types, *_LAST)} | {
        fold(kind.name): name for name, kind in rules.of_records.items()
    }
    groups = defaultdict(list)
    for page in listed:
        kind = by_type.get(page.type) or by_folder.get("/".join(page.path.split("/")[:2]), "other")
        groups[kind].append(page)
    order = [*types, *_LAST]
    return {kind: sorted(groups[kind], key=lambda page: fold(page.title)) for kind in order if kind in groups}


def _parts(pages: list[Listed]) -> list[list[Listed]]:
    """Cuts depend on the pages beside them, so a new page changes one part."""
    parts: list[list[Listed]] = [[]]
    for page in pages:
        if len(pages) > _ONE_TYPE and len(parts[-1]) >= _PART and int(digest(page.path), 16) % _PART == 0:
            parts.append([])
        parts[-1].append(page)
    return parts


def _lines(pages: list[Listed]) -> Iterator[Block]:
    for page in pages:
        summary = f" — {markup.text(page.summary)}" if page.summary else ""
        yield Block(page.path, f"- {markup.link(page.path, page.title)}{summary}")
