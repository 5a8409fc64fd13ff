"""A page type's template: what the writer is told of it, and its order of sections."""

from collections.abc import Sequence

from wikid.pages import prose
from wikid.pages.prose import Prose, ProseBlock
from wikid.schema.rules import Section
from wikid.text.words import fold

WORDS_A_SECTION = 40  # at least, or a short page could not follow its template


def is_followed(template: Sequence[Section], written: Prose) -> bool:
    """A page from before the template keeps its layout until it is written afresh."""
    return not {fold(each.heading) for each in template}.isdisjoint(map(fold, prose.sections(written)))


def instructions(template: Sequence[Section]) -> list[str]:
    if not template:
        return []
    return [
        "The owner's template replaces the lead, sections and close that you were given, however short the page, and "
        "so does any length that they set. Put nothing before its first heading. Use these ## headings, spelt so and "
        "in this order, and no others. Leave one out only if you have nothing for it and it is not required. Say each "
        "thing once. Tell what the sources lack only where a heading suits it. Where one asks for a view, give it, as "
        "an assessment.",
        *listed(template),
    ]


def listed(template: Sequence[Section]) -> list[str]:
    return [f'- "{each.heading}" {each.instruction}'.strip() for each in template]


def in_order(template: Sequence[Section], written: Prose) -> list[ProseBlock]:
    """A revision cannot tell where a section belongs that the page lacked. Any other section keeps its place."""
    if not template:
        return list(written)
    places = {fold(each.heading): at for at, each in enumerate(template)}
    sections = prose.sections(written)
    ordered = iter(sorted((title for title in sections if fold(title) in places), key=lambda each: places[fold(each)]))
    return [block for title in sections for block in sections[next(ordered) if fold(title) in places else title]]
