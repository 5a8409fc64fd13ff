"""The overview and topic pages: when they are written, from what, and that every promise holds for them."""

import re

import fake_compiler
import msgspec
import pytest
from desk import ADA
from scripted_model import Reply
from topic_library import BEES, HUB, LIGHTS, OVERVIEW, clip, library, synthesise, topics, written

from wikid.pages.ledger import Ledger
from wikid.pages.managed_note import Block, ManagedNote, heading
from wikid.text.words import count_tokens
from wikid.writing.syntheses import EVIDENCE_TOKENS

HISTORY = (".trash/", "wiki/status.md", "wiki/log.md", "wiki/reports/")


def unreachable(desk):
    desk.model.intercept = lambda request: Reply("No such key", status=401)
    return desk


def reachable(desk):
    desk.model.intercept = None
    return desk


def test_a_batch_gives_named_topics_and_then_an_overview_that_knows_them(online):
    library(online)
    assert written(online) == ["The page", "The page", "The overview"]
    assert topics(online) == ["Keeping bees", "Keeping the lights"]
    lights = online.shown(LIGHTS)
    assert "To sum up, Skerry Light got a lamp and a lens in 1802." in lights and "hive" not in lights
    assert "[[wiki/entities/Skerry Light|" in online.read(LIGHTS) and "## Keeping" not in lights
    assert "Keeping bees (3)" in online.calls("synthesise")[-1].prompt
    overview = online.read(OVERVIEW)
    assert "1903" in overview and "1801" in overview and "[[wiki/maps/Keeping bees|" in overview
    assert "The writer's own reasoning" in overview
    assert set(re.findall(r"#\^(c-\w+)", overview)) <= {claim.id for claim in online.do("claims")}


def test_nothing_is_redone_with_nothing_due_or_without_the_state(online):
    before, calls = library(online).snapshot(), len(online.calls())
    assert online.run().snapshot() == before
    before = online.snapshot(*HISTORY)
    online.drop_state()
    online.run().do("lint")
    assert online.run().snapshot(*HISTORY) == before and len(online.calls()) == calls


def test_one_more_clip_is_listed_and_buys_no_rewrite_but_three_do(online):
    clip(library(online), "Light", 4).run().do("lint")
    assert written(online.run(), 3) == []
    for page in (OVERVIEW, LIGHTS):
        assert "Light 4" in online.shown(page).split("Added since this was written")[1]
    bees = online.read(BEES)
    assert written(clip(online, "Light", 5, 6).run(), 3) == ["The page", "The overview"]
    assert "1806" in online.shown(LIGHTS) and "Added since" not in online.shown(LIGHTS) + online.shown(OVERVIEW)
    assert online.read(BEES) == bees


def test_a_topic_that_is_the_whole_wiki_leaves_its_story_to_the_overview(online):
    online.model.handlers["synthesise"] = synthesise
    assert written(clip(online, "Light", 1, 2, 3, 4).run()) == ["The overview"]
    (name,) = topics(online)
    assert "[[wiki/overview|" in online.read(f"wiki/maps/{name}.md")
    assert written(clip(online, "Bee", 1, 2, 3).run(), 1) == ["The page", "The page", "The overview"]
    assert topics(online) == ["Keeping bees", "Keeping the lights"]


def test_the_prompt_is_bounded_and_holds_no_generated_text(online, monkeypatch):
    monkeypatch.setitem(EVIDENCE_TOKENS, "overview", 1000)
    library.__wrapped__(online)  # its own, under that limit
    online.add_inside(OVERVIEW, "My own view of it all.")
    clip(clip(online, "Light", *range(4, 10)), "Bee", *range(4, 10)).run()
    last = online.calls("synthesise")[-1]
    claims = last.prompt.partition("# Other pages")[0]
    assert count_tokens(claims) < 1000 and all(
        words in claims for words in ("(not all of its claims fit here)", "hive", "lamp")
    )
    assert "My own view of it all." in last.prompt
    assert not [call for call in online.calls("synthesise") + online.calls("compose") if "To sum up" in call.prompt]
    assert not [hit for hit in online.do("search", "sum early") if hit.path in (OVERVIEW, LIGHTS)]


@pytest.mark.parametrize("is_reachable", [False, True])
def test_a_source_goes_with_no_model_and_returns_exactly(online, is_reachable):
    before = library(online, 4).snapshot(*HISTORY)
    online.move("raw/Light 3.md", ".trash/Light 3.md")
    (online if is_reachable else unreachable(online)).run()
    for page in (OVERVIEW, LIGHTS):
        assert "1803" not in online.read(page) and "That was early for 1802" in online.shown(page)
    assert not is_reachable or written(online, 3) == ["The page", "The overview"]
    online.drop_state()
    online.move(".trash/Light 3.md", "raw/Light 3.md")
    calls = len(online.calls())
    assert reachable(online).run().snapshot(*HISTORY) == before and len(online.calls()) == calls


@pytest.mark.parametrize("order", [(1, 2, 3), (3, 1, 2)])
def test_a_topic_goes_with_its_last_source_and_comes_back(either, order):
    before = library(either).snapshot(*HISTORY, *([] if either.model else [OVERVIEW]))
    if either.model:
        unreachable(either)
    for number in (1, 2, 3):
        either.move(f"raw/Light {number}.md", f".trash/Light {number}.md")
        either.run()
    assert len(topics(either)) == 1 and "lamp" not in either.shown(OVERVIEW)
    for number in order:
        either.move(f".trash/Light {number}.md", f"raw/Light {number}.md")
        either.run()
    assert either.snapshot(*HISTORY, *([] if either.model else [OVERVIEW])) == before


def test_what_a_person_wrote_changed_or_removed_outlasts_rewriting_and_a_return(online):
    library(online)
    for page in (OVERVIEW, LIGHTS):
        online.edit(page, online.line(page, "1802."), online.line(page, "1802.").replace("To sum up", "In my words"))
        online.edit(page, online.line(page, "1803."), "")
        online.add_inside(page, "A thought of mine.")
    online.move(LIGHTS, lights := "wiki/maps/Lighthouses.md")
    clip(online, "Light", 4, 5, 6).run()
    online.move("raw/Light 5.md", ".trash/Light 5.md")
    unreachable(online).run().add_inside(lights, "Another, meanwhile.")
    online.move(".trash/Light 5.md", "raw/Light 5.md")
    reachable(online).run()
    assert topics(online) == ["Keeping bees", "Lighthouses"] and "Another, meanwhile." in online.read(lights)
    for page in map(online.shown, (OVERVIEW, lights)):
        assert "A thought of mine." in page and "In my words" in page and "lens in 1805" in page
        assert page.count("lens in 1802") == 1 and "lens in 1803" not in page


def test_undo_takes_a_source_out_and_gives_back_the_overview_from_before(online):
    library(online)
    clip(online, "Light", 4, 5).run().do("lint")
    before = online.shown(OVERVIEW)
    assert "1806" in clip(online, "Light", 6).run().shown(OVERVIEW)
    unreachable(online).do("undo")
    assert online.shown(OVERVIEW) == before and "1806" not in online.shown(LIGHTS) and "1805" in online.shown(LIGHTS)


def test_a_purge_leaves_nothing_of_the_source_on_them(online):
    library(online, 4).do("forget", "raw/Light 3.md", purge=True)
    assert not [page for page in (OVERVIEW, LIGHTS) if re.search("1803|Light 3", online.read(page))]


def test_faulty_statements_are_checked_and_text_stays_text(online):
    def writer(prompt):
        mark = fake_compiler.mark(prompt, " got a ")
        name = "## ../../CLAUDE [[x]] #tag\n\n" * ("the topic's name" in prompt)
        active = "![[raw/Bee 1]] <img src=x> #tag `= this.file`"
        return f"=== 1\n{name}It is old {active}. {mark}\n\n- [x] Do it. {mark}\n\nIt cost 98765 pounds. {mark}"

    online.model.handlers["synthesise"] = writer
    clip(clip(online, "Light", 1, 2, 3), "Bee", 1, 2, 3).run()
    assert len(topics(online)) == 2 and not re.search(r"[\[#/]", "".join(topics(online)))
    for page in (OVERVIEW, *(f"wiki/maps/{name}.md" for name in topics(online))):
        text = online.read(page)
        assert "It is old" in text and not re.search(
            r"98765|!\[\[|[^\\]<img|[^\\]#tag|- \[x\]|`= ", text.split("## ")[0]
        )


def test_a_dispute_that_comes_later_is_shown_beside_the_prose(online):
    def relate(prompt):
        sides = [n for n, text in fake_compiler.numbered(prompt) if re.search("in 1801|never", text)]
        return {
            "disagreements": [{"why": "", "kind": "conflict", "first": sides[0], "second": sides[-1]}]
            * (len(sides) == 2)
        }

    library(online).model.handlers["relate"] = relate
    online.clip("Doubt", "Skerry Light never had a lamp before 1850.").run()
    assert written(online, 3) == []
    assert "never had a lamp" in online.shown(OVERVIEW).split("Sources disagree")[1]


def test_a_model_that_cannot_select_leaves_lists_and_is_not_asked_again(online):
    online.model.handlers["check"] = fake_compiler.credulous
    before = library(online).snapshot()
    assert written(online) == [] and "## Where to start" in online.read(OVERVIEW)
    calls = len(online.calls())
    assert online.run().snapshot() == before and len(online.calls()) == calls


def test_a_useless_reply_is_reported_and_leaves_the_lists(online):
    online.model.handlers["synthesise"] = lambda prompt: "I would rather not."
    clip(online, "Light", 1, 2, 3).run().run()
    assert written(online) == ["The overview"] and "[[wiki/overview|" in online.read("wiki/status.md")
    online.model.handlers["synthesise"] = synthesise
    online.tick("wiki/status.md", "again")
    assert "To sum up" in online.run().shown(OVERVIEW)


def test_with_no_model_they_are_lists_of_whole_sentences_that_no_hub_joins(offline):
    long = "Skerry Light is a tower " + "that stands, as all who sail there know, " * 4 + "on a reef."
    offline.clip("Light 0", f"{long} Skerry Light got a lamp and a lens in 1799. Its keeper lit the beacon.")
    library(offline)
    lights, bees = sorted(topics(offline), key=lambda name: "Skerry" not in name)
    page = offline.shown(f"wiki/maps/{lights}.md")
    assert long in page and "**2020-01-02** Light 2 — Skerry Light got a lamp and a lens in 1802." in page
    assert "hive" not in page and HUB not in page + offline.shown(f"wiki/maps/{bees}.md")
    assert long in offline.shown(OVERVIEW) and "…" not in page + offline.shown(OVERVIEW)


def test_a_topic_is_not_named_after_someone_in_just_one_of_its_stories(offline):
    shared = "Unpaid clerks stayed home, and parks and museums closed their gates."
    offline.clip("Shutdown begins", f"{ADA} {shared}")
    offline.clip("A long shutdown", f"{shared} Flights were late on day nine.")
    offline.clip("Shutdown ends", f"Wages came at last in the spring. {shared}").run().do("lint")
    assert "Ada Lovelace" in offline.subjects() and topics(offline) == ["Around shutdown"]


def test_one_page_does_not_make_two_topics_neighbours_but_two_do(offline):
    for name in ("Oak", "Cod"):
        for number in range(6):
            offline.write(f"wiki/{name} {number}.md", " ".join(f"[[{name} {other}]]" for other in range(6)))
    offline.edit("wiki/Oak 0.md", "[[", "[[Cod 1]] [[Cod 2]] [[")
    offline.run().do("lint")
    (oaks,) = (f"wiki/maps/{name}.md" for name in topics(offline) if "Oak" in name)
    assert "Cod" not in offline.shown(oaks).partition("Neighbouring")[2]
    offline.edit("wiki/Oak 1.md", "[[", "[[Cod 3]] [[")
    offline.do("lint")
    assert "Around Cod" in offline.shown(oaks).partition("Neighbouring")[2]


def test_a_topic_that_has_doubled_is_split_and_then_holds_still(offline):
    clip(offline, "Light", 1, 2, 3).run()
    (name,) = topics(offline)
    clip(clip(offline, "Light", *range(4, 8)), "Bee", 1, 2, 3).run().do("lint")
    path, other = f"wiki/maps/{name}.md", f"wiki/maps/{next(each for each in topics(offline) if each != name)}.md"
    # As if they had seemed alike when they were few.
    row = re.search(r"\+covers .*\n", offline.read(other))[0]
    offline.remove(other)
    offline.edit(path, "+covers", row + "+covers")
    assert "hive" in offline.run().shown(path)
    offline.do("lint")
    before = offline.snapshot(*HISTORY)
    assert len(topics(offline)) == 2 and "hive" not in offline.shown(path)
    offline.do("lint")
    assert offline.snapshot(*HISTORY) == before


def old_note(blocks, content=None):
    ledger = Ledger(kind="note", input_digest="0", content=msgspec.Raw(msgspec.json.encode(content)))
    return ManagedNote(None).rewrite(ledger, blocks, respect_removals=False)


def test_an_earlier_overview_and_maps_carry_over_and_are_written_when_asked(online):
    library(online).remove(BEES)
    online.remove(LIGHTS)
    online.write(OVERVIEW, "Mine, above.\n" + old_note([heading("Main themes"), Block("size", "Pages: 9")]))
    online.add_inside(OVERVIEW, "Mine, within.")
    for hub in ("Skerry Light", "Heather Apiary", HUB):
        content = {"pages": [f"wiki/entities/{hub}.md"], "founded_with": 5}
        online.write(f"wiki/maps/Around {hub}.md", old_note([Block("intro", "5 pages.")], content) + f"On {hub}.\n")
    online.write("Home.md", "See [[Around Heather Apiary]].")
    online.drop_state()
    online.run().do("lint")
    assert written(online.run(), 3) == [] and "Main themes" not in online.read(OVERVIEW)
    assert online.read(f"wiki/maps/Around {HUB}.md") == f"On {HUB}.\n"
    online.tick("wiki/status.md", "Rewrite 3 pages")
    online.run()
    for page, words in ((OVERVIEW, "Mine, above."), (OVERVIEW, "Mine, within."), (LIGHTS, "On Skerry Light.")):
        assert words in online.read(page) and "To sum up" in online.read(page)
    assert "To sum up" in online.read("wiki/maps/Around Heather Apiary.md") and online.broken() == []
