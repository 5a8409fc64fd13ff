"""Whatever wikid does because a file is missing is reversed when the file returns."""

import shutil

import pytest
from ask_library import QUESTION, SOURCES
from desk import ADA, ADA_PAGE, BABBAGE, ENGINE, ENGINE_PAGE, LONG
from starts import shared_start

from wikid import Wiki
from wikid.pages.withdrawal import load
from wikid.wiki import run_pass

HISTORY = (".trash/", "wiki/status.md", "wiki/log.md", "wiki/overview.md", "wiki/reports/")
SOURCE = "wiki/sources/Ada (source).md"
CLAIMS = "wiki/sources/Ada (claims).md"
COUNTESS = "wiki/entities/Countess.md"


@shared_start
def live_in(desk, text=ADA):
    """A wiki with a deleted claim, a reworded one and a renamed page."""
    desk.clip("Ada", text).clip("Engine", ENGINE).run()
    note = CLAIMS if desk.exists(CLAIMS) else SOURCE
    desk.edit(note, desk.claim_line(note, "worked with") + "\n", "")
    desk.edit(note, line := desk.claim_line(note, "1843"), line.replace("1843", "1842"))
    desk.move(ADA_PAGE, COUNTESS)
    return desk.run().snapshot(*HISTORY)


def trash(desk, *paths):
    for path in paths:
        desk.move(path, f".trash/{path}")
    return desk


def restore(desk, *paths):
    """Runs a pass, which must call no model."""
    calls = len(desk.calls())
    for path in paths:
        desk.move(f".trash/{path}", path)
    desk.run()
    assert desk.calls()[calls:] == []
    return desk


@pytest.mark.parametrize("order", [1, -1])
def test_sources_that_return_one_by_one_bring_back_every_byte_even_with_no_state(online, order):
    before = live_in(online)
    trash(online, "raw/Ada.md").run()
    assert trash(online, "raw/Engine.md").run().subjects() == [] and online.texts() == []
    online.drop_state()
    first, second = ["raw/Ada.md", "raw/Engine.md"][::order]
    online.move(f".trash/{first}", first)
    assert restore(online.run(), second).snapshot(*HISTORY) == before
    assert online.notices[-1].title == "A source is back"


@pytest.mark.parametrize("gone", [[SOURCE], [CLAIMS], [COUNTESS, SOURCE, "raw/Ada.md"]])
def test_any_note_of_a_long_source_can_go_and_return(online, gone):
    before = live_in(online, LONG)
    trash(online, *gone).run()
    assert " ".join(online.texts()) == ENGINE and "mathematician" not in online.shown("wiki/index.md")
    assert not online.exists(CLAIMS) or "mathematician" not in online.read(CLAIMS)
    assert restore(online, *gone).snapshot(*HISTORY) == before


def test_a_source_page_that_returns_brings_back_the_pages_that_only_it_fed(online):
    before = online.clip("Ada", ADA).run().snapshot(*HISTORY)
    assert trash(online, SOURCE).run().subjects() == []
    assert "You deleted its page" in online.read("wiki/status.md")
    assert restore(online, SOURCE).snapshot(*HISTORY) == before


@pytest.mark.parametrize("page", [SOURCE, COUNTESS])
def test_a_page_at_no_bytes_loses_nothing(offline, page):
    before = live_in(offline)
    offline.write(page, "")
    assert offline.run().snapshot(*HISTORY) == before


def test_a_rename_whose_deletion_comes_first_is_a_rename(offline):
    before = offline.clip("Ada", ADA).run().texts(ADA_PAGE)
    trash(offline, SOURCE).run().move(f".trash/{SOURCE}", "wiki/sources/Her life.md")
    assert restore(offline).texts(ADA_PAGE) == before and offline.broken() == []
    assert "\n- " not in offline.read("wiki/decisions.md") and not offline.exists(SOURCE)


def test_pages_that_arrive_before_their_source_page_are_whole_when_it_comes(online):
    before = live_in(online)
    trash(online, SOURCE, "raw/Ada.md").drop_state()
    online.run()
    assert restore(online, SOURCE, "raw/Ada.md").snapshot(*HISTORY) == before


def test_an_older_note_of_claims_beside_a_newer_source_page_loses_no_claim(online):
    older = online.clip("Ada", LONG).run().read(CLAIMS)
    expected = online.clip("Ada", f"{LONG} Ada Lovelace liked horses.").run().texts()
    online.write(CLAIMS, older)
    assert online.run().texts() == expected


def test_what_a_person_did_meanwhile_stays(either):
    live_in(either)
    trash(either, "raw/Ada.md").run().add_inside(COUNTESS, "Written meanwhile.")
    either.edit(SOURCE, "1842", "1841")
    either.run().move(".trash/raw/Ada.md", "raw/Ada.md")
    page = either.run().shown(COUNTESS)
    assert "Written meanwhile." in page and "mathematician" in page and "weaver" in page
    assert "1841" in page and "1842" not in page and "worked with" not in page
    assert either.read(SOURCE).count("1841. ^c-") == 1


def test_a_source_that_came_meanwhile_gets_the_renamed_page_and_is_compared(either):
    either.clip("Ada", f"{ADA} Ada Lovelace was born in 1815.").run().move(ADA_PAGE, COUNTESS)
    trash(either.run(), "raw/Ada.md").run()
    either.clip("Rival", "Ada Lovelace was a poet's child. Ada Lovelace was born in 1850.")
    assert "1850" in either.run().read(COUNTESS)
    either.move(".trash/raw/Ada.md", "raw/Ada.md")
    assert "status: disputed" in either.run().read(COUNTESS) and not either.exists(ADA_PAGE)


def test_a_source_that_returns_renamed_and_edited_has_its_corrections(offline):
    live_in(offline)
    offline.remove("raw/Ada.md")
    texts = " ".join(offline.run().clip("Her life", f"{ADA} Ada Lovelace liked horses.").run().texts(COUNTESS))
    assert "1842" in texts and "horses" in texts and "worked with" not in texts


def test_a_page_in_the_trash_keeps_its_name(offline):
    trash(offline.clip("Ada", ADA).run(), SOURCE).run().clip("Other", ENGINE, title="Ada")
    assert not offline.run().exists(SOURCE)
    assert set(restore(offline, SOURCE).states().values()) == {"compiled"}


def test_a_reprint_from_another_address_is_not_the_source_that_left(offline):
    offline.clip("Ada", ADA, source="https://one.example/ada").run()
    trash(offline, "raw/Ada.md").run().clip("Reprint", f"{ADA} Printed again.", source="https://other.example/")
    assert offline.run().states() == {"raw/Reprint.md": "compiled"} and not offline.exists(SOURCE)
    assert restore(offline, "raw/Ada.md").exists(SOURCE)


def test_taking_a_forget_back_or_undoing_a_return_loses_no_correction(offline):
    before = live_in(offline)
    offline.do("forget", "Ada")
    offline.edit("wiki/decisions.md", offline.line("wiki/decisions.md", "- forget") + "\n", "")
    assert offline.run().snapshot(*HISTORY) == before
    offline.do("undo")
    assert offline.run().states()["raw/Ada.md"] == "held" and " ".join(offline.texts()) == ENGINE
    offline.do("retry")
    assert offline.snapshot(*HISTORY) == before


def test_a_withdrawal_that_arrives_after_its_source_still_gives_the_corrections(offline):
    offline.clip("Ada", ADA).run().edit(SOURCE, offline.claim_line(SOURCE, "worked with") + "\n", "")
    trash(offline.run(), "raw/Ada.md").run().move("wiki/withdrawn", ".late")
    restore(offline, "raw/Ada.md").move(".late", "wiki/withdrawn")
    assert len(offline.run().texts()) == 2 and "worked with" not in offline.read(ADA_PAGE)


def test_an_order_that_a_person_gave_a_page_meanwhile_stays(offline):
    offline.clip("Ada", ADA).clip("Engine", ENGINE).run()
    trash(offline, "raw/Engine.md").run()
    one, other = offline.line(ADA_PAGE, "1843"), offline.line(ADA_PAGE, "worked with")
    offline.edit(ADA_PAGE, f"{one}\n{other}", f"{other}\n{one}")
    page = restore(offline, "raw/Engine.md").read(ADA_PAGE)
    assert "weaver" in page and page.index("worked with") < page.index("1843")


def test_decisions_stand_while_their_note_is_missing(offline):
    offline.clip("Ada", ADA).clip("Babbage", BABBAGE).run().do("forget", "Babbage")
    offline.remove(ADA_PAGE)
    before = offline.run().snapshot(*HISTORY)
    offline.remove("wiki/decisions.md")
    assert offline.run().snapshot(*HISTORY) == before


def test_a_question_is_answered_in_the_pass_that_finds_a_page_gone(offline):
    offline.clip("Ada", ADA).run().remove(ADA_PAGE)
    offline.write("ask/Who.md", "Who was Ada Lovelace?\n")
    assert "mathematician" in offline.run().read("ask/Who.md")


def test_a_damaged_id_in_a_ledger_stops_nothing(offline):
    page = offline.clip("Ada", ADA).run().read(ADA_PAGE)
    offline.write(ADA_PAGE, page.replace("\nsource 1 ", "\nsource 1 ../../"))
    offline.drop_state()
    assert "weaver" in offline.clip("Engine", ENGINE).run().read(ADA_PAGE)


def test_a_purge_reaches_what_was_kept(online):
    online.clip("Ada", ADA).clip("Engine", ENGINE).clip("Babbage", BABBAGE).run()
    trash(online, "raw/Babbage.md").run()
    trash(online, "raw/Engine.md").run().do("forget", "raw/Engine.md", purge=True)
    (kept,) = (online.root / "wiki/withdrawn").iterdir()
    with Wiki(online.root) as wiki:
        withdrawal = load(wiki._editor, kept.stem)
    assert [note for note in withdrawal.notes.values() if "weaver" in withdrawal.text(note)] == []
    online.move(".trash/raw/Babbage.md", "raw/Babbage.md")
    assert "at a party" in online.run().read(ADA_PAGE)


def crowd(desk):
    names = [f"Pump {number}" for number in range(4)]
    for name in names:
        desk.clip(name, f"Acme Works made {name} of iron. Acme Works sold {name} abroad.")
    return [f"raw/{name}.md" for name in names]


@pytest.mark.parametrize("folder", ["raw", "wiki/sources"])
def test_many_files_going_at_once_are_asked_about(offline, folder):
    crowd(offline)
    before = live_in(offline)
    gone = [path for path in before if path.startswith(folder)]
    offline.notices.clear()
    assert trash(offline, *gone).run().run().snapshot(*HISTORY).items() == before.items() - {
        (p, before[p]) for p in gone
    }
    assert [notice.problem for notice in offline.notices] == [True] and "6 files" in offline.notices[0].body
    assert "6 files went at once" in offline.do("status").paused
    offline.tick("wiki/status.md", "I removed these 6 files")
    assert offline.run().texts() == [] and offline.subjects() == [] and not offline.do("status").paused
    assert restore(offline, *gone).snapshot(*HISTORY) == before


def test_many_pages_going_during_a_call_are_asked_about_too(online):
    crowd(online)
    pages = [path for path in online.run().snapshot() if path.startswith("wiki/sources")]
    online.model.intercept = lambda _: trash(online, *filter(online.exists, pages)) and None
    assert online.clip("Ada", ADA).run().subjects() == ["Acme Works"]
    assert "4 files went at once" in online.do("status").paused


def test_the_question_goes_when_the_files_return_and_resume_answers_it(offline):
    gone = crowd(offline)
    trash(offline.run(), *gone).run()
    assert offline.clip("Ada", ADA).run().states() == {"raw/Ada.md": "compiled"}
    assert "I removed" not in restore(offline, *gone).read("wiki/status.md")
    trash(offline, *gone).run().do("resume")
    assert " ".join(offline.texts()) == ADA


@pytest.mark.parametrize("gone", ["raw/Ada.md", SOURCE, COUNTESS])
def test_a_file_that_is_away_for_a_moment_changes_no_byte(offline, gone):
    offline.edit("wikid.toml", "delete_grace_seconds = 0", "delete_grace_seconds = 60")
    live_in(offline)
    before = offline.snapshot()
    trash(offline, gone)
    assert run_pass(Wiki(offline.root)._config, notify=offline.notices.append) is not None
    assert offline.snapshot(".trash") == {path: content for path, content in before.items() if path != gone}
    assert restore(offline, gone).snapshot() == before


def test_links_to_a_source_last_while_its_folder_is_away(offline):
    offline.configure('sources = ["raw", "more"]')
    offline.clip("Ada", ADA).run().move("raw", ".away")
    offline.write("more/Engine.md", ENGINE)
    assert '"[[raw/Ada]]"' in offline.run().read(ADA_PAGE) and '"[[raw/Ada]]"' in offline.read(SOURCE)


def test_a_folder_of_pages_comes_back_as_it_was(online):
    before = live_in(online)
    shutil.rmtree(online.root / "wiki/entities")
    assert restore(online).snapshot(*HISTORY) == before


@pytest.mark.parametrize("order", [["raw/Untitled.md", "page"], ["page", "run", "raw/Untitled.md"]])
def test_the_name_of_a_deleted_source_is_free_for_another_text(offline, order):
    offline.clip("Untitled", ADA).run()
    for step in order:
        offline.run() if step == "run" else offline.remove(step.replace("page", "wiki/sources/Untitled (source).md"))
    assert offline.run().clip("Untitled", ENGINE).run().states() == {"raw/Untitled.md": "compiled"}
    assert " ".join(offline.run().texts(ENGINE_PAGE)) == ENGINE


def test_a_forgotten_source_stays_so_when_edited_and_another_text_under_its_name_is_announced(offline):
    offline.clip("Ada", ADA).clip("Diary", BABBAGE).run().do("forget", "Diary")
    offline.remove(SOURCE)
    offline.run().clip("Ada", f"{ADA} She liked horses.").clip("Diary", ENGINE)
    assert set(offline.run().states().values()) == {"held"}
    assert offline.notices[-1].problem and offline.notices[-1].body.startswith("raw/Diary.md: You had another text")


def test_a_picture_that_returns_is_shown_again(either):
    either.write("raw/loom.png", "not a real picture")
    before = either.clip("Ada", f"{ADA} Ada Lovelace drew this:\n\n![A loom](loom.png)").run().snapshot(*HISTORY)
    assert "![[raw/loom.png]]" in either.read(ADA_PAGE)
    assert trash(either, "raw/loom.png").run().broken() == []
    assert restore(either, "raw/loom.png").snapshot(*HISTORY) == before


@pytest.mark.parametrize("mode", ["eager", "lazy"])
def test_a_filed_answer_regains_its_statements(offline, mode):
    offline.configure(f'compile = "{mode}"')
    for path, text in SOURCES.items():
        offline.write(path, text)
    page = offline.run().do("ask", QUESTION).path
    before = offline.run().snapshot(*HISTORY)
    assert "1884" in offline.read(page) and "1884" not in trash(offline, "raw/Harbour.md").run().read(page)
    assert restore(offline, "raw/Harbour.md").snapshot(*HISTORY) == before
