"""Collects a document's units, and leaves out what is not its content."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from sentencex import segment

from wikid.claims import Unit, UnitKind
from wikid.words import CJK

_BACK_MATTER = re.compile(
    r"(\d+\.? )?(references?|bibliography|works cited|citations|footnotes|endnotes|external links|see also"
    r"|further reading|related (articles|posts|content)|(table of )?contents|navigation( menu)?|share this"
    r"|参考文献|參考文獻|参考资料|參考資料|參考來源|外部链接|外部連結|参见|參見|相關條目|脚注|腳註|注釈|註釋|出典|関連項目"
    r"|外部リンク|目次|目录|bibliografia|collegamenti esterni|voci correlate|referências|ligações externas|ver também)",
    re.IGNORECASE,
)
_PAYLOAD = re.compile(r"data:[\w/+.-]+;base64,[\w+/=]+|(?<![\w+/])(?=[\w+/]{0,200}\d)[A-Za-z0-9+/]{200,}={0,2}")
_INVISIBLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f\u00ad\u200b\u2060\ufeff\ud800-\udfff]")
_CJK_OR_MARK = f"[{CJK}\u3000-\u303f\uff00-\uffef]"
_CJK_GAP = re.compile(f"(?<={_CJK_OR_MARK})(?<![\uac00-\ud7af]) (?={_CJK_OR_MARK})")
_UNSPLITTABLE = re.compile(r"`[^`]+`|\$[^$\s][^$]*(?<!\s)\$(?!\d)")
_AFTER_CJK_STOP = re.compile(r"(?<=[。！？])(?![」』”）)。！？])")
_MAX_SENTENCE = 1200  # characters; text with no punctuation is cut at a space


def tidy(text: str) -> str:
    """One line, composed, without payloads, invisible characters or the spaces that clippers put around CJK links."""
    text = " ".join(_PAYLOAD.sub("", _INVISIBLE.sub("", text)).split())
    return text if text.isascii() else _CJK_GAP.sub("", unicodedata.normalize("NFC", text))


def sentences(text: str) -> list[str]:
    shielded = _UNSPLITTABLE.sub(lambda match: "X" * len(match[0]), text)
    found, position = [], 0
    for piece in (part for whole in segment("en", shielded) for part in _AFTER_CJK_STOP.split(whole)):
        start = shielded.find(piece, position)
        end = start + len(piece)
        while end - position > _MAX_SENTENCE:
            space = text.rfind(" ", position + 1, position + _MAX_SENTENCE // 2)
            cut = space if space > 0 else position + _MAX_SENTENCE // 2
            found.append(text[position:cut].strip())
            position = cut
        if start >= 0:
            found.append(text[position:end].strip())
            position = end
    return [sentence for sentence in (*found, text[position:].strip()) if sentence]


class Builder:
    """Set `locator`, `speaker` or `data`, and the units added next carry them."""

    def __init__(self) -> None:
        self.units: list[Unit] = []
        self.attachments: list[str] = []
        self.first_heading = ""
        self.locator = ""
        self.speaker = ""
        self.data = False
        self._heading = ""
        self._paragraph = 0
        self._skipping_below = 0  # the level of a back-matter heading, while under it

    def heading(self, text: str, level: int = 2) -> None:
        text = tidy(text)
        if self._skipping_below and level > self._skipping_below:
            return
        self._skipping_below = level if _BACK_MATTER.fullmatch(text.rstrip(":：")) else 0
        if level == 1 and not self.units and not self.first_heading:
            self.first_heading = text
        self._heading = text or self._heading

    def prose(self, text: str, links: Sequence[tuple[str, str]] = (), bold: Sequence[str] = ()) -> None:
        self._paragraph += 1
        for sentence in sentences(tidy(text)):
            if any(character.isalnum() for character in sentence):
                self._add(sentence, "sentence", "", links, bold)

    def code(self, text: str, language: str = "") -> None:
        self._exhibit(_PAYLOAD.sub("", _INVISIBLE.sub("", text)).strip("\n").rstrip(), "code", language)

    def math(self, tex: str) -> None:
        self._exhibit(_INVISIBLE.sub("", tex).strip(), "math")

    def table(self, rows: Iterable[Sequence[str]]) -> None:
        cells = [row for row in ([tidy(cell) for cell in row] for row in rows) if any(row)]
        if len(cells) > 1:
            self._exhibit("\n".join("\t".join(row) for row in cells), "table")

    def items(self, lines: Sequence[str], links: Sequence[tuple[str, str]] = ()) -> None:
        """A list that only makes sense whole. Each line has its indent and marker."""
        self._exhibit("\n".join(lines), "list", links=links)

    def figure(self, target: str, caption: str = "") -> None:
        self.attachments.append(target)
        self._exhibit(tidy(caption) or target.rsplit("/", 1)[-1], "figure", target)

    def _exhibit(self, text: str, kind: UnitKind, info: str = "", links: Sequence[tuple[str, str]] = ()) -> None:
        self._paragraph += 1
        if text:
            self._add(text, kind, info, links, ())

    def _add(self, text: str, kind: UnitKind, info: str, links: Sequence[tuple[str, str]], bold: Sequence[str]) -> None:
        if self._skipping_below:
            return
        own_links = tuple(dict.fromkeys(link for link in links if link[0] in text))
        own_bold = tuple(words for words in bold if words in text)
        place = (self._heading, self._paragraph, self.locator)
        self.units.append(Unit(text, kind, *place, info, self.speaker, own_links, own_bold, self.data))
