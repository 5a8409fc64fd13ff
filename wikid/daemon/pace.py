"""When the next pass should begin, on the monotonic clock."""

import time
from math import inf

_QUIET_SECONDS = 0.2
_MAX_DEBOUNCE_SECONDS = 2  # a file that never stops changing must not starve the others
_MAX_BACK_OFF_SECONDS = 300
_MAX_HOLD_SECONDS = 10  # a change on disk may be the cure, so it cuts a long back-off short


class Pace:
    def __init__(self) -> None:
        self._quiet_at = self._latest_at = inf
        self._held_until = 0.0
        self._back_off = 0.0
        self.is_due = False  # whether or not a file has changed

    @property
    def pass_at(self) -> float:
        """Infinite when no pass is wanted."""
        return max(min(self._quiet_at, self._latest_at), self._held_until)

    def changed(self, settle_seconds: float = 0) -> None:
        """A pass that began before a source had settled would only have to look again."""
        now = time.monotonic()
        self._quiet_at = now + max(_QUIET_SECONDS, settle_seconds)
        self._latest_at = min(self._latest_at, now + _MAX_DEBOUNCE_SECONDS)

    def due(self) -> None:
        self._latest_at, self.is_due = time.monotonic(), True

    def began(self) -> None:
        self._quiet_at = self._latest_at = inf
        self.is_due = False

    def succeeded(self) -> None:
        self._back_off = 0
        # A pass that asks to run again at once, every time, must not spin.
        self._held_until = time.monotonic() + _QUIET_SECONDS

    def failed(self) -> float:
        """Seconds until the next try."""
        self._back_off = min(self._back_off * 2 or 1, _MAX_BACK_OFF_SECONDS)
        self._held_until = time.monotonic() + min(self._back_off, _MAX_HOLD_SECONDS)
        return self._back_off
