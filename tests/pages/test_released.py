"""What a released version stored opens whole and unchanged."""

import json
import shutil

import pytest
from crashing import ASIDE
from desk import ADA_PAGE
from freeze import RELEASED, contents

from wikid import Wiki
from wikid.config import VaultConfig
from wikid.pages.ledger import FORMAT


@pytest.fixture(params=sorted(folder.name for folder in RELEASED.iterdir() if folder.is_dir()))
def release(request, online):
    folder = RELEASED / request.param
    assert VaultConfig.load(folder / "vault").settings.model.name == "scripted"
    shutil.copytree(folder / "vault", online.root, dirs_exist_ok=True)
    online.configure()  # the model has another port today
    return folder


def restore_state(release, desk):
    shutil.copytree(release / "state", Wiki(desk.root)._config.state_dir, dirs_exist_ok=True)


def test_the_current_format_is_frozen():
    assert (RELEASED / str(FORMAT)).is_dir()


@pytest.mark.parametrize("with_state", [True, False])
def test_it_opens_with_no_change_and_no_call(release, online, with_state):
    if with_state:
        restore_state(release, online)
    before = online.snapshot(*ASIDE)
    assert online.run().snapshot(*ASIDE) == before
    assert contents(online) == json.loads((release / "contents.json").read_text(encoding="utf-8"))
    assert online.calls() == [] and online.broken() == []


def test_work_goes_on_from_it(release, online):
    restore_state(release, online)
    online.do("undo")
    assert online.states()["raw/Babbage.md"] == "held"
    page = online.clip("Byron", "Ada Lovelace was a daughter of Lord Byron.").run().shown(ADA_PAGE)
    assert "Lord Byron" in page and "A remark of my own." in page and "corresponded with" in page
    assert "inventor from London" not in "".join(online.texts())
