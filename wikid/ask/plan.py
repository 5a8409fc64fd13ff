"""Which searches a question needs."""

import logging
from collections.abc import Iterable

from wikid.errors import ReplyError
from wikid.llm.client import Model
from wikid.llm.prompts import ask as prompts
from wikid.pages.answer_content import Inquiry
from wikid.text import languages
from wikid.text.words import shorten, terms
from wikid.writing.check import is_able

_MAX_SEARCHES = 6
_LONGEST_SEARCH = 400  # characters
_WORDS = "(?i)<words>"
_JOINT = r"(?i)[?？;；,，、:：]|<words>"
_log = logging.getLogger(__name__)


def inquiry(model: Model | None, question: str, earlier: str, *, wide: bool, linked: tuple[str, ...]) -> Inquiry:
    """The first search is for the question itself. `earlier` is the conversation that it follows."""
    plan = _by_model(model, question, earlier) or _by_words(question, earlier, wide=wide)
    searches = _distinct(shorten(each, _LONGEST_SEARCH) for each in plan.searches)
    for number, search in enumerate(searches if len(searches) > 1 else (), 1):
        _log.info("Search %d of %d: %s", number, len(searches), "".join(filter(str.isprintable, shorten(search, 80))))
    return Inquiry(searches, plan.whole_library and not linked, wide, linked)


def is_a_request(text: str) -> bool:
    """Whether it opens with a word such as "Summarise"."""
    return any(languages.pattern_of_all(key, _WORDS).match(text) for key in ("requests", "broad_questions"))


def _distinct(searches: Iterable[str]) -> tuple[str, ...]:
    distinct: dict[frozenset[str], str] = {}
    for search in searches:
        if terms(search) or not distinct:
            distinct.setdefault(terms(search), search)
    return tuple(distinct.values())[:_MAX_SEARCHES]


def _by_model(model: Model | None, question: str, earlier: str) -> prompts.Plan | None:
    if model is None or not is_able(model, "ask"):
        return None
    try:
        plan = model.ask("ask", prompts.PLAN, prompts.question_prompt(question, earlier), prompts.Plan)
    except ReplyError as error:
        _log.warning("The question's own words are searched for instead. %s", error)
        return None
    return prompts.Plan([question, *plan.searches], plan.whole_library)


def _by_words(question: str, earlier: str, *, wide: bool) -> prompts.Plan:
    """A question may be asked in any language, so the lists of all are tried."""
    broad, library = (languages.pattern_of_all(key, _WORDS) for key in ("broad_questions", "library_questions"))
    is_about_library = bool(library.search(question))
    topics = library.sub(" ", question) if is_about_library else question
    topics = broad.sub(" ", languages.pattern_of_all("requests", r"(?i)^<words>").sub(" ", topics))
    searches = [topics if terms(topics) or is_about_library else question]
    if earlier:
        searches.append(f"{topics} {earlier[-_LONGEST_SEARCH // 2 :]}")
    if wide or broad.search(question) or sum(map(question.count, "?？")) > 1:
        searches += languages.pattern_of_all("question_joints", _JOINT).split(topics)
    return prompts.Plan(searches, is_about_library and not terms(topics))
