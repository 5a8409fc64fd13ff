"""Which searches a question needs."""

import logging
import re

from wikid.errors import ReplyError
from wikid.llm.client import Model
from wikid.llm.prompts import ask as prompts
from wikid.text.words import shorten, terms

_MAX_SEARCHES = 6
_BROAD = re.compile(
    r"\b(overview|summari[sz]e|survey|compare|comparison|versus|vs|differences?|everything|themes|pros and cons"
    r"|panoramica|riassumi|confronta|differenz[ae]|panorama|resuma|diferenças?)\b|概述|总结|综述|比较|对比|区别"
    r"|[?？].*\w.*[?？]",
    re.IGNORECASE,
)
_PARTS = re.compile(r"[?？;；,，、:：]|\b(?:and|or|with|versus|vs|e|ou)\b|[和与]", re.IGNORECASE)
_log = logging.getLogger(__name__)


def searches(model: Model | None, question: str, earlier: str, wide: bool) -> list[str]:
    """The question itself, then its parts if it is broad. `earlier` is the conversation that it follows."""
    found = [question]
    if earlier:
        found.append(f"{question} {earlier[-400:]}")
    if wide or _BROAD.search(question):
        found += _split(model, question, earlier)
    distinct: dict[frozenset[str], str] = {}
    for search in found:
        if search == question or terms(search):
            distinct.setdefault(terms(search), search.strip())
    chosen = list(distinct.values())[:_MAX_SEARCHES]
    for number, search in enumerate(chosen if len(chosen) > 1 else (), 1):
        _log.info("Search %d of %d: %s", number, len(chosen), "".join(filter(str.isprintable, shorten(search, 80))))
    return chosen


def _split(model: Model | None, question: str, earlier: str) -> list[str]:
    if model:
        _log.info("Splitting the question")
        try:
            return model.ask(
                "ask", prompts.SPLIT, prompts.question_prompt(question, earlier), prompts.Searches
            ).searches
        except ReplyError as error:
            _log.warning("The question is split at its conjunctions instead. %s", error)
    return _PARTS.split(_BROAD.sub(lambda match: match[0] if match[0][0] in "?？" else " ", question))
