"""A full page is drafted twice, in two manners, and an editor makes one page of the two.

Each draft overlooks something that the other has. An editor who is given only one does little for it.
"""

import logging
from collections.abc import Callable, Iterator
from functools import partial

from wikid.errors import ReplyError, TooLongError
from wikid.llm.client import Model
from wikid.llm.prompts import rival as prompts
from wikid.text.words import count_tokens
from wikid.writing import draft
from wikid.writing.assignment import Room
from wikid.writing.brief import Brief

_GROWTH, _PLAN_TOKENS = 1.15, 200  # of an edited page over its longer draft, and for the notes on it
_log = logging.getLogger(__name__)

Drafts = dict[int, str]  # by the page's number in the brief


class Rivals:
    def __init__(self, model: Model, language: str, system: Callable[[str], str]) -> None:
        """`system` makes a system prompt of a craft."""
        self._model = model
        self._systems = {"rival": system(prompts.rival_craft(language)), "edit": system(prompts.editor_craft(language))}

    def bettered(self, brief: Brief, first: Drafts) -> Drafts:
        """Where a reply fails, the first draft stands. Raises OutageError if the model cannot be reached."""
        full = {number: "" for number in brief.full_pages if number in first}
        if not full:
            return first
        second = self._ask("rival", brief, prompts.RIVAL_PLANNING, full)
        edited: Drafts = {}
        for numbers in self._promptfuls(brief, first, second):
            both = {number: prompts.drafts(first[number], second[number]) for number in numbers}
            edited |= self._ask("edit", brief, prompts.EDITOR_PLANNING, both)
        _log.info("  edited %d of %d full pages from two drafts", len(edited), len(full))
        return first | edited

    def _promptfuls(self, brief: Brief, first: Drafts, second: Drafts) -> Iterator[list[int]]:
        """The evidence was chosen to leave room for one draft of each page, and now there are three."""
        room = Room.of(self._model.context_tokens, self._model.reply_tokens, self._systems["edit"])
        evidence = count_tokens(brief.prompt_for(prompts.EDITOR_PLANNING, dict.fromkeys(second, "")))
        sizes = {number: (count_tokens(first[number]), count_tokens(text)) for number, text in second.items()}

        def fit(numbers: list[int]) -> bool:
            reply = sum(max(sizes[number]) * _GROWTH + _PLAN_TOKENS for number in numbers)
            return room.has_space(evidence + sum(sum(sizes[number]) for number in numbers), reply)

        numbers: list[int] = []
        for number in (number for number in second if fit([number])):
            if not fit([*numbers, number]):
                yield numbers
                numbers = []
            numbers.append(number)
        if numbers:
            yield numbers

    def _ask(self, purpose: str, brief: Brief, instruction: str, pages: Drafts) -> Drafts:
        system, prompt = self._systems[purpose], brief.prompt_for(instruction, pages)
        read = partial(_usable, list(pages), brief.evidence.listed)
        try:
            try:
                return self._model.write("compose", system, prompt, read, purpose=purpose)
            except TooLongError as error:
                return read(draft.without_last_page(error.text))
        except ReplyError as error:
            _log.warning("Some pages stay as they were first drafted: %s", error)
            return {}


def _usable(numbers: list[int], evidence: set[int], reply: str) -> Drafts:
    found = {number: text for number, text in draft.wanted(numbers, reply).items() if draft.cited(text) & evidence}
    if not found:
        raise ReplyError("The model's reply was not the pages that it was asked for", "Choose a larger model.")
    return found
