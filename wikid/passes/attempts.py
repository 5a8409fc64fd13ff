"""The durable part of the queue: what was asked for one version of a file, and how trying it went."""

import time

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from wikid.state.database import Database

_FIRST_RETRY_SECONDS = 60


class Ticket(Struct, frozen=True, omit_defaults=True):
    digest: str = ""
    wanted: bool = False  # compile it, even if it is lazy, in the backlog or looks like junk
    afresh: bool = False
    focus: str = ""
    attempts: int = 0
    next_try: float = 0
    error: str = ""
    missing_since: float = 0


class Tickets:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._all = {path: msgspec.json.decode(blob, type=Ticket) for path, blob in db.run("SELECT * FROM queue")}

    def get(self, path: str, digest: str) -> Ticket:
        """A file that changed starts with a clean record, but what was asked for still is."""
        ticket = self._all.get(path, Ticket())
        return ticket if ticket.digest == digest else Ticket(digest, ticket.wanted, ticket.afresh, ticket.focus)

    def put(self, path: str, ticket: Ticket) -> None:
        self._all[path] = ticket
        self._db.run("INSERT OR REPLACE INTO queue VALUES (?, ?)", path, msgspec.json.encode(ticket))

    def want(self, path: str, *, afresh: bool = False, focus: str = "") -> None:
        self.put(path, Ticket(wanted=True, afresh=afresh, focus=focus))

    def fail(self, path: str, digest: str, error: str) -> Ticket:
        ticket = self.get(path, digest)
        next_try = time.time() + _FIRST_RETRY_SECONDS * 5 ** min(ticket.attempts, 4)
        self.put(path, replace(ticket, attempts=ticket.attempts + 1, next_try=next_try, error=error))
        return self._all[path]

    def missing_since(self, path: str) -> float:
        if not self._all.get(path, Ticket()).missing_since:
            self.put(path, Ticket(missing_since=time.time()))
        return self._all[path].missing_since

    def found(self, path: str) -> None:
        if path in self._all and self._all[path].missing_since:
            self.close(path)

    def close(self, path: str) -> None:
        self._all.pop(path, None)
        self._db.run("DELETE FROM queue WHERE path = ?", path)
