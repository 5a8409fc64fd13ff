"""Collects a document's units, and leaves out what is not its content.

Text is first cut by the same rules in every language. That cut is the source's identity, so a change to the rules
raises the EDITION. Once the whole text is there to show its language, it is cut again by the rules of that language.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from wikid.claims import Document, Unit, UnitKind
from wikid.sources.readers.backmatter import BackMatter
from wikid.sources.readers.paragraphs import Paragraph, ink, links_in
from wikid.sources.readers.typography import typeset
from wikid.text import languages
from wikid.text.languages import Language
from wikid.text.tidy import INVISIBLE, PAYLOAD, tidy

_Links = Sequence[tuple[str, str]]


class _Heading(NamedTuple):
    text: str
    level: int


def _seen(text: str) -> str:
    return tidy(typeset(text))


def language_of(units: Sequence[Unit]) -> str:
    """Code, tables and rows of data show no language."""
    return languages.detect(" ".join(u.text for u in units if u.kind in ("sentence", "list") and not u.data))


class Builder:
    """Set `locator` or `speaker`, and the units added next carry them."""

    def __init__(self) -> None:
        self.units: list[Unit] = []
        self.attachments: list[str] = []
        self.hidden: list[str] = []
        self.first_heading = ""
        self.author = self.url = ""  # as the text itself gives them
        self.locator = ""
        self.speaker = ""
        self.back_matter = BackMatter()
        self._blocks: list[_Heading | Paragraph | Unit] = []
        self._heading = ""
        self._above: list[_Heading] = []  # those around the current heading that have no text of their own
        self._paragraph = 0
        self._latest = ""  # the last text that is no figure's

    @property
    def introduces(self) -> bool:
        """Whether the text so far ends by announcing what follows."""
        return self._latest.endswith((":", "："))

    def would_be_the_title(self, heading_level: int) -> bool:
        return heading_level == 1 and not self._latest and not self.first_heading

    def document(self, title: str, *, url: str = "", author: str = "", published: str = "") -> Document:
        language = language_of(self.units)
        units = first_cut = tuple(self.units)
        if language not in ("", languages.DEFAULT, languages.UNLISTED):
            units = tuple(self._units_in(languages.get(language)))
        attachments = tuple(dict.fromkeys(self.attachments))
        document = Document(
            _seen(title), units, url or self.url, _seen(author or self.author), published, attachments=attachments
        )
        identity_units = first_cut if first_cut != units else ()
        return replace(document, language=language, identity_units=identity_units, hidden=tuple(self.hidden))

    def part(self, heading: str) -> None:
        """Start afresh, as a slide, a chapter or a message does."""
        self.back_matter = BackMatter()
        self._blocks.append(_Heading("", 0))
        self._heading = _seen(heading)
        self._above = []

    def heading(self, text: str, level: int = 2) -> None:
        text = _seen(text)
        if self.would_be_the_title(level):
            self.first_heading = text
        else:
            self.back_matter.see_heading(text, level)
            bare = [last for last in self._blocks[-1:] if isinstance(last, _Heading) and last.text]
            # The first level is most often the title again.
            self._above = [each for each in (*self._above, *bare) if 1 < each.level < level]
            self._blocks.append(_Heading(text, level))
        self._heading = text or self._heading

    def prose(self, text: str, links: _Links = (), bold: Sequence[str] = (), sites: _Links = ()) -> None:
        self._paragraph += 1
        text = _seen(text)
        if not self.back_matter.drops(text):
            # A link is placed by its words, and must not lend its site to another sentence that has them too.
            placed = tuple(site for site in sites if text.count(site[0]) == 1)
            whole = replace(self._unit(text), links=tuple(links), bold=tuple(bold), sites=placed)
            self._add_paragraph(Paragraph(whole))

    def passage(self, pieces: Sequence[tuple[str, str]]) -> None:
        """A paragraph in (locator, text) pieces, as lines or captions. A sentence is located where it starts."""
        self._paragraph += 1
        text = _seen(" ".join(piece for _, piece in pieces))
        if self.back_matter.drops(text):
            return
        ends = list(accumulate(ink(_seen(piece)) for _, piece in pieces))
        self._add_paragraph(Paragraph(self._unit(text), [locator for locator, _ in pieces], ends))

    def code(self, text: str, language: str = "") -> None:
        lines = PAYLOAD.sub("", INVISIBLE.sub("", text)).split("\n")
        self._exhibit("\n".join(map(str.rstrip, lines)).strip("\n"), "code", language)

    def math(self, tex: str) -> None:
        self._exhibit(INVISIBLE.sub("", tex).strip(), "math")

    def table(self, rows: Iterable[Sequence[str]]) -> None:
        cells = [row for row in ([_seen(cell) for cell in row] for row in rows) if any(row)]
        if len(cells) == 1:
            self.prose("; ".join(filter(None, cells[0])))
        else:
            self._exhibit("\n".join("\t".join(row) for row in cells), "table")

    def items(self, lines: Sequence[str], links: _Links = ()) -> None:
        """A list that only makes sense whole. Each line has its indent and marker."""
        self._exhibit("\n".join(lines), "list", links=links)

    def figure(self, target: str, caption: str = "") -> None:
        self._exhibit(_seen(caption) or target.rsplit("/", 1)[-1], "figure", target)

    def row(self, text: str) -> None:
        """A record of a data file: searchable, and never compiled."""
        self._paragraph += 1
        if text := _seen(text):
            self.units.append(Unit(text, heading=self._heading, paragraph=self._paragraph, data=True))
            self._blocks.append(self.units[-1])

    def _unit(self, text: str, kind: UnitKind = "sentence", info: str = "") -> Unit:
        above = self._above[-1].text if self._above else ""
        return Unit(text, kind, self._heading, self._paragraph, self.locator, info, self.speaker, above=above)

    def _add_paragraph(self, paragraph: Paragraph) -> None:
        self._blocks.append(paragraph)
        for sentence, locator in paragraph.located_sentences(languages.DEFAULT):
            self.locator = locator
            if unit := paragraph.unit(sentence, locator):
                self.units.append(unit)
                self._latest = sentence

    def _exhibit(self, text: str, kind: UnitKind, info: str = "", links: _Links = ()) -> None:
        self._paragraph += 1
        if text:
            self.units.append(replace(self._unit(text, kind, info), links=links_in(text, links)))
            self._blocks.append(self.units[-1])
            if kind != "figure":
                self._latest = text

    def _units_in(self, language: Language) -> Iterator[Unit]:
        """Back matter that only this language shows becomes data: it is searched, but not compiled."""
        back_matter = BackMatter(language)
        for block in self._blocks:
            if isinstance(block, _Heading):
                back_matter.see_heading(block.text, block.level)
            elif isinstance(block, Unit):
                yield replace(block, data=True) if block.kind == "list" and back_matter.drops(block.text) else block
            else:
                is_back_matter = back_matter.drops(block.whole.text)
                for sentence, locator in block.located_sentences(language.code):
                    if unit := block.unit(sentence, locator):
                        yield replace(unit, data=is_back_matter)
