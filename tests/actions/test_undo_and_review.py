"""Taking work back, approving it first, and not doing it at all."""

import socket
import subprocess

import pytest
from desk import ADA, ADA_PAGE, BABBAGE, ENGINE, ENGINE_PAGE

from wikid import WikidError

HOUSEKEEPING = ("raw", "wiki/log", "wiki/status", "wiki/decisions", "wiki/overview", "wiki/reports", "wiki/maps")
PROPOSAL = "wiki/review/Ada (review).md"


def test_undo_restores_the_pages_and_holds_the_source_until_it_changes(either):
    before = either.clip("Ada", ADA).run().snapshot(*HOUSEKEEPING)
    assert either.clip("Engine", ENGINE).run().do("undo") == ["ingest: Engine"]
    either.drop_state()
    assert either.run().snapshot(*HOUSEKEEPING) == before
    assert either.states()["raw/Engine.md"] == "held"
    assert either.clip("Engine", ENGINE + " It was never built.").run().states()["raw/Engine.md"] == "compiled"


def test_undo_keeps_what_was_written_since_and_retry_redoes_it(either):
    either.clip("Ada", ADA).run().clip("Engine", ENGINE).run()
    for page in (ADA_PAGE, ENGINE_PAGE, "wiki/sources/Engine (source).md"):
        either.add_inside(page, "Mine.")
    either.do("undo")
    assert " ".join(either.texts()) == ADA
    assert all("Mine." in either.read(page) and "weaver" not in either.read(page) for page in (ADA_PAGE, ENGINE_PAGE))
    either.do("retry")
    assert "weaver" in either.read(ADA_PAGE) and either.broken() == []


def test_undo_of_a_batch_an_edit_a_deletion_and_a_forget(offline):
    offline.clip("Ada", ADA).run().clip("Engine", ENGINE).clip("Babbage", BABBAGE).run()
    assert len(offline.do("undo", batch=True)) == 2
    for change in (
        lambda: offline.do("forget", "raw/Ada.md"),
        lambda: offline.clip("Ada", "Ada Lovelace liked horses.").run(),
        lambda: (offline.remove("raw/Ada.md"), offline.run()),
    ):
        change()
        assert " ".join(offline.texts()) != ADA
        offline.do("undo")
        assert " ".join(offline.run().texts()) == ADA
        offline.clip("Ada", ADA).do("retry", "raw/Ada.md")


def test_nothing_to_undo_is_said(offline):
    with pytest.raises(WikidError, match="nothing to undo"):
        offline.do("undo")


@pytest.fixture
def proposed(online):
    online.configure('mode = "review"')
    return online.clip("Ada", ADA).run()


def test_a_proposal_changes_no_page_until_it_is_approved_and_is_not_paid_for_twice(proposed):
    assert proposed.states() == {"raw/Ada.md": "review"} and proposed.subjects() == []
    assert "English mathematician" in proposed.read(PROPOSAL) and "New pages: Ada Lovelace" in proposed.read(PROPOSAL)
    proposed.drop_state()
    proposed.tick(PROPOSAL, "Approve")
    assert proposed.run().subjects() == ["Ada Lovelace"] and not proposed.exists(PROPOSAL)
    assert len(proposed.calls("extract")) == 1


def test_a_rejected_source_is_held(proposed):
    proposed.tick(PROPOSAL, "Reject")
    assert proposed.run().states() == {"raw/Ada.md": "held"} and not proposed.exists(PROPOSAL)


def test_a_written_focus_has_it_redone(proposed):
    proposed.add_inside(PROPOSAL, "her work with Babbage")
    proposed.tick(PROPOSAL, "Redo")
    assert proposed.run().states() == {"raw/Ada.md": "review"}
    assert "her work with Babbage" in proposed.calls("extract")[-1].system and "[x]" not in proposed.read(PROPOSAL)
    assert proposed.cli("review", "--approve").returncode == 0
    assert proposed.run().states() == {"raw/Ada.md": "compiled"} and len(proposed.calls("extract")) == 2


def test_a_stale_proposal_is_made_again(proposed):
    proposed.tick(PROPOSAL, "Approve")
    assert proposed.clip("Ada", "Ada Lovelace liked horses.").run().states() == {"raw/Ada.md": "review"}
    assert "horses" in proposed.read(PROPOSAL) and "[x]" not in proposed.read(PROPOSAL)


@pytest.mark.parametrize("setting", ['mode = "read-only"', 'writer = "another-machine"'])
def test_a_read_only_vault_keeps_every_byte(offline, setting):
    offline.clip("Ada", ADA).run().clip("Engine", ENGINE).configure(setting)
    before = offline.snapshot()
    assert offline.run().states() == {"raw/Ada.md": "compiled", "raw/Engine.md": "indexed"}
    assert offline.do("search", "punched")[0].path == "raw/Engine.md"
    assert offline.do("ask", "What did Ada Lovelace call the Analytical Engine?").path is None
    assert offline.do("lint").report is None
    for method, arguments in {
        "add": [offline.root / "wikid.toml"],
        "forget": ["Ada"],
        "undo": [],
        "compile": [],
    }.items():
        with pytest.raises(WikidError, match="read-only"):
            offline.do(method, *arguments)
    assert offline.snapshot() == before


def test_the_named_writer_writes(offline):
    offline.configure(f'writer = "{socket.gethostname().upper()}"')
    assert offline.clip("Ada", ADA).run().exists(ADA_PAGE)


def test_git_commits_hold_only_wikids_own_files(offline):
    def git(*arguments):
        return subprocess.run(
            ["git", "-C", offline.root, *arguments], capture_output=True, text=True, check=True
        ).stdout

    git("init")
    git("config", "user.name", "wikid")
    git("config", "user.email", "wikid@example.org")
    offline.configure("git = { commit = true }")
    offline.write("Diary.md", "Staged, and not wikid's.")
    git("add", "Diary.md")
    offline.clip("Ada", ADA).run()
    assert "wikid: ingest Ada" in git("log", "--format=%s")
    assert all(path.startswith("wiki/") for path in git("log", "--format=", "--name-only").split("\n") if path)
    assert git("status", "--short", "Diary.md", "wiki") == "A  Diary.md\n"
