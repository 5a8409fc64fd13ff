"""How a source's new claims stand to earlier ones: the same, in conflict, or a later figure."""

import logging
import re
from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from wikid import grounding
from wikid.claims import Claim, Relation, RelationKind, Subject
from wikid.errors import ReplyError
from wikid.llm.client import Model
from wikid.llm.prompts import relate as prompts
from wikid.pages import citations, identity
from wikid.pages.dossier import leans_on_context
from wikid.pages.ledger import SourceLedger
from wikid.pages.store import Cited, Store
from wikid.pages.workspace import Workspace
from wikid.words import count_tokens, find_name, overlap, terms, tokens

MIN_OVERLAP = 0.3
_PAIRS_A_CLAIM = 3
_SECOND_LOOKS = 8  # a source
_MAX_PROMPT_TOKENS = 2200
_YEAR = re.compile(r"\b(?:1\d|20)\d\d(?!\d|s|[.,]\d)")
_AS_OF = re.compile(r"(?i)\bas of (\w+ ){0,2}?(\d+, )?\d{4}\b|截至 ?\d{4}")
_ONCE = re.compile(
    r"\b(founded|established|born|died|invented|discovered|completed|incorporated|dissolved)\b"
    r"|(成立|创立|創立|出生|去世|逝世|建成)|\b(fondat|fundad|nat|nascid|mort)[oa]\b"
)
_LABEL = re.compile(
    r"(?:\b(?!In |On |By |About |Some |Over |The |Since )[A-Z][\w+]*"
    r"|\b(?:version|v|no\.|number|phase|stage|level))[ -]?\d[\d.]*"
)
_log = logging.getLogger(__name__)


class Side(NamedTuple):
    text: str
    as_of: str = ""
    published: str = ""

    @property
    def date(self) -> str:
        return self.as_of or self.published


class _Pair(NamedTuple):
    score: float
    claim: Claim
    earlier: Cited
    sides: tuple[Side, Side]


def relate(workspace: Workspace, ledger: SourceLedger) -> tuple[SourceLedger, str]:
    """The ledger with its relations, and what kept the model from judging them, if anything did."""
    found: dict[str, list[Relation]] = defaultdict(list)
    unsure = []

    def note(pair: _Pair, kind: RelationKind) -> None:
        found[pair.claim.id].append(Relation(kind, pair.earlier.ref, pair.claim.pin + pair.earlier.claim.pin))

    for pair in _shortlist(workspace, ledger):
        if kind := certain(*pair.sides):
            note(pair, kind)
        else:
            unsure.append(pair)
    problem = ""
    if unsure and workspace.model:
        try:
            for at, kind in judge(workspace.model, [pair.sides for pair in unsure]).items():
                note(unsure[at], kind)
        except ReplyError as error:
            _log.warning("Its claims were compared with earlier ones by rule only: %s", error)
            problem = error.cause
    claims = (replace(claim, relations=(*claim.relations, *found[claim.id])) for claim in ledger.claims)
    return replace(ledger, claims=tuple(claims)), problem


def _shortlist(workspace: Workspace, ledger: SourceLedger) -> list[_Pair]:
    """For each new fact, the most alike facts that other sources give about the same subject."""
    store = workspace.store
    about: dict[str, list[Cited]] = {}
    for subject in ledger.subjects:
        earlier = _said_of(store, subject)
        about[subject.name] = [
            c for c in earlier if c.source.id != ledger.id and c.claim.kind == "fact" and c.claim.text
        ]
    words = {cited.ref: terms(cited.claim.text) for earlier in about.values() for cited in earlier}
    judged = {cited.pinned for cited in store.claims_from(ledger.id)}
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


def _said_of(store: Store, subject: Subject) -> list[Cited]:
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


def certain(new: Side, old: Side) -> RelationKind | None:
    """What code can be sure of: the same words, but for one figure or a negation."""
    if tokens(new.text) == tokens(old.text):
        return "same"
    if _are_about_different_things(new, old):
        return None
    if _is_one_event_with_two_years(new, old):
        return "contradicts"
    (one, one_figures), (other, other_figures) = _skeleton(new), _skeleton(old)
    if one != other:
        return None
    differing = sum(a != b for a, b in zip(one_figures, other_figures, strict=True))
    if differing and _years(new) != _years(old):
        return None
    negations = grounding.is_negated(new.text) != grounding.is_negated(old.text)
    if differing + negations != 1:
        return "same" if not differing + negations and new.as_of == old.as_of else None
    if new.as_of != old.as_of:
        return _newer(new, old)
    return "contradicts"


def _skeleton(side: Side) -> tuple[list[str], list[set[str]]]:
    text = re.sub(r"(?i)\b(not|never|an?|the)\b|n['’]t\b", "", _AS_OF.sub("", side.text))
    number = r"\d+(?:[.,]\d+)*"
    return tokens(re.sub(number, " 0 ", text)), [grounding.figures(found) for found in re.findall(number, text)]


def _years(side: Side) -> set[str]:
    return set(_YEAR.findall(_AS_OF.sub("", side.text)))


def _differ_only_in_year(new: Side, old: Side) -> bool:
    """Then no figure has changed, so neither is an update. One may spell out a name that the other leaves to `he`."""
    one, other = (terms(_YEAR.sub("", side.text)) for side in (new, old))
    return _years(new) != _years(old) and (one <= other or other <= one)


def _are_about_different_things(new: Side, old: Side) -> bool:
    """`Well 2` and `Well 3`, or version 1.1 and version 2."""
    one, other = ({label.rstrip(".") for label in _LABEL.findall(_YEAR.sub("", side.text))} for side in (new, old))
    return bool(one and other) and one != other


def _is_one_event_with_two_years(new: Side, old: Side) -> bool:
    """Both say that the same thing was founded, born or the like, and each gives one year."""
    events = [_ONCE.search(side.text) for side in (new, old)]
    if not all(len(_years(side)) == 1 and not grounding.is_negated(side.text) for side in (new, old)):
        return False
    if not (events[0] and events[1]) or events[0][0] != events[1][0] or _years(new) == _years(old):
        return False
    before = [
        terms(_YEAR.sub("", side.text[: event.start()]))
        for side, event in zip((new, old), events, strict=True)
        if event
    ]
    rest = [terms(_YEAR.sub("", side.text)) for side in (new, old)]
    is_passive = all(re.search(r"\b(was|were) \w+ed\b|born|died", side.text) for side in (new, old))
    return bool(before[0]) and before[0] == before[1] and (is_passive or rest[0] == rest[1])


def _newer(new: Side, old: Side) -> RelationKind:
    """A change over time needs two different dates. Without them, the sources just disagree."""
    dates = [side.date if re.match(r"\d{4}", side.date) else citations.year_of(side.date) for side in (new, old)]
    length = min(map(len, dates))
    if dates[0][:length] == dates[1][:length]:
        return "contradicts"
    return "supersedes" if dates[0] > dates[1] else "superseded"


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
    kinds = {at: kind for at, verdict in verdicts.items() if (kind := _vetted(verdict, *pairs[at]))}
    doubted = [at for at in sorted(kinds) if kinds[at] != "same" and not _differ_in_one_point(*pairs[at])]
    dropped = set(doubted) - {at for at in doubted[:_SECOND_LOOKS] if _is_confirmed(model, *pairs[at])}
    return {at: kind for at, kind in kinds.items() if at not in dropped}


def _differ_in_one_point(new: Side, old: Side) -> bool:
    """They say the same of their subject, but for figures, a negation or one word."""
    shorter, longer = sorted((terms(re.sub(r"\d+", " ", side.text)) for side in (new, old)), key=len)
    common_words = terms(" ".join(word for word in new.text.split() if not word[0].isupper()))
    if len(shorter & longer) < 3 or not shorter & longer & common_words:
        return False
    one, other = (grounding.figures(side.text) for side in (new, old))
    has_sign = bool(one - other and other - one) or grounding.is_negated(new.text) != grounding.is_negated(old.text)
    return len(shorter - longer) <= 1 and (has_sign or len(longer - shorter) <= 1)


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


def _vetted(verdict: str, new: Side, old: Side) -> RelationKind | None:
    if verdict == "unrelated" or _are_about_different_things(new, old):
        return None
    covers = not grounding.objection(new.text, [old.text]), not grounding.objection(old.text, [new.text])
    if verdict == "same":
        # Merged claims are shown as one, so neither may hold a figure or name that the other lacks.
        return "same" if all(covers) else None
    if any(covers) and (terms(new.text) <= terms(old.text) or terms(old.text) <= terms(new.text)):
        return None
    if _differ_only_in_year(new, old) and not (_ONCE.search(new.text) and _ONCE.search(old.text)):
        return "contradicts" if verdict == "contradicts" else None
    if verdict == "updates" or (new.as_of and old.as_of):
        return "contradicts" if _ONCE.search(new.text) and _ONCE.search(old.text) else _newer(new, old)
    return "contradicts"
