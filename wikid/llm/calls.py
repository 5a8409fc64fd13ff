"""`calls.db`: finished replies, spend, and what was learnt about each model."""

import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from wikid.config import VaultConfig
from wikid.errors import VaultError
from wikid.state.database import Database, is_damage
from wikid.state.packing import pack, unpack
from wikid.state.schema import CALLS

_T = TypeVar("_T")
KEPT_REPLIES, KEPT_BYTES = 5000, 16_000_000


class Calls:
    """Safe to share between threads. The file is opened on first use."""

    def __init__(self, config: VaultConfig) -> None:
        self._file: Path = config.state_dir / "calls.db"
        self._lock = threading.Lock()
        self._db: Database | None = None

    def use(self, action: Callable[[Database], _T]) -> _T:
        with self._lock:
            try:
                self._db = self._db or Database(self._file, CALLS)
                try:
                    return action(self._db)
                except sqlite3.DatabaseError as error:
                    # Damage may also show as a missing table, or as text that is not UTF-8.
                    if not (is_damage(error) or str(error).startswith(("no such", "Could not decode"))):
                        raise
                    self._db.start_afresh()
                    return action(self._db)
            except (sqlite3.OperationalError, OSError) as error:
                # Calls that cannot be counted would escape the budget, so this does stop them.
                raise VaultError(f"{self._file} cannot be written: {error}", "Free some disk space.") from error

    def reply(self, key: str) -> str | None:
        found = self.use(lambda db: db.value("SELECT reply FROM replies WHERE key = ?", key))
        return None if found is None else unpack(found).decode()

    def keep_reply(self, key: str, reply: str) -> None:
        def keep(db: Database) -> None:
            with db.transaction():
                db.run("INSERT OR REPLACE INTO replies VALUES (?, ?, ?)", key, pack(reply.encode()), time.time())
                db.run("DELETE FROM replies WHERE rowid <= last_insert_rowid() - ?", KEPT_REPLIES)
                while db.value("SELECT TOTAL(LENGTH(reply)) FROM replies") > KEPT_BYTES:
                    db.run("DELETE FROM replies WHERE rowid = (SELECT MIN(rowid) FROM replies)")
            db.compact()

        self.use(keep)

    def erase_replies(self) -> bool:
        """Says whether nothing of them is left on disk."""
        self.use(lambda db: db.run("DELETE FROM replies"))
        return self.use(Database.erase_remains)

    def recall(self, key: str, default: _T) -> _T:
        with suppress(msgspec.DecodeError):
            return self.use(lambda db: db.get(key, type(default), default))
        return default

    def remember(self, key: str, value: object) -> None:
        self.use(lambda db: db.put(key, value))

    def update(self, key: str, default: _T, change: Callable[[_T], _T]) -> None:
        """Recall, change and remember, with no other thread in between."""
        self.use(lambda db: db.put(key, change(db.get(key, type(default), default))))

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db = None
