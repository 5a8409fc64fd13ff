"""A full page is drafted twice and edited. Whatever goes wrong with that, the first draft is still there."""

import re

import fake_compiler
import pytest
from scripted_model import Reply

MILLS = ["Bton Mills", "Dton Mills", "Fton Mills"]


def saying(word):
    return lambda prompt: fake_compiler.write(prompt).replace("indeed", word)


def last_words(desk):
    """With which the pages end their first sentence."""
    return [re.search(r"grinds corn, (\w+)", desk.shown(f"wiki/entities/{name}.md"))[1] for name in MILLS]


def pages_in(calls):
    return [[task.partition(" (")[0] for _, task in fake_compiler.tasks(call.prompt)] for call in calls]


@pytest.fixture
def mills(online):
    """The plan gives full pages to the first two."""
    plan = {"disagreements": [], "pages": [{"title": name} for name in MILLS[:2]]}
    online.model.handlers |= {"relate": lambda _: plan, "rival": saying("truly"), "edit": saying("finally")}
    for name in MILLS:
        online.clip(name[0], f"{name} grinds corn. {name} hired {name[0] * 3}.")
    return online


def test_the_editor_sees_both_drafts_of_each_full_page_and_only_its_page_is_checked_and_published(mills):
    assert last_words(mills.run()) == ["finally", "finally", "indeed"]
    (rival,), (edit,) = mills.calls("rival"), mills.calls("edit")
    assert pages_in([rival]) == pages_in([edit]) == [["An article on Bton Mills", "An article on Dton Mills"]]
    assert "indeed" not in rival.prompt
    assert "Bton Mills grinds corn, indeed." in edit.prompt and "Bton Mills grinds corn, truly." in edit.prompt
    checked = next(call.prompt for call in mills.calls("check") if "Bton" in call.prompt)
    assert "Bton Mills hired BBB, finally." in checked and "Bton Mills hired BBB, indeed." not in checked


def test_a_fault_of_the_editors_is_repaired(mills):
    mills.model.handlers["check"] = fake_compiler.checking(
        {"Bton Mills grinds corn": "Bton Mills grinds corn, slowly."}
    )
    assert last_words(mills.run())[0] == "slowly"


def test_with_no_second_draft_a_page_is_one_call(mills):
    mills.configure("second_draft = false")
    assert last_words(mills.run()) == ["indeed"] * 3
    assert not mills.calls("rival") and not mills.calls("edit")


def test_an_estimate_allows_for_the_second_draft(mills):
    twice = mills.do("estimate")
    mills.configure("second_draft = false")
    once = mills.do("estimate")
    assert twice.calls == once.calls + 2 and 1.5 < twice.tokens / once.tokens < 1.7


@pytest.mark.parametrize("task", ["rival", "edit"])
@pytest.mark.parametrize(
    "reply", ["Both drafts are fine.", "=== 1\n(keep)\n=== 2\nIt cites nothing.", "=== 1\nIt grinds corn. [999]", ""]
)
def test_a_useless_reply_leaves_the_first_draft(mills, task, reply):
    mills.model.handlers[task] = lambda _: reply
    assert last_words(mills.run()) == ["indeed"] * 3
    assert len(mills.calls("compose")) == 1


@pytest.mark.parametrize("task", ["rival", "edit"])
def test_the_whole_pages_of_a_reply_that_is_cut_off_are_used(mills, task):
    whole = mills.model.handlers[task]
    mills.model.handlers[task] = lambda prompt: Reply(f"{whole(prompt)} Half a sen", finish_reason="length")
    assert last_words(mills.run()) == ["finally", "indeed", "indeed"]
    assert not any(b"Half a sen" in content for content in mills.snapshot().values())


def test_a_page_that_the_editor_was_not_asked_for_is_ignored(mills):
    def every_page(_):
        return saying("finally")(mills.calls("compose")[0].prompt)

    mills.model.handlers["edit"] = every_page
    assert last_words(mills.run()) == ["finally", "finally", "indeed"]


def test_after_an_outage_neither_draft_is_paid_for_again(mills):
    edit, mills.model.handlers["edit"] = mills.model.handlers["edit"], lambda _: Reply(status=401)
    mills.run()
    mills.model.handlers["edit"] = edit
    assert last_words(mills.run()) == ["finally", "finally", "indeed"]
    assert len(mills.calls("compose")) == len(mills.calls("rival")) == 1


@pytest.mark.parametrize(("sentences", "prompts", "word"), [(450, 2, "finally"), (1200, 0, "indeed")])
def test_drafts_that_do_not_fit_one_prompt_are_edited_apart_or_not_at_all(mills, sentences, prompts, word):
    def at_length(prompt):
        padding = " ".join(f"A mill has stone {number}. [b]" for number in range(sentences))
        return re.sub(r"(hired \w+, truly\. \[\d+\])", rf"\1 {padding}", rival(prompt))

    rival, mills.model.handlers["rival"] = mills.model.handlers["rival"], at_length
    mills.configure(context_tokens=12_000)
    assert last_words(mills.run())[:2] == [word] * 2
    assert len(mills.calls("edit")) == prompts


def test_the_writers_and_the_checker_are_told_which_other_sites_a_claim_links_to(mills):
    linked = (
        "Bton Mills grinds corn. Bton Mills burnt, says a [report](https://fire.example/). A report denies it. "
        "Bton Mills [hired 40](https://www.census.example/b), and [sold 9](https://mill.example/c)."
    )
    mills.clip("B", linked, source="https://mill.example/b").run()
    for task in ("compose", "rival", "edit"):
        assert "] (links to census.example) Bton Mills hired 40, and sold 9." in mills.calls(task)[0].prompt
        assert "fire.example" not in mills.calls(task)[0].prompt
        assert "] Bton Mills grinds corn." in mills.calls(task)[0].prompt
    assert any("(links to census.example)" in call.prompt for call in mills.calls("check"))
