"""A page of excerpts that many sources feed. It is made from a few of them, so a passing mention changes nothing."""

from collections.abc import Collection
from typing import NamedTuple

from wikid.knowledge.store import Store, StoredClaim

SHOWN_SOURCES = 10
_NEWEST = 3  # of those places, for the latest sources that are much about the subject
_COUNT_STEP = 5


class Hub(NamedTuple):
    path: str
    chosen: frozenset[str]  # ids of the sources that it shows
    source_count: int  # a round number that it has more than


def at(store: Store, path: str) -> Hub | None:
    """None if the page has room for all its sources, or if a model has read any: then a writer chooses."""
    feeders = store.feeders(path)
    if len(feeders) <= SHOWN_SOURCES or store.is_fed_by_a_model(path):
        return None
    ranked = sorted(feeders, key=lambda each: (not each.is_central, -each.claims, each.source_id))
    fullest, others = ranked[: SHOWN_SOURCES - _NEWEST], ranked[SHOWN_SOURCES - _NEWEST :]
    newest = store.newest([each.source_id for each in others if each.is_central], _NEWEST)
    in_order = dict.fromkeys([*(each.source_id for each in fullest), *newest, *(each.source_id for each in others)])
    return Hub(path, frozenset(list(in_order)[:SHOWN_SOURCES]), _rounded_down(len(feeders) - 1))


def claims_of(store: Store, hub: Hub, also: Collection[str] = ()) -> list[StoredClaim]:
    """Those of its chosen sources and of the sources `also`, and any other that is in dispute."""
    differing = store.relations(store.differing_claims_about(hub.path))
    disputed = [each.one for each in differing if each.kind == "contradicts"]
    claims = {cited.ref: cited for cited in (*store.claims_about(hub.path, {*hub.chosen, *also}), *disputed)}
    return sorted(claims.values(), key=lambda cited: (cited.source.id, cited.position))


def _rounded_down(count: int) -> int:
    """To fives, from a hundred to fifties, and so on. An exact count would have every mention rewrite the page."""
    step: int = _COUNT_STEP * 10 ** (len(str(count)) - 2)
    return count - count % step
