"""Format 1, whose ledger was one line of JSON with every claim and sentence in it.

Such a note is read as it is, and is written in today's format when it is next rendered.
"""

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from wikid.claims import Chunk, CompiledSource, Record, naming_digest
from wikid.pages.ledger import Ledger, from_json
from wikid.text.words import overlap, terms

_SAME_POINT = 0.3


class Source(CompiledSource, frozen=True):
    struck: tuple[str, ...] = ()  # ids of claims that a person deleted


class ProseSentence(Record, frozen=True):
    text: str
    claims: tuple[str, ...]  # each `ref@pin`
    inferred: bool = False


class Section(Record, frozen=True):
    heading: str  # empty for the lead
    paragraphs: tuple[tuple[ProseSentence, ...], ...]


class Prose(Struct):
    sections: tuple[Section, ...] = ()
    pending: bool = False


def upgraded(json: bytes) -> Ledger | None:
    """What all kinds share. Whatever else a source, subject or answer held becomes the ledger's `content`."""
    ledger = from_json(json, Ledger)
    if ledger is None or (ledger.kind == "source" and from_json(json, Source) is None):
        return None
    return replace(ledger, format=1, content=ledger.content if ledger.kind == "note" else msgspec.Raw(json))


def source(ledger: Ledger) -> Source:
    old = msgspec.json.decode(ledger.content, type=Source)
    origin = replace(old.origin, naming=naming_digest(old.origin.title, old.origin.url))
    return replace(_with_takeaway_ids(old), origin=origin)


def _with_takeaway_ids(old: Source) -> Source:
    """Takeaways were sentences of their own. Each becomes the claim that is most like it."""

    def nearest(takeaway: str, chunk: str) -> str:
        likeness = [(overlap(terms(takeaway), terms(c.text)), c.id) for c in old.claims if c.chunk == chunk]
        best, claim_id = max(likeness, default=(0, ""))
        return claim_id if best >= _SAME_POINT else ""

    found = ((chunk.digest, (nearest(text, chunk.digest) for text in chunk.takeaways)) for chunk in old.chunks)
    return replace(old, chunks=tuple(Chunk(name, tuple(dict.fromkeys(filter(None, ids)))) for name, ids in found))
