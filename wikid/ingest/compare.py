"""What the model sees where the claims of new sources lie beside others: disagreements, and the pages to make."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wikid.claims import Claim, RelationKind
from wikid.errors import TooLongError
from wikid.ingest.plan import Plan, Planning
from wikid.knowledge.store import ClaimRelation, Source, Store, StoredClaim
from wikid.llm.client import Model
from wikid.llm.prompts import compare as prompts
from wikid.llm.prompts import plan as plan_prompts
from wikid.pages.context import PageContext
from wikid.text.words import terms
from wikid.writing.check import is_able
from wikid.writing.evidence import Evidence, in_reading_order, item_of, tokens_of, within

_KINDS: dict[str, RelationKind] = {
    "conflict": "contradicts",
    "update": "supersedes",
    "views": "opposes",
    "mistake": "corrects",
}
_REVERSED: dict[RelationKind, RelationKind] = {"supersedes": "superseded", "corrects": "corrected"}
_MAX_NEW_TOKENS = 30_000  # of one call
_EARLIER_TOKENS = 2500  # or as many as the new claims take, if that is more
_YEAR = re.compile(r"\b(?:1\d|20)\d\d\b")
_log = logging.getLogger(__name__)


class Comparison(NamedTuple):
    """What one call is shown."""

    new: list[StoredClaim]
    earlier: list[StoredClaim]
    planning: Planning | None = None


class Findings(NamedTuple):
    relations: list[ClaimRelation]  # each with a new claim as its first side
    plans: list[Plan]


def next_sources(store: Store, waiting: Sequence[Source], context_tokens: int) -> list[Source]:
    """As many as one call holds, so that a batch of clips is read once."""
    chosen: list[Source] = []
    room = _room(context_tokens)
    for source in sorted(waiting, key=lambda each: each.origin.path):
        room -= tokens_of(_comparable(store.claims_from(source.id)))
        if chosen and room < 0:
            break
        chosen.append(source)
    return chosen


def _room(context_tokens: int) -> int:
    return min(_MAX_NEW_TOKENS, context_tokens * 2 // 5)


def _comparable(claims: Sequence[StoredClaim]) -> list[StoredClaim]:
    return [cited for cited in claims if cited.claim.text and not _is_a_recipe(cited.claim)]


def _is_a_recipe(claim: Claim) -> bool:
    """Advice may oppose another source's view, but code to run says nothing of the world."""
    return claim.kind == "instruction" and bool(claim.exhibits)


def comparisons(
    context: PageContext, sources: Sequence[Source], context_tokens: int, *, may_plan: bool
) -> Iterator[Comparison]:
    """One, unless a source is too long for that. None if no subject has two sources and there is nothing to plan."""
    store = context.store
    new = _comparable([cited for source in sources for cited in store.claims_from(source.id)])
    own = {source.id for source in sources}
    while some := within(new, _room(context_tokens)):
        taken = {cited.ref for cited in some}
        new = [cited for cited in new if cited.ref not in taken]
        earlier = _earlier(store, some, own)
        budget = min(max(_EARLIER_TOKENS, tokens_of(some)), context_tokens * 3 // 10)
        shown = within(earlier, budget)
        planning = Planning(context, some, _side_by_side(some, shown)) if may_plan else None
        if planning and planning.is_needed:
            yield Comparison(some, shown, planning)
        elif earlier or _share_a_subject(store, some):
            yield Comparison(some, shown)


def _side_by_side(new: list[StoredClaim], earlier: list[StoredClaim]) -> list[StoredClaim]:
    return [*in_reading_order(earlier), *in_reading_order(new)]


def _share_a_subject(store: Store, claims: list[StoredClaim]) -> bool:
    sources = {cited.source.id for cited in claims}
    named = Counter(key for each in sources for key in {page or one.name for one, page in store.subjects(each)})
    return max(named.values(), default=0) > 1


def _earlier(store: Store, new: list[StoredClaim], own: set[str]) -> list[StoredClaim]:
    """What other sources say of the same subjects. Where not all of it fits, the likeliest to disagree comes first."""
    by_page: dict[str, list[StoredClaim]] = defaultdict(list)
    for cited in new:
        for page in store.pages_of(cited.ref):
            by_page[page].append(cited)
    claims: dict[str, StoredClaim] = {}
    scores: dict[str, float] = defaultdict(float)
    for page, ours in by_page.items():
        # A source that still waits meets these claims in its own turn.
        said = [c for c in store.claims_about(page) if c.source.id not in own and not c.source.origin.uncompared]
        years = set(_YEAR.findall(" ".join(f"{c.claim.text} {c.claim.as_of}" for c in ours)))
        words = terms(" ".join(c.claim.text for c in ours))
        for cited in _comparable(said):
            claims[cited.ref] = cited
            same_time = not years.isdisjoint(_YEAR.findall(f"{cited.claim.text} {cited.claim.as_of}"))
            theirs = terms(cited.claim.text)
            # A small subject in common says more than a hub does.
            scores[cited.ref] += (1 + same_time + 2 * len(theirs & words) / (len(theirs) + 1)) / len(said) ** 0.25
    return sorted(claims.values(), key=lambda cited: -scores[cited.ref])


def findings(model: Model, comparison: Comparison) -> Findings:
    """A model that has not proved its judgement is not asked."""
    if not is_able(model, "relate"):
        _log.info("Claims are compared by rule only: this model gets plain test cases wrong.")
        return Findings([], [])
    new, earlier, planning = comparison
    claims, refs = _side_by_side(new, earlier), {cited.ref for cited in new}
    evidence = Evidence([item_of(cited, source_note=" (new)" if cited.ref in refs else "") for cited in claims]).show()
    try:
        if planning is None:
            reply = model.ask("relate", prompts.SYSTEM, evidence, prompts.Reply)
            return Findings(_relations(reply, claims, refs), [])
        both = model.ask("relate", planning.system(model.context_tokens), planning.prompt(evidence), plan_prompts.Reply)
        return Findings(_relations(both, claims, refs), [planning.read(both.pages)])
    except TooLongError:
        if planning:
            return findings(model, Comparison(new, earlier))
        if len(new) < 2 or not earlier:
            raise
        halves = (new[: len(new) // 2], new[len(new) // 2 :])
        found = (findings(model, Comparison(half, earlier[: len(earlier) // 2 + 1])) for half in halves)
        return Findings([relation for each in found for relation in each.relations], [])


def _relations(reply: prompts.Reply, claims: list[StoredClaim], new: set[str]) -> list[ClaimRelation]:
    numbered = dict(enumerate(claims, 1))
    found: dict[frozenset[str], ClaimRelation] = {}
    for finding in reply.disagreements:
        if finding.first in numbered and finding.second in numbered:
            one, kind, other = numbered[finding.first], _KINDS[finding.kind], numbered[finding.second]
            if one.ref not in new:
                one, kind, other = other, _REVERSED.get(kind, kind), one
            if one.ref in new and one.source != other.source:
                found.setdefault(frozenset((one.ref, other.ref)), ClaimRelation(one, kind, other))
    return list(found.values())
