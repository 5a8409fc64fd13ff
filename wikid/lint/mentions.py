"""Where pages name other pages without linking to them.

This is the one check that needs every page's text, so what it saw is kept. A changed page is searched for every name,
and the others only for names that are new.
"""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from wikid.claims import split_qualifier
from wikid.lint.names import GENERIC, Names
from wikid.state.database import Database
from wikid.text.words import STOPWORDS, find_name, fold, has_cjk, terms, tokens
from wikid.vault import links
from wikid.vault.graph import LinkGraph
from wikid.vault.notes import Note

_CACHE = "lint mentions 1"
_FEW_NAMES = 20  # so few that looking for each is quicker than cutting a text into words
_REGION = re.compile(r"<!-- wikid:begin.*?(?:<!-- wikid:end -->|\Z)", re.DOTALL)
_NOT_PROSE = re.compile(
    r"\n[ >]*#+[ \t].*|\[[^\[\]\n]*\](?:\([^\n)]*\))?|://\S+|<[^<>\n]*>|%%(?s:.*?)%%|“[^“”\n]*”|#\S+"
    r"|\*(?<!\*\*)[^\s*][^*\n]{20,200}\*(?!\*)"  # a long run of italics is the title of a work
)
_JOINED = re.compile(r"[-/\\_@]|\.\w")  # a name that touches these is part of a path, a slug or a longer name
_TO_SPACES = str.maketrans(dict.fromkeys(string.punctuation + "\0", " "))

_Place = tuple[str, int, int, int]  # name, line, start, end


class Mention(NamedTuple):
    """The first place where the page at `path` names the page `target`, to which it has no link."""

    path: str
    target: str
    line: int
    start: int
    end: int


class _Seen(Struct):
    names: list[str] = []
    pages: dict[str, tuple[str, list[_Place]]] = {}  # the digest of each page, and the names in it


def find_mentions(
    db: Database,
    pages: dict[str, tuple[Note, str]],
    read: Callable[[str], str],
    names: Names,
    graph: LinkGraph,
) -> list[Mention]:
    """`pages` has each page's note and digest, and `read` gives its text."""
    owners = defaultdict(set)
    for path, (note, _) in pages.items():
        for name in _distinctive_names(note, names.of(path)):
            owners[name].add(path)
    found = []
    for path, places in _places(db, pages, read, owners).items():
        linked, reach = {path, *graph.outgoing[path]} if places else set(), 0
        # A longer name shields the names inside it.
        for name, line, start, end in sorted(places, key=lambda place: (place[2], -place[3], place[0])):
            if start >= reach and len(owners[name]) == 1 and (target := min(owners[name])) not in linked:
                linked.add(target)
                found.append(Mention(path, target, line, start, end))
            reach = max(reach, end)
    return found


def _distinctive_names(note: Note, names: tuple[str, ...]) -> Iterator[str]:
    # The first heading may spell out a file name that is a slug.
    if note.headings and names[0].islower():
        heading = split_qualifier(note.headings[0])[0]
        if terms(heading) >= terms(note.stem):
            names += (heading,)
    for name in names:
        if len(name) >= 3 and fold(name) not in GENERIC and fold(name) not in STOPWORDS and not name.isdigit():
            yield name


def _places(
    db: Database, pages: dict[str, tuple[Note, str]], read: Callable[[str], str], names: Collection[str]
) -> dict[str, list[_Place]]:
    seen = db.get(_CACHE, _Seen, _Seen())
    new_names = set(names).difference(seen.names)
    every, new = _Searcher(names), _Searcher(new_names)
    now = _Seen(sorted(names))
    for path, (note, current) in pages.items():
        digest, places = seen.pages.get(path, ("", []))
        if digest != current:
            places = every.search(note, read(path))
        else:
            places = [place for place in places if place[0] in names]
            if new_names:
                places += new.search(note, read(path))
        now.pages[path] = (current, places)
    if now != seen:
        db.put(_CACHE, now)
    return {path: places for path, (_, places) in now.pages.items()}


def _words(text: str) -> list[str]:
    return text.lower().translate(_TO_SPACES).split() if text.isascii() else tokens(text)


class _Searcher:
    """Looks for a name only in the texts that hold its rarest word."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = names

    @cached_property
    def _by_word(self) -> dict[str, list[str]]:
        words = {name: [word for word in _words(name) if len(word) > 1 or not has_cjk(word)] for name in self._names}
        counts = Counter(word for found in words.values() for word in found)
        by_word = defaultdict(list)
        for name, found in words.items():
            if found:
                rarest = min(found, key=lambda word: (counts[word], -len(word)))
                for ending in ("", "s", "es"):
                    by_word[rarest + ending].append(name)
        return by_word

    def search(self, note: Note, text: str) -> list[_Place]:
        if len(self._names) <= _FEW_NAMES and not any(name[1:] in text for name in self._names):
            return []
        prose, places = _prose(note, text), []
        for name in {name for word in self._by_word.keys() & _words(prose) for name in self._by_word[word]}:
            position = 0
            while match := find_name(name, prose, position):
                start, position = match.span()
                if not (_JOINED.match(prose, position) or (start and _JOINED.match(prose, start - 1))):
                    places.append((name, prose.count("\n", 0, start) + 1, start, position))
        return places


def _prose(note: Note, text: str) -> str:
    """The text in which a link could be added: no link, heading or quotation, and nothing that wikid writes."""
    visible = links.masked(text)
    spans = [(link.start, link.end) for link in note.links]
    if note.generated:
        spans = sorted([*spans, *(match.span() for match in _REGION.finditer(text))])
    parts, position = [], 0
    for start, end in spans:
        if end > position:
            parts += [visible[position:start], links.blank(visible[max(start, position) : end])]
            position = end
    prose = "".join(["\n", *parts, visible[position:]])
    return _NOT_PROSE.sub(lambda match: links.blank(match[0]), prose)[1:]
