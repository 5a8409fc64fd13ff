"""Which sources the owner's pages cite, however they do it, and which of those pages are a source's summary."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from pathlib import PurePosixPath
from typing import NamedTuple, Protocol
from urllib.parse import unquote, urlsplit

from wikid.pages.context import PageContext
from wikid.text import header
from wikid.text.addresses import address, addresses_in
from wikid.text.labels import catalogue
from wikid.text.words import fold
from wikid.vault import links
from wikid.vault.catalog import Catalog, legible
from wikid.vault.notes import Note
from wikid.vault.resolver import link_name
from wikid.walk import within

_OF_SUMMARIES = ("source", "sources", "summary", "summaries")  # a word in the name of a type or folder
_NAMING_SOURCES = ("source", "sources", "raw")  # properties in which a bare name is a file's
_A_FEW = 20
_HAS_A_SUFFIX = re.compile(r"\.\w{2,5}$")
_MAY_HOLD_A_PATH = re.compile(r"[\[/]|\.\w\w")
_LEADING_DOTS = re.compile(r"^(\.\.?/)+")
_SEPARATOR = re.compile(r"\s*[,;]\s*")
_ANCHOR_OR_LABEL = re.compile(r"[#|].*", re.DOTALL)
_WORD = re.compile(r"[^\W_]+")
_CODE_WITH_A_SLASH = re.compile(r"`([^`\n]*/[^`\n]+)`")
# As code, where it may have spaces, or bare.
_PATH_IN_TEXT = re.compile(r"`([^`\n]*/[^`\n]+)`|(?<![\w./:%-])((?:[\w.-]+/)+[\w.%-]*\w)", re.ASCII)


class Citable(Protocol):
    @property
    def path(self) -> str: ...

    @property
    def url(self) -> str: ...


class _Cited(NamedTuple):
    files: set[str]
    addresses: set[object]


@lru_cache(maxsize=256)
def is_of_summaries(name: str) -> bool:
    """Of a page type or a folder."""
    words = {fold(name), *re.split(r"[\W_]+", fold(name))}
    return not words.isdisjoint([*_OF_SUMMARIES, *map(fold, catalogue()["type_source"].values())])


def _values(value: object) -> list[str]:
    if isinstance(value, str):
        return header.strings(value)
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [text for item in items for text in _values(item)]


def _targets(name: str, value: object) -> Iterator[str]:
    """What a property may be naming. A bare word does so only under a name such as `sources`: a title is no path."""
    # Without quotation marks, YAML reads a link as a list in a list.
    is_a_link = isinstance(value, list) and any(isinstance(item, list) for item in value)
    is_a_name = is_a_link or fold(name) in _NAMING_SOURCES
    for text in _values(value):
        if not (is_a_name or _MAY_HOLD_A_PATH.search(text)):
            continue
        if "[" in text:
            yield from (link.target for link in links.scan(text) if link.target)
        for part in dict.fromkeys([text, *_SEPARATOR.split(text)]):
            if is_a_name or "/" in part or _HAS_A_SUFFIX.search(part):
                yield from dict.fromkeys([part, unquote(_ANCHOR_OR_LABEL.sub("", part)).replace("\\", "/")])


def _file(catalog: Catalog, target: str, note: Note, *, means_a_source: bool = False) -> str | None:
    """A source, or a repository's folder. A path may start at the note, the vault or the disk."""
    config = catalog.config
    if "/" in target:
        target = target.removeprefix(f"{config.root.as_posix()}/")
    if found := catalog.resolver.candidates(target, note.path):
        return next(filter(config.is_source, found if means_a_source else found[:1]), None)
    # Pages are often a folder deeper or shallower than their `../` says.
    path = _LEADING_DOTS.sub("", target).rstrip("/")
    if not config.is_source(path) or path in config.source_folders:
        return None
    return catalog.resolver.resolve(path, note.path) or path


def files_in_properties(catalog: Catalog, note: Note) -> set[str]:
    return _files_in(catalog, note, note.properties)


def _files_in(catalog: Catalog, note: Note, properties: header.Properties) -> set[str]:
    files = (
        _file(catalog, target, note, means_a_source=fold(name) in _NAMING_SOURCES)
        for name, value in properties.items()
        for target in _targets(name, value)
    )
    return set(filter(None, files))


def _in_properties(catalog: Catalog, note: Note, properties: header.Properties) -> _Cited:
    return _Cited(_files_in(catalog, note, properties), addresses_in(" ".join(_values(properties))))


def _in_body(catalog: Catalog, note: Note) -> _Cited:
    body = ""
    with suppress(OSError):
        body = header.split(legible(catalog.read(note.path) or "")).body
    linked = (catalog.resolver.resolve(link.target, note.path) for link in note.links)
    named = (_file(catalog, as_code or bare, note) for as_code, bare in _PATH_IN_TEXT.findall(body))
    return _Cited({path for path in (*linked, *named) if path and catalog.config.is_source(path)}, addresses_in(body))


def cited_before(context: PageContext) -> set[str]:
    """The short digests of the sources that the owner's pages cited before wikid could compile them."""
    return {each for decision in context.store.decided("adopted") for each in decision.detail.digests}


def _signs_of(source: Citable) -> Iterator[str]:
    """One word of its name and one of its host. However a page cites it, it has one of them."""
    names = [PurePosixPath(source.path).stem]
    with suppress(ValueError):
        names += [urlsplit(source.url).hostname or ""] if source.url else []
    for name in names:
        yield max(_WORD.findall(fold(name.removeprefix("www."))), key=len, default="")


def _citing_words(catalog: Catalog, path: str) -> str | None:
    """The words of all that may name a source: the page's own path, its properties, links, paths and addresses."""
    try:
        note, text = catalog.note(path), legible(catalog.read(path) or "")
    except OSError:
        return None
    named = [path, *_values(note.properties), *(link.target for link in note.links)] if note else []
    named += [*_CODE_WITH_A_SLASH.findall(text), *(word for word in text.split() if "/" in word)]
    written = " ".join(named)
    return " ".join(dict.fromkeys(_WORD.findall(fold(f"{written} {unquote(written)}"))))


class CitedSources:
    def __init__(self, context: PageContext, only: Sequence[Citable] = ()) -> None:
        """`only` are the sources that will be asked about. If they are few, most pages need not be read."""
        self._context = context
        self._catalog = context.catalog
        if 0 < len(only) <= _A_FEW:
            signs = {sign for source in only for sign in _signs_of(source)}
            pages = context.store.foreign_pages_with(signs, partial(_citing_words, context.catalog))
        else:
            pages = context.store.foreign_pages()
        self._notes = list(filter(None, map(context.catalog.note, pages)))

    @cached_property
    def _everything(self) -> _Cited:
        cited = _Cited(set(), set())
        for note in self._notes:
            for files, addresses in (
                _in_properties(self._catalog, note, note.properties),
                _in_body(self._catalog, note),
            ):
                cited.files.update(files)
                cited.addresses.update(addresses)
        # A repository is cited by any of its files.
        cited.files.update([str(folder) for path in cited.files for folder in PurePosixPath(path).parents])
        return cited

    def has(self, source: Citable) -> bool:
        return self.has_read(source) or (bool(source.url) and address(source.url) in self._everything.addresses)

    def has_read(self, source: Citable) -> bool:
        """For a new arrival. To clip what a page only links to is to ask to have it read."""
        return source.path in self._everything.files or self.summary_of(source) is not None

    def summary_of(self, source: Citable) -> str | None:
        return self._summaries.get(source.path) or (self._summaries.get(address(source.url)) if source.url else None)

    @cached_property
    def _summaries(self) -> dict[object, str]:
        """By file and by address. A page of no telling type or folder must be the only one to name its source alone."""
        declared: dict[object, str] = {}
        likely: dict[object, list[str]] = defaultdict(list)
        schemas = self._context.rules.source
        for note in self._notes:
            kind = header.string(note.properties.get("type"))
            single = {name: value for name, value in note.properties.items() if isinstance(value, str)}
            own = _in_properties(self._catalog, note, single)
            is_the_schemas = fold(kind) == fold(schemas.name) or within(note.path, schemas.folder)
            if is_the_schemas or is_of_summaries(kind) or any(map(is_of_summaries, note.path.split("/")[1:-1])):
                for key in self._summarised_by(note, own):
                    declared.setdefault(key, note.path)
            elif len(own.files) == 1 and fold(kind) not in ("entity", "concept"):
                likely[min(own.files)].append(note.path)
        return {key: pages[0] for key, pages in likely.items() if len(pages) == 1} | declared

    def _summarised_by(self, note: Note, single: _Cited) -> set[object]:
        """A summary may mention other sources, so the surest way in which it names any decides."""
        if single.files:
            return {*single.files}
        listed, body = _in_properties(self._catalog, note, note.properties), _in_body(self._catalog, note)
        namesakes = set(filter(self._catalog.config.is_source, self._catalog.resolver.named(note.stem)))
        namesakes |= {path for path in body.files if link_name(path).rpartition(".")[0] == link_name(note.path)}
        if sure := {*(listed.files or namesakes), *(single.addresses or listed.addresses)}:
            return sure
        return next(({*only} for only in body if len(only) == 1), set())
