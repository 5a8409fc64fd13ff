"""New knowledge goes into the owner's pages, and comes out again without a trace."""

import os

import pytest
from desk import ADA, BABBAGE, ENGINE
from fake_compiler import write
from kept_wiki import OVERVIEW, OWN_NOTES, PAGE, TEXT, WEAVER, add_under, furnish, move_in

from wikid.pages.ledger import Ledger
from wikid.pages.managed_note import Block, ManagedNote, heading

WORKED = "She worked with Babbage."
MET = "She met him in 1833."
AS_SAVED = [
    TEXT,
    TEXT.replace("\n", "\r\n"),
    TEXT.replace("\n", "\r\n", 7),
    "\ufeff" + TEXT.rstrip(),
    TEXT + "\n \n\n",
    "---\ntitle: a: [b\n\tx\n...",
    "# Ada  \n> quoted\n## Work\n| a |\n|---|\n| b |",
    "",
]


@pytest.fixture
def desk(online):
    add_under(move_in(online), "## Work", {WORKED: "worked with"})
    return online.clip("Ada", ADA).run()


@pytest.mark.parametrize("text", AS_SAVED)
def test_the_owners_bytes_stay_however_the_page_was_saved(text):
    note = ManagedNote(text, is_guest=True)
    note.passages.title = "Added by wikid"
    places = [each.place for each in note.passages.sections] + ["000000"]
    blocks = [
        block for at in places for block in (heading(f"passage {at}"), Block(at, f"On {at}.\n\n```\nx\n\ny\n```"))
    ]
    written = ManagedNote(note.rewrite(Ledger(kind="subject", id="1"), blocks))
    assert written.is_intact and all(mark for _, mark in written.pieces)
    assert written.text.count("> [!note] Added by wikid") == len(places)
    assert written.properties == note.properties
    assert written.rewrite(Ledger(kind="subject", id="1"), blocks).count("\n") == written.text.count("\n")
    assert written.without_region() == text


def test_nothing_of_the_owners_changes_or_is_sent_before_they_tick(online):
    before = furnish(online).run().clip("Ada", ADA).snapshot("wiki/status.md")
    assert before.items() <= online.run().snapshot().items()
    assert not any("Notes, 1843" in call.prompt for call in online.calls())
    assert "may gain a passage at once: 1 (about 2 calls" in online.read("wiki/status.md")
    online.tick("wiki/status.md", "Move in")
    assert "indeed" in online.run().read(PAGE)
    assert not online.exists("wiki/index (wikid).md") and not online.exists("wiki/overview (wikid).md")
    assert "Move in" not in online.read("wiki/status.md")
    online.do("undo", batch=True)
    assert before.items() <= online.run().snapshot().items()


def test_a_passage_is_marked_cited_and_where_it_belongs(desk):
    passage = f"\n\n> [!note] Added by wikid \n>\n> {WORKED}¹\n>\n> — ¹ Ada"
    assert desk.shown(PAGE).startswith(
        TEXT.replace("[[index]]", "index").replace("\n\n---\n\n## See", f"{passage}\n\n---\n\n## See").rstrip()
    )
    assert "indeed" in desk.read("wiki/overview.md") and desk.read("wiki/overview.md").startswith(OVERVIEW)
    assert desk.broken() == []
    before, calls = desk.snapshot("wiki/status.md", "wiki/reports/"), len(desk.calls())
    desk.drop_state()
    assert desk.run().snapshot("wiki/status.md", "wiki/reports/") == before and len(desk.calls()) == calls


def test_a_sentence_that_fails_the_check_is_not_added(online):
    add_under(move_in(online), "## Work", {WORKED: "worked with", "She wrote 977 notes.": "wrote notes"})
    page = online.clip("Ada", ADA).run().read(PAGE)
    assert WORKED in page and "977" not in page


@pytest.mark.parametrize("text", AS_SAVED[1:4])
def test_undo_restores_the_vault(either, text):
    before = move_in(either, page=text).snapshot(*OWN_NOTES)
    either.clip("Ada", ADA).clip("Engine", ENGINE).run()
    assert all(either.read(path) != before[path].decode() for path in (PAGE, "wiki/index.md", "wiki/log.md"))
    either.do("undo", batch=True)
    assert either.run().snapshot("raw/", *OWN_NOTES) == before


def test_undo_keeps_earlier_passages_and_what_the_owner_typed_since(desk):
    before = desk.read(PAGE)
    add_under(desk, "A mathematician", {WEAVER: "weaver"}).clip(
        "Engine", ENGINE + " Ada Lovelace saw it." * 2 + ADA[:42]
    )
    desk.clip("Babbage", "Ada Lovelace met Charles Babbage in 1833.").run()
    assert WEAVER in desk.read(PAGE) and WORKED in desk.read(PAGE)
    desk.edit(PAGE, "## See also", "## See too")
    desk.do("undo", batch=True)
    assert desk.read(PAGE) == before.replace("## See also", "## See too")


@pytest.mark.parametrize("edit", ["", "  "])
def test_a_source_takes_its_passages_when_it_goes_and_brings_them_back(desk, edit):
    page, overview, calls = desk.read(PAGE), desk.read("wiki/overview.md"), len(desk.calls())
    desk.move("raw/Ada.md", "Ada.md")
    assert desk.run().read(PAGE) == TEXT and desk.read("wiki/overview.md") == OVERVIEW
    desk.edit(PAGE, "A mathematician.", f"A mathematician.{edit}")
    desk.move("Ada.md", "raw/Ada.md")
    assert desk.run().read(PAGE) == page.replace("A mathematician.", f"A mathematician.{edit}")
    assert desk.read("wiki/overview.md") == overview and len(desk.calls()) == calls


def test_a_passage_stays_put_and_what_the_owner_does_to_it_lasts(desk):
    desk.edit(PAGE, "## Work", "## Her work")
    desk.edit(PAGE, "> — ¹", "> I doubt it.\n>\n> — ¹")
    add_under(desk, "## Her work", {WORKED: "worked with", MET: "1833"})
    page = desk.clip("Party", "Ada Lovelace met Charles Babbage in 1833.").run().shown(PAGE)
    assert page.count("[!note]") == 1
    assert page.index("## Her work") < page.index(WORKED) < page.index(MET) < page.index("## See also")
    desk.remove("raw/Ada.md")
    assert WORKED not in desk.run().read(PAGE) and MET in desk.read(PAGE)
    desk.remove("raw/Party.md")
    left = "\n\n> [!note] Added by wikid\n>\n> I doubt it.\n\n---\n\n## See"
    assert desk.run().read(PAGE) == TEXT.replace("## Work", "## Her work").replace("\n\n---\n\n## See", left)


def test_a_deleted_passage_stays_deleted_and_its_place_can_be_used_again(desk):
    desk.write(PAGE, "".join(line for line in desk.read(PAGE).splitlines(True) if not line.startswith(">")))
    add_under(desk, "## Work", {WORKED: "worked with", MET: "1833"})
    page = desk.clip("Party", "Ada Lovelace met Charles Babbage in 1833.").run().shown(PAGE)
    assert WORKED not in page and page.index("## Work") < page.index(MET) < page.index("## See also")


def test_a_passage_that_went_with_its_ledger_stays_away_until_that_page_returns(desk):
    with_it, calls = desk.read(PAGE), len(desk.calls())
    desk.write(PAGE, TEXT)
    assert desk.run().read(PAGE).startswith(TEXT.rstrip() + "\n\n<!-- wikid:ledger") and len(desk.calls()) == calls
    desk.drop_state()
    add_under(desk, "## Work", {WORKED: "worked with", MET: "1833"})
    page = desk.clip("Party", "Ada Lovelace met Charles Babbage in 1833.").run().read(PAGE)
    assert MET in page and WORKED not in page
    desk.write(PAGE, with_it)
    desk.model.handlers["compose"] = write
    assert WORKED in desk.run().read(PAGE)


def test_a_vault_that_is_put_back_gets_no_ledger_back(online):
    before = move_in(online).snapshot()
    assert online.clip("Ada", ADA).run().read(PAGE) != TEXT
    for path in online.snapshot().keys() - before.keys():
        online.remove(path)
    for path, content in before.items():
        online.write(path, content.decode())
    assert online.run().read(PAGE) == TEXT


def test_a_page_that_returns_takes_its_subject_back(desk):
    desk.model.handlers["compose"] = write
    desk.move(PAGE, ".trash/ada.md")
    assert "Ada Lovelace" in desk.clip("Engine", ENGINE).run().subjects()
    desk.move(".trash/ada.md", PAGE)
    assert WORKED in desk.run().read(PAGE) and "Ada Lovelace" not in desk.subjects() and desk.broken() == []
    assert "[[Ada Lovelace]]" not in desk.read("wiki/index.md")


def test_lint_still_takes_the_page_for_the_owners(desk):
    desk.edit(PAGE, "type: person", "type: person\nfrom: raw/Ada.md")
    os.utime(desk.root / PAGE, (0, 0))
    assert ("stale", PAGE, "raw/Ada.md") in [
        (f.rule, f.path, f.target) for f in desk.do("lint", no_report=True).findings
    ]


def test_the_owner_may_empty_or_delete_their_page(desk):
    desk.write(PAGE, "")
    assert WORKED not in desk.run().read(PAGE)
    desk.remove(PAGE)
    (desk.root / "wiki/people").rmdir()
    assert not desk.run().exists(PAGE)


def test_removing_a_line_of_the_consent_takes_that_part_out(desk):
    for part in ("pages", "overview"):
        assert desk.read("wiki/overview.md") != OVERVIEW
        desk.edit("wiki/decisions.md", desk.line("wiki/decisions.md", f"`{part}`"), "")
        assert desk.run().read(PAGE) == TEXT
    assert desk.read("wiki/overview.md") == OVERVIEW


def test_neither_a_passing_mention_nor_a_cited_source_is_news(online):
    passing = "Charles Babbage was born. He studied. He built engines. " + BABBAGE
    move_in(online.clip("Ada", ADA), page=TEXT + "From [[raw/Ada]].\n").clip("Babbage", passing).do("compile")
    assert online.states() == {"raw/Ada.md": "compiled", "raw/Babbage.md": "compiled"}
    assert online.read(PAGE) == TEXT + "From [[raw/Ada]].\n"


def test_pages_that_cannot_safely_be_added_to_are_left_alone(offline, tmp_path):
    texts = {
        "Ada Lovelace": b"Caf\xe9\n",
        "Analytical Engine": b"```\nnever closed\n",
        "Charles Babbage": b"---\nkanban-plugin: board\n---\n## To do\n",
    }
    offline.write("wiki/index.md", "Mine.")
    for name, content in texts.items():
        (offline.root / f"wiki/{name}.md").write_bytes(content)
    before = offline.run().snapshot(*OWN_NOTES, "wiki/log", "wiki/index", "wiki/overview")
    offline.tick("wiki/status.md", "Move in")
    offline.clip("Ada", ADA).clip("Engine", ENGINE).clip("Babbage", BABBAGE).run()
    assert before.items() <= offline.snapshot().items() and len(offline.texts("wiki/Ada Lovelace.md")) > 2


def test_the_consent_of_an_earlier_release_only_appends(online):
    furnish(online).run().write("wiki/decisions.md", "<!-- wikid:decisions -->\n- adopt\n")
    page = online.clip("Ada", ADA).run().read(PAGE)
    assert page.startswith(TEXT) and "## From the sources" in page
    assert not any("Notes, 1843" in call.prompt for call in online.calls())
