"""The daemon's log: a bounded file in the state folder, and stderr."""

import logging
import os
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from wikid.config import VaultConfig

FILE_ONLY = "WIKID_LOG_TO_FILE_ONLY"  # set by the LaunchAgent, since launchd never trims what goes to stderr
_MAX_BYTES = 1_000_000
_MAX_STARTUP_BYTES = 100_000


class _LogFile(RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """On a full disk, a traceback for every line would help no one."""


def log_file(config: VaultConfig) -> Path:
    return config.state_dir / "wikid.log"


def trim_startup_log() -> None:
    """launchd starts a wikid that fails again every minute, and adds each failure to the file that is its stderr."""
    with suppress(OSError):
        if os.environ.get(FILE_ONLY) and os.fstat(2).st_size > _MAX_STARTUP_BYTES:
            os.ftruncate(2, 0)
            os.lseek(2, 0, os.SEEK_SET)


def open_log(config: VaultConfig) -> None:
    handlers: list[logging.Handler] = [] if os.environ.get(FILE_ONLY) else [logging.StreamHandler()]
    handlers.append(_LogFile(log_file(config), "a", _MAX_BYTES, 2, "utf-8", delay=True, errors="backslashreplace"))
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S", handlers=handlers, force=True)
    own = logging.getLogger("wikid")
    own.handlers.clear()
    own.propagate = True
    own.setLevel(logging.INFO)


def last_lines(*files: Path, count: int) -> list[str]:
    lines: list[str] = []
    for file in files:
        with suppress(FileNotFoundError):
            lines += file.read_text(encoding="utf-8", errors="replace").splitlines()
    return lines[-count:]
