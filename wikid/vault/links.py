"""The one link scanner: links, headings and block ids with their positions, as Obsidian finds them."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from msgspec import Struct

from wikid import header

_FENCE = re.compile(r"([ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?)(`{3,}(?=[^`]*$)|~{3,})")
_LIST_ITEM = re.compile(r"[ \t>]*([-*+]|\d+[.)])[ \t]")
_INERT = re.compile(
    r"\\[^\w\s|]"
    r"|(?<!`)(`+)(?!`)(?:(?!\n[ \t>]*\n).){1,2000}?(?<!`)\1(?!`)"
    r"|\$\$(?:(?!\$\$).){1,5000}\$\$"
    r"|\$(?![\s$])(?:[^$\\\n]|\\.){1,500}(?<!\s)\$(?!\d)"
    r"|<!--.*?(?:-->|\Z)",
    re.DOTALL,
)
_LINK = re.compile(
    r"(!?)\[\[((?:(?!\[\[|\]\])[^\n]){1,1000})\]\]"
    r"|(!?)\[((?:[^\[\]\n]|\[[^\[\]\n]{0,200}\]){0,500})\]"
    r"""\([ \t]*(<[^<>\n]*>|(?:[^\s()]|\([^\s()]*\)){1,2000})(?:[ \t]+(?:"[^"\n]*"|'[^'\n]*'))?[ \t]*\)"""
)
_EXTERNAL = re.compile(r"[a-zA-Z][\w+.-]*:|//")
_HEADING = re.compile(r"^[ >]{0,3}#{1,6}[ \t]+(\S.*)$|^(?![-*+>|#\s])(.+)\n(?:=+|-{2,})[ \t]*\r?$", re.MULTILINE)
_BLOCK_ID = re.compile(r"\^(?<![^\s\]]\^)([A-Za-z0-9-]+)[ \t]*\r?$", re.MULTILINE)
_NOT_NEWLINE = re.compile(r"[^\n]")


class Link(Struct, frozen=True, array_like=True, gc=False):
    target: str  # decoded, without the subpath; empty for a link within the note
    subpath: str  # after the first `#`: a heading, `^block` or `page=3`
    label: str
    line: int
    start: int  # offsets of the whole link in the note's text
    end: int
    embed: bool = False
    markdown: bool = False
    in_properties: bool = False


def mask(body: str) -> str:
    """The text with code, maths, comments and escapes overwritten by NULs. Offsets and line ends are kept."""
    if any(sign in body for sign in ("```", "~~~", "\n    ", "\n\t")) or body.startswith(("    ", "\t")):
        body = "\n".join(_mask_code_lines(body))
    if any(sign in body for sign in "`$\\<"):
        body = _INERT.sub(lambda match: _blank(match[0]), body)
    return body


def _blank(text: str) -> str:
    return _NOT_NEWLINE.sub("\0", text) if "\n" in text else "\0" * len(text)


def _mask_code_lines(body: str) -> Iterator[str]:
    fence, quoted, in_list, may_indent = "", False, False, True
    for line in body.split("\n"):
        if fence and quoted and not line.lstrip().startswith(">"):
            fence = ""
        if fence:
            bare = line.strip(" \t\r>" if quoted else " \t\r")
            if bare.startswith(fence) and not bare.strip(fence[0]):
                fence, may_indent = "", True
            yield _blank(line)
        elif not line.strip():
            may_indent = True
            yield line
        elif may_indent and not in_list and line.startswith(("    ", "\t")):
            yield _blank(line)
        else:
            if _LIST_ITEM.match(line) or line.startswith("[^"):
                in_list = True
            elif not line[0].isspace() and (may_indent or line[0] == "#"):
                in_list = False
            may_indent = line[0] == "#"
            if opening := _FENCE.match(line):
                fence, quoted = opening[2], ">" in opening[1]
            yield _blank(line) if opening else line


def masked(text: str) -> str:
    """`mask` for a whole note: its properties are overwritten too."""
    body = header.split(text).body
    return _blank(text[: len(text) - len(body)]) + mask(body)


def scan(text: str, visible: str | None = None) -> list[Link]:
    """Every internal link of a note, in order. `visible` is `masked(text)`, if the caller has it already."""
    parts = header.split(text)
    start = len(parts.opening)
    found = []
    for match in _LINK.finditer(text, start, start + len(parts.header)):
        # In properties, only a whole quoted value is a link.
        quote = text[match.start() - 1]
        if quote in "\"'" and text[match.end()] == quote:
            found.append(match)
    in_properties = len(found)
    found += _LINK.finditer(masked(text) if visible is None else visible)
    links, line, position = [], 1, 0
    for number, match in enumerate(found):
        line += text.count("\n", position, match.start())
        position = match.start()
        if link := _link(text, match, line, number < in_properties):
            links.append(link)
    return links


def _link(text: str, match: re.Match[str], line: int, in_properties: bool) -> Link | None:
    markdown = match[2] is None
    if markdown:
        label, address = text[slice(*match.span(4))], text[slice(*match.span(5))].strip("<>")
        if _EXTERNAL.match(address):
            return None
        address = unquote(re.sub(r"\\([^\w\s])", r"\1", address))
    else:
        inside = text[slice(*match.span(2))]
        if in_properties and text[match.start() - 1] == "'":
            inside = inside.replace("''", "'")
        address, _, label = inside.partition("|")
        address = address.removesuffix("\\")
    target, _, subpath = address.partition("#")
    if not (target.strip() or subpath):
        return None
    embed = bool(match[1] or match[3])
    return Link(target.strip(), subpath.strip(), label, line, *match.span(), embed, markdown, in_properties)


def headings(text: str, visible: str) -> list[str]:
    found = (text[slice(*match.span(match.lastindex or 0))] for match in _HEADING.finditer(visible))
    return [re.sub(r"\s#+$", "", heading.strip()) for heading in found]


def block_ids(visible: str) -> list[str]:
    return _BLOCK_ID.findall(visible)


def labels_only(text: str) -> str:
    """The text with each internal link replaced by what a reader sees of it."""
    for link in reversed(scan(text)):
        shown = "" if link.embed else link.label or link.target.rsplit("/", 1)[-1] or link.subpath
        text = text[: link.start] + shown + text[link.end :]
    return text
