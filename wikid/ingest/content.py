"""What of a document is worth compiling: not its data, its bibliography, or the furniture of the site it came from.

Readers must keep these, since a source's identity is its text as read.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from wikid.claims import Document, Unit
from wikid.ingest.bibliography import bibliography_in
from wikid.text import languages
from wikid.text.grammar import ends_a_sentence
from wikid.text.languages import Language
from wikid.text.words import count_tokens

_HEADING = r"(?i)\W*<entries>\W*"
_PROSE_TOKENS = 20  # a teaser is shorter, or has no full stop
_NOTICE_TOKENS = 60
_RUNNING_HEAD_WORDS = 6
_RUNNING_HEAD_REPEATS = 3


def content_of(document: Document) -> list[Unit]:
    """A document that is nothing but references or furniture was saved for them, and keeps them."""
    language = languages.get(document.language)
    units = [unit for unit in document.units if not unit.data]
    cited = bibliography_in(units, language)
    kept = list(_without_furniture_sections([unit for at, unit in enumerate(units) if at not in cited], language))
    heads = _running_heads(kept)
    return [unit for unit in kept if unit.text not in heads and not _is_a_notice(unit, language)] or units


def _without_furniture_sections(units: Sequence[Unit], language: Language) -> Iterator[Unit]:
    """A box of teasers interrupts an article, which then goes on under the heading that it had before."""
    furniture = language.pattern("furniture_headings", _HEADING)
    heading = own_heading = above = ""
    is_in_box = False
    for unit in units:
        if unit.full_heading != heading:
            heading = unit.full_heading
            is_in_box = furniture.fullmatch(unit.heading) is not None
            if not is_in_box:
                own_heading, above = unit.heading, "" if furniture.fullmatch(unit.above) else unit.above
        if unit.kind == "sentence" and furniture.fullmatch(unit.text):
            is_in_box = True
        elif not is_in_box or _resumes_the_article(unit):
            is_in_box = False
            yield replace(unit, heading=own_heading, above=above)


def _resumes_the_article(unit: Unit) -> bool:
    if unit.kind != "sentence":
        return unit.kind in ("code", "math", "table")
    is_a_link = any(2 * len(words) > len(unit.text) for words, _ in unit.links)
    return (
        not is_a_link
        and ends_a_sentence(unit.text)
        and (unit.text[-1] in ".。" or count_tokens(unit.text) >= _PROSE_TOKENS)
    )


def _running_heads(units: Sequence[Unit]) -> set[str]:
    """Lines that a paper repeats on each page."""
    lines = Counter(
        unit.text for unit in units if unit.kind == "sentence" and not unit.speaker and "`" not in unit.text
    )
    return {
        text
        for text, count in lines.items()
        if count >= _RUNNING_HEAD_REPEATS and len(text.split()) >= _RUNNING_HEAD_WORDS and not ends_a_sentence(text)
    }


def _is_a_notice(unit: Unit, language: Language) -> bool:
    """A line in which the site speaks of itself."""
    if unit.kind != "sentence" or count_tokens(unit.text) > _NOTICE_TOKENS:
        return False
    return language.pattern("furniture_lines", r"(?i)[\W_]*?<entries>").match(unit.text) is not None
