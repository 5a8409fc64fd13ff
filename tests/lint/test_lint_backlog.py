"""Clearing many findings at once, choosing a target, and having a page written or a question asked."""

import pytest
from desk import ADA, QUICK

REPORT = "wiki/reports/Lint report.md"
NAMES = ("Alder", "Birch", "Cedar", "Damson")
LINKS = "Trees: " + ", ".join(f"[[{name}]]" for name in NAMES)


def found(desk, rule):
    return [each for each in desk.do("lint", no_report=True).findings if each.rule == rule]


@pytest.fixture
def ambiguous(offline):
    for name in NAMES:
        offline.write(f"Old/{name}.md", f"An old note on the {name}.")
        offline.write(f"wiki/trees/{name}.md", f"A page on the {name}.")
    offline.write("wiki/Wood.md", LINKS + "\r\n")
    offline.run().tick("wiki/status.md", "Only work beside it")
    return offline.run()


def test_one_box_points_a_whole_kind_into_a_folder_but_a_single_choice_goes_first(ambiguous):
    ambiguous.tick(REPORT, "Point 4 at their namesakes in `wiki/trees/`")
    ambiguous.tick(REPORT, "Point it at `Old/Birch.md`")
    ambiguous.write("wiki/Later.md", "[[Alder]]")
    assert ambiguous.run().read("wiki/Wood.md") == (
        "Trees: [[wiki/trees/Alder|Alder]], [[Old/Birch|Birch]], [[wiki/trees/Cedar|Cedar]], "
        "[[wiki/trees/Damson|Damson]]\r\n"
    )
    assert [each.path for each in found(ambiguous, "ambiguous-link")] == ["wiki/Later.md"]
    assert "[x]" not in ambiguous.read(REPORT)
    ambiguous.do("undo")
    assert ambiguous.read("wiki/Wood.md") == LINKS + "\r\n"


def test_ignoring_a_kind_takes_one_line_and_spares_new_findings(ambiguous):
    ambiguous.write("wiki/Wood.md", LINKS + " [[Gone 1]] [[Gone 2]] [[Gone 3]] [[Gone 4]]")
    ambiguous.do("lint")
    ambiguous.tick(REPORT, "Ignore these 4")
    ambiguous.run().drop_state()
    ambiguous.write("wiki/Later.md", "[[Gone 1]]")
    assert [each.path for each in found(ambiguous, "broken-link")] == ["wiki/Later.md"]
    line = ambiguous.line("wiki/decisions.md", "- ignore `broken-link` · 4 findings")
    ambiguous.edit("wiki/decisions.md", line, "")
    assert len(found(ambiguous, "broken-link")) == 5


def test_links_into_a_missing_folder_become_their_words(offline):
    rest = "[[Lost]] ![[docs/map.png]]"
    offline.write("wiki/A.md", f"[*The* plan](../docs/a.md), [[docs/b|two]], [[docs/c]] {rest}")
    offline.run().tick(REPORT, "Remove 3 links into the missing folder `docs/`")
    assert offline.run().read("wiki/A.md") == f"*The* plan, two, c {rest}"


def wanting(desk):
    desk.write("wiki/A.md", "See [the cards](../concepts/punched-cards.md) and [[Unheard of]].")
    desk.write("wiki/B.md", "See [[punched-cards]] and [[Unheard of]].")
    return desk.clip("Ada", f"{ADA} Ada Lovelace wrote programs for punched cards.")


def test_a_wanted_page_is_written_from_claims_and_sources_that_were_only_indexed(either):
    wanting(either).run().configure('compile = "lazy"')
    either.clip("Loom", "Joseph Jacquard was a weaver. Joseph Jacquard drove a loom with punched cards.")
    either.clip("Other", "Joseph Jacquard played cards and punched a hole.").do("lint")
    assert [each.target for each in found(either, "wanted-page") if each.offers] == ["punched-cards"]
    either.tick(REPORT, "Write `punched cards`, after compiling `raw/Loom.md` ^")
    page = either.run().shown("wiki/concepts/Punched cards.md")
    assert "drove a loom" in page and "wrote programs" in page and either.states()["raw/Other.md"] == "indexed"
    assert either.read("wiki/A.md").startswith("See [the cards](concepts/Punched%20cards.md)")
    assert {target for _, target in either.broken()} == {"Unheard of"} and "punched-cards" not in either.read(REPORT)


def test_a_wanted_page_whose_claims_have_gone_is_refused_aloud(offline):
    wanting(offline).run().tick(REPORT, "Write `punched cards` from the sources")
    offline.edit("wiki/sources/Ada (source).md", offline.claim_line("wiki/sources/Ada (source).md", "programs"), "")
    assert not offline.run().exists("wiki/concepts/Punched cards.md")
    assert any("No claim names" in notice.body for notice in offline.notices)


def test_a_question_of_the_review_is_asked_with_a_tick(online):
    online.model.handlers["review"] = lambda prompt: {"questions": ["Whom did Ada Lovelace work with?"]}
    online.model.handlers["ask"] = lambda prompt: "With Charles Babbage. [3]"
    online.clip("Ada", ADA).run()
    online.edit("wikid.toml", QUICK, QUICK.replace("review_tokens = 0", ""))
    online.do("lint")
    online.tick(REPORT, "Whom did")
    assert "With Charles Babbage." in online.run().read("ask/Whom did Ada Lovelace work with.md")
    assert "[x]" not in online.read(REPORT)


def test_one_broken_link_is_enough_where_claims_name_its_page(offline):
    offline.write("wiki/A.md", "See [[Charles Babbage]].")
    offline.clip("Ada", ADA).run().tick(REPORT, "Write `Charles Babbage`")
    assert "worked with" in offline.run().read("wiki/entities/Charles Babbage.md") and offline.broken() == []


def test_a_source_that_names_a_wanted_page_only_in_a_list_feeds_it(offline):
    offline.configure('compile = "lazy"')
    for path in ("wiki/A.md", "wiki/B.md"):
        offline.write(path, "See [[heddles]].")
    offline.clip("Loom", "Joseph Jacquard built a loom. It has these parts:\n\n- heddles\n- a shuttle").run()
    offline.tick(REPORT, "Write `heddles`, after compiling")
    assert "a shuttle" in offline.run().read("wiki/concepts/Heddles.md") and offline.broken() == []


def test_an_empty_source_is_no_choice_of_target(offline):
    offline.write("wiki/A.md", "[guide](../docs/Ada.md), [guide](../docs/Blank.md)")
    offline.clip("Ada", ADA).clip("Blank", "").run()
    assert ["raw/" in "".join(each.candidates) for each in found(offline, "broken-link")] == [True, False]
