"""`wikid init`."""

import shlex
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wikid.cli.common import config_file, echo, open_wiki, vault, vault_options
from wikid.cli.trusting import show_command
from wikid.errors import ConfigError

if TYPE_CHECKING:
    from wikid.config import VaultConfig
    from wikid.llm.providers import Table

_PROVIDERS = (
    "openai, anthropic, gemini, groq, mistral, azure, openrouter, deepseek; ollama, lmstudio, llamacpp, vllm; "
    "claude-code, codex, gemini-cli; or none."
)


def in_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


@click.command()
@click.option("--provider", default="", help=_PROVIDERS)
@click.option("--base-url", default="", help="Any OpenAI-compatible endpoint.")
@click.option("--command", default="", help="Any program that reads a prompt on stdin and replies on stdout.")
@click.option("--model", default="", help="The model's name. Without one, pages quote key sentences.")
@click.option("--language", default="", help="Of generated text and labels, such as en, zh, it or pt.")
@click.option("--example", is_flag=True, help="Add three example sources, and write their pages from recorded replies.")
@vault_options
def init(provider: str, base_url: str, command: str, model: str, language: str, example: bool) -> None:
    """Create what a vault is missing, and overwrite nothing.

    In a terminal, it offers the models that it finds: a key in the environment, Ollama, LM Studio, or a known command.

    \b
    wikid init --vault ~/Notes
    wikid init --vault ~/Notes --provider ollama --model qwen3:8b
    wikid init --vault ~/Notes --provider claude-code
    """
    from wikid.actions.init import table_text
    from wikid.cli import connecting
    from wikid.config import VaultConfig
    from wikid.llm import providers

    table = providers.table_for(provider, base_url, model, command)
    is_whole = "name" in table or "command" in table
    if table and not is_whole and not in_a_terminal():
        raise ConfigError("No model was named", "Add --model, with the name that your provider lists.")
    config, is_new = _create(table if is_whole else {}, language, example)
    is_added = False
    if config.settings.model is None and in_a_terminal():
        if table:
            is_added = connecting.connect(config, providers.known_as(provider), table)
        elif not (example or providers.means_no_model(provider)):
            is_added = connecting.offer_what_is_found(config)
    elif table and is_new:
        echo("`wikid doctor` checks the model with one small call.", err=True)
    if not is_new and (language or (table and not is_added)):
        was_left = "exists" if is_added else "exists and was left as it is"
        echo(f"{config.config_file} {was_left}. Change the model or language there.", err=True)
        if is_whole and not is_added:
            echo(f"\n{table_text(table)}", err=True)
    if example:
        _compile_the_example(VaultConfig.load(config.root, config_file()))
    else:
        folders = " or ".join(f"{name}/" for name in config.source_folders)
        echo(f"Start `wikid run --vault {_quoted(config.root)}`, and clip something into {folders}.", err=True)


def _quoted(path: Path) -> str:
    return subprocess.list2cmdline([path]) if sys.platform == "win32" else shlex.quote(str(path))


def _compile_the_example(config: "VaultConfig") -> None:
    from wikid import example
    from wikid.llm.recording import RecordingError

    if example.suits(config):
        try:
            example.write_pages(config)
        except RecordingError as error:
            echo(f"{error.cause}, so the pages quote key sentences instead. Please report that.", err=True)
        else:
            echo("The pages were written from a model's recorded replies. No model was called.", err=True)
    elif config.settings.model is None and not (config.root / example.ABOUT).exists():
        echo("Recorded replies are played only in a new vault with the default settings, so none were.", err=True)
    open_wiki(config.root).run()
    start = f"“{example.ABOUT}”" if (config.root / example.ABOUT).exists() else "wiki/overview.md"
    echo(f"Open {config.root} as a vault in Obsidian, and start at {start}.", err=True)


def _create(table: "Table", language: str, example: bool) -> tuple["VaultConfig", bool]:
    """The vault, and whether its settings are new. Only a command that is written here is approved."""
    from wikid.actions.init import create_missing, settings_text, with_model
    from wikid.config import CONFIG_NAME, Settings, VaultConfig
    from wikid.llm import trust

    root, named_file = vault(or_here=True), config_file()
    file = (named_file or root / CONFIG_NAME).expanduser().resolve()
    is_new = not file.exists()
    if is_new:
        config = with_model(VaultConfig(root.expanduser().resolve(), file, Settings(), Settings().sources), table)
    else:
        config = VaultConfig.load(root, named_file)
    command = trust.resolved(config) if is_new and "command" in table else []
    for name in create_missing(config, settings_text(table, language), example=example):
        echo(f"created {name}")
    if command:
        trust.approval(config).give()
        echo("This command is approved on this machine. Others that sync the vault need `wikid trust`.", err=True)
        show_command(command)
    return config, is_new


COMMANDS = [init]
