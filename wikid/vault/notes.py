"""What wikid keeps of a note, so that it is parsed once."""

import re

from msgspec import Struct

from wikid.text import header
from wikid.text.words import shorten
from wikid.vault import links
from wikid.vault.links import Link

MARKER = "<!-- wikid:"
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_FIRST_PARAGRAPH = re.compile(r"^(?![#>|!<\s\0-]|\* |\d+\. |.*[:：]\r?$).{20,}", re.MULTILINE)  # and no lead-in


class Note(Struct, frozen=True, array_like=True, gc=False):
    path: str
    properties: header.Properties
    header_problem: str
    links: list[Link]
    headings: list[str]
    blocks: list[str]
    length: int  # characters of the body, comments aside
    summary: str
    generated: bool  # it holds a marker of wikid's

    @property
    def stem(self) -> str:
        return self.path.rsplit("/", 1)[-1].removesuffix(".md")

    @property
    def title(self) -> str:
        return header.string(self.properties.get("title")) or self.stem

    @property
    def aliases(self) -> list[str]:
        return header.strings(self.properties.get("aliases"))


def parse_note(path: str, text: str) -> Note:
    parts = header.split(text)
    properties, problem = header.parse(parts.header)
    visible = links.masked(text)
    summary = header.string(properties.get("summary")) or header.string(properties.get("description"))
    if not summary and (first := _FIRST_PARAGRAPH.search(visible)):
        summary = links.labels_only(text[first.start() : first.end()][:600]).replace("**", "")
    return Note(
        path,
        properties,
        problem,
        links.scan(text, visible),
        links.headings(text, visible),
        links.block_ids(visible),
        len(_COMMENT.sub("", parts.body).strip()),
        shorten(summary, 140),
        MARKER in text,
    )
