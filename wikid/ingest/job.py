"""One source that is due to be compiled."""

from dataclasses import dataclass

from wikid.knowledge.store import Source
from wikid.sources.cache import Entry


@dataclass(frozen=True)
class Job:
    entry: Entry
    source: Source | None = None
    focus: str = ""
    asked_focus: str = ""  # given in a command or a review, so the source page must record it
    afresh: bool = False
    earlier: tuple[str, ...] = ()
    proposal: str = ""  # its note in wiki/review/, if it has one
