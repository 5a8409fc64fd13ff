"""Printed lines back to paragraphs, for the formats that mark none: plain text, PDF and scans."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wikid.sources.readers.builder import Builder
from wikid.text.words import has_cjk

_BULLET = re.compile(r"[-*•●▪◦‣–\uf0a7\uf0b7]\s+")
_NUMBERED = re.compile(r"(\d{1,2}[.)]|\[\d{1,3}\])\s")
_CLOSED = re.compile(r"[.!?:。！？：][\"'”’)）」]*$")
_FULL = 0.7  # of the column's width: a shorter line was ended on purpose
_NARROWEST = 25  # characters; narrower text is a list, not a column


class Printed(NamedTuple):
    """A line. An empty one ends a paragraph."""

    text: str
    locator: str = ""
    level: int = 0  # of a heading


def add_lines(builder: Builder, lines: Sequence[Printed]) -> None:
    lines = [line for number, line in enumerate(lines) if line.text or not _is_inside_sentence(lines, number)]
    widths = [_width(line.text) for line in lines]
    paragraph: list[Printed] = []
    for number, line in enumerate(lines):
        column = max(_NARROWEST, *widths[max(0, number - 3) : number + 2])
        if paragraph and not _continues(paragraph[-1], line, widths[number - 1] >= _FULL * column):
            _add_paragraph(builder, paragraph)
            paragraph = []
        if line.text:
            paragraph.append(line)
    if paragraph:
        _add_paragraph(builder, paragraph)


def printed(texts: Iterable[str], locator: str = "") -> list[Printed]:
    return [Printed(text.strip(), locator) for text in texts]


def _is_inside_sentence(lines: Sequence[Printed], gap: int) -> bool:
    """Double spacing and page breaks put an empty line where no paragraph ends."""
    if not 0 < gap < len(lines) - 1:
        return False
    above, below = lines[gap - 1].text, lines[gap + 1].text
    return len(above) > 2 * _NARROWEST and not _CLOSED.search(above) and below[:1].islower()


def _width(text: str) -> int:
    return len(text) * (2 if has_cjk(text[len(text) // 2 :][:3]) else 1)


def _continues(last: Printed, line: Printed, last_is_full: bool) -> bool:
    if not line.text or line.level != last.level or _BULLET.match(line.text):
        return False
    if _NUMBERED.match(line.text):
        return last_is_full and not _CLOSED.search(last.text) and line.text[0] != "[" and not _NUMBERED.match(last.text)
    is_paragraph = _width(last.text) > 200 and _CLOSED.search(last.text)  # never wrapped
    return (last_is_full and not is_paragraph) or line.text[0].islower() or last.text.endswith((",", "，", "、"))


def _add_paragraph(builder: Builder, lines: list[Printed]) -> None:
    first = lines[0]
    if first.level:
        builder.heading(" ".join(line.text for line in lines), first.level)
        return
    # Left in, "1." would pass for a sentence.
    marker = _BULLET.match(first.text) or (not builder.back_matter and _NUMBERED.match(first.text))
    opening = first.text[marker.end() :] if marker else first.text
    builder.passage([(first.locator, opening), *((line.locator, line.text) for line in lines[1:])])
