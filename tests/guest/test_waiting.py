"""Beside a wiki that someone keeps, wikid tells what it would do, and waits."""

import pytest
from desk import ADA, BABBAGE, ENGINE
from kept_wiki import PAGE, furnish

STATUS = "wiki/status.md"
FOUND = {"raw/Ada.md": "indexed", "raw/Engine.md": "indexed"}


@pytest.fixture
def desk(online):
    furnish(online).edit(PAGE, "type: person", "type: person\nfrom: raw/Ada.md")
    online.edit("wikid.toml", "review_tokens = 0", "review_tokens = 9000")
    return online.clip("Ada", ADA).clip("Engine", ENGINE)


def test_only_the_status_is_written_and_nothing_is_spent(desk):
    before = desk.snapshot()
    status = desk.run().read(STATUS)
    assert "not compiled yet: 1 (about" in status and "up to 9,000 tokens" in status
    assert desk.run().states() == FOUND and [each.title for each in desk.notices] == ["Moving in"]
    desk.drop_state()
    assert desk.run().read(STATUS) == status and desk.snapshot(STATUS) == before and not desk.calls()


def test_an_edit_a_cited_clip_and_a_folder_named_late_are_no_go_ahead(desk):
    desk.clip("Empty", "").run().clip("Empty", "The loom wove silk.").move("raw/Engine.md", "raw/Machine.md")
    desk.run().clip("Machine", f"{ENGINE} It was never built.")
    desk.clip("Babbage", BABBAGE).write("wiki/people/babbage.md", "From `raw/Babbage.md`.")
    desk.run().write("papers/Mill.md", "The mill did the sums.")
    desk.configure('sources = ["raw", "papers"]')
    assert set(desk.run().states().values()) == {"indexed"} and len(desk.states()) == 5
    assert not desk.calls() and not desk.exists("wiki/decisions.md")


@pytest.mark.parametrize(
    "go_ahead",
    [
        lambda desk: desk.tick(STATUS, "**Move in"),
        lambda desk: desk.tick(STATUS, "Only work beside it"),
        lambda desk: desk.clip("Babbage", BABBAGE),
        lambda desk: desk.do("lint"),
    ],
)
def test_it_starts_when_asked_and_what_it_found_goes_on_waiting(desk, go_ahead):
    go_ahead(desk.run())
    assert desk.run().exists("wiki/reports/Lint report.md") and desk.exists("CLAUDE.md")
    assert "Only work beside it" not in desk.read(STATUS) and "[x]" not in desk.read(STATUS)
    desk.drop_state()
    states = desk.run().states()
    assert states.pop("raw/Babbage.md", "compiled") == "compiled" and states == FOUND


def test_a_source_that_is_asked_for_by_name_is_compiled_at_once(desk):
    desk.do("compile", "raw/Engine.md")
    assert desk.run().states() == FOUND | {"raw/Engine.md": "compiled"}


def test_a_question_before_the_first_run_does_not_have_a_full_vault_compiled(offline):
    for number in range(20):
        offline.clip(str(number), f"The mill had {number} wheels.")
    assert offline.clip("Ada", ADA).clip("Engine", ENGINE).do("ask", "Who was Ada Lovelace?").path
    assert list(offline.run().states().values()).count("compiled") == 5
    assert "query" in offline.read("wiki/log.md")
