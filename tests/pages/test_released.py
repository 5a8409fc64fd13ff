"""What a released version stored opens whole."""

import json
import re
import shutil
import time

import pytest
from crashing import ASIDE
from desk import ADA_PAGE
from freeze import RELEASED, contents

from wikid import Wiki
from wikid.config import VaultConfig
from wikid.pages.ledger import FORMAT
from wikid.pages.managed_note import ManagedNote


@pytest.fixture(params=sorted(folder.name for folder in RELEASED.iterdir() if folder.is_dir()))
def release(request, online):
    folder = RELEASED / request.param
    assert VaultConfig.load(folder / "vault").settings.model.name == "scripted"
    shutil.copytree(folder / "vault", online.root, dirs_exist_ok=True)
    online.configure()  # the model has another port today
    return folder


def restore_state(release, desk):
    shutil.copytree(release / "state", Wiki(desk.root)._config.state_dir, dirs_exist_ok=True)
    # Or the weekly lint would fall due as the frozen state ages, and a model would write the topics that it finds.
    with Wiki(desk.root) as wiki:
        wiki._editor.store.db.put("last lint", time.time())


def test_the_current_format_is_frozen():
    assert (RELEASED / str(FORMAT)).is_dir()


@pytest.mark.parametrize("with_state", [True, False])
def test_it_opens_whole_with_no_call(release, online, with_state):
    if with_state:
        restore_state(release, online)
    before, theirs = online.snapshot(*ASIDE), written(online)
    expected = json.loads((release / "contents.json").read_text(encoding="utf-8"))
    assert contents(online) == expected
    after = online.run().snapshot(*ASIDE)
    assert contents(online) == expected and online.calls() == [] and online.broken() == []
    assert after.keys() == before.keys() and written(online) == theirs and block_ids(after) == block_ids(before)
    assert after["wiki/decisions.md"] == before["wiki/decisions.md"]
    assert (after == before) == (release.name == str(FORMAT))
    assert not any(b'"format":1' in content for content in after.values())
    assert "English mathematician, indeed" in online.shown(ADA_PAGE)
    online.drop_state()
    assert online.run().snapshot(*ASIDE) == after


def written(desk):
    notes = {path: ManagedNote(desk.read(path)) for path in desk.snapshot(*ASIDE)}
    return {path: note.written for path, note in notes.items() if note.ledger}


def block_ids(snapshot):
    return {(path, found) for path, content in snapshot.items() for found in re.findall(rb" \^c-\w+", content)}


def test_prose_of_format_1_is_rewritten_only_when_asked(online):
    shutil.copytree(RELEASED / "1" / "vault", online.root, dirs_exist_ok=True)
    online.configure()
    assert re.search(r"Rewrite \d pages .* [\d,]+ tokens", online.run().read("wiki/status.md"))
    online.tick("wiki/status.md", "Rewrite")
    assert "A remark of my own." in online.run().read(ADA_PAGE)
    assert {call.task for call in online.calls()} == {"check", "compose", "synthesise"}
    assert "Rewrite" not in online.read("wiki/status.md")


def test_work_goes_on_from_it(release, online):
    restore_state(release, online)
    online.do("undo")
    assert online.states()["raw/Babbage.md"] == "held"
    page = online.clip("Byron", "Ada Lovelace was a daughter of Lord Byron.").run().shown(ADA_PAGE)
    assert "Lord Byron" in page and "A remark of my own." in page and "corresponded with" in page
    assert "inventor from London" not in "".join(online.texts())
