"""What a review note shows, and what its boxes leave out."""

import pytest
from desk import ADA, ADA_PAGE, ENGINE, ENGINE_PAGE, LONG
from kept_wiki import PAGE, move_in

PROPOSAL = "wiki/review/Engine (review).md"


@pytest.fixture
def proposed(either):
    either.clip("Ada", ADA).run().configure('mode = "review"')
    return either.clip("Engine", ENGINE).run()


def approve(desk, *vetoes, note=PROPOSAL):
    for words in (*vetoes, "Approve"):
        desk.tick(note, words)
    assert not desk.run().exists(note)


def test_the_note_shows_what_each_page_would_gain_and_a_vetoed_claim_never_lands(proposed):
    gained = proposed.shown(PROPOSAL).split("### Ada Lovelace\n")[1].split("\n#")[0]
    assert "It would gain 1 claim" in gained and "**3** Ada Lovelace called" in gained and "punched" not in gained
    assert "### Analytical Engine (new page)" in proposed.read(PROPOSAL) and proposed.broken() == []
    approve(proposed, "[ ] **2**")
    proposed.drop_state()
    proposed.configure()
    proposed.clip("Engine", ENGINE + " The Analytical Engine was never built.").run()
    assert "never built" in proposed.read(ENGINE_PAGE)
    assert not any(b"punched" in content for content in proposed.snapshot("raw").values())


def test_a_source_stays_off_a_vetoed_page_until_its_line_is_removed(proposed):
    before = proposed.read(ADA_PAGE)
    approve(proposed, "Keep this source off Ada")
    assert proposed.texts(ADA_PAGE) == proposed.texts("raw/Ada.md") and "weaver" in proposed.read(ENGINE_PAGE)
    proposed.drop_state()
    proposed.configure()
    proposed.clip("Engine", ENGINE + " Ada Lovelace drew it.").run()
    assert proposed.shown(ADA_PAGE).count("Engine (source)") == before.count("Engine (source)") == 0
    assert "drew" not in proposed.read(ADA_PAGE)
    proposed.edit("wiki/decisions.md", proposed.line("wiki/decisions.md", "- veto"), "")
    assert len(proposed.run().texts(ADA_PAGE)) == 5


def test_a_vetoed_new_page_is_not_made_and_undo_takes_the_veto_back_too(proposed):
    approve(proposed, "Make no page for Analytical")
    assert proposed.run().subjects() == ["Ada Lovelace"] and len(proposed.texts("raw/Engine.md")) == 3
    assert proposed.broken() == []
    assert proposed.do("undo") == ["ingest: Engine"] and "deleted" not in proposed.read("wiki/decisions.md")


def test_vetoing_every_claim_rejects_the_source(proposed):
    approve(proposed, "[ ] **1**", "[ ] **2**", "[ ] **3**")
    assert proposed.states()["raw/Engine.md"] == "held"


def test_a_claim_with_its_quote_is_vetoed_from_a_note_of_claims(online):
    extract = online.model.handlers["extract"]

    def reworded(prompt):
        reply = extract(prompt)
        reply["claims"][0]["text"] = "Ada Lovelace was a mathematician."
        return reply

    online.model.handlers["extract"] = reworded
    online.configure('mode = "review"')
    note = "wiki/review/Ada (review).md"
    assert "    - “Ada Lovelace was an English mathematician.”" in online.clip("Ada", LONG).run().read(note)
    approve(online, "[ ] **1**", note=note)
    assert online.exists("wiki/sources/Ada (claims).md") and len(online.texts()) == 24
    assert not any(b"mathematician" in content for content in online.snapshot("raw").values())


def test_a_veto_keeps_every_byte_of_the_owners_page(either):
    move_in(either).configure('mode = "review"')
    before, note = either.read(PAGE), "wiki/review/Ada (review).md"
    assert "It would gain 3 claims" in either.clip("Ada", ADA).run().read(note)
    approve(either, "Keep this source off ada-lovelace", note=note)
    assert either.read(PAGE) == before and either.subjects() == [] and len(either.texts()) == 3


def test_a_page_can_be_vetoed_before_the_source_names_it(offline):
    offline.clip("Ada", ADA).run().configure('mode = "review"')
    offline.clip("Loom", "Joseph Jacquard built a loom.").run().do("review", "Loom", "approve", veto=["Ada Lovelace"])
    offline.configure()
    offline.clip("Loom", "Joseph Jacquard built a loom. Ada Lovelace admired the loom.").run()
    assert len(offline.texts("raw/Loom.md")) == 2 and "admired" not in offline.read(ADA_PAGE)
