"""Nothing that a user can type or set is undocumented."""

import re
from pathlib import Path

import click
import pytest

from wikid import Wiki
from wikid.cli import main
from wikid.config import VaultConfig, known_keys

ROOT = Path(__file__).parents[1]


def read(path):
    return (ROOT / path).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", main.commands)
def test_every_command_and_option_is_documented(name):
    (row,) = (line for line in read("docs/commands.md").split("\n") if re.match(rf"\|[^|]*`wikid {name}\b", line))
    options = {each.opts[0] for each in main.commands[name].params if isinstance(each, click.Option)}
    assert [option for option in options - {"--vault", "--config"} if f"`{option}" not in row] == []


def test_every_public_method_is_documented():
    methods = [name for name in vars(Wiki) if not name.startswith("_")]
    assert [name for name in methods if not re.search(rf"wiki\.{name}\(|`{name}`", read("docs/commands.md"))] == []


def test_every_setting_is_documented():
    keys = known_keys()
    leaves = [key for key in keys if not any(other.startswith(key + ".") for other in keys)]
    assert [key for key in leaves if f"`{key}`" not in read("docs/settings.md")] == []


def test_the_example_settings_are_what_init_writes_and_all_of_them_work(vault):
    example = read("config.example.toml")
    assert example == read("wikid/actions/templates/wikid.toml")
    (vault / "wikid.toml").write_text(re.sub(r"^# (?=\w+ = |\[)", "", example, flags=re.MULTILINE), encoding="utf-8")
    assert VaultConfig.load(vault).settings.model.tasks.compose


def test_ci_runs_the_readmes_test_command():
    assert re.search(r"## Test it\n\n```sh\n(.*)\n", read("README.md"))[1] in read(".ci/run")


def test_links_between_the_docs_lead_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"))
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            assert not anchor or f"# {anchor.replace('-', ' ')}\n" in read(target).lower(), (page, anchor)
