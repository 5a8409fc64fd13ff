"""The one link scanner: links, headings and block ids with their positions, as Obsidian finds them."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from msgspec import Struct

from wikid.text import header

_FENCE = re.compile(r"([ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?)(`{3,}(?=[^`]*$)|~{3,})")
_LIST_ITEM = re.compile(r"[ \t>]*([-*+]|\d+[.)])[ \t]")
_HTML_BLOCK = re.compile(
    r" {0,3}(?:<(pre|script|style)|</?(?:blockquote|center|details|div|dl|figure|h[1-6]|iframe|[ou]l|p|summary|table))"
    r"(?:[\s>]|/>|$)",
    re.IGNORECASE,
)
_WIKILINK = r"\[\[((?>(?:[^\[\]\n]++|\[(?!\[)|\](?!\])){1,200}))\]\]"
_IN_PARAGRAPH = r"(?:(?!\n[ \t>]*(?:\r?\n|[-*+] |#{1,6} |\d+\. |\|)).)"
# Every branch starts with a plain character, which lets the engine skip the text between.
_INERT = re.compile(
    r"\\[^\w\s|]"
    rf"|`(?<!``)(`*)(?!`){_IN_PARAGRAPH}{{1,2000}}?(?<!`)`\1(?!`)"
    r"|\$\$(?:(?!\$\$).){1,5000}\$\$"
    r"|\$(?![\s$])(?:[^$`\\\n]|\\.){1,500}(?<!\s)\$(?!\d)"
    r"|<(?<![^\n]<)!--.*?(?:-->|\Z)"
    rf"|<!--{_IN_PARAGRAPH}{{0,5000}}?-->"
    r"|\[\[[^\[\]\n`]{1,1000}+\]\]",  # matched only so that a `$` in a name opens no maths
    re.DOTALL,
)
_LINK = re.compile(
    _WIKILINK + r"|\[((?>(?:[^\[\]\n]++|\n(?![ \t>]*\r?\n)|\[(?>(?:[^\[\]\n]++|\[[^\[\]\n]*+\])*)\]){0,200}))\]"
    r"""\([ \t]*(<[^<>\n]*>|(?>(?:[^\s()]++|\([^\s()]*+\)){1,50}))(?:[ \t]+(?:"[^"\n]*"|'[^'\n]*'))?[ \t]*\)"""
)
_DEFINITION = re.compile(
    r"""^[ >]{0,3}\[(?!\^)([^\[\]\n]{1,200})\]:[ \t]*(<[^<>\n]*>|[^\s\0\[]+)(?:[ \t]+["'(].*["')])?[ \t]*\r?$""",
    re.MULTILINE,
)
_REFERENCE = re.compile(r"\[(?<!\[\[)([^\[\]]{0,1000})\](?:\[([^\[\]\n]{0,200})\])?(?![(\]])")
_EXTERNAL = re.compile(r"[a-zA-Z][\w+.-]*:|//")
_ESCAPE = re.compile(r"\\([^\w\s]|_)")
_HEADING = re.compile(
    r"\n(?:\ufeff?[ >]{0,3}(?:[-*+] )?#{1,6}[ \t]+(\S.*)|(?![-*+] |[>|#\s\0])(.++)(?=\n(?:=+|-{2,})[ \t]*\r?$))",
    re.MULTILINE,
)
_BLOCK_ID = re.compile(r"\^(?<![^\s\]]\^)([A-Za-z0-9-]+)[ \t]*\r?$", re.MULTILINE)
_INDENT_OR_HTML = re.compile(r"\n(?:    |[\t<])")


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
    """The text with code, maths, HTML blocks, comments and escapes overwritten by NULs. Offsets and lines are kept."""
    # Looking for one character is many times quicker than for three.
    if ("`" in body and "```" in body) or ("~" in body and "~~~" in body) or _INDENT_OR_HTML.search("\n" + body):
        body = "\n".join(_mask_blocks(body))
    if "`" in body or "$" in body or "\\" in body or "<" in body:
        body = _INERT.sub(lambda match: match[0] if match[0][0] == "[" else blank(match[0]), body)
    return body


def blank(text: str) -> str:
    return "\n".join(["\0" * len(line) for line in text.split("\n")]) if "\n" in text else "\0" * len(text)


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t>"))].expandtabs(4))


def _mask_blocks(body: str) -> Iterator[str]:
    fence, depth, quoted, in_list, may_indent = "", 0, False, False, True
    html_end = None  # the closing tag of an open HTML block, or "" if a blank line ends it
    for line in body.split("\n"):
        if fence and quoted and not line.lstrip().startswith(">"):
            fence = ""
        if fence:
            bare = line.strip(" \t\r>" if quoted else " \t\r")
            if bare.startswith(fence) and not bare.strip(fence[0]) and _indent(line) < depth + 4:
                fence, may_indent = "", True
            yield blank(line)
        elif not line.strip():
            may_indent, html_end = True, html_end or None
            yield line
        elif html_end is not None or (html := _HTML_BLOCK.match(line)):
            if html_end is None and html:
                html_end = f"</{html[1].lower()}>" if html[1] else ""
            if html_end and html_end in line.lower():
                html_end = None
            yield blank(line)
        elif may_indent and not in_list and line.startswith(("    ", "\t")):
            yield blank(line)
        else:
            if _LIST_ITEM.match(line) or line.startswith("[^"):
                in_list = True
            elif not line[0].isspace() and (may_indent or line[0] == "#"):
                in_list = False
            may_indent = line[0] == "#"
            if opening := _FENCE.match(line):
                fence, depth, quoted = opening[2], len(opening[1].expandtabs(4)), ">" in opening[1]
            yield blank(line) if opening else line


def masked(text: str) -> str:
    """`mask` for a whole note: its properties are overwritten too."""
    body = header.split(text).body
    return blank(text[: len(text) - len(body)]) + mask(body)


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
    visible = masked(text) if visible is None else visible
    for match in _LINK.finditer(visible):
        found.append(match)
        if match[2] and "[" in match[2]:  # a linked image
            found += _LINK.finditer(visible, *match.span(2))
    links, line, position = [], 1, 0
    for number, match in enumerate(found):
        start = match.start()
        line += text.count("\n", position, start)
        position = start
        if link := _link(text, match, line, number < in_properties):
            links.append(link)
    if "]:" in visible and (referring := list(_by_reference(text, visible))):
        return sorted([*links, *referring], key=lambda link: link.start)
    return links


def _by_reference(text: str, visible: str) -> Iterator[Link]:
    """`[text][name]`, `[name][]` and `[name]`, where a line `[name]: address` says what the name leads to."""
    definitions = list(_DEFINITION.finditer(visible))
    addresses = {_reference_key(each[1]): text[slice(*each.span(2))] for each in reversed(definitions)}
    places = {name: place for name, address in addresses.items() if (place := _place(address))}
    defining, line, position = {each.start(1) for each in definitions}, 1, 0
    for match in _REFERENCE.finditer(visible) if places else ():
        if match.start(1) not in defining and (place := places.get(_reference_key(match[2] or match[1]))):
            start, embed = match.start(), visible.endswith("!", 0, match.start())
            line, position = line + text.count("\n", position, start), start
            yield Link(*place, text[slice(*match.span(1))], line, start - embed, match.end(), embed, markdown=True)


def _reference_key(name: str) -> str:
    return " ".join(name.casefold().split())


def _place(address: str) -> tuple[str, str] | None:
    """The target and subpath in a Markdown link's address, unless it leads out of the vault."""
    if _EXTERNAL.match(address := address.strip("<>")):
        return None
    target, _, subpath = _ESCAPE.sub(r"\1", address).partition("#")
    target, subpath = unquote(target).strip(), unquote(subpath)
    return (target, subpath.strip()) if target or subpath else None


def _link(text: str, match: re.Match[str], line: int, in_properties: bool) -> Link | None:
    start, end = match.span()
    embed = match.string[start - 1 : start] == "!"
    if match[1] is None:
        place, label = _place(text[slice(*match.span(3))]), text[slice(*match.span(2))]
        return Link(*place, label, line, start - embed, end, embed, True, in_properties) if place else None
    inside = text[start + 2 : end - 2]
    if in_properties:
        inside = inside.replace("''", "'") if text[start - 1] == "'" else inside.replace('\\"', '"')
    address, _, label = inside.partition("|")
    target, _, subpath = address.removesuffix("\\").partition("#")
    if not ((target := target.strip()) or subpath):
        return None
    return Link(target, subpath.strip(), label, line, start - embed, end, embed, False, in_properties)


def headings(text: str, visible: str) -> list[str]:
    spans = (match.span(match.lastindex or 0) for match in _HEADING.finditer("\n" + visible))
    return [re.sub(r"\s+#+$", "", text[start - 1 : end - 1].strip()) for start, end in spans]


def block_ids(visible: str) -> list[str]:
    return _BLOCK_ID.findall(visible) if "^" in visible else []


def labels_only(text: str) -> str:
    """The text with each internal link replaced by what a reader sees of it."""
    parts, position = [], 0
    for link in scan(text) if "[" in text else ():
        if link.start >= position:
            shown = "" if link.embed else link.label or link.target.rsplit("/", 1)[-1] or link.subpath
            parts += [text[position : link.start], labels_only(shown) if link.markdown else shown]
            position = link.end
    return "".join(parts) + text[position:]


def without_comments(text: str) -> str:
    return re.sub(r"(?s)<!--.*?(?:-->|\Z)|%%.*?(?:%%|\Z)", "", text)
