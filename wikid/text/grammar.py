"""What a sentence is about, as far as its shape shows."""

import re

from wikid.text import languages
from wikid.text.words import has_cjk, stop_words

_DEFINES_ANYTHING = r"[^.;]{0,160}?<words>"
_DEFINES_THIS = r"(?: ?\(.{0,300}?\))?(?:,[^.;]{0,160}?)? <words>"
_BEFORE_SUBJECT = r"(?i)([^,，]{0,40}[,:，：] ?)?<entries>?[\"“「《]?"
_GOES_ON = re.compile(r"[-–]\w")  # the name is the first half of a compound
_SENTENCE_END = re.compile(r"[.!?:;。！？：；][\"”’'」』)）]*$")


def ends_a_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text) is not None


def is_grammatical_subject(text: str, start: int, end: int, language: str = "") -> bool:
    """Whether the name in this span is what the sentence is about, going by what stands around it."""
    before = languages.for_text(text, language).pattern("articles", _BEFORE_SUBJECT)
    return before.fullmatch(text, 0, start) is not None and not _GOES_ON.match(text, end)


def is_defined_at(text: str, end: int, language: str = "") -> bool:
    """Whether the sentence says what the name that ends here is. `Ada's father was a poet` does not."""
    lists = languages.for_text(text, language)
    # Without spaces, nothing shows where the subject ends and the verb is due.
    template = _DEFINES_ANYTHING if lists.is_unspaced and has_cjk(text) else _DEFINES_THIS
    return lists.pattern("defining_verbs", template).match(text, end) is not None


def is_only_names(text: str, language: str = "") -> bool:
    """A byline or a letterhead."""
    return not has_cjk(text) and all(word[0].isupper() or word in stop_words(language) for word in text.split())


def leans_on_context(text: str, language: str = "") -> bool:
    return languages.for_text(text, language).pattern("leaning_openers").match(text) is not None


def defines_anything(text: str, language: str = "") -> bool:
    return languages.for_text(text, language).pattern("defining_verbs", _DEFINES_ANYTHING).match(text) is not None
