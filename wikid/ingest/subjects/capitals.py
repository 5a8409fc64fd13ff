"""The proper names in a text, told from other capitalised words by how the text uses them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from typing import NamedTuple

from wikid.text import languages
from wikid.text.grammar import ends_a_sentence, is_defined_at
from wikid.text.languages import Language
from wikid.text.name_shapes import MAX_ACRONYM, is_acronym, is_title, is_unbroken, without_title
from wikid.text.words import stop_words

_CAPITAL = "[A-ZÀ-ÖØ-ÞĀČĐİŁŚŞŠŻŽΑ-ΩЀ-Я]"
_LETTER = "[0-9A-Za-zÀ-ÖØ-öø-ԯ+#]"
DOTTED_ENDING = r"\.[a-z]{2,4}\b"  # of `Node.js`
_WORD = (
    rf"(?:(?:[A-Z]\.){{2,}}|[A-Z]\.(?= [A-Z])"
    rf"|(?:{_CAPITAL}|[a-z][A-Z]|\d+(?=[a-z]{{3}})){_LETTER}*(?:[-.'’&](?!s\b)[A-Z0-9]{_LETTER}*)*"
    rf"(?:{DOTTED_ENDING})?)"
)
_NAME = rf"(?<![\w.`/@#$-]){_WORD}(?:(?: <entries>| &)? {_WORD})*(?: \d{{1,2}}\b(?![.,:–-]\d|%))?"
_GOES_BEFORE = re.compile(r"(?:\w|,) $")
_CITED = re.compile(r" et al\b|(?: (?:and|&) \w+)?,? \(?(?:19|20)\d\d[a-z]?[);]")
_NUMBERED = re.compile(r"\.? ?\(?\d")
_MAX_ACRONYM_IN_A_NAME = 4
_SHORT_TEXT = 8  # sentences


@dataclass
class Usage:
    """How often a text writes a name, and how often in each way."""

    count: int = 0
    inside_sentence: int = 0  # where only a name has a capital
    defined: int = 0
    before_comma: int = 0
    after_article: int = 0
    after_title: int = 0
    as_place: int = 0
    numbered: int = 0  # as `Fig. 3` is
    cited: int = 0
    as_part: int = 0  # of a longer name, as in `Health and Human Services`


class _Span(NamedTuple):
    text: str
    start: int
    end: int
    is_titled: bool

    @property
    def name(self) -> str:
        return self.text[self.start : self.end]

    @property
    def is_inside_sentence(self) -> bool:
        return _GOES_BEFORE.search(self.text, max(0, self.start - 2), self.start) is not None


def proper_names(texts: Sequence[str], language: str = "", title: str = "") -> dict[str, Usage]:
    """In the order in which they first appear."""
    lists = languages.get(language)
    words = (word for text in texts for word in re.findall(r"(?<![\w@#./-])[^\W\d]\w*", text))
    lower_case = Counter(filter(str.islower, words))
    spans = [_Span(text, *span) for text in texts if not _is_a_headline(text, lists) for span in _spans(text, lists)]
    seen_inside = {span.name for span in spans if span.is_inside_sentence}
    found: dict[str, Usage] = defaultdict(Usage)
    for span in spans:
        if span.name not in seen_inside:
            span = _without_opening_word(span, seen_inside, lower_case, lists)
        _count(found[span.name], span, lists)
    # A title may be all that gives a person's full name.
    for span in (_Span(title, *span) for span in _spans(title, lists) if _is_in_sentence_case(title)):
        if span.name not in found and span.name.rpartition(" ")[2] in found:
            _count(found[span.name], span, lists)
    return {
        name: usage
        for name, usage in found.items()
        if _is_used_as_a_name(name, usage, lists)
        and (" " in name or _is_no_common_word(name, usage, lower_case[name.lower()], len(texts) <= _SHORT_TEXT))
    }


def full_name(surname: str, text: str) -> str | None:
    """The one longer name in the text that ends in this word."""
    longer = {name for name in proper_names(text.split("\n")) if name.endswith(f" {surname}") and is_unbroken(name)}
    return longer.pop() if len(longer) == 1 else None


def is_a_date_or_label(name: str, language: Language) -> bool:
    dates = language.pattern("calendar_words", r"(?:^| )<entries>(?: \d+)?$")
    return bool(dates.search(name) or language.pattern("labels", r"<entries>(?: [\dIVXA-Z]+)?$").match(name))


def is_generic(word: str, language: Language) -> bool:
    return word.removesuffix("s") in language.words("generic_names")


def is_a_nationality(name: str, language: Language) -> bool:
    return language.pattern("nationalities", "<entries>s?").fullmatch(name) is not None


def _is_a_headline(text: str, language: Language) -> bool:
    """Its capitals show nothing."""
    words = [word for word in text.split() if len(word) > 3 and word not in stop_words(language.code)]
    return len(words) > 3 and not any(map(str.islower, words)) and (text.isupper() or not ends_a_sentence(text))


def _is_in_sentence_case(title: str) -> bool:
    """Only then do its capitals mark names."""
    return sum(word.islower() and len(word) > 4 for word in title.split()) > 1


def _spans(text: str, language: Language) -> Iterator[tuple[int, int, bool]]:
    """Where each name starts and ends, and whether a title stands before it."""
    particles = "|".join((*language.entries("name_joints"), *language.entries("surname_particles")))
    for match in re.finditer(_NAME.replace("<entries>", f"(?:{particles})"), text):
        name = without_title(match[0])
        is_titled = name != match[0] or is_title(text[: match.start()].rstrip(". ").rpartition(" ")[2])
        words = name.split()
        while words and _starts_no_name(words[0], language):
            del words[0]
        is_speaker_label = match.start() == 0 and text[match.end() : match.end() + 1] == ":"
        if words and not is_speaker_label:
            yield match.end() - len(" ".join(words)), match.end(), is_titled


def _starts_no_name(word: str, language: Language) -> bool:
    if is_acronym(word):
        return False
    plain = re.split("['’]", word)[0].lower()
    is_opener = plain in language.words("sentence_openers") or plain in language.words("never_names")
    is_small_word = plain in stop_words(language.code) and plain not in language.words("first_names")
    return is_opener or is_small_word or (word.islower() and not word[0].isdigit()) or word == "&"


def _without_opening_word(span: _Span, names: set[str], lower_case: Counter[str], language: Language) -> _Span:
    """`Leaving Oslo` and `Instead of the Tidal Board` open sentences, and name only Oslo and the board."""
    first, *others = span.name.split()
    rest = " ".join(dropwhile(str.islower, others))
    is_common = lower_case[first.lower()] > 0 or language.pattern("opener_endings", "<entries>$").search(first)
    is_a_known_name = rest in names and (" " in rest or is_common)
    if is_a_known_name or (rest and lower_case[first.lower()] > 1):
        return span._replace(start=span.end - len(rest))
    return span


def _count(usage: Usage, span: _Span, language: Language) -> None:
    text, start, end, is_titled = span
    before = text[max(0, start - 30) : start]
    usage.count += 1
    usage.inside_sentence += span.is_inside_sentence
    usage.after_title += is_titled
    usage.defined += start == 0 and is_defined_at(text, end, language.code)
    usage.before_comma += text.startswith(",", end)
    usage.after_article += language.pattern("articles", r"(?i)\b<entries>$").search(before) is not None
    usage.as_place += language.pattern("place_prepositions", r"(?i)\b<entries> $").search(before) is not None
    is_a_tail = language.pattern("loose_name_joints", r"[A-Z]\w+ <entries> $").search(before) is not None
    is_a_head = language.pattern("loose_name_joints", r" <entries> [A-Z]").match(text, end) is not None
    usage.as_part += is_a_tail or (is_a_head and is_generic(text[start:end].split()[-1], language))
    usage.numbered += _NUMBERED.match(text, end) is not None
    usage.cited += _CITED.match(text, end) is not None


def _is_used_as_a_name(name: str, usage: Usage, language: Language) -> bool:
    longest = _MAX_ACRONYM_IN_A_NAME if " " in name else MAX_ACRONYM
    is_shouted = name.isupper() and any(word.isalpha() and len(word) > longest for word in name.split())
    is_an_office = is_title(name.split()[-1]) and not usage.after_title
    is_a_fragment = 2 * usage.as_part > usage.count > 1
    is_a_reference = 2 * usage.cited >= usage.count or (" " not in name and 2 * usage.numbered > usage.count)
    is_too_short = len(name) < 3 and not is_acronym(name)
    return not (
        is_shouted
        or is_an_office
        or is_a_fragment
        or is_a_reference
        or is_too_short
        or is_a_date_or_label(name, language)
        or is_a_nationality(name, language)
    )


def _is_no_common_word(word: str, usage: Usage, in_lower_case: int, is_short_text: bool) -> bool:
    """Any word has a capital at the start of a sentence."""
    if is_acronym(word):
        return len(word) <= 3 or in_lower_case < usage.count
    if usage.inside_sentence:
        return in_lower_case <= usage.inside_sentence
    has_inner_capital = not word[1:].islower()
    may_be_a_name = usage.defined > 0 or has_inner_capital or (is_short_text and not usage.before_comma)
    return may_be_a_name and not in_lower_case
