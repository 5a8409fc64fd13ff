"""Which script a text is in. Unlike its language, a few letters show that."""

import unicodedata
from collections import Counter
from functools import cache, lru_cache

LATIN = "latin"
UNSPACED = frozenset({"han", "kana", "thai", "lao", "khmer", "myanmar"})  # no spaces between words
_BY_UNICODE_NAME = {"cjk": "han", "ideographic": "han", "hiragana": "kana", "katakana": "kana"}
_SYLLABIC = ("han", "kana", "hangul")
_LETTERS_A_SYLLABLE = 3
_KANA_SHARE = 0.1  # Chinese may quote a Japanese name


@lru_cache(maxsize=8192)
def _script_of(letter: str) -> str:
    name = unicodedata.name(unicodedata.normalize("NFKC", letter)[0], "").replace("-", " ").partition(" ")[0].lower()
    return _BY_UNICODE_NAME.get(name, name)


def letters_by_script(text: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for character, count in Counter(text).items():
        if character.isalpha():
            counts[_script_of(character)] += count
    return counts


@lru_cache(maxsize=64)  # each test of a sentence's grammar asks
def main_script(text: str) -> str:
    """Such as `latin`, `cyrillic`, `han` or `kana`; empty if there are no letters."""
    if text.isascii():
        return LATIN if any(map(str.isalpha, text)) else ""
    counts = letters_by_script(text)
    if counts["kana"] > _KANA_SHARE * counts["han"]:
        counts["kana"] += counts.pop("han", 0)
    for script in _SYLLABIC:
        counts[script] *= _LETTERS_A_SYLLABLE
    return counts.most_common(1)[0][0] if counts.total() else ""


@cache
def marks() -> str:
    """The combining marks, for a character class: `\\w` leaves them out, though they are the vowels of many scripts."""
    # Those that only style a symbol or an emoji, at U+20D0 and U+FE00, belong to no word.
    points = (*range(0x300, 0x20D0), *range(0x2100, 0x3100), *range(0xA600, 0xAC00))
    return "".join(character for character in map(chr, points) if unicodedata.category(character) in ("Mn", "Mc"))
