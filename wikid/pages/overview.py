"""`wiki/overview.md`: one screen of main themes, open disputes and latest changes."""

from collections.abc import Iterator

from wikid.pages import citations, log
from wikid.pages.context import PageContext
from wikid.pages.housekeeping import own_path, publish
from wikid.pages.managed_note import Block, heading
from wikid.text.words import shorten
from wikid.vault import layout, markup
from wikid.vault.writer import Operation

_THEMES, _OTHERS = 8, 5


def update(context: PageContext, op: Operation) -> None:
    publish(context, op, own_path(context.catalog, "overview"), list(_blocks(context)))


def _blocks(context: PageContext) -> Iterator[Block]:
    labels, counts = context.labels, context.store.counts()
    yield Block("size", labels("overview_size", **counts) if counts["listed"] else labels("overview_empty"))
    if themes := context.store.best_fed(_THEMES):
        yield heading(labels("overview_themes"))
        yield from (
            Block(path, f"- {markup.link(path, title)} — {markup.text(line)}") for path, _, title, line in themes
        )
    if maps := [path for path in context.catalog.paths(layout.MAPS) if path.endswith(".md")]:
        yield heading(labels("overview_maps"))
        yield Block("maps", " · ".join(map(context.page_link, maps)))
    if disputes := context.store.disputes():
        yield heading(labels("overview_disputes") + f" ({len(disputes)})")
    for one, _, other in disputes[:_OTHERS]:
        sides = (f"{markup.text(shorten(c.claim.text, 140))} ({citations.link(c)})" for c in (one, other))
        yield Block(one.ref + other.ref, "- " + " ↔ ".join(sides))
    if entries := log.latest(context, _OTHERS):
        yield heading(labels("overview_latest"))
        yield from (Block(f"latest:{n}", f"- {day} · {kind} · {title}") for n, (day, kind, title) in enumerate(entries))
