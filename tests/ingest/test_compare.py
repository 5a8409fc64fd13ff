"""Disagreements, found among the claims of a subject and told in its article."""

import fake_compiler
import pytest
from fake_compiler import mark, numbered, writing
from scripted_model import Reply

WORKS = "wiki/entities/Acme Works.md"
ONE = "Acme Works has never laid off staff. Acme Works makes pumps."
TWO = "Acme Works dismissed half its miners. Acme Works sells to quarries."


def finding(kind, first="dismissed", second="laid off"):
    def handler(prompt):
        numbers = [next((n for n, text in numbered(prompt) if words in text), 0) for words in (first, second)]
        return {"disagreements": [{"why": "", "first": numbers[0], "second": numbers[1], "kind": kind}]}

    return handler


def test_a_batch_is_compared_in_one_call_that_shows_claims_with_no_word_in_common(online):
    online.clip("One", ONE, published="2019-01-05").clip("Two", TWO).clip("Three", "Acme Works is old.").run()
    (call,) = online.calls("relate")
    assert all(words in call.prompt for words in ("laid off", "dismissed", "is old", "2019-01-05"))


def test_sources_with_no_subject_in_common_are_not_compared(online):
    online.clip("One", ONE).run().clip("Other", "Zenith Mills grinds corn. Zenith Mills is new.").run()
    assert online.calls("relate") == []


@pytest.mark.parametrize(
    ("kind", "told", "is_disputed"),
    [
        ("conflict", "conflict in fact", True),
        ("views", "opposing views", False),
        ("mistake", "is mistaken", False),
        ("update", "supersedes", False),
    ],
)
def test_the_writer_is_told_of_each_kind_and_only_a_conflict_of_fact_makes_a_page_disputed(
    online, kind, told, is_disputed
):
    online.model.handlers["relate"] = finding(kind)
    page = online.clip("One", ONE).run().clip("Two", TWO).run().read(WORKS)
    assert told in online.calls("compose")[-1].prompt
    assert ("status: disputed" in page) == is_disputed and "Sources disagree" not in page
    assert any(notice.title == "Sources disagree" for notice in online.notices) == is_disputed
    assert ("Sources disagree" in online.read("wiki/log.md")) == is_disputed


def test_a_conflict_that_the_prose_tells_one_side_of_is_shown_whole(online):
    online.model.handlers["relate"] = finding("conflict")
    online.model.handlers["compose"] = writing("Acme Works", lambda p: f"It kept its staff. {mark(p, 'laid off')}")
    page = online.clip("One", ONE).clip("Two", TWO).run().shown(WORKS)
    assert "Sources disagree" in page and "dismissed half" in page


@pytest.mark.parametrize("told", ["pumps", "laid off"])
def test_a_conflict_that_the_writer_passed_over_follows_the_article(online, told):
    online.model.handlers["relate"] = finding("conflict")
    online.model.handlers["compose"] = writing(
        "Acme Works", lambda p: f"It is steady. {mark(p, told)}\n\n## Trade\n\nQuarries buy. {mark(p, 'quarries')}"
    )
    page = online.clip("One", ONE).clip("Two", TWO).run().shown(WORKS)
    assert page.index("Quarries buy.") < page.index("Sources disagree") < page.index("dismissed half")


def test_a_sentence_goes_when_its_claim_is_superseded_even_if_no_page_can_be_written(online):
    online.clip("One", ONE).run()
    online.model.handlers["relate"] = finding("update")
    online.model.intercept = lambda request: Reply("down", status=503) if request.task == "compose" else None
    current, history = online.clip("Two", TWO).run().shown(WORKS).split("Earlier, since superseded")
    assert "laid off" not in current and "laid off" in history


def test_add_reports_the_disputes_that_the_model_finds(online):
    online.model.handlers["relate"] = finding("conflict")
    added = online.clip("One", ONE).run().do("add_text", "Two", TWO)
    assert added.disputes == [("Acme Works dismissed half its miners.", "Acme Works has never laid off staff.")]


def test_a_model_that_fails_the_test_is_not_asked_and_is_tested_once(online):
    online.model.handlers |= {"relate": finding("conflict"), "check": fake_compiler.credulous}
    online.clip("One", ONE).run().clip("Two", TWO).run()
    assert "disputed" not in online.read(WORKS) and online.calls("relate") == []
    assert len(online.calls("check")) == 1


def test_numbers_that_point_nowhere_or_into_one_source_are_no_disagreement(online):
    pairs = [(1, 99), (0, 1), (3, 4)]
    found = [{"why": "", "first": first, "second": second, "kind": "conflict"} for first, second in pairs]
    online.model.handlers["relate"] = lambda _: {"disagreements": found}
    assert "disputed" not in online.clip("One", ONE).clip("Two", TWO).run().read(WORKS)


def test_an_outdated_claim_is_not_shown_to_another_pages_writer_without_what_replaced_it(online):
    online.model.handlers["relate"] = finding("update")
    online.clip("One", f"{ONE} Jo Bloggs wrote its anthem.").run().clip("Two", TWO).run()
    online.clip("Three", "Jo Bloggs founded a choir. Jo Bloggs sings bass. Jo Bloggs plays the organ.").run()
    prompt = online.calls("compose")[-1].prompt
    assert "laid off" in prompt and "dismissed" in prompt and "supersedes" in prompt
    assert "“Two” (not all of its claims fit here)" in prompt and "“Three” (not all of its" not in prompt
