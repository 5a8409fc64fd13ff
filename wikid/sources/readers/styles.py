"""What a page's styles and roles mean for its text: that it is raised, lowered, struck or no part of the prose."""

import re
from contextlib import suppress

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString
from soupsieve import SelectorSyntaxError

from wikid.sources.readers import symbols
from wikid.sources.readers.typography import HIDDEN, LOWERED, RAISED, STRUCK, position_of

_ELEMENTS = {RAISED: "sup", LOWERED: "sub", STRUCK: "del"}
_COMMENT = re.compile(r"/\*.*?(\*/|\Z)", re.DOTALL)
_CONDITIONAL = re.compile(r"@(media|container|supports)[^{}]{0,500}+\{(?>([^{}]*+\{[^{}]*+\})*)")
_FONT = re.compile(r"(?<![\w-])font-family\s*:([^;]*)")
_MAX_RULES = 200  # each is a search of the whole page
_NOTES_AND_PAGES = re.compile(r"\b(pagebreak|noteref|footnote|endnote|rearnote)\b")
_MARGIN_CLASS = re.compile(r"(?i)(page|line)[-_]?(num|number|no)s?|lnum")


def apply(page: BeautifulSoup, css: str) -> None:
    sheets = _COMMENT.sub("", "\n".join([css, *(sheet.get_text() for sheet in page.find_all("style"))]))
    styled: dict[int, str] = {}
    positions = [(selector, position) for selector, style in _rules(sheets) if (position := position_of("", style))]
    for selector, position in positions[:_MAX_RULES]:
        with suppress(SelectorSyntaxError, NotImplementedError):
            styled |= {id(tag): position for tag in page.select(selector)}
    hiding = _hiding_classes(sheets)
    for tag in page.find_all(["span", "p"], class_=True) if hiding else ():
        if hiding.issuperset(tag.get_attribute_list("class")) and "display" not in str(tag.get("style")):
            tag["hidden"] = ""
    for tag in page.find_all():
        is_symbols = tag.name in ("span", "font") and _is_in_symbol_font(tag) and not tag.find(_names_a_font)
        if is_symbols and isinstance(text := tag.string, NavigableString):
            text.replace_with(symbols.as_shown(text))
        own = position_of("", str(tag.get("style", "")), tag.get_attribute_list("class"))
        position = own or styled.get(id(tag), "")
        if position and not position_of(tag.name) and _may_be(position, tag):
            _set_in(page, tag, _ELEMENTS[position])


def is_unseen(tag: Tag) -> bool:
    if not tag.attrs:
        return False
    is_hidden = tag.get("hidden") not in (None, "until-found") or HIDDEN.search(str(tag.get("style", "")))
    is_marginal = _NOTES_AND_PAGES.search(f"{tag.get('epub:type')} {tag.get('role')}")
    is_a_number = any(map(_MARGIN_CLASS.fullmatch, tag.get_attribute_list("class"))) and len(tag.get_text()) < 20
    is_a_running_head = tag.name == "div" and tag.get("title") in ("header", "footer")  # as LibreOffice saves one
    return bool(is_hidden or is_marginal or is_a_number or is_a_running_head)


def _rules(css: str) -> list[tuple[str, str]]:
    """(selector, declarations)."""
    blocks = (block.rpartition("{") for block in css.split("}"))
    found = ((re.split("[{;]", selector)[-1].strip(), style) for selector, _, style in blocks)
    return [(selector, style) for selector, style in found if selector]


def _hiding_classes(css: str) -> set[str]:
    """Those that hide always. Many hide only on some screens, or until a tab is chosen."""
    hiding = {
        selector.strip().partition(".")[2]
        for selectors, style in _rules(_CONDITIONAL.sub("", css))
        for selector in selectors.split(",")
        if HIDDEN.search(style) and re.fullmatch(r"\s*(span|p)?\.[\w-]+\s*", selector)
    }
    showing = (selector for selector, style in _rules(css) if "display" in style and not HIDDEN.search(style))
    return hiding.difference(re.findall(r"\.([\w-]+)", " ".join(showing)))


def _names_a_font(tag: Tag) -> bool:
    return tag.has_attr("face") or bool(_FONT.search(str(tag.get("style", ""))))


def _is_in_symbol_font(tag: Tag) -> bool:
    styled = _FONT.search(str(tag.get("style", "")))
    return symbols.is_symbol_font(styled[1] if styled else str(tag.get("face", "")))


def _may_be(position: str, tag: Tag) -> bool:
    """`vertical-align` means something else for a cell or a picture."""
    return position == STRUCK or (tag.name in ("span", "a", "small", "font", "i", "em", "b") and bool(tag.get_text()))


def _set_in(page: BeautifulSoup, tag: Tag, name: str) -> None:
    """Rows, cells and items keep their places, and only their text is wrapped."""
    for text in [each for each in tag.strings if each.strip()]:
        if isinstance(text, NavigableString):
            text.wrap(page.new_tag(name))
