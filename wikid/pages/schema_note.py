"""The note into which the schema is distilled. Its text is what applies, so a person corrects a rule by editing it."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from wikid.claims import Record
from wikid.pages import pieces
from wikid.pages.ledger import row
from wikid.pages.managed_note import ManagedNote
from wikid.schema import reading
from wikid.schema.reading import Line
from wikid.schema.rules import Rules
from wikid.text import header
from wikid.vault import links

_NO_RULES = Rules()


class _Read(Record, frozen=True):
    """A `read` row: a note of the schema, as it was when distilled."""

    path: str
    version: str = ""  # empty if it was named and missing


def rows_for(versions: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(row("read", _Read(path, version)) for path, version in versions.items())


def versions_in(text: str) -> dict[str, str]:
    """Empty for any other note."""
    ledger = ManagedNote(text).ledger if "+read {" in text else None
    return {each.path: each.version for each in (ledger.records("read", _Read) if ledger else ()) if each}


@lru_cache(maxsize=2)  # every page that is rendered asks
def rules_in(text: str) -> Rules:
    return reading.read(_lines(ManagedNote(text))) if text.strip() else _NO_RULES


def _lines(managed: ManagedNote) -> Iterator[Line]:
    theirs = set(managed.written)
    region = [piece for piece, _ in managed.pieces] if managed.ledger else []
    # With no ledger, all of it is read as it stands.
    around = [each for each in managed.written if each not in region]
    whole = pieces.split(links.without_comments(header.split(managed.text).body))
    for piece in [*around, *region] if managed.ledger else whole:
        words = links.without_comments(piece)
        # Items that are numbered or indented stay in one piece.
        yield from (Line(each, piece in theirs) for each in reading.NEXT_ITEM.split(words))
