"""Nothing that a user can type or set is undocumented, and the manual's examples and links work."""

import json
import re
import shlex
import tomllib
from operator import attrgetter
from pathlib import Path

import click
import pytest

from wikid import Wiki
from wikid.cli import main
from wikid.config import ModelSettings, Settings, VaultConfig, known_keys, settings_from

ROOT = Path(__file__).parents[1]
PAGES = (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))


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


def test_the_defaults_in_the_manual_are_the_real_ones():
    defaults = Settings(model=ModelSettings())
    stated = re.findall(r"^\| `([\w.]+)` \| (?:`(.*?)`|(\d+)) \|", read("docs/settings.md"), flags=re.MULTILINE)
    assert len(stated) > 25
    for key, quoted, number in stated:
        real = attrgetter(key)(defaults)
        assert json.loads(quoted or number) == (list(real) if isinstance(real, tuple) else real), key


def examples_in(language):
    return [block for page in PAGES for block in re.findall(rf"(?s)```{language}\n(.*?)```", read(page))]


def test_every_example_of_settings_is_valid():
    examples = examples_in("toml")
    assert len(examples) > 10
    for example in examples:
        settings_from(Path("wikid.toml"), tomllib.loads(example))


def test_every_example_of_a_command_is_accepted():
    lines = re.findall(r"(?:^|bin/|&& |-- )wikid ([^#>&\n]*)", "".join(examples_in("sh")), flags=re.MULTILINE)
    assert len(lines) > 20
    for name, *arguments in map(shlex.split, lines):
        main.commands[name].make_context(name, arguments)


def test_the_example_settings_are_what_init_writes_and_all_of_them_work(vault):
    example = read("config.example.toml")
    assert example == read("wikid/actions/templates/wikid.toml")
    (vault / "wikid.toml").write_text(re.sub(r"^# (?=\w+ = |\[)", "", example, flags=re.MULTILINE), encoding="utf-8")
    assert VaultConfig.load(vault).settings.model.tasks.compose


def test_ci_runs_the_readmes_test_command():
    assert re.search(r"## Test it\n\n```sh\n(.*)\n", read("README.md"))[1] in read(".ci/run")


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", read(page).lower(), flags=re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_links_between_the_docs_lead_somewhere():
    for page in PAGES:
        prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"))
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            assert not anchor or anchor in anchors_in(target), (page, anchor)
