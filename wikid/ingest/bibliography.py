"""Find a list of references by its shape, since text taken from a PDF has no heading to show for it."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from wikid.claims import Unit
from wikid.text.languages import Language

_YEAR = r"(?:1[5-9]|20)\d\d[a-z]?"
_CITATION = re.compile(
    rf"(?<!\b\d)(?<!\b\d\d), {_YEAR}\.?(?: [\d, ]+)?$"  # `…, 2017.`, but not `on May 4, 2017.`
    rf"|^{_YEAR}\.$|[A-Z]\.,? \({_YEAR}\)|^\({_YEAR}\)"
    r"|\b\d+ ?\(\d+\)[:,] ?\d|\bpp\. ?\d|\b(?i:doi|isbn|arxiv)\b:? ?(?:preprint|\d)"
)
_NUMBERED = re.compile(r"\[\d+\] |[↑^] ?\S")
_HEADING_KEYS = ("frozen_reference_headings", "reference_headings")
_MAX_GAP = 7  # units from one entry's citation to the next: its authors and title, cut at each full stop
_ENTRY_START = 3  # units before the first citation
_MIN_ENTRIES = 5  # where no heading announces them
_PROSE_WORDS = 9


def bibliography_in(units: Sequence[Unit], language: Language) -> set[int]:
    """The positions of the units that belong to a list of references."""
    found = set(_under_a_heading(units, language))
    for entries in _runs(units, language):
        heading = _heading_before(units, entries[0], language)
        if heading is not None:
            found.update(range(heading, entries[-1] + 1))
        elif len(entries) >= _MIN_ENTRIES and _cite_works(units, entries, language):
            found.update(range(_start_of_entry(units, entries[0], language), entries[-1] + 1))
    return found


def _under_a_heading(units: Sequence[Unit], language: Language) -> Iterator[int]:
    """A reader keeps what has the shape of prose there, such as an entry with a long title."""
    headings = [language.pattern(key, "(?i)<entries>") for key in _HEADING_KEYS]
    for _, group in groupby(enumerate(units), key=lambda each: each[1].paragraph):
        positions, paragraph = zip(*group, strict=True)
        is_back_matter = any(heading.fullmatch(paragraph[0].heading) for heading in headings)
        has_a_year = is_back_matter and any(re.search(rf"\b{_YEAR}\b", unit.text) for unit in paragraph)
        if has_a_year and not any(_is_prose(unit, language) for unit in paragraph):
            yield from positions


def _runs(units: Sequence[Unit], language: Language) -> Iterator[list[int]]:
    """Citations that follow each other closely, with no prose between them."""
    run: list[int] = []
    prose = 0
    for at, unit in enumerate(units):
        if is_a_citation(unit, language):
            run.append(at)
            prose = 0
        elif run:
            # One title may read like a sentence.
            prose += _is_prose(unit, language)
            if prose > 1 or at - run[-1] > _MAX_GAP or unit.heading != units[run[-1]].heading:
                yield run
                run = []
    if run:
        yield run


def is_a_citation(unit: Unit, language: Language) -> bool:
    if unit.kind == "list":
        items = unit.text.split("\n")
        return 2 * sum(_cites_a_work(item, language) for item in items) > len(items)
    if unit.kind != "sentence" or _is_prose(unit, language):
        return False
    return _NUMBERED.match(unit.text) is not None or _cites_a_work(unit.text, language)


def _cites_a_work(text: str, language: Language) -> bool:
    return bool(_CITATION.search(text) or language.pattern("citation_phrases").search(text))


def _cite_works(units: Sequence[Unit], entries: list[int], language: Language) -> bool:
    """Numbered lines alone may be steps."""
    return 3 * sum(_cites_a_work(units[at].text, language) for at in entries) >= len(entries)


def _is_prose(unit: Unit, language: Language) -> bool:
    if unit.kind != "sentence":
        return unit.kind != "list"
    has_a_verb = language.pattern("prose_words").search(unit.text) is not None
    return has_a_verb and len(unit.text.split()) >= _PROSE_WORDS


def _heading_before(units: Sequence[Unit], first: int, language: Language) -> int | None:
    """A bare heading may have been joined to the first entry."""
    template = r"(?i:(?:\d+\.? )?<entries>)(?:[:：]?$|:? [\[\dA-Z])"
    headings = [language.pattern(key, template) for key in _HEADING_KEYS]
    for at in range(first, max(-1, first - _MAX_GAP), -1):
        if _is_prose(units[at], language):
            return None
        text = re.sub(r"^(\w) (?=[A-Z]{2})", r"\1", units[at].text)  # small capitals: `R EFERENCES`
        if any(heading.match(text) for heading in headings):
            return at
    return None


def _start_of_entry(units: Sequence[Unit], first: int, language: Language) -> int:
    start = first
    while start > max(0, first - _ENTRY_START) and units[start - 1].paragraph == units[first].paragraph:
        if _is_prose(units[start - 1], language):
            break
        start -= 1
    return start
