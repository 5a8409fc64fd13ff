"""What lint remembers. It is kept in the report, so that it lasts as long as the vault does."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Literal, TypeVar

import msgspec
from msgspec import field

from wikid.claims import Record
from wikid.lint.findings import Finding
from wikid.pages.context import PageContext
from wikid.pages.ledger import Ledger, from_json
from wikid.pages.managed_note import ManagedNote
from wikid.vault import layout
from wikid.vault.catalog import to_text

NAME = "Lint report.md"
REPORT = f"{layout.REPORTS}/{NAME}"
_TREND_POINTS = 12
_T = TypeVar("_T")


class Point(Record, frozen=True, array_like=True):
    day: str
    errors: int
    warnings: int


class Side(Record, frozen=True, array_like=True):
    path: str
    quote: str


class Advice(Record, frozen=True):
    path: str
    gaps: tuple[str, ...] = ()
    questions: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()


class Verdict(Record, frozen=True):
    """What the review holds against a page as a whole, for as long as the page stays as it was."""

    path: str
    version: str
    kind: Literal["twin", "junk", "mixed"]
    reason: str = ""
    other: str = ""  # its twin
    parts: tuple[tuple[str, ...], ...] = ()  # for each thing that is mixed in: a name, then the ids of its sources


class Review(Record, frozen=True):
    input_digest: str = field(default="", name="basis")  # of all pages as they were at the last review
    day: str = ""
    read: tuple[str, ...] = ()  # digests of the page versions that were reviewed
    disputes: tuple[tuple[Side, Side], ...] = ()
    advice: tuple[Advice, ...] = ()
    problem: str = ""  # why the last review stopped short
    broken: tuple[tuple[Side, str], ...] = ()  # sentences, each with what is wrong
    verdicts: tuple[Verdict, ...] = ()


class Memory(Record, frozen=True):
    pages: int = 0
    problems: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by rule, the keys of errors and warnings
    # The last change to the problems: the keys that came, how many of each rule went, and the day of the one before.
    new: tuple[str, ...] = ()
    fixed: dict[str, int] = field(default_factory=dict)
    since: str = ""
    trend: tuple[Point, ...] = ()
    review: Review = Review()

    @property
    def keys(self) -> set[str]:
        return {key for keys in self.problems.values() for key in keys}

    def after(self, findings: Iterable[Finding], day: str) -> "Memory":
        """Unchanged while the problems are, so that a run that finds nothing new has nothing to write."""
        problems = {finding.key: finding for finding in findings if finding.severity != "info"}
        known = self.keys
        if self.trend and known == problems.keys():
            return self
        by_rule: dict[str, list[str]] = {}
        for key, finding in sorted(problems.items()):
            by_rule.setdefault(finding.rule, []).append(key)
        errors = sum(finding.severity == "error" for finding in problems.values())
        trend = (*(point for point in self.trend if point.day != day), Point(day, errors, len(problems) - errors))
        return msgspec.structs.replace(
            self,
            problems={rule: tuple(keys) for rule, keys in sorted(by_rule.items())},
            new=tuple(sorted(problems.keys() - known)) if self.trend else (),
            fixed={rule: n for rule, keys in self.problems.items() if (n := sum(k not in problems for k in keys))},
            since=self.trend[-1].day if self.trend else "",
            trend=trend[-_TREND_POINTS:],
        )


def content_of(ledger: Ledger | None, kind: type[_T]) -> _T | None:
    """None if the note holds no such thing, or it is damaged."""
    return from_json(ledger.content, kind) if ledger else None


def recall(context: PageContext) -> Memory | None:
    """None if there is no report yet."""
    config = context.config
    if config.settings.why_read_only and config.outbox:
        with suppress(OSError):
            return content_of(ManagedNote(to_text((config.outbox / NAME).read_bytes())).ledger, Memory)
        return None
    return content_of(context.ledger(REPORT), Memory)
