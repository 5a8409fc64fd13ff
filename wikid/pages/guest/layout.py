"""Passages in the owner's page: callouts between their lines, which come out again without a trace.

Each goes in at the end of a line, with line breaks before it and none after. So the owner's text is the note without
those stretches, whatever its line ends and however it ends. To `ManagedNote`, the passages are one region, in which a
heading stands for each one's place.
"""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from wikid.digests import digest
from wikid.pages import ledger_comments
from wikid.pages.ledger import Ledger
from wikid.text.labels import catalogue
from wikid.vault import links

ROW = "passages"  # in the ledger of such a page
AT_THE_END = "000000"
_BREAKS = r"((?:\r?\n){0,2})"
_PASSAGE = re.compile(
    rf"{_BREAKS}^(>[^\r\n]*?) ?<!-- wikid:passage ([0-9a-f]{{6}}) -->([^\r\n]*)((?:\r?\n>(?!.*<!-- wikid:)[^\r\n]*)*)",
    re.MULTILINE,
)
_LEDGER = re.compile(
    rf"{_BREAKS}^<!-- wikid:ledger \{{.*\}} -->\s*<!-- wikid:rows\r?\n(?:(?!.*<!--).*\n)*?-->", re.MULTILINE
)
_SIGNS = re.compile(rf"^>.*<!-- wikid:passage |^<!-- wikid:rows.*\n(?:(?!-->).*\n)*?\+{ROW} ", re.MULTILINE)
_PLACE = re.compile(r"^## passage ([0-9a-f]{6})$", re.MULTILINE)
_HEADING = re.compile(r"^\ufeff?#{1,6}[ \t]", re.MULTILINE)
_HIDDEN = re.compile(r"%%.*?%%", re.DOTALL)
_RULE = re.compile(r"\n[ \t]*\r?\n(?:-{3,}|\*{3,}|_{3,})[ \t]*\Z")


@dataclass(frozen=True)
class Section:
    """The owner's text from one heading to the next, and the place for a passage at its end."""

    place: str
    text: str
    end: int  # in the owner's text


@dataclass(frozen=True)
class _Passage:
    at: int  # in the owner's text
    breaks: str
    title: str
    markdown: str = ""


def are_in(text: str) -> bool:
    return "<!-- wikid:" in text and _SIGNS.search(text) is not None


def is_their_ledger(ledger: Ledger | None) -> bool:
    return ledger is not None and bool(ledger.tagged(ROW))


def heading_of(place: str) -> str:
    """Its text, as prose has it."""
    return f"passage {place}"


def is_a_place(piece: str) -> bool:
    return _PLACE.fullmatch(piece) is not None


def line_break(text: str) -> str:
    return "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"


def end_of_last_line(text: str) -> int:
    """Of the last one that is not blank."""
    end = len(text.rstrip())
    return end + len(re.split(r"[\r\n]", text[end:])[0])


class Passages:
    def __init__(self, text: str) -> None:
        self.title = ""  # for new ones
        self.comments = ledger_comments.take_from(text.replace("\r\n", "\n"))
        self._break = line_break(text)
        self._standing: dict[str, _Passage] = {}
        self.own_text = self._take_from(self._without_ledger(text))

    def _without_ledger(self, text: str) -> str:
        if self.comments.is_tidy and (found := list(_LEDGER.finditer(text))):
            return text[: found[-1].start()] + text[found[-1].end() :]
        return ledger_comments.take_from(text).rest

    def _take_from(self, text: str) -> str:
        own, position = "", 0
        for found in _PASSAGE.finditer(text):
            breaks, title, place, typed, lines = found.groups()
            if place not in self._standing:  # a copy of one is the person's
                own += text[position : found.start()]
                markdown = re.sub(r"(?m)^> ?", "", lines.replace("\r\n", "\n")).strip("\n")
                self._standing[place] = _Passage(len(own), breaks, title + typed, markdown)
                position = found.end()
        return own + text[position:]

    @property
    def region(self) -> str:
        return "\n\n".join(f"## {heading_of(place)}\n\n{each.markdown}" for place, each in self._standing.items())

    @property
    def sections(self) -> list[Section]:
        """A passage keeps its place when its heading is reworded, or when a person moves it."""
        text = self.own_text
        visible = _HIDDEN.sub(lambda comment: links.blank(comment[0]), links.masked(text))
        starts = sorted({0, *(heading.start() for heading in _HEADING.finditer(visible))})
        found: list[Section] = []
        for start, stop in pairwise([*starts, len(text)]):
            end = start + end_of_last_line(text[start:stop])
            if rule := _RULE.search(text[start:end]):
                end = start + end_of_last_line(text[start : start + rule.start()])
            inside = [place for place, each in self._standing.items() if start < each.at <= stop]
            place = digest(text[start:stop].partition("\n")[0].strip(), length=6)
            while place in self._standing or any(place == each.place for each in found):
                place = digest(place, length=6)
            if inside or visible[start:end].strip("\0 \r\n\ufeff"):
                found += [Section(name, "" if n else text[start:end], end) for n, name in enumerate(inside or [place])]
        return found

    def with_region(self, region: str, ledger: str = "") -> str:
        """Without a `ledger`, what is left in the region is a person's, and is no longer marked as wikid's."""
        _, *parts = _PLACE.split(f"## {heading_of(AT_THE_END)}\n{region}")
        wanted = {place: "" for place, each in self._standing.items() if not _has_our_title(each)}
        for place, markdown in zip(parts[::2], parts[1::2], strict=True):
            if markdown.strip():
                wanted[place] = "\n\n".join(filter(None, (wanted.get(place), markdown.strip("\n"))))
        ends = {each.place: each.end for each in self.sections}
        new = _Passage(end_of_last_line(self.own_text), self._break * 2, f"> [!note] {self.title}")
        placed = {place: self._standing.get(place) or replace(new, at=ends.get(place, new.at)) for place in wanted}
        text = self.own_text
        for place in reversed(sorted(placed, key=lambda place: placed[place].at)):  # noqa: C413 (ties keep their order)
            each = placed[place]
            title = f"{each.title} <!-- wikid:passage {place} -->" if ledger else each.title
            lines = [f"> {line}" if line else ">" for line in f"\n{wanted[place]}".split("\n")] if wanted[place] else []
            text = text[: each.at] + each.breaks + self._break.join([title, *lines]) + text[each.at :]
        end = end_of_last_line(text)
        return text[:end] + f"\n\n{ledger}".replace("\n", self._break) + text[end:] if ledger else text


def _has_our_title(passage: _Passage) -> bool:
    return passage.title.partition("]")[2].strip("+- ") in catalogue()["passage_title"].values()
