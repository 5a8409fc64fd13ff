"""Cut a document into chunks whose boundaries follow its content, so that an edit changes only its neighbours."""

from collections.abc import Sequence
from itertools import accumulate

from wikid.claims import Unit
from wikid.digests import digest
from wikid.llm.prompts.extract import shown
from wikid.text.words import count_tokens

MAX_TOKENS = 3400
Units = Sequence[Unit]


def size_for(context_tokens: int) -> int:
    """Room is left for the instructions, and for a reply twice the chunk's size."""
    return max(200, min(MAX_TOKENS, (context_tokens - 1200) // 4))


def chunk_digest(units: Units) -> str:
    return digest(*(f"{unit.heading}\n{unit.speaker}\n{unit.text}" for unit in units), length=8)


def chunks(units: Units, limit: int) -> list[Units]:
    sizes = [count_tokens(shown(unit)) + 3 for unit in units]
    ends = [0, *accumulate(sizes)]
    ranks = [_boundary_rank(units, at) for at in range(len(units))]
    found, spans = [], [(0, len(units))] if units else []
    while spans:
        low, high = spans.pop()
        if ends[high] - ends[low] <= limit or high - low == 1:
            found.append(units[low:high])
            continue
        inner = range(low + 1, high)
        roomy = [at for at in inner if min(ends[at] - ends[low], ends[high] - ends[at]) >= limit // 3]
        cut = min(roomy or inner, key=ranks.__getitem__)
        spans += [(cut, high), (low, cut)]
    return found


def _boundary_rank(units: Units, at: int) -> tuple[int, str]:
    """Best before a heading, then before a paragraph, and worst between an exhibit and its introduction."""
    unit, before = units[at], units[at - 1]
    if unit.heading != before.heading:
        kind = 0
    elif unit.kind != "sentence":
        kind = 3
    else:
        kind = 1 if unit.paragraph != before.paragraph else 2
    return kind, digest(unit.text)
