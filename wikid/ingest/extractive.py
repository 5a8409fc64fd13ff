"""The compiler that needs no model: a digest of a chunk's key units, in the source's own words."""

import math
import re
from collections import Counter

from msgspec.structs import replace

from wikid.claims import Claim, ClaimKind, Unit
from wikid.ingest.chunk import Units
from wikid.ingest.verify import ChunkClaims, verbatim, with_every_exhibit
from wikid.text.grammar import leans_on_context
from wikid.text.words import has_cjk, terms

_KEEP_ALL = 14  # sentences
_SHARE = 0.5
_ABOUT_THE_PAGE = re.compile(
    r"\b(you(['’]re| are) (reading|viewing)|this (page|site|website|article|post|document) (uses|was|has been|is part)"
    r"|(use|accept) (of )?cookies|cookie (policy|settings)|subscribe to|sign up (for|to)"
    r"|all rights reserved"
    r"|click here|read more|follow us|share (this|on)|latest version, please|for (more|further) (information|details))"
    r"|^(see also|source|photo|image|credit)s?:|©",
    re.IGNORECASE,
)
_CATALOGUE_FIELD = re.compile(
    r"(?i)(title|type|source|authors?|tags|paper|标题|標題|类型|類型|来源|來源|作者|标签|论文)[:：](?!.*[.。]$)"
    r"|[^:：]{1,20}[:：] ?`?(\w+://\S+|\d{4}-\d\d-\d\d)$"
)
_ADDRESSES_READER = re.compile(
    r"\byour?\b|\blet['’]s\b|^((first|then|next|now|finally|and now),? )?(add|build|check|choose|click|copy|create"
    r"|edit|enter|install|make sure|navigate|open|paste|press|replace|return to"
    r"|run|save|select|set|source|type|update|use) ",
    re.IGNORECASE,
)
_OPINION = re.compile(r"\b(I|we) (think|believe|feel|suspect|argue)\b|\b[Ii]n (my|our) (opinion|view)\b|我认为|我認為")
_DEFINES = re.compile(r"^.{2,80}?\b(is|are|was|were) (an?|the)\b|^.{1,30}(是|とは)")
_AS_OF = re.compile(r"\b[Aa]s of (?:\w+ ){0,2}?(?:\d+, )?(\d{4})\b|截至 ?(\d{4})")
_ENDS = re.compile(r"[.!?:;。！？：；][\"”’'」』)）]*$")


def claims_of(units: Units, focus: str = "") -> ChunkClaims:
    sentences = [at for at, unit in enumerate(units) if unit.kind == "sentence" and _is_content(units, at)]
    scores = _scores(units, sentences)
    wanted = {at: len(terms(focus) & terms(units[at].text)) for at in sentences}
    ranked = sorted(sentences, key=lambda at: (-wanted[at], -scores[at]))
    kept = set(ranked[: max(_KEEP_ALL, math.ceil(len(ranked) * _SHARE))])
    # Leave out one step of a procedure, and the rest cannot be followed.
    technical = {unit.heading for unit in units if unit.kind in ("code", "math")}
    kept |= {at for at in sentences if units[at].heading in technical or wanted[at]}
    # `He` means nothing without the sentence before it.
    for at in reversed(sentences):
        if at in kept and at - 1 in scores and leans_on_context(units[at].text):
            kept.add(at - 1)
    placed = [([at], _claim([units[at]], units[at].heading in technical)) for at in sorted(kept)]
    stands_alone = [at for at in ranked if _can_sum_up(units[at])]
    return ChunkClaims(with_every_exhibit(units, placed), [], [units[at].text for at in stands_alone[:3]])


def is_catalogue_field(text: str) -> bool:
    """`Added: 2026-04-08` is about the note, not about its subject."""
    return _CATALOGUE_FIELD.match(text) is not None


def _weight(text: str) -> int:
    return len(text) // 2 if has_cjk(text) else len(text.split())


def _is_caption(units: Units, at: int) -> bool:
    """A lone line with no full stop, between whole sentences."""
    unit, around = units[at], [*units[max(0, at - 1) : at], *units[at + 1 : at + 2]]
    is_lone = all(other.paragraph != unit.paragraph and _ENDS.search(other.text) for other in around)
    return is_lone and not _ENDS.search(unit.text) and not unit.bold and _weight(unit.text) < 25


def _is_content(units: Units, at: int) -> bool:
    unit = units[at]
    if _ABOUT_THE_PAGE.search(unit.text):
        return False
    is_long_enough = _weight(unit.text) >= (3 if _ENDS.search(unit.text) else 8)
    return len(units) <= _KEEP_ALL or (is_long_enough and not _is_caption(units, at))


def _can_sum_up(unit: Unit) -> bool:
    text = unit.text
    is_whole = _ENDS.search(text) is not None and not text.endswith((":", "：", "?"))
    is_aside = text.startswith("Note") or _OPINION.search(text) is not None
    return is_whole and 5 <= _weight(text) <= 90 and not leans_on_context(text) and not is_aside


def _scores(units: Units, sentences: list[int]) -> dict[int, float]:
    frequency = Counter(term for at in sentences for term in terms(units[at].text))
    scores = {}
    for order, at in enumerate(sentences):
        unit = units[at]
        words = terms(unit.text)
        scores[at] = (
            sum(math.log(frequency[term]) for term in sorted(words)) / (len(words) + 6)
            + 0.5 * (at == 0 or units[at - 1].paragraph != unit.paragraph)
            + 0.8 * bool(_DEFINES.search(unit.text))
            + 0.3 * any(map(str.isdigit, unit.text))
            + 0.4 * bool(unit.bold)
            + 0.1 * min(len(unit.links), 3)
            + 1.2 / (1 + order)
            - 3 * is_catalogue_field(unit.text)
            - 0.5 * leans_on_context(unit.text)
            - 0.6 * bool(_ADDRESSES_READER.search(unit.text))
        )
    return scores


def _claim(units: Units, is_technical: bool) -> Claim:
    claim = verbatim(units)
    kind: ClaimKind = "fact"
    if _OPINION.search(claim.text):
        kind = "opinion"
    elif is_technical and _ADDRESSES_READER.search(claim.text) and not _DEFINES.search(claim.text):
        kind = "instruction"
    as_of = _AS_OF.search(claim.text)
    return replace(claim, kind=kind, as_of=(as_of[1] or as_of[2]) if as_of else "")
