"""`wiki/log.md`: one entry an operation. Only a purge changes an old one."""

import re
from datetime import date

from wikid.pages.context import PageContext
from wikid.pages.housekeeping import own_path
from wikid.vault import layout, markup
from wikid.vault.writer import Operation

ENTRY = re.compile(r"^## \\?\[(\d{4}-\d\d-\d\d)\\?\] (\w+) \| (.*)$", re.MULTILINE)
_MAX_NAMED = 40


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
    op.write(path, (op.read(path) or blank(context)) + "\n" + "\n".join(lines) + "\n")


def blank(context: PageContext) -> str:
    return f"<!-- wikid:log -->\n{context.labels('log_intro')}\n"


def latest(context: PageContext, count: int) -> list[tuple[str, str, str]]:
    """(date, kind, title as Markdown), newest first. The writing that follows each batch is no news."""
    text = context.catalog.read(own_path(context.catalog, "log")) or ""
    entries = ((day, kind.lower(), title) for day, kind, title in reversed(ENTRY.findall(text[-50_000:])))
    return [(day, kind, title) for day, kind, title in entries if kind not in ("write", "compare")][:count]
