"""Take a purged source out of the log: its entries' details, its title, its pages' names and its claims."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from datetime import date

from wikid.claims import split_qualifier
from wikid.pages import log
from wikid.pages.context import PageContext
from wikid.pages.housekeeping import own_path
from wikid.text.labels import catalogue
from wikid.text.words import frozen_tokens
from wikid.vault import markup
from wikid.vault.writer import Operation

_ERASED = "…"
_LISTS = ("log_created", "log_updated", "log_removed")
_LABELS = ("log_source", "page_disagree", *_LISTS)
_MORE = re.compile(r" \(\+\d+\)$")


@dataclass
class _Line:
    text: str  # as it stands, with the lines that a formatter wrapped it into
    label: str = ""  # the key of its label, if it is one of wikid's remarks
    start: str = ""
    rest: str = ""

    @property
    def names(self) -> list[str]:
        return _MORE.sub("", self.rest).split(" · ") if self.label in _LISTS else []


@dataclass
class _Entry:
    heading: re.Match[str] | None  # None for what comes before the first
    lines: list[_Line] = field(default_factory=list)

    @property
    def sources(self) -> set[str]:
        named = {line.rest.strip("` ").replace("\u2060", "") for line in self.lines if line.label == "log_source"}
        is_titled_by_path = self.heading is not None and self.heading[2].lower() in ("forget", "reject")
        return named | {markup.plain(self.heading[3])} if self.heading and is_titled_by_path else named


def _entries(text: str) -> list[_Entry]:
    # The vault's language may have changed since an entry was written.
    labels = {
        words: key for key, by_language in catalogue().items() if key in _LABELS for words in by_language.values()
    }
    remark = re.compile(rf"([-*+] +({'|'.join(map(re.escape, labels))}):? )(.*)")
    entries = [_Entry(None)]
    for line in re.split(r"\n(?! +(?![-*+] )\S)", text):
        if heading := log.ENTRY.fullmatch(line.rstrip("\r")):
            entries.append(_Entry(heading))
        found = remark.fullmatch(" ".join(line.split()))
        entries[-1].lines.append(_Line(line, labels[found[2]], found[1], found[3]) if found else _Line(line))
    return entries


def _all_entries(context: PageContext) -> list[_Entry]:
    notes = (*log.older_notes(context), own_path(context.catalog, "log"))
    return [entry for path in notes for entry in _entries(context.catalog.read(path) or "")]


def sources_named(context: PageContext) -> set[str]:
    return {path for entry in _all_entries(context) for path in entry.sources} - {_ERASED}


def titles_of(context: PageContext, paths: Collection[str]) -> set[str]:
    """Under which the source with these paths was logged."""
    entries = _all_entries(context)
    return {markup.plain(each.heading[3]) for each in entries if each.heading and not each.sources.isdisjoint(paths)}


def erase(
    context: PageContext,
    op: Operation,
    paths: Collection[str],
    titles: Collection[str],
    is_its_name: Callable[[str], bool],
) -> None:
    """Once the operation has withdrawn the source, whose file has had these paths. Lines that people added stay."""
    current = own_path(context.catalog, "log")
    notes = {path: _entries(op.read(path) or log.blank(context)) for path in (*log.older_notes(context), current)}
    entries = [entry for each in notes.values() for entry in each]
    own = [entry for entry in entries if not entry.sources.isdisjoint(paths)]
    names = {name for entry in own for line in entry.lines for name in line.names}
    # A page may have had other names, which later entries gave it.
    names |= set(filter(is_its_name, {name for entry in entries for line in entry.lines for name in line.names}))
    names |= {markup.text(_stem(change.path)) for change in op.changes() if change.after is None}
    gone = {_words(name) for name in names if not context.catalog.resolver.named(f"{markup.plain(name)}.md")}
    gone |= {_words(each) for each in (*titles, *paths, *(entry.heading[3] for entry in own if entry.heading))}
    gone |= {_words(split_qualifier(name)[0]) for name in names if _words(name) in gone}
    gone.discard("")
    standing = {_words(cited.claim.text) for cited in context.store.all_claims()}
    for path, its_entries in notes.items():
        text = "\n".join(line for entry in its_entries for line in _erased(entry, entry in own, gone, standing))
        op.write(path, text + f"\n## [{date.today().isoformat()}] {op.kind} | {_ERASED}\n" * (path == current))


def _erased(entry: _Entry, is_own: bool, gone: set[str], standing: set[str]) -> Iterator[str]:
    lines = entry.lines
    if heading := entry.heading:
        may_name_it = not entry.sources and heading[2].lower() != "query" and _names_any(heading[3], gone)
        yield heading[0][: heading.start(3)] + _ERASED if is_own or may_name_it else lines[0].text
        lines = lines[1:]
    for line in lines:
        kept = [name for name in line.names if _words(name) not in gone]
        quotes_what_is_gone = line.label == "page_disagree" and not standing >= set(map(_words, line.rest.split("↔")))
        if line.label and (is_own or quotes_what_is_gone):
            continue
        if kept == line.names:
            yield line.text
        elif kept:
            yield line.start + " · ".join(kept)


def _names_any(title: str, gone: set[str]) -> bool:
    """A long title is cut short, so its last item may be the start of a name."""
    last = _words(title.rsplit("; ", 1)[-1]) if title.endswith("…") else ""
    return any(f" {name} " in f" {_words(title)} " or (last and name.startswith(last)) for name in gone)


def _stem(path: str) -> str:
    return path.rsplit("/", 1)[-1].removesuffix(".md")


def _words(text: str) -> str:
    return " ".join(frozen_tokens(markup.plain(text)))
