"""What can be done about a finding, or about all of one kind. The report has a box for each, and an agent a name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from wikid.digests import digest
from wikid.lint import edits
from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.pages import citations
from wikid.pages.managed_note import Action
from wikid.text.words import shorten
from wikid.vault import markup

ALL = "all"  # the verb of an action on a whole kind, which the rule and the choice's name follow
_MAX_TARGETS = 5
_MAX_FOLDERS = 4
_FOR_MANY_PAGES = ("create", "remove")


class Choice(NamedTuple):
    name: str  # a verb, then perhaps a colon and a detail
    words: str  # Markdown
    action: Action


def fix_action(finding: Finding) -> Action:
    """It names what the report offered, so a tick does nothing once lint would offer something else."""
    return ("fix", finding.key, digest(finding.other, finding.message, length=6))


def pointing(context: LintContext, finding: Finding, file: str) -> Choice:
    words = context.labels("lint_do_point", file=markup.code_span(file))
    return Choice(f"point:{file}", words, ("point", finding.key, file))


def for_one(context: LintContext, finding: Finding) -> Iterator[Choice]:
    labels = context.labels
    yield from _mends(context, finding)
    # A merge moves claims. It cannot move what a person wrote.
    if finding.rule == "duplicate-page" and context.is_wikids(finding.path):
        words = labels("lint_do_merge", page=markup.code_span(finding.other))
        yield Choice("merge", words, ("merge", finding.path, finding.other))
    yield from (_offered(context, action) for action in finding.offers)
    if _leads_nowhere(finding) and edits.unlinked(context, finding):
        yield Choice("unlink", labels("lint_do_unlink"), ("unlink", finding.key))
    if finding.claims and context.wiki:
        for right, wrong in (finding.claims, finding.claims[::-1]):
            if cited := context.wiki.store.claim(right):
                claim = f"{markup.text(shorten(cited.claim.statement, 140))} ({citations.link(cited)})"
                yield Choice(f"settle:{right}", labels("lint_do_settle", claim=claim), ("settle", right, wrong))
        yield Choice("compatible", labels("lint_do_compatible"), ("compatible", *finding.claims))
    else:
        yield Choice("ignore", labels("lint_do_ignore"), ("ignore", finding.rule, finding.path, finding.target))


def _offered(context: LintContext, action: Action) -> Choice:
    verb, name, details = action[0], "".join(action[2:3]), action[3:]
    words = context.labels(f"lint_do_{verb}", name=markup.code_span(name), n=len(details))
    if verb == "write" and (sources := details[1:]):
        files = ", ".join(map(markup.code_span, sources))
        words = context.labels("lint_do_write_after", name=markup.code_span(name), files=files)
    return Choice(f"{verb}:{name}" if verb in ("split", "section") else verb, words, action)


def _mends(context: LintContext, finding: Finding) -> Iterator[Choice]:
    others = [file for file in finding.candidates if not (finding.fix and file == finding.other)]
    if finding.fix:
        # The finding has just named a broken link's new target, so a label that it gains is all that is left to show.
        text = finding.fix.text.rpartition("|")[2] if finding.rule == "broken-link" else finding.fix.text
        words = context.labels("lint_do_fix", text=markup.code_span(shorten(unquote(text), 90)))
        yield Choice("fix", pointing(context, finding, finding.other).words if others else words, fix_action(finding))
    for file in others[:_MAX_TARGETS]:
        if edits.pointed_at(context, finding, file):
            yield pointing(context, finding, file)


def _leads_nowhere(finding: Finding) -> bool:
    return finding.rule == "broken-link" and not (finding.fix and finding.fix.safe)


def for_all(context: LintContext, rule: str, findings: Iterable[Finding]) -> Iterator[Choice]:
    """The choices that several of a rule's findings share."""
    shared = {name: actions for name, actions in members(context, findings).items() if len(actions) > 1}
    for verb in ("fix", "point", "unlink", *_FOR_MANY_PAGES, "ignore"):
        sizes = {name: len(shared[name]) for name in sorted(shared) if name.partition(":")[0] == verb}
        worthwhile = (name for name in sizes if not _has_an_equal_within(name, sizes))
        for name in sorted(worthwhile, key=lambda name: -sizes[name])[:_MAX_FOLDERS]:
            folder = name.partition(":")[2]
            label = f"lint_all_{verb}_in" if folder else f"lint_all_{verb}"
            if (rule, verb) == ("ambiguous-link", "fix"):
                label = "lint_all_as_now"
            words = context.labels(label, n=len(shared[name]), folder=markup.code_span(folder))
            yield Choice(name, words, (ALL, rule, name))


def _has_an_equal_within(name: str, sizes: dict[str, int]) -> bool:
    """A folder within this one that would do as much says more."""
    return any(other != name and other.startswith(name) and size >= sizes[name] for other, size in sizes.items())


def members(context: LintContext, findings: Iterable[Finding]) -> dict[str, dict[Action, Finding]]:
    """By the name of a choice for a whole kind, what it would do to each finding."""
    found: defaultdict[str, dict[Action, Finding]] = defaultdict(dict)
    for finding in findings:
        for name, action in _shared_choices(context, finding):
            found[name][action] = finding
    return dict(found)


def _shared_choices(context: LintContext, finding: Finding) -> Iterator[tuple[str, Action]]:
    """A guess at a misspelt link, a merge, a split and a dispute each need a look of their own."""
    if finding.fix and finding.rule != "broken-link":
        yield "fix", fix_action(finding)
    within: defaultdict[str, list[str]] = defaultdict(list)
    for file in finding.candidates:
        for folder in PurePosixPath(file).parents[:-1]:
            within[f"{folder}/"].append(file)
    for name, (file, *others) in within.items():
        if not others and edits.pointed_at(context, finding, file):
            yield f"point:{name}", ("point", finding.key, file)
    if (
        _leads_nowhere(finding)
        and not (finding.other or finding.candidates or finding.offers)
        and edits.unlinked(context, finding)
    ):
        yield "unlink", ("unlink", finding.key)
        if finding.cause:
            yield f"unlink:{finding.cause}/", ("unlink", finding.key)
    yield from ((action[0], action) for action in finding.offers if action[0] in _FOR_MANY_PAGES)
    if not finding.claims:
        yield "ignore", ("ignore", finding.rule, finding.path, finding.target)
