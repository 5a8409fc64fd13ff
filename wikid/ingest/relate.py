"""What code is sure of between new claims and earlier ones: the same words, but for a figure or a negation."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, Claim, CompiledSource, Origin, Relation, Subject
from wikid.knowledge import identity
from wikid.knowledge.store import Store, StoredClaim
from wikid.text.conflicts import Side, certain, telling_words
from wikid.text.grammar import leans_on_context
from wikid.text.words import find_name, overlap, terms

MIN_OVERLAP = 0.3
_PAIRS_A_CLAIM = 3
_SEARCH_LIMIT = 50  # claims


class _Pair(NamedTuple):
    score: float
    claim: Claim
    earlier: StoredClaim
    sides: tuple[Side, Side]


def relate(store: Store, source: CompiledSource) -> CompiledSource:
    """Its claims that are new, to those of all other sources."""
    judged = {cited.versioned_ref for cited in store.claims_from(source.id)}
    return _related(source, _shortlist(store, source, judged))


def relate_to(store: Store, source: CompiledSource, other_ids: Collection[str]) -> CompiledSource:
    """All its claims, to those of sources that it has not met."""
    known = {(each.one.claim.id, each.other.ref) for each in store.relations(store.claims_from(source.id))}
    pairs = (pair for pair in _shortlist(store, source, set()) if pair.earlier.source.id in other_ids)
    return _related(source, [pair for pair in pairs if (pair.claim.id, pair.earlier.ref) not in known])


def _related(source: CompiledSource, pairs: list[_Pair]) -> CompiledSource:
    found: dict[str, list[Relation]] = defaultdict(list)
    for pair in pairs:
        if kind := certain(*pair.sides):
            found[pair.claim.id].append(Relation(kind, pair.earlier.ref, pair.claim.pin + pair.earlier.claim.pin))
    claims = (replace(claim, relations=(*claim.relations, *found[claim.id])) for claim in source.claims)
    return replace(source, claims=tuple(claims))


def _shortlist(store: Store, source: CompiledSource, judged: set[str]) -> list[_Pair]:
    """For each new fact, the most alike facts that other sources give about the same subject."""
    subjects = {subject.name: subject for subject in source.subjects}
    page_of = cache(lambda name: store.resolve(subjects[name]))
    said_of = cache(lambda name: _said_of(store, subjects[name]))

    def is_about(name: str, cited: StoredClaim) -> bool:
        return page_of(name) in store.pages_of(cited.ref) if page_of(name) else cited.ref in said_of(name)

    pairs = []
    for claim in source.claims:
        if claim.kind != "fact" or not claim.subjects or f"{source.id}/{claim.id}@{claim.pin}" in judged:
            continue
        side = _side(claim, source.origin)
        alike = (each for each in _alike(store, source.id, side) if any(is_about(n, each[1]) for n in claim.subjects))
        for score, other in islice(alike, _PAIRS_A_CLAIM):
            # What `it` means is certain only where each claim has one subject.
            is_vague = leans_on_context(claim.text) and len(claim.subjects) + len(other.claim.subjects) > 2
            if claim.exhibits == other.claim.exhibits and not is_vague:
                pairs.append(_Pair(score, claim, other, (side, _side(other.claim, other.source.origin))))
    return sorted(pairs, key=lambda pair: -pair.score)


def _alike(store: Store, own_id: str, side: Side) -> list[tuple[float, StoredClaim]]:
    """Other sources' facts in much the same words, the closest first. Reading all of a subject's would not scale."""
    found = store.claims_with_all(telling_words(side), _SEARCH_LIMIT)
    facts = (cited for cited in found if cited.source.id != own_id and cited.claim.kind == "fact")
    scored = ((overlap(terms(side.text), terms(cited.claim.text)), cited) for cited in facts)
    close = (each for each in scored if each[0] >= MIN_OVERLAP)
    return sorted(close, key=lambda each: (each[0], each[1].ref), reverse=True)


def _side(claim: Claim, origin: Origin) -> Side:
    return Side(claim.text, claim.as_of, origin.published[:10], _language(origin))


def _said_of(store: Store, subject: Subject) -> set[str]:
    """Refs, for a subject with no page. If it gets one now, that also gains the claims that only name it."""
    name = subject.spellings[0]
    naming = store.claims_with(name, 100, phrase=True) if subject.central else []
    return {cited.ref for cited in naming if find_name(name, cited.claim.text)} | {
        cited.ref
        for source_id, other, _ in store.subjects_keyed(identity.keys_of(subject))
        if identity.may_be_same(subject, other)
        for cited in store.claims_naming(source_id, other.name)
    }


def _language(origin: Origin) -> str:
    """Of its claims, if that is known to be its own."""
    return origin.language if origin.compiler == EXTRACTIVE else ""
