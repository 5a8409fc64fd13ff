"""The daemon's side of the worker: start it, hand it a pass, and end it."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

from wikid.claims import Notice
from wikid.config import VaultConfig
from wikid.daemon.messages import Exited, Post

# -P: the working folder may be a vault, and a file in it must never be imported.
_COMMAND = (sys.executable, "-P", "-m", "wikid.daemon.worker")
_IDLE_SECONDS = 10
_LIFE_SECONDS = 3600  # a worker that is never idle is still replaced, so that a leak cannot add up


class WorkerProcess:
    def __init__(self, post: Post) -> None:
        self._post = post
        self._process: subprocess.Popen[bytes] | None = None
        self._listener: threading.Thread | None = None
        self._born = self._idle_since = 0.0
        self.busy = False
        self.has_slow_work = False  # between passes

    def begin_pass(self, config: VaultConfig, told: list[Notice]) -> None:
        """Ends in a Finished, Failed or Exited message. Raises OSError if no process can be started."""
        if time.monotonic() - self._born > _LIFE_SECONDS and not self.has_slow_work:
            self.dismiss()
        if self._process is None:
            # In a session of its own, Ctrl-C reaches only the daemon, which then ends it.
            process = subprocess.Popen(_COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
            self._process, self._born = process, time.monotonic()
            self._listener = threading.Thread(target=self._listen, args=(process,), daemon=True)
            self._listener.start()
        self.busy = True
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(pickle.dumps((config, told)))
            self._process.stdin.flush()

    def end_pass(self, *, has_slow_work: bool) -> None:
        self.busy, self.has_slow_work, self._idle_since = False, has_slow_work, time.monotonic()

    def employs(self, pid: int) -> bool:
        return self._process is not None and self._process.pid == pid

    def dismiss_if_idle(self) -> None:
        if not (self.busy or self.has_slow_work) and time.monotonic() - self._idle_since > _IDLE_SECONDS:
            self.dismiss()

    def dismiss(self) -> None:
        """Safe in the middle of a pass. All that the worker had to say is posted by the time this returns."""
        process, self._process, self.busy = self._process, None, False
        self.has_slow_work = False
        if process is None:
            return
        if sys.platform != "win32" and process.returncode is None:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGTERM)  # its children too; git then removes its lock
        process.kill()
        assert process.stdin and self._listener
        with suppress(OSError):
            process.stdin.close()
        self._listener.join(2)

    def _listen(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdout
        try:
            with process.stdout, suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self._post(pickle.load(process.stdout))
        finally:
            process.kill()
            self._post(Exited(process.pid, process.wait()))
