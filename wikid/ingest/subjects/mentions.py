"""Where a text names a subject."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from wikid.claims import Subject
from wikid.ingest.subjects.capitals import DOTTED_ENDING
from wikid.text import languages
from wikid.text.grammar import is_defined_at, is_grammatical_subject
from wikid.text.name_shapes import is_title
from wikid.text.words import find_name, has_cjk, stop_words

_IN_A_LIST = r"(?<=, )[^\s,]+(?: [A-Z][^\s,]*)*(?:,? <entries> |, [A-Z])"
_WORD_AFTER = re.compile(r" (\w\w+)")
_WORD_BEFORE = re.compile(r"(\w+) $")


class Mention(NamedTuple):
    subject: str
    start: int
    end: int


class Mentions:
    """Finds these subjects in any text."""

    def __init__(self, subjects: Iterable[Subject], language: str = "") -> None:
        self._language = language
        self._in_a_list = languages.get(language).pattern("list_joints", _IN_A_LIST)
        # A spelling's tail is the same in either case, and quick to look for.
        self._spellings = [(each[1:], each, subject.name) for subject in subjects for each in subject.spellings]

    def found_in(self, text: str) -> list[Mention]:
        """The first mention of each subject. `Tesla Electric Light` is no mention of Tesla."""
        found: dict[str, Mention] = {}
        reach = 0
        for mention in sorted(self._matches(text), key=lambda each: (each.start, -each.end)):
            if mention.end > reach and not _is_inside_a_longer_name(text, mention, self._language):
                found.setdefault(mention.subject, mention)
            reach = max(reach, mention.end)
        return list(found.values())

    def named_in(self, text: str) -> list[str]:
        return [mention.subject for mention in self.found_in(text)]

    def unmistakable_in(self, text: str) -> list[str]:
        """One everyday word, such as `fund`, may mean anything."""
        return [each.subject for each in self.found_in(text) if not is_common_noun(text[each.start : each.end])]

    def leading(self, text: str) -> list[Mention]:
        """Of the subjects that the sentence is about."""
        return [
            mention
            for mention in self.found_in(text)
            if is_grammatical_subject(text, mention.start, mention.end, self._language)
            and not self._in_a_list.match(text, mention.start)
        ]

    def defined_in(self, text: str) -> list[str]:
        """The subjects of which the sentence says what they are."""
        return [mention.subject for mention in self.leading(text) if is_defined_at(text, mention.end, self._language)]

    def _matches(self, text: str) -> Iterable[Mention]:
        for tail, spelling, name in self._spellings:
            start = 0
            while tail in text and (match := find_name(spelling, text, start)):
                yield Mention(name, *match.span())
                start = match.end()


def is_common_noun(name: str) -> bool:
    return name.islower() and " " not in name


def _is_inside_a_longer_name(text: str, mention: Mention, language: str) -> bool:
    """As `Crypto` is in `Crypto Council`, and `Walker` in `Alice Walker`."""
    written = text[mention.start : mention.end]
    if has_cjk(written) or not written[0].isupper():
        return False
    if re.match(DOTTED_ENDING, text[mention.end :]):
        return True
    after = _WORD_AFTER.match(text, mention.end)
    if after and _continues_a_name(after[1], language):
        return True
    before = _WORD_BEFORE.search(text, max(0, mention.start - 30), mention.start)
    return " " not in written and before is not None and _continues_a_name(before[1], language)


def _continues_a_name(word: str, language: str) -> bool:
    return word[0].isupper() and word.lower() not in stop_words(language) and not is_title(word)
