"""The terms that a source marks as its own: those that it abbreviates, defines or dwells on."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from wikid.text.languages import Language
from wikid.text.words import singular, stop_words

_ACRONYM_AFTER = re.compile(r"((?:[\w-]+,? ){1,8})\([\"“]?([A-Z][A-Za-z]{1,7}?)s?[\"”]?\)")
_DEFINITION = r"(?i:<entries>)?([^\W\d][a-z-]+(?: [a-z-]{3,}){0,2}) "
_WORD_RECURS = 3
_DWELT_ON = 5  # times
_FREQUENT_WORDS = 6


def acronyms(text: str, language: Language) -> Iterator[tuple[str, str]]:
    """(long, short) for each `long form (LF)`."""
    small = stop_words(language.code)
    for before, short in _ACRONYM_AFTER.findall(text):
        words = before.split()
        for start in reversed(range(len(words))):
            parts = [part.lower() for word in words[start:] for part in word.split("-") if part]
            initials = ["".join(part[0] for part in parts if part not in skipped) for skipped in (frozenset(), small)]
            if short.lower() in initials and words[start].lower() not in small:
                yield " ".join(words[start:]).rstrip(","), short
                break


def defined_terms(texts: Sequence[str], whole: str, language: Language) -> Iterator[str]:
    """In lower case."""
    opening, verb = language.pattern("articles", _DEFINITION), language.pattern("term_definitions")
    for text in texts:
        defines = verb.search(text, 0, 80)
        term = opening.fullmatch(text, 0, defines.start()) if defines else None
        if term and _is_a_term(term[1].lower(), language):
            uses = len(re.findall(rf"\b{re.escape(term[1].lower())}", whole))
            if uses >= (1 if " " in term[1] else _WORD_RECURS) and not _is_mostly_definite(term[1], whole, language):
                yield term[1].lower()


def dwelt_on_terms(title: str, whole: str, language: Language) -> list[str]:
    """The nouns that the text uses most as the names of ideas, and such pairs of words from its title."""
    words = Counter(
        singular(word, language.code) for word in re.findall(r"(?<= )[^\W\d]{4,}\b", whole) if word.islower()
    )
    pairs = [" ".join(pair) for pair in pairwise(re.findall(r"[^\W\d][\w-]+", title.lower()))]
    frequent = [word for word, _ in words.most_common() if _is_a_term(word, language)][:_FREQUENT_WORDS]
    pairs = [pair for pair in pairs if _is_a_term(pair, language) and _names_an_idea(pair, whole, language)]
    alone = (word for word in frequent if not any(word in pair for pair in pairs))
    return [*pairs, *(word for word in alone if _names_an_idea(word, whole, language))]


def _names_an_idea(term: str, whole: str, language: Language) -> bool:
    """It recurs, and also stands bare, as in `a tax on imports.` and `the cause of erosion is`."""
    forms = f"{re.escape(singular(term, language.code))}s?"
    if len(_words_before(forms, whole)) < _DWELT_ON:
        return False
    small = stop_words(language.code)
    uses = re.findall(rf"(\w+) {forms}\b(?= (\w+)|[^ -])", whole)
    bare = sum(before in language.words("prepositions") and (not after or after in small) for before, after in uses)
    return bare > 0


def _words_before(pattern: str, whole: str) -> list[str]:
    starts = (match.start() for match in re.finditer(rf" {pattern}\b", whole))
    return [re.split(r"\W", whole[max(0, start - 20) : start])[-1].lower() for start in starts]


def _is_a_term(words: str, language: Language) -> bool:
    small = stop_words(language.code) | language.words("never_names") | language.words("sentence_openers")
    return small.isdisjoint(words.split())


def _is_mostly_definite(term: str, whole: str, language: Language) -> bool:
    """`The bill` is one bill, which has a name of its own. `A bill` and `bills` are the idea."""
    before = _words_before(re.escape(term.lower()), whole)
    return 2 * sum(word in language.words("definite_words") for word in before) > len(before)
