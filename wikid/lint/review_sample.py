"""What the review is shown of one page: all of it, the likest sentences of its neighbours, and pages of like name."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from wikid.lint.context import LintContext
from wikid.lint.reading import PageSentence, sentences
from wikid.llm.prompts import review as prompts
from wikid.text import name_shapes
from wikid.text.words import count_tokens, name_key, overlap, shorten, terms

_RELATED_PAGES = 3
_RELATED_TOKENS = 1000
_MAX_RELATED_SENTENCES = 300
_POSSIBLE_TWINS = 8
_TWINS_TOKENS = 300
_COMMON_WORD = 20  # titles


class Sample(NamedTuple):
    sentences: list[PageSentence]
    possible_twins: list[str]
    is_whole: bool
    prompt: str


class Sampler:
    def __init__(self, context: LintContext) -> None:
        self._context = context

    def sample(self, path: str, room: int) -> Sample | None:
        """None if the page says nothing. A page that is too long for the room is cut at its end."""
        context = self._context
        whole = sentences(context, path)
        if all(each.is_heading for each in whole):
            return None
        related = self._related(path)
        twins = self._possible_twins(path, related) if room > 3 * _TWINS_TOKENS else []
        lines = [(context.title(other), shorten(self._summary(other), 100)) for other in twins]
        room -= sum(count_tokens(" ".join(line)) + 3 for line in lines)
        own: list[PageSentence] = []
        for sentence in whole:
            if _cost(sentence) > room:
                break
            own.append(sentence)
            room -= _cost(sentence)
        others = [
            each
            for other in related[:_RELATED_PAGES]
            for each in sentences(context, other)[:_MAX_RELATED_SENTENCES]
            if not each.is_heading and len(terms(each.text)) >= 3
        ]
        shown = own + _closest(others, own, min(room, _RELATED_TOKENS))
        numbered = ((context.title(each.path), each.text, each.is_heading) for each in shown)
        is_whole = len(own) == len(whole)
        return Sample(shown, twins, is_whole, prompts.prompt(numbered, lines, is_whole=is_whole)) if own else None

    def _summary(self, path: str) -> str:
        context = self._context
        return (context.wiki.store.summary_of(path) if context.wiki else "") or context.notes[path].summary

    def _related(self, path: str) -> list[str]:
        context, graph = self._context, self._context.graph
        near = graph.neighbours(path) & context.topic_set
        near.update(mention.target for mention in context.mentions if mention.path == path)
        near.update(mention.path for mention in context.mentions if mention.target == path)
        return sorted(near, key=lambda other: (-graph.outgoing[path][other] - graph.outgoing[other][path], other))

    def _name_words(self, path: str) -> set[str]:
        title = self._context.title(path)
        return {*terms(title), *(each for each in name_shapes.initials(name_key(title)) if len(each) > 1)}

    @cached_property
    def _by_name_word(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._context.topics:
            for word in self._name_words(path):
                found[word].append(path)
        return found

    def _possible_twins(self, path: str, related: list[str]) -> list[str]:
        """Those that share the rarest words of its name, and then its neighbours, of which one may be a synonym."""
        groups = sorted((self._by_name_word[word] for word in sorted(self._name_words(path))), key=len)
        alike = [other for group in groups if len(group) <= _COMMON_WORD for other in group if other != path]
        return list(dict.fromkeys([*alike[: _POSSIBLE_TWINS - _RELATED_PAGES], *related]))[:_POSSIBLE_TWINS]


def _cost(sentence: PageSentence) -> int:
    return count_tokens(sentence.text) + 4


def _closest(candidates: list[PageSentence], to: list[PageSentence], room: int) -> list[PageSentence]:
    """Those that are most alike, and so could disagree."""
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
