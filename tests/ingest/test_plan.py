"""A batch's new pages are planned as a whole: twins fold, a shared theme gets a page, and the main ones are full."""

import fake_compiler
import pytest
from desk import LONG
from fake_compiler import numbered, tasks
from scripted_model import Reply

WORKS, PLANT, MILLS = (f"wiki/entities/{name}.md" for name in ("Acme Works", "Acme Plant", "Zenith Mills"))
THEME = "wiki/concepts/Child labour.md"


def planning(*pages):
    """A page's `claims` are given by their words."""

    def handler(prompt):
        def numbers(page):
            return [n for n, text in numbered(prompt) if any(words in text for words in page.get("claims", ()))]

        return {"disagreements": [], "pages": [page | {"claims": numbers(page)} for page in pages]}

    return handler


def batch(desk):
    desk.clip("One", "Acme Works makes pumps. Acme Works hired children in 1890.")
    desk.clip("Two", "Acme Plant makes valves. Acme Plant stands by the river.")
    return desk.clip("Three", "Zenith Mills grinds corn. Zenith Mills employed boys of nine.")


def planned(desk, *pages):
    desk.model.handlers["relate"] = planning(*pages)
    return batch(desk).run()


def asked_for(desk, title):
    return next(task for call in desk.calls("compose") for _, task in tasks(call.prompt) if f"on {title} (" in task)


def test_the_planned_pages_are_full_and_the_others_brief(online):
    planned(online, {"title": "Zenith Mills"})
    (call,) = online.calls("relate")
    assert "- Zenith Mills (a main subject of 1 source): " in call.prompt and "Plan up to 5 pages" in call.prompt
    assert "A full page" in asked_for(online, "Zenith Mills") and "Up to about" in asked_for(online, "Acme Works")
    assert '"length"' not in online.read(MILLS) + online.read(WORKS)


@pytest.mark.parametrize(("clips", "asked"), [(3, [(3, 3)]), (9, [(9, 0), (0, 9)])])
def test_the_main_articles_of_a_large_batch_get_a_prompt_to_themselves(online, clips, asked):
    names = [f"{letter}ton Mills" for letter in "BDFGKLMNP"[:clips]]
    online.model.handlers["relate"] = planning(*({"title": name} for name in names))
    for name in names:
        online.clip(name[0], f"## Before the fire\n\n{name} grinds corn. {name} hired {name[0] * 3}.")
    prompts = [call.prompt for call in online.run().calls("compose")[: len(asked)]]
    assert [(each.count("A full page"), each.count("A summary of")) for each in prompts] == asked
    assert "Think on paper" in prompts[0] and prompts[0].count("## Before the fire") == clips


def test_a_twin_folds_into_the_planned_page_before_either_is_written(online):
    planned(online, {"title": "Acme Works", "replaces": ["acme plant"]})
    assert not online.exists(PLANT) and "makes valves, indeed" in online.shown(WORKS)
    assert "Removed: Acme Plant" in online.read("wiki/log.md") and online.broken() == []
    assert "article on Acme Plant" not in online.calls("compose")[0].prompt


def test_twins_may_both_give_way_to_a_better_name(online):
    planned(online, {"title": "Acme Company", "type": "entity", "replaces": ["Acme Works", "Acme Plant"]})
    page = online.shown("wiki/entities/Acme Company.md")
    assert "pumps" in page and "valves" in page and not (online.exists(WORKS) or online.exists(PLANT))
    assert "Acme Company" in online.notices[0].body and "Acme Plant" not in online.notices[0].body


def test_a_page_may_be_renamed_to_its_alias(online):
    def extract(prompt):
        reply = fake_compiler.extract(prompt)
        reply["subjects"][0]["aliases"] = ["Pumphouse"]
        return reply

    online.model.handlers["extract"] = extract
    online.clip("Pumps", "Acme Works is known as Pumphouse. Acme Works is old.")
    planned(online, {"title": "Pumphouse", "type": "entity", "replaces": ["Acme Works"]})
    assert "is old, indeed" in online.shown("wiki/entities/Pumphouse.md") and not online.exists(WORKS)


def test_a_theme_that_no_source_names_gets_a_page_that_follows_its_sources(online):
    planned(online, {"title": "Child labour", "type": "concept", "claims": ["children", "boys"]})
    assert "children in 1890, indeed" in online.shown(THEME) and "boys of nine, indeed" in online.shown(THEME)
    assert "children" in online.shown(WORKS)
    before, calls = online.snapshot("wiki/status.md"), len(online.calls())
    online.drop_state()
    assert online.run().snapshot("wiki/status.md") == before and len(online.calls()) == calls
    online.do("forget", "raw/Three.md")
    assert "boys" not in online.read(THEME)
    online.do("forget", "raw/One.md")
    assert not online.exists(THEME)


@pytest.mark.parametrize(
    "page",
    [
        {"title": "Child labour", "type": "concept", "claims": ["children"]},
        {"title": "Child labour", "type": "concept", "replaces": ["No such page"]},
        {"title": "[[", "claims": ["children", "boys"], "replaces": ["Acme Plant"]},
    ],
)
def test_a_page_with_one_source_no_claims_or_no_name_is_not_made(online, page):
    planned(online, page)
    assert not (online.root / "wiki/concepts").exists() or not list((online.root / "wiki/concepts").iterdir())
    assert all(map(online.exists, (WORKS, PLANT, MILLS)))


def test_two_planned_pages_do_not_replace_each_other(online):
    planned(
        online, {"title": "Acme Works", "replaces": ["Acme Plant"]}, {"title": "Acme Plant", "replaces": ["Acme Works"]}
    )
    assert "pumps" in online.shown(WORKS) and "valves" in online.shown(PLANT)


@pytest.mark.parametrize(
    ("touch", "path"),
    [
        (lambda desk: desk.write(PLANT, desk.read(PLANT) + "\nI worked there.\n"), PLANT),
        (lambda desk: desk.write("Diary.md", "I saw [[Acme Plant]].\n"), PLANT),
        (lambda desk: desk.write("Diary.md", '---\nsaw: "[[Acme Plant]]"\n---\n'), PLANT),
        (lambda desk: desk.write("Diary.md", "I saw [it](wiki/entities/Acme%20Plant.md).\n"), PLANT),
        (lambda desk: desk.move(PLANT, "wiki/mine/Acme Plant.md"), "wiki/mine/Acme Plant.md"),
    ],
)
def test_a_page_that_a_person_touched_while_the_model_planned_stays(online, touch, path):
    def handler(prompt):
        touch(online)
        return planning({"title": "Acme Works", "replaces": ["Acme Plant"]})(prompt)

    online.model.handlers["relate"] = handler
    assert "makes valves, indeed" in batch(online).run().run().shown(path)


def test_a_written_page_is_never_replaced(online):
    online.clip("Old", "Acme Depot stores pumps. Acme Depot is large.").run()
    online.clip("New", "Acme Depot has a new roof.")
    planned(online, {"title": "Acme Works", "replaces": ["Acme Depot"]})
    assert "stores pumps, indeed" in online.shown("wiki/entities/Acme Depot.md")


def test_a_theme_that_the_owner_keeps_a_note_on_or_deleted_gets_no_page(online):
    online.write("Child labour.md", "My notes.\n")
    online.clip("Old", "Harbour Board sat in May. Harbour Board met again.").run()
    online.remove("wiki/entities/Harbour Board.md")
    online.run()
    themes = ({"title": title, "claims": ["children", "boys"]} for title in ("Child labour", "Harbour Board"))
    planned(online, *themes)
    assert online.read("Child labour.md") == "My notes.\n"
    assert not [path for path in online.snapshot() if path.endswith(("/Child labour.md", "/Harbour Board.md"))]


def test_a_plan_too_long_to_finish_leaves_the_sources_compared_and_the_pages_as_started(online):
    online.model.handlers["relate"] = lambda prompt: (
        Reply('{"disagreements": [', finish_reason="length") if "Plan up to" in prompt else {"disagreements": []}
    )
    batch(online).run()
    assert all("indeed" in online.shown(path) for path in (WORKS, PLANT, MILLS))
    assert "by rule only" not in online.read("wiki/log.md")


COMPANY = "wiki/entities/Acme Company.md"
RENAMED = {"title": "Acme Company", "type": "entity", "replaces": ["Acme Works", "Acme Plant"]}
CHILDREN = {"title": "Child labour", "type": "concept", "claims": ["children", "boys"]}


def test_the_plan_outlasts_an_edit_to_a_source(online):
    planned(online, RENAMED, CHILDREN).edit("raw/One.md", "pumps", "fans")
    online.edit("raw/Three.md", "employed", "employs")
    assert online.run().subjects() == ["Acme Company", "Child labour", "Zenith Mills"]
    assert "fans" in online.shown(COMPANY)
    assert sorted(online.texts(THEME)) == ["Acme Works hired children in 1890.", "Zenith Mills employs boys of nine."]


def test_undoing_a_source_leaves_the_page_that_others_were_folded_into(online):
    planned(online, {"title": "Acme Plant", "replaces": ["Acme Works"]})
    assert online.do("undo") == ["ingest: Two"]
    assert "pumps" in online.shown(PLANT) and "valves" not in online.shown(PLANT)


@pytest.mark.parametrize("more", ["", LONG], ids=["short", "long"])
def test_undoing_a_source_leaves_the_others_filed_as_planned(online, more):
    online.model.handlers["relate"] = planning(RENAMED)
    online.clip("One", f"Acme Works makes pumps. Acme Works buys from Zenith Mills. {more}")
    online.clip("Two", "Zenith Mills grinds corn. Zenith Mills is old.").run()
    assert online.do("undo") == ["ingest: Two"]
    assert "Acme Works makes pumps." in online.texts(COMPANY) and not online.exists(MILLS)


def test_a_page_that_a_decision_names_is_not_replaced(online):
    def handler(prompt):
        online.write("wiki/decisions.md", "<!-- wikid:decisions -->\n- merge `Acme Plant` `Acme Works`\n")
        return planning(RENAMED)(prompt)

    online.model.handlers["relate"] = handler
    assert batch(online).run().subjects() == ["Acme Works", "Zenith Mills"]
    online.edit("wiki/decisions.md", "- merge `Acme Plant` `Acme Works`", "")
    assert "valves" in online.run().shown(PLANT) and "valves" not in online.shown(WORKS)


def test_a_page_is_not_folded_into_one_that_its_source_is_kept_off(online):
    online.clip("Old", "Acme Works is old.").run().configure('mode = "review"')
    online.model.handlers["relate"] = planning({"title": "Acme Works", "replaces": ["Acme Plant"]})
    online.clip("One", "Acme Plant makes valves. Acme Works owns Acme Plant.")
    online.clip("Two", "Zenith Mills grinds corn.").run()
    online.tick("wiki/review/One (review).md", "Keep this source off Acme Works")
    for name in ("One", "Two"):
        online.tick(f"wiki/review/{name} (review).md", "Approve")
    assert "valves, indeed" in online.run().shown(PLANT) and "valves" not in online.shown(WORKS)
