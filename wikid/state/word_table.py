"""A full-text table that keeps no copy of its text, which would be larger than the index itself.

FTS5 removes a row of such a table only if it is given the very words that were added, so its owner makes them again.
A checksum tells if they now come out differently, as with a new stemmer, and then the whole table is made again.
"""

import zlib
from collections.abc import Callable, Iterable, Sequence

from wikid.state.database import Database

Row = tuple[int, Sequence[str]]  # its id, and the words of each column
_MOST_REMOVED = 0.15  # of the rows that are left


class WordTable:
    """`name` is a contentless FTS5 table, beside `<name>_sums`. `every_row` makes all rows from the owner's tables."""

    def __init__(self, db: Database, name: str, columns: Sequence[str], every_row: Callable[[], Iterable[Row]]) -> None:
        self._db = db
        self._name = name
        self._every_row = every_row
        self._values = f"rowid, {', '.join(columns)}) VALUES (?, ?{', ?' * len(columns)})"

    def add(self, rows: Iterable[Row]) -> None:
        for number, words in rows:
            self._db.run(f"INSERT INTO {self._name} ({self._name}, {self._values}", None, number, *words)
            self._db.run(f"INSERT INTO {self._name}_sums VALUES (?, ?)", number, _checksum(words))

    def remove(self, rows: Iterable[Row]) -> None:
        """While the owner's tables still have them."""
        rows, stored_sum = list(rows), f"SELECT checksum FROM {self._name}_sums WHERE id = ?"
        if any(self._db.value(stored_sum, number) != _checksum(words) for number, words in rows):
            self.rebuild()
        for number, words in rows:
            self._db.run(f"INSERT INTO {self._name} ({self._name}, {self._values}", "delete", number, *words)
            self._db.run(f"DELETE FROM {self._name}_sums WHERE id = ?", number)
        if rows:
            self._merge_after(len(rows))

    def _merge_after(self, removed: int) -> None:
        """A removed row makes the index larger, until FTS5 merges it. Left to itself, that may be never."""
        key = f"removed from {self._name}"
        removed += self._db.get(key, int, 0)
        if removed > _MOST_REMOVED * self._db.value(f"SELECT COUNT(*) FROM {self._name}_sums"):
            self._db.run(f"INSERT INTO {self._name} ({self._name}) VALUES ('optimize')")
            removed = 0
        self._db.put(key, removed)

    def rebuild(self) -> None:
        """It also leaves no word of a removed row in the index, where such words otherwise linger."""
        with self._db.transaction():
            self._db.run(f"INSERT INTO {self._name} ({self._name}) VALUES ('delete-all')")
            self._db.run(f"DELETE FROM {self._name}_sums")
            self.add(self._every_row())


def _checksum(words: Sequence[str]) -> int:
    return zlib.crc32("\n".join(words).encode())
