"""Any text comes out of Markdown as it went in."""

import html
import random
import re

import mistune

from wikid.pages import pieces
from wikid.vault import links, markup

PARTS = [*"[]()!*_~#<>|\\=%:&^-+. ", "[[", "]]", "a", "word", "1.", "&amp;", "<b>", "知", "  ", "%%", "x_y"]


def test_text_renders_as_itself_and_can_be_read_back():
    rng = random.Random(1)
    render = mistune.create_markdown(escape=False, plugins=["strikethrough", "table", "mark", "url"])
    for _ in range(3000):
        raw = "".join(rng.choices(PARTS, k=rng.randint(1, 9))).strip()
        if raw:
            written = markup.text(raw)
            paragraph = re.fullmatch(r"<p>([^<>]*)</p>\n", render(written))
            assert paragraph and html.unescape(paragraph[1]) in (raw, html.unescape(raw)), written
            assert markup.plain(written) == raw


def test_code_and_maths_cannot_open_a_link_or_leave_their_block():
    rng = random.Random(2)
    for _ in range(3000):
        raw = "".join(rng.choices([*PARTS, "`", "``", "```", "$", "$$", "\n", "\n\n", "[[x]]"], k=rng.randint(1, 9)))
        for written in (f"- {markup.text(raw)}", markup.code_block(raw), markup.math_block(raw)):
            note = f"{written}\n\nSee [[Real]]."
            assert [link.target for link in links.scan(note)] == ["Real"], raw
            assert pieces.split(note)[1:] == ["See [[Real]]."], raw


def test_emphasis_that_ends_in_punctuation_is_set_off_from_a_letter():
    assert markup.rich("据**《书》**是，**要点：**快，**粗**体。") == "据 **《书》** 是，**要点：** 快，**粗**体。"
    assert markup.rich("**北京**很大", [("北京", "wiki/北京.md")]) == "**[[wiki/北京|北京]]** 很大"
    assert markup.rich("据 **《书》** 是 *a.* b") == "据 **《书》** 是 *a.* b"
