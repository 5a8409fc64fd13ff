"""Why the queue stands still: the user paused it, or the model cannot be reached."""

import time

from msgspec import Struct

from wikid.config import Settings
from wikid.digests import digest
from wikid.errors import OutageError
from wikid.state.database import Database

_QUICK_TRIES, _QUICK_SECONDS, _SLOW_SECONDS = 12, 20, 300


class Outage(Struct, frozen=True):
    message: str
    until: float
    tries: int
    settings: str


class PauseState:
    def __init__(self, db: Database, settings: Settings) -> None:
        self._db = db
        self._settings = digest(settings.model, settings.budget)

    @property
    def is_paused(self) -> bool:
        return self._db.get("paused", bool, False)

    def pause(self, paused: bool) -> None:
        self._db.put("paused", paused)

    @property
    def outage(self) -> Outage | None:
        """New settings may be the remedy, so they end it."""
        outages = self._db.get("outage", list[Outage], [])
        return outages[0] if outages and outages[0].settings == self._settings else None

    @property
    def reason(self) -> str:
        if self.is_paused:
            return "You paused it. `wikid resume` carries on."
        return self.outage.message if self.outage else ""

    def begin_outage(self, error: OutageError) -> bool:
        """Whether it is news."""
        tries = self.outage.tries if self.outage else 0
        wait = min(2 ** (tries + 1), _QUICK_SECONDS) if tries < _QUICK_TRIES else _SLOW_SECONDS
        self._db.put(
            "outage", [Outage(str(error), time.time() + (error.retry_after or wait), tries + 1, self._settings)]
        )
        return tries == 0

    def end_outage(self) -> None:
        if self._db.get("outage", list[Outage], []):
            self._db.put("outage", [])
