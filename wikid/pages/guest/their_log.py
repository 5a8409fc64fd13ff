"""The owner's log gains an entry for each change to what the wiki knows, written like their own entries."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import datetime
from itertools import filterfalse

from wikid.digests import digest
from wikid.knowledge import credit
from wikid.pages import prose_text
from wikid.pages.context import PageContext
from wikid.pages.guest import consent, lines
from wikid.pages.guest.layout import end_of_last_line, is_their_ledger
from wikid.pages.managed_note import ManagedNote
from wikid.pages.pieces import is_heading
from wikid.state.history import Change, History
from wikid.text.words import shorten
from wikid.vault import layout, links, markup
from wikid.vault.catalog import to_text
from wikid.vault.writer import Operation

_KINDS = ("ingest", "query", "retract", "forget", "restore", "merge", "split")
_ENTRY = re.compile(
    r"^(?P<lead>(?:#{1,6} +|[-*+] +|\| *)[*\\\[]*)"
    r"(?P<day>\d{4}(?P<dash>[-/.])\d\d(?P=dash)\d\d)(?P<time>[ T]\d\d:\d\d)?(?::\d\d)?(?P<after>[^\w\r\n]*)"
    r"(?:(?P<kind>[\w-]+)(?P<joint>[*`\]]*(?: *[|:：] *| +[—–·-] +)))?(?P<rest>[^\r\n]*)",
    re.MULTILINE,
)
_USUAL = "## [2000-01-01] ingest | title"
_MAX_NAMED = 20


def _key(kind: str, title: str) -> str:
    return digest(kind, title, length=8)


def _open(context: PageContext, op: Operation) -> "_Log | None":
    path = consent.kept(context, "log")
    return _Log(context, op, path) if path and consent.can_add_to(context, path) else None


def append(context: PageContext, op: Operation) -> None:
    if op.kind in (*_KINDS, "write") and (log := _open(context, op)):
        changes = [change for change in op.changes() if layout.is_page(change.path)]
        if op.kind == "write":
            log.note_passages(changes)
        else:
            log.add(changes)


def take_back(context: PageContext, op: Operation, history: History) -> None:
    """Its entry. Of several alike, the latest."""
    if history.kind in _KINDS and (log := _open(context, op)):
        log.remove(log.entries_for(_key(history.kind, history.title))[:1])


def erase(context: PageContext, op: Operation, paths: Collection[str], titles: Collection[str], ids: set[str]) -> None:
    """For a purge: a source's entries and index lines, also in a note that was renamed or is no longer kept."""
    keys = ids | {_key(kind, shorten(name, 120)) for kind in _KINDS for name in (*paths, *titles)}
    # A title may be any word, so it counts only as the start of a page's name.
    names = [*paths, *(f"{start}{layout.file_stem(title)} (" for title in titles for start in "[/")]
    for note in filterfalse(context.config.is_source, context.catalog.digests()):
        if lines.MARK.search(_text_of(context, note)) and consent.can_add_to(context, note):
            text = op.read(note) or ""
            said = ((run, markup.plain("\n".join(run.lines))) for run in lines.runs(text))
            own = (run for run, words in said if run.key in keys or any(name in words for name in names))
            op.write_aside(note, lines.without(text, own))


def _text_of(context: PageContext, path: str) -> str:
    with suppress(OSError):
        return context.catalog.read(path) or ""
    return ""


def _cited_ids(text: bytes | None) -> set[str]:
    ledger = ManagedNote(to_text(text or b"")).ledger
    return {ref.partition("/")[0] for ref in prose_text.cited_in(ledger)} if ledger else set()


class _Log:
    def __init__(self, context: PageContext, op: Operation, path: str) -> None:
        self._context = context
        self._op = op
        self._path = path
        visible = links.masked(self.text)
        found = [each for each in _ENTRY.finditer(self.text) if visible[each.start()] != "\0"]
        lead = Counter(each["lead"] for each in found).most_common(1)
        self._entries = [each for each in found if each["lead"] == lead[0][0]]
        ours = list(lines.runs(self.text))
        theirs = links.scan(lines.without(self.text, ours))
        # A log that seldom links gets paths as code.
        self._style = lines.link_style(theirs) if theirs and 2 * len(theirs) > len(self._entries) - len(ours) else None

    @property
    def text(self) -> str:
        return self._op.read(self._path) or ""

    @property
    def _is_newest_first(self) -> bool:
        days = [each["day"] + (each["time"] or "") for each in self._entries]
        return bool(days) and days[0] > days[-1]

    def entries_for(self, key: str) -> list[lines.Run]:
        """The latest first."""
        found = [run for run in lines.runs(self.text) if run.key == key]
        return found if self._is_newest_first else found[::-1]

    def remove(self, unwanted: Iterable[lines.Run]) -> None:
        self._op.write_aside(self._path, lines.without(self.text, unwanted))

    def add(self, changes: list[Change]) -> None:
        op, text = self._op, self.text
        entry = self._opening()
        if is_heading(entry[0]):
            named = self._context.labels("log_source")
            entry += [f"- {remark}" for remark in op.remarks if remark.startswith(named)]
            changes = list(filter(self._shows, changes))
            entry += self._list("log_created", [each.path for each in changes if each.before is None])
            entry += self._list("log_updated", [each.path for each in changes if each.before is not None])
        op.write_aside(self._path, lines.put(text, self._place(is_heading(entry[0])), _key(op.kind, op.title), entry))

    def _shows(self, change: Change) -> bool:
        """The owner's page has so far only been marked as due."""
        if change.after is None or self._context.store.kind_of(change.path) == "part":
            return False
        return not is_their_ledger(self._context.ledger(change.path)) or _cited_ids(change.before) != _cited_ids(
            change.after
        )

    def _place(self, has_headings: bool) -> int:
        text = self.text
        if self._is_newest_first and (first := self._entries[0].start()):
            return end_of_last_line(text[:first]) if has_headings else lines.end_of_line_before(text, first)
        return end_of_last_line(text)

    def _opening(self) -> list[str]:
        shapes = Counter((each["after"], each["joint"]) for each in self._entries)
        model = next(
            (each for each in self._entries if (each["after"], each["joint"]) == shapes.most_common(1)[0][0]),
            _ENTRY.match(_USUAL),
        )
        assert model is not None
        now, title = datetime.now(), markup.text(self._op.title)
        when = now.strftime(
            f"%Y{model['dash']}%m{model['dash']}%d" + (f"{model['time'][0]}%H:%M" if model["time"] else "")
        )
        kind = next((e["kind"] for e in self._entries if (e["kind"] or "").lower() == self._op.kind), self._op.kind)
        # What follows their date may open a link or a quotation.
        start = model["lead"] + when + (model["after"] if model["kind"] else model["after"].rstrip('[(`“"'))
        if is_heading(start) and not (model["kind"] or model["rest"]):
            return [start.rstrip(), f"- {kind}: {title}"]
        line = f"{start}{kind}{model['joint'] or ': '}{title}"
        return [f"{line} |" if line.startswith("|") else line]

    def _name(self, path: str) -> str:
        stem = path.rsplit("/", 1)[-1].removesuffix(".md")
        return (
            lines.link(self._context.catalog, self._style, path, stem, self._path)
            if self._style
            else markup.code_span(path)
        )

    def _list(self, label: str, paths: list[str]) -> list[str]:
        more = f" (+{len(paths) - _MAX_NAMED})" if paths[_MAX_NAMED:] else ""
        return (
            [f"- {self._context.labels(label)} {', '.join(map(self._name, paths[:_MAX_NAMED]))}{more}"] if paths else []
        )

    def note_passages(self, changes: list[Change]) -> None:
        """They are written after their sources were logged, and join those entries."""
        store, label = self._context.store, f"- {self._context.labels('log_updated')} "
        for change in (each for each in changes if is_their_ledger(self._context.ledger(each.path))):
            for source in filter(None, map(store.source, sorted(_cited_ids(change.after) - _cited_ids(change.before)))):
                for run in self.entries_for(_key("ingest", shorten(credit.short_title(source.origin), 120)))[:1]:
                    *first, last = run.lines
                    name = self._name(change.path)
                    if is_heading(run.lines[0]) and name not in last:
                        end = [f"{last}, {name}"] if last.startswith(label) else [last, label + name]
                        self._op.write_aside(self._path, lines.replaced(self.text, run, [*first, *end]))
