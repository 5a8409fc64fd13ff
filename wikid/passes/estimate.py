"""What compiling some sources would cost, before any call is made."""

import math
from collections.abc import Sequence

from msgspec import Struct

from wikid.config import ModelSettings, Settings
from wikid.ingest.chunk import size_for
from wikid.sources.cache import Entry
from wikid.text.labels import Labels

# For each token of a source: it is read, and its claims are checked, compared, written from and checked again.
_PROMPT_RATIO, _REPLY_RATIO, _INSTRUCTIONS = 7.5, 3.5, 700
# For writing a page afresh. A hub's evidence is bounded.
_PAGE_PROMPT, _PAGE_REPLY, _CLAIM_PROMPT, _CLAIM_REPLY, _MAX_CLAIMS = 1200, 250, 130, 15, 300
_PAGES_A_CALL = 3
# For passages in a page of the owner's, which is sent too, up to a limit.
_PASSAGE_PROMPT, _PASSAGE_REPLY, _MAX_PAGE_TOKENS, _CHARACTERS_A_TOKEN = 2500, 350, 5000, 3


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
    calls = sum(2 + 2 * math.ceil(entry.tokens / chunk * (1.5 if entry.tokens > chunk else 1)) for entry in entries)
    size = sum(entry.tokens for entry in entries)
    prompt, reply = int(size * _PROMPT_RATIO) + calls * _INSTRUCTIONS, int(size * _REPLY_RATIO)
    return Estimate(paths, calls, prompt + reply, settings.model.cost(prompt, reply))


def estimate_rewriting(model: ModelSettings, claims_by_page: Sequence[int]) -> Estimate:
    pages, claims = len(claims_by_page), sum(min(count, _MAX_CLAIMS) for count in claims_by_page)
    prompt, reply = pages * _PAGE_PROMPT + claims * _CLAIM_PROMPT, pages * _PAGE_REPLY + claims * _CLAIM_REPLY
    return Estimate([], 2 * math.ceil(pages / _PAGES_A_CALL), prompt + reply, model.cost(prompt, reply))


def estimate_passages(settings: Settings, page_lengths: Sequence[int]) -> Estimate:
    if settings.model is None:
        return Estimate([])
    prompt = sum(_PASSAGE_PROMPT + min(length // _CHARACTERS_A_TOKEN, _MAX_PAGE_TOKENS) for length in page_lengths)
    pages = len(page_lengths)
    reply = pages * _PASSAGE_REPLY
    return Estimate([], 2 * math.ceil(pages / _PAGES_A_CALL), prompt + reply, settings.model.cost(prompt, reply))


def price(labels: Labels, guess: Estimate) -> str:
    if not guess.calls:
        return labels("status_free")
    return labels("status_estimate", calls=guess.calls, tokens=f"{guess.tokens:,}", money=in_money(guess.cost))


def in_money(cost: float | None) -> str:
    return "" if cost is None else f", ≈ {cost:.2f}"
