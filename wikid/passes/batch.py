"""Pages are written once for a batch of sources. A queue that never empties must not keep them waiting for ever."""

import time

from wikid.state.database import Database

_KEY = "batch"
_MAX_SOURCES, _MAX_SECONDS = 30, 3600  # then pages are written, or a long queue would show nothing for hours


class Batch:
    """The sources that were compiled since pages were last written."""

    def __init__(self, db: Database) -> None:
        self._db = db

    @property
    def _began_and_count(self) -> tuple[float, int]:
        return self._db.get(_KEY, tuple[float, int], (0.0, 0))

    @property
    def is_overdue(self) -> bool:
        began, count = self._began_and_count
        return count >= _MAX_SOURCES or (count > 0 and time.time() - began > _MAX_SECONDS)

    def add_source(self) -> None:
        began, count = self._began_and_count
        self._db.put(_KEY, (began or time.time(), count + 1))

    def end(self) -> None:
        if self._began_and_count[1]:
            self._db.put(_KEY, (0.0, 0))
