"""The rules, and the ways of switching them off.

A rule is a module of `rules/`: its docstring explains it, `SEVERITY` weighs it and `check` yields its findings.
"""

import difflib
import importlib
import pkgutil
from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from wikid.config import VaultConfig
from wikid.errors import ConfigError
from wikid.lint import rules
from wikid.lint.context import LintContext
from wikid.lint.findings import Finding, Severity
from wikid.text import header
from wikid.walk import within

PROPERTY = "lint_disable"
_EVERY_RULE = "all"
_ORDER = ("error", "warning", "info")


class Rule(NamedTuple):
    name: str
    severity: Severity
    explanation: str
    check: Callable[[LintContext], Iterable[Finding]]


def _load(module_name: str) -> Rule:
    module = importlib.import_module(f"{rules.__name__}.{module_name}")
    return Rule(module_name.replace("_", "-"), module.SEVERITY, module.__doc__ or "", module.check)


_LOADED = (_load(module.name) for module in pkgutil.iter_modules(rules.__path__))
RULES = {rule.name: rule for rule in sorted(_LOADED, key=lambda rule: (_ORDER.index(rule.severity), rule.name))}


def check_settings(config: VaultConfig) -> None:
    lint = config.settings.lint
    for key, names in (("lint.disable", lint.disable), *(("lint.folders", names) for names in lint.folders.values())):
        for name in names:
            if name not in RULES and name != _EVERY_RULE:
                nearest = difflib.get_close_matches(name, RULES, 1, 0)[0]
                raise ConfigError(
                    f"{config.config_file}: `{key}` names `{name}`, which is not a lint rule",
                    f"The nearest one is `{nearest}`.",
                )


def is_on(context: LintContext, rule: str, path: str) -> bool:
    lint, note = context.config.settings.lint, context.notes.get(path)
    off = {*lint.disable, *header.strings(note.properties.get(PROPERTY) if note else None)}
    for folder, names in lint.folders.items():
        if within(path, folder.strip("/")):
            off.update(names)
    return off.isdisjoint((rule, _EVERY_RULE))


def check(context: LintContext) -> list[Finding]:
    """What every rule finds where it is switched on, the gravest rule first."""
    check_settings(context.config)
    decisions = context.wiki.store.decided("ignore") if context.wiki else []
    ignored = {_spaced((*decision.about, "", "", "")[:3]) for decision in decisions}
    ignored_keys = {key for decision in decisions for key in decision.detail.findings}
    # Which of two twins is absorbed, and where a wanted page is first named, change as the wiki grows.
    ignored |= {(rule, target, path) for rule, path, target in ignored if rule == "duplicate-page"}
    unwanted = {target for rule, _, target in ignored if rule == "wanted-page"}
    findings = []
    for rule in RULES.values():
        if is_on(context, rule.name, ""):
            found = (finding for finding in rule.check(context) if is_on(context, rule.name, finding.path))
            for finding in sorted(found, key=lambda finding: (finding.path, finding.line, finding.target)):
                if rule.name == "wanted-page" and finding.target in unwanted:
                    continue
                if not ignored or _spaced((rule.name, finding.path, finding.target)) not in ignored:
                    findings.append(replace(finding, rule=rule.name, severity=rule.severity))
    return [each for each in findings if each.key not in ignored_keys] if ignored_keys else findings


def _spaced(parts: Iterable[str]) -> tuple[str, ...]:
    """As they read after a trip through a line of `decisions.md`."""
    return tuple(" ".join(part.split()) for part in parts)
