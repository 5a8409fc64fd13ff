"""The last good settings, read again when their file changes."""

import time
from contextlib import suppress
from math import inf

from wikid.config import VaultConfig

_QUIET_SECONDS = 0.4  # an editor may empty the file before it writes


class LiveSettings:
    def __init__(self, config: VaultConfig) -> None:
        self.config = config
        self.reload_at = inf  # on the monotonic clock
        self._seen: tuple[int, int, int] | None = None  # so the first check catches an edit made during start-up

    def touched(self) -> None:
        self.reload_at = time.monotonic() + _QUIET_SECONDS

    def check(self) -> None:
        """For a file that gives no events, such as one outside the vault."""
        if self._signature() != self._seen:
            self.touched()

    def reload(self) -> bool:
        """Whether the settings changed. On a ConfigError the old ones stay."""
        self.reload_at, self._seen = inf, self._signature()
        # A missing file is a vanished vault or a sync under way. Defaults could turn read-only mode off.
        if self._seen is None:
            return False
        old, self.config = self.config, VaultConfig.load(self.config.root, self.config.config_file)
        return self.config != old

    def _signature(self) -> tuple[int, int, int] | None:
        with suppress(OSError):
            stat = self.config.config_file.stat()
            return stat.st_ino, stat.st_size, stat.st_ctime_ns
        return None
