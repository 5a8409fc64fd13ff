"""Two pages about one thing.

Their names differ only by case, punctuation, a plural or a company suffix; or one is named by an alias of the other;
or their text is the same. Similar names (`Well 2`, `Well 3`) and names told apart by a qualifier are no duplicates.
A merge is offered where wikid wrote one of them. It keeps a person's page, or else the one with more backlinks.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from wikid.claims import split_qualifier
from wikid.lint.context import Survey
from wikid.lint.findings import Finding
from wikid.lint.names import GENERIC
from wikid.text.words import fold

SEVERITY = "warning"
_MAX_NAMESAKES = 3  # more than this is a naming convention or a template
_MIN_CHARACTERS = 100


def check(survey: Survey) -> Iterator[Finding]:
    named: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    aliased: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for path in survey.topics:
        titles = survey.names.titles[path]
        qualifier = fold(max(split_qualifier(title)[1] for title in titles))
        for name in survey.names.of(path):
            if (key := survey.names.key(name)) not in GENERIC:
                (named if name in titles else aliased)[key, qualifier].add(path)
        if survey.notes[path].length >= _MIN_CHARACTERS:
            named["", survey.digests[path]].add(path)
    pairs = set()
    for identity, paths in named.items():
        group = paths | aliased.get(identity, set())
        if 1 < len(group) <= _MAX_NAMESAKES:
            for one, other in product(paths, group):
                # Among its own pages, wikid has already judged whether an alias means the same thing.
                judged = other not in paths and survey.notes[one].generated and survey.notes[other].generated
                if one != other and not judged:
                    pairs.add(frozenset((one, other)))
    for pair in pairs:
        absorb, keep = sorted(pair, key=lambda path: _standing(survey, path))
        yield Finding(absorb, 1, keep, survey.labels("lint_duplicate_page", page=keep), keep)


def _standing(survey: Survey, path: str) -> tuple[bool, int, int, str]:
    note = survey.notes[path]
    return not note.generated, survey.graph.backlinks(path), note.length, path
