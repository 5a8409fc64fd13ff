"""A file's text as passages, which are shown, and sections, which are ranked."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from msgspec import Struct

from wikid.claims import Document, UnitKind
from wikid.text import header
from wikid.vault import markup
from wikid.vault.links import Link
from wikid.vault.notes import Note

_PASSAGE = 700  # characters
_SECTION = 4000
_COMMENT = re.compile(r"<!--.*?-->|%%.*?%%", re.DOTALL)
# What is left of a run of citations once each link has become a NUL, and the signs of the other voices.
_CITATIONS = re.compile(r" ?[(（]\0[\0;,； ]*[)）]|[ \u202f]?\0|\u202f?\u2060[°†]")
_LINE_SYNTAX = re.compile(r"^[ \t>]*(?:\[![\w-]+\][+-]?|[-*+] (?:\[.\] )?|```.*|[-|: ]{3,}$)?", re.MULTILINE)
_BLOCK_ID = re.compile(r" \^[\w-]+[ \t]*$", re.MULTILINE)
_WEB_LINK = re.compile(r"!?\[([^\[\]\n]*)\]\(\w+:[^\s)]*\)")
_HEADING = re.compile(r"^#{1,6}[ \t]+(.*)$", re.MULTILINE)
_BREAKS = ("\n", ". ", "。", " ")


class Passage(Struct, frozen=True, array_like=True, gc=False):
    """A paragraph or a part of one. A source's passage is its own words, and may be quoted."""

    text: str
    heading: str = ""
    locator: str = ""
    kind: UnitKind = "sentence"
    speaker: str = ""
    info: str = ""  # the language of code


def of_document(document: Document) -> Iterator[Passage]:
    for (_, heading, locator, kind, speaker, info), units in groupby(
        document.units, lambda unit: (unit.paragraph, unit.heading, unit.locator, unit.kind, unit.speaker, unit.info)
    ):
        texts = [piece for unit in units for piece in _cut(unit.text, 2 * _PASSAGE)]
        for run in _runs([len(text) for text in texts], _PASSAGE):
            yield Passage(_join(texts[run]), heading, locator, kind, speaker, info)


def of_note(note: Note, text: str) -> Iterator[Passage]:
    """What a reader sees, less citations. A full Markdown parse would take a minute on a large vault."""
    position = len(text) - len(header.split(text).body)
    parts = []
    for link in note.links:
        if link.start >= position:
            parts += [text[position : link.start], _shown(link)]
            position = link.end
    body = _COMMENT.sub("", "".join(parts) + text[position:]).replace("\r", "")
    for sign, pattern, replacement in (("\0", _CITATIONS, ""), (" ^", _BLOCK_ID, ""), ("](", _WEB_LINK, r"\1")):
        if sign in body:
            body = pattern.sub(replacement, body)
    body = _LINE_SYNTAX.sub("", body).replace("**", "")
    pieces = ["", *_HEADING.split(markup.plain(body) if "\\" in body else body)]
    for heading, under in zip(pieces[::2], pieces[1::2], strict=True):
        for paragraph in under.split("\n\n"):
            for piece in _cut(paragraph.strip(), _PASSAGE):
                yield Passage(" ".join(piece.split()), heading.strip())


def sections(passages: Iterable[Passage]) -> list[list[Passage]]:
    """There is always one, so that a file with no text is still found by its name."""
    listed = list(passages)
    return [listed[run] for run in _runs([len(passage.text) for passage in listed], _SECTION)] or [[]]


def _shown(link: Link) -> str:
    if link.subpath.startswith("^c-"):
        return "\0"
    return "" if link.embed else link.label or link.target.rsplit("/", 1)[-1] or link.subpath


def _join(sentences: list[str]) -> str:
    return "".join(text if text.endswith(("。", "！", "？")) else text + " " for text in sentences).rstrip()


def _runs(lengths: list[int], limit: int) -> Iterator[slice]:
    start = total = 0
    for position, length in enumerate(lengths):
        if total and total + length > limit:
            yield slice(start, position)
            start, total = position, 0
        total += length
    if lengths:
        yield slice(start, None)


def _cut(text: str, limit: int) -> Iterator[str]:
    start = 0
    while len(text) - start > limit:
        ends = (text.rfind(mark, start + limit // 3, start + limit) + 1 for mark in _BREAKS)
        end = next((end for end in ends if end), start + limit)
        yield text[start:end].rstrip()
        start = end
    if text[start:].strip():
        yield text[start:]
