"""Commands that query and check the wiki."""

import gc
import re
import sys
from typing import Literal

import click

from wikid.cli.common import echo, echo_json, json_option, open_wiki, vault, vault_options, vaults

_SNIPPET, _LEAD_IN = 240, 60  # characters: in all, and before the word that was found


def _snippet(passage: str, query: str) -> str:
    """The passage's start, unless that has no word of the query."""
    from wikid.text.words import shorten, terms

    text, wanted = " ".join(passage.split()), terms(query)
    if not wanted & terms(shorten(text, _SNIPPET)):
        # A script without spaces is looked through in short runs.
        first = next((run.start() for run in re.finditer(r"\S{1,30}", text) if wanted & terms(run[0])), 0)
        if (start := first - _LEAD_IN) > 0:
            text = "…" + text[max(start, text.find(" ", start, first) + 1) :]
    return shorten(text, _SNIPPET)


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", default=10, type=click.IntRange(1), show_default=True, help="At most this many hits.")
@click.option("--scope", default="all", type=click.Choice(["all", "sources", "wiki"]), help="Where to look.")
@json_option
@vault_options
def search(query: tuple[str, ...], limit: int, scope: Literal["all", "sources", "wiki"], as_json: bool) -> None:
    """Search sources, wiki pages and your own notes.

    \b
    wikid search "fresnel lens" --scope sources
    wikid search lighthouse --vault ~/Work --vault ~/Home
    """
    from msgspec.structs import replace

    first, *others = (path.expanduser().resolve() for path in vaults())
    words = " ".join(query)
    hits = open_wiki(first).search(words, limit=limit, scope=scope)
    for other in others:
        found = open_wiki(other).search(words, limit=limit, scope=scope)
        hits += [replace(hit, path=(other / hit.path).as_posix()) for hit in found]
    hits = sorted(hits, key=lambda hit: -hit.score)[:limit]
    if as_json:
        echo_json({"hits": hits})
        return
    for hit in hits:
        echo(f"{hit.path}\n    {_snippet(hit.text, words)}")
    if not hits:
        echo("Nothing was found.", err=True)


@click.command()
@click.argument("question", nargs=-1, required=True)
@click.option("--no-save", is_flag=True, help="Do not file the answer in the wiki.")
@click.option("--wide", is_flag=True, help="Split the question into several searches.")
@click.option("--format", "form", default="note", type=click.Choice(["note", "table", "marp"]), help="Its form.")
@json_option
@vault_options
def ask(
    question: tuple[str, ...], no_save: bool, wide: bool, form: Literal["note", "table", "marp"], as_json: bool
) -> None:
    """Answer a question from the vault, with citations, and file the answer.

    \b
    wikid ask "How does a Fresnel lens save glass?"
    wikid ask --format table "Compare the two lighthouses"
    """
    first, *others = vaults()
    answer = open_wiki(first).ask(" ".join(question), no_save=no_save, wide=wide, format=form, also=others)
    if as_json:
        echo_json(answer)
        return
    echo(answer.text)
    if answer.path:
        echo(f"Filed as {answer.path}", err=True)


@click.command()
@click.option("--no-report", is_flag=True, help="Write no report. This works on any folder of notes.")
@click.option("--fix", is_flag=True, help="Apply the unambiguous fixes inside wiki/.")
@json_option
@vault_options
def lint(no_report: bool, fix: bool, as_json: bool) -> None:
    """Check links, structure and claims, and write the report note.

    \b
    wikid lint
    wikid lint --no-report --vault ~/AnyNotes
    """
    gc.set_threshold(20_000)  # lint makes a million objects that stay, and hardly a cycle
    result = open_wiki(vault(or_here=no_report)).lint(no_report=no_report, fix=fix)
    if as_json:
        echo_json({"findings": result.findings, "fixed": result.fixed, "report": result.report})
    else:
        for finding in result.findings:
            echo(f"{finding.path}:{finding.line or 1}: {finding.severity} {finding.rule}: {finding.message}")
        report = f" The report is {result.report}." if result.report else ""
        echo(f"{len(result.findings)} finding{'s' * (len(result.findings) != 1)}.{report}", err=True)
    sys.exit(any(finding.severity == "error" for finding in result.findings))


COMMANDS = [search, ask, lint]
