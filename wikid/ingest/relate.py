"""How a source's new claims stand to earlier ones: the same, in conflict, or a later figure."""

import logging
from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from wikid.claims import Claim, Relation, RelationKind, Subject
from wikid.errors import ReplyError
from wikid.knowledge import identity
from wikid.knowledge.store import Store, StoredClaim
from wikid.llm.client import Model
from wikid.llm.prompts import relate as prompts
from wikid.pages.ledger import SourceLedger
from wikid.text.conflicts import Side, certain, differ_in_one_point, vetted
from wikid.text.grammar import leans_on_context
from wikid.text.words import count_tokens, find_name, overlap, terms

MIN_OVERLAP = 0.3
_PAIRS_A_CLAIM = 3
_SECOND_LOOKS = 8  # a source
_MAX_PROMPT_TOKENS = 2200
_log = logging.getLogger(__name__)


class _Pair(NamedTuple):
    score: float
    claim: Claim
    earlier: StoredClaim
    sides: tuple[Side, Side]


def relate(store: Store, model: Model | None, ledger: SourceLedger) -> tuple[SourceLedger, str]:
    """The ledger with its relations, and what kept the model from judging them, if anything did."""
    found: dict[str, list[Relation]] = defaultdict(list)
    unsure = []

    def note(pair: _Pair, kind: RelationKind) -> None:
        found[pair.claim.id].append(Relation(kind, pair.earlier.ref, pair.claim.pin + pair.earlier.claim.pin))

    for pair in _shortlist(store, ledger):
        if kind := certain(*pair.sides):
            note(pair, kind)
        else:
            unsure.append(pair)
    problem = ""
    if unsure and model:
        try:
            for at, kind in judge(model, [pair.sides for pair in unsure]).items():
                note(unsure[at], kind)
        except ReplyError as error:
            _log.warning("Its claims were compared with earlier ones by rule only: %s", error)
            problem = error.cause
    claims = (replace(claim, relations=(*claim.relations, *found[claim.id])) for claim in ledger.claims)
    return replace(ledger, claims=tuple(claims)), problem


def _shortlist(store: Store, ledger: SourceLedger) -> list[_Pair]:
    """For each new fact, the most alike facts that other sources give about the same subject."""
    about: dict[str, list[StoredClaim]] = {}
    for subject in ledger.subjects:
        earlier = _said_of(store, subject)
        about[subject.name] = [
            c for c in earlier if c.source.id != ledger.id and c.claim.kind == "fact" and c.claim.text
        ]
    words = {cited.ref: terms(cited.claim.text) for earlier in about.values() for cited in earlier}
    judged = {cited.versioned_ref for cited in store.claims_from(ledger.id)}
    pairs = []
    for claim in ledger.claims:
        if claim.kind != "fact" or f"{ledger.id}/{claim.id}@{claim.pin}" in judged:
            continue
        own, side = terms(claim.text), Side(claim.text, claim.as_of, ledger.origin.published[:10])
        candidates = {cited.ref: cited for name in claim.subjects for cited in about[name]}
        scored = sorted(((overlap(own, words[name]), name) for name in candidates), reverse=True)
        for score, name in scored[:_PAIRS_A_CLAIM]:
            other = candidates[name]
            is_same_exhibit = claim.exhibits == other.claim.exhibits
            # What `it` means is certain only where each claim has one subject.
            is_vague = leans_on_context(claim.text) and len(claim.subjects) + len(other.claim.subjects) > 2
            if score >= MIN_OVERLAP and is_same_exhibit and not is_vague:
                their_side = Side(other.claim.text, other.claim.as_of, other.source.origin.published[:10])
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


def judge(model: Model, pairs: list[tuple[Side, Side]]) -> dict[int, RelationKind]:
    """As many pairs as fit one call, from the first. A verdict that code can fault is dropped."""
    entries, room = [], min(_MAX_PROMPT_TOKENS, model.context_tokens // 4)
    for number, pair in enumerate(pairs, 1):
        entry = prompts.entry(number, [(side.text, side.date) for side in pair])
        if (room := room - count_tokens(entry)) < 0:
            break
        entries.append(entry)
    reply = model.ask("relate", prompts.SYSTEM, "\n\n".join(entries), prompts.Reply)
    verdicts = {each.pair - 1: each.verdict for each in reply.verdicts if 0 < each.pair <= len(entries)}
    kinds = {at: kind for at, verdict in verdicts.items() if (kind := vetted(verdict, *pairs[at]))}
    doubted = [at for at in sorted(kinds) if kinds[at] != "same" and not differ_in_one_point(*pairs[at])]
    dropped = set(doubted) - {at for at in doubted[:_SECOND_LOOKS] if _is_confirmed(model, *pairs[at])}
    return {at: kind for at, kind in kinds.items() if at not in dropped}


def _is_confirmed(model: Model, new: Side, old: Side) -> bool:
    """A small model sees conflicts at random, so it must first get the controls right. Their replies are cached."""

    def can_both_be_true(one: str, other: str) -> bool:
        return model.ask("relate", prompts.SECOND_LOOK, prompts.two(one, other), prompts.SecondReply).can_both_be_true

    try:
        if not all(can_both_be_true(one, other) == answer for one, other, answer in prompts.CONTROLS):
            _log.info("A possible contradiction is not shown: this model gets plain test pairs wrong.")
            return False
        return not can_both_be_true(new.text, old.text)
    except ReplyError as error:
        _log.warning("A possible contradiction could not be confirmed, and is not shown: %s", error)
        return False
