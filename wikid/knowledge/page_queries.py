"""The store's questions about the notes in wiki/: their kinds, copies and index lines, and whose they are."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from wikid.claims import EXTRACTIVE
from wikid.knowledge.stale import GUEST, RECIPE, StalePages
from wikid.state.database import Database, as_json
from wikid.state.packing import unpack

_IS_FOREIGN = f"""(NOT EXISTS (SELECT 1 FROM ledgers WHERE ledgers.path = listed.path)
    OR path IN (SELECT page FROM dependencies WHERE needs = '{GUEST}'))"""
_LISTED = "path, type, title, summary"


class Listed(NamedTuple):
    path: str
    type: str
    title: str
    summary: str


class Particulars(NamedTuple):
    """What else is asked of so many pages that reading them would be slow."""

    opening: str = ""  # the words that its summary is cut from
    is_extractive: bool = False
    focus: str = ""  # as its properties ask


class Feeder(NamedTuple):
    """A source that says something of a page's subject."""

    source_id: str
    claims: int
    is_central: bool


class PageQueries:
    def __init__(self, db: Database) -> None:
        self.db = db
        self.stale = StalePages(db)

    def encoded_ledger(self, path: str) -> bytes | None:
        found: bytes | None = self.db.value("SELECT ledger FROM ledgers WHERE path = ?", path)
        return found and unpack(found)

    def kind_of(self, path: str) -> str:
        return str(self.db.value("SELECT kind FROM ledgers WHERE path = ?", path) or "")

    def paths(self, kind: str) -> list[str]:
        """Of the notes whose ledger is of this kind, such as `source`, `subject` or `topic`."""
        return self.db.column("SELECT path FROM ledgers WHERE kind = ? ORDER BY path", kind)

    def page_with_id(self, page_id: str) -> str | None:
        """Of a page and its copies, the one that counts."""
        query = "SELECT path FROM ledgers WHERE id = ? AND id != '' ORDER BY is_copy, path"
        found: str | None = self.db.value(query, page_id)
        return found

    def notes_with_id(self, page_id: str) -> dict[str, bool]:
        """A page and its copies, each with whether it is a copy."""
        rows = self.db.run("SELECT path, is_copy FROM ledgers WHERE id = ?", page_id)
        return {path: bool(is_copy) for path, is_copy in rows}

    def is_copy(self, path: str) -> bool:
        return bool(self.db.value("SELECT is_copy FROM ledgers WHERE path = ?", path))

    def copies_of(self, path: str) -> list[str]:
        query = "SELECT path FROM ledgers WHERE is_copy AND id = (SELECT id FROM ledgers WHERE path = ?) ORDER BY path"
        return self.db.column(query, path)

    def listed(self) -> list[Listed]:
        """Every page in wiki/, whoever wrote it."""
        return list(map(Listed._make, self.db.run(f"SELECT {_LISTED} FROM listed ORDER BY path")))

    def best_fed(self, limit: int) -> list[Listed]:
        """The pages with the most sources and claims."""
        query = f"""SELECT {_LISTED} FROM listed JOIN (
            SELECT page, COUNT(DISTINCT source) AS sources, SUM(claims) AS claims
            FROM subjects WHERE page NOT NULL GROUP BY page
        ) ON page = path ORDER BY sources * claims DESC, path LIMIT ?"""
        return list(map(Listed._make, self.db.run(query, limit)))

    def fed_by_one(self, limit: int) -> list[str]:
        """The pages with the most claims, of those that only one source speaks of."""
        query = """SELECT page FROM listed JOIN subjects ON page = path
            GROUP BY path HAVING MIN(source) = MAX(source) ORDER BY SUM(claims) DESC, page LIMIT ?"""
        return self.db.column(query, limit)

    def pages_fed_by(self, source_id: str) -> dict[str, int]:
        """Each with the number of the source's claims about it."""
        query = """SELECT page, SUM(claims) FROM subjects JOIN listed ON page = path
            WHERE source = ? GROUP BY page ORDER BY page"""
        return dict(self.db.run(query, source_id))

    def feeders(self, page: str) -> list[Feeder]:
        query = "SELECT source, SUM(claims), MAX(central) FROM subjects WHERE page = ? GROUP BY source"
        return list(map(Feeder._make, self.db.run(query, page)))

    def is_fed_by_a_model(self, page: str) -> bool:
        query = """SELECT 1 FROM subjects JOIN sources ON id = source
            WHERE subjects.page = ? AND json_extract(CAST(origin AS TEXT), '$.compiler') != ? LIMIT 1"""
        return bool(self.db.value(query, page, EXTRACTIVE))

    def newest(self, source_ids: Collection[str], limit: int) -> list[str]:
        """By the day of publication, or else of clipping."""
        query = """SELECT id FROM sources WHERE id IN (SELECT value FROM json_each(?)) ORDER BY COALESCE(
            json_extract(CAST(origin AS TEXT), '$.published'), json_extract(CAST(origin AS TEXT), '$.created')
        ) DESC, id LIMIT ?"""
        return self.db.column(query, as_json(source_ids), limit)

    def listing(self, path: str) -> Listed | None:
        rows = self.db.run(f"SELECT {_LISTED} FROM listed WHERE path = ?", path).fetchall()
        return Listed._make(rows[0]) if rows else None

    def particulars(self, path: str) -> Particulars:
        rows = self.db.run("SELECT opening, is_extractive, focus FROM listed WHERE path = ?", path).fetchall()
        return Particulars._make(rows[0]) if rows else Particulars()

    def foci(self) -> dict[str, str]:
        """By page, of those whose properties ask for one."""
        return dict(self.db.run("SELECT path, focus FROM listed WHERE focus != ''"))

    def foreign_pages(self) -> list[str]:
        """The pages in wiki/ that wikid did not make, whether or not it has added to them."""
        untouched = self.db.column("SELECT path FROM listed EXCEPT SELECT path FROM ledgers")
        return sorted({*untouched, *self.stale.dependents(GUEST)})

    def foreign_pages_with(self, signs: Collection[str], words_of: Callable[[str], str | None]) -> list[str]:
        """Those whose words hold any of the signs, or cannot be had. `words_of` is asked once for each text."""
        unknown = self.db.column(f"SELECT path FROM listed WHERE citing IS NULL AND {_IS_FOREIGN}")
        with self.db.transaction():
            self.db.run_many(
                "UPDATE listed SET citing = ? WHERE path = ?", [(words_of(each), each) for each in unknown]
            )
        holds = " OR ".join(["citing IS NULL", *["instr(citing, ?)"] * len(signs)])
        return sorted(self.db.column(f"SELECT path FROM listed WHERE ({holds}) AND {_IS_FOREIGN}", *signs))

    def fed_foreign_pages(self) -> list[str]:
        """Those that claims are about, and that have nothing of wikid's."""
        query = "SELECT path FROM listed WHERE path IN (SELECT page FROM subjects EXCEPT SELECT path FROM ledgers)"
        return self.db.column(f"{query} ORDER BY path")

    def established_titles(self) -> list[str]:
        """Of the subjects' pages that a writer or the owner has written. They hold still while a batch is compiled."""
        query = """SELECT title FROM listed WHERE path IN (SELECT path FROM names) AND (
            path NOT IN (SELECT path FROM ledgers)
            OR path IN (SELECT page FROM dependencies WHERE needs = ?1 OR needs GLOB ?2 || '*')
        ) ORDER BY title"""
        return self.db.column(query, GUEST, RECIPE)

    def is_guest(self, path: str) -> bool:
        """Whether it is a page of the owner's that wikid has added to."""
        return self.stale.declares(path, GUEST)

    def summary_of(self, path: str) -> str:
        """A page's line in the index."""
        return str(self.db.value("SELECT summary FROM listed WHERE path = ?", path) or "")
