"""The files that had events since the last pass began. They tell when to look, and never what changed."""

import threading
from pathlib import Path

Written = dict[Path, tuple[int, int] | None]  # size and time of modification, or None for a file that was deleted


class Touched:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._files: set[Path] = set()
        self.has_a_source = False

    def add(self, file: Path, *, is_a_source: bool) -> None:
        with self._lock:
            self._files.add(file)
            self.has_a_source |= is_a_source

    def take(self) -> set[Path]:
        with self._lock:
            files, self._files, self.has_a_source = self._files, set(), False
        return files


def are_as_written(files: set[Path], written: Written) -> bool:
    """Whether each is exactly as a pass left it, so that its event was only the echo of that."""
    return all(file in written and _signature(file) == written[file] for file in files)


def _signature(file: Path) -> tuple[int, int] | None:
    try:
        stat = file.lstat()
    except OSError:
        return None
    return stat.st_size, stat.st_mtime_ns
