"""Code doubts, and the model decides."""

import fake_compiler
import pytest
from fake_compiler import checking, writing

from wikid.writing import draft, marks
from wikid.writing.doubts import Doubts
from wikid.writing.evidence import Evidence, Item
from wikid.writing.marks import Statement

WORKS = "wiki/entities/Acme Works.md"
SOURCE = "Acme Works sued Zenith in 1990. Acme Works sold 140 pumps."


def told(desk, text, repairs=None):
    desk.model.handlers |= {"compose": writing("Acme Works", lambda _: text), "check": checking(repairs or {})}
    return desk.clip("One", SOURCE).run().shown(WORKS)


def test_a_paraphrase_that_shares_no_word_stands_once_it_is_confirmed(online):
    assert "The firm took a rival to court.¹" in told(online, "The firm took a rival to court. [1]")


def test_a_sentence_is_repaired_in_its_paragraph(online):
    page = told(online, "Zenith sued it. [1] It sold pumps. [2]", {"Zenith sued it": "It sued Zenith. [1]"})
    assert "It sued Zenith.¹ It sold pumps.¹" in page


@pytest.mark.parametrize("facts", [True, False])
def test_background_by_itself_may_bring_a_date_unless_that_is_switched_off(online, facts):
    online.configure(f"background_facts = {str(facts).lower()}")
    page = told(online, "It sold pumps. [2] Air pumps date from 1650. [b]")
    assert ("Air pumps date from 1650.\u2060°" in page) is facts and ("1650" in page) is facts
    asked = [*online.calls("compose")[:1], *(call for call in online.calls("check") if "1650" in call.prompt)]
    assert {" of record" in call.system for call in asked} == {facts}


def test_a_date_from_general_knowledge_is_checked_and_is_no_evidence(online):
    text = "It sold pumps. [2] Air pumps date from 1950. [b]"
    page = told(online, text, {"1950": "Air pumps date from 1650. [b]"})
    assert "1650.\u2060°" in page and "1950" not in page and "1650" not in " ".join(online.texts())


def test_a_row_is_repaired_in_its_table(online):
    page = told(online, "| What | Who |\n|-|-|\n| Sued | Acme [1] |", {"Sued | Acme": "Sued | Zenith [1]"})
    assert "| Sued | Zenith¹ |" in page


@pytest.mark.parametrize(
    "lie",
    [
        "It sold 150 pumps. [2]",
        "It sold pumps. [7]",
        "See https://acme.example/pumps for more. [2]",
        "It said “we will bury them all by spring”. [1]",
        "It sold pumps, which date from 1650. [2, b]",
        "Its founder said “we will bury them all by spring”. [b]",
        "It was doomed. [a]",
    ],
)
def test_what_code_is_sure_of_goes_whatever_the_model_says_and_takes_what_leans_on_it(online, lie):
    page = told(online, f"It went to court. [1] {lie} That was rare. [2]")
    assert "It went to court.¹\n" in page and "rare" not in page
    assert any(f"{lie} ! " in call.prompt for call in online.calls("check"))


@pytest.mark.parametrize("background", [True, False])
def test_a_page_is_held_to_general_knowledge_if_that_is_allowed_and_a_claim_never_is(online, background):
    online.write("wikid.toml", f"background = {str(background).lower()}\n{online.read('wikid.toml')}")
    claim = {"evidence": [1], "text": "Acme Works took Zenith to court.", "subjects": ["Acme Works"]}
    online.model.handlers["extract"] = lambda prompt: fake_compiler.extract(prompt) | {"claims": [claim]}
    told(online, "It went to law. [1]")
    held = {"went to law" in call.prompt for call in online.calls("check") if "false or misleading" in call.system}
    assert held == ({True} if background else set()) and "It went to law.¹" in online.shown(WORKS)


def test_a_figure_in_a_pages_own_title_is_no_invention(online):
    act = {"name": "Harbour Act of 1807", "type": "entity", "central": True, "aliases": ["Harbour Act"]}
    reply = {"subjects": [act], "claims": [{"evidence": [1], "subjects": [act["name"]]}]}
    lead = "The Harbour Act of 1807 is a law on pilots."
    online.model.handlers |= {"extract": lambda _: reply, "compose": writing(act["name"], lambda _: f"{lead} [1]")}
    assert lead in online.clip("One", "The Harbour Act licenses pilots.").run().shown(f"wiki/entities/{act['name']}.md")


def test_a_copy_of_its_evidence_costs_no_call(online):
    online.model.handlers["compose"] = lambda _: (
        "=== 1\nAcme Works sold 140 pumps. [2]\n=== 2\nAcme Works sold 140 pumps. [2]"
    )
    online.clip("One", SOURCE).run()
    assert ["ferry" in call.prompt for call in online.calls("check")] == [True]


def test_claims_and_their_speakers_go_through_the_same_checker(online):
    claims = [
        {"evidence": [1], "text": "Zenith sued Acme Works.", "subjects": ["Acme Works"]},
        {"evidence": [2], "text": "Acme Works sold no pumps.", "subjects": ["Acme Works"], "speaker": "Zenith"},
    ]
    online.model.handlers["extract"] = lambda _: {"claims": claims}
    online.model.handlers["check"] = checking({"Zenith sued": "Zenith was sued. [1]", "no pumps": "", "who says": ""})
    assert online.clip("One", SOURCE).run().texts() == ["Zenith was sued.", "Acme Works sold 140 pumps."]
    assert "said by" not in online.calls("compose")[0].prompt


def test_a_repair_may_name_the_speaker_last(online):
    claim = {"evidence": [2], "text": "Acme Works sold no pumps.", "subjects": ["Acme Works"], "speaker": "Zenith"}
    online.model.handlers["extract"] = lambda _: {"claims": [claim]}
    online.model.handlers["check"] = checking({"no pumps": "Acme Works did sell 140 pumps. (said by Zenith) [2]"})
    online.clip("One", SOURCE).run()
    assert "did sell 140 pumps. *(Zenith)* ^c-" in online.shown("wiki/sources/One (source).md")


@pytest.mark.parametrize(
    "faithful",
    [
        "It grew in the 1970s.",
        "It grew in 1974–82.",
        "Le taux était de 14,5 %.",
        "It had 12 mills.",
        "It ended in 1982-11.",
        "它在1982年11月结束。",
        "It cost 1.2 billion.",
        "With $x = 0.37$ it holds.",
        "This was “cheap money”.",
    ],
)
def test_code_is_not_sure_of_a_figure_in_another_form(faithful):
    evidence = Evidence([Item("Source", "From 1974 to 1982 the rate was 14.5%, in twelve mills that cost 12亿.")])
    assert Doubts(evidence, "en").certain_fault(Statement(faithful, "sourced", (1,))) == ""


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("One [1]. Two.[2][3]", ["One. [1]", "Two. [2, 3]"]),
        ("One [1], but two [2-4].", ["One, but two. [1, 2, 3, 4]"]),
        ("One, a number [b], came first [7].", ["One, a number, came first. [7, b]"]),
        ("So it is. [a 1, 2] Thus:", ["So it is. [a 1, 2]", "Thus:"]),
        ("It lies in $[1, 2]$ and `x[3]`. [4]", ["It lies in $[1, 2]$ and `x[3]`. [4]"]),
        ("See [[A|this]] and [that](https://a.example). [1]", ["See this and that. [1]"]),
        ("一[1]。二[2]。", ["一。 [1]", "二。 [2]"]),
    ],
)
def test_marks_as_models_write_them(markdown, expected):
    assert list(map(str, marks.sentences(markdown))) == expected


def test_a_formula_within_a_list_is_set_apart_and_the_steps_count_on():
    blocks = draft.parse(
        "1. Scale it: [1]\n\n   $$x = y$$\n2. Repeat. [2]\n\n$$a$$ [b]\n\n| $|x|$ | b |\n|-|-|\n| c | d |\n\n[3]"
    )
    assert [(block.kind, block.first_step, str(block.lines[-1][-1])) for block in blocks] == [
        ("steps", 1, "Scale it: [1]"),
        ("formula", 1, "$x = y$ [1]"),
        ("steps", 2, "Repeat. [2]"),
        ("formula", 1, "$a$ [b]"),
        ("table", 1, "c | d [3]"),
    ]


def test_a_claim_names_its_speaker_on_the_source_page_and_a_rewording_does_not_take_that_in(online):
    view = {"evidence": [2], "text": "Sales are good.", "subjects": ["Acme Works"], "speaker": "Jo Bloggs"}
    online.model.handlers["extract"] = lambda _: {"claims": [view]}
    page = "wiki/sources/One (source).md"
    assert "Sales are good. *(Jo Bloggs)* ^c-" in online.clip("One", SOURCE).run().read(page)
    assert online.texts() == ["Sales are good."]
    online.edit(page, "- Sales are good.", "- Sales are fair.")
    assert online.run().texts() == ["Sales are fair."]


@pytest.mark.parametrize(("day", "fault"), [("February 27", ""), ("February 17", "the figure 17 is in no source")])
def test_a_weekday_may_be_given_as_a_date_near_that_of_its_source(day, fault):
    evidence = Evidence([Item("Source: “News”. 2026-03-02", "The mill, no. 2026-13-45, closed on Friday.")])
    assert Doubts(evidence, "en").certain_fault(Statement(f"It closed on {day}.", "sourced", (1,))) == fault


def test_a_repair_that_forgets_the_speaker_does_not_give_the_view_to_the_author(online):
    view = {"evidence": [1], "text": "Acme Works will fail.", "kind": "prediction", "speaker": "Jo Bloggs"}
    online.model.handlers["extract"] = lambda _: {"claims": [view]}
    online.model.handlers["check"] = checking({"will fail": "Acme Works may fail. [1]"})
    online.clip("One", "Bloggs warned that Acme Works could go under.", author="Ann Lee").run()
    assert "may fail. *(Jo Bloggs)*" in online.read("wiki/sources/One (source).md")


def test_a_made_up_example_under_the_wrong_mark_is_told_which_one_it_takes():
    doubts = Doubts(Evidence([Item("Source: “News”", "Prices rose.")]), "en")
    example = "At 5% a year, $200 becomes $210."
    assert "the mark [a]" in doubts.certain_fault(Statement(example, "background"))
    assert doubts.certain_fault(Statement(example, "assessment", (1,))) == ""


@pytest.mark.parametrize(("kind", "speaker"), [("opinion", "Jo Bloggs"), ("fact", "Ann Lee")])
def test_a_view_that_a_host_passes_on_is_the_guests(online, kind, speaker):
    view = {"evidence": [3], "kind": kind, "speaker": "Jo Bloggs", "subjects": ["Acme Works"]}
    online.model.handlers["extract"] = lambda _: {"claims": [view]}
    turns = (
        "ANN LEE: My guest has studied Acme Works.",
        "JO BLOGGS: Thank you for having me here.",
        "ANN LEE: She thinks that Acme Works is doomed.",
        "JO BLOGGS: That is quite right, I fear.",
    )
    online.clip("One", "\n\n".join(turns)).run()
    assert f"is doomed. *({speaker})*" in online.read("wiki/sources/One (source).md")


def test_a_list_that_the_model_passes_over_is_no_claim_unless_it_took_the_line_before(online):
    text = "Acme Works makes these:\n\n- pumps\n- valves\n\nRead next:\n\n- Ten best beaches\n- Ten worst hats"
    online.model.handlers["extract"] = lambda _: {"claims": [{"evidence": [1], "subjects": ["Acme Works"]}]}
    page = online.clip("One", text).run().read("wiki/sources/One (source).md")
    assert "valves" in page and "beaches" not in page


@pytest.mark.parametrize(
    ("figure", "is_faulted"),
    [("644 million", False), ("644.2 million", False), ("$2.91", False), ("645 million", True)],
)
def test_a_rounded_figure_is_left_to_the_checker_and_a_wrong_one_is_not(figure, is_faulted):
    evidence = Evidence([Item("Source: “Token”", "The supply is 644,245,094, and each costs $2.905.")])
    fault = Doubts(evidence, "en").certain_fault(Statement(f"It is about {figure}.", "sourced", (1,)))
    assert bool(fault) is is_faulted
