"""What differs between languages: a data file each, read when first needed. `en.toml` explains every key."""

import re
import tomllib
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from wikid.text import scripts

DEFAULT = "en"
UNLISTED = "und"  # ISO 639's code for an undetermined language: here, any that has no data file
_FOLDER = Path(__file__).parent
_NOTHING = "(?!)"
_SAMPLES, _SAMPLE = 10, 2000  # so many stretches of a long document, of so many characters, decide its language
_MIN_COMMON_WORDS = 3  # different ones
_MIN_COMMON_SHARE = 0.05
_ENOUGH_WORDS = 200  # to say that a text is in none of the languages


class Language:
    """The lists of one language. A key that its file lacks is an empty list, so a new key needs no code here."""

    def __init__(self, code: str, data: dict[str, Any]) -> None:
        self.code = code
        self._data = data
        self.borrowed = get(data["borrows"]) if "borrows" in data else None
        self._entries: dict[str, tuple[str, ...]] = {}
        self._words: dict[str, frozenset[str]] = {}
        self._patterns: dict[tuple[str, str, int], re.Pattern[str]] = {}

    def own(self, key: str) -> tuple[str, ...]:
        """The items of an array or the words of a string, in order."""
        value = self._data.get(key, ())
        return tuple(value.split() if isinstance(value, str) else value)

    def entries(self, key: str) -> tuple[str, ...]:
        """Its own, then those that it borrows."""
        if key not in self._entries:
            self._entries[key] = self.own(key) + (self.borrowed.entries(key) if self.borrowed else ())
        return self._entries[key]

    def words(self, key: str) -> frozenset[str]:
        if key not in self._words:
            self._words[key] = frozenset(self.entries(key))
        return self._words[key]

    def pairs(self, key: str) -> list[tuple[str, str]]:
        own = [(one, other) for one, other in self._data.get(key, ())]
        return own + (self.borrowed.pairs(key) if self.borrowed else [])

    def pattern(self, key: str, template: str = "<words>", flags: int = 0) -> re.Pattern[str]:
        """A key's entries as one regular expression.

        In the template, `<words>` matches an entry as whole words, and `<entries>` matches one wherever it stands.
        """
        if (key, template, flags) not in self._patterns:
            spoken = [self, self.borrowed] if self.borrowed else [self]
            self._patterns[key, template, flags] = _compile(spoken, key, template, flags)
        return self._patterns[key, template, flags]

    @property
    def is_unspaced(self) -> bool:
        return not scripts.UNSPACED.isdisjoint(self.own("scripts"))

    @cached_property
    def stem(self) -> Callable[[str], str]:
        """Snowball's stem of a lower-case word."""
        if "stemmer" not in self._data:
            return self.borrowed.stem if self.borrowed else str
        from Stemmer import Stemmer  # type: ignore[import-not-found, unused-ignore]

        stem_word: Callable[[str], str] = Stemmer(self._data["stemmer"], 0).stemWord
        return stem_word


@cache
def codes() -> tuple[str, ...]:
    """The languages that have a data file, the default first."""
    return tuple(sorted((file.stem for file in _FOLDER.glob("*.toml")), key=lambda code: (code != DEFAULT, code)))


@cache
def get(code: str = "") -> Language:
    """By code (`pt`, `pt-BR`) or name (`Deutsch`). No code is English; a language with no file borrows from English."""
    spelt = re.split("[-_]", code.strip().casefold())[0] or DEFAULT
    if spelt != code:
        return get(spelt)
    if code in codes():
        return Language(code, tomllib.loads((_FOLDER / f"{code}.toml").read_text(encoding="utf-8")))
    if code == UNLISTED:
        return Language(UNLISTED, {"borrows": DEFAULT})
    return next((language for language in every() if code in language.own("names")), get(UNLISTED))


def every() -> list[Language]:
    return [get(code) for code in codes()]


@cache
def words_of_all(key: str) -> frozenset[str]:
    """For what belongs to no document, such as a file's name."""
    return frozenset(entry for language in every() for entry in language.own(key))


@cache
def pattern_of_all(key: str, template: str = "<words>", flags: int = 0) -> re.Pattern[str]:
    """As `Language.pattern`, with the entries of every language."""
    return _compile(every(), key, template, flags)


def for_text(text: str, code: str = "") -> Language:
    """The language whose lists fit a sentence: that of its document, unless the script rules that out."""
    language, script = get(code), scripts.main_script(text)
    own = language.own("scripts")
    if not script or script in own or (language.code == UNLISTED and script == scripts.LATIN):
        return language
    # A Chinese sentence may be mostly Latin names.
    if scripts.LATIN not in own and not scripts.letters_by_script(text).keys().isdisjoint(own):
        return language
    return get(DEFAULT) if script == scripts.LATIN else next(iter(_written_in(script)), get(UNLISTED))


def detect(text: str) -> str:
    """A whole document's language code. It is `und` if that has no data file, and empty if it cannot be told."""
    if len(text) > _SAMPLES * _SAMPLE:
        text = " ".join(text[start : start + _SAMPLE] for start in range(0, len(text), len(text) // _SAMPLES))
    script = scripts.main_script(text)
    if not script:
        return ""
    candidates = _written_in(script)
    if len(candidates) < 2:
        return candidates[0].code if candidates else UNLISTED
    # Capitals and addresses are passed over: MIT is not German, nor is example.com Portuguese.
    words = Counter(word for word in text.split() if word.isalpha() and word.islower())
    held = {each.code: [words[word] for word in each.own("common_words") if word in words] for each in candidates}
    best = max(held, key=lambda code: sum(held[code]))
    if len(held[best]) >= _MIN_COMMON_WORDS and sum(held[best]) >= _MIN_COMMON_SHARE * words.total():
        return best
    return UNLISTED if words.total() >= _ENOUGH_WORDS else ""


def _written_in(script: str) -> list[Language]:
    return [language for language in every() if language.own("scripts")[:1] == (script,)]


def _compile(spoken: Sequence[Language], key: str, template: str, flags: int) -> re.Pattern[str]:
    anywhere, whole = [], []
    for language in spoken:
        if entries := "|".join(language.own(key)):
            anywhere.append(entries)
            whole.append(entries if language.is_unspaced else rf"\b(?:{entries})\b")
    for mark, choices in (("<entries>", anywhere), ("<words>", whole)):
        template = template.replace(mark, f"(?:{'|'.join(choices) or _NOTHING})")
    return re.compile(template, flags)
