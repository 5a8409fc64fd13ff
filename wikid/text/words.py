"""Words, stems and names, for text in any script.

`language` is the code of the document that a text comes from. Left empty, it is English.
"""

import re
import unicodedata
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from wikid.claims import split_qualifier
from wikid.text import languages, scripts

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uac00-\ud7af"
# Scripts whose words are not told apart by spaces: those, and the letters of Thai, Lao, Burmese and Khmer.
UNSPACED = CJK + "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3"
_HAS_CJK = re.compile(f"[{CJK}]")
_ALL = re.compile(".*", re.DOTALL)
_SYMBOLS = r"(?:(?<!\d)(?:\+\+(?![^\W\d])|#(?![\w#])))?"  # of C++ and C#, not of a++b or page#part
_ASCII_WORD = re.compile(f"[a-zA-Z0-9]+{_SYMBOLS}")
_POWER_OR_FRACTION = re.compile("(?<=[0-9])(?=[⁰¹²³⁴-⁹⁻₀-₉¼-¾⅐-⅞])")
_VOWEL_POINTS = re.compile("[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u0652\u0670]")  # optional in Hebrew, Arabic

if TYPE_CHECKING:
    STOPWORDS: frozenset[str]
else:

    def __getattr__(name):
        """`STOPWORDS` is `stop_words()`, read only by those who import it."""
        if name == "STOPWORDS":
            return stop_words()
        raise AttributeError(name)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@cache
def stop_words(language: str = "") -> frozenset[str]:
    lists = languages.get(language)
    return lists.words("stop_words") if language else lists.words("stop_words") | lists.words("foreign_stop_words")


def fold(text: str) -> str:
    """The form in which two file names or link targets are the same on any system."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text.casefold())


def has_cjk(text: str) -> bool:
    return _HAS_CJK.search(text) is not None


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare)


def in_plain_forms(text: str) -> str:
    """km² is km2 and ﬁ is fi, but 10⁶ is not 106."""
    return unicodedata.normalize("NFKC", _POWER_OR_FRACTION.sub(" ", text))


def caseless(text: str) -> str:
    """Turkish pairs I with ı and İ with i, so all four are one letter here."""
    if text.isascii():
        return text.lower()
    return _VOWEL_POINTS.sub("", in_plain_forms(text).casefold()).replace("ı", "i").replace("i\u0307", "i")


@cache
def _run_pattern() -> re.Pattern[str]:
    """Slow to compile, so it waits for a text that is not ASCII."""
    letter = f"[^\\W_{UNSPACED}]"
    return re.compile(f"[{UNSPACED}]+|{letter}+(?:[{scripts.marks()}]+{letter}*)*{_SYMBOLS}")


@cache
def _unspaced_pattern() -> re.Pattern[str]:
    return re.compile(f"[{UNSPACED}]")


def is_unspaced(word: str) -> bool:
    return not word.isascii() and _unspaced_pattern().match(word) is not None


def runs(text: str) -> list[str]:
    """Words as they are written, with their combining marks and symbols. Unspaced text comes in whole runs."""
    return (_ASCII_WORD if text.isascii() else _run_pattern()).findall(text)


def tokens(text: str) -> list[str]:
    """Lower-case words, with runs of unspaced text cut into overlapping pairs."""
    if text.isascii():
        return runs(text.lower())
    found: list[str] = []
    for run in runs(caseless(text)):
        found += _pairs(run) if is_unspaced(run) else [run]
    return found


def frozen_tokens(text: str) -> list[str]:
    """For digests that are written into the vault. Unlike `tokens`, it never changes."""
    found: list[str] = []
    for run in re.findall(f"[{CJK}]+|[^\\W_{CJK}]+", unicodedata.normalize("NFKC", text).casefold()):
        found += _pairs(run) if has_cjk(run) else [run]
    return found


def _pairs(run: str) -> list[str]:
    return [run[i : i + 2] for i in range(max(1, len(run) - 1))]


@cache
def _rules(key: str, language: str) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern), replacement) for pattern, replacement in languages.get(language).pairs(key)]


def _apply_first_rule(key: str, word: str, language: str) -> str:
    for pattern, replacement in _rules(key, language):
        if pattern.search(word):
            return pattern.sub(replacement, word, count=1)
    return word


@lru_cache(maxsize=4096)
def singular(word: str, language: str = "") -> str:
    """Fold a plural and nothing else, as names need. The result is a key, not always a word."""
    return _apply_first_rule("plurals", word, language)


def stem(word: str, language: str = "") -> str:
    """What the forms of a token have in common, without accents."""
    return unaccented(languages.get(language).stem(word))


@lru_cache(maxsize=4096)
def terms(text: str, language: str = "") -> frozenset[str]:
    """The stems of the words that carry meaning. Compare only those made for one language."""
    ignored = stop_words(language)
    return frozenset(stem(word, language) for word in tokens(text) if word not in ignored)


def overlap(a: frozenset[str], b: frozenset[str]) -> float:
    """Cosine similarity of two sets."""
    return float(len(a & b) / (len(a) * len(b)) ** 0.5) if a and b else 0.0


@cache
def _name_part_pattern(is_ascii: bool) -> re.Pattern[str]:
    marks = "" if is_ascii else f"(?:[{scripts.marks()}]+[^\\W_]*)*"
    return re.compile(rf"[^\W_]+{marks}(?:\+\+|#|\+(?!\w))?")


def _without_company_suffix(name: str) -> str:
    # A company keeps its legal form in every language. Only unspaced scripts join it to the name.
    suffix = languages.pattern_of_all("company_suffixes", r"(?:[, ]+|(?=[^\x00-\u2e7f]))<entries>\.?$", re.IGNORECASE)
    return suffix.sub("", name)


@lru_cache(maxsize=1 << 14)
def name_key(name: str, language: str = "") -> str:
    """What stays the same across case, accents, hyphens, plurals, `The` and company suffixes.

    Compare only keys made for one language.
    """
    lists = languages.get(language)
    base = _without_company_suffix(split_qualifier(name)[0])
    base = re.sub(r"(?<=[A-Z]{2})s$", "", base)
    base = re.sub(r"(?<=\b\w)\.(?=[^\W\d]\b|$)", "", base)
    base = caseless(unaccented(base)).replace("&", f" {' '.join(lists.entries('ampersand')[:1])} ")
    parts = _name_part_pattern(base.isascii()).findall(base)
    if len(parts) > 1 and parts[0] in lists.words("name_articles"):
        del parts[0]
    if not parts:
        return fold(name.strip())
    parts[-1] = _apply_first_rule("singulars", singular(parts[-1], language), language)
    return ("" if has_cjk(base) else " ").join(parts)


@cache
def _name_edges() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Where a name may start, and what may end it."""
    # Letters and marks of the scripts that put spaces between words, Latin to Sinhala; a wider class compiles slowly.
    edge = "[0-9A-Z_a-zÀ-ÖØ-öø-ԯ\u0900-\u0963\u0966-\u0df3]"
    return re.compile(f"(?<!{edge})"), re.compile(f"(?:e?s)?(?!{edge}|\\+\\+|#(?!\\w)| \\d\\b)")


def find_name(name: str, text: str, start: int = 0) -> re.Match[str] | None:
    """Where a text mentions a name as whole words. To compile a pattern for each name would cost most of the time."""
    if not name or name[1:] not in text:
        return None
    # `Index fund` may be written `index fund`, but `Apple` is not `apple`.
    is_common_noun = name.islower() or (" " in name and name[1:].islower())
    free = int(is_common_noun)  # letters at its start whose case may differ
    opening, ending = _name_edges()
    at = start
    while (at := text.find(name[free:], at + free) - free) >= 0 and at < len(text):
        end = at + len(name)
        is_name = text[at] == name[0] or caseless(text[at]) == caseless(name[0])
        if is_name and (has_cjk(name[0]) or opening.match(text, at)):
            if has_cjk(name[-1]):
                return _ALL.match(text, at, end)
            if plural := ending.match(text, end):
                return _ALL.match(text, at, plural.end())
        at += 1
    return None


def count_tokens(text: str) -> int:
    """An estimate of model tokens that errs high."""
    wide = 0 if text.isascii() else len(_HAS_CJK.findall(text))
    return int(wide * 1.2 + (len(text) - wide) / 3.6) + 1


def shorten(text: str, limit: int) -> str:
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    cut = text[: limit - 1]
    if " " in cut[limit // 2 :]:
        cut = cut.rsplit(" ", 1)[0]
    return cut.rstrip(" ,;:—–-") + "…"
