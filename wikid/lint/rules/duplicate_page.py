"""Two pages about one thing.

Their names differ only by case, punctuation, a plural or a company suffix; or one is named by an alias of the other;
or their text is the same. Similar names (`Well 2`, `Well 3`) and names told apart by a qualifier are no duplicates.
A merge is offered where wikid wrote one of them. It keeps a person's page, or else the one with more backlinks.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from wikid.claims import split_qualifier
from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.lint.names import GENERIC
from wikid.text.words import fold

SEVERITY = "warning"
_MAX_NAMESAKES = 3  # more than this is a naming convention or a template
_MIN_CHARACTERS = 100


def check(context: LintContext) -> Iterator[Finding]:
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
                judged = other not in paths and context.notes[one].generated and context.notes[other].generated
                if one != other and not judged:
                    pairs.add(frozenset((one, other)))
    for pair in pairs:
        absorb, keep = sorted(pair, key=lambda path: _standing(context, path))
        yield Finding(absorb, 1, keep, context.labels("lint_duplicate_page", page=keep), keep)


def _standing(context: LintContext, path: str) -> tuple[bool, int, int, str]:
    note = context.notes[path]
    return not note.generated, context.graph.backlinks(path), note.length, path
