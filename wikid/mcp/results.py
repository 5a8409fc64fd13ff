"""What the tools return. The server publishes each type as its tool's output schema."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec import Struct

from wikid.ask.answering import Citation
from wikid.claims import SourceStatus
from wikid.errors import WikidError
from wikid.lint import Finding
from wikid.passes.estimate import Estimate
from wikid.passes.results import Added, Spend
from wikid.search import Hit

MAX_ITEMS = 200
_T = TypeVar("_T")


def page_of(items: Sequence[_T], offset: int, limit: int) -> tuple[list[_T], int, int | None]:
    """Some of the items, how many there are, and where the next page starts."""
    if offset < 0 or limit < 1:
        raise WikidError("`offset` is below 0, or `limit` below 1", "Start at 0, then pass on `next_offset`.")
    end = offset + min(limit, MAX_ITEMS)
    return list(items[offset:end]), len(items), end if end < len(items) else None


class Hits(Struct):
    hits: list[Hit]
    next_offset: int | None


class Text(Struct):
    path: str
    text: str
    next_offset: int | None


class Neighbours(Struct):
    path: str
    links: list[str]
    backlinks: list[str]
    next_offset: int | None


class Answer(Struct):
    text: str
    citations: list[Citation]
    path: str | None


class Page(Struct):
    path: str
    type: str
    title: str
    summary: str


class Pages(Struct):
    pages: list[Page]
    total: int
    next_offset: int | None


class Relation(Struct):
    kind: str
    claim: str


class Claim(Struct, omit_defaults=True):
    id: str
    text: str
    quotes: list[str]
    source: str
    kind: str
    speaker: str = ""
    date: str = ""
    exhibit: str = ""
    heading: str = ""  # of its section in the source
    relations: tuple[Relation, ...] = ()


class Claims(Struct):
    claims: list[Claim]
    total: int
    next_offset: int | None


class Choice(Struct):
    choice: str
    does: str


class Listed(Finding, frozen=True):
    id: str = ""
    link_text: str = ""
    choices: tuple[Choice, ...] = ()


class Kind(Struct):
    rule: str
    count: int
    choices: list[Choice]


class Findings(Struct):
    findings: list[Listed]
    total: int
    next_offset: int | None
    kinds: list[Kind]


class Sources(Struct):
    sources: list[SourceStatus]
    total: int
    next_offset: int | None
    states: dict[str, int]
    usage: Spend
    mode: str
    has_model: bool
    paused: str
    pages_due: int
    unwritten: dict[str, str]  # pages that the model failed to write, each with the cause


class ProposedPage(Struct):
    path: str
    is_new: bool
    claims: tuple[str, ...]


class Proposal(Struct):
    source: str
    takeaways: list[str]
    disputes: list[tuple[str, str]]
    pages: list[ProposedPage]
    vetoed: list[str]


class Proposals(Struct):
    proposals: list[Proposal]
    claims: list[Claim]
    total: int
    next_offset: int | None


class NewSource(Struct):
    added: Added


class Reviewed(NewSource):
    left_out: list[str]


class Compiled(Struct):
    compiled: list[Added]
    total: int
    estimate: Estimate
    paused: str


class Changed(Struct):
    """The operations, as `undo` names them, and the notes that they changed."""

    operations: list[str]
    created: list[str]
    updated: list[str]
    removed: list[str]


class Fixed(Changed):
    cleared: int
    remaining: int
    new: list[str]  # findings that the change brought about


class Undone(Struct):
    undone: list[str]
