"""What code is sure of between new claims and earlier ones: the same words, but for a figure or a negation."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, Claim, CompiledSource, Origin, Relation, Subject
from wikid.knowledge import identity
from wikid.knowledge.store import Store, StoredClaim
from wikid.text.conflicts import Side, certain
from wikid.text.grammar import leans_on_context
from wikid.text.words import find_name, overlap, terms

MIN_OVERLAP = 0.3
_PAIRS_A_CLAIM = 3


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
    about: dict[str, list[StoredClaim]] = {}
    for subject in source.subjects:
        earlier = _said_of(store, subject)
        about[subject.name] = [
            c for c in earlier if c.source.id != source.id and c.claim.kind == "fact" and c.claim.text
        ]
    words = {cited.ref: terms(cited.claim.text) for earlier in about.values() for cited in earlier}
    pairs = []
    for claim in source.claims:
        if claim.kind != "fact" or f"{source.id}/{claim.id}@{claim.pin}" in judged:
            continue
        own, side = (
            terms(claim.text),
            Side(claim.text, claim.as_of, source.origin.published[:10], _language(source.origin)),
        )
        candidates = {cited.ref: cited for name in claim.subjects for cited in about[name]}
        scored = sorted(((overlap(own, words[name]), name) for name in candidates), reverse=True)
        for score, name in scored[:_PAIRS_A_CLAIM]:
            other = candidates[name]
            is_same_exhibit = claim.exhibits == other.claim.exhibits
            # What `it` means is certain only where each claim has one subject.
            is_vague = leans_on_context(claim.text) and len(claim.subjects) + len(other.claim.subjects) > 2
            if score >= MIN_OVERLAP and is_same_exhibit and not is_vague:
                their_side = Side(
                    other.claim.text,
                    other.claim.as_of,
                    other.source.origin.published[:10],
                    _language(other.source.origin),
                )
                pairs.append(_Pair(score, claim, other, (side, their_side)))
    return sorted(pairs, key=lambda pair: -pair.score)


def _said_of(store: Store, subject: Subject) -> list[StoredClaim]:
    if page := store.resolve(subject):
        return store.claims_about(page)
    # If it gets a page now, that page also gains the claims that only name it.
    name = subject.spellings[0]
    naming = store.claims_with(name, 100, phrase=True) if subject.central else []
    return [cited for cited in naming if find_name(name, cited.claim.text)] + [
        cited
        for source_id, other, _ in store.subjects_keyed(identity.keys_of(subject))
        if identity.may_be_same(subject, other)
        for cited in store.claims_naming(source_id, other.name)
    ]


def _language(origin: Origin) -> str:
    """Of its claims, if that is known to be its own."""
    return origin.language if origin.compiler == EXTRACTIVE else ""
