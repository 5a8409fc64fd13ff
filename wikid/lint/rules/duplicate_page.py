"""Two pages about one thing.

Their names differ only by case, punctuation, a plural or a company suffix; or one is named by an alias of the other;
or their text is the same. Similar names (`Well 2`, `Well 3`) and names told apart by a qualifier are no duplicates.
Of wikid's own pages, it also finds a surname, a name after a title, a shortened name or an acronym beside the full
name, where their sources bear that out. The review may find more.
A merge is offered where wikid wrote one of them. It keeps a person's page, the full name, or the most linked.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from wikid.claims import split_qualifier
from wikid.lint import twins
from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.lint.names import GENERIC
from wikid.text.words import fold

SEVERITY = "warning"
_MAX_NAMESAKES = 3  # more than this is a naming convention or a template
_MIN_CHARACTERS = 100


def check(context: LintContext) -> Iterator[Finding]:
    ordered = {}
    for pair in _alike(context) | _reviewed(context):
        ordered[pair] = sorted(pair, key=lambda path: _standing(context, path))
    for one, other in twins.find([page for path, page in context.subject_pages.items() if path not in context.junk]):
        ordered.setdefault(frozenset((one.path, other.path)), [one.path, other.path])
    for absorb, keep in ordered.values():
        yield Finding(absorb, 1, keep, context.labels("lint_duplicate_page", page=keep), keep)


def _reviewed(context: LintContext) -> set[frozenset[str]]:
    store = context.wiki.store if context.wiki else None
    parted = {frozenset(map(store.page_titled, each.about)) for each in store.decided("split")} if store else set()
    found = (each for each in context.verdicts("twin") if each.other in context.topic_set)
    return {pair for each in found if (pair := frozenset((each.path, each.other))) not in parted}


def _alike(context: LintContext) -> set[frozenset[str]]:
    named: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    aliased: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for path in context.topics:
        titles = context.names.titles[path]
        qualifier = fold(max(split_qualifier(title)[1] for title in titles))
        for name in context.names.of(path):
            if (key := context.names.key(name)) not in GENERIC:
                (named if name in titles else aliased)[key, qualifier].add(path)
        if context.notes[path].length >= _MIN_CHARACTERS:
            named["", context.digests[path]].add(path)
    pairs = set()
    for identity, paths in named.items():
        group = paths | aliased.get(identity, set())
        if 1 < len(group) <= _MAX_NAMESAKES:
            for one, other in product(paths, group):
                # Among its own pages, wikid has already judged whether an alias means the same thing.
                judged = other not in paths and context.is_wikids(one) and context.is_wikids(other)
                if one != other and not judged:
                    pairs.add(frozenset((one, other)))
    return pairs


def _standing(context: LintContext, path: str) -> tuple[bool, int, int, str]:
    return not context.is_wikids(path), context.graph.backlinks(path), context.notes[path].length, path
