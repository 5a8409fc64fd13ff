"""Commands that keep wikid running."""

import logging
import sys
from functools import partial

import click

from wikid.cli.common import echo, load_site, open_wiki, vault_options
from wikid.cli.sources import describe_estimate, print_status


@click.command()
@click.option("--once", is_flag=True, help="Do all that can be done now, then exit.")
@click.option("--dry-run", is_flag=True, help="Estimate what is waiting, and change nothing.")
@vault_options
def run(once: bool, dry_run: bool) -> None:
    """Watch the vault and keep its wiki. A new vault is set up first.

    \b
    wikid run --vault ~/Notes
    wikid run --once
    """
    from wikid.daemon.logbook import trim_startup_log

    trim_startup_log()
    config = load_site()
    if dry_run:
        wiki = open_wiki()
        echo(f"Queued: {describe_estimate(wiki.estimate(queued=True))}")
        echo(f"With all that waits for `wikid compile`: {describe_estimate(wiki.estimate())}")
        return
    # A vault that wikid has seen before is not made again: its drive may only be away.
    if not config.state_dir.exists() and not config.settings.why_read_only:
        config.root.mkdir(parents=True, exist_ok=True)
    if once:
        from wikid.daemon.notify import send

        status = open_wiki().run(partial(send, config))
        print_status(status, only_trouble=True)
        sys.exit(any(source.state in ("failed", "queued") for source in status.sources))
    from wikid.daemon.main import serve

    logging.getLogger("wikid").removeHandler(click.get_current_context().meta["progress"])
    sys.exit(serve(config))


@click.command()
@vault_options
def pause() -> None:
    """Stop compiling until `wikid resume`. Questions are still answered."""
    open_wiki().pause()
    echo("Paused.")


@click.command()
@vault_options
def resume() -> None:
    """Carry on compiling, after `wikid pause` or when wikid asks whether to."""
    open_wiki().resume()
    echo("Resumed.")


@click.command("take-over")
@vault_options
def take_over() -> None:
    """Write a synced or restored vault from this machine. The others then only read it."""
    config = load_site()
    if not config.config_file.exists():
        echo(
            f"There is no {config.config_file} here, so the defaults apply: no model, and the usual folders.", err=True
        )
    for path in open_wiki().take_over():
        echo(f"{path} is not on this machine. Its claims stay.")
    echo("This machine writes the vault now.")


@click.command()
@vault_options
def doctor() -> None:
    """Check the settings, vault access, watch limits, model and notifications."""
    from wikid.daemon.doctor import examine

    checks = examine(load_site())
    for check in checks:
        echo(f"{'ok  ' if check.ok else 'FAIL'}  {check.name}: {check.detail}")
    sys.exit(not all(check.ok for check in checks))


@click.command()
@click.argument("action", type=click.Choice(["install", "uninstall", "status", "logs"]))
@vault_options
def service(action: str) -> None:
    """Run wikid for this vault at login, under systemd or launchd.

    \b
    wikid service install --vault ~/Notes
    wikid service logs
    """
    from wikid.daemon import service as services

    echo(getattr(services, action)(load_site()))


@click.command()
@click.option("--skill", is_flag=True, help="Print the skill file that teaches an agent the tools, and exit.")
@vault_options
def mcp(skill: bool) -> None:
    """Serve the wiki to an MCP client over stdio.

    \b
    claude mcp add wikid -- wikid mcp --vault ~/Notes
    wikid mcp --skill > .claude/skills/wikid/SKILL.md
    """
    from wikid.mcp import guidance, server

    if skill:
        click.echo(guidance.skill().encode(), nl=False)  # a file, so UTF-8 whatever the locale
    else:
        server.serve(open_wiki())


COMMANDS = [run, service, doctor, pause, resume, mcp, take_over]
