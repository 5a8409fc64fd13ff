"""An address alone identifies nothing."""

import pytest
from desk import ADA, ADA_PAGE, ENGINE

ADDRESS = "https://example.org/ada"
SENTENCE = "Ada Lovelace worked with Charles Babbage."


@pytest.mark.parametrize("way", ["clip", "add_text", "first"])
def test_an_excerpt_never_replaces_its_article(offline, way):
    if way == "first":
        offline.clip("Bit", SENTENCE, source=ADDRESS, created="2026-01-01").run()
    offline.clip("Ada", ADA, source=ADDRESS, created="2026-01-02").run()
    if way == "clip":
        offline.clip("Bit", SENTENCE, source=ADDRESS, created="2026-01-03")
    elif way == "add_text":
        offline.do("add_text", "Bit", f"---\nsource: {ADDRESS}\ncreated: 2026-01-03\n---\n{SENTENCE}\n")
    assert set(offline.run().states().values()) == {"compiled"} and " ".join(offline.texts("raw/Ada.md")) == ADA
    page = offline.shown(ADA_PAGE)
    assert "English mathematician" in page and page.count("worked with") == 1 and "confidence: low" in page
    article = offline.shown("wiki/sources/Ada (source).md")
    assert "Also clipped from this address:** Bit" in article and "Confirms" not in article


@pytest.mark.parametrize(("left_out", "state"), [(9, "compiled"), (4, "duplicate")])
def test_nearly_all_of_an_article_is_a_selection_unless_its_middle_was_cut(offline, left_out, state):
    lines = [f"Ada Lovelace kept diary {letter} for years." for letter in "bcdefghjkl"]
    offline.clip("Ada", " ".join(lines), source=ADDRESS, created="2026-01-01").run()
    offline.clip("Again", " ".join(lines[:left_out] + lines[left_out + 1 :]), source=ADDRESS, created="2026-01-02")
    assert offline.run().states() == {"raw/Ada.md": state, "raw/Again.md": "compiled"}


def test_another_text_at_one_address_replaces_nothing(offline):
    offline.clip("Monday", ADA, source="https://example.org/").run().clip(
        "Tuesday", ENGINE, source="https://example.org"
    )
    assert sorted(offline.run().states().values()) == ["compiled", "compiled"]


def test_a_selection_that_outlives_its_article_does_not_take_its_page(offline):
    before = offline.clip("Ada", ADA, source=ADDRESS).run().texts("raw/Ada.md")
    offline.move("raw/Ada.md", ".trash/Ada.md")
    offline.clip("Bit", SENTENCE, source=ADDRESS).run().move(".trash/Ada.md", "raw/Ada.md")
    assert offline.run().texts("wiki/sources/Ada (source).md") == before
