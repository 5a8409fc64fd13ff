"""The owner's index gains a line for each page that wikid makes, written like the lines beside it."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from wikid.digests import digest
from wikid.knowledge.page_queries import Listed
from wikid.pages.context import PageContext
from wikid.pages.guest import consent, lines
from wikid.pages.guest.cited import is_of_summaries
from wikid.pages.guest.layout import end_of_last_line
from wikid.text.words import fold, name_key
from wikid.vault import links, markup
from wikid.vault.links import Link
from wikid.vault.writer import Operation

_KEPT = "index kept"  # its path, for when the consent is taken back
_OWED = "index lines owed"  # ids of the pages that were made while it was missing
_HEADING_KEY = digest("heading", length=8)
_LINE = re.compile(r"^[^\r\n]*", re.MULTILINE)
_HEADING = re.compile(r"(#{1,6}) +(.*)")
_BULLET = re.compile(r"(?:[-*+]|\d+[.)]) +|\|")
_JOINT = re.compile(r"\s*(?:::|--|[—–:：·→|-])\s*|\s*[(（]")
_NOTE = re.compile(r"\s*[(（](?:(?P<day>\d{4}-\d\d-\d\d)|(?P<count>\d+) ?[^\d()（）]{1,20})[)）]$")
_BRACKETS = {"(": ")", "（": "）"}


@dataclass(frozen=True)
class _Entry:
    page: str
    bullet: str
    link: Link
    after: str  # the rest of its line
    start: int
    is_ours: bool


@dataclass
class _Section:
    heading: str
    level: int
    end: int  # of its last entry, or else of its heading
    entries: list[_Entry] = field(default_factory=list)


def is_behind(context: PageContext) -> bool:
    """It has returned, and pages were made in its absence."""
    path = consent.kept(context, "index") if context.store.db.get(_OWED, list[str], []) else None
    return path is not None and consent.can_add_to(context, path)


def update(context: PageContext, op: Operation, *, is_taking_over: bool) -> bool:
    """Says whether the owner's index is the one that is kept. It may be taking over from one of wikid's own."""
    db, path = context.store.db, consent.kept(context, "index")
    before = db.get(_KEPT, str, "")
    if before not in ("", path) and context.catalog.note(before) and consent.can_add_to(context, before):
        text = op.read(before) or ""
        op.write_aside(before, lines.without(text, lines.runs(text)))
    if before != (path or ""):
        db.put(_KEPT, path or "")
    # Only a new page gets a line, so one that the owner removed stays away.
    owed = db.get(_OWED, list[str], [])
    new = [change.path for change in op.changes() if change.before is None]
    if path is None and consent.named(context, "index"):
        db.put(_OWED, [*owed, *(ledger.id for ledger in map(context.ledger, new) if ledger and ledger.id)])
        return True
    if path is None or not consent.can_add_to(context, path):
        return False
    if owed:
        new += filter(None, map(context.store.page_with_id, owed))
        db.put(_OWED, [])
    if is_taking_over:
        new = [each.path for each in context.store.listed()]
    op.write_aside(path, _Index(context, path, op.read(path) or "").updated(new, {each.path for each in op.changes()}))
    return True


class _Index:
    def __init__(self, context: PageContext, path: str, text: str) -> None:
        self._context = context
        self._path = path
        self._text = text

    def updated(self, new: Iterable[str], changed: set[str]) -> str:
        for run in reversed(list(lines.runs(self._text))):
            if run.key != _HEADING_KEY:
                self._follow(run, changed)
        for page in filter(self._is_ours, new):
            self._add(page)
        if _HEADING_KEY in self._text:
            used = {section.heading for section in self._sections() if section.entries}
            ours = (run for run in lines.runs(self._text) if run.key == _HEADING_KEY)
            self._text = lines.without(self._text, [run for run in ours if run.lines[0].lstrip("# ") not in used])
        return self._text

    def _is_ours(self, page: str) -> bool:
        """A note of claims gets no line: its source's page or summary has one."""
        ledger, store = self._context.ledger(page), self._context.store
        if ledger is None or not ledger.id or ledger.kind == "part" or store.listing(page) is None:
            return False
        return not (store.is_copy(page) or store.stale.summary_named_by(page) or store.is_guest(page))

    def _follow(self, run: lines.Run, changed: set[str]) -> None:
        context = self._context
        page = context.store.page_with_id(run.key)
        listed = context.store.listing(page) if page else None
        if listed is None:
            self._text = lines.without(self._text, [run])
        elif page in changed or page not in self._targets(run.lines[0]):
            sections = self._sections()
            home = next(
                (each for each in sections if any(e.start - 2 <= run.start <= e.start for e in each.entries)), None
            )
            self._text = lines.replaced(self._text, run, [self._line(listed, home, sections)])

    def _targets(self, line: str) -> list[str | None]:
        return [self._context.catalog.resolver.resolve(link.target, self._path) for link in links.scan(line)]

    def _sections(self) -> list[_Section]:
        text, visible = self._text, links.masked(self._text)
        firsts = {link.line: link for link in reversed(links.scan(text, visible))}
        sections = [_Section("", 0, 0)]
        for number, line in enumerate(_LINE.finditer(text), 1):
            section, link = sections[-1], firsts.get(number)
            if visible[line.start() : line.start() + 1] == "#" and (heading := _HEADING.fullmatch(line[0])):
                sections.append(_Section(lines.MARK.sub("", heading[2]).strip(), len(heading[1]), line.end()))
            elif link and not link.in_properties and (bullet := _BULLET.match(line[0])):
                page = self._context.catalog.resolver.resolve(link.target, self._path) or ""
                after, is_ours = text[link.end : line.end()].strip("*_").rstrip(), "<!-- wikid " in line[0]
                section.entries.append(_Entry(page, bullet[0], link, after, line.start(), is_ours))
                section.end = line.end()
            elif section.entries and line[0][:1] in (" ", "\t") and line[0].strip() and line.start() <= section.end + 2:
                section.end = line.end()
        return sections

    def _add(self, page: str) -> None:
        sections, listed, ledger = self._sections(), self._context.store.listing(page), self._context.ledger(page)
        if not (listed and ledger) or any(entry.page == page for each in sections for entry in each.entries):
            return
        title, home = self._heading_for(listed), self._home(listed, sections)
        if home is None:
            level = next((each.level for each in reversed(sections) if each.entries and each.level > 1), 2)
            self._text = lines.put(self._text, end_of_last_line(self._text), _HEADING_KEY, [f"{'#' * level} {title}"])
            home = self._sections()[-1]
        at = home.end
        names = [fold(entry.link.label or posixpath.basename(entry.link.target)) for entry in home.entries]
        later = [entry for entry, name in zip(home.entries, names, strict=True) if name > fold(listed.title)]
        if later and later[0].start and names == sorted(names):
            at = lines.end_of_line_before(self._text, later[0].start)
        self._text = lines.put(self._text, at, ledger.id, [self._line(listed, home, sections)])

    def _heading_for(self, listed: Listed) -> str:
        labels, key = self._context.labels, f"type_{listed.type}"
        return labels(key) if key in labels else markup.text(_folder(listed.path).capitalize())

    def _home(self, listed: Listed, sections: Sequence[_Section]) -> _Section | None:
        """The section with most pages of its folder, or else of its type, or else the one that is named for those."""
        store, is_a_source = self._context.store, self._context.store.kind_of(listed.path) == "source"

        def likeness(section: _Section) -> tuple[int, int, bool]:
            others = [each for entry in section.entries if (each := store.listing(entry.page))]
            summaries = [each for each in others if is_of_summaries(each.type) or is_of_summaries(_folder(each.path))]
            names = {name_key(name) for name in (_folder(listed.path), listed.type, self._heading_for(listed)) if name}
            return (
                sum(posixpath.dirname(each.path) == posixpath.dirname(listed.path) for each in others),
                len(summaries) if is_a_source else sum(each.type == listed.type != "" for each in others),
                name_key(section.heading) in names,
            )

        best = max(sections, key=likeness)
        return best if any(likeness(best)) else None

    def _line(self, listed: Listed, home: _Section | None, sections: Sequence[_Section]) -> str:
        theirs = [entry for section in sections for entry in section.entries if not entry.is_ours]
        near = [entry for entry in (home.entries if home else ()) if not entry.is_ours]
        # A new section has no head for a table.
        models = near or [entry for entry in theirs if entry.bullet != "|"]
        style = lines.link_style(entry.link for entry in models or theirs)
        link = lines.link(self._context.catalog, style, listed.path, listed.title, self._path)
        bullet, summary = _commonest((entry.bullet for entry in models), "- "), markup.text(listed.summary)
        if bullet == "|":
            cells = [markup.cell(link), markup.cell(summary), *[""] * len(models[0].after)]
            return "| " + " | ".join(cells[: max(1, models[0].after.count("|"))]) + " |"
        joints = (found[0] if (found := _JOINT.match(entry.after)) else "" for entry in models)
        joint = _commonest(joints, " — ")
        described = f"{joint}{summary}{_BRACKETS.get(joint.strip(), '')}" if joint and summary else ""
        return f"{bullet}{link}{described}{self._note(listed, models, theirs)}"

    def _note(self, listed: Listed, models: Sequence[_Entry], theirs: Sequence[_Entry]) -> str:
        """Where their lines end with a date or a count of sources in brackets."""
        notes = [note for entry in models if (note := _NOTE.search(entry.after))]
        if 2 * len(notes) <= len(models):
            return ""
        store = self._context.store
        if notes[0]["day"]:
            source = store.source_on(listed.path)
            day = source.origin.published[:10] if source else ""
            return notes[0][0].replace(notes[0]["day"], markup.text(day)) if day else ""
        count = len({source_id for source_id, _ in store.subjects_on(listed.path)})
        counted = [note for entry in (*models, *theirs) if (note := _NOTE.search(entry.after)) and note["count"]]
        alike = next((note for note in counted if (note["count"] == "1") == (count == 1)), notes[0])
        return alike[0].replace(alike["count"], str(count), 1) if count else ""


def _folder(path: str) -> str:
    return posixpath.basename(posixpath.dirname(path))


def _commonest(found: Iterable[str], default: str) -> str:
    return next((each for each, _ in Counter(found).most_common(1)), default)
