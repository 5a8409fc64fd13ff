"""What compiling some sources would cost, before any call is made."""

import math
from collections.abc import Sequence

from msgspec import Struct

from wikid.config import ModelSettings, Settings
from wikid.ingest.chunk import size_for
from wikid.llm.question import PICTURE_TOKENS
from wikid.llm.transcription import PART_SECONDS, TOKENS_A_MINUTE
from wikid.pages.context import PageContext
from wikid.sources.cache import Entry
from wikid.sources.media.medium import Medium
from wikid.text.labels import Labels
from wikid.text.words import count_tokens
from wikid.writing import distil
from wikid.writing.schema import Schema

# Fitted to the runs in docs/figures.md. Each token of a source is read, and its claims are checked, compared, written
# from and checked again. However short it is, a batch also has pages written, from other sources' claims too.
_A_TOKEN, _A_SOURCE, _A_BATCH, _CALLS_A_BATCH, _REPLY_SHARE = 13, 3000, 18_000, 3, 0.2
# How many times as much a batch takes with second drafts, and rewriting, which is nothing but writing and checking.
_RIVALS_IN_A_BATCH, _RIVALS_IN_REWRITING, _RIVAL_CALLS = 1.6, 2, 2
_GUIDED_CALLS = 2  # for each source: extracting and writing are shown the schema
# For distilling: learning which of the notes that a schema names belong to it, and the size of the reply.
_CHOOSING_TOKENS, _DISTILLED_SHARE = 1500, 0.7
# For writing a page afresh. A hub's evidence is bounded.
_PAGE_PROMPT, _PAGE_REPLY, _CLAIM_PROMPT, _CLAIM_REPLY, _MAX_CLAIMS = 1200, 250, 130, 15, 300
_PAGES_A_CALL = 3
_LOOK_PROMPT, _LOOK_REPLY = 500, 600  # beside the picture itself
# For passages in a page of the owner's, which is sent too, up to a limit.
_PASSAGE_PROMPT, _PASSAGE_REPLY, _MAX_PAGE_TOKENS, _CHARACTERS_A_TOKEN = 2500, 350, 5000, 3


class Estimate(Struct, frozen=True):
    sources: list[str]
    calls: int = 0
    tokens: int = 0
    cost: float | None = None


def _priced(model: ModelSettings, calls: int, prompt: float, reply: float) -> Estimate:
    return Estimate([], calls, int(prompt) + int(reply), model.cost(int(prompt), int(reply)))


def total(*parts: Estimate) -> Estimate:
    costs = [each.cost for each in parts if each.cost is not None]
    sources = [path for each in parts for path in each.sources]
    calls, tokens = sum(each.calls for each in parts), sum(each.tokens for each in parts)
    return Estimate(sources, calls, tokens, sum(costs) if costs else None)


def estimate(context: PageContext, entries: Sequence[Entry]) -> Estimate:
    """As one batch, with the distilling of the schema if that must come first."""
    return total(estimate_batch(context, entries), *([estimate_distilling(context)] if entries else []))


def estimate_batch(context: PageContext, entries: Sequence[Entry]) -> Estimate:
    named, model = Estimate([entry.path for entry in entries]), context.config.settings.model
    named = total(named, *(_estimate_reading(model, each) for entry in entries for each in entry.unread))
    if model is None:
        return named
    chunk, schema = size_for(model.context_tokens), Schema.read(context)
    calls = sum(2 + 2 * math.ceil(entry.tokens / chunk * (1.5 if entry.tokens > chunk else 1)) for entry in entries)
    tokens: float = sum(_A_SOURCE + _A_TOKEN * entry.tokens for entry in entries)
    if entries:
        calls, tokens = calls + _CALLS_A_BATCH, tokens + _A_BATCH
    if entries and context.config.settings.second_draft:
        calls, tokens = calls + _RIVAL_CALLS, tokens * _RIVALS_IN_A_BATCH
    guidance = _GUIDED_CALLS * len(entries) * count_tokens(schema.guidance_within(model.context_tokens))
    return total(named, _priced(model, calls, tokens * (1 - _REPLY_SHARE) + guidance, tokens * _REPLY_SHARE))


def _estimate_reading(model: ModelSettings | None, medium: Medium) -> Estimate:
    if model and medium.kind != "recording":
        calls = len(medium.pages) or 1
        return _priced(model, calls, calls * (PICTURE_TOKENS + _LOOK_PROMPT), calls * _LOOK_REPLY)
    return Estimate([], math.ceil(medium.extent / PART_SECONDS), int(medium.extent / 60 * TOKENS_A_MINUTE))


def estimate_distilling(context: PageContext) -> Estimate:
    """Nothing, unless the schema has a version that waits for it."""
    model, schema = context.config.settings.model, Schema.read(context)
    if model is None or not schema.needs_distilling(window := distil.context_tokens(context.config)):
        return Estimate([])
    parts = math.ceil(schema.tokens / distil.room_in(window))
    prompt = schema.tokens + parts * distil.INSTRUCTION_TOKENS + _CHOOSING_TOKENS
    return _priced(model, parts + 1, prompt, schema.tokens * _DISTILLED_SHARE)


def estimate_rewriting(model: ModelSettings, claims_by_page: Sequence[int], *, second_draft: bool) -> Estimate:
    pages, claims = len(claims_by_page), sum(min(count, _MAX_CLAIMS) for count in claims_by_page)
    prompt, reply = pages * _PAGE_PROMPT + claims * _CLAIM_PROMPT, pages * _PAGE_REPLY + claims * _CLAIM_REPLY
    times = _RIVALS_IN_REWRITING if second_draft else 1
    return _priced(model, times * 2 * math.ceil(pages / _PAGES_A_CALL), times * prompt, times * reply)


def estimate_passages(settings: Settings, page_lengths: Sequence[int]) -> Estimate:
    if settings.model is None:
        return Estimate([])
    prompt = sum(_PASSAGE_PROMPT + min(length // _CHARACTERS_A_TOKEN, _MAX_PAGE_TOKENS) for length in page_lengths)
    pages = len(page_lengths)
    return _priced(settings.model, 2 * math.ceil(pages / _PAGES_A_CALL), prompt, pages * _PASSAGE_REPLY)


def price(labels: Labels, guess: Estimate) -> str:
    if not guess.calls:
        return labels("status_free")
    return labels("status_estimate", calls=guess.calls, tokens=f"{guess.tokens:,}", money=in_money(guess.cost))


def in_money(cost: float | None) -> str:
    return "" if cost is None else f", ≈ {cost:.2f}"
