"""The terms that a source marks as its own: those that it abbreviates, defines or dwells on."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from wikid.text.languages import Language
from wikid.text.words import singular, stop_words

_ACRONYM_AFTER = re.compile(r"((?:[\w-]+,? ){1,8})\([\"“]?([A-Z][A-Za-z]{1,7}?)s?[\"”]?\)")
_DEFINITION = r"(?i:<entries>)?([^\W\d][a-z-]+(?: [a-z-]{3,}){0,2}) "
_WORD_RECURS = 3
_DWELT_ON = 5  # times
_FREQUENT_WORDS = 6


class Uses(NamedTuple):
    """How often a text writes a term in lower case, and how often in each way."""

    total: int
    bare: int  # as in `a tax on imports.` and `the cause of erosion is`
    before_a_word: int  # that carries meaning, as in `harbour dues`
    for_people: int  # as in `pilots who`


def uses_of(term: str, text: str, language: Language) -> Uses:
    forms = "|".join(map(re.escape, (singular(term, language.code), *irregular_plurals(term, text, language))))
    small, prepositions = stop_words(language.code), language.words("prepositions")
    around = re.findall(rf"\b(\w+) (?:{forms})s?\b(?= (\w+)|[^ -]|$)", text)
    return Uses(
        len(around),
        sum(before in prepositions and (not after or after in small) for before, after in around),
        sum(bool(after) and after not in small for _, after in around),
        sum(after in language.words("personal_relatives") for _, after in around),
    )


def irregular_plurals(term: str, text: str, language: Language) -> list[str]:
    """Those in the text that are more than the term with an ending, as `ferries` is."""
    one = singular(term, language.code)
    like = set(re.findall(rf"{re.escape(one[:-1])}\w+", text))
    return sorted(word for word in like if not word.startswith(one) and singular(word, language.code) == one)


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
    words = _lower_case_words(whole, language)
    pairs = [" ".join(pair) for pair in pairwise(re.findall(r"[^\W\d][\w-]+", title.lower()))]
    frequent = [word for word, _ in words.most_common() if _is_a_term(word, language)][:_FREQUENT_WORDS]
    pairs = [pair for pair in pairs if _is_a_term(pair, language) and _names_an_idea(pair, whole, language)]
    alone = (word for word in frequent if not any(word in pair for pair in pairs))
    return [*pairs, *(word for word in alone if _names_an_idea(word, whole, language))]


def title_terms(title: str, whole: str, language: Language) -> list[str]:
    """The words and pairs of words of the title that the text keeps using, and not as names."""
    written = re.findall(r"[^\W\d]+", title.lower())
    counts = _lower_case_words(whole, language)
    pairs = (singular(" ".join(pair), language.code) for pair in pairwise(written))
    words = (singular(word, language.code) for word in written)
    recurring = [
        *(pair for pair in pairs if len(re.findall(rf" {re.escape(pair)}s?\b", whole)) >= _WORD_RECURS),
        *(word for word in words if counts[word] >= _WORD_RECURS),
    ]
    return [
        term
        for term in dict.fromkeys(recurring)
        if _is_a_term(term, language) and whole.count(f" {term}") >= whole.count(f" {term.title()}")
    ]


def _lower_case_words(whole: str, language: Language) -> Counter[str]:
    words = re.findall(r"(?<= )[^\W\d]{4,}\b", whole)
    return Counter(singular(word, language.code) for word in words if word.islower())


def _names_an_idea(term: str, whole: str, language: Language) -> bool:
    """It recurs, and also stands bare."""
    forms = f"{re.escape(singular(term, language.code))}s?"
    return len(_words_before(forms, whole)) >= _DWELT_ON and uses_of(term, whole, language).bare > 0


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
