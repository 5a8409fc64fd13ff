"""The model's review of changed pages, within a budget. It points at sentences by number, and code cuts the quotes."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from wikid.digests import digest
from wikid.errors import OutageError, ReplyError
from wikid.knowledge.evidence import SubjectEvidence
from wikid.lint import namesakes
from wikid.lint.context import LintContext
from wikid.lint.memory import Advice, Review, Side, Verdict
from wikid.lint.reading import PageSentence, locate, quoted
from wikid.lint.review_sample import Sample, Sampler
from wikid.llm.prompts import review as prompts
from wikid.text.words import count_tokens, shorten, terms
from wikid.writing.check import is_able

if TYPE_CHECKING:
    from wikid.llm.client import Model

_CALL_TOKENS = 12_000
_OVERHEAD_TOKENS = 700  # the instructions and a reply
_LEAST_ROOM = 200
_KEPT_ADVICE = 8
_BROKEN_A_PAGE = 3
_FRESH_SECONDS = 24 * 3600  # a page that wikid wrote so lately was checked then


def review(context: LintContext, model: "Model", last: Review, *, spare_fresh: bool = False) -> Review:
    """Nothing is asked while no page has changed. Pages that the budget did not reach get their turn after that.

    With `spare_fresh`, the pages that wikid has just written, and so checked, wait for the next review.
    """
    versions = {path: context.version(path) for path in context.topics}
    input_digest, budget = digest(*versions.values()), context.config.settings.lint.review_tokens
    if input_digest == last.input_digest or not budget:
        return last
    read = set(last.read).intersection(versions.values())
    unread = [path for path in versions if versions[path] not in read]
    due = [path for path in unread if not (spare_fresh and _is_fresh(context, path))]
    if len(due) < len(unread):
        input_digest = ""
    reviewer = _Reviewer(context, model, last, {path for path in versions if versions[path] in read})
    problem = ""
    for path in sorted(due, key=lambda path: _priority(context, path, last), reverse=True):
        try:
            if not reviewer.read(path):
                break
        except OutageError as error:
            input_digest, problem = "", str(error)
            break
        except ReplyError as error:
            problem = str(error)
        read.add(versions[path])
    return Review(
        input_digest,
        str(context.today) if input_digest else last.day,
        tuple(sorted(read)),
        tuple(dict.fromkeys(reviewer.disputes)),
        tuple(reviewer.advice[-_KEPT_ADVICE:]),
        problem,
        tuple(reviewer.broken.items()),
        tuple(reviewer.verdicts),
    )


def _is_fresh(context: LintContext, path: str) -> bool:
    return path in context.subject_pages and time.time() - context.modified[path] < _FRESH_SECONDS


def _priority(context: LintContext, path: str, last: Review) -> tuple[bool, int]:
    changed_since = bool(last.day) and str(context.modified_on(path)) >= last.day
    return changed_since, context.graph.backlinks(path)


class _Reviewer:
    """It starts from what still holds of the last review."""

    def __init__(self, context: LintContext, model: "Model", last: Review, unchanged: set[str]) -> None:
        self._context = context
        self._model = model
        self._sampler = Sampler(context)
        self._budget = context.config.settings.lint.review_tokens
        self._most_room = min(_CALL_TOKENS, model.context_tokens * 2 // 3, self._budget) - _OVERHEAD_TOKENS
        self.disputes = [pair for pair in last.disputes if all(locate(context, side) for side in pair)]
        self.broken = {side: problem for side, problem in last.broken if locate(context, side)}
        self.advice = [each for each in last.advice if each.path in unchanged]
        self.verdicts = [each for each in last.verdicts if each.path in unchanged]

    def read(self, path: str) -> bool:
        """False if what is left of the budget would cut the page short."""
        context = self._context
        room = min(self._most_room, self._budget - _OVERHEAD_TOKENS)
        if room < _LEAST_ROOM:
            return False
        if (sample := self._sampler.sample(path, room)) is None:
            return True
        if not sample.is_whole and room < self._most_room:
            return False
        self._budget -= count_tokens(sample.prompt) + _OVERHEAD_TOKENS
        reply = self._model.ask("review", prompts.system(context.labels.language), sample.prompt, prompts.Reply)
        self.disputes += _disputes(reply, sample.sentences)
        self.broken |= _broken(reply, [each for each in sample.sentences if each.path == path])
        advice = Advice(path, _brief(reply.gaps), _brief(reply.questions), _brief(reply.sources))
        if advice != Advice(path):
            self.advice.append(advice)
        if (reply.same_as or reply.junk.strip() or reply.mixed.strip()) and is_able(self._model, "review"):
            self.verdicts += list(self._verdicts(path, reply, sample))
        return True

    def _verdicts(self, path: str, reply: prompts.Reply, sample: Sample) -> Iterator[Verdict]:
        version, page = self._context.version(path), self._context.subject_pages.get(path)
        if 0 < reply.same_as <= len(sample.possible_twins):
            yield Verdict(path, version, "twin", other=sample.possible_twins[reply.same_as - 1])
        if page and reply.junk.strip():
            yield Verdict(path, version, "junk", shorten(reply.junk, 200))
        elif page and reply.mixed.strip() and len(page.source_ids) > 1 and (parts := self._parts(path)):
            yield Verdict(path, version, "mixed", shorten(reply.mixed, 200), parts=parts)

    def _parts(self, path: str) -> tuple[tuple[str, ...], ...]:
        """The article does not show which source says what, so that is a question of its own."""
        context, page = self._context, self._context.subject_pages[path]
        assert context.wiki is not None
        evidence = SubjectEvidence(context.wiki.store, path)
        question = namesakes.prompt(page.record.name, evidence, self._most_room)
        self._budget -= count_tokens(question) + _OVERHEAD_TOKENS
        found = namesakes.ask(self._model, context.labels.language, question, evidence)
        return tuple((namesakes.qualified(page.name, each.kind), *each.source_ids) for each in found if each.kind)


def _brief(texts: list[str]) -> tuple[str, ...]:
    return tuple(shorten(text, 200) for text in texts[:2] if text.strip())


def _broken(reply: prompts.Reply, own: list[PageSentence]) -> dict[Side, str]:
    faults = [each for each in reply.broken if 0 < each.sentence <= len(own)][:_BROKEN_A_PAGE]
    return {quoted(own[each.sentence - 1]): shorten(each.problem, 120) for each in faults}


def _disputes(reply: prompts.Reply, shown: list[PageSentence]) -> list[tuple[Side, Side]]:
    """Only pairs of real sentences, on two pages, that differ and yet speak of the same things."""
    pairs = []
    for conflict in reply.contradictions:
        if 0 < conflict.first <= len(shown) and 0 < conflict.second <= len(shown):
            one, other = sorted((shown[conflict.first - 1], shown[conflict.second - 1]))
            comparable = one.text != other.text and len(terms(one.text) & terms(other.text)) >= 2
            if comparable and one.path != other.path and not (one.compiled and other.compiled):
                pairs.append((quoted(one), quoted(other)))
    return pairs
