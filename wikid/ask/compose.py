"""With a model: show it the best lines, search once more if it asks, and have its answer written and checked."""

import dataclasses
import logging
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from wikid.ask import selection, survey
from wikid.ask.citing import Assembly
from wikid.ask.gather import LINKED, Gathered, gather
from wikid.ask.library import Reader
from wikid.ask.reading import Line
from wikid.errors import TooLongError
from wikid.llm.client import Model
from wikid.llm.prompts import ask as prompts
from wikid.pages.answer_content import Content, Inquiry
from wikid.writing.answers import AnswerWriter, Passages, Written
from wikid.writing.check import is_able
from wikid.writing.evidence import Item, source_line
from wikid.writing.schema import Schema

# However large the wiki or the model's window.
_TOKENS, _TOKENS_A_SEARCH, _MOST_TOKENS = 3000, 2000, 20_000  # of evidence, so that a narrow question stays cheap
_PLAIN_TOKENS = 2000  # for a model that cannot check, which more would confuse
_LEAST_TOKENS = 200
_MORE_SEARCHES = 4
_SECOND_LOOK = 0.8  # what the first searches' finds count for beside those that the model asked for
_log = logging.getLogger(__name__)


class Composed(NamedTuple):
    content: Content
    is_same: bool | None = None  # its conclusion is that of the request


class Shown(NamedTuple):
    lines: list[Line]
    guide: str = ""
    preface: str = ""


def wanted_tokens(inquiry: Inquiry) -> int:
    if inquiry.is_about_library or inquiry.is_wide or inquiry.linked:
        return _MOST_TOKENS
    return _TOKENS + _TOKENS_A_SEARCH * len(inquiry.searches)


def to_show(readers: Sequence[Reader], inquiry: Inquiry, found: Gathered, budget: int) -> Shown:
    if not inquiry.is_about_library:
        # Long notes that a request links leave some room for what search found.
        searched = [spot for spot in found.spots if spot.score < LINKED and inquiry.linked]
        return Shown(selection.choose(readers, found.spots, budget, selection.choose(readers, searched, budget // 6)))
    guide, cited = survey.guide(readers[0], budget // 6)
    share = budget * 2 // 3 // len(readers)
    listed = [line for reader in readers for line in survey.source_lines(reader, inquiry.searches[1:], share)]
    lines = selection.choose(readers, [*found.spots, *cited], budget - budget // 6 * bool(guide), listed)
    shown = {line.reading for line in lines if not line.reading.reference.is_note}
    return Shown(lines, guide, survey.totals(readers, len(shown)))


def compose(
    model: Model, readers: Sequence[Reader], blank: Content, request: prompts.Request, found: Gathered
) -> Composed:
    """Raises OutageError if the model cannot be reached, and ReplyError if its reply is of no use."""
    editor = readers[0].editor
    guidance = Schema.read(editor).guidance_within(model.context_tokens)
    writer = AnswerWriter(model, editor.labels, guidance, background=editor.config.settings.background)
    can_check = is_able(model, "ask")
    request = dataclasses.replace(request, may_search=can_check)
    budget = min(wanted_tokens(blank.inquiry) if can_check else _PLAIN_TOKENS, writer.room(request))
    while True:
        lines, guide, preface = to_show(readers, blank.inquiry, found, max(budget, _LEAST_TOKENS))
        if not lines:
            return Composed(Assembly(readers).content(blank))
        _log.info("Answering from %d lines of %d files", len(lines), len({line.reading for line in lines}))
        request = dataclasses.replace(request, guide=guide, relations=list(_relations(readers, lines)))
        passages = _passages(readers, lines, preface)
        try:
            written = writer.write(request, passages) if can_check else writer.write_plainly(request, passages)
        except TooLongError:
            if (budget := min(budget, sum(line.tokens for line in lines)) // 2) < _LEAST_TOKENS:
                raise
            continue
        if not written.searches:
            return Composed(_content(readers, blank, written, lines, found), written.is_same)
        request = dataclasses.replace(request, may_search=False)
        more = written.searches[:_MORE_SEARCHES]
        budget = min(budget + _TOKENS_A_SEARCH * min(len(more), 2), _MOST_TOKENS, writer.room(request))
        _search_again(readers, more, found)


def _search_again(readers: Sequence[Reader], searches: Sequence[str], found: Gathered) -> None:
    _log.info("Searching once more")
    found.spots = [
        each if each.score >= LINKED else dataclasses.replace(each, score=each.score * _SECOND_LOOK)
        for each in found.spots
    ]
    gather(readers, searches, found)


def _content(
    readers: Sequence[Reader], blank: Content, written: Written, lines: list[Line], found: Gathered
) -> Content:
    assembly = Assembly(readers)
    for block in written.prose:
        assembly.add_prose(block, lines)
    for block in written.reason:
        assembly.add_prose(block, lines, "change")
    assembly.add_untold_disputes()
    shown = {line.text for line in lines}
    wanted = (line for spot in found.spots if spot.score >= LINKED for line in spot.lines)
    if cut := dict.fromkeys(line.reading.reference.title for line in wanted if line.text not in shown):
        remark = readers[0].editor.labels("ask_in_part", names="; ".join(cut))
        blank = replace(blank, missing=f"{blank.missing} {remark}".strip())
    return assembly.content(blank)


def _relations(readers: Sequence[Reader], lines: Sequence[Line]) -> Iterator[str]:
    numbers = {line: number for number, line in enumerate(lines, 1)}
    told: set[frozenset[object]] = set()
    for line in lines:
        for kind, other in selection.other_sides(readers, line):
            pair = frozenset[object]((line.evidence, other.evidence))
            if kind in prompts.RELATIONS and other in numbers and pair not in told:
                told.add(pair)
                yield "- " + prompts.RELATIONS[kind].format(numbers[line], numbers[other])


def _passages(readers: Sequence[Reader], lines: Sequence[Line], preface: str) -> Passages:
    def item(line: Line) -> Item:
        origin = line.reading.origin
        about = f"{prompts.OWN_NOTE}: “{origin.title}”" if line.reading.reference.is_note else source_line(origin)
        about += prompts.LINKED * (origin.path in readers[0].linked)
        notes = (line.unit.speaker and f"said by {line.unit.speaker}", prompts.CORRECTED * line.is_corrected)
        text = f"{line.unit.kind}:\n{line.text}\n" if line.unit.kind != "sentence" else line.text
        heading = line.unit.heading if line.unit.heading != origin.title else ""
        return Item(about, text, "; ".join(filter(None, notes)), language=origin.language, heading=heading)

    def joint(before: Line, line: Line) -> str:
        if line.position != before.position + 1:
            return prompts.GAP
        return " " if line.unit.paragraph == before.unit.paragraph and not line.head else "\n"

    joints = ["\n", *(joint(*pair) for pair in pairwise(lines))]
    exhibits = {number for number, line in enumerate(lines, 1) if line.is_exhibit}
    dated = f"{prompts.today(date.today())} {preface}".strip()
    return Passages(list(map(item, lines)), joints, exhibits, dated, is_whole=bool(preface))
