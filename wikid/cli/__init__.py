"""The `wikid` command. Each command imports what it needs, so that `--help` and the idle daemon stay light."""

import click

from wikid import __version__
from wikid.cli import asking, running, sources, starting, trusting
from wikid.cli.common import Group, vault_options


@click.group(cls=Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="wikid")
@vault_options
def main() -> None:
    """Compile the clips in an Obsidian vault into a cited, linked wiki.

    \b
    Try it, with no key:  wikid init --example --vault Demo
    On your own vault:    wikid run --vault ~/Notes
    Keep it running:      wikid service install --vault ~/Notes
    Shell completion:     eval "$(_WIKID_COMPLETE=bash_source wikid)"

    Exit status: 0 done, 1 lint errors or sources left failed or queued, 2 cannot run.
    """


main.add_section("Set up and run", [*starting.COMMANDS, *running.COMMANDS, *trusting.COMMANDS])
main.add_section("Search, ask and check", asking.COMMANDS)
main.add_section("Sources and pages", sources.COMMANDS)
