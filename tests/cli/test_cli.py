"""The commands, their JSON and their exit status."""

import json
import re
import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner
from desk import ADA, ADA_PAGE, ENGINE

from wikid import Wiki, WikidError
from wikid.cli import main
from wikid.config import VaultConfig


def wikid(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_init_takes_a_model_and_overwrites_nothing(vault):
    (vault / "AGENTS.md").write_text("Mine.")
    wikid("init", "--vault", vault, "--provider", "ollama", "--model", 'my "8b"', "--language", "it")
    assert "left as it is" in wikid("init", "--vault", vault, "--language", "pt").stderr
    settings = VaultConfig.load(vault).settings
    assert (settings.language, settings.model.name, settings.model.api_key_env) == ("it", 'my "8b"', "")
    assert settings.model.base_url == "http://127.0.0.1:11434/v1"
    assert (vault / "AGENTS.md").read_text() == "Mine." and not (vault / "CLAUDE.md").exists()


def test_run_sets_a_new_vault_up(tmp_path):
    assert wikid("run", "--once", "--vault", tmp_path / "new").exit_code == 0
    assert all((tmp_path / "new" / name).exists() for name in ("wikid.toml", "CLAUDE.md", "raw", "wiki/index.md"))


def test_add_never_copies_over_a_file_and_reports_what_it_did(offline, tmp_path):
    file = tmp_path / "Note.md"
    for text, name in ((ADA, "Note.md"), (ADA, "Note.md"), (ENGINE, "Note 1.md")):
        file.write_text(text)
        result = wikid("add", file, "--vault", offline.root)
        assert result.exit_code == 0 and result.stdout.startswith(f"raw/{name}: compiled")
        assert f"• {text.split('.')[0]}." in result.stdout and ADA_PAGE in result.stdout
    assert offline.read("raw/Note.md") == ADA and len(offline.states()) == 2


def test_json_has_the_promised_keys_and_the_vault_is_found_from_inside_it(offline, monkeypatch):
    offline.clip("Ada", "Ada Lovelace wrote a\\*b. " + ADA).run().write("wiki/Mine.md", "See [[Nowhere]].")
    monkeypatch.chdir(offline.root / "wiki")
    status = json.loads(wikid("status", "--json").stdout)
    assert status["sources"] == [{"path": "raw/Ada.md", "state": "compiled", "detail": ""}]
    assert status["usage"].items() >= {"calls": 0, "prompt_tokens": 0, "completion_tokens": 0}.items()
    claim = json.loads(wikid("claims", "ada lovelace", "--json").stdout)["claims"][0]
    assert (claim["text"], claim["source"], claim["pages"]) == ("Ada Lovelace wrote a*b.", "raw/Ada.md", [ADA_PAGE])
    hits = json.loads(wikid("search", "mathematician", "--scope", "sources", "--json").stdout)["hits"]
    assert [hit["path"] for hit in hits] == ["raw/Ada.md"]
    lint = wikid("lint", "--json", "--no-report")
    assert lint.exit_code == 1 and json.loads(lint.stdout)["findings"][0]["target"] == "Nowhere"


def test_search_takes_several_vaults(offline, tmp_path):
    (tmp_path / "other/raw").mkdir(parents=True)
    (tmp_path / "other/raw/Engine.md").write_text(ENGINE)
    result = wikid(
        "search", "Lovelace", "--json", "--vault", offline.clip("Ada", ADA).root, "--vault", tmp_path / "other"
    )
    assert {hit["path"] for hit in json.loads(result.stdout)["hits"]} == {
        "raw/Ada.md",
        f"{tmp_path}/other/raw/Engine.md",
    }


def test_a_dry_run_estimates_and_changes_nothing(online):
    before = online.clip("Ada", ADA).snapshot()
    assert re.match(
        r"Queued: 1 source, about 9 calls and [\d,]+ tokens", wikid("run", "--dry-run", "--vault", online.root).stdout
    )
    assert online.snapshot() == before and online.calls() == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["add", "nowhere.md"], "is not a file"),
        (["claims", "Ada Lovelance"], f"Did you mean {ADA_PAGE}?"),
        (["forget", "Adda"], "Did you mean raw/Ada.md?"),
        (["merge", "Ada Lovelace", "Ada (source)"], "not the page of a subject"),
        (["status", "--config", "nowhere.toml"], "no settings file"),
        (["init", "--provider", "ollama"], "Add --model"),
    ],
)
def test_what_cannot_run_exits_2_with_cause_and_remedy(offline, arguments, message):
    result = wikid(*arguments, "--vault", offline.clip("Ada", ADA).run().root)
    assert (result.exit_code, result.stdout) == (2, "") and message in result.stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[lint]\nstale_day = 3", "`lint.stale_day` is not a setting. The nearest known one is `lint.stale_days`"),
        ('[watch]\nmode = "auto"', "go above the first [table]"),
        ('mode = "automatic"', "Choose one of: auto, review, read-only"),
        ('[budget]\ndaily_tokens = "5"', "`budget.daily_tokens` has a wrong value"),
        ('sources = "raw"', "A list is written"),
        ('sources = ["."]', "compile its own output"),
        ('[lint]\nschedule = "weekly"', "not a cron schedule"),
        ('[model]\nbase_url = "http://127.0.0.1/v1"', "`model.name` is missing"),
        ('[types.person]\nfolder = "../x"', "cannot hold pages"),
        ("mode = auto", "line 1"),
        ("[budget]\n[git]\n[budget]\ndaily_tokens = 5", "has a [budget] heading already"),
    ],
)
def test_a_wrong_setting_is_named(vault, settings, message):
    (vault / "wikid.toml").write_text(settings)
    with pytest.raises(WikidError, match=re.escape(message)):
        Wiki(vault)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_as_notepad_saves_them(vault, encoding):
    (vault / "wikid.toml").write_bytes('sources = ["Références"]\r\n'.encode(encoding))
    assert VaultConfig.load(vault).source_folders == ("Références",)


def test_a_legacy_encoding_matters_only_in_a_value(vault):
    (vault / "wikid.toml").write_bytes('language = "pt"  # português'.encode("cp1252"))
    assert VaultConfig.load(vault).settings.language == "pt"
    (vault / "wikid.toml").write_bytes('sources = ["Références"]'.encode("cp1252"))
    with pytest.raises(WikidError, match="`sources` has letters that are not UTF-8"):
        VaultConfig.load(vault)


def test_starting_the_command_loads_no_heavy_module():
    probe = "import sys, wikid.cli; print({'wikid.wiki', 'openai', 'networkx', 'msgspec'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stdout == "set()\n"


def test_names_that_the_output_cannot_encode_are_escaped_and_files_stay_utf8(offline):
    offline.clip("灯台", "灯台は1884年に建てられた。").run()
    in_a_windows_pipe = CliRunner(charset="cp1252")

    def printed(*arguments):
        result = in_a_windows_pipe.invoke(main, [*arguments, "--vault", str(offline.root)], catch_exceptions=False)
        assert result.exit_code == 0
        return result.stdout_bytes

    for command in (["status"], ["claims"], ["search", "1884"], ["ask", "灯台"]):
        assert rb"raw/\u706f\u53f0.md" in printed(*command)
    assert json.loads(printed("status", "--json"))["sources"][0]["path"] == "raw/灯台.md"
    assert "[c-…]".encode() in printed("mcp", "--skill")


def test_help_gives_every_command_a_whole_sentence():
    shown = " ".join(wikid("--help").stdout.partition("Set up and run:")[2].split())
    assert "..." not in shown
    assert all(f"{name} {' '.join(each.help.split()[:3])}" in shown for name, each in main.commands.items())


def test_init_ends_with_a_command_that_works_from_here(tmp_path):
    said = wikid("init", "--vault", tmp_path / "My notes").stderr
    assert "raw/ or Clippings/" in said
    assert wikid(*shlex.split(re.findall("`wikid (run.*?)`", said)[0]), "--once").exit_code == 0


def test_status_ends_with_what_needs_the_user(online):
    online.model.handlers["compose"] = lambda _: "I cannot help with that."
    online.clip("A blank", " ", title="x").clip("Lovelace", ADA).run()
    lines = wikid("status", "--vault", online.root).stdout.splitlines()
    assert list(dict.fromkeys(line.split()[0] for line in lines[:-2] if line[0] != " ")) == [
        "compiled",
        "held",
        "unwritten",
    ]
    cause = online.do("status").unwritten[ADA_PAGE]
    assert cause and lines[lines.index(f"unwritten  {ADA_PAGE}") + 1].strip() == cause


def test_an_estimate_of_nothing_says_so(offline):
    offline.clip("Ada", ADA)
    assert "Queued: 1 source, with no call" in wikid("run", "--dry-run", "--vault", offline.root).stdout
    assert wikid("compile", "--dry-run", "--vault", offline.run().root).stdout == "To compile: nothing\n"


@pytest.mark.parametrize(
    ("filler", "word"), [("The tide came in again, ", "lantern "), ("潮水又一次涨了上来，", "灯塔")]
)
def test_a_hit_shows_the_word_that_was_found_and_where_it_is_cut(offline, filler, word):
    around = filler * (280 // len(filler))
    offline.write("Diary.md", f"{around}{word}{around}")
    path, snippet = wikid("search", word, "--vault", offline.root).stdout.splitlines()
    assert path == "Diary.md" and word in snippet and snippet.startswith("    …") and snippet.endswith("…")


def test_a_word_of_a_long_name_is_answered_with_the_name(offline):
    offline.clip("What the countess saw in the machine, and why it matters", ADA).run()
    result = wikid("forget", "Countess", "--vault", offline.root)
    assert result.exit_code == 2 and "Did you mean raw/What the countess saw" in result.stderr


def test_a_vault_is_found_by_wikids_status_note_but_not_by_anyone_elses(offline, monkeypatch):
    offline.clip("Ada", ADA).run().remove("wikid.toml")
    monkeypatch.chdir(offline.root / "raw")
    assert "1 compiled" in wikid("status").stdout
    offline.write("wiki/status.md", "All is well.")
    assert "No vault was found" in wikid("status").stderr
