"""A question whose box is ticked is answered afresh as sources come and go, and a new conclusion is told."""

import re

import pytest
from ask_library import last_question, number
from scripted_model import Reply
from starts import shared_start

QUESTION = "When was the Varna Lighthouse built?"
NOTE, PAGE = "ask/Built.md", "wiki/answers/When was the Varna Lighthouse built.md"
HISTORY = (".trash/", "wiki/status.md", "wiki/log.md", "wiki/reports/", "wiki/overview.md")
SURVEY = "The Varna Lighthouse was built in 1891, a new survey shows."
CHANGED = "An answer has changed"


def answering(prompt):
    if "# Passages" not in prompt:
        return {"searches": []}
    passages, _, last = prompt.partition("The last conclusion")
    words, year = ("1891", 1891) if "1891" in passages else ("in 1884.", 1884)
    if words not in passages:
        return "UNKNOWN"
    mark = f"[{number(passages, words)}]"
    verdict = "SAME" if str(year) in last else f"CHANGED: The date is now given as {year}. {mark}"
    return f"It dates from {year}. {mark}\n\n{verdict if last else ''}"


def start(desk, settings=""):
    if desk.model:
        desk.model.handlers["ask"] = answering
    desk.configure(settings)
    desk.clip("Bread", "Rye bread needs a long rise.").write(NOTE, QUESTION)
    return desk


@shared_start
def keep(desk):
    desk.run().tick(NOTE, "Keep this answer current")
    desk.run().notices.clear()
    return desk


@pytest.fixture(params=["", 'compile = "lazy"'], ids=["compiled", "lazy"])
def standing(online, request):
    return keep(start(online, request.param).clip("Harbour", "The Varna Lighthouse was built in 1884."))


def news(desk):
    desk.notices.clear()
    return [notice.body for notice in desk.run().notices if notice.title == CHANGED]


def test_it_changes_with_a_contradicting_clip_and_with_its_loss_and_returns_exactly(standing):
    assert f"![[{PAGE[:-3]}]]" in standing.read(NOTE) and "- [x] Keep" in standing.read(PAGE)
    (told,) = news(standing.clip("Survey", SURVEY))
    assert all(words in told for words in (QUESTION, "It dates from 1891", "New evidence: Survey", "now given as 1891"))
    assert "Changed on" in standing.shown(PAGE) and "dates from 1884" not in standing.shown(PAGE)
    with_it = standing.read(PAGE)

    standing.move("raw/Survey.md", ".trash/Survey.md")
    (told,) = news(standing)
    assert "It dates from 1884" in told and "changed or removed" in told
    assert "1891" not in standing.read(PAGE)
    assert "needs-update" not in standing.read(PAGE)

    calls = len(standing.calls())
    standing.move(".trash/Survey.md", "raw/Survey.md")
    (told,) = news(standing)
    assert "1891" in told and standing.read(PAGE) == with_it and len(standing.calls()) == calls


def test_nothing_is_redone_for_an_unrelated_clip_with_nothing_due_or_without_the_state(standing):
    page, calls = standing.read(PAGE), len(standing.calls("ask"))
    assert news(standing.clip("Soup", "Leek soup needs stock.")) == []
    before = standing.snapshot(*HISTORY)
    standing.drop_state()
    assert news(standing) == [] and standing.snapshot(*HISTORY) == before
    assert standing.read(PAGE) == page and len(standing.calls("ask")) == calls


def test_a_clip_that_agrees_is_read_and_not_announced_and_a_persons_words_stay(standing):
    standing.add_inside(PAGE, "Ask the harbour master.")
    assert news(standing.clip("Guide", "Ines Duarte built the Varna Lighthouse.")) == []
    assert "Ines Duarte" in last_question(standing.model) and "Changed on" not in standing.read(PAGE)
    assert len(news(standing.clip("Survey", SURVEY))) == 1 and "Ask the harbour master." in standing.read(PAGE)


def test_an_unticked_answer_is_left_alone(standing):
    standing.edit(PAGE, "- [x] Keep", "- [ ] Keep")
    assert news(standing.clip("Survey", SURVEY)) == [] and "dates from 1884" in standing.read(PAGE)
    standing.tick(PAGE, "Keep")
    assert len(news(standing)) == 1


def test_a_source_that_may_yet_return_changes_nothing(standing):
    standing.clip("Survey", SURVEY).run().edit("wikid.toml", "grace_seconds = 0", "grace_seconds = 600")
    page, calls = standing.read(PAGE), len(standing.calls("ask"))
    standing.remove("raw/Survey.md")
    assert news(standing.clip("Guide", "Ines Duarte built the Varna Lighthouse.")) == []
    assert standing.read(PAGE) == page and len(standing.calls("ask")) == calls


def test_it_waits_out_an_outage(standing):
    standing.model.handlers["ask"] = lambda prompt: Reply("No such key", status=401)
    assert news(standing.clip("Survey", SURVEY)) == [] and "dates from 1884" in standing.read(PAGE)
    standing.model.handlers["ask"] = answering
    assert len(news(standing)) == 1


def test_a_question_with_no_answer_yet_is_answered_when_one_arrives(either):
    desk = keep(start(either))
    assert "does not know" in desk.read(PAGE)
    (told,) = news(desk.clip("Survey", SURVEY))
    assert "1891" in told and "does not know" not in desk.read(PAGE)


def test_undoing_the_clip_takes_its_conclusion_away(online):
    desk = keep(start(online).clip("Harbour", "The Varna Lighthouse was built in 1884."))
    desk.clip("Survey", SURVEY).run().do("undo")
    assert "1891" not in desk.read(PAGE)
    assert len(news(desk)) == 1 and "dates from 1884" in desk.read(PAGE)


def test_a_purge_leaves_nothing_of_what_changed_it(standing):
    standing.clip("Survey", SURVEY).run().do("forget", "raw/Survey.md", purge=True)
    left = standing.run().snapshot("raw/")
    assert b"dates from 1884" in left[PAGE]
    assert [path for path, content in left.items() if re.search(rb"\b1891\b", content)] == []


def test_in_review_mode_it_waits_for_a_source_to_be_approved(online):
    keep(start(online).clip("Harbour", "The Varna Lighthouse was built in 1884.")).configure('mode = "review"')
    assert news(online.clip("Survey", SURVEY)) == [] and "1891" not in online.read(PAGE)
    online.do("review", "Survey", "approve")
    assert "dates from 1891" in online.run().read(PAGE)
