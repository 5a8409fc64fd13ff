"""From the paragraphs and items of the distilled note, as wikid wrote them or a person typed them, to rules."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, cast, get_args

from wikid.config import RESERVED_TYPES
from wikid.schema.rules import RECORDS, Asked, Fact, Holds, PageList, Property, Rules, Section, Tags, TypeRules
from wikid.text import labels
from wikid.text.words import fold
from wikid.vault import layout, markup

PLACES = ("index", "log", "overview", "sources")
ANY_TAG = "*"
# wikid reads these back from its pages, so a schema cannot give them another meaning.
OWN_PROPERTIES = ("type", "title", "aliases", "tags", "created", "updated", "compiler", "focus")
_PARTS = ("guidance", "general", "tags", "every_page", "cannot", "unused", "properties", "sections")
_NAME = re.compile(r"[^\W\d][\w -]{0,39}")
_BULLET = re.compile(r"^(?:[-*+]|\d+[.)]) +")
NEXT_ITEM = re.compile(r"\n[ \t]*(?=(?:[-*+]|\d+[.)]) )")
_ENTRY = re.compile(r"(?:`([^`]+)`|\*\*(.+?)[:：]?\*\*|([^:：]+))\s*[:：—–-]?\s*(.*)")
_VALUE = re.compile(r"`([^`]*)`\s*[:：—–-]?\s*(.*)")
_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")


class Line(NamedTuple):
    markdown: str
    is_theirs: bool


class _Entry(NamedTuple):
    """`name`: `value` remark. A person may leave the backticks out."""

    line: Line
    name: str
    value: str
    remark: str
    rest: str  # all that follows the name

    @classmethod
    def of(cls, line: Line) -> "_Entry":
        found = _ENTRY.fullmatch(_BULLET.sub("", line.markdown))
        name, rest = (found[1] or found[2] or found[3], found[4]) if found else ("", "")
        value, remark = quoted.groups() if (quoted := _VALUE.fullmatch(rest)) else (rest, "")
        return cls(line, *(markup.plain(each).strip() for each in (name, value, remark, rest)))


@dataclass
class _Part:
    name: str  # one of _PARTS, or `type`
    page_type: str = ""
    lines: list[Line] = field(default_factory=list)


def is_a_tag(text: str) -> bool:
    return re.fullmatch(r"[\w-]{1,40}(/[\w-]{1,40}){0,3}", text) is not None and not text.isdigit()


def read(lines: Iterable[Line]) -> Rules:
    return _Reader(list(_parts(lines))).rules()


@cache
def _headings() -> dict[str, str]:
    """In every language, since that setting may have changed since the note was written."""
    known = labels.catalogue()
    return {fold(title): name for name in (*_PARTS, "type") for title in known[f"schema_{name}"].values()}


def _parts(lines: Iterable[Line]) -> Iterator[_Part]:
    part, page_type = _Part("guidance"), ""
    for line in lines:
        text = " ".join(line.markdown.split())
        if not (heading := re.fullmatch(r"#{1,6} (.*)", text)):
            part.lines += [line._replace(markdown=text)] if text and not text.startswith("> [!") else []
            continue
        yield part
        title, _, rest = heading[1].replace("：", ":").partition(":")
        name = _headings().get(fold(title.strip()), "guidance")
        if name not in ("properties", "sections"):
            page_type = markup.plain(rest).strip(" `") if name == "type" else ""
        part = _Part(name, page_type)
    yield part


class _Reader:
    def __init__(self, parts: list[_Part]) -> None:
        self._parts = parts
        self._unreadable: list[str] = []

    def rules(self) -> Rules:
        names = dict.fromkeys(part.page_type for part in self._parts if part.name == "type")
        types = list(filter(None, map(self._type, names)))
        records = {kind.holds: kind for kind in reversed(types) if kind.holds in RECORDS}
        self._unreadable += [kind.name for kind in types if records.get(kind.holds, kind) is not kind]
        general = self._settings(self._entries("general"), (*PLACES, "file names", "language"))
        values = {name: entry.value for name, entry in general.items()}
        if values.get("file names", "title") not in ("title", "slug"):
            self._reject(general["file names"])
        properties, tags = self._properties([*self._entries("every_page"), *self._entries("properties")]), self._tags()
        for entry in self._entries("sections"):  # under no type
            self._reject(entry)
        guidance = sorted(self._lines("guidance"), key=lambda line: not line.is_theirs)
        return Rules(
            guidance=tuple(map(_words, guidance)),
            types={kind.name: kind for kind in types if kind.holds not in RECORDS},
            source=records.get("source", Rules.source),
            answer=records.get("answer", Rules.answer),
            comparison=records.get("comparison") or records.get("answer", Rules.comparison),
            properties=properties,
            tags=tags,
            has_slugs=values.get("file names") == "slug",
            language=values.get("language", ""),
            places={name: path for name in PLACES if (path := self._place(general.get(name)))},
            cannot=tuple(map(_words, self._lines("cannot"))),
            unreadable=tuple(self._unreadable),
        )

    def _lines(self, name: str, page_type: str = "") -> list[Line]:
        return [line for part in self._parts if (part.name, part.page_type) == (name, page_type) for line in part.lines]

    def _entries(self, name: str, page_type: str = "") -> list[_Entry]:
        """One for each name. Where a person has added a second, theirs counts."""
        found: dict[str, _Entry] = {}
        for entry in map(_Entry.of, self._lines(name, page_type)):
            if entry.line.is_theirs or fold(entry.name) not in found:
                found[fold(entry.name)] = entry
        return list(found.values())

    def _reject(self, entry: _Entry) -> None:
        self._unreadable.append(_words(entry.line).replace("`", ""))

    def _settings(self, entries: list[_Entry], known: tuple[str, ...]) -> dict[str, _Entry]:
        for entry in entries:
            if fold(entry.name) not in known:
                self._reject(entry)
        return {fold(entry.name): entry for entry in entries}

    def _place(self, entry: _Entry | None) -> str:
        if entry is None:
            return ""
        path = entry.value.removeprefix("./").strip("/")
        if all(part == layout.file_stem(part) for part in path.removesuffix(".md").split("/")):
            return path
        self._reject(entry)
        return ""

    def _type(self, name: str) -> TypeRules | None:
        said = self._settings(self._entries("type", name), ("folder", "holds"))
        holds, description = (fold(said["holds"].value), said["holds"].remark) if "holds" in said else ("thing", "")
        if holds not in get_args(Holds):
            holds, description = "thing", said["holds"].rest
        usual = RECORDS[holds].folder if holds in RECORDS else ""
        if not _NAME.fullmatch(name) or (fold(name) in RESERVED_TYPES and fold(name) != holds):
            self._unreadable.append(name)
            return None
        folder = layout.page_folder(said["folder"].value, usual) if "folder" in said else ""
        if "folder" in said and not folder:
            self._reject(said["folder"])
        folder = folder or usual or layout.page_folder(name) or f"{layout.WIKI}/entities"
        sections, lists = self._sections(self._entries("sections", name))
        properties = self._properties(self._entries("properties", name))
        return TypeRules(name, folder, cast(Holds, holds), description, properties, sections, lists)

    def _sections(self, entries: list[_Entry]) -> tuple[tuple[Section, ...], dict[PageList, str]]:
        sections: list[Section] = []
        lists: dict[PageList, str] = {}
        for entry in entries:
            placeholder = _PLACEHOLDER.fullmatch(entry.value)
            if not entry.name or (
                placeholder and (placeholder[1] not in get_args(PageList) or placeholder[1] in lists)
            ):
                self._reject(entry)
            elif placeholder:
                lists[cast(PageList, placeholder[1])] = entry.name
            else:
                sections.append(Section(entry.name, entry.rest))
        return tuple(sections), lists

    def _properties(self, entries: list[_Entry]) -> tuple[Property, ...]:
        found = []
        for entry in entries:
            if each := _property(entry):
                found.append(each)
            else:
                self._reject(entry)
        return tuple(found)

    def _tags(self) -> Tags:
        known, advice = {}, []
        for entry in map(_Entry.of, self._lines("tags")):
            tag = entry.name.removeprefix("#")
            if _BULLET.match(entry.line.markdown) and (tag == ANY_TAG or is_a_tag(tag)):
                known[tag] = entry.rest
            else:
                advice.append(_words(entry.line))
        is_open = known.pop(ANY_TAG, None) is not None
        return Tags(known, is_open, " ".join(advice))


def _property(entry: _Entry) -> Property | None:
    if not _NAME.fullmatch(entry.name) or fold(entry.name) in OWN_PROPERTIES or not entry.value:
        return None
    if placeholder := _PLACEHOLDER.fullmatch(entry.value):
        is_known = placeholder[1] in (*get_args(Fact), *get_args(Asked)) and placeholder[1] != "choice"
        return Property(entry.name, cast(Fact, placeholder[1]), (), entry.remark) if is_known else None
    options = tuple(filter(None, map(str.strip, entry.value.split("|"))))
    return Property(entry.name, "choice" if options[1:] else "fixed", options, entry.remark) if options else None


def _words(line: Line) -> str:
    return markup.plain(_BULLET.sub("", line.markdown))
