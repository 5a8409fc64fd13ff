"""What a sentence is about, as far as its shape shows."""

import re

from wikid.text.words import STOPWORDS, has_cjk

_IS = r"\b(?:(?:is|are|was|were) (?:an?|the|one of)|refers to|means|è una?|é uma?)\b"
_IS_CJK = r"[^.;]{0,160}?(?:是|である|とは)"
_DEFINES_ANYTHING = re.compile(rf"[^.;]{{0,160}}?{_IS}|{_IS_CJK}")
_DEFINES_THIS = re.compile(rf"(?: ?\(.{{0,300}}?\))?(?:,[^.;]{{0,160}}?)? {_IS}|{_IS_CJK}")
_BEFORE_SUBJECT = re.compile(r"(?i)([^,，]{0,40}[,:，：] ?)?(the |an? |il |la |o )?[\"“「《]?")
_GOES_ON = re.compile(r"[-–]\w")  # the name is the first half of a compound
_LEANS_ON_CONTEXT = re.compile(
    r"(He|She|It|They|His|Her|Its|Their|This|These|That|Those|However|But|Then|Also|Such|Additionally)\b|[他她它這这此其]"
)


def is_grammatical_subject(text: str, start: int, end: int) -> bool:
    """Whether the name in this span is what the sentence is about, going by what stands around it."""
    return _BEFORE_SUBJECT.fullmatch(text, 0, start) is not None and not _GOES_ON.match(text, end)


def is_defined_at(text: str, end: int) -> bool:
    """Whether the sentence says what the name that ends here is. `Ada's father was a poet` does not."""
    return _DEFINES_THIS.match(text, end) is not None


def is_only_names(text: str) -> bool:
    """A byline or a letterhead."""
    return not has_cjk(text) and all(word[0].isupper() or word in STOPWORDS for word in text.split())


def leans_on_context(text: str) -> bool:
    return _LEANS_ON_CONTEXT.match(text) is not None


def defines_anything(text: str) -> bool:
    return _DEFINES_ANYTHING.match(text) is not None
