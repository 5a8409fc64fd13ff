"""Collects a document's units, and leaves out what is not its content."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

from wikid.claims import Document, Unit, UnitKind
from wikid.sources.readers.backmatter import BackMatter
from wikid.text.sentences import sentences
from wikid.text.tidy import INVISIBLE, PAYLOAD, tidy

_PAGE_MARK = re.compile(r": [\d–, -]+")  # what Wikipedia sets after a citation mark


class Builder:
    """Set `locator` or `speaker`, and the units added next carry them."""

    def __init__(self) -> None:
        self.units: list[Unit] = []
        self.attachments: list[str] = []
        self.first_heading = ""
        self.locator = ""
        self.speaker = ""
        self.back_matter = BackMatter()
        self._heading = ""
        self._paragraph = 0
        self._latest = ""  # the last text that is no figure's

    @property
    def introduces(self) -> bool:
        """Whether the text so far ends by announcing what follows."""
        return self._latest.endswith((":", "："))

    def document(self, title: str, *, url: str = "", author: str = "", published: str = "") -> Document:
        return Document(tidy(title), tuple(self.units), url, tidy(author), published, attachments=self.attached)

    @property
    def attached(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.attachments))

    def part(self, heading: str) -> None:
        """Start afresh, as a slide, a chapter or a message does."""
        self.back_matter = BackMatter()
        self._heading = tidy(heading)

    def heading(self, text: str, level: int = 2) -> None:
        text = tidy(text)
        if level == 1 and not self._latest and not self.first_heading:
            self.first_heading = text
        else:
            self.back_matter.see_heading(text, level)
        self._heading = text or self._heading

    def prose(self, text: str, links: Sequence[tuple[str, str]] = (), bold: Sequence[str] = ()) -> None:
        self._paragraph += 1
        text = tidy(text)
        if not self.back_matter.drops(text):
            for sentence in sentences(text):
                self._sentence(sentence, links, bold)

    def passage(self, pieces: Sequence[tuple[str, str]]) -> None:
        """A paragraph in (locator, text) pieces, as lines or captions. A sentence is located where it starts."""
        self._paragraph += 1
        text = tidy(" ".join(piece for _, piece in pieces))
        if self.back_matter.drops(text):
            return
        ends = list(accumulate(_ink(tidy(piece)) for _, piece in pieces))
        position = 0
        for sentence in sentences(text):
            self.locator = pieces[min(bisect_right(ends, position), len(pieces) - 1)][0]
            self._sentence(sentence, (), ())
            position += _ink(sentence)

    def code(self, text: str, language: str = "") -> None:
        lines = PAYLOAD.sub("", INVISIBLE.sub("", text)).split("\n")
        self._exhibit("\n".join(map(str.rstrip, lines)).strip("\n"), "code", language)

    def math(self, tex: str) -> None:
        self._exhibit(INVISIBLE.sub("", tex).strip(), "math")

    def table(self, rows: Iterable[Sequence[str]]) -> None:
        cells = [row for row in ([tidy(cell) for cell in row] for row in rows) if any(row)]
        if len(cells) == 1:
            self.prose("; ".join(filter(None, cells[0])))
        else:
            self._exhibit("\n".join("\t".join(row) for row in cells), "table")

    def items(self, lines: Sequence[str], links: Sequence[tuple[str, str]] = ()) -> None:
        """A list that only makes sense whole. Each line has its indent and marker."""
        self._exhibit("\n".join(lines), "list", links=links)

    def figure(self, target: str, caption: str = "") -> None:
        self._exhibit(tidy(caption) or target.rsplit("/", 1)[-1], "figure", target)

    def row(self, text: str) -> None:
        """A record of a data file: searchable, and never compiled."""
        self._paragraph += 1
        if text := tidy(text):
            self.units.append(Unit(text, heading=self._heading, paragraph=self._paragraph, data=True))

    def _sentence(self, text: str, links: Sequence[tuple[str, str]], bold: Sequence[str]) -> None:
        if any(map(str.isalnum, text)) and not _PAGE_MARK.fullmatch(text):
            self._add(text, "sentence", "", links, bold)

    def _exhibit(self, text: str, kind: UnitKind, info: str = "", links: Sequence[tuple[str, str]] = ()) -> None:
        self._paragraph += 1
        if text:
            self._add(text, kind, info, links, ())

    def _add(self, text: str, kind: UnitKind, info: str, links: Sequence[tuple[str, str]], bold: Sequence[str]) -> None:
        own_links = tuple(dict.fromkeys(link for link in links if link[0] in text))
        own_bold = tuple(words for words in bold if words in text)
        place = (self._heading, self._paragraph, self.locator)
        self.units.append(Unit(text, kind, *place, info, self.speaker, own_links, own_bold))
        if kind != "figure":
            self._latest = text


def _ink(text: str) -> int:
    """A length that joining and splitting at spaces leave alone."""
    return len(text) - text.count(" ")
