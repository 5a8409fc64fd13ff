"""The names that notes go by, and which note a name that leads nowhere may have meant."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from wikid.claims import split_qualifier
from wikid.text import languages
from wikid.text.words import fold, has_cjk, name_key, shorten, terms
from wikid.vault import markup
from wikid.vault.links import labels_only
from wikid.vault.notes import Note

# Files called this are named after their role in a folder, and have nothing else in common.
GENERIC = languages.words_of_all("generic_file_names")
_NUMBERS = re.compile(r"\d+")


def spelling(name: str) -> str:
    """The same for `Model Predictive Control` and `model-predictive-control`."""
    return " ".join(fold(name).replace("-", " ").replace("_", " ").split())


def display_name(note: Note) -> str:
    """A page whose file name is a slug has its real name in its first heading."""
    if note.headings and note.title.islower() and "title" not in note.properties:
        heading = markup.plain(labels_only(note.headings[0]))
        if terms(heading) & terms(note.stem) or has_cjk(heading):
            return shorten(heading, 60)
    return note.title


def nearest(name: str, choices: Sequence[str]) -> str | None:
    """The choice that the name is a slip of the keys away from. `Well 2` is no slip for `Well 3`."""
    if not choices:
        return None
    from rapidfuzz import distance, process

    slips = min(len(name) // 5, 2)
    close = process.extract(name, choices, scorer=distance.OSA.distance, score_cutoff=slips, limit=None)
    numbers = _NUMBERS.findall(name)
    return next((choice for choice, _, _ in close if _NUMBERS.findall(choice) == numbers), None)


class Names:
    def __init__(self, notes: Iterable[Note]) -> None:
        self.titles: dict[str, tuple[str, ...]] = {}  # its title and its file name, once if they are the same
        self.aliases: dict[str, list[str]] = {}
        self.key = cache(name_key)
        self._spelt: defaultdict[str, set[str]] = defaultdict(set)
        self._guesses: dict[str, list[str]] = {}
        for note in notes:
            self.titles[note.path] = tuple(dict.fromkeys((note.title, note.stem)))
            self.aliases[note.path] = note.aliases
            for name in self.of(note.path):
                self._spelt[spelling(name)].add(note.path)

    def of(self, path: str) -> tuple[str, ...]:
        return (*self.titles[path], *self.aliases[path])

    @cached_property
    def _keyed(self) -> dict[str, set[str]]:
        keyed = defaultdict(set)
        for path in self.titles:
            for name in self.of(path):
                if not split_qualifier(name)[1]:
                    keyed[self.key(name)].add(path)
        return keyed

    @cached_property
    def _by_numbers(self) -> dict[tuple[str, ...], list[str]]:
        groups = defaultdict(list)
        for name in sorted(self._spelt):
            groups[tuple(_NUMBERS.findall(name))].append(name)
        return groups

    def called(self, name: str) -> list[str]:
        """The notes with this name, title or alias."""
        return [] if spelling(name) in GENERIC else sorted(self._spelt.get(spelling(name), ()))

    def resembling(self, name: str) -> list[str]:
        """The notes whose name differs by a plural, an accent or a slip of the keys."""
        if name not in self._guesses:
            paths, spelt = self._keyed.get(self.key(name)), spelling(name)
            if not paths and (slip := nearest(spelt, self._by_numbers.get(tuple(_NUMBERS.findall(name)), ()))):
                paths = self._spelt[slip]
            self._guesses[name] = [] if spelt in GENERIC else sorted(paths or ())
        return self._guesses[name]
