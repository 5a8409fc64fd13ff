"""Which searches a question needs."""

import logging

from wikid.errors import ReplyError
from wikid.llm.client import Model
from wikid.llm.prompts import ask as prompts
from wikid.text import languages
from wikid.text.words import shorten, terms

_MAX_SEARCHES = 6
_BROAD = r"(?i)<words>|[?？].*\w.*[?？]"
_JOINT = r"(?i)[?？;；,，、:：]|<words>"
_log = logging.getLogger(__name__)


def searches(model: Model | None, question: str, earlier: str, wide: bool, language: str = "") -> list[str]:
    """The question itself, then its parts if it is broad. `earlier` is the conversation that it follows."""
    found = [question]
    if earlier:
        found.append(f"{question} {earlier[-400:]}")
    # A question may be asked in any language, and a wrong match costs only more searches.
    if wide or languages.pattern_of_all("broad_questions", _BROAD).search(question):
        found += _split(model, question, earlier, language)
    distinct: dict[frozenset[str], str] = {}
    for search in found:
        if search == question or terms(search, language):
            distinct.setdefault(terms(search, language), search.strip())
    chosen = list(distinct.values())[:_MAX_SEARCHES]
    for number, search in enumerate(chosen if len(chosen) > 1 else (), 1):
        _log.info("Search %d of %d: %s", number, len(chosen), "".join(filter(str.isprintable, shorten(search, 80))))
    return chosen


def _split(model: Model | None, question: str, earlier: str, language: str) -> list[str]:
    if model:
        _log.info("Splitting the question")
        try:
            return model.ask(
                "ask", prompts.SPLIT, prompts.question_prompt(question, earlier), prompts.Searches
            ).searches
        except ReplyError as error:
            _log.warning("The question is split at its conjunctions instead. %s", error)
    broad = languages.pattern_of_all("broad_questions", _BROAD)
    topics = broad.sub(lambda match: match[0] if match[0][0] in "?？" else " ", question)
    if language:
        return languages.for_text(question, language).pattern("question_joints", _JOINT).split(topics)
    return languages.pattern_of_all("question_joints", _JOINT).split(topics)
