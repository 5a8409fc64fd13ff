"""Markdown, as the Obsidian Web Clipper and people write it. Other readers convert to Markdown and come here."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import replace

from wikid.claims import ASSISTANT, Document
from wikid.sources.readers import papers, syntax
from wikid.sources.readers.asides import without_asides, without_drawing_notices
from wikid.sources.readers.builder import Builder
from wikid.sources.readers.highlights import kindle, notes
from wikid.sources.readers.inline import HOST, PICTURE, Line
from wikid.sources.readers.margins import without_margins
from wikid.sources.readers.properties import SourceProperties
from wikid.sources.readers.suffixes import is_media, is_picture
from wikid.sources.readers.syntax import Token
from wikid.sources.readers.voices.turns import add_turns
from wikid.text import header
from wikid.text.sentences import sentences
from wikid.text.tidy import tidy, without_wikilinks
from wikid.text.words import count_tokens

AGENTS_PROPERTY = "added_by: agent"
_CLIPPER_TAGS = {"clippings", "clipping"}
_PROPERTY_LINK = re.compile(r"\[\[([^\[\]|#\n]+)")
_EMBED = re.compile(r"!\[\[([^\[\]|#\n]+)|!\[[^\[\]\n]*\]\(<?([^()<>:\n]+)>?\)")
_FULL_STOP = re.compile(r"(?<!\.)[.。।][\"”’)」]*$")
_STANDFIRST_TOKENS = 20  # a shorter sentence may well head a section
_MAX_LIST_ITEM = 240  # characters; longer items are prose
_MAX_PIECES = 100  # of inline Markdown in one sentence
_MAX_STEPS = 30
_MAX_ITEMS = 20


def read(file: Path, text: str) -> Document:
    parts = header.split(text)
    properties = SourceProperties(parts.header)
    first, problem, is_an_agents = properties.first, properties.problem, properties.is_an_agents
    body = without_margins(parts.body)
    builder = Builder()
    builder.speaker = ASSISTANT if is_an_agents else ""
    builder.attachments += filter(is_media, _PROPERTY_LINK.findall(parts.header))
    body = without_drawing_notices(body) if "excalidraw-plugin" in properties.values else body
    add_markdown(builder, body, properties=parts.header)
    tags = (tidy(tag).lstrip("#") for tag in header.strings(properties.values.get("tags")))
    document = replace(
        builder.document(
            first("title") or builder.first_heading or papers.title_of(parts.body, file.stem) or file.stem
        ),
        url=properties.url or builder.url,
        author=without_wikilinks(first("author", "authors")) or builder.author,
        published=first("published", "date"),
        created=properties.created,
        focus=properties.focus,
        remark=first("note", "notes", "comment"),
        tags=tuple(tag for tag in tags if tag.casefold() not in _CLIPPER_TAGS),
        warning=f"Its properties are not valid ({problem}); the text was read all the same." if problem else "",
    )
    # With its address, it could pass for a newer version of a real clip.
    return replace(document, url="", author="", is_an_agents=True) if is_an_agents else document


def add_markdown(builder: Builder, text: str, *, convert_html: bool = True, properties: str = "") -> None:
    """`properties` are a note's, which may name the tool that wrote it."""
    whole, text = text, without_asides(text)
    if text != whole:  # a picture in an aside would otherwise be a source of its own
        builder.attachments += (embedded := _media_in(whole))
        builder.hidden += sorted(set(embedded).difference(_media_in(text)))
    add = partial(_add_blocks, builder, convert_html=convert_html)
    if builder.speaker:
        add(text)  # the words of a known speaker are theirs, whatever labels they hold
    elif export := notes.export_in(text, properties):
        add(export.rest)
        export.notebook.add_to(builder, add)
    elif notebook := kindle.clippings(text):
        notebook.add_to(builder, builder.prose)
    else:
        add_turns(builder, text, add, _words_of)


def _media_in(markdown: str) -> list[str]:
    return list(filter(is_media, (unquote(wiki or plain) for wiki, plain in _EMBED.findall(markdown))))


def _add_blocks(builder: Builder, text: str, *, convert_html: bool = True) -> None:
    """Markdown that has one voice."""
    tokens = syntax.parse(text)
    builder.attachments += (target for target, _ in _embeds(tokens) if is_media(target))
    for token in _rejoined(tokens):
        _add_block(builder, token, convert_html)


def _words_of(markdown: str) -> str:
    return Line.of(syntax.parse_inline(markdown)).text


def _rejoined(tokens: list[Token]) -> list[Token]:
    """A sentence that a picture cuts into three paragraphs is one again."""
    blocks: list[Token] = []
    for token in (each for each in tokens if each["type"] != "blank_line"):
        blocks.append(token)
        if len(blocks) > 2 and all(each["type"] == "paragraph" for each in blocks[-3:]) and _is_cut(*blocks[-3:]):
            gap = {"type": "softbreak"}
            blocks[-3:] = [{**token, "children": [part for each in blocks[-3:] for part in (*each["children"], gap)]}]
    return blocks


def _is_cut(above: Token, middle: Token, below: Token) -> bool:
    if len(middle["children"]) != 1 or middle["children"][0]["type"] == "text" or len(above["children"]) > _MAX_PIECES:
        return False
    opening, picture, closing = (Line.of(each["children"]) for each in (above, middle, below))
    is_a_picture = not picture.text and bool(picture.pictures or picture.embeds)
    is_open = opening.text[-1:].isalnum() or opening.text.endswith(",")
    return is_a_picture and is_open and closing.text[:1].islower() and not opening.is_navigation


def _embeds(tokens: list[Token]) -> Iterator[tuple[str, str]]:
    for token in tokens:
        if token["type"] in ("image", "wikilink", "inline_html"):
            yield from Line.of([token]).embeds
        elif "children" in token:
            yield from _embeds(token["children"])


def _add_block(builder: Builder, token: Token, convert_html: bool) -> None:
    children: list[Token] = token.get("children", [])
    match token["type"]:
        case "heading" if _is_a_standfirst(builder, token):
            _add_paragraph(builder, children)
        case "heading":
            builder.heading(re.sub(r"( #|[¶\uf0c1 ])+$", "", Line.of(children).text), token["attrs"]["level"])
        case "paragraph" | "block_text":
            _add_paragraph(builder, children)
        case "block_code":
            builder.code(token["raw"], (token.get("attrs", {}).get("info", "").split() or [""])[0])
        case "block_math":
            builder.math(token["raw"])
        case "table":
            rows = [[Line.of(cell["children"]).text for cell in row["children"]] for row in children]
            width = max(map(len, rows))
            builder.table([*row, *[""] * (width - len(row))] for row in rows)
        case "block_html" if convert_html:
            from wikid.sources.readers import hypertext

            converted = hypertext.to_markdown(hypertext.parse(token["raw"]), is_a_page=False)
            _add_blocks(builder, converted, convert_html=False)
        case "list" if builder.back_matter or _add_whole_list(builder, token):
            pass
        case _:
            for child in children:
                _add_block(builder, child, convert_html)


def _is_a_standfirst(builder: Builder, heading: Token) -> bool:
    """News sites set the sentence under a headline as a heading, and it often has the article's main figure."""
    if builder.would_be_the_title(heading["attrs"]["level"]):
        return False
    text = Line.of(heading["children"]).text
    return _FULL_STOP.search(text) is not None and count_tokens(text) >= _STANDFIRST_TOKENS


def _add_paragraph(builder: Builder, children: list[Token]) -> None:
    start = 0
    for position, token in enumerate([*children, {"type": "end"}]):
        if token["type"] not in ("display_math", "end"):
            continue
        line = Line.of(children[start:position])
        if not line.is_navigation:
            _add_prose(builder, line)
        _add_figures(builder, line)
        if line.pictures and not line.text and builder.introduces:
            _add_figure(builder, *line.pictures[0])
        if token["type"] == "display_math":
            builder.math(token["raw"])
        start = position + 1


def _add_prose(builder: Builder, line: Line) -> None:
    """A picture that is part of a sentence comes right after it."""
    inset = iter(line.inset)
    for text in sentences(line.text) if line.inset else [line.text]:
        builder.prose(text, line.links, line.bold, line.sites)
        for target, caption in islice(inset, text.count(PICTURE)):
            _add_figure(builder, target, caption)


def _add_figures(builder: Builder, line: Line) -> None:
    """The local ones that are no part of a sentence."""
    for target, caption in line.embeds:
        if is_picture(target) and (target, caption) not in line.inset:
            _add_figure(builder, target, caption)


def _add_figure(builder: Builder, target: str, caption: str) -> None:
    """One on the web is never fetched. Pages link to it, under a label that says where the link leads."""
    if site := HOST.match(target):
        caption = f"Picture at {site[1]}" + (f": {caption}" if caption else "")
    builder.figure(target, caption)


def _add_whole_list(builder: Builder, token: Token) -> bool:
    """Steps, and short items that a sentence introduces, mean little one by one."""
    if not token["attrs"]["ordered"] and not builder.introduces:
        return False
    items = list(_list_items(token, 0))
    lines = [(marker, line) for marker, line in items if line is not None]
    are_steps = token["attrs"]["ordered"] and len(lines) <= _MAX_STEPS
    are_terse = len(lines) <= _MAX_ITEMS and all(len(line.text) <= _MAX_LIST_ITEM for _, line in lines)
    if len(lines) < len(items) or not (are_steps or (builder.introduces and are_terse)):
        return False
    if builder.introduces or not all(line.is_navigation for _, line in lines):
        links = [link for _, line in lines for link in line.links]
        builder.items([marker + line.text for marker, line in lines if line.text], links)
    for _, line in lines:
        for target, caption in line.inset:
            _add_figure(builder, target, caption)
        _add_figures(builder, line)
    return True


def _list_items(token: Token, depth: int) -> Iterator[tuple[str, Line | None]]:
    """Each item's marker and text. None stands for a block, such as code, that a line cannot hold."""
    for number, item in enumerate(token["children"], token["attrs"].get("start", 1)):
        marker = "    " * depth + (f"{number}. " if token["attrs"]["ordered"] else "- ")
        blocks = [child for child in item["children"] if child["type"] != "blank_line"]
        for position, child in enumerate(blocks):
            if child["type"] == "list":
                yield from _list_items(child, depth + 1)
            else:
                is_text = position == 0 and child["type"] in ("block_text", "paragraph")
                yield marker, Line.of(child["children"]) if is_text else None
