"""The process that runs passes. It reads a pickled Site for each from stdin, and reports on stdout."""

import gc
import logging
import os
import pickle
import sys
import threading
import time
from logging.handlers import QueueHandler
from queue import SimpleQueue
from typing import BinaryIO

from wikid import background
from wikid.claims import Notice
from wikid.config import VaultConfig
from wikid.daemon.messages import Cue, Failed, Finished, Message
from wikid.daemon.touched import Written
from wikid.errors import EditConflictError, WikidError

_OBJECTS_A_COLLECTION = 50_000  # a look makes several for each file, and hardly any in cycles
_log = logging.getLogger("wikid.daemon.worker")
_Order = tuple[VaultConfig, list[Notice]]


class _Reports(QueueHandler):
    """Log records and other messages, sent to the daemon in the order that they arose."""

    def __init__(self, pipe: BinaryIO) -> None:
        super().__init__(SimpleQueue())
        self._pipe = pipe
        self._sending = threading.Lock()

    def enqueue(self, record: Message) -> None:
        with self._sending:
            self._pipe.write(pickle.dumps(record))
            self._pipe.flush()


def _take_orders(pipe: BinaryIO, orders: SimpleQueue[_Order]) -> None:
    try:
        while True:
            orders.put(pickle.load(pipe))
    finally:
        # The daemon is gone. Stopping anywhere is safe: operations are journalled.
        os._exit(0)


def _one_pass(config: VaultConfig, told: list[Notice], reports: _Reports) -> Finished | Failed:
    from wikid.wiki import run_pass

    written: Written = {}
    try:
        again_at = run_pass(config, notify=reports.enqueue, told=told, written=written)
        return Finished(again_at, background.is_busy(), written)
    except EditConflictError:
        return Finished(time.time() + 1, background.is_busy())
    except WikidError as error:
        return Failed(Notice("wikid has paused", str(error), problem=True), background.is_busy())
    except OSError as error:
        _log.info("The pass stopped: %s", error)
        body = f"{error.strerror or error}. Check the disk's space and permissions; wikid will try again by itself."
        return Failed(Notice("wikid has paused", body, problem=True), background.is_busy())


def main() -> None:
    # The pipes are kept from libraries that print, and from child processes that read.
    inbound, reports = os.fdopen(os.dup(0), "rb"), _Reports(os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    logging.getLogger().addHandler(reports)
    logging.getLogger("wikid").setLevel(logging.INFO)
    background.listeners.append(lambda: reports.enqueue(Cue.DUE))
    orders: SimpleQueue[_Order] = SimpleQueue()
    threading.Thread(target=_take_orders, args=(inbound, orders), daemon=True).start()
    try:
        while True:
            reports.enqueue(_one_pass(*orders.get(), reports))
    except BaseException:
        _log.exception("The worker crashed.")
    finally:
        sys.stderr.flush()
        os._exit(1)  # without waiting for threads that are in a model call


if __name__ == "__main__":
    main()
