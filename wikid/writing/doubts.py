"""What code can tell of a statement: that it is a copy of its evidence, or that it is certainly at fault."""

import re
from datetime import date, timedelta
from functools import cached_property

from wikid.text import grounding
from wikid.text.words import has_cjk, tokens
from wikid.vault import markup
from wikid.writing.evidence import Evidence
from wikid.writing.marks import Statement

_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d\b")
_ISO_DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_MONTH_IN_DIGITS = re.compile(r"(?<=\d{4}-)1[12]\b|1[12](?=月)")  # the evidence may have its name
_QUOTATION = re.compile(r'“([^“”]+)”|"([^"]+)"|「([^「」]+)」|«([^«»]+)»')
_AN_EXAMPLE = "a made-up example takes the mark [a], with the evidence that it illustrates"
_APART = "what is from general knowledge takes a sentence of its own, marked [b] alone"
_SHORTEST_QUOTATION = 5  # words. Fewer may be a term in quotation marks


def _bare(number: str) -> str:
    """Languages swap the comma and the point, and scale by other powers of ten: 14,5 and 1.45 and 145,000 are alike."""
    return re.sub(r"\D", "", number).strip("0")


def _is_rounded_from(figure: str, exact: str) -> bool:
    """As 644 million is from 644,245,094, or 2.91 from 2.905."""
    short, long = _bare(figure), _bare(exact)
    if len(long) <= len(short):
        return False
    return _bare(str(int(long[: len(short)]) + (long[len(short)] >= "5"))) == short


def _days_around(iso_date: str) -> set[str]:
    """A report says "on Friday" for a day within a week of its own date."""
    try:
        published = date.fromisoformat(iso_date)
        return {str((published + timedelta(days)).day) for days in range(-7, 8)}
    except (ValueError, OverflowError):
        return set()


def _in_words(text: str) -> str:
    return f" {' '.join(tokens(text))} "


class Doubts:
    def __init__(self, evidence: Evidence, language: str, *, outside_facts: bool = False) -> None:
        """With `outside_facts`, background may have a figure, unless a citation would seem to vouch for it."""
        self._outside_facts = outside_facts
        self._evidence = evidence
        self._language = language

    def is_copy(self, statement: Statement) -> bool:
        """Word for word its evidence, and so beyond doubt."""
        cited = self._evidence.cited(statement.evidence)
        if statement.voice != "sourced" or not cited or len(cited) != len(statement.evidence):
            return False
        said = statement.text.replace("**", "")
        return not any(item.note for item in cited) and said in (" ".join(item.text for item in cited), cited[0].text)

    @cached_property
    def _figures(self) -> set[str]:
        everything = self._evidence.everything
        years = set(map(int, _YEAR.findall(everything)))
        # "Last year", "the 1970s" and "1965–82" are dates that the evidence gives in other words.
        dates = {str(near) for year in years for near in (year - 1, year + 1, year - year % 10, year % 100)}
        dates |= {day for written in set(_ISO_DATE.findall(everything)) for day in _days_around(written)}
        return set(map(_bare, {*_DIGITS.findall(everything), *grounding.figures(everything), *dates}))

    @cached_property
    def _words(self) -> str:
        return _in_words(self._evidence.everything)

    def certain_fault(self, statement: Statement, context: str = "") -> str:
        """In words for the checker, or nothing. A figure may also come from the `context`, such as a page's title."""
        if nowhere := [number for number in statement.evidence if not self._evidence.item(number)]:
            return f"there is no evidence {nowhere[0]}"
        if statement.voice == "assessment" and not statement.evidence:
            return "an assessment must cite what it weighs"
        for address in markup.addresses(statement.text):
            if address.rstrip("/") not in self._evidence.everything:
                return f"the address {address} is in no source"
        prose = markup.masked(statement.text)
        if figure := self._unsourced_figure(statement, prose, context):
            if statement.voice != "background":
                return f"the figure {figure} is in no source"
            return f"the figure {figure} is in no source ({_APART if self._outside_facts else _AN_EXAMPLE})"
        for quotation in ("".join(found) for found in _QUOTATION.findall(prose)):
            if not self._may_be_quoted(quotation, statement):
                return f"the quotation “{quotation}” is in no source"
        return ""

    def _unsourced_figure(self, statement: Statement, prose: str, context: str) -> str:
        is_outside = self._outside_facts and statement.voice == "background" and not statement.evidence
        if is_outside or statement.voice == "assessment":
            return ""
        for figure in _DIGITS.findall(_MONTH_IN_DIGITS.sub("", prose)):
            # A single digit also counts steps and stands in definitions.
            if len(_bare(figure)) <= 1 or _bare(figure) in self._figures or figure in _DIGITS.findall(context):
                continue
            cited = (exact for item in self._evidence.cited(statement.evidence) for exact in _DIGITS.findall(item.text))
            if not any(_is_rounded_from(figure, exact) for exact in cited):
                return str(figure)
        return ""

    def _may_be_quoted(self, quotation: str, statement: Statement) -> bool:
        cited = self._evidence.cited(statement.evidence)
        if any(item.language not in ("", self._language) or has_cjk(item.text) != has_cjk(quotation) for item in cited):
            return True  # it is a translation
        parts = [
            part for part in re.split(r"[….!?]|\[.*?\]|\x01+", quotation) if len(tokens(part)) >= _SHORTEST_QUOTATION
        ]
        return all(_in_words(part) in self._words or part in self._evidence.everything for part in parts)

    def objection(self, statement: Statement, context: str) -> str:
        """The strict test, for when no model can be asked: it must stay close to the words of its evidence."""
        cited = self._evidence.cited(statement.evidence)
        if statement.voice != "sourced" or not cited:
            return "it cites nothing"
        return self.certain_fault(statement) or grounding.objection(
            statement.text,
            [item.text for item in cited],
            " ".join([context, *(item.note for item in cited)]),
            language=self._language,
            quoted_language=cited[0].language or self._language,
        )
