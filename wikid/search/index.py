"""The search index of one vault, kept in step with the disk."""

import logging
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Literal, get_args

from msgspec import Struct

from wikid.config import VaultConfig
from wikid.digests import digest
from wikid.errors import WikidError
from wikid.search import graph, keywords, passages, ranking, tables
from wikid.search.changes import ChangeDetector
from wikid.search.keywords import Query
from wikid.search.passages import Passage
from wikid.sources.cache import Entry, SourceCache
from wikid.state.database import Database, as_json, is_damage
from wikid.text import languages
from wikid.vault import layout
from wikid.vault.catalog import Catalog, legible
from wikid.vault.notes import parse_note
from wikid.walk import is_sync_conflict, within

if TYPE_CHECKING:
    from wikid.search.vectors import Vectors

Scope = Literal["all", "sources", "wiki"]
_FILES_A_TRANSACTION = 50  # the write-ahead log holds a whole transaction
_FILES_A_LOG_LINE = 1000
_MAX_HITS = 1_000_000
_EMBED_SECONDS = 10  # the most that one search spends on a backlog of embeddings
_log = logging.getLogger(__name__)


class Hit(Struct, frozen=True):
    path: str
    text: str  # the file's best passage
    score: float


class Match(Struct, frozen=True):
    """A file that was found, with its passages, best first."""

    path: str
    score: float
    passages: list[tuple[Passage, float]]  # each with the share of the question that it holds


class Index:
    def __init__(self, config: VaultConfig, catalog: Catalog, source_cache: SourceCache) -> None:
        self._config = config
        self._catalog = catalog
        self._source_cache = source_cache
        self._db = Database(config.state_dir / "search.db", tables.MIGRATIONS)
        watch = config.settings.watch
        folders = [config.root, *(config.root / folder for folder in config.source_folders)]
        self._changes = ChangeDetector(folders, 0 if watch.poll_seconds else watch.rescan_seconds)

    def close(self) -> None:
        if self.__dict__.get("_vectors") and self._vectors:
            self._vectors.close()
        self._changes.close()
        self._db.close()

    def refresh(self, sources: Mapping[str, Entry] | None = None) -> None:
        """Index what changed on disk, and embed all that is not embedded yet.

        A caller that has just refreshed the catalog and the source cache gives the `sources`, and saves a look.
        """
        self.refresh_words(sources)
        if self._vectors:
            self._vectors.catch_up()

    def refresh_words(self, sources: Mapping[str, Entry] | None = None) -> None:
        try:
            if sources is None:
                self._follow_disk()
            else:
                self._index_changes(sources)
        except sqlite3.DatabaseError as error:
            self._repair(error)

    def erase_remains(self) -> bool:
        """Of the files that are no longer indexed. Says whether nothing of them is left on disk."""
        self._changes.distrust()
        self._follow_disk()
        self._db.run("DELETE FROM vectors WHERE key NOT IN (SELECT key FROM signs)")
        keywords.table(self._db).rebuild()
        return self._db.erase_remains()

    def search(self, query: str, limit: int = 10, scope: Scope = "all") -> list[Hit]:
        """One hit a file, best first, from the vault as it is now."""
        matches = self.find(query, limit, scope)
        # Ranks are relative to the best match. Scaled by how much of the query that holds, they compare across vaults.
        fit = max((share for match in matches[:1] for _, share in match.passages), default=0)
        return [
            Hit(
                match.path,
                match.passages[0][0].text if match.passages else "",
                round(match.score * (0.2 + 0.8 * fit), 4),
            )
            for match in matches
        ]

    def find(self, query: str, limit: int = 10, scope: Scope = "all", *, sections: int = 1) -> list[Match]:
        """As `search`, with the passages of each file's best `sections`."""
        if scope not in get_args(Scope):
            raise WikidError(f'"{scope}" is not a scope', f"Choose one of: {', '.join(get_args(Scope))}.")
        if limit < 1:
            raise WikidError(f"A search cannot be limited to {limit} hits", "Ask for one or more.")
        limit = min(limit, _MAX_HITS)
        try:
            return self._find(legible(query), limit, scope, sections)
        except sqlite3.DatabaseError as error:
            self._repair(error)
            return self._find(legible(query), limit, scope, sections)

    def best_passages(self, words: str, limit: int) -> dict[str, str]:
        """By path, the section of each source that best matches the words. No endpoint is asked, nor the disk."""
        with self._snapshot():
            sections = Query(self._db, legible(words)).best_sections("sources", limit)
            return {
                self._db.value("SELECT path FROM files WHERE id = ?", tables.file_of(section)): "\n".join(
                    passage.text for passage in tables.passages(self._db, section)
                )
                for section in sections
            }

    def query(self, text: str) -> Query:
        """To weigh other texts against a question, as passages are weighed."""
        return Query(self._db, legible(text))

    @cached_property
    def _vectors(self) -> "Vectors | None":
        if self._config.settings.embeddings is None:
            return None
        from wikid.search.vectors import Vectors

        return Vectors(self._config, self._db, self._config.settings.embeddings.name)

    def _repair(self, error: sqlite3.DatabaseError) -> None:
        if not is_damage(error) or self._db.is_sound():
            raise error
        self._db.start_afresh()
        self._changes.distrust()
        self._follow_disk()

    def _find(self, text: str, limit: int, scope: Scope, sections: int) -> list[Match]:
        self._follow_disk()
        similar: dict[int, tuple[float, int]] = {}
        if self._vectors and text.strip():
            self._vectors.catch_up(_EMBED_SECONDS)
            similar = self._vectors.similar(text, scope)
        with self._snapshot():
            query = Query(self._db, text)
            scores = {section: score for section, (score, _) in similar.items()}
            matches = []
            for file, best, score in ranking.rank(self._db, text, query, scores, scope, limit):
                chosen = [best] if best else []
                if len(chosen) < sections:
                    chosen = list(dict.fromkeys(chosen + query.sections_of(file, sections)))
                weighed = [pair for section in chosen for pair in self._weigh(query, section, similar.get(section))]
                if path := self._db.value("SELECT path FROM files WHERE id = ?", file):
                    matches.append(Match(path, score, sorted(weighed, key=lambda pair: -pair[1])))
            return matches

    def _weigh(self, query: Query, section: int, near: tuple[float, int] | None) -> Iterator[tuple[Passage, float]]:
        for position, passage in enumerate(tables.passages(self._db, section)):
            share = 0.8 * query.coverage(passage.text) + 0.2 * query.coverage(f"{passage.heading} {passage.text}")
            yield passage, max(share, near[0] / 2) if near and near[1] == position else share

    @contextmanager
    def _snapshot(self) -> Iterator[None]:
        """Another process may index while this one reads."""
        self._db.run("BEGIN")
        try:
            yield
        finally:
            self._db.run("END")

    def _follow_disk(self) -> None:
        if self._changes.is_quiet():
            return
        try:
            self._catalog.refresh()
            self._index_changes(self._source_cache.refresh().entries)
        except BaseException:
            self._changes.distrust()
            raise

    def _index_changes(self, sources: Mapping[str, Entry]) -> None:
        if any(entry.problem == "unreadable" for entry in sources.values()):
            self._changes.distrust()
        readable = (entry for entry in sources.values() if entry.digest and not entry.purged)
        wanted = {
            entry.path: " ".join([entry.text_digest, entry.title, *(each.mark for each in entry.media or ())])
            for entry in readable
        }
        folders = tuple(folder + "/" for folder in self._config.source_folders)
        wanted |= {path: version for path, version in self._catalog.digests().items() if not path.startswith(folders)}
        known = dict(self._db.run("SELECT path, version FROM files"))
        changed = [path for path, _ in wanted.items() - known.items() if _is_knowledge(path)]
        due = [*(known.keys() - wanted.keys()), *sorted(changed)]
        for start in range(0, len(due), _FILES_A_TRANSACTION):
            if len(due) > _FILES_A_LOG_LINE and start % _FILES_A_LOG_LINE == 0:
                _log.info("Indexing for search: %d of %d files", start, len(due))
            with self._db.transaction():
                paths = due[start : start + _FILES_A_TRANSACTION]
                self._remove(paths)
                for path in paths:
                    if path not in wanted or not is_inside(self._config, path):
                        continue
                    if path in sources:
                        self._add_source(sources[path], wanted[path])
                    else:
                        self._add_note(path)
        self._db.compact()

    def _remove(self, paths: list[str]) -> None:
        query = "SELECT id FROM files WHERE path IN (SELECT value FROM json_each(?)) ORDER BY id"
        files = self._db.column(query, as_json(paths))
        keywords.table(self._db).remove(keywords.rows_of(self._db, files))
        for file in files:
            tables.remove_file(self._db, file)

    def _add_source(self, entry: Entry, version: str) -> None:
        if document := self._source_cache.document(entry.path):
            names = [document.title, PurePosixPath(entry.path).stem]
            targets = (name for unit in document.units for _, name in unit.links)
            self._add(entry.path, version, "sources", names, targets, passages.of_document(document), document.language)

    def _add_note(self, path: str) -> None:
        try:
            text = self._catalog.read(path)
        except OSError as error:
            _log.warning("%s cannot be searched for now: %s", path, error.strerror)
            self._changes.distrust()
            return
        if text is None:
            return
        version, text = digest(text), legible(text)
        note = (self._catalog.digest(path) == version and self._catalog.note(path)) or parse_note(path, text)
        area: tables.Area = "wiki" if within(path, layout.WIKI) else "notes"
        targets = {link.target for link in note.links if not link.embed}
        self._add(path, version, area, [note.title, note.stem, *note.aliases], targets, passages.of_note(note, text))

    def _add(
        self,
        path: str,
        version: str,
        area: tables.Area,
        names: list[str],
        targets: Iterable[str],
        content: Iterable[Passage],
        language: str = "",
    ) -> None:
        sections = passages.sections(content)
        language = language or languages.detect(" ".join(passage.text for each in sections for passage in each))
        language = language or languages.get(self._config.settings.language).code
        file = tables.add_file(self._db, path, version, area, language, " ".join(dict.fromkeys(names)), sections)
        keywords.table(self._db).add(keywords.rows_of(self._db, [file]))
        graph.add(self._db, file, names, targets)


def is_inside(config: VaultConfig, path: str) -> bool:
    """Whether a file really lies in the vault or a source folder, wherever symbolic links lead."""
    real = (config.root / path).resolve()
    return real.is_relative_to(config.root) or any(
        real.is_relative_to((config.root / f).resolve()) for f in config.source_folders
    )


def _is_knowledge(path: str) -> bool:
    return not layout.is_housekeeping(path) and not is_sync_conflict(path)
