"""How two statements stand to each other, as far as code can tell."""

import re
from typing import NamedTuple

from wikid.claims import RelationKind, year_of
from wikid.text import grounding
from wikid.text.words import terms, tokens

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


class Side(NamedTuple):
    text: str
    as_of: str = ""
    published: str = ""

    @property
    def date(self) -> str:
        return self.as_of or self.published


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
    dates = [side.date if re.match(r"\d{4}", side.date) else year_of(side.date) for side in (new, old)]
    length = min(map(len, dates))
    if dates[0][:length] == dates[1][:length]:
        return "contradicts"
    return "supersedes" if dates[0] > dates[1] else "superseded"


def differ_in_one_point(new: Side, old: Side) -> bool:
    """They say the same of their subject, but for figures, a negation or one word."""
    shorter, longer = sorted((terms(re.sub(r"\d+", " ", side.text)) for side in (new, old)), key=len)
    common_words = terms(" ".join(word for word in new.text.split() if not word[0].isupper()))
    if len(shorter & longer) < 3 or not shorter & longer & common_words:
        return False
    one, other = (grounding.figures(side.text) for side in (new, old))
    has_sign = bool(one - other and other - one) or grounding.is_negated(new.text) != grounding.is_negated(old.text)
    return len(shorter - longer) <= 1 and (has_sign or len(longer - shorter) <= 1)


def vetted(verdict: str, new: Side, old: Side) -> RelationKind | None:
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
