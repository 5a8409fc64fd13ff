"""After `wikid forget --purge`, a source's words are in its own file and nowhere else."""

import base64
import sqlite3
import zlib
from contextlib import closing, suppress

import msgspec
import pytest
from desk import ADA, ADA_PAGE, ENGINE, Desk
from formatters import prettier_wrapping

from wikid import Wiki, WikidError
from wikid.actions import purge
from wikid.pages.kinds import part
from wikid.pages.managed_note import ManagedNote

SECRET = (
    "Zorblax Quuxington was an English spymaster. Zorblax Quuxington hid the vermilion ledger from Ada Lovelace. "
    "Zorblax Quuxington paid for the Analytical Engine with xanthic gold. "
    "Ada Lovelace wrote notes on the Analytical Engine in 1897."
)
WORDS = ("zorblax", "quuxington", "spymast", "vermilion", "xanthic", "kryptonym", "in 1897")
RAW = "raw/Diary.md"


def state_dir(desk):
    return Wiki(desk.root)._config.state_dir


def holding(desk):
    """The files with any of the words, as bytes on disk or in a compressed row."""
    files = [file for folder in (desk.root, state_dir(desk)) for file in folder.rglob("*") if file.is_file()]
    contents = {file: str(file).encode() + file.read_bytes() for file in files}
    for file in desk.root.glob("wiki/withdrawn/*.md"):
        for packed in msgspec.json.decode(ManagedNote(file.read_text()).ledger.content).values():
            contents[file] += zlib.decompress(base64.b64decode("".join(packed)))
    for file in state_dir(desk).glob("*.db"):
        with closing(sqlite3.connect(file)) as db:
            for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                for value in (value for row in db.execute(f"SELECT * FROM {table}") for value in row):
                    with suppress(zlib.error, TypeError):
                        contents[file] += zlib.decompress(value)
    return sorted(file.name for file, held in contents.items() if any(word.encode() in held.lower() for word in WORDS))


def fill(desk):
    desk.clip("Ada", ADA).clip("Engine", ENGINE).run()
    desk.clip("Diary", SECRET, title="Kryptonym diary").run().do("lint")
    (state_dir(desk) / "wikid.log").write_text("Added to your wiki: Kryptonym diary\n")
    assert {"log.md", "state.db", "search.db", "Ada Lovelace.md"} <= set(holding(desk))
    return desk


def test_its_words_are_left_only_in_its_file(offline):
    before = fill(offline).read(RAW)
    offline.edit("wiki/log.md", f"- Source: `{RAW}`\n", f"- Source: `{RAW}`\n- My own remark.\n")
    done = offline.cli("forget", "--purge", "Diary")
    assert (done.returncode, "cannot be undone" in done.stdout) == (0, True)
    assert (holding(offline), offline.read(RAW)) == (["Diary.md"], before)
    log = offline.read("wiki/log.md")
    assert "- My own remark.\n" in log and "ingest | Engine\n- Source: `raw/Engine.md`" in log
    assert "English mathematician" in offline.shown(ADA_PAGE)
    with pytest.raises(WikidError, match="nothing to undo"):
        offline.do("undo")

    offline.move(RAW, "raw/Moved.md")
    assert holding(offline.run()) == ["Moved.md"]
    offline.drop_state()
    assert offline.run().do("search", "vermilion") == []
    assert holding(offline) == ["Moved.md"]


@pytest.mark.parametrize("how", ["deleted", "forgotten"])
def test_a_source_that_went_earlier_can_be_purged(offline, how):
    fill(offline).remove(RAW) if how == "deleted" else fill(offline).do("forget", RAW)
    offline.run().do("forget", "Diary", purge=True)
    assert holding(offline) == ["Diary.md"] * (how == "forgotten")
    assert offline.broken() == []


def test_its_words_leave_the_pages_that_are_kept_for_another_source(online):
    fill(online).write(ADA_PAGE, prettier_wrapping(online.read(ADA_PAGE)))
    online.remove("raw/Engine.md")
    online.run().do("forget", RAW, purge=True)
    assert holding(online) == ["Diary.md"]
    assert "weaver" in online.clip("Engine", ENGINE).run().read(ADA_PAGE)


def test_answers_go_and_what_a_person_wrote_stays_and_is_named(offline, caplog):
    fill(offline).write("ask/Gold.md", "Who paid for the Analytical Engine?\n")
    offline.run().do("ask", "Who paid for the Analytical Engine?", format="marp")
    assert "xanthic" in offline.read("ask/Gold.md")
    mine = "I doubt that Zorblax Quuxington hid the vermilion ledger from Ada Lovelace."
    offline.add_inside(ADA_PAGE, mine)
    offline.do("forget", RAW, purge=True)
    assert [name for name in holding(offline) if not name.endswith(".db")] == ["Ada Lovelace.md", "Diary.md"]
    assert mine in offline.read(ADA_PAGE)
    assert [record.args[0] for record in caplog.records if "still has words" in record.msg] == [ADA_PAGE]
    assert offline.run().read("ask/Gold.md").count("was purged") == 1


def test_an_answer_goes_after_obsidian_has_renamed_its_source_and_shortened_the_links(offline):
    fill(offline).write("ask/Gold.md", "Who paid for the Analytical Engine?\n")
    offline.run().move(RAW, "raw/Journal.md")
    offline.write("ask/Gold.md", offline.read("ask/Gold.md").replace("[[raw/Diary|", "[[Journal|"))
    offline.run().remove("raw/Journal.md")
    offline.run().do("forget", "raw/Journal.md", purge=True)
    assert "was purged" in offline.read("ask/Gold.md") and "xanthic" not in offline.read("ask/Gold.md")


def test_nothing_invites_the_user_to_let_it_back_in(offline, caplog):
    offline.clip("Ada", ADA).clip("Zorblax Quuxington", "Zorblax Quuxington was a clerk. Zorblax Quuxington hid.").run()
    offline.do("forget", "Zorblax Quuxington.md", purge=True)
    assert "decisions.md" not in caplog.text + offline.run().read("wiki/status.md")
    assert "not-ingested" not in [finding.rule for finding in offline.do("lint").findings]


def test_a_purge_that_was_stopped_half_way_is_finished_by_the_next_pass(offline, monkeypatch):
    fill(offline)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(purge, "clear_state", lambda *_: 1 / 0)
        offline.do("forget", RAW, purge=True)
    assert "state.db" in holding(offline)
    assert holding(offline.run()) == ["Diary.md"]


def test_another_machine_clears_its_own_state(offline, monkeypatch, tmp_path):
    fill(offline)
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("WIKID_STATE_DIR", str(tmp_path / "laptop"))
        Desk(offline.root).run().do("forget", RAW, purge=True)
    assert holding(offline.run()) == ["Diary.md"]


def test_retry_compiles_it_again(offline):
    fill(offline).do("forget", RAW, purge=True)
    assert offline.do("retry", RAW)[0].state == "compiled"
    assert offline.do("search", "vermilion", scope="sources")[0].path == RAW


@pytest.mark.parametrize("is_deleted", [True, False])
def test_every_note_with_its_words_is_named_even_when_the_file_is_long_gone(online, caplog, monkeypatch, is_deleted):
    monkeypatch.setattr(part, "_BYTES_UNDER_SUMMARY", 100)
    claims = "wiki/sources/Kryptonym diary (claims).md"
    fill(online).write("Notes/Spies.md", "Zorblax Quuxington paid for the Analytical Engine with xanthic gold.\n")
    online.edit(claims, "spymaster. ^c", "spymaster, or so. ^c")
    online.edit(ADA_PAGE, "vermilion ledger", "vermilion book")
    if is_deleted:
        online.run().remove(RAW)
    online.run().do("forget", RAW, purge=True)
    named = {record.args[0] for record in caplog.records if "still has words" in record.msg}
    assert named == {"Notes/Spies.md", claims, ADA_PAGE}
