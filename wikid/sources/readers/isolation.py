"""Reads a file in a process of its own, so that a parser that hangs or crashes takes down only that source."""

import errno
import faulthandler
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from wikid.claims import Document
from wikid.errors import HeldError, SourceError
from wikid.sources.readers import limits, parsing

_MEMORY_BYTES = 4096 * limits.MIB
_REMEDY = "Save it again from the program that made it, then run `wikid retry`."
_patience = 0.0  # seconds; set only in the reading process


class _Reply(Struct):
    document: Document | None = None
    cause: str = ""
    remedy: str = ""
    held: bool = False
    os_error: int = 0


def read(file: Path, size: int) -> Document:
    patience = limits.STALL_SECONDS + limits.STALL_SECONDS_PER_MIB * min(size, limits.TEXT_BYTES) / limits.MIB
    # -P keeps the working folder, which may hold other people's files, off the import path.
    program = f"from {__name__} import serve; serve()"
    command = [sys.executable, "-P", "-c", program, str(file), str(patience)]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=limits.TOTAL_SECONDS)
    except subprocess.TimeoutExpired:
        raise SourceError(f"Reading it took over {limits.TOTAL_SECONDS / 3600:.0f} hours", "Split it.") from None
    if -done.returncode in (signal.SIGINT, signal.SIGTERM):
        raise OSError(errno.EINTR, "its reader was told to stop")
    if done.returncode and b"Timeout (" in done.stderr:
        raise SourceError(f"Its reader made no progress for {patience:.0f} seconds", _REMEDY)
    if done.returncode:
        raise SourceError(f"Its reader crashed (exit status {done.returncode})", _REMEDY)
    reply = msgspec.msgpack.decode(done.stdout, type=_Reply)
    if reply.document:
        return reply.document
    if reply.os_error:
        raise OSError(reply.os_error, reply.cause)
    raise (HeldError if reply.held else SourceError)(reply.cause, reply.remedy)


def report_progress() -> None:
    """Restart the clock. It runs outside the interpreter, so it also stops a parser that is stuck in C."""
    if _patience:
        faulthandler.dump_traceback_later(_patience, exit=True)


def serve() -> None:
    global _patience
    _patience = float(sys.argv[2])
    report_progress()
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit is in force already
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)  # whatever a parser prints stays out of the reply
        try:
            reply = _Reply(parsing.parse(Path(sys.argv[1])))
        except SourceError as error:
            reply = _Reply(cause=error.cause, remedy=error.remedy, held=isinstance(error, HeldError))
        except OSError as error:
            reply = _Reply(cause=error.strerror or "", os_error=error.errno or errno.EIO)
        answer.write(msgspec.msgpack.encode(reply))
