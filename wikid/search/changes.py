"""Proof that no file has changed, which costs far less than looking at each one.

Linux queues an inotify event before the write that caused it returns, so an empty queue is such a proof. A watcher
thread could not give one: it may lag. Wherever the proof cannot be had, the answer is "look again".
"""

import os
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import FileIO
from pathlib import Path

# Network and FUSE file systems report nothing that another machine writes.
_LOCAL = re.compile(r"ext[234]|xfs|btrfs|zfs|f2fs|bcachefs|tmpfs|overlay|vfat|exfat|ntfs3")
_MOUNTS = Path("/proc/self/mountinfo")


class ChangeDetector:
    def __init__(self, folders: Sequence[Path], trust_seconds: float) -> None:
        self._folders = folders
        self._trust_seconds = trust_seconds
        self._queue: FileIO | None = None
        self._looked = False
        self._trusted_until = 0.0
        self._roots: list[tuple[int, int] | None] = []

    def is_quiet(self) -> bool:
        """Whether nothing has changed since the last call. If not, the caller must look, or else call `distrust`."""
        roots = [_identity(folder) for folder in self._folders]
        events = False
        # Not `readall`: inotify refuses a read into less room than the next event needs.
        while self._queue and self._queue.read(1 << 16):
            events = True
        if not events and roots == self._roots and time.monotonic() < self._trusted_until:
            return True
        # A command that searches once would gain nothing from watches.
        watching = self._looked and self._trust_seconds > 0 and self._watch()
        self._trusted_until = time.monotonic() + self._trust_seconds if watching else 0
        self._looked, self._roots = True, roots
        return False

    def distrust(self) -> None:
        self._trusted_until = 0

    def close(self) -> None:
        if self._queue:
            self._queue.close()
        self._queue, self._trusted_until = None, 0

    def _watch(self) -> bool:
        if sys.platform != "linux":
            return False
        from watchdog.observers import inotify_c

        flags = inotify_c.InotifyConstants
        mask = flags.IN_ALL_EVENTS & ~(flags.IN_ACCESS | flags.IN_OPEN | flags.IN_CLOSE_NOWRITE)

        try:
            remote = _remote_devices()
            if self._queue is None:
                if (descriptor := inotify_c.inotify_init()) < 0:
                    return False
                os.set_blocking(descriptor, False)
                os.set_inheritable(descriptor, False)
                self._queue = FileIO(descriptor)
            return all(
                path.stat().st_dev not in remote
                and inotify_c.inotify_add_watch(self._queue.fileno(), bytes(path), mask) >= 0
                for folder in self._folders
                if folder.exists()
                for path in _places(folder)
            )
        except OSError:
            return False


def _places(folder: Path) -> Iterator[Path]:
    """The visible folders, each before it is listed so that no new one is missed, and the links to files."""
    yield folder
    with os.scandir(folder) as scan:
        entries = [entry for entry in scan if entry.is_symlink() or entry.is_dir()]
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if not entry.is_symlink():
            yield from _places(Path(entry.path))
        elif not entry.is_dir():
            yield Path(entry.path)


def _remote_devices() -> set[int]:
    mounts = re.findall(r"^\d+ \d+ (\d+):(\d+) .*? - (\S+)", os.fsdecode(_MOUNTS.read_bytes()), re.MULTILINE)
    return {os.makedev(int(major), int(minor)) for major, minor, kind in mounts if not _LOCAL.fullmatch(kind)}


def _identity(folder: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        stat = folder.stat()
        return stat.st_dev, stat.st_ino
    return None
