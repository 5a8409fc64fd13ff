"""The model's review of changed pages, within a budget. It points at sentences by number, and code cuts the quotes."""

import re
from typing import TYPE_CHECKING, NamedTuple

from wikid.digests import digest
from wikid.errors import OutageError, ReplyError
from wikid.lint.context import LintContext
from wikid.lint.memory import Advice, Review, Side
from wikid.llm.prompts import review as prompts
from wikid.text.words import count_tokens, overlap, shorten, terms
from wikid.vault import links, markup

if TYPE_CHECKING:
    from wikid.llm.client import Model

_CALL_TOKENS = 3500
_OVERHEAD_TOKENS = 500  # the instructions and a reply
_RELATED_PAGES = 3
_MAX_SENTENCES = 300
_KEPT_ADVICE = 8
_CITATION = re.compile(r" ?\(\[\[[^\]]*#\^c-.*?\]\]\)")
_LINE_START = re.compile(r"^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?")


class PageSentence(NamedTuple):
    path: str
    line: int
    text: str
    compiled: bool  # it cites a claim, and claims were compared when they were compiled


def sentences(context: LintContext, path: str) -> list[PageSentence]:
    from sentencex import segment

    text, found = context.text(path), []
    for number, (line, visible) in enumerate(zip(text.split("\n"), links.masked(text).split("\n"), strict=True), 1):
        start = _LINE_START.sub("", visible)
        if start.strip("\0 \r") and not start.startswith(("#", "[!")):
            bare, citations = _CITATION.subn("", _LINE_START.sub("", line))
            for part in segment(context.labels.code, markup.plain(links.labels_only(bare)).replace("**", "")):
                if len(terms(part)) >= 3:
                    found.append(PageSentence(path, number, shorten(part, 400), citations > 0))
    return found


def locate(context: LintContext, side: Side) -> int | None:
    """The line of a quote, if its page still says it."""
    found = sentences(context, side.path) if side.path in context.notes else ()
    return next((sentence.line for sentence in found if sentence.text == side.quote), None)


def review(context: LintContext, model: "Model", last: Review) -> Review:
    """Nothing is asked while no page has changed. Pages that the budget did not reach get their turn after that."""
    versions = {path: context.version(path) for path in context.topics}
    input_digest, budget = digest(*versions.values()), context.config.settings.lint.review_tokens
    if input_digest == last.input_digest or not budget:
        return last
    read = set(last.read).intersection(versions.values())
    disputes = [pair for pair in last.disputes if all(locate(context, side) for side in pair)]
    advice, problem = [entry for entry in last.advice if versions.get(entry.path) in read], ""
    unread = [path for path in versions if versions[path] not in read]
    for path in sorted(unread, key=lambda path: _priority(context, path, last), reverse=True):
        room = min(_CALL_TOKENS, model.context_tokens * 2 // 3, budget) - _OVERHEAD_TOKENS
        if room < _OVERHEAD_TOKENS:
            break
        if shown := _choose(context, path, room):
            prompt = prompts.prompt((context.title(sentence.path), sentence.text) for sentence in shown)
            budget -= count_tokens(prompt) + _OVERHEAD_TOKENS
            try:
                reply = model.ask("review", prompts.system(context.labels.language), prompt, prompts.Reply)
            except OutageError as error:
                input_digest, problem = "", str(error)
                break
            except ReplyError as error:
                problem = str(error)
            else:
                disputes += _checked(reply, shown)
                entry = Advice(path, _brief(reply.gaps), _brief(reply.questions), _brief(reply.sources))
                if entry != Advice(path):
                    advice.append(entry)
        read.add(versions[path])
    day, kept = str(context.today) if input_digest else last.day, tuple(advice[-_KEPT_ADVICE:])
    return Review(input_digest, day, tuple(sorted(read)), tuple(dict.fromkeys(disputes)), kept, problem)


def _brief(texts: list[str]) -> tuple[str, ...]:
    return tuple(shorten(text, 200) for text in texts[:2] if text.strip())


def _priority(context: LintContext, path: str, last: Review) -> tuple[bool, int]:
    changed_since = bool(last.day) and str(context.modified_on(path)) >= last.day
    return changed_since, context.graph.backlinks(path)


def _choose(context: LintContext, path: str, room: int) -> list[PageSentence]:
    """The sentences of a page and of its closest neighbours that are most alike, and so could disagree."""
    own = sentences(context, path)[:_MAX_SENTENCES]
    if not own:
        return []
    graph = context.graph
    near = graph.neighbours(path) & context.topic_set
    near.update(mention.target for mention in context.mentions if mention.path == path)
    near.update(mention.path for mention in context.mentions if mention.target == path)
    related = sorted(near, key=lambda other: (-graph.outgoing[path][other] - graph.outgoing[other][path], other))
    others = [found for other in related[:_RELATED_PAGES] for found in sentences(context, other)[:_MAX_SENTENCES]]
    chosen = _closest(own, others, room * 2 // 3 if others else room)
    return chosen + _closest(others, chosen, room - sum(map(_cost, chosen)))


def _cost(sentence: PageSentence) -> int:
    return count_tokens(sentence.text) + 4


def _closest(candidates: list[PageSentence], to: list[PageSentence], room: int) -> list[PageSentence]:
    wanted = [terms(sentence.text) for sentence in to]

    def likeness(sentence: PageSentence) -> float:
        own = terms(sentence.text)
        return max((overlap(own, other) for other in wanted), default=0)

    kept = set()
    for sentence in sorted(candidates, key=likeness, reverse=True):
        if _cost(sentence) <= room:
            room -= _cost(sentence)
            kept.add(sentence)
    return [sentence for sentence in candidates if sentence in kept]


def _checked(reply: prompts.Reply, shown: list[PageSentence]) -> list[tuple[Side, Side]]:
    """Only pairs of real sentences, on two pages, that differ and yet speak of the same things."""
    pairs = []
    for conflict in reply.contradictions:
        if 0 < conflict.first <= len(shown) and 0 < conflict.second <= len(shown):
            one, other = sorted((shown[conflict.first - 1], shown[conflict.second - 1]))
            comparable = one.text != other.text and len(terms(one.text) & terms(other.text)) >= 2
            if comparable and one.path != other.path and not (one.compiled and other.compiled):
                pairs.append((Side(one.path, one.text), Side(other.path, other.text)))
    return pairs
