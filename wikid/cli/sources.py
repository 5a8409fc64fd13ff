"""Commands that bring sources in, show what became of them, and take work back."""

import sys
from collections import Counter
from typing import TYPE_CHECKING, Literal

import click

from wikid.cli.common import echo, echo_json, json_option, open_wiki, vault_options

if TYPE_CHECKING:
    from wikid.passes.estimate import Estimate
    from wikid.passes.results import Added, Status

_BY_URGENCY = ("compiled", "duplicate", "indexed", "queued", "review", "held", "failed")
_PURGE_IS_FINAL = "A purge cannot be undone. It also clears all undo history, cached replies and dated lint reports."


def describe_estimate(estimate: "Estimate") -> str:
    count = f"{len(estimate.sources)} source{'s' * (len(estimate.sources) != 1)}"
    if not estimate.calls:
        return f"{count}, with no call to a model" if estimate.sources else "nothing"
    money = "" if estimate.cost is None else f", costing about {estimate.cost:.2f}"
    return f"{count}, about {estimate.calls} calls and {estimate.tokens:,} tokens{money}"


def _print_state(state: str, path: str, detail: str) -> None:
    echo(f"{state:<10} {path}" + (f"\n{'':<10} {detail}" if detail else ""))


def print_status(status: "Status", *, only_trouble: bool = False) -> None:
    """What needs the user comes last, where a long list leaves it on the screen."""
    for source in sorted(status.sources, key=lambda each: _BY_URGENCY.index(each.state)):
        if not only_trouble or source.state in ("failed", "held"):
            _print_state(source.state, source.path, source.detail)
    for page, cause in status.unwritten.items():
        _print_state("unwritten", page, cause)
    counts = Counter(source.state for source in status.sources)
    echo(
        ", ".join(f"{count} {state}" for state, count in counts.most_common())
        or ("No source files are here." if status.paused else "No sources yet.")
    )
    if (usage := status.usage).calls:
        money = "" if usage.cost is None else f", costing {usage.cost:.2f}"
        tokens = usage.prompt_tokens + usage.completion_tokens
        echo(f"Spent: {usage.calls} calls, {tokens:,} tokens ({usage.tokens_today:,} today){money}")
    if status.paused:
        echo(f"Paused: {status.paused}")


def _report(results: "list[Added]") -> None:
    for added in results:
        echo(f"{added.path}: {added.state}. {added.detail}".strip())
        for takeaway in added.takeaways:
            echo(f"  • {takeaway}")
        for page in added.pages:
            echo(f"  {'+' if page in added.created else '~'} {page}")
        for new, old in added.disputes:
            echo(f"  ! “{new}” disagrees with “{old}”")
    if any(added.state in ("failed", "queued") for added in results):
        sys.exit(1)


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path())
@click.option("--focus", default="", metavar="TEXT", help="What the model should give most attention to.")
@vault_options
def add(files: tuple[str, ...], focus: str) -> None:
    """Copy FILES into raw/, never over a file, and compile them. A web address is saved as a note or a PDF.

    \b
    wikid add https://example.org/article
    wikid add paper.pdf --focus "the method and its limits"
    """
    _report(open_wiki().add(*files, focus=focus))


@click.command()
@json_option
@vault_options
def status(as_json: bool) -> None:
    """Show each source's state, with cause and remedy, and what was spent."""
    found = open_wiki().status()
    (echo_json if as_json else print_status)(found)


@click.command()
@click.argument("page", required=False)
@json_option
@vault_options
def claims(page: str | None, as_json: bool) -> None:
    """List claims with their quotes: all, or those of one PAGE or source.

    \b
    wikid claims "Fresnel lens"
    """
    found = open_wiki().claims(page)
    if as_json:
        echo_json({"claims": found})
        return
    for claim in found:
        quotes = [f"    “{quote}”" for quote in claim.quotes if quote != claim.text]
        echo("\n".join([f"{claim.id}  {claim.text}", *quotes, f"    — {claim.source}"]))


@click.command("compile")
@click.argument("paths", nargs=-1)
@click.option("--yes", "-y", is_flag=True, help="Do not ask, in a terminal, before spending tokens.")
@click.option("--dry-run", is_flag=True, help="Only give the estimate.")
@vault_options
def compile_(paths: tuple[str, ...], yes: bool, dry_run: bool) -> None:
    """Compile sources that are only indexed, or whose reading, model, schema or language has changed.

    \b
    wikid compile --dry-run
    wikid compile raw/papers
    """
    wiki = open_wiki()
    estimate = wiki.estimate(*paths)
    echo(f"To compile: {describe_estimate(estimate)}", err=not dry_run)
    must_ask = estimate.calls and not yes and sys.stdin.isatty()
    if not dry_run and (not must_ask or click.confirm("Go ahead?", err=True)):
        _report(wiki.compile(*paths))


@click.command()
@click.argument("sources", nargs=-1)
@vault_options
def retry(sources: tuple[str, ...]) -> None:
    """Try failed and held SOURCES again. With none, try them all."""
    results = open_wiki().retry(*sources)
    if not results:
        echo("No source is failed or held.")
    _report(results)


@click.command()
@click.argument("source")
@click.option("--purge", is_flag=True, help="Also erase its words from the log, reports and caches, for good.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask, in a terminal, before purging.")
@vault_options
def forget(source: str, purge: bool, yes: bool) -> None:
    """Take SOURCE's claims out of every page, and ignore the file. The file itself stays.

    \b
    wikid forget "raw/Old article.md"
    wikid forget --purge "raw/Bank statement.pdf"
    """
    wiki = open_wiki()
    if purge and not yes and sys.stdin.isatty():
        click.confirm(f"{_PURGE_IS_FINAL} Go ahead?", err=True, abort=True)
    for path in wiki.forget(source, purge=purge):
        echo(f"{'Purged' if purge else 'Forgot'} {path}")
    if purge:
        echo(f"{_PURGE_IS_FINAL} The source's own file, your backups and the trash are yours to clear.")


@click.command()
@click.argument("absorbed")
@click.argument("kept")
@vault_options
def merge(absorbed: str, kept: str) -> None:
    """Send all that is said of the page ABSORBED to the page KEPT, now and in future.

    \b
    wikid merge "Big Blue" IBM
    """
    open_wiki().merge(absorbed, kept)
    echo(f"Merged {absorbed} into {kept}")


@click.command()
@click.argument("page")
@click.option(
    "--source", "sources", multiple=True, metavar="FILE", help="A source that means another thing. Repeatable."
)
@click.option("--section", default="", metavar="HEADING", help="The section that is to have its own page.")
@click.option("--name", default="", metavar="NAME", help="What the new page is called.")
@vault_options
def split(page: str, sources: tuple[str, ...], section: str, name: str) -> None:
    """Part two things that share PAGE, or give one of its sections a page of its own.

    With neither --source nor --section, the model tells the sources apart.

    \b
    wikid split Mercury --source raw/Thermometers.md --name "Mercury (element)"
    wikid split Lighthouse --section History
    """
    for path in open_wiki().split(page, *sources, section=section, name=name):
        echo(f"Split {path} from {page}")


@click.command()
@click.option("--batch", is_flag=True, help="Undo every operation of the latest pass or command.")
@vault_options
def undo(batch: bool) -> None:
    """Reverse the latest operation. What you wrote since then stays."""
    for operation in open_wiki().undo(batch=batch):
        echo(f"Undid {operation}")


@click.command()
@click.argument("source", required=False)
@click.option("--approve", "verdict", flag_value="approve", help="Add it to the wiki.")
@click.option("--reject", "verdict", flag_value="reject", help="Hold it until it changes.")
@click.option("--focus", default="", metavar="TEXT", help="Have it redone with this emphasis.")
@vault_options
def review(source: str | None, verdict: Literal["approve", "reject"] | None, focus: str) -> None:
    """List the sources that wait for review, or decide on SOURCE (by default, on all).

    \b
    wikid review
    wikid review raw/paper.pdf --approve
    """
    wiki = open_wiki()
    waiting = wiki.proposals()
    if verdict or focus:
        chosen = [source] if source else [proposal.path for proposal in waiting]
        _report([wiki.review(path, verdict or "redo", focus=focus) for path in chosen])
        return
    _report(waiting)
    echo("Decide with --approve, --reject or --focus TEXT." if waiting else "Nothing waits for review.", err=True)


COMMANDS = [add, status, claims, compile_, retry, forget, merge, split, undo, review]
