"""Where pages name other pages without linking to them.

This is the one check that needs every page's text, so what it saw is kept. A changed page is searched for every name,
and the others only for names that are new.
"""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from itertools import filterfalse
from typing import NamedTuple

import msgspec

from wikid.claims import split_qualifier
from wikid.lint.names import GENERIC, Names
from wikid.state.database import Database
from wikid.text import header
from wikid.text.words import STOPWORDS, caseless, find_name, fold, has_cjk, terms, tokens
from wikid.vault import links
from wikid.vault.graph import LinkGraph
from wikid.vault.links import Link
from wikid.vault.notes import Note

_NAMES = "names looked for"
_FEW_NAMES = 20  # so few that looking for each is quicker than cutting a text into words
_REGION = re.compile(r"<!-- wikid:begin.*?(?:<!-- wikid:end -->|\Z)", re.DOTALL)
_NOT_PROSE = re.compile(
    r"\n[ >]*#+[ \t].*|\[[^\[\]\n]*\](?:\([^\n)]*\))?|://\S+|<[^<>\n]*>|%%(?s:.*?)%%|“[^“”\n]*”|#\S+"
    r"|\*(?<!\*\*)[^\s*][^*\n]{20,200}\*(?!\*)"  # a long run of italics is the title of a work
)
# The commonest of those, and of links. They are quick to find, and without them many pages have no name left.
_NEVER_PROSE = re.compile(r"\n#+ .*|\[\[[^\[\]\n]*\]\]")
_JOINED = re.compile(r"[-/\\_@]|\.\w")  # a name that touches these is part of a path, a slug or a longer name
_SEPARATORS = (string.punctuation + "\0").encode()
_TO_WORDS = bytes.maketrans(
    string.ascii_uppercase.encode() + _SEPARATORS, string.ascii_lowercase.encode() + b" " * len(_SEPARATORS)
)

_Place = tuple[str, int, int, int]  # name, line, start, end
_decode_places = msgspec.msgpack.Decoder(list[_Place]).decode


class Mention(NamedTuple):
    """The first place where the page at `path` names the page `target`, to which it has no link."""

    path: str
    target: str
    line: int
    start: int
    end: int


def find_mentions(
    db: Database,
    pages: dict[str, tuple[Note, str]],
    read: Callable[[str], str],
    links_in: Callable[[str], list[Link]],
    names: Names,
    graph: LinkGraph,
) -> list[Mention]:
    """`pages` has each page's note and digest, `read` gives its text, and `links_in` its links."""
    owners = defaultdict(set)
    for path, (note, _) in pages.items():
        for name in _distinctive_names(note, names.of(path)):
            owners[name].add(path)
    found = []
    for path, places in _places(db, pages, read, links_in, owners):
        linked, reach = {path, *graph.outgoing[path]} if places else set(), 0
        # A longer name shields the names inside it.
        for name, line, start, end in sorted(places, key=lambda place: (place[2], -place[3], place[0])):
            if start >= reach and len(owners[name]) == 1 and (target := min(owners[name])) not in linked:
                linked.add(target)
                found.append(Mention(path, target, line, start, end))
            reach = max(reach, end)
    return found


def forget(db: Database) -> None:
    """What was seen, which may name pages that are gone."""
    with db.transaction():
        db.run("DELETE FROM named_places")
        db.put(_NAMES, [])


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
    db: Database,
    pages: dict[str, tuple[Note, str]],
    read: Callable[[str], str],
    links_in: Callable[[str], list[Link]],
    names: Collection[str],
) -> Iterator[tuple[str, list[_Place]]]:
    """Page by page, since all the places in a large wiki would take 50 MB at once."""
    with db.transaction():
        old_names = db.get(_NAMES, set[str], set())
        seen = {path: (digest, blob) for path, digest, blob in db.run("SELECT * FROM named_places")}
    new_names = set(names) - old_names
    every, new = _Searcher(names, links_in), _Searcher(new_names, links_in)
    changed = []
    for path, (note, current) in pages.items():
        digest, known = seen.pop(path, ("", b""))
        if digest != current:
            places = every.search(note, read(path))
        else:
            places = [place for place in _decode_places(known) if place[0] in names]
            if new_names:
                places += new.search(note, read(path))
        if (current, blob := msgspec.msgpack.encode(places)) != (digest, known):
            changed.append((path, current, blob))
        yield path, places
    if changed or seen or old_names != set(names):
        with db.transaction():
            db.run_many("DELETE FROM named_places WHERE path = ?", ((path,) for path in seen))
            db.run_many("INSERT OR REPLACE INTO named_places VALUES (?, ?, ?)", changed)
            db.put(_NAMES, sorted(names))


def _words(text: str) -> set[bytes]:
    """Bytes are cut far more quickly, so only the pieces that are not ASCII are cut as text."""
    words = set(text.encode().translate(_TO_WORDS).split())
    if not text.isascii():
        others = [word for word in words if not word.isascii()]
        words.difference_update(others)
        words.update(word.encode() for word in tokens(b" ".join(others).decode()))
    return words


def _is_one_cjk_character(word: bytes) -> bool:
    return len(letters := word.decode()) == 1 and has_cjk(letters)


class _Sought(NamedTuple):
    name: str
    words: tuple[bytes, ...]  # all but one that ends it, which may be written in the plural


class _Searcher:
    """Looks for a name only in the texts that hold its rarest word, and then its others."""

    def __init__(self, names: Collection[str], links_in: Callable[[str], list[Link]]) -> None:
        self._names = names
        self._links_in = links_in

    @cached_property
    def _by_word(self) -> dict[bytes, list[_Sought]]:
        words = {name: list(filterfalse(_is_one_cjk_character, _words(name))) for name in self._names}
        counts = Counter(word for found in words.values() for word in found)
        by_word = defaultdict(list)
        for name, found in words.items():
            if found:
                rarest, spelt = min(found, key=lambda word: (counts[word], -len(word), word)), caseless(name).encode()
                sought = _Sought(name, tuple(filterfalse(spelt.endswith, found)))
                for ending in (b"", b"s", b"es") if spelt.endswith(rarest) else (b"",):
                    by_word[rarest + ending].append(sought)
        return by_word

    @cached_property
    def _keys(self) -> frozenset[bytes]:
        """Two sets meet by the hashes that they hold, which a dict's keys and a set do not."""
        return frozenset(self._by_word)

    def search(self, note: Note, text: str) -> list[_Place]:
        if len(self._names) <= _FEW_NAMES and not any(name[1:] in text for name in self._names):
            return []
        words = _words(_NEVER_PROSE.sub(" ", "\n" + header.split(text).body))
        likely = (each for word in words & self._keys for each in self._by_word[word])
        names = {name for name, others in likely if words.issuperset(others)}
        prose, places = _prose(note, text, self._links_in(note.path)) if names else "", []
        for name in names:
            position = 0
            while match := find_name(name, prose, position):
                start, position = match.span()
                if not (_JOINED.match(prose, position) or (start and _JOINED.match(prose, start - 1))):
                    places.append((name, prose.count("\n", 0, start) + 1, start, position))
        return places


def _prose(note: Note, text: str, own_links: list[Link]) -> str:
    """The text in which a link could be added: no link, heading or quotation, and nothing that wikid writes."""
    visible = links.masked(text)
    spans = [(link.start, link.end) for link in own_links]
    if note.generated:
        spans = sorted([*spans, *(match.span() for match in _REGION.finditer(text))])
    parts, position = [], 0
    for start, end in spans:
        if end > position:
            parts += [visible[position:start], links.blank(visible[max(start, position) : end])]
            position = end
    prose = "".join(["\n", *parts, visible[position:]])
    return _NOT_PROSE.sub(lambda match: links.blank(match[0]), prose)[1:]
