"""A briefing comes on its schedule, once, and only with something to say."""

import re
from datetime import date

import pytest
from scripted_model import Reply
from starts import shared_start
from topic_library import OVERVIEW, clip, library, written

from wikid import Wiki
from wikid.errors import ConfigError

BRIEFING = f"wiki/briefings/Briefing {date.today()}.md"
HISTORY = (".trash/", "wiki/status.md", "wiki/log.md", "wiki/reports/")


def a_week_passes(desk):
    with Wiki(desk.root) as wiki:
        clock = wiki._db.get("briefing clock", dict, {})
        wiki._db.put("briefing clock", clock | {"looked_at": clock["looked_at"] - 8 * 86400})
    desk.notices.clear()
    return desk.run()


def briefings(desk):
    return sorted(file.stem for file in (desk.root / "wiki/briefings").glob("*.md"))


@shared_start
def with_two_new_clips(desk):
    library(desk)
    for file in (desk.root / "wiki/sources").glob("*.md"):
        desk.edit(f"wiki/sources/{file.name}", f"created: {date.today()}", "created: 2020-02-02")
    return clip(desk, "Light", 4, 5).run()


@pytest.fixture
def week(either):
    """An older library, and two new clips."""
    return with_two_new_clips(either)


def test_it_waits_for_its_time_tells_only_what_is_new_and_is_announced_once(week):
    assert briefings(week) == []
    page = a_week_passes(week).shown(BRIEFING)
    assert [(each.title, BRIEFING in each.body) for each in week.notices] == [("Your briefing on 2 new sources", True)]
    assert "1804" in page and "1805" in page and "hive" not in page and "…" not in page
    assert BRIEFING[:-3] in week.read(OVERVIEW)
    if week.model:
        prompt = week.calls("synthesise")[-1].prompt
        assert written(week, 3) == ["A briefing"] and "in 1801" in prompt and "Claims filed under it: 13–20" in prompt
    else:
        assert "Skerry Light — older reading: Light" in page
    before, calls = week.snapshot(*HISTORY), len(week.calls())
    assert a_week_passes(week).snapshot(*HISTORY) == before and week.notices == []
    week.drop_state()
    assert a_week_passes(week.run()).snapshot(*HISTORY) == before and len(week.calls()) == calls


def test_the_next_has_only_what_came_since_and_leaves_the_last_alone(week):
    first = a_week_passes(week).read(BRIEFING)
    a_week_passes(clip(week, "Bee", 4).run())
    (later,) = set(briefings(week)) - {BRIEFING.rpartition("/")[2][:-3]}
    page = week.shown(f"wiki/briefings/{later}.md")
    assert "1904" in page and "1804" not in page and week.read(BRIEFING) == first


def test_a_deleted_briefing_is_not_made_again(week):
    a_week_passes(week).remove(BRIEFING)
    assert briefings(week.run()) == [] and "briefings/" not in week.read(OVERVIEW)


def test_a_tick_asks_its_question_once_even_if_reworded(week):
    week.model and week.model.handlers.setdefault("*", lambda prompt: {})
    a_week_passes(week)
    words = "Who saw the" if week.model else "What do my sources say"
    week.edit(BRIEFING, words, "Tell me, " + words)
    for _ in range(2):
        week.tick(BRIEFING, words)
        week.run()
    (note,) = (week.root / "ask").glob("Tell me*.md")
    assert re.match(rf"Tell me, {words} [\w ]*Skerry Light\?\n", note.read_text())
    assert note.read_text().count("<!-- wikid:answer ") == 1
    page = week.read(BRIEFING)
    assert "[x]" not in page and page.count(f"] Tell me, {words}") == 1 and f"[[ask/{note.stem}|" in page


def test_an_untouched_box_stays_wikids_after_a_tick(week):
    week.model and week.model.handlers.setdefault("*", lambda prompt: {})
    before = a_week_passes(week).read(BRIEFING)
    week.tick(BRIEFING, "- [ ]")
    after = week.run().read(BRIEFING)
    assert re.findall(r"- \[.*", after) == re.findall(r"- \[.*", before) and "**Asked:**" in after


@pytest.mark.parametrize("gone", [[5], [4, 5]])
def test_its_sources_go_with_no_call_and_return_exactly(week, gone):
    before = a_week_passes(week).read(BRIEFING)
    for number in gone:
        week.move(f"raw/Light {number}.md", f".trash/Light {number}.md")
    week.run()
    assert week.exists(BRIEFING) == (gone == [5]) and written(week).count("A briefing") <= 1
    assert gone != [5] or ("1805" not in week.read(BRIEFING) and "1804" in week.read(BRIEFING))
    for number in gone:
        week.move(f".trash/Light {number}.md", f"raw/Light {number}.md")
    assert week.run().read(BRIEFING) == before


def test_in_an_outage_it_comes_as_lists_and_is_written_later_with_no_second_notice(online):
    library(online).model.intercept = lambda request: Reply("No such key", status=401)
    assert "## 6 new sources" in a_week_passes(online).read(BRIEFING)
    online.model.intercept = None
    assert "To sum up" in online.run().read(BRIEFING)
    assert len([each for each in online.notices if "briefing" in each.title]) == 1


def test_it_can_be_turned_off_and_a_bad_schedule_is_named(offline):
    library(offline).write("wikid.toml", offline.read("wikid.toml") + "[briefing]\nenabled = false\n")
    assert briefings(a_week_passes(offline)) == []
    offline.edit("wikid.toml", "[briefing]\n", '[briefing]\nschedule = "weekly"\n')
    with pytest.raises(ConfigError, match=r"briefing\.schedule"):
        offline.run()


def test_one_that_was_deleted_is_not_made_again(week):
    a_week_passes(week).remove(BRIEFING)
    for _ in range(2):
        assert briefings(a_week_passes(week.run())) == [] and week.notices == []
