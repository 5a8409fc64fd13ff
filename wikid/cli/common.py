"""What all commands share: finding the vault, reporting errors, and printing."""

import io
import logging
import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from wikid.errors import VaultError, WikidError

if TYPE_CHECKING:
    from wikid.config import VaultConfig
    from wikid.wiki import Wiki

_F = TypeVar("_F", bound=Callable[..., Any])
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


class Group(click.Group):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.sections: dict[str, Sequence[click.Command]] = {}

    def main(self, *args: Any, **kwargs: Any) -> Any:
        # A pipe on Windows has a legacy encoding, which lacks most of the letters that a name may have.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(*args, **kwargs)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """In sections, each command with the whole of its first sentence."""
        for title, commands in self.sections.items():
            with formatter.section(title):
                formatter.write_dl([(each.name or "", each.get_short_help_str(limit=200)) for each in commands])

    def add_section(self, title: str, commands: Sequence[click.Command]) -> None:
        self.sections[title] = commands
        for command in commands:
            self.add_command(command)

    def invoke(self, ctx: click.Context) -> Any:
        progress = logging.StreamHandler(sys.stderr)
        logger = logging.getLogger("wikid")
        logger.setLevel(logging.INFO)
        logger.addHandler(progress)
        ctx.meta["progress"] = progress
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except WikidError as error:
            echo(f"wikid: {error}", err=True)
        except OSError as error:
            echo(f"wikid: {error}. Check that it exists, that you may use it, and that its disk has room.", err=True)
        finally:
            logger.removeHandler(progress)
        sys.exit(2)


def _remember(context: click.Context, parameter: click.Parameter, value: object) -> None:
    if value:
        context.meta[parameter.name or ""] = value


def vault_options(command: _F) -> _F:
    """They may come before or after the command's name."""
    shared: dict[str, Any] = {"type": click.Path(path_type=Path), "expose_value": False, "callback": _remember}
    where = "The vault. Default: WIKID_VAULT, else the nearest one upward from here."
    command = click.option("--config", metavar="FILE", help="Settings to use in place of wikid.toml.", **shared)(
        command
    )
    return click.option("--vault", metavar="PATH", multiple=True, help=where, **shared)(command)


def vaults(*, or_here: bool = False) -> list[Path]:
    from wikid.config import find_vault

    given = click.get_current_context().meta.get("vault") or filter(None, [os.environ.get("WIKID_VAULT")])
    found = list(map(Path, given)) or list(filter(None, [find_vault(Path.cwd()) or (Path.cwd() if or_here else None)]))
    if not found:
        raise VaultError("No vault was found here", "Give --vault PATH, or run `wikid init` in the vault's folder.")
    return found


def vault(*, or_here: bool = False) -> Path:
    first, *more = vaults(or_here=or_here)
    if more:
        raise click.UsageError("Only `search` and `ask` take --vault more than once.")
    return first


def config_file() -> Path | None:
    found: Path | None = click.get_current_context().meta.get("config")
    return found


def load_site(*, or_here: bool = False) -> "VaultConfig":
    from wikid.config import VaultConfig

    return VaultConfig.load(vault(or_here=or_here), config_file())


def open_wiki(path: Path | None = None) -> "Wiki":
    from wikid.wiki import Wiki

    return click.get_current_context().with_resource(Wiki(path or vault(), config_file()))


def echo(text: str = "", *, err: bool = False) -> None:
    """A source's text must not be able to drive the terminal."""
    click.echo(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text), err=err)


def echo_json(value: object) -> None:
    import msgspec

    click.echo(msgspec.json.format(msgspec.json.encode(value)))
