"""Lint for an agent: findings with named choices in place of boxes."""

from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import asdict

from wikid.errors import WikidError
from wikid.lint import Finding, actions, choices, edits, registry
from wikid.lint.choices import Choice
from wikid.lint.context import LintContext
from wikid.mcp import results
from wikid.pages.managed_note import Action
from wikid.vault import layout, links, markup
from wikid.walk import within

_WRITE_IN_THE_NOTE = (*actions.EDITS, "ask_again")


def of_rule(findings: Sequence[Finding], rule: str) -> list[Finding]:
    if rule and rule not in registry.RULES:
        raise WikidError(f"“{rule}” is not a lint rule", f"Choose one of: {', '.join(registry.RULES)}.")
    return [each for each in findings if rule in ("", each.rule)]


def within_reach(findings: Sequence[Finding]) -> list[Finding]:
    """The user's own notes, outside wiki/, are theirs to edit."""
    return [each for each in findings if within(each.path, layout.WIKI)]


def _for_one(context: LintContext, finding: Finding) -> list[Choice]:
    may_edit = within(finding.path, layout.WIKI)
    return [each for each in choices.for_one(context, finding) if may_edit or each.action[0] not in _WRITE_IN_THE_NOTE]


def _shown(choice: Choice) -> results.Choice:
    return results.Choice(choice.name, markup.plain(links.labels_only(choice.words)))


def listed(context: LintContext, finding: Finding) -> results.Listed:
    offered = list(map(_shown, _for_one(context, finding)))
    if finding.rule in edits.LINK_RULES and within_reach([finding]):
        offered.insert(-1, results.Choice("point:PATH", "Point it at a file that you find with `search` or `pages`"))
    link_text = next((link.label for link in edits.links_of(context, finding)), "")
    return results.Listed(**asdict(finding), id=finding.key, link_text=link_text, choices=tuple(offered))


def kinds(context: LintContext, findings: Sequence[Finding]) -> list[results.Kind]:
    by_rule = {rule: list(found) for rule, found in groupby(findings, key=lambda each: each.rule)}
    return [
        results.Kind(rule, len(found), list(map(_shown, choices.for_all(context, rule, within_reach(found)))))
        for rule, found in by_rule.items()
    ]


def chosen(context: LintContext, findings: Sequence[Finding], key: str, rule: str, name: str) -> Action:
    """For the finding with this key, or else for all of the rule."""
    if key:
        finding = next((each for each in findings if each.key == key), None)
        if finding is None:
            raise WikidError(f"There is no finding {key}", "It may be mended already. `lint` lists those that stand.")
        offered = _for_one(context, finding)
        if name.startswith("point:") and within_reach([finding]):
            return _pointing(context, finding, name.removeprefix("point:"))
    else:
        offered = list(choices.for_all(context, rule, within_reach(of_rule(findings, rule))))
    action = next((each.action for each in offered if each.name == name), None)
    if action is None:
        names = ", ".join(each.name for each in offered)
        remedy = f"Choose one of: {names}." if names else "Give the id of one `finding`."
        raise WikidError(f"“{name}” is not a choice for {key or rule}", remedy)
    return action


def _pointing(context: LintContext, finding: Finding, target: str) -> Action:
    """An agent may know of a target that lint did not think of."""
    file = target if target in context.catalog else context.catalog.resolver.resolve(target, "")
    if not file:
        raise WikidError(f"The vault has no file called “{target}”", "Use a path that `search` gave.")
    if not edits.pointed_at(context, finding, file):
        raise WikidError(f"This finding is no link that can be pointed at {file}", "Take one of its `choices`.")
    return choices.pointing(context, finding, file).action
