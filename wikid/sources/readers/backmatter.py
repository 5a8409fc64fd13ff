"""Reference lists and tables of contents. A heading alone never costs prose: "References" may be about C++."""

import re

from wikid.text import languages
from wikid.text.languages import Language

_REFERENCES = r"(?i)(\d+\.? )?<entries>[:：]?"
_NAVIGATION = r"(?i)<entries>[:：]?"
_CITATION = re.compile(
    r"^\[?\d+[\].)]|^[↑^]|https?://|\b(doi|isbn|arxiv|et al|pp?\. ?\d|vol\.)|[(（.,，] ?(1[5-9]|20)\d\d[a-z]?[)）.,;:]",
    re.IGNORECASE,
)
_ENDS_SENTENCE = re.compile(r"[.!?:。！？：][\"'”’)）」]*$")
_ARTICLE_RESUMES = 300  # characters of prose that cite nothing


def _headings(language: Language | None) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Those of references and of navigation. The frozen ones apply before a document's language is known."""
    if language:
        return language.pattern("reference_headings", _REFERENCES), language.pattern("navigation_headings", _NAVIGATION)
    return (
        languages.pattern_of_all("frozen_reference_headings", _REFERENCES),
        languages.pattern_of_all("frozen_navigation_headings", _NAVIGATION),
    )


def names_back_matter(heading: str) -> bool:
    return any(pattern.fullmatch(heading) for pattern in _headings(None))


class BackMatter:
    """Follows a document's headings, and is true while under one that announces back matter."""

    def __init__(self, language: Language | None = None) -> None:
        self._references, self._navigation = _headings(language)
        self._references_level = 0
        self._in_navigation = False

    def __bool__(self) -> bool:
        return bool(self._references_level or self._in_navigation)

    def see_heading(self, text: str, level: int) -> None:
        self._in_navigation = bool(self._navigation.fullmatch(text))
        if not 0 < self._references_level < level:
            self._references_level = level if self._references.fullmatch(text) else 0

    def drops(self, paragraph: str) -> bool:
        if not self:
            return False
        if not _ENDS_SENTENCE.search(paragraph) or (self._references_level and _CITATION.search(paragraph)):
            return True
        if len(paragraph) >= _ARTICLE_RESUMES:
            self._references_level, self._in_navigation = 0, False
        return False
