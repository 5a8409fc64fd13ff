"""`wiki/index.md`: every page with one line, or in a larger wiki a contents page over smaller indexes."""

import zlib
from collections import defaultdict
from collections.abc import Iterator

from wikid.digests import digest
from wikid.knowledge.page_queries import Listed
from wikid.pages.context import PageContext
from wikid.pages.guest import consent, their_index
from wikid.pages.housekeeping import own_path, publish, withdraw
from wikid.pages.ledger import key_of
from wikid.pages.managed_note import Block, heading
from wikid.pages.synthesis import overview_path
from wikid.schema.rules import Rules
from wikid.text.words import fold, shorten
from wikid.vault import layout, markup
from wikid.vault.writer import Operation

# Each new page has its whole note written again, which then has to sync.
_ONE_NOTE = 150  # pages
_ONE_TYPE = 80
_PART = 20  # at least, and twice that on average
PARTS_KEY = "index parts"
_LAST = ("answer", "comparison", "synthesis", "source", "other")


def update(context: PageContext, op: Operation) -> None:
    """Beside an index of the owner's, it lists only wikid's pages. Once wikid may keep theirs, it goes."""
    claim_notes = set(context.store.paths("part"))  # their source's page leads to them
    catalog, pages = context.catalog, [page for page in context.store.listed() if page.path not in claim_notes]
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
    ours, is_small = own_path(context.catalog, "index"), len(listed) <= _ONE_NOTE
    blocks = [Block("intro", _intro(context))]
    parts: dict[str, list[Listed]] = {}
    for kind, pages in groups.items():
        title = context.labels(f"type_{kind}") if f"type_{kind}" in context.labels else markup.text(kind.capitalize())
        blocks.append(heading(title))
        if is_small:
            blocks += _lines(pages)
            continue
        parts |= (own := _parts(kind, pages))
        for path, part in own.items():
            # With a count of its pages, every new one would have the contents written again.
            span = " … ".join(dict.fromkeys(shorten(page.title, 24) for page in (part[0], part[-1])))
            blocks.append(Block(path, f"- {markup.link(path, span)}"))
    # Rendering 10,000 lines to learn that none changed would cost more than the ingest did.
    known = context.store.db.get(PARTS_KEY, dict[str, str], {})
    digests = {path: digest(*map("\0".join, part)) for path, part in parts.items()}
    there = set(context.catalog.paths(layout.INDEXES))
    changed = [path for path in parts if known.get(path) != digests[path] or path not in there]
    notes = {ours: blocks} | {path: list(_lines(parts[path])) for path in changed}
    gone = sorted(there - parts.keys())
    homeless = _removed_lines(context, gone)
    removed = homeless | _removed_lines(context, list(notes))
    for path, lines in notes.items():
        dropped = removed.intersection(key_of(line.key) for line in lines) if removed else set()
        if path == ours:  # a part goes when its first page does, and both may return
            dropped |= homeless
        publish(context, op, path, lines, respect_removals=True, dropped=dropped)
    for path in gone:
        withdraw(context, op, path)
    if digests != known:
        context.store.db.put(PARTS_KEY, digests)


def _removed_lines(context: PageContext, notes: list[str]) -> set[str]:
    """Their keys. A line that a person removed stays so when its page falls to another part."""
    return {key for path in notes if context.store.kind_of(path) for key in context.managed(path).dropped}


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


def _parts(kind: str, pages: list[Listed]) -> dict[str, list[Listed]]:
    """By their notes. Cuts and names depend on the pages beside them, so a new page changes one part."""
    part: list[Listed] = []
    parts = {_part_note(kind, "1"): part}
    for page in pages:
        if len(pages) > _ONE_TYPE and _starts_a_part(page, len(part)):
            note = _part_note(kind, f"from {shorten(page.title, 40).rstrip('…')}")
            if fold(note) not in map(fold, parts):
                part = parts[note] = []
        part.append(page)
    return parts


def _starts_a_part(page: Listed, lines_so_far: int) -> bool:
    """By the luck of its path, and more readily as the part grows long."""
    one_in = _PART if lines_so_far < 2 * _PART else _PART // 4
    return lines_so_far >= _PART and zlib.crc32(page.path.encode()) % one_in == 0


def _part_note(kind: str, name: str) -> str:
    return f"{layout.INDEXES}/{layout.file_stem(f'Index of {kind} pages {name}')}.md"


def _lines(pages: list[Listed]) -> Iterator[Block]:
    for page in pages:
        summary = f" — {markup.text(page.summary)}" if page.summary else ""
        yield Block(page.path, f"- {markup.link(page.path, page.title)}{summary}")
