"""A PDF's title. The one in its properties is often that of a template, or the name of a file."""

import re
from collections.abc import Sequence

from wikid.sources.readers.backmatter import names_back_matter
from wikid.sources.readers.layout.passages import LARGE, SECTION_NUMBER, Body
from wikid.sources.readers.layout.shapes import Block
from wikid.text import languages
from wikid.text.tidy import letters

_PLACEHOLDER = r"(?i)<entries>|microsoft (word|powerpoint)|\.\w{3,4}$|^\W*\w*\W*$"
_VERY_LARGE = 1.7  # times the size of the body
_LONGEST = 300  # characters
_PROSE_BEFORE = 400  # characters; a heading after more is that of a section


def printed_title(blocks: list[Block], body: Body) -> Block | None:
    """The largest type at the top of the first page. A subtitle after its colon becomes a part of it."""
    candidates, prose = [], 0
    for block in blocks:
        text = " ".join(line.text for line in block.lines)
        if block.kind not in ("heading", "text"):
            continue
        size = block.lines[0].size
        least = _VERY_LARGE if prose > _PROSE_BEFORE else LARGE
        is_prominent = size >= least * body.size or (block.kind == "heading" and not prose)
        if is_prominent and len(text) <= _LONGEST and re.search(r"[^\W\d_]{2}", text) and not _is_no_title(text):
            candidates.append(block)
        elif size >= 0.9 * body.size:
            prose += len(text)
    title = max(candidates, key=lambda block: block.lines[0].size, default=None)
    if title and title.lines[-1].text.endswith(":") and title is not candidates[-1]:
        subtitle = candidates[candidates.index(title) + 1]
        title.lines += subtitle.lines
        blocks.remove(subtitle)
    return title


def demote_bylines(blocks: Sequence[Block], title: Block | None) -> None:
    """What stands out between a paper's title and its abstract is its authors."""
    end = next((at for at, block in enumerate(blocks) if block.lines and _is_abstract(block.lines[0].text)), 0)
    for block in blocks[:end]:
        if block.kind in ("heading", "code") and block is not title:
            block.kind = "text"
        elif block.kind == "table" and not block.lines:  # side by side, each over an address
            block.cells = [[", ".join(filter(None, column)) for column in zip(*block.cells, strict=True)]]


def real_title(stated: str, printed: str, first_page: str) -> str:
    """The stated one is believed if the first page bears it out, or has none of its own."""
    if languages.pattern_of_all("placeholder_titles", _PLACEHOLDER).search(stated):
        return printed
    is_borne_out = letters(stated) in letters(first_page)
    is_cut_short = letters(stated) != letters(printed) and letters(stated) in letters(printed)
    is_one_word = printed.isascii() and " " not in printed  # such as "Introduction"
    return stated if is_one_word or (is_borne_out and not is_cut_short) else printed


def _is_abstract(text: str) -> bool:
    return languages.pattern_of_all("abstract_headings", r"(?i)<entries>($|[.:：—–-])").match(text) is not None


def _is_no_title(text: str) -> bool:
    is_short = len(text.split()) < 5
    is_a_section = is_short and text[0].isdigit() and SECTION_NUMBER.match(text)
    is_an_imprint = languages.pattern_of_all("imprints", "(?i)<words>").match(text) and (
        is_short or re.search(r"\d", text)
    )
    is_of_contents = languages.pattern_of_all("navigation_headings", "(?i)<entries>").fullmatch(text)
    return any((is_a_section, is_an_imprint, is_of_contents, _is_abstract(text), names_back_matter(text), "@" in text))
