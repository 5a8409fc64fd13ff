"""The daemon's loop. It decides when a pass runs, and never loads the code that a pass needs."""

import logging
import signal
import threading
import time
from contextlib import ExitStack, suppress
from math import inf
from queue import Empty, SimpleQueue

from wikid.claims import Notice
from wikid.config import VaultConfig
from wikid.daemon.access import check_folder, claim_vault, lock_file
from wikid.daemon.environment import load_secrets
from wikid.daemon.logbook import log_file, open_log
from wikid.daemon.messages import Cue, Exited, Failed, Finished, Message
from wikid.daemon.notify import send
from wikid.daemon.pace import Pace
from wikid.daemon.settings import LiveSettings
from wikid.daemon.timers import Timers
from wikid.daemon.touched import Written, are_as_written
from wikid.daemon.watcher import Watcher
from wikid.daemon.worker_process import WorkerProcess
from wikid.errors import ConfigError, VaultError

_log = logging.getLogger(__name__)


def serve(config: VaultConfig) -> int:
    """Run until SIGTERM or SIGINT. Raises VaultError if the vault already has a daemon."""
    inbox: SimpleQueue[Message] = SimpleQueue()
    with ExitStack() as stack:
        for number in (signal.SIGTERM, signal.SIGINT):
            stack.callback(signal.signal, number, signal.signal(number, lambda *_: inbox.put(Cue.STOP)))
        load_secrets()
        daemon = _Daemon(config, inbox)
        stack.callback(daemon.stop)
        daemon.run()
    return 0


class _Daemon:
    def __init__(self, config: VaultConfig, inbox: SimpleQueue[Message]) -> None:
        self._lock = claim_vault(config)
        open_log(config)
        self._inbox = inbox
        self._settings = LiveSettings(config)
        self._pace = Pace()
        self._worker = WorkerProcess(inbox.put)
        self._watcher = Watcher(inbox.put)
        self._timers = Timers(inbox.put)
        self._vault_was_there = config.root.exists()
        self._told: dict[str, Notice] = {}
        self._unmirrored: list[Notice] = []  # the daemon's own notices, for the next pass to put in status.md
        self._handed_over = 0
        self._written: Written = {}  # by the last pass

    @property
    def _config(self) -> VaultConfig:
        return self._settings.config

    def run(self) -> None:
        self._timers.follow(self._config.settings)
        self._rewatch()
        _log.info("Watching %s for sources in %s.", self._config.root, ", ".join(self._config.source_folders))
        while (message := self._next_message()) is not Cue.STOP:
            if message is not None:
                self._handle(message)
            if self._settings.reload_at <= time.monotonic():
                self._reload()
            if self._pass_at() <= time.monotonic():
                self._begin_pass()

    def stop(self) -> None:
        self._worker.dismiss()
        self._timers.stop()
        self._watcher.stop()
        _log.info("Stopped.")
        self._lock.release()

    def _pass_at(self) -> float:
        return inf if self._worker.busy or self._settings.reload_at < inf else self._pace.pass_at

    def _next_message(self) -> Message | None:
        deadline = min(self._pass_at(), self._settings.reload_at)
        with suppress(Empty):
            return self._inbox.get(timeout=None if deadline == inf else max(0, deadline - time.monotonic()))
        return None

    def _handle(self, message: Message) -> None:
        match message:
            case Cue.CHANGED:
                is_settling = self._watcher.touched.has_a_source
                self._pace.changed(self._config.settings.watch.settle_seconds if is_settling else 0)
            case Cue.SETTINGS_CHANGED:
                self._settings.touched()
            case Cue.EVENTS_LOST:
                self._rewatch()  # the lost events may have told of new folders
            case Cue.DUE:
                self._pace.due()
            case Cue.TICK:
                self._check_surroundings()
            case logging.LogRecord():
                logging.getLogger().handle(message)
            case Notice():
                self._tell(message)
            case Finished(again_at, has_slow_work, written):
                self._written = written
                self._worker.end_pass(has_slow_work=has_slow_work)
                del self._unmirrored[: self._handed_over]  # more may have come while the pass ran
                self._pace.succeeded()
                self._timers.wake_at(again_at)
                if self._told.pop("pass", None):
                    _log.info("Working again.")
            case Failed(notice, has_slow_work):
                self._worker.end_pass(has_slow_work=has_slow_work)
                self._retry(notice)
            case Exited(pid, status) if self._worker.employs(pid):
                was_busy = self._worker.busy or self._worker.has_slow_work
                self._worker.dismiss()
                if was_busy:
                    _log.error("The worker ended with status %d.", status)
                    body = f"Nothing was lost, and it will try again. Details are in {log_file(self._config)}."
                    self._retry(Notice("wikid's worker crashed", body, problem=True))

    def _begin_pass(self) -> None:
        is_an_echo = are_as_written(self._watcher.touched.take(), self._written) and not self._pace.is_due
        self._pace.began()
        if is_an_echo:
            return
        self._written = {}
        try:
            # A pass would take a vanished vault for a new one if the state folder had gone with it.
            if self._vault_was_there:
                check_folder(self._config.root)
            self._handed_over = len(self._unmirrored)
            self._worker.begin_pass(self._config, self._unmirrored)
        except (VaultError, OSError) as error:
            self._retry(Notice("wikid has paused", str(error), problem=True))

    def _retry(self, notice: Notice) -> None:
        self._tell_once("pass", notice)
        self._timers.wake_at(time.time() + self._pace.failed())

    def _check_surroundings(self) -> None:
        """Notice what gives no event."""
        self._worker.dismiss_if_idle()
        self._settings.check()
        if self._watcher.is_stale(self._config):
            self._rewatch()
        if not lock_file(self._config).exists():  # the state folder was deleted
            self._worker.dismiss()
            self._lock.release()
            self._lock = claim_vault(self._config)
            open_log(self._config)
            self._pace.due()

    def _rewatch(self) -> None:
        self._vault_was_there |= self._config.root.exists()
        self._watcher.watch(self._config)
        self._pace.due()

    def _reload(self) -> None:
        try:
            changed = self._settings.reload()
        except ConfigError as error:
            self._tell_once("settings", Notice("wikid kept its old settings", str(error), problem=True))
            self._pace.due()
            return
        self._told.pop("settings", None)
        if changed:
            _log.info("The new settings apply.")
            # A backlog may take hours, and must not go on under the old mode, model or budget.
            self._worker.dismiss()
            self._pace.succeeded()
            self._timers.follow(self._config.settings)
            self._rewatch()

    def _tell_once(self, topic: str, notice: Notice) -> None:
        if self._told.get(topic) != notice:
            self._told[topic] = notice
            self._unmirrored.append(notice)
            self._tell(notice)

    def _tell(self, notice: Notice) -> None:
        # A desktop that does not answer must not hold up the loop.
        threading.Thread(target=send, args=(self._config, notice), daemon=True).start()
