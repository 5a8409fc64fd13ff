"""What a person wrote is never lost, and the page keeps updating around it."""

import re
import shutil

import pytest
from desk import ADA, ADA_PAGE, BABBAGE, ENGINE, ENGINE_PAGE

from wikid.pages.managed_note import BEGIN, END

SOURCE = "wiki/sources/Ada (source).md"


@pytest.fixture
def ada(either):
    return either.clip("Ada", ADA).run()


def test_text_and_properties_around_the_region_stay_byte_for_byte(ada):
    mine = "rating:   5   # out of five\nseen: no\nup: [[Home]]\n"
    ada.edit(ADA_PAGE, "title:", mine + "title:")
    ada.edit(ADA_PAGE, BEGIN, f"Above,  with  spaces. \n\n\n{BEGIN}")
    ada.write(ADA_PAGE, ada.read(ADA_PAGE) + "\n## Mine\nBelow, with no last newline")
    page = ada.clip("Engine", ENGINE).run().read(ADA_PAGE)
    assert mine in page and f"Above,  with  spaces. \n\n\n{BEGIN}" in page
    assert page.endswith("\n## Mine\nBelow, with no last newline")
    assert "weaver of algebra" in page and "source_count: 2" in page


def test_a_changed_paragraph_is_theirs_and_its_claims_are_not_told_again(ada):
    ada.edit(
        ADA_PAGE, ada.line(ADA_PAGE, "English"), changed := ada.line(ADA_PAGE, "English").replace("English", "great")
    )
    page = ada.clip("Engine", ENGINE).run().read(ADA_PAGE).split("wikid:ledger")[0]
    assert changed in page and "English" not in page and "weaver" in page
    ada.remove("raw/Ada.md")
    assert changed in ada.run().read(ADA_PAGE)
    assert any(
        finding.path == ADA_PAGE and finding.severity != "info" for finding in ada.do("lint", no_report=True).findings
    )


def test_a_removed_paragraph_stays_removed(ada):
    ada.edit(ADA_PAGE, ada.line(ADA_PAGE, "English"), "")
    ada.clip("Engine", ENGINE).run().clip("Babbage", BABBAGE).run()
    assert "English" not in ada.shown(ADA_PAGE)


def test_an_edit_made_during_the_model_call_stays(online):
    online.clip("Ada", ADA).run()

    def type_meanwhile(request):
        if request.task == "compose":
            online.add_inside(ADA_PAGE, "Typed while the model was thinking.")

    online.model.intercept = type_meanwhile
    page = online.clip("Later", LATER).run().read(ADA_PAGE)
    assert "Typed while the model was thinking." in page and "Byron, indeed" in page


def test_a_source_that_changes_during_the_model_call_is_compiled_as_it_ends_up(online):
    def finish_writing(request):
        if "Babbage" not in online.read("raw/Ada.md"):
            online.clip("Ada", ADA)

    online.model.intercept = finish_writing
    assert " ".join(online.clip("Ada", "Ada Lovelace was an Eng").run().texts()) == ADA
    assert online.read("wiki/log.md").count("] ingest") == 1


def test_a_correction_or_deletion_on_the_source_page_carries_over(ada):
    line = ada.claim_line(SOURCE, "1843")
    ada.edit(SOURCE, line, corrected := line.replace("1843", "1842"))
    ada.edit(SOURCE, ada.claim_line(SOURCE, "worked with") + "\n", "")
    calls = len(ada.calls("extract"))
    page = ada.run().shown(ADA_PAGE)
    assert "1842" in page and "1843" not in page and "worked with" not in page
    assert len(ada.calls("extract")) == calls
    ada.clip("Ada", ADA + " Ada Lovelace liked horses.").run()
    assert [text[-12:] for text in ada.texts()] == ["thematician.", "ine in 1842.", "iked horses."]
    ada.edit("raw/Ada.md", "wrote notes on", "translated a paper on")
    assert corrected in ada.run().read(SOURCE) and "1842" not in ada.shown(ADA_PAGE)


def test_corrected_code_carries_over(either):
    either.clip("Ada", f"{ADA} Ada Lovelace wrote this loop:\n\n```python\nprint(1)\n```").run()
    either.edit(SOURCE, "```python\nprint(1)", "```python\nprint(2)")
    assert "print(2)" in either.run().shown(ADA_PAGE) and "print(1)" not in either.shown(ADA_PAGE)


@pytest.mark.parametrize("links_updated", [True, False])
def test_a_page_renamed_and_moved_is_still_its_subjects_page(ada, links_updated):
    ada.clip("Engine", ENGINE).run().move(ADA_PAGE, "wiki/people/Countess.md")
    for path in ada.snapshot() if links_updated else ():
        text = ada.read(path).replace("[[wiki/entities/Ada Lovelace|Ada Lovelace]]", "[[Countess]]", 1)
        ada.write(path, text.replace("[[wiki/entities/Ada Lovelace", "[[Countess"))
    ada.clip("Babbage", BABBAGE).run()
    assert not ada.exists(ADA_PAGE) and "at a party" in ada.read("wiki/people/Countess.md")
    assert ada.broken() == []
    for name in ("Ada", "Engine", "Babbage"):
        ada.remove(f"raw/{name}.md")
    assert [path for path in ada.run().snapshot() if re.match("wiki/(entities|people|sources)", path)] == []


def test_a_page_moved_out_of_the_wiki_is_linked_and_never_edited(ada):
    ada.move(ADA_PAGE, "People/Ada Lovelace.md")
    ada.move(SOURCE, "Reading/Ada.md")
    before = ada.snapshot("wiki", "raw")
    assert ada.clip("Engine", ENGINE).run().snapshot("wiki", "raw") == before
    assert "[[People/Ada Lovelace|" in ada.read(ENGINE_PAGE)
    assert set(ada.states().values()) == {"compiled"}


def test_properties_that_obsidian_reformats_are_no_edit_and_removals_are_respected(either):
    either.clip("Ada", ADA, tags="[maths, history]").run()
    either.edit(ADA_PAGE, "tags:\n  - maths\n  - history\n", "tags: ['history', mine]\n")
    either.edit(ADA_PAGE, "type: entity", 'type: "entity"')
    either.edit(ADA_PAGE, "status: active", "status: favourite")
    page = either.clip("Engine", ENGINE, tags="[maths, machines]").run().read(ADA_PAGE)
    assert set(re.search(r"tags:\n((?:  - .*\n)+)", page)[1].split()) == {"-", "history", "machines", "mine"}
    assert 'type: "entity"' in page and "status: favourite" in page


def test_a_deleted_page_stays_deleted_until_its_line_is_removed(ada):
    ada.remove(ADA_PAGE)
    ada.run().drop_state()
    assert not ada.clip("Engine", ENGINE).run().exists(ADA_PAGE)
    assert ada.broken() == []
    ada.edit("wiki/decisions.md", ada.line("wiki/decisions.md", "- deleted"), "")
    assert "weaver" in ada.run().read(ADA_PAGE)


def test_deleting_a_source_page_forgets_the_source_and_restoring_it_takes_that_back(ada):
    ada.clip("Engine", ENGINE).run().move(SOURCE, ".trash/Ada.md")
    assert ada.run().states()["raw/Ada.md"] == "held" and "English" not in ada.read(ADA_PAGE)
    ada.move(".trash/Ada.md", SOURCE)
    assert ada.run().states()["raw/Ada.md"] == "compiled" and "English" in ada.read(ADA_PAGE)


@pytest.mark.parametrize("folder", ["wiki", "wiki/sources", "wiki/entities"])
def test_a_missing_folder_of_pages_is_made_again(ada, folder):
    shutil.rmtree(ada.root / folder)
    assert "English" in ada.run().read(ADA_PAGE) and ada.exists(SOURCE)
    assert "\n- " not in ada.read("wiki/decisions.md")


@pytest.mark.parametrize("page", [ADA_PAGE, SOURCE])
@pytest.mark.parametrize("damage", ["begin", "end", "ledger", "crlf", "bom"])
def test_a_damaged_or_resaved_page_is_not_doubled(offline, page, damage):
    offline.clip("Ada", ADA).run().add_inside(page, "Mine.")
    text = offline.read(page)
    offline.write(
        page,
        {
            "begin": text.replace(BEGIN, ""),
            "end": text.replace(END, ""),
            "ledger": re.sub("<!-- wikid:ledger.*", "", text),
            "crlf": text.replace("\n", "\r\n"),
            "bom": "\ufeff" + text,
        }[damage],
    )
    shown = offline.clip("Ada", ADA + " Ada Lovelace liked horses.").run().shown(page)
    assert shown.count("Mine.") == shown.count("liked horses") == 1
    assert shown.count("worked with Charles") == text.split("wikid:ledger")[0].count("worked with Charles")
    assert len(offline.texts()) == 4


def test_copies_and_sync_conflicts_of_pages_are_left_alone(ada):
    copies = {SOURCE.replace(".md", " 1.md"): SOURCE, ADA_PAGE.replace(".md", ".sync-conflict-20260101-1.md"): ADA_PAGE}
    for copy, page in copies.items():
        ada.write(copy, ada.read(page))
    before = {copy: ada.read(copy) for copy in copies}
    ada.clip("Engine", ENGINE).run()
    assert {copy: ada.read(copy) for copy in copies} == before
    assert len(ada.texts()) == 6 and "weaver" in ada.read(ADA_PAGE)


LATER = "Ada Lovelace died in London in 1852. Ada Lovelace was a daughter of Lord Byron."


@pytest.mark.parametrize(
    "mine",
    [
        "I love that metaphor.",
        "%%\ndraft\n\n# todo\nsecret\n%%",
        "$$ a\n- b\n+ c $$",
        "> [!note] X\n> text\n\n> - a separate quote",
        "- one\n\n- two\n\n| a |\n|-|\n| b |",
        "```\nnever closed",
    ],
)
def test_their_blocks_stay_whole_and_with_the_claims_that_they_follow(offline, mine):
    offline.clip("Ada", ADA).clip("Engine", ENGINE).clip("Babbage", BABBAGE).run()
    weaver = offline.line(ADA_PAGE, "weaver")
    offline.edit(ADA_PAGE, weaver, f"{weaver}\n\n{mine}")
    page = offline.clip("Later", LATER).run().read(ADA_PAGE)
    assert f"{offline.line(ADA_PAGE, 'weaver')}\n\n{mine}\n\n" in page
    offline.remove("raw/Engine.md")
    page = offline.run().read(ADA_PAGE)
    assert mine in page and "weaver" not in page


def test_their_heading_stays_over_the_text_that_they_put_it_over(offline):
    offline.clip("Ada", ADA).clip("Engine", ENGINE).run()
    weaver = offline.line(ADA_PAGE, "weaver")
    offline.edit(ADA_PAGE, weaver, f"## Her views\n\n{weaver}")
    page = offline.clip("Later", LATER).run().read(ADA_PAGE)
    assert f"## Her views\n\n{offline.line(ADA_PAGE, 'weaver')}" in page


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- ", "\t- "),
        ("- ", "1. "),
        ("- ", "- [x] "),
        ("1843", "==1843=="),
        ("1843", "~~1900~~ 1843"),
        (" ^c", " %%mine%% #todo ^c"),
    ],
)
def test_marking_a_claim_up_is_kept_and_is_no_correction(offline, old, new):
    line = offline.clip("Ada", ADA).run().claim_line(SOURCE, "1843")
    offline.edit(SOURCE, line, marked := line.replace(old, new, 1))
    assert " ".join(offline.clip("Ada", f"{ADA} {LATER}").run().texts()) == f"{ADA} {LATER}"
    assert marked in offline.read(SOURCE)


def test_a_takeaway_goes_with_the_claim_that_a_person_struck_or_corrected(ada):
    ada.edit(SOURCE, ada.claim_line(SOURCE, "English") + "\n", "")
    ada.edit(SOURCE, line := ada.claim_line(SOURCE, "1843"), line.replace("1843", "1842"))
    shown = ada.run().shown(SOURCE) + ada.shown("wiki/index.md")
    assert "English" not in shown and "1843" not in shown


def test_their_items_in_a_shared_list_stay_once(offline):
    offline.clip("Ada", ADA, tags="[maths]").clip("Engine", ENGINE).run()
    theirs = ['  - "[[notes/Analytical Engine]]"', '  - "[[Analytical Engine|mine]]"', "# my tags", "  - mine"]
    offline.edit(ADA_PAGE, "related:\n", f"related:\n{theirs[0]}\n{theirs[1]}\n")
    offline.edit(ADA_PAGE, "  - maths\n", f"  - maths\n{theirs[2]}\n{theirs[3]}\n")
    page = offline.clip("Babbage", BABBAGE, tags="[london]").run().read(ADA_PAGE)
    assert [page.count(line + "\n") for line in (*theirs, "  - london")] == [1] * 5
