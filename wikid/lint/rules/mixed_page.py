"""One page for several things that share a name.

Its sources write its one word out as different full names, or each means its own `Committee`; or the review found it
so. A split is offered for each thing but the main one, and removal where the name is only a part of others.
"""

from collections.abc import Iterator

from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.lint.subject_pages import SubjectPage

SEVERITY = "warning"
_MAX_OFFERS = 4


def check(context: LintContext) -> Iterator[Finding]:
    found = {}
    for verdict in context.verdicts("mixed"):
        offers = tuple(("split", verdict.path, *part) for part in verdict.parts[:_MAX_OFFERS])
        message = context.labels("lint_reviewed", reason=verdict.reason)
        found[verdict.path] = Finding(verdict.path, 1, "", message, offers=offers)
    for page in context.subject_pages.values():
        if page.is_one_capitalised_word and page.path not in found and (finding := _by_rule(context, page)):
            found[page.path] = finding
    yield from found.values()


def _by_rule(context: LintContext, page: SubjectPage) -> Finding | None:
    junk = context.junk.get(page.path)
    if junk not in (None, "generic") or len(page.source_ids) < 2:
        return None
    names = sorted(page.full_names, key=lambda name: (-len(page.full_names[name]), name))
    if len(names) > 1 and (junk or _is_short_for_others(page)):
        message = context.labels("lint_mixed_names", name=page.name, names=", ".join(names[: _MAX_OFFERS + 1]))
    elif junk:
        message = context.labels("lint_mixed_generic", name=page.name, n=len(page.source_ids))
    else:
        return None
    leaving = names[1 : _MAX_OFFERS + 1]
    splits = (("split", page.path, name, *sorted(page.full_names[name])) for name in leaving)
    return Finding(page.path, 1, "", message, offers=(*splits, ("remove", page.path)))


def _is_short_for_others(page: SubjectPage) -> bool:
    """A brand before a product's name makes no other product, so a name that is defined as it stands is whole."""
    written_out = sum(map(len, page.full_names.values()))
    return 2 * written_out >= len(page.source_ids) and not page.is_defined
