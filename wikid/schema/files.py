"""The schema's own text: `CLAUDE.md` or `AGENTS.md`, and the notes that it names."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from wikid.digests import digest
from wikid.text import header
from wikid.text.decoding import decode
from wikid.vault import layout, links

MAX_BYTES = 200_000  # of all its notes together
_MAX_LINE = 1200
_FENCE = re.compile(r"(?ms)^[ \t]*(`{3,}|~{3,})[^`\n]*\n.*?^[ \t]*\1[ \t]*$")
_COMMENT_OR_CODE = re.compile(rf"{_FENCE.pattern}|`[^`\n]+`|(?P<comment><!--.*?-->|%%.*?%%)")
_SOFT_BREAK = re.compile(r"(?m)^(?![ \t]*(?:[#|]|---))(.*\S)[ \t]*\n(?=[ \t]*+(?![-*+] |\d+[.)] |[#|>@]|---)\S)")
_NAME = re.compile(
    r"\[\[([^\]|#\n]+)|\]\(<?([^)#>\n:]+\.md)|`@?([^`\n*<>:]+(?:\.md|/))`"
    r"|(?<![\w/.:%-])([\w.][\w./-]*(?:\.md\b|/(?!\S)))",
    re.ASCII,
)


def text_of(file: Path) -> str:
    """Empty if there is no such file. One that is past the limit is read only far enough to show that."""
    if not file.is_file():
        return ""
    with file.open("rb") as stream:
        return decode(stream.read(2 * MAX_BYTES)).replace("\r\n", "\n")


def own_words(text: str) -> str:
    """Without its properties and comments, which are for the owner alone."""
    return _COMMENT_OR_CODE.sub(lambda found: "" if found["comment"] else found[0], header.split(text).body)


def lines_of(root: Path, path: str) -> list[str]:
    """A paragraph, item, row or line of code each, however the note is wrapped."""
    text = text_of(root / path)
    # In a template, the properties and comments are the instructions.
    parts = header.split(own_words(text) if layout.instructs_agents(path) else text)
    whole = "".join(parts[:3]) + "".join(_unwrapped(parts.body))
    lines = (" ".join(line.split()) for line in whole.split("\n"))
    return [part for line in lines for part in textwrap.wrap(line, _MAX_LINE)]


def _unwrapped(body: str) -> Iterator[str]:
    position = 0
    for fence in _FENCE.finditer(body):
        yield from (_SOFT_BREAK.sub(r"\1 ", body[position : fence.start()]), fence[0])
        position = fence.end()
    yield _SOFT_BREAK.sub(r"\1 ", body[position:])


def version_of(lines: list[str]) -> str:
    return digest(*lines, length=8) if lines else ""


def names_in(line: str) -> list[str]:
    """The notes and folders that it may mean. A folder ends in a slash."""
    return [unquote(next(filter(None, found))).strip() for found in _NAME.findall(line)]


def has_structure(words: str) -> bool:
    """Whether it has templates or folders, or sends the reader to other notes."""
    names = (name for line in words.split("\n") for name in names_in(line))
    is_plain = all((name.endswith("/") and not name.startswith(f"{layout.WIKI}/")) or name == "wiki/" for name in names)
    return not is_plain or _FENCE.search(words) is not None


def headings_in(lines: list[str]) -> list[bool]:
    """For each line, whether it is a heading, and not one within a template's code block."""
    return [re.match(r"#{1,6} ", line) is not None for line in links.mask("\n".join(lines)).split("\n")]
