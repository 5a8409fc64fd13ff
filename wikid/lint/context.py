"""The vault as the rules see it: its notes, which of them are pages, and their links."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from functools import cached_property, lru_cache
from pathlib import PurePosixPath

from msgspec.structs import replace

from wikid.claims import SourceStatus
from wikid.knowledge.store import Source
from wikid.lint import junk
from wikid.lint.memory import Review, Verdict
from wikid.lint.mentions import Mention, find_mentions
from wikid.lint.names import Names, display_name
from wikid.lint.subject_pages import SubjectPage, subject_pages
from wikid.pages import schema_place
from wikid.pages.article import record_of
from wikid.pages.context import PageContext
from wikid.pages.guest.cited import files_in_properties
from wikid.pages.housekeeping import own_path
from wikid.pages.ledger import Ledger
from wikid.sources.cache import SourceCache
from wikid.text import header
from wikid.text.labels import Labels
from wikid.vault import canvas, layout
from wikid.vault.catalog import Catalog, legible
from wikid.vault.graph import LinkGraph
from wikid.vault.links import Link
from wikid.vault.notes import Note
from wikid.walk import is_sync_conflict, within

PLACEHOLDER = re.compile(r"\{\{|<%")  # of a template, to be filled in when it is used
_INDEX = re.compile(r"(wiki/)?index( \(wikid\))?\.md|wiki/indexes/.*", re.IGNORECASE)
_LOG = re.compile(r"(wiki/)?(log|decisions)( \(wikid\))?\.md", re.IGNORECASE)


def is_index(path: str) -> bool:
    return _INDEX.fullmatch(path) is not None


def is_navigation(path: str) -> bool:
    """It lists or logs pages, so a link from it says nothing about them."""
    return layout.is_housekeeping(path) or path.lower() in ("index.md", "log.md")


class LintContext:
    """Without `wiki`, the rules about claims find nothing."""

    def __init__(self, catalog: Catalog, statuses: Sequence[SourceStatus] = ()) -> None:
        self.catalog = catalog
        self.config = catalog.config
        self.statuses = statuses
        self.wiki: PageContext | None = None
        self.source_cache = SourceCache(catalog.config, catalog.db)
        self.review = Review()
        self.today = date.today()
        self.labels = Labels(self.config.settings.language)
        self.text = lru_cache(maxsize=8)(self._read)
        self._cited: dict[str, set[str]] = {}
        self.links_in = lru_cache(maxsize=8)(self._load_links)
        self.digests = catalog.digests()
        self.navigation = {path for path in self.digests if is_navigation(path) or is_sync_conflict(path)}
        self.navigation |= schema_place.of(catalog).notes
        self.notes: dict[str, Note] = {}  # without their links, which would take most of lint's memory: see `links_in`
        self.graph = LinkGraph(catalog.resolver, self.navigation)
        self._load()
        own = [path for path in self.notes if path not in self.navigation and not self.config.is_source(path)]
        in_wiki = [path for path in own if within(path, layout.WIKI)]
        # In a folder that holds no wiki, every note is a page.
        self.pages = in_wiki if in_wiki or self.config.config_file.exists() else own

    def _load(self) -> None:
        for note in self.catalog.notes():
            self.graph.add(note)
            self.notes[note.path] = replace(note, links=[])
        for path in self.canvases:
            self.graph.add_canvas(path, canvas.targets(self._read(path)))
        self.graph.unresolved = [each for each in self.graph.unresolved if not PLACEHOLDER.search(each[1].target)]

    def _load_links(self, path: str) -> list[Link]:
        note = self.catalog.note(path)
        return note.links if note else []

    @cached_property
    def canvases(self) -> list[str]:
        found = (path for path in self.catalog.paths() if path.endswith(".canvas"))
        return [path for path in found if not (self.config.is_source(path) or is_sync_conflict(path))]

    @classmethod
    def of(
        cls, wiki: PageContext, statuses: Sequence[SourceStatus] = (), review: Review | None = None
    ) -> "LintContext":
        with wiki.store.db.transaction():
            context = cls(wiki.catalog, statuses)
        context.wiki, context.review = wiki, review or Review()
        return context

    @classmethod
    def of_notes(cls, catalog: Catalog) -> "LintContext | None":
        """For a refreshed folder with no claims or decisions to load. None if wikid has written there.

        A status note alone only says that wikid is waiting for the owner.
        """
        with catalog.db.transaction():
            context, status = cls(catalog), own_path(catalog, "status")
        return None if any(note.generated and path != status for path, note in context.notes.items()) else context

    def make_room(self) -> None:
        """Drop what only the rules use much of, before the topics need its memory."""
        self._cited.clear()
        self.__dict__.pop("names", None)

    def version(self, path: str) -> str:
        return self.digests[path][:8]

    def cited_by(self, note: Note) -> set[str]:
        """The files in its `sources` property, and the sources that it links to or that any property names."""
        if note.path not in self._cited:
            names = header.strings(note.properties.get("sources"))
            listed = (self.catalog.resolver.resolve(name, note.path) for name in names)
            named = () if self.is_wikids(note.path) else files_in_properties(self.catalog, note)
            linked = self.sources.intersection([*self.graph.outgoing[note.path], *named])
            self._cited[note.path] = {*filter(None, listed), *linked}
        return self._cited[note.path]

    def line_of(self, path: str, words: str) -> int:
        text = self.text(path)
        return text.count("\n", 0, max(text.find(words), 0)) + 1

    @cached_property
    def changed_sources(self) -> list[Source]:
        """Those whose file no longer reads as it did when it was compiled."""
        if not self.wiki:
            return []
        now = {path: entry.digest for path, entry in self.source_cache.entries().items() if entry.digest}
        compiled = (source for source in self.wiki.store.sources() if source.origin.digest)
        return [each for each in compiled if now.get(each.origin.path) not in (None, each.origin.digest)]

    def _read(self, path: str) -> str:
        try:
            return legible(self.catalog.read(path) or "")
        except OSError:  # the catalog has warned of it
            return ""

    @cached_property
    def topics(self) -> list[str]:
        """The pages about a subject: not the digest of one source, nor the answer to one question."""
        return [path for path in self.pages if not self._is_record(path)]

    @cached_property
    def topic_set(self) -> frozenset[str]:
        return frozenset(self.topics)

    @cached_property
    def subject_pages(self) -> dict[str, SubjectPage]:
        return subject_pages(self.wiki.store, self.ledgers, self.topic_set) if self.wiki else {}

    @cached_property
    def ledgers(self) -> dict[str, Ledger]:
        """Of the pages that have one."""
        found = ((path, self.wiki.ledger(path)) for path in self.pages if self.wiki and self.notes[path].generated)
        return {path: ledger for path, ledger in found if ledger}

    def is_wikids(self, path: str) -> bool:
        """Not a person's page that wikid only appends to."""
        record = record_of(self.ledgers.get(path))
        return self.notes[path].generated and not (record and record.guest)

    @cached_property
    def junk(self) -> dict[str, junk.Reason]:
        """The subject pages whose name, by rule, is no subject's."""
        if not (self.wiki and self.subject_pages):
            return {}
        store = self.wiki.store
        summaries = {each.path: each.summary for each in store.listed()}
        reasons = {path: junk.reason(store, page, summaries.get(path, "")) for path, page in self.subject_pages.items()}
        return {path: reason for path, reason in reasons.items() if reason}

    def verdicts(self, kind: str) -> list[Verdict]:
        """Those of the review whose page has not changed since."""
        found = (each for each in self.review.verdicts if each.kind == kind and each.path in self.topic_set)
        return [each for each in found if each.version == self.version(each.path)]

    @cached_property
    def sources(self) -> frozenset[str]:
        return frozenset(path for folder in self.config.source_folders for path in self.catalog.paths(folder))

    @cached_property
    def unusable_sources(self) -> frozenset[str]:
        return frozenset(each.path for each in self.statuses if each.state in ("held", "failed"))

    @cached_property
    def modified(self) -> dict[str, float]:
        return defaultdict(float, self.catalog.db.run("SELECT path, mtime / 1e9 FROM notes"))

    def modified_on(self, path: str) -> date:
        return date.fromtimestamp(self.modified[path])

    @cached_property
    def folders(self) -> set[str]:
        innermost = {path.rpartition("/")[0] for path in self.catalog.paths()}
        return {str(each) for folder in map(PurePosixPath, innermost) for each in (folder, *folder.parents)}

    def _is_record(self, path: str) -> bool:
        note = self.notes[path]
        if within(path, layout.SOURCES, layout.ANSWERS) or (
            self.wiki and self.wiki.store.kind_of(path) in ("source", "answer", "essay")
        ):
            return True
        if note.generated and note.properties.get("source_count") == "0":  # emptied or merged, and kept for a person
            return True
        kind = header.string(note.properties.get("type"))
        return kind in ("source", "answer") or (note.generated and kind == "comparison")

    @cached_property
    def names(self) -> Names:
        return Names(self.notes[path] for path in self.notes if path not in self.navigation)

    @cached_property
    def mentions(self) -> list[Mention]:
        pages = {path: (self.notes[path], self.digests[path]) for path in self.topics}
        return find_mentions(self.catalog.db, pages, self.text, self._load_links, self.names, self.graph)

    def links_matter(self, path: str) -> bool:
        """Not in a source, which is never edited; nor in a log, which is history; nor in what wikid lists itself."""
        if path not in self.navigation:
            return not self.config.is_source(path)
        listed = self.notes[path].generated or within(path, layout.REPORTS, layout.REVIEW)
        return not (listed or _LOG.fullmatch(path) or path in layout.SCHEMA_NAMES or is_sync_conflict(path))

    def title(self, path: str) -> str:
        note = self.notes.get(path)
        return display_name(note) if note else path.rsplit("/", 1)[-1]
