"""The marks with which a model says what a sentence rests on: [12, 40], [b], [12, b] and [a 12, 40]."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from wikid.pages.prose import Voice
from wikid.text.tidy import tidy
from wikid.vault import markup

_ITEM = r"(?:[ab]\b:? ?)?[1-9]\d{0,3}(?: ?[–-] ?[1-9]\d{0,3})?|[ab]"
_MARKS = re.compile(
    rf"(?P<marks>(?: ?\[(?:{_ITEM})(?: ?[,;，] ?(?:{_ITEM}))*\](?!\())+)(?P<stop>[.,;:!?。，；：！？)）”]*)"
)
_ENDS = re.compile(r"[.!?:。！？：][\"”’)）*]*$")
_LINK = re.compile(r"!?\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]|!?\[([^\[\]]*)\]\([^\s()]*\)")
_ITALICS = re.compile(r"(?<![*\w])\*(?![*\s])(?:[^*]|\*\*)+?(?<![*\s])\*(?![*\w])")
_LONGEST_RANGE = 30


@dataclass(frozen=True)
class Statement:
    text: str
    voice: Voice = "none"
    evidence: tuple[int, ...] = ()

    def __str__(self) -> str:
        numbers = ", ".join(map(str, self.evidence))
        marks = {"sourced": numbers, "background": f"{numbers}, b".lstrip(", "), "assessment": f"a {numbers}".strip()}
        text = self.text.replace("\t", " | ")
        return f"{text} [{marks[self.voice]}]" if self.voice in marks else text


def _numbers(marks: str) -> Iterable[int]:
    for low, high in re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", marks):
        yield from range(int(low), min(int(high or low), int(low) + _LONGEST_RANGE) + 1)


def _voice(marks: str) -> Voice:
    return "assessment" if "a" in marks else "background" if "b" in marks else "sourced" if marks else "none"


def _statement(text: str, marks: str) -> Statement:
    text = text.replace("**", "") if markup.masked(text).count("**") % 2 else text
    return Statement(text.strip(" "), _voice(marks), tuple(dict.fromkeys(_numbers(marks))))


def _normalised(markdown: str) -> str:
    """Links are code's to make, and maths within a line has one form."""
    text = re.sub(r"\\\((.+?)\\\)|\$\$(.+?)\$\$", lambda m: f"${(m[1] or m[2]).strip()}$", tidy(markdown))
    for link in reversed(list(_LINK.finditer(markup.masked(re.sub(r"://|www\.", lambda m: "_" * len(m[0]), text))))):
        label = text[slice(*link.span(link.lastindex or 1))]
        text = text[: link.start()] + label + text[link.end() :]
    return markup.plain(re.sub(r"<br ?/?>|[\ue000-\ue002]", " ", text))


def _without_italics_around_marks(line: str) -> str:
    """Each sentence is checked and set by itself, which would part the two stars."""
    for span in reversed(list(_ITALICS.finditer(masked := markup.masked(line)))):
        if _MARKS.search(masked, *span.span()):
            line = line[: span.start()] + line[span.start() + 1 : span.end() - 1] + line[span.end() :]
    return line


def sentences(markdown: str) -> list[Statement]:
    """A mark covers the text since the last one. Marks within a sentence move to its end."""
    line = _without_italics_around_marks(_normalised(markdown))
    found, text, marks, position = [], "", "", 0
    for match in _MARKS.finditer(markup.masked(line)):
        text += line[position : match.start()]
        text += "" if _ENDS.search(text) and match["stop"] == "." else match["stop"]
        marks, position = marks + match["marks"], match.end()
        if _ENDS.search(text):
            found.append(_statement(text, marks))
            text = marks = ""
    if (text := text + line[position:]).strip() or marks:
        found.append(_statement(text, marks))
    return found


def joined(parts: list[Statement], separator: str) -> Statement:
    """As one statement, in the least certain of their voices."""
    voices = {part.voice for part in parts}
    order: tuple[Voice, ...] = ("assessment", "background", "sourced")
    evidence = tuple(dict.fromkeys(number for part in parts for number in part.evidence))
    return Statement(
        separator.join(part.text for part in parts), next((v for v in order if v in voices), "none"), evidence
    )


def row(cells: Iterable[str]) -> Statement:
    return joined([joined(sentences(cell), " ") for cell in cells], "\t")


def without_bars_in_maths(line: str) -> str:
    """In a table, they would end the cell."""
    for span in reversed(list(re.finditer("\x01+", markup.masked(line)))):
        if (text := line[span.start() : span.end()]).startswith("$"):
            text = text.replace("\\|", "\\Vert{}").replace("|", "\\vert{}")
            line = line[: span.start()] + text + line[span.end() :]
    return line


def cells(line: str) -> list[str]:
    return re.split(r"(?<!\\)\|", without_bars_in_maths(line).strip().strip("|"))
