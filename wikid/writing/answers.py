"""An answer, written and checked as an article is, from passages in their sources' own words."""

import logging
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from wikid.errors import ReplyError
from wikid.llm.client import Model
from wikid.llm.prompts import ask as prompts
from wikid.llm.prompts.write import PlainReply
from wikid.pages import prose
from wikid.pages.prose import ProseBlock, Sentence
from wikid.text.labels import Labels
from wikid.text.sentences import sentences
from wikid.text.words import count_tokens, overlap, shorten, terms
from wikid.writing import draft, marks
from wikid.writing.check import Case, Checker
from wikid.writing.checked_draft import CheckedDraft
from wikid.writing.evidence import Evidence
from wikid.writing.marks import Statement

_SIGNAL = re.compile(
    rf"^[*_ ]*({prompts.SEARCH}|{prompts.CHANGED}|{prompts.UNKNOWN}|{prompts.SAME})[*_ ]*(?:[:：][*_ ]*(.*)|\.?)$",
    re.MULTILINE,
)
_VERDICTS = (prompts.SAME, prompts.CHANGED)
_NEIGHBOURS = 2  # lines on either side of one that is cited, which the checker sees too
_REPLY_TOKENS = 4000
_REMEDY = "Ask again in other words, or choose a larger model."
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Passages(Evidence):
    """Lines of sources, in their order and in their paragraphs."""

    joints: Sequence[str] = ()  # what stands before each: a space, a line break, or a sign that lines are left out
    exhibits: Collection[int] = ()  # numbers
    preface: str = ""  # what code knows: the day, and the library's size
    is_whole: bool = False  # it can only be judged all together

    @cached_property
    def everything(self) -> str:
        return f"{self.preface}\n{Evidence(self.items).everything}"

    def show(self, only: Collection[int] | None = None) -> str:
        text, source, heading, last = self.preface, None, "", 0
        for number in range(1, len(self.items) + 1) if only is None or self.is_whole else self._around(only):
            item, joint = self.items[number - 1], self.joints[number - 1] if number == last + 1 else prompts.GAP
            if item.source != source:
                source, heading, joint = item.source, "", "\n"
                text += f"\n\n{source}"
            if item.heading not in (heading, ""):
                text += f"{joint.rstrip()}\n## {shorten(heading := item.heading, 120)}"
                joint = "\n"
            text += f"{joint}[{number}] {f'({item.note}) ' if item.note else ''}{item.text}"
            last = number
        return text.strip()

    def _around(self, numbers: Collection[int]) -> list[int]:
        return sorted(
            {
                near
                for number in numbers
                for near in range(number - _NEIGHBOURS, number + _NEIGHBOURS + 1)
                if (cited := self.item(number)) and (item := self.item(near)) and item.source == cited.source
            }
        )


@dataclass
class Written:
    """A sentence's refs are the numbers of its passages. One with no text stands for their own words."""

    prose: list[ProseBlock] = field(default_factory=list)  # empty if the passages do not answer the question
    searches: list[str] = field(default_factory=list)  # that it wants first
    is_same: bool | None = None  # whether its conclusion is the last one, if it has said
    reason: list[ProseBlock] = field(default_factory=list)  # why it is not


class AnswerWriter:
    def __init__(self, model: Model, labels: Labels, guidance: str, *, background: bool) -> None:
        self._model = model
        self._labels = labels
        self._background = background
        self._system = prompts.system(labels.language, guidance, background=background)

    def room(self, request: prompts.Request) -> int:
        """The tokens that are left for passages."""
        window = self._model.context_tokens
        used = count_tokens(self._system + prompts.prompt("", request)) + min(_REPLY_TOKENS, window // 4)
        return int((window - used) * 0.85)

    def write(self, request: prompts.Request, passages: Passages) -> Written:
        """Raises ReplyError if nothing of the reply can be used."""

        def read(reply: str) -> tuple[list[tuple[str, str]], list[draft.DraftBlock]]:
            signals = _SIGNAL.findall(text := draft.pages(reply)[0])
            blocks = draft.parse(_SIGNAL.sub("", text))
            cites = any(each.evidence for block in blocks for line in block.lines for each in line)
            if not cites and not any(signal in (prompts.SEARCH, prompts.UNKNOWN) for signal, _ in signals):
                raise ReplyError("The model's reply was no answer with marks", _REMEDY)
            return signals, blocks if cites else []

        signals, blocks = self._model.write("ask", self._system, prompts.prompt(passages.show(), request), read)
        searches = [text for signal, text in signals if signal == prompts.SEARCH and terms(text)]
        if searches and request.may_search:
            return Written(searches=searches)
        if not blocks:
            return Written()
        title = shorten(request.question, 300)
        why = " ".join(text for signal, text in signals if signal == prompts.CHANGED and request.concluded)
        body, reason = CheckedDraft(title, blocks), CheckedDraft(title, draft.parse(why)[:1])
        Checker(self._model, "ask", self._labels.code, passages).check([*body.cases, *reason.cases])
        written = prose.without_empty_sections(self._prose(body, passages))
        if not prose.cited(written):
            raise ReplyError("Nothing that the model wrote agreed with the sources", _REMEDY)
        is_same = next((signal == prompts.SAME for signal, _ in signals if signal in _VERDICTS), None)
        return Written(written, is_same=is_same, reason=[each for each in self._prose(reason, passages) if each.claims])

    def _prose(self, checked: CheckedDraft, passages: Passages) -> Iterator[ProseBlock]:
        def ref_of(number: int) -> str | None:
            return str(number) if passages.item(number) else None

        return checked.prose(ref_of, passages.exhibits.__contains__, background=self._background)

    def write_plainly(self, request: prompts.Request, passages: Passages) -> Written:
        """For a model that cannot check. A sentence that strays from its passage gives way to that passage."""
        system = prompts.plain_system(self._labels.language)
        reply = self._model.ask("ask", system, prompts.prompt(passages.show(), request), PlainReply)
        cases = []
        for said in reply.sentences:
            for text in filter(terms, sentences(marks.joined(marks.sentences(said.text), " ").text)):
                numbers = _retold(text, said.claims, passages)
                context = " ".join(f"{item.source} {item.heading}" for item in passages.cited(numbers))
                cases.append(Case(Statement(text.replace("**", ""), "sourced", numbers), context=context))
        Checker(self._model, "ask", self._labels.code, passages).check(cases)
        told = {number for case in cases if case.verdict for number in case.statement.evidence}
        kept: dict[Sentence, None] = {}
        for case in cases:
            refs = tuple(map(str, case.statement.evidence))
            if case.verdict:
                kept[Sentence(case.statement.text, "sourced", refs)] = None
            elif refs and case.statement.evidence[0] not in told:
                kept[Sentence("", "sourced", refs[:1])] = None
        if cases and not kept:
            raise ReplyError("Nothing that the model wrote agreed with the sources", _REMEDY)
        return Written([ProseBlock.of("paragraph", *kept)] if kept else [])


def _retold(text: str, named: Sequence[int], passages: Passages) -> tuple[int, ...]:
    """The passages that a sentence retells, the likest first. Small models often misnumber a true one."""
    own = terms(text)
    likeness = {number: overlap(own, terms(item.text)) for number, item in enumerate(passages.items, 1)}
    cited = [number for number in dict.fromkeys(named) if number in likeness]
    if alike := sorted(filter(likeness.__getitem__, cited), key=lambda number: -likeness[number]):
        return tuple(alike)
    nearest = max(likeness, key=likeness.__getitem__)
    # Across languages no words are alike.
    return (nearest,) if likeness[nearest] else tuple(cited)
