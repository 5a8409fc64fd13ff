"""What lint finds."""

from typing import Literal

from msgspec import Struct

from wikid.claims import Notice
from wikid.digests import digest

Severity = Literal["error", "warning", "info"]


class Fix(Struct, frozen=True):
    """Characters `start` to `end` of the finding's note become `text`."""

    start: int
    end: int
    text: str
    safe: bool = False  # nothing else can have been meant, so `--fix` may apply it


class Finding(Struct, frozen=True):
    path: str
    line: int
    target: str
    message: str
    other: str = ""  # a second file that it concerns, such as a link's likely target
    fix: Fix | None = None
    claims: tuple[str, ...] = ()  # the refs of two claims that disagree
    cause: str = ""  # what it shares with other findings, such as a missing folder
    size: int = 1  # how many places it speaks for
    offers: tuple[tuple[str, ...], ...] = ()  # what a box can do to the page: a verb, its path, and details
    candidates: tuple[str, ...] = ()  # the files that have the name which its link gives
    # A rule leaves these to the registry.
    rule: str = ""
    severity: Severity = "info"

    @property
    def key(self) -> str:
        """The same from run to run, wherever in its note the finding moves."""
        return digest(self.rule, self.path, self.target, length=8)


class LintResult(Struct, frozen=True):
    findings: list[Finding]
    fixed: list[Finding]  # put right by `--fix`, and so no longer among the findings
    report: str | None
    notices: list[Notice]
