"""What a person deletes or rewords in a standing answer holds when it is written afresh."""

import re

import pytest
from starts import shared_start
from topic_library import clip

PAGE = "wiki/answers/When did Skerry Light get a lamp and a lens.md"
LAZY = 'compile = "lazy"'


def fact(year):
    return f"Skerry Light got a lamp and a lens in {year}."


def answer_with(desk, write):
    """`write` is given each year's mark."""

    def answer(prompt):
        if "# Passages" not in prompt:
            return {"searches": []}
        found = re.findall(r"(\[\d+\]) (?:\(.*?\) )?Skerry Light got a lamp and a lens in (\d+)", prompt)
        return write(dict(sorted((year, mark) for mark, year in found))) + "\n\nSAME" * ("last conclusion" in prompt)

    if desk.model:
        desk.model.handlers["ask"] = answer


def paragraphs(marks):
    return "\n\n".join(f"{fact(year)} {mark}" for year, mark in marks.items())


@shared_start
def keep(desk, settings="", write=paragraphs):
    answer_with(desk, write)
    desk.configure(settings)
    clip(clip(desk, "Light", 2, 3), "Bee", 1, 2, 3).run()
    desk.do("ask", "When did Skerry Light get a lamp and a lens?")
    desk.tick(PAGE, "Keep this")
    return desk.run()


def delete(desk, words):
    desk.edit(PAGE, desk.line(PAGE, words) + "\n", "")


def told(desk):
    return desk.shown(PAGE).partition("## Sources")[0]


@pytest.mark.parametrize("settings", ["", LAZY], ids=["compiled", "lazy"])
def test_edits_hold_through_two_editions_and_without_the_state(either, settings):
    desk = keep(either, settings)
    delete(desk, "1802")
    line = desk.line(PAGE, "1803")
    mine = line.replace("got a", "finally got a")
    desk.edit(PAGE, line, mine)
    entry = desk.line(PAGE, "- **2**")
    for number in (1, 5):
        text = told(clip(desk, "Light", number).run())
        assert f"180{number}" in text and "1802" not in text and text.count("1803") == 1
        page = desk.read(PAGE)
        assert mine in page and entry in page
        assert all(f" {anchor}" in page for anchor in re.findall(r"\^q-\w+", mine))
        desk.drop_state()
        assert desk.run().read(PAGE) == page


def test_a_deletion_holds_in_other_words_and_inside_another_paragraph(online):
    desk = keep(online)
    delete(desk, "1802")
    answer_with(desk, lambda marks: " ".join(f"It got a lens in {year}. {mark}" for year, mark in marks.items()))
    text = told(clip(desk, "Light", 5).run())
    assert "It got a lens in 1803" in text and "1805" in text and "1802" not in text


def test_a_sentence_that_sets_something_new_against_what_was_deleted_stays(online):
    desk = keep(online)
    delete(desk, "1802")
    answer_with(desk, lambda marks: f"It got a lens in 1805 as in 1802. {marks['1805']}{marks['1802']}")
    assert "1805" in told(clip(desk, "Light", 5).run())


def test_a_deleted_summary_stays_away_and_leaves_the_paragraphs_with_its_evidence(online):
    desk = keep(online, write=lambda m: f"It got a lens twice. {m['1802']}{m['1803']}\n\n{paragraphs(m)}")
    delete(desk, "twice")
    text = told(clip(desk, "Light", 5).run())
    assert "twice" not in text and all(year in text for year in ("1802", "1803", "1805"))


def test_a_deletion_holds_when_its_source_changes_or_goes_and_returns(either):
    desk = keep(either)
    delete(desk, "1802")
    desk.move("raw/Light 2.md", ".trash/Light 2.md")
    clip(desk.run(), "Light", 5).run().move(".trash/Light 2.md", "raw/Light 2.md")
    assert "1802" not in told(desk.run()) and "1805" in told(desk)
    desk.edit("raw/Light 2.md", fact(1802), fact(1802) + " The reef is long.")
    assert "1802" not in told(desk.run())


def test_a_deletion_holds_when_its_source_is_compiled(either):
    desk = keep(either, LAZY)
    delete(desk, "1802")
    desk.edit("wikid.toml", LAZY, "")
    text = told(clip(desk, "Light", 5).run())
    assert "1805" in text and "1802" not in text


def test_a_remark_stays_by_its_paragraph_and_a_deleted_heading_stays_away(either):
    desk = keep(either)
    line = desk.line(PAGE, "1803")
    desk.edit(PAGE, line, f"{line}\n\nAsk the keeper.")
    delete(desk, "## Sources")
    text = clip(desk, "Light", 1).run().shown(PAGE)
    assert "1801" in text and "## Sources" not in text and re.search(r"1803.*\n\nAsk the keeper", text)
