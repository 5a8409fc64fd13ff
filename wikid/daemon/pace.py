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

    @property
    def pass_at(self) -> float:
        """Infinite when no pass is wanted."""
        return max(min(self._quiet_at, self._latest_at), self._held_until)

    def changed(self) -> None:
        now = time.monotonic()
        self._quiet_at = now + _QUIET_SECONDS
        self._latest_at = min(self._latest_at, now + _MAX_DEBOUNCE_SECONDS)

    def due(self) -> None:
        self._latest_at = time.monotonic()

    def began(self) -> None:
        self._quiet_at = self._latest_at = inf

    def succeeded(self) -> None:
        self._back_off = 0
        # A pass that asks to run again at once, every time, must not spin.
        self._held_until = time.monotonic() + _QUIET_SECONDS

    def failed(self) -> float:
        """Seconds until the next try."""
        self._back_off = min(self._back_off * 2 or 1, _MAX_BACK_OFF_SECONDS)
        self._held_until = time.monotonic() + min(self._back_off, _MAX_HOLD_SECONDS)
        return self._back_off
