"""File events, cut down to "look again". No event is trusted to say what changed."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver
from watchdog.observers.polling import PollingObserverVFS

from wikid.config import VaultConfig
from wikid.daemon.messages import Cue, Post
from wikid.daemon.touched import Touched
from wikid.text.words import fold
from wikid.vault import layout
from wikid.walk import is_temporary, within

_log = logging.getLogger(__name__)
_FALLBACK_POLL_SECONDS = 10
_RETRY_SECONDS = 60
_REMOVALS = (events.FileMovedEvent, events.FileDeletedEvent, events.DirMovedEvent, events.DirDeletedEvent)
# Not opening and closing: a pass would wake itself by reading.
_WATCHED: list[type[events.FileSystemEvent]] = [
    *_REMOVALS,
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileAttribEvent,
    events.DirCreatedEvent,
    events.EventsLostEvent,
]


class _Sieve(events.FileSystemEventHandler):
    """For one watched folder: the vault, or a source folder outside it."""

    def __init__(self, config: VaultConfig, folder: Path, post: Post, touched: Touched) -> None:
        self._post = post
        self._touched = touched
        self._sources = list(map(fold, config.source_folders))
        self._prefix = fold(folder.as_posix().rstrip("/") + "/")
        self._settings = fold(config.config_file.as_posix())
        self._is_vault = folder == config.root
        self._places = [fold(name) for name in (*config.source_folders, layout.WIKI, layout.ASK, *layout.SCHEMA_NAMES)]

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        files = [os.fsdecode(path) for path in (event.src_path, event.dest_path) if path]
        paths = {Path(file): fold(file.replace(os.sep, "/")) for file in files}
        inner = {file: path.removeprefix(self._prefix) for file, path in paths.items()}
        if isinstance(event, events.EventsLostEvent):
            self._post(Cue.EVENTS_LOST)
        elif self._settings in paths.values():
            self._post(Cue.SETTINGS_CHANGED)
        elif mattering := {file: path for file, path in inner.items() if self._matters(path, event)}:
            for file, path in mattering.items():
                self._touched.add(file, is_a_source=not self._is_vault or within(path, *self._sources))
            self._post(Cue.CHANGED)

    def _matters(self, path: str, event: events.FileSystemEvent) -> bool:
        if not _is_visible(path):
            return False
        if not self._is_vault or within(path, *self._places):
            return True
        # Elsewhere, typing is none of wikid's business, but a note that moves or goes may be linked to.
        if not isinstance(event, _REMOVALS):
            return False
        source = Path(os.fsdecode(event.src_path)).name
        return event.is_directory or (source.endswith(".md") and _is_visible(source))


class _LimitAlarm(logging.Handler):
    """A log line is watchdog's only sign that a new folder could not be watched."""

    def __init__(self, post: Post) -> None:
        super().__init__(logging.WARNING)
        self._post = post

    def emit(self, record: logging.LogRecord) -> None:
        if str(record.msg).startswith("Unable to watch"):
            self._post(Cue.EVENTS_LOST)


def _is_visible(path: str) -> bool:
    parts = path.split("/")
    return not (any(part.startswith(".") for part in parts) or is_temporary(parts[-1]))


def _visible_entries(folder: str | None) -> Iterator[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return iter([entry for entry in entries if not entry.name.startswith(".")])


def watched_folders(config: VaultConfig) -> dict[Path, tuple[int, int]]:
    """Those that exist now, each with its device and inode."""
    sources = (Path(os.path.realpath(config.root / name)) for name in config.source_folders)
    found = {}
    for folder in (config.root, *(source for source in sources if not source.is_relative_to(config.root))):
        with suppress(OSError):
            stat = folder.stat()
            found[folder] = (stat.st_dev, stat.st_ino)
    return found


class Watcher:
    def __init__(self, post: Post) -> None:
        self._post = post
        self._observer: BaseObserver | None = None
        self._folders: dict[Path, tuple[int, int]] = {}
        self._tried_at = 0.0
        self._alarm = _LimitAlarm(post)
        self.touched = Touched()

    def watch(self, config: VaultConfig) -> None:
        """Start afresh. Changes made meanwhile give no event, so a pass must follow."""
        self.stop()
        self._folders, self._tried_at = watched_folders(config), time.monotonic()
        logging.getLogger("watchdog").addHandler(self._alarm)
        if not config.settings.watch.poll_seconds:
            try:
                self._start(Observer(), config)
                return
            except OSError as error:
                _log.warning("Cannot watch for changes (%s), so wikid will poll. See `wikid doctor`.", error.strerror)
        seconds = config.settings.watch.poll_seconds or _FALLBACK_POLL_SECONDS
        try:
            self._start(PollingObserverVFS(os.lstat, _visible_entries, polling_interval=seconds), config)
        except OSError as error:
            _log.warning("Cannot poll for changes (%s). wikid will try again in a minute.", error.strerror)

    def is_stale(self, config: VaultConfig) -> bool:
        """A watch dies with its folder, or follows it when it is renamed, and in neither case says so."""
        threads = [self._observer, *self._observer.emitters] if self._observer else []
        if not threads and time.monotonic() > self._tried_at + _RETRY_SECONDS:
            return True  # access may have been granted since
        return watched_folders(config) != self._folders or not all(thread.is_alive() for thread in threads)

    def stop(self) -> None:
        logging.getLogger("watchdog").removeHandler(self._alarm)
        if self._observer:
            self._observer.stop()
        self._observer = None

    def _start(self, observer: BaseObserver, config: VaultConfig) -> None:
        try:
            for folder in self._folders:
                sieve = _Sieve(config, folder, self._post, self.touched)
                observer.schedule(sieve, folder, recursive=True, event_filter=_WATCHED)
            observer.start()
        except OSError:
            observer.stop()
            raise
        self._observer = observer
