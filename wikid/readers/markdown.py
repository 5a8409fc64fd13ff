"""Markdown, as the Obsidian Web Clipper and people write it. Other readers convert to Markdown and come here."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast
from urllib.parse import unquote

import mistune

from wikid import header
from wikid.claims import Document
from wikid.decoding import decode
from wikid.readers.builder import Builder, tidy

_Token = dict[str, Any]
_FOOTNOTE = re.compile(r"^\[\^[^\]\n]{1,50}\]:.*(\n(?: {2,}|\t).*)*", re.MULTILINE)
_NOT_CONTENT = re.compile(
    r" ?\[\^[^\]\s]{1,50}\]| ?\[(\d{1,3}|edit|citation needed)\](?<!\w\[\d\])|^\[![\w-]+\][+-]?|\s\^[A-Za-z0-9-]+$"
    r"|%%.*?%%|==(?=\S)(?=.*\S==)|(?<=\w)==(?![\w=])"
)
_ENCYCLOPEDIA = re.compile(r"https?://[^/]+/(?:wiki|zh-\w+)/([^#?:]+)$")
_REMOTE = re.compile(r"[a-zA-Z][\w+.-]*:|//")
_IMAGE = re.compile(r"\.(png|jpe?g|gif|webp|avif|bmp|svg)$", re.IGNORECASE)
_CLIPPER_TAGS = {"clippings", "clipping"}
_MAX_LIST_ITEM = 240  # characters; longer items are prose


def _obsidian_syntax(md: mistune.Markdown) -> None:
    def keep(kind: str) -> Any:
        def parse(_: object, match: re.Match[str], state: mistune.InlineState) -> int:
            state.append_token({"type": kind, "raw": match[0]})
            return match.end()

        return parse

    rules = {
        "wikilink": (r"!?\[\[[^\[\]\n]{1,500}\]\](?!\()", ("!", "[")),
        "display_math": (r"\$\$[^$]{1,5000}\$\$", ("$",)),
        # Stricter than mistune's own rule, which takes "$5 or $ 6" for maths.
        "inline_math": (r"\$(?![\s$])(?:[^$\\\n`]|\\.){1,500}(?<!\s)\$(?!\d)", ("$",)),
    }
    for name, (pattern, starts) in rules.items():
        md.inline.register(name, pattern, keep(name), before="link", start_chars=starts)
    md.block.register(
        "block_math",
        r"^ {0,3}\$\$(?:[^$]|\$(?!\$)){1,5000}\$\$[ \t]*$",
        lambda _, match, state: _block_math(match, state),
        before="list",
    )


def _block_math(match: re.Match[str], state: mistune.BlockState) -> int:
    state.append_token({"type": "block_math", "raw": match[0].strip()[2:-2]})
    return match.end()


_parse = mistune.create_markdown(renderer=None, plugins=["table", "strikethrough", "task_lists", _obsidian_syntax])


def read(file: Path) -> Document:
    parts = header.split(decode(file.read_bytes()))
    found, problem = header.parse(parts.header)
    properties = {key.casefold(): value for key, value in found.items()}

    def first(*keys: str) -> str:
        return next((tidy(text) for key in keys if (text := header.string(properties.get(key)))), "")

    builder = Builder()
    add_markdown(builder, parts.body)
    addresses = (first(key) for key in ("source", "url", "link"))
    tags = (tag.lstrip("#") for tag in header.strings(properties.get("tags")))
    return Document(
        title=first("title") or builder.first_heading or tidy(file.stem),
        units=tuple(builder.units),
        url=next((address for address in addresses if re.fullmatch(r"https?://\S+", address)), ""),
        author=re.sub(r"\[\[(?:[^\]|]*\|)?|\]\]", "", first("author", "authors")),
        published=first("published", "date"),
        created=first("created", "clipped"),
        focus=first("focus"),
        tags=tuple(tag for tag in tags if tag.casefold() not in _CLIPPER_TAGS),
        attachments=tuple(builder.attachments),
        warning=f"Its properties are not valid ({problem}); the text was read all the same." if problem else "",
    )


def add_markdown(builder: Builder, text: str, *, convert_html: bool = True) -> None:
    for token in cast("list[_Token]", _parse(_FOOTNOTE.sub("", text))):
        _add_block(builder, token, convert_html)


def html_to_markdown(source: str) -> str:
    from markdownify import markdownify

    return markdownify(source, heading_style="ATX", table_infer_header=True)


def _add_block(builder: Builder, token: _Token, convert_html: bool) -> None:
    children: list[_Token] = token.get("children", [])
    match token["type"]:
        case "heading":
            builder.heading(_Line.of(children).text.rstrip("¶#\uf0c1 "), token["attrs"]["level"])
        case "paragraph" | "block_text":
            _add_paragraph(builder, children)
        case "block_code":
            builder.code(token["raw"], (token.get("attrs", {}).get("info", "").split() or [""])[0])
        case "block_math":
            builder.math(token["raw"])
        case "table":
            rows = [children[0], *(children[1]["children"] if len(children) > 1 else [])]
            builder.table([_Line.of(cell["children"]).text for cell in row["children"]] for row in rows)
        case "block_html" if convert_html and not token["raw"].lstrip().startswith("<!--"):
            add_markdown(builder, html_to_markdown(token["raw"]), convert_html=False)
        case "list" if _add_whole_list(builder, token):
            pass
        case _:
            for child in children:
                _add_block(builder, child, convert_html)


def _add_paragraph(builder: Builder, children: list[_Token]) -> None:
    start = 0
    for position, token in enumerate([*children, {"type": "end"}]):
        if token["type"] not in ("display_math", "end"):
            continue
        line = _Line.of(children[start:position])
        if not line.is_navigation:
            builder.prose(line.text, line.links, line.bold)
        for target, caption in line.embeds:
            if _IMAGE.search(target):
                builder.figure(target, caption)
        if token["type"] == "display_math":
            builder.math(token["raw"][2:-2])
        start = position + 1


def _add_whole_list(builder: Builder, token: _Token) -> bool:
    """Steps, and short items that a sentence introduces, mean little one by one."""
    introduced = bool(builder.units) and builder.units[-1].text.endswith((":", "："))
    items = list(_list_items(token, 0))
    lines = [(marker, line) for marker, line in items if line is not None]
    if len(lines) < len(items) or any(line.embeds for _, line in lines):
        return False
    is_terse = all(len(line.text) <= _MAX_LIST_ITEM for _, line in lines)
    if not (token["attrs"]["ordered"] and len(lines) <= 30) and not (introduced and is_terse and len(lines) <= 20):
        return False
    if introduced or not all(line.is_navigation for _, line in lines):
        links = [link for _, line in lines for link in line.links]
        builder.items([marker + line.text for marker, line in lines if line.text], links)
    return True


def _list_items(token: _Token, depth: int) -> Iterator[tuple[str, "_Line | None"]]:
    """Each item's marker and text. None stands for a block, such as code, that a line cannot hold."""
    for number, item in enumerate(token["children"], token["attrs"].get("start", 1)):
        marker = "    " * depth + (f"{number}. " if token["attrs"]["ordered"] else "- ")
        blocks = [child for child in item["children"] if child["type"] != "blank_line"]
        for position, child in enumerate(blocks):
            if child["type"] == "list":
                yield from _list_items(child, depth + 1)
            else:
                is_text = position == 0 and child["type"] in ("block_text", "paragraph")
                yield marker, _Line.of(child["children"]) if is_text else None


@dataclass
class _Line:
    """What a reader sees of some inline tokens."""

    text: str = ""
    links: list[tuple[str, str]] = field(default_factory=list)
    bold: list[str] = field(default_factory=list)
    embeds: list[tuple[str, str]] = field(default_factory=list)
    _web_link_characters: int = 0

    @classmethod
    def of(cls, tokens: list[_Token]) -> "_Line":
        line = cls()
        line.text = tidy(line._read(tokens))
        return line

    @property
    def is_navigation(self) -> bool:
        """Nothing but links: a menu, breadcrumbs or a table of contents."""
        return self._web_link_characters >= 0.95 * sum(map(str.isalnum, self.text))

    def _read(self, tokens: list[_Token]) -> str:
        parts, prose = [], ""
        for token in tokens:
            if token["type"] == "text":
                prose += token["raw"]
            else:
                parts += [_NOT_CONTENT.sub("", html.unescape(prose)), self._read_one(token)]
                prose = ""
        text = "".join(parts) + _NOT_CONTENT.sub("", html.unescape(prose))
        # A superscript is an exponent only between a base and a figure. Otherwise it held a citation mark.
        return re.sub(r"(?<=\w)\0(?=[-−+]?\d)", "^", text).replace("\0", "")

    def _read_one(self, token: _Token) -> str:
        raw: str = token.get("raw", "")
        match token["type"]:
            case "codespan":
                return f"`` {raw} ``" if "`" in raw else f"`{raw}`"
            case "inline_math":
                return raw
            case "display_math":
                return f"${raw[2:-2].strip()}$"
            case "softbreak" | "linebreak":
                return " "
            case "inline_html":
                return _inline_html(raw)
            case "wikilink":
                return self._wikilink(raw)
            case "strikethrough":
                return ""
        words = self._read(token.get("children", []))
        address = token.get("attrs", {}).get("url", "")
        if token["type"] == "image":
            if not _REMOTE.match(address):
                self.embeds.append((unquote(address), words))
            return ""
        if token["type"] == "strong":
            self.bold.append(tidy(words))
        elif token["type"] == "link":
            if "#" in address and re.fullmatch(r"\[?\d*\]?|[\^↑↩¶#]", words.strip()):
                return ""
            self._web_link_characters += sum(map(str.isalnum, words))
            if (article := _ENCYCLOPEDIA.match(address)) and tidy(words):
                self.links.append(
                    (tidy(words), tidy(token["attrs"].get("title") or unquote(article[1]).replace("_", " ")))
                )
        return words

    def _wikilink(self, raw: str) -> str:
        address, _, label = raw.lstrip("!")[2:-2].replace("\\|", "|").partition("|")
        target = address.partition("#")[0].strip()
        if raw.startswith("!"):
            self.embeds.append((target, "" if re.fullmatch(r"[\dx]+", label) else label))
            return ""
        name = tidy(target.rsplit("/", 1)[-1].removesuffix(".md"))
        words = tidy(label) or name or address.lstrip("#^")
        if name:
            self.links.append((words, name))
        return words


def _inline_html(tag: str) -> str:
    """Formatting goes. A placeholder such as <package_name> or List<T> is text."""
    name = re.match(r"</?([\w-]+)", tag)
    known = "a|abbr|b|big|cite|code|del|div|em|font|i|img|ins|kbd|mark|p|q|s|small|span|strong|sub|sup|time|u|var|wbr"
    if not name or re.fullmatch(known, name[1]):
        return "\0" if tag == "<sup>" else ""
    return " " if name[1] == "br" else tag
