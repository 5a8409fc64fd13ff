"""A claim for a passage that compiling its source passed over. It is the source's own words, cut out by code."""

import re
from bisect import bisect_right
from itertools import accumulate

from msgspec.structs import replace

from wikid.claims import Claim, CompiledSource, Document, id_of
from wikid.errors import WikidError
from wikid.ingest.chunk import MAX_TOKENS, Units, chunk_digest, chunks, size_for
from wikid.ingest.content import content_of
from wikid.ingest.subjects.mentions import Mentions
from wikid.ingest.verify import verbatim
from wikid.text.words import caseless
from wikid.vault import links

_MAX_UNITS = 5
_ADDRESS = re.compile(r'(?<=\])\((?:[^\s()]|\([^\s()]*\))*(?: "[^"]*")?\)')  # of a Markdown link


def with_claim_for(
    whole: CompiledSource, document: Document, words: str, context_tokens: int | None
) -> tuple[CompiledSource, Claim]:
    """The source with a claim for the whole sentences that the words stand in. It may have had that one already."""
    units = content_of(document)
    span = _span(units, words)
    claim = verbatim(units[span])
    if known := next((each for each in whole.claims if each.quotes == claim.quotes), None):
        return whole, known
    names = Mentions(whole.subjects).unmistakable_in(claim.text)
    claim = replace(
        claim,
        id=id_of(claim),
        subjects=tuple(names or (each.name for each in whole.subjects if each.central)),
        chunk=_chunk_at(whole, units, span.start, context_tokens),
    )
    place = {unit.text: at for at, unit in enumerate(units)}
    before = sum(place.get(each.quotes[0].text, 0) <= span.start for each in whole.claims)
    return replace(whole, claims=(*whole.claims[:before], claim, *whole.claims[before:])), claim


def _letters(text: str) -> str:
    """Emphasis, quotation marks and line breaks differ between a file and its text."""
    return "".join(filter(str.isalnum, caseless(text)))


def _span(units: Units, words: str) -> slice:
    texts, wanted = [_letters(unit.text) for unit in units], _letters(_ADDRESS.sub("", links.labels_only(words)))
    text, ends = "".join(texts), list(accumulate(map(len, texts)))
    start = text.find(wanted) if wanted else -1
    if start < 0:
        raise WikidError("The source's content does not have these words", "Copy one unbroken passage from `read`.")
    if text.find(wanted, start + 1) >= 0 and wanted not in texts:
        raise WikidError("The source has these words more than once", "Give the whole sentence.")
    if wanted in texts:
        start = ends[texts.index(wanted)] - len(wanted)
    span = slice(bisect_right(ends, start), bisect_right(ends, start + len(wanted) - 1) + 1)
    if len(units[span]) > _MAX_UNITS or len({unit.speaker for unit in units[span]}) > 1:
        raise WikidError(
            "That passage is too long for one claim", f"Give at most {_MAX_UNITS} sentences, of one speaker."
        )
    return span


def _chunk_at(whole: CompiledSource, units: Units, position: int, context_tokens: int | None) -> str:
    """So that the claim goes if that part of the source changes."""
    known = {chunk.digest for chunk in whole.chunks}
    for size in (size_for(context_tokens) if context_tokens else MAX_TOKENS, MAX_TOKENS):
        parts = chunks(units, size)
        if (name := chunk_digest(parts[bisect_right(list(accumulate(map(len, parts))), position)])) in known:
            return name
    raise WikidError("The source was compiled with other settings", "Compile it again first.")
