"""A source's day of publication. A clipper may put the day of clipping, or of the last change, in its place."""

import re
from collections.abc import Iterable
from datetime import date

from wikid.claims import Document


def earlier_day(document: Document, said: Iterable[str]) -> str:
    """The earliest of the days that a model `said`, if the text has it and the properties have a later one."""
    given = _day(document.published[:10])
    days = (day for day in map(_day, said) if day and given and day < given and _is_in(document, day))
    return min(map(str, days), default="")


def _day(text: str) -> date | None:
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None


def _is_in(document: Document, day: date) -> bool:
    """The month may be a word of any language, so only the year and the day are looked for."""
    numbers = ({int(digits) for digits in re.findall(r"(?<!\d)\d{1,4}(?!\d)", unit.text)} for unit in document.units)
    return any({day.year, day.day} <= each for each in numbers)
