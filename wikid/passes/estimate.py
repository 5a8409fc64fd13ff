"""What compiling some sources would cost, before any call is made."""

import math
from collections.abc import Sequence

from msgspec import Struct

from wikid.config import Settings
from wikid.ingest.chunk import size_for
from wikid.sources.cache import Entry

# For each token of a source: it is read once, and its claims are sent again to relate and to compose.
_PROMPT_RATIO, _REPLY_RATIO, _INSTRUCTIONS = 3.0, 2.5, 600


class Estimate(Struct, frozen=True):
    sources: list[str]
    calls: int = 0
    tokens: int = 0
    cost: float | None = None


def estimate(settings: Settings, entries: Sequence[Entry]) -> Estimate:
    paths = [entry.path for entry in entries]
    if settings.model is None:
        return Estimate(paths)
    chunk = size_for(settings.model.context_tokens)
    calls = sum(2 + math.ceil(entry.tokens / chunk * (1.5 if entry.tokens > chunk else 1)) for entry in entries)
    size = sum(entry.tokens for entry in entries)
    prompt, reply = int(size * _PROMPT_RATIO) + calls * _INSTRUCTIONS, int(size * _REPLY_RATIO)
    return Estimate(paths, calls, prompt + reply, settings.model.cost(prompt, reply))
