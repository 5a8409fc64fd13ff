"""Each page's last text, and what the latest operations changed, for undo.

Each earlier text of a note is a difference from the next, and the newest from the last text, if that is kept. So a
page that every clip adds a line to costs a line each time, and the oldest operation can simply be deleted.
"""

from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from wikid.state.database import Database
from wikid.state.packing import difference, pack, restored, unpack

KEPT_OPERATIONS = 500


class Change(Struct):
    path: str
    before: bytes | None  # None: the file did not exist
    after: bytes | None  # None: it is deleted


class History(Struct):
    """What undo needs to know of an operation."""

    id: str
    kind: str
    title: str
    batch: str
    changes: list[Change]


class Histories:
    def __init__(self, db: Database) -> None:
        self._db = db

    def last_text(self, path: str) -> bytes | None:
        return _unpacked(self._db.value("SELECT text FROM page_texts WHERE path = ?", path))

    def keep_text(self, path: str, text: bytes | None) -> None:
        if text == (last := self.last_text(path)):
            return
        self._rebase_last(path, last, text)
        if text is None:
            self._db.run("DELETE FROM page_texts WHERE path = ?", path)
        else:
            self._db.run("INSERT OR REPLACE INTO page_texts VALUES (?, ?)", path, pack(text))

    def add(self, history: History) -> None:
        """Adding one again, as recovery may, does nothing."""
        row = (history.id, history.kind, history.title, history.batch)
        added = self._db.run("INSERT OR IGNORE INTO history VALUES (NULL, ?, ?, ?, ?)", *row)
        if not added.rowcount:
            return
        number = added.lastrowid or 0
        for change in history.changes:
            last = self.last_text(change.path)
            self._rebase_last(change.path, last, change.before)
            texts = (_difference(change.before, change.after), _difference(change.after, last))
            self._db.run("INSERT INTO history_texts VALUES (?, ?, ?, ?)", number, change.path, *texts)
        self._delete(0, number - KEPT_OPERATIONS)

    def latest(self, *, batch: bool = False) -> list[History]:
        """The latest operation, or its whole batch, newest first."""
        column = "batch" if batch else "id"
        newest = f"SELECT {column} FROM history ORDER BY number DESC LIMIT 1"
        wanted = dict(self._db.run(f"SELECT id, number FROM history WHERE {column} = ({newest})"))
        return [each for each in self._back_to(min(wanted.values(), default=1)) if each.id in wanted]

    def last_number(self) -> int:
        return int(self._db.value("SELECT MAX(number) FROM history") or 0)

    def since(self, number: int) -> list[History]:
        """The operations after the one with this number, oldest first."""
        return list(self._back_to(number + 1))[::-1]

    def drop(self, history: History) -> None:
        number = self._db.value("SELECT number FROM history WHERE id = ?", history.id)
        # Another process may have added some between those of a batch, and the earlier texts are read from theirs.
        taken = list(self._back_to(number)) if number else []
        for each in taken:
            last = self.last_number()
            self._delete(last, last)
            for change in each.changes:
                self._rebase_last(change.path, change.before, self.last_text(change.path))
        for each in reversed(taken[:-1]):
            self.add(each)

    def clear(self) -> None:
        self._delete(0, self.last_number())

    def _delete(self, first: int, last: int) -> None:
        for table in ("history", "history_texts"):
            self._db.run(f"DELETE FROM {table} WHERE number BETWEEN ? AND ?", first, last)

    def _rebase_last(self, path: str, old_base: bytes | None, new_base: bytes | None) -> None:
        query = "SELECT rowid, after FROM history_texts WHERE path = ? ORDER BY number DESC LIMIT 1"
        for row, after in self._db.run(query, path).fetchall():
            rebased = _difference(_restored(after, old_base), new_base)
            self._db.run("UPDATE history_texts SET after = ? WHERE rowid = ?", rebased, row)

    def _back_to(self, first: int) -> Iterator[History]:
        # One statement, so that it reads one state of the tables, whatever another process adds meanwhile.
        query = """SELECT id, kind, title, batch, path, before, after, text
            FROM history JOIN history_texts USING (number) LEFT JOIN page_texts USING (path)
            WHERE number >= ? ORDER BY number DESC, path"""
        next_texts: dict[str, bytes | None] = {}
        for head, rows in groupby(self._db.run(query, first).fetchall(), lambda row: row[:4]):
            changes = []
            for *_, path, before, after, last in rows:
                text = _restored(after, next_texts[path] if path in next_texts else _unpacked(last))
                next_texts[path] = _restored(before, text)
                changes.append(Change(path, next_texts[path], text))
            yield History(head[0], head[1], head[2], head[3], changes)


def _unpacked(packed: bytes | None) -> bytes | None:
    return None if packed is None else unpack(packed)


def _difference(text: bytes | None, base: bytes | None) -> bytes | None:
    return None if text is None else difference(text, base or b"")


def _restored(steps: bytes | None, base: bytes | None) -> bytes | None:
    return None if steps is None else restored(steps, base or b"")
