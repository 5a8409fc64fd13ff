"""A quote from an earlier reading of a source, found again in the present one."""

import unicodedata
from collections.abc import Iterable

from rapidfuzz import fuzz, process

from wikid.claims import Quote, Unit
from wikid.text.tidy import letters

_ALIKE, _WITHIN = 70, 90  # of 100
_SHORTEST_PART = 20  # letters


def quotable(units: Iterable[Unit]) -> dict[Quote, Unit]:
    """Each unit, and each line of an exhibit, with the unit that it is cut from."""
    whole = {Quote(unit.text, unit.kind, unit.info): unit for unit in units}
    return {Quote(line): unit for quote, unit in whole.items() for line in quote.rows} | whole


def flattened(text: str) -> str:
    """As a reader has it that knows nothing of raised or lowered text."""
    return unicodedata.normalize("NFKC", text)


def nearest(text: str, candidates: Iterable[Quote]) -> Quote | None:
    """The one that has nearly the same letters, or else that is a part of the text or has it as a part."""
    wanted, spelt = _letters(text), {quote: _letters(quote.text) for quote in candidates}
    best = process.extractOne(wanted, spelt, scorer=fuzz.ratio, score_cutoff=_ALIKE) if wanted else None
    if best is None and len(wanted) >= _SHORTEST_PART:
        long = {quote: each for quote, each in spelt.items() if len(each) >= _SHORTEST_PART}
        best = process.extractOne(wanted, long, scorer=fuzz.partial_ratio, score_cutoff=_WITHIN)
    return best[2] if best else None


def _letters(text: str) -> str:
    return letters(flattened(text))
