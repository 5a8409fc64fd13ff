"""What the daemon's loop is told. Watcher, timers, worker and signals only ever post these."""

from collections.abc import Callable
from enum import Enum, auto
from logging import LogRecord

from msgspec import Struct

from wikid.claims import Notice
from wikid.daemon.touched import Written


class Cue(Enum):
    CHANGED = auto()  # a file that matters to a pass
    SETTINGS_CHANGED = auto()
    EVENTS_LOST = auto()
    DUE = auto()  # a timer wants a pass
    TICK = auto()
    STOP = auto()


class Finished(Struct):
    again_at: float | None
    has_slow_work: bool = False  # the worker goes on with it, and asks for a pass when it ends
    written: Written = {}  # what it wrote and has looked at since, which calls for no further pass


class Failed(Struct):
    notice: Notice
    has_slow_work: bool = False


class Exited(Struct):
    pid: int
    status: int


Message = Cue | Finished | Failed | Exited | Notice | LogRecord
Post = Callable[[Message], None]
