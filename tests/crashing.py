"""Run a pass in a child process, and stop it dead: at a given step on disk, or after a given time."""

import errno
import itertools
import os
import signal
import sys
import time
import warnings

# Reports and status say when things happened, which a crash changes.
ASIDE = ("wiki/status.md", "wiki/reports/")


def _fork(work):
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if child == 0:
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    return child


def _at_step(step, action, events):
    """A step is the creation, renaming or removal of a staged file, a note or the journal."""
    steps = itertools.count()

    def watch(event, arguments):
        is_write = event in events and (event != "open" or "w" in str(arguments[1]))
        if is_write and str(arguments[0]).endswith((".tmp", ".md", "journal")) and next(steps) == step:
            action()

    sys.addaudithook(watch)


def _kill():
    os.kill(os.getpid(), signal.SIGKILL)


def _fill_disk():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def stop_at_step(work, step, *, full_disk=False):
    """Whether there was such a step. On a full disk only creations count, since nothing else needs room."""
    action, events = (_fill_disk, {"open"}) if full_disk else (_kill, {"open", "os.rename", "os.remove"})
    child = _fork(lambda: (_at_step(step, action, events), work()))
    return os.waitpid(child, 0)[1] != 0


def kill_after(work, seconds):
    """Whether it was still running."""
    child = _fork(work)
    time.sleep(seconds)
    os.kill(child, signal.SIGKILL)
    return os.waitpid(child, 0)[1] != 0
