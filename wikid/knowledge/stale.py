"""Which page depends on which claim, and so which pages may no longer be right."""

import time
from collections.abc import Collection, Iterable
from typing import NamedTuple

from wikid.state.database import Database
from wikid.state.history import Histories
from wikid.state.packing import unpack

RECIPE = "recipe:"  # before the digest of the model, schema and language that wrote a page
SUMMARY = "summary:"  # before the path of the owner's page that summarises a source
UNLINKED = "unlinked:"  # before the id of a source whose mentions do not link to the page yet
GUEST = "guest"  # declared by the owner's pages that wikid adds to
_PAGES_OF_CLAIM = "SELECT DISTINCT page FROM mentions JOIN subjects USING (source, name) WHERE ref = ?"
_RELATED = "SELECT other FROM relations WHERE ref = ?1 UNION SELECT ref FROM relations WHERE other = ?1"


class Vanished(NamedTuple):
    """A page that went without wikid's doing, as it last was."""

    path: str
    ledger: bytes
    text: str
    since: float


def line_of(path: str) -> str:
    """What a note declares that only lists a page, with its title and first sentence."""
    return f"line:{path.removesuffix('.md')}"


def _decoded(text: bytes | None) -> str:
    return text.decode("utf-8", "surrogateescape") if text else ""


class StalePages:
    """A page depends on the claims about its subject, and on whatever claims and pages its kind declares."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def __bool__(self) -> bool:
        return any(self._db.value(f"SELECT 1 FROM {table}") for table in ("vanished", "dirty"))

    def dependents(self, need: str) -> list[str]:
        """The pages that declare this claim, source or page."""
        return self._db.column("SELECT page FROM dependencies WHERE needs = ? ORDER BY page", need)

    def declares(self, page: str, need: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM dependencies WHERE page = ? AND needs = ?", page, need))

    def of_other_recipes(self, recipe: str) -> list[str]:
        query = "SELECT page FROM dependencies WHERE needs >= ?1 AND needs < ?1 || '~' AND needs != ?2 ORDER BY page"
        return self._db.column(query, RECIPE, RECIPE + recipe)

    def summary_named_by(self, page: str) -> str:
        query = "SELECT needs FROM dependencies WHERE page = ?1 AND needs GLOB ?2 || '*'"
        return str(self._db.value(query, page, SUMMARY) or "").removeprefix(SUMMARY)

    def declare(self, page: str, needs: Collection[str]) -> None:
        before = set(self._db.column("SELECT needs FROM dependencies WHERE page = ?", page))
        gone, new = before.difference(needs), set(needs) - before
        self._db.run_many("DELETE FROM dependencies WHERE page = ? AND needs = ?", ((page, need) for need in gone))
        self._db.run_many("INSERT INTO dependencies VALUES (?, ?)", ((page, need) for need in new))
        # A page lists those that were made from it.
        self._add(need for need in gone | new if need.endswith(".md"))
        for source_id in (need.removeprefix(UNLINKED) for need in gone | new if need.startswith(UNLINKED)):
            if self._db.value("SELECT 1 FROM subjects WHERE page = ? AND source = ?", page, source_id):
                self.mark_links(source_id)

    def unlinked_from(self, source_id: str) -> list[str]:
        """The new pages that this source's mentions do not link to yet."""
        return self.dependents(UNLINKED + source_id)

    def awaiting_links(self) -> list[str]:
        query = "SELECT DISTINCT page FROM dependencies WHERE needs > ?1 AND needs < ?1 || '~' ORDER BY page"
        return self._db.column(query, UNLINKED)

    def mark_links(self, source_id: str) -> None:
        """Any page that a source feeds may mention any of its subjects, and so link to it."""
        query = "SELECT page FROM subjects WHERE source = ?1 UNION SELECT path FROM ledgers WHERE id = ?1"
        self.mark(*self._db.column(query, source_id), *self.dependents(source_id))

    def mark(self, *paths: str | None) -> None:
        pages = set(filter(None, paths))
        self._add(pages.union(*map(self.dependents, pages)))

    def mark_claims(self, refs: Collection[str]) -> None:
        """Every page that shows these claims, or a claim related to one."""
        shown = {*refs, *(other for ref in refs for other in self._db.column(_RELATED, ref))}
        pages = {page for ref in shown for page in (*self._db.column(_PAGES_OF_CLAIM, ref), *self.dependents(ref))}
        for source_id in {ref.split("/")[0] for ref in shown}:
            pages.update(self._db.column("SELECT page FROM sources WHERE id = ?", source_id))
            pages.update(self.dependents(source_id))
        self.mark(*pages)

    def _add(self, paths: Iterable[str]) -> None:
        self._db.run_many("INSERT OR IGNORE INTO dirty VALUES (?)", ((path,) for path in paths))

    def take(self) -> list[str]:
        paths = self._db.column("SELECT path FROM dirty ORDER BY path")
        self._db.run("DELETE FROM dirty")
        return paths

    def clear_kind(self, *kinds: str) -> None:
        query = "DELETE FROM dirty WHERE (SELECT kind FROM ledgers WHERE ledgers.path = dirty.path) = ?"
        self._db.run_many(query, ((kind,) for kind in kinds))

    def note_vanished(self, page_id: str, path: str, ledger: bytes) -> None:
        last_text = "(SELECT text FROM page_texts WHERE path = ?2)"
        query = f"INSERT OR REPLACE INTO vanished VALUES (?1, ?2, ?3, {last_text}, ?4)"
        self._db.run(query, page_id, path, ledger, time.time())

    def vanished(self) -> list[Vanished]:
        own = self._db.get("own deletions", list[str], [])
        rows = self._db.run("SELECT path, ledger, text, since FROM vanished ORDER BY path")
        gone = (Vanished(path, ledger, _decoded(text and unpack(text)), since) for path, ledger, text, since in rows)
        return [each for each in gone if each.path not in own]

    def count_vanished(self) -> int:
        return int(self._db.value("SELECT COUNT(*) FROM vanished"))

    def keep_text(self, path: str, text: str | None) -> None:
        Histories(self._db).keep_text(path, None if text is None else text.encode("utf-8", "surrogateescape"))

    def last_text(self, path: str) -> str:
        return _decoded(Histories(self._db).last_text(path))

    def clear_vanished(self) -> None:
        self._db.run("DELETE FROM vanished")
        self._db.run("DELETE FROM kv WHERE key IN ('own deletions', 'reversed')")
