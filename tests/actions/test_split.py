"""One page becomes two, by source or by section, and stays so until the decision is taken back."""

import re

import fake_compiler
import pytest
from desk import ADA, ADA_PAGE, ENGINE
from fake_compiler import mark, writing

from wikid import WikidError

PAGE, SHIP_PAGE = "wiki/entities/Mary Rose.md", "wiki/entities/Mary Rose (ship).md"
DECISIONS = "wiki/decisions.md"
PAINTER = "Mary Rose was a painter from Leith. Mary Rose painted harbours. Mary Rose taught drawing for a living."
SHIP = "Mary Rose was a warship of oak. Mary Rose sank in a gale. Mary Rose carried bronze guns."


def mixed(desk):
    desk.clip("Painter", PAINTER).clip("Ship", SHIP).run()
    assert is_joined(desk)
    return desk


def split(desk):
    assert desk.do("split", "Mary Rose", "raw/Ship.md", name="Mary Rose (ship)") == [SHIP_PAGE]
    return desk.run()


def is_joined(desk):
    return "harbours" in desk.read(PAGE) and "gale" in desk.read(PAGE) and not desk.exists(SHIP_PAGE)


def is_parted(desk):
    old, new = desk.read(PAGE), desk.read(SHIP_PAGE)
    return "harbours" in old and "gale" not in old and "gale" in new and "harbours" not in new


def test_a_split_outlasts_the_state_folder_and_later_sources(either):
    assert is_parted(split(mixed(either)))
    assert either.broken() == []
    before, calls = either.snapshot("wiki/status.md"), len(either.calls())
    either.drop_state()
    assert (either.run().snapshot("wiki/status.md"), len(either.calls())) == (before, calls)
    either.clip("Ship", f"{SHIP} Mary Rose was raised with a crane.").run()
    either.clip("Show", "Mary Rose showed her oils in Perth. Mary Rose sold them all.").run()
    assert is_parted(either)
    assert any("crane" in text for text in either.texts(SHIP_PAGE))
    assert any("Perth" in text for text in either.texts(PAGE))
    assert not [each for each in either.do("lint", no_report=True).findings if each.rule == "duplicate-page"]


def test_a_split_outlasts_a_recompile_by_another_model(online):
    split(mixed(online)).configure(name="another")
    assert len(online.do("compile")) == 2
    assert is_parted(online)


def test_undo_puts_the_page_back(either):
    before = mixed(either).read(PAGE)
    either.do("split", "Mary Rose", "Ship", name="Mary Rose (ship)")
    assert either.do("undo") == ["split: Mary Rose → Mary Rose (ship)"]
    assert either.read(PAGE) == before and is_joined(either.run())


def test_removing_the_line_joins_the_pages_and_restoring_it_parts_them(either):
    decided = split(mixed(either)).read(DECISIONS)
    either.edit(DECISIONS, either.line(DECISIONS, "- split"), "")
    assert is_joined(either.run())
    either.write(DECISIONS, decided)
    assert is_parted(either.run())


def test_the_new_page_returns_with_its_source(offline):
    split(mixed(offline)).remove("raw/Ship.md")
    assert not offline.run().exists(SHIP_PAGE)
    assert is_parted(offline.clip("Ship", SHIP).run())


def test_the_two_pages_can_be_merged_or_deleted_each_by_itself(offline):
    split(mixed(offline)).do("merge", SHIP_PAGE, PAGE)
    assert is_joined(offline)
    offline.do("undo")
    offline.remove(SHIP_PAGE)
    offline.run().run()
    assert not offline.exists(SHIP_PAGE) and "harbours" in offline.read(PAGE) and "gale" not in offline.read(PAGE)


def test_what_a_person_wrote_or_removed_stays_so(offline):
    mixed(offline).add_inside(PAGE, "I saw the wreck.")
    offline.edit(PAGE, offline.line(PAGE, "bronze") + "\n", "")
    assert is_parted(split(offline.run()))
    assert "I saw the wreck." in offline.read(PAGE) and "bronze" not in offline.read(SHIP_PAGE)


def test_sources_can_go_to_a_page_that_exists(offline):
    mixed(offline.clip("Ada", ADA))
    assert offline.do("split", "Mary Rose", "Ship", name="ada lovelace") == [ADA_PAGE]
    assert "gale" in offline.read(ADA_PAGE) and "gale" not in offline.read(PAGE)


def tell_apart(prompt):
    ship, painter = (int(re.search(rf"\[(\d)\].*{word}", prompt)[1]) for word in ("warship", "painter"))
    return {"things": [{"kind": "painter", "sources": [painter, 99]}, {"kind": "ship", "sources": [ship, painter]}]}


def test_the_model_tells_the_sources_apart(online):
    mixed(online).model.handlers["split"] = tell_apart
    assert online.do("split", "Mary Rose") == [SHIP_PAGE]
    assert is_parted(online.run())


def test_a_model_without_judgement_is_not_asked(online):
    online.model.handlers["check"] = fake_compiler.credulous
    with pytest.raises(WikidError, match=r"judgement.*--source"):
        mixed(online).do("split", "Mary Rose")


@pytest.mark.parametrize(
    ("sources", "options", "message"),
    [
        ([], {}, "no model.*--source"),
        (["Ship", "Painter"], {}, "No source would be left"),
        (["Engine"], {}, "gives nothing.*raw/Ship.md"),
        (["Shipp"], {}, "Did you mean"),
        (["Ship"], {"name": "mary rose"}, "is the name of the page"),
        (["Ship"], {"name": "??"}, "needs a word"),
        (["Ship"], {"section": "Ship"}, "not both"),
        ([], {"section": "Rigging"}, "Name one of: Painter; Ship"),
    ],
)
def test_a_split_that_cannot_be_made_says_why_and_changes_nothing(offline, sources, options, message):
    before = mixed(offline.clip("Engine", ENGINE)).snapshot()
    with pytest.raises(WikidError, match=message):
        offline.do("split", "Mary Rose", *sources, **options)
    assert offline.snapshot() == before


def test_a_name_stays_text(offline):
    [page] = mixed(offline).do("split", "Mary Rose", "Ship", name="../[[Hull]] `x` <!-- {} --> #1")
    assert page.count("/") == 2 and "gale" in offline.read(page)
    offline.drop_state()
    assert "gale" in offline.run().read(page) and offline.broken() == []


def test_the_command_names_the_new_page_after_the_source(offline):
    done = mixed(offline).cli("split", "Mary Rose", "--source", "raw/Ship.md")
    assert (done.returncode, done.stdout) == (0, "Split wiki/entities/Mary Rose (Ship).md from Mary Rose\n")


def article(prompt):
    was, sank, guns = (mark(prompt, words) for words in ("warship", "gale", "guns"))
    return (
        f"She was a warship. {was}\n\n## Arms\n\nHer guns were bronze. {guns}\n\n"
        f"## Loss\n\nA gale sank her. {sank} She was of oak. {was}"
    )


def test_a_section_takes_its_prose_and_claims_to_a_linked_page(online):
    online.model.handlers["compose"] = writing("Mary Rose", article)
    online.clip("Ship", SHIP).run().edit(PAGE, "## Loss\n", "## Loss\n\nMy aunt saw it.\n")
    before, calls = online.run().read(PAGE), len(online.calls())
    [page] = online.do("split", "Mary Rose", section="loss")
    assert page == "wiki/entities/Mary Rose – Loss.md" and len(online.calls()) == calls
    old, new = online.read(PAGE), online.read(page)
    assert "A gale sank her." in new and "bronze" not in new and "[[wiki/entities/Mary Rose|" in new
    assert "gale" not in old and "She was a warship." in old and "My aunt saw it." in old
    assert "[[wiki/entities/Mary Rose – Loss|" in old and "needs-update" not in old
    assert (len(online.texts(PAGE)), len(online.texts(page))) == (2, 2)
    online.do("undo")
    assert online.read(PAGE) == before and not online.exists(page)


def test_a_section_of_excerpts_is_split_off_and_comes_back(offline):
    mixed(offline).do("split", "Mary Rose", section="Ship", name="Mary Rose (ship)")
    assert is_parted(offline) and "Mary Rose (ship)" in offline.read(PAGE)
    before = offline.snapshot("wiki/status.md")
    offline.drop_state()
    assert offline.run().snapshot("wiki/status.md") == before
    offline.edit(DECISIONS, offline.line(DECISIONS, "- split"), "")
    assert is_joined(offline.run()) and offline.broken() == []


def test_a_source_page_links_to_the_page_that_took_its_claims(offline):
    text = split(mixed(offline)).read("wiki/sources/Ship (source).md")
    assert "[[wiki/entities/Mary Rose (ship)|" in text and "[[wiki/entities/Mary Rose|" not in text
