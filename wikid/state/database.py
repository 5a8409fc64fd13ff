"""One SQLite file: opened, migrated, and started afresh if it is damaged."""

import logging
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from filelock import FileLock

from wikid.errors import VaultError

_T = TypeVar("_T")
_log = logging.getLogger(__name__)
_BUSY_SECONDS, _READER_SECONDS = 600, 5
_LOG_BYTES = 1 << 18  # what the write-ahead log may hold between transactions
_PAGE_BYTES = 4096
_DAMAGED_KEPT_SECONDS = 30 * 86400
_SETTINGS_TABLE = "CREATE TABLE IF NOT EXISTS kv (key TEXT PRIMARY KEY, value BLOB NOT NULL)"

Migration = str | Callable[["Database"], None]


def is_damage(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return isinstance(error, sqlite3.DatabaseError) and code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def as_json(values: Iterable[object]) -> str:
    """For `json_each`, which has no limit on the number of values."""
    return msgspec.json.encode(list(values)).decode()


def _set_aside(file: Path) -> None:
    _log.warning("%s is damaged. It is set aside and will be rebuilt from the vault.", file)
    file.replace(file.with_suffix(".damaged"))
    for suffix in ("-wal", "-shm"):
        file.with_name(file.name + suffix).unlink(missing_ok=True)


def set_aside_damaged(folder: Path) -> None:
    for file in folder.glob("*.db"):
        with closing(sqlite3.connect(file)) as connection:
            try:
                is_sound = connection.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
            except sqlite3.DatabaseError:
                is_sound = False
        if not is_sound:
            _set_aside(file)


class Database:
    """`migrations` are SQL scripts or functions, applied in order and each at most once. Only ever append to them."""

    def __init__(self, file: Path, migrations: Sequence[Migration]) -> None:
        self.file = file
        self._migrations = migrations
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        try:
            self._open()
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            self.start_afresh()

    def _open(self) -> None:
        self._connection = sqlite3.connect(
            self.file, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        self.run("PRAGMA synchronous = NORMAL")
        self.run("PRAGMA cache_size = -8000")  # KiB; with the default, a first scan keeps spilling to the log
        self.run(f"PRAGMA wal_autocheckpoint = {_LOG_BYTES // _PAGE_BYTES}")
        self.run(f"PRAGMA journal_size_limit = {_LOG_BYTES}")
        if self.value("PRAGMA user_version") != len(self._migrations):
            with FileLock(self.file.with_suffix(".migration")):
                self._migrate()

    def _migrate(self) -> None:
        version = self.value("PRAGMA user_version")
        if version > len(self._migrations):
            raise VaultError(f"{self.file} was written by a newer wikid", "Upgrade wikid, or delete that folder.")
        self.run("PRAGMA auto_vacuum = FULL")  # a new file gives back the room of whatever is deleted
        self.run("PRAGMA journal_mode = WAL")
        for number, step in enumerate(self._migrations[version:], version + 1):
            done = f"PRAGMA user_version = {number}"
            if isinstance(step, str):
                self._connection.executescript(f"BEGIN; {_SETTINGS_TABLE}; {step}; {done}; COMMIT")
            else:
                with self.transaction():
                    step(self)
                    self.run(done)

    def convert(self, table: str, column: str, change: Callable[[Any], bytes]) -> None:
        """For a migration: change every value of a column."""
        self._connection.create_function("changed", 1, change)
        self.run(f"UPDATE {table} SET {column} = changed({column}) WHERE {column} NOT NULL")

    def is_sound(self) -> bool:
        try:
            return bool(self.value("PRAGMA quick_check") == "ok")
        except sqlite3.DatabaseError:
            return False

    def start_afresh(self) -> None:
        self.close()
        _set_aside(self.file)
        self._open()

    def compact(self) -> None:
        """Give back the room that SQLite does not by itself. It waits for no other process, and may be done later."""
        # A full disk has no room for the copy that VACUUM makes.
        with suppress(sqlite3.OperationalError), self._waiting(0):
            if not self.value("PRAGMA auto_vacuum"):  # an earlier release made the file
                self.run("PRAGMA auto_vacuum = FULL")
                self.run("VACUUM")
            log = self.file.with_name(self.file.name + "-wal")
            if log.exists() and log.stat().st_size >= _LOG_BYTES:
                self.value("PRAGMA wal_checkpoint(TRUNCATE)")
        with suppress(OSError):
            damaged = self.file.with_suffix(".damaged")
            if time.time() - damaged.stat().st_mtime > _DAMAGED_KEPT_SECONDS:
                damaged.unlink()

    def erase_remains(self) -> bool:
        """Leave nothing of deleted rows in the files. False if a reader keeps the old log from being emptied.

        The owner of a `WordTable` rebuilds it first.
        """
        self.run("VACUUM")
        with self._waiting(_READER_SECONDS):
            return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _waiting(self, seconds: int) -> Iterator[None]:
        self.run(f"PRAGMA busy_timeout = {seconds * 1000}")
        try:
            yield
        finally:
            self.run(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")

    def close(self) -> None:
        self._connection.close()

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self._connection.execute(sql, values)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(sql, rows)

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.run(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        rows = self.run(sql, *values).fetchall()
        return rows[0][0] if rows else None

    def get(self, key: str, kind: type[_T], default: _T) -> _T:
        stored = self.value("SELECT value FROM kv WHERE key = ?", key)
        return default if stored is None else msgspec.json.decode(stored, type=kind)

    def put(self, key: str, value: object) -> None:
        self.run("INSERT OR REPLACE INTO kv VALUES (?, ?)", key, msgspec.json.encode(value))

    @contextmanager
    def transaction(self, *, keep: bool = True) -> Iterator[None]:
        """All or nothing; nests. With `keep=False` it is a rehearsal, rolled back even on success."""
        nested = self._connection.in_transaction
        self.run("SAVEPOINT step" if nested else "BEGIN IMMEDIATE")
        done = False
        try:
            yield
            if keep:
                self.run("RELEASE step" if nested else "COMMIT")
                done = True
        finally:
            if not done and self._connection.in_transaction:
                self.run("ROLLBACK TO step" if nested else "ROLLBACK")
                if nested:
                    self.run("RELEASE step")
