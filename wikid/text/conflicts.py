"""How two statements stand to each other, as far as code can tell."""

import re
from typing import NamedTuple

from wikid.claims import RelationKind, year_of
from wikid.text import grounding, languages
from wikid.text.words import stop_words, terms, tokens

_YEAR = re.compile(r"\b(?:1\d|20)\d\d(?!\d|s|[.,]\d)")
_CAPITALISED_LABEL = r"\b(?!<entries> )[A-Z][\w+]*[ -]?\d[\d.]*"
_NUMBERING_LABEL = r"\b<entries>[ -]?\d[\d.]*"
_TELLING_WORDS = 6


class Side(NamedTuple):
    text: str
    as_of: str = ""
    published: str = ""
    language: str = ""

    @property
    def date(self) -> str:
        return self.as_of or self.published

    @property
    def is_negated(self) -> bool:
        return grounding.is_negated(self.text, self.language)

    @property
    def undated(self) -> str:
        """Its text without `as of 2020`."""
        return self.pattern("as_of", "(?i)<words>").sub("", self.text)

    @property
    def single_event(self) -> re.Match[str] | None:
        """The word for what happens only once, such as being founded."""
        return self.pattern("single_events").search(self.text)

    def pattern(self, key: str, template: str = "<words>") -> re.Pattern[str]:
        return languages.for_text(self.text, self.language).pattern(key, template)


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
    negations = new.is_negated != old.is_negated
    if differing + negations != 1:
        return "same" if not differing + negations and new.as_of == old.as_of else None
    if new.as_of != old.as_of:
        return _newer(new, old)
    return "contradicts"


def telling_words(side: Side) -> list[list[str]]:
    """Alternatives to search for. A statement that `certain` relates to this one has all the tokens of one of them."""
    alternatives = _halves(_skeleton(side)[0], side) or [tokens(side.text)]
    if (event := side.single_event) and len(_years(side)) == 1:
        before = _halves(tokens(_YEAR.sub("", side.text[: event.start()])), side)
        alternatives += [[*words, *tokens(event[0])] for words in before]
    return alternatives


def _halves(words: list[str], side: Side) -> list[list[str]]:
    """Of the longest words. A negation or a figure may be written as a part of one, and then the other half is left."""
    usable = set(words).intersection(tokens(side.text)) - stop_words(side.language)
    longest = sorted(filter(str.isalpha, usable), key=lambda word: (-len(word), word))[:_TELLING_WORDS]
    return list(filter(None, (longest[::2], longest[1::2])))


def _skeleton(side: Side) -> tuple[list[str], list[set[str]]]:
    text = side.pattern("particles", "(?i)<words>").sub("", side.undated)
    text = side.pattern("negative_endings", r"(?i)<entries>\b").sub("", text)
    number = r"\d+(?:[.,]\d+)*"
    return tokens(re.sub(number, " 0 ", text)), [grounding.figures(found) for found in re.findall(number, text)]


def _years(side: Side) -> set[str]:
    return set(_YEAR.findall(side.undated))


def _labels(side: Side) -> set[str]:
    text = _YEAR.sub("", side.text)
    capitalised = side.pattern("words_before_figures", _CAPITALISED_LABEL).findall(text)
    numbered = side.pattern("numbering_words", _NUMBERING_LABEL).findall(text)
    return {label.rstrip(".") for label in capitalised + numbered}


def _are_about_different_things(new: Side, old: Side) -> bool:
    """`Well 2` and `Well 3`, or version 1.1 and version 2."""
    one, other = _labels(new), _labels(old)
    return bool(one and other) and one != other


def _is_one_event_with_two_years(new: Side, old: Side) -> bool:
    """Both say that the same thing was founded, born or the like, and each gives one year."""
    events = [side.single_event for side in (new, old)]
    if not all(len(_years(side)) == 1 and not side.is_negated for side in (new, old)):
        return False
    if not (events[0] and events[1]) or events[0][0] != events[1][0] or _years(new) == _years(old):
        return False
    before = [
        terms(_YEAR.sub("", side.text[: event.start()]), new.language)
        for side, event in zip((new, old), events, strict=True)
        if event
    ]
    rest = [terms(_YEAR.sub("", side.text), new.language) for side in (new, old)]
    is_passive = all(side.pattern("passives").search(side.text) for side in (new, old))
    return bool(before[0]) and before[0] == before[1] and (is_passive or rest[0] == rest[1])


def _newer(new: Side, old: Side) -> RelationKind:
    """A change over time needs two different dates. Without them, the sources just disagree."""
    dates = [side.date if re.match(r"\d{4}", side.date) else year_of(side.date) for side in (new, old)]
    length = min(map(len, dates))
    if dates[0][:length] == dates[1][:length]:
        return "contradicts"
    return "supersedes" if dates[0] > dates[1] else "superseded"
