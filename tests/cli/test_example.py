"""`wikid init --example`, and the recorded replies that it plays."""

import json
import re
import shutil

import pytest
from click.testing import CliRunner
from desk import ADA, ADA_PAGE, Desk
from fake_compiler import HANDLERS
from scripted_model import ScriptedModel

from wikid import example
from wikid.actions import init
from wikid.cli import main
from wikid.config import Settings, VaultConfig
from wikid.llm import client
from wikid.llm.question import Question
from wikid.llm.recording import RecordingError, key_of

LIGHT = "wiki/entities/Skerry Point Light.md"
SOURCE = "wiki/sources/The Skerry Point Light (source).md"


def init_example(root):
    result = CliRunner().invoke(main, ["init", "--example", "--vault", str(root)], catch_exceptions=False)
    assert result.exit_code == 0
    return result.stderr


def test_the_recording_fits_whatever_the_wording_of_the_instructions(vault, monkeypatch):
    def reworded(task, system, prompt, schema=None):
        return Question(task, f"Take care. {system}", f"Read this first.\n{prompt}\nNow reply.", schema)

    monkeypatch.setattr(client, "Question", reworded)
    config = VaultConfig.load(vault)
    init.create_missing(config, example=True)
    example.write_pages(config)  # if it does not fit, the error says how to record it anew
    articles = [*vault.glob("wiki/entities/*.md"), *vault.glob("wiki/concepts/*.md")]
    assert len(articles) >= 3
    for page in articles:  # each opens with its own name, so none got another's text
        assert re.search(r"\*\*(.*?)\*\*", page.read_text(encoding="utf-8"))[1].casefold() in page.stem.casefold()


def test_the_example_is_written_says_that_it_is_recorded_and_goes_on_like_any_vault(tmp_path):
    root = tmp_path / "new vault"
    assert "written from a model's recorded replies" in init_example(root)
    assert VaultConfig.load(root).settings == Settings()
    assert {path.name for path in root.iterdir()} == {"raw", "ask", "wiki", "CLAUDE.md", "wikid.toml", example.ABOUT}
    assert list(tmp_path.glob("state/*/")) == [VaultConfig.load(root).state_dir]
    desk = Desk(root)
    article = desk.shown(LIGHT)
    assert "status: disputed" in article and "**Skerry Point Light**" in article and "°" in article
    assert all("1868" in desk.read(note) for note in (LIGHT, "wiki/reports/Lint report.md", "wiki/overview.md"))
    assert all("recorded" in desk.read(note) for note in (SOURCE, "wiki/status.md", example.ABOUT))
    assert (desk.broken(), desk.do("status").usage.calls) == ([], 0)

    desk.clip("Ada", ADA).run()
    assert "compiler: extractive" in desk.read(ADA_PAGE) and desk.shown(LIGHT) == article

    with ScriptedModel(HANDLERS) as model:
        desk = Desk(root, model).run()
        assert "compiler: extractive" not in desk.read(ADA_PAGE) and desk.shown(LIGHT) == article
        assert "Recompile 3 sources with the present model" in desk.read("wiki/status.md")


def test_a_recording_that_no_longer_fits_gives_quoted_pages_and_says_so(vault, tmp_path, monkeypatch):
    recording = json.loads(example.RECORDING.read_bytes())
    del recording["replies"][next(key for key in recording["replies"] if key.startswith("relate"))]
    monkeypatch.setattr(example, "RECORDING", tmp_path / "replies.json")
    example.RECORDING.write_text(json.dumps(recording))
    assert "no reply to this `relate` question" in init_example(vault)
    page = (vault / LIGHT).read_text(encoding="utf-8")
    assert "compiler: extractive" in page and "Sources disagree" in page and "[[wiki/concepts/Fresnel lens|" in page
    assert not (vault / example.ABOUT).exists() and not list(vault.glob(".wikid*"))


def test_a_change_to_the_sources_needs_a_new_recording(vault, tmp_path, monkeypatch):
    monkeypatch.setattr(example, "TEMPLATES", shutil.copytree(init.TEMPLATES, tmp_path / "templates"))
    Desk(example.TEMPLATES).edit("example/The Skerry Point Light.md", "published: 2019", "published: 2020")
    with pytest.raises(RecordingError, match=r"sources have changed.*benchmarks/record_example\.py"):
        example.write_pages(VaultConfig.load(vault))


@pytest.mark.parametrize(
    ("path", "text", "suits"),
    [
        ("Welcome.md", "A note of mine.", True),
        ("raw/.DS_Store", "", True),
        ("wikid.toml", "[notify]\nenabled = false", True),
        ("wikid.toml", 'language = "it"', False),
        ("wikid.toml", 'mode = "review"', False),
        ("wikid.toml", '[model]\nname = "mine"', False),
        ("Clippings/Ada.md", ADA, False),
        ("raw/The Skerry Point Light.md", "My own account of it.", False),
        ("wiki/Mine.md", "A page of mine.", False),
    ],
)
def test_the_recording_is_only_for_the_vault_that_was_recorded(offline, path, text, suits):
    offline.write(path, text)
    config = VaultConfig.load(offline.root)
    init.create_missing(config, example=True)
    assert example.suits(config) == suits


@pytest.mark.parametrize(
    ("task", "old", "new", "is_the_same"),
    [
        ("compose", "An article on", "Write about", True),
        ("compose", "(said by Ada)", "(according to Ada)", True),
        ("compose", "1884", "1885", False),
        ("compose", "[2] It", "[3] It", False),
        ("compose", "under it: 1–2", "under it: 2", False),
        ("compose", "=== 1", "=== 2", False),
        ("relate", "a main subject of", "central to", True),
        ("relate", "- Varna", "- Burgas", False),
        ("check", "no such figure", "that figure is in no source", True),
        ("check", "dates from", "burnt in", False),
        ("check", "1883. [2]", "1883. [1]", False),
        ("some new task", "An article on", "Write about", False),
    ],
)
def test_a_reply_is_found_by_its_material_alone(task, old, new, is_the_same):
    prompt = (
        "[1] (said by Ada) The tower is tall.\n[2] It was built in 1884.\n"
        "=== 1: An article on Varna.\nClaims filed under it: 1–2\n"
        "- Varna (a main subject of 2 sources): 1–2\n"
        "1. It dates from 1883. [2] ! no such figure"
    )
    assert old in prompt
    one, other = (key_of(Question(task, "", each)) for each in (prompt, prompt.replace(old, new)))
    assert (one == other) == is_the_same
