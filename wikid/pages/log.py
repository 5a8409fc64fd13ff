"""`wiki/log.md`: one entry an operation. Only a purge changes an old one, but they move out to keep the note short."""

import re
from datetime import date
from itertools import pairwise

from wikid.pages.context import PageContext
from wikid.pages.housekeeping import own_path
from wikid.vault import layout, links, markup
from wikid.vault.resolver import heading_key
from wikid.vault.writer import Operation

ENTRY = re.compile(r"^## \\?\[(\d{4}-\d\d-\d\d)\\?\] (\w+) \| (.*)$", re.MULTILINE)
_MARKER = "<!-- wikid:log -->"
_MOVED_OUT = re.compile(r"(?<=<!-- wikid:older )\d{1,9}(?= -->)")  # how many entries
_MAX_NAMED = 40
_MAX_CHARACTERS = 20_000  # each operation writes the whole note, which then has to sync
_KEPT_ENTRIES = 10


def append(context: PageContext, op: Operation) -> None:
    """Pages are named and not linked: an entry is never rewritten, so a link would outlive its page."""
    labels = context.labels
    touched: dict[str, list[str]] = {"log_created": [], "log_updated": [], "log_removed": []}
    for change in op.changes():
        if not layout.is_housekeeping(change.path):
            verb = "log_created" if change.before is None else "log_removed" if change.after is None else "log_updated"
            touched[verb].append(markup.text(change.path.rsplit("/", 1)[-1].removesuffix(".md")))
    lines = [
        f"## [{date.today().isoformat()}] {op.kind} | {markup.text(op.title)}",
        *(f"- {each}" for each in op.remarks),
    ]
    for verb, names in touched.items():
        if names:
            more = f" (+{len(names) - _MAX_NAMED})" if len(names) > _MAX_NAMED else ""
            lines.append(f"- {labels(verb)} {' · '.join(names[:_MAX_NAMED])}{more}")
    path = own_path(context.catalog, "log")
    text = (op.read(path) or blank(context)) + "\n" + "\n".join(lines) + "\n"
    op.write(path, _shortened(context, op, path, text) if len(text) > _MAX_CHARACTERS else text)


def _shortened(context: PageContext, op: Operation, path: str, text: str) -> str:
    """Old entries go to a note of their own, with whatever a person wrote among them. One that is linked to stays."""
    headings = list(ENTRY.finditer(text))
    if len(headings) < 2 * _KEPT_ENTRIES:
        return text
    old = [text[one.start() : after.start()] for one, after in pairwise(headings[: len(headings) - _KEPT_ENTRIES + 1])]
    anchors = _linked_anchors(context, path)
    staying = [entry for entry in old if anchors and not anchors.isdisjoint(_anchors_in(entry))]
    moving = [entry for entry in old if entry not in staying]
    if len(moving) < _KEPT_ENTRIES:
        return text
    earlier = _count_moved_out(text)
    older = f"{layout.LOGS}/Log {ENTRY.findall(moving[0])[0][0]} ({earlier + 1}).md"
    op.write(older, (op.read(older) or f"{_MARKER}\n") + "\n" + "".join(moving).rstrip("\n") + "\n")
    top, latest = text[: headings[0].start()], text[headings[-_KEPT_ENTRIES].start() :]
    if not _MOVED_OUT.search(top):
        top += f"{context.labels('log_older', folder=markup.code_span(f'{layout.LOGS}/'))} <!-- wikid:older 0 -->\n\n"
    return _MOVED_OUT.sub(str(earlier + len(moving)), top) + "".join(staying) + latest


def _linked_anchors(context: PageContext, path: str) -> set[str]:
    catalog = context.catalog
    notes = filter(None, map(catalog.note, {path, *catalog.may_link_to(path)}))
    found = ((link, note.path) for note in notes for link in note.links if link.subpath)
    here = (link for link, origin in found if catalog.resolver.resolve(link.target, origin) == path)
    return {heading_key(link.subpath.rpartition("#")[2]) for link in here}


def _anchors_in(entry: str) -> set[str]:
    visible = links.masked(entry)
    return set(map(heading_key, (*links.headings(entry, visible), *links.block_ids(visible))))


def _count_moved_out(text: str) -> int:
    return int(found[0]) if (found := _MOVED_OUT.search(text)) else 0


def count_entries(text: str) -> int:
    """All that the log with this text has ever had."""
    return _count_moved_out(text) + len(ENTRY.findall(text))


def older_notes(context: PageContext) -> list[str]:
    return [path for path in context.catalog.paths(layout.LOGS) if path.endswith(".md")]


def blank(context: PageContext) -> str:
    return f"{_MARKER}\n{context.labels('log_intro')}\n"


def latest(context: PageContext, count: int) -> list[tuple[str, str, str]]:
    """(date, kind, title as Markdown), newest first. The writing that follows each batch is no news."""
    text = context.catalog.read(own_path(context.catalog, "log")) or ""
    entries = ((day, kind.lower(), title) for day, kind, title in reversed(ENTRY.findall(text[-50_000:])))
    return [(day, kind, title) for day, kind, title in entries if kind not in ("write", "compare")][:count]
