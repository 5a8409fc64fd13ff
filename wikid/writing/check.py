"""The one checker, for claims, articles, summaries and answers. Code doubts, and the model decides."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from wikid.config import Task
from wikid.errors import ReplyError, TooLongError
from wikid.llm.client import Model
from wikid.llm.prompts import check as prompts
from wikid.text.words import count_tokens
from wikid.writing import marks
from wikid.writing.doubts import Doubts
from wikid.writing.evidence import Evidence, Item
from wikid.writing.marks import Statement

_ROUNDS = 2  # a repair that code can still fault goes back once
_MAX_STATEMENT_TOKENS = 18_000  # of one call
_log = logging.getLogger(__name__)


@dataclass(eq=False)
class Case:
    """A statement to check, and then the verdict."""

    statement: Statement
    place: str = ""  # a title for the statements that belong together
    context: str = ""  # text beside the evidence, from which a name may come
    # What is to be published: the statement, or its repair. Empty if it was withdrawn, and None if it stays in doubt.
    verdict: list[Statement] | None = field(default=None)


def is_able(model: Model, task: Task) -> bool:
    """Whether the task's model tells sound statements from faulty ones. A small one answers at random."""

    def run() -> bool:
        evidence = Evidence([Item("Source: “Local history”", text) for text in prompts.TEST_EVIDENCE])
        cases = [Case(Statement(text, "sourced", (number,))) for text, number, _ in prompts.TEST_STATEMENTS]
        reply = _ask(model, task, evidence.show(), _listed(cases, dict.fromkeys(cases, "")))
        faulty = {number for number, (_, _, is_sound) in enumerate(prompts.TEST_STATEMENTS, 1) if not is_sound}
        return {fault.statement for fault in reply.faults} == faulty

    try:
        return model.proven(task, "check", run)
    except ReplyError as error:
        _log.info("The model's judgement could not be tested, so it is not relied on: %s", error)
        return False


def _ask(
    model: Model, task: Task, evidence: str, statements: str, rule: prompts.PageRule | None = None
) -> prompts.Reply:
    return model.ask(task, prompts.system(rule), prompts.prompt(evidence, statements), prompts.Reply, purpose="check")


def _listed(cases: Sequence[Case], doubted: dict[Case, str]) -> str:
    """The doubted ones are numbered. Their neighbours are shown too, since a sentence leans on the one before."""
    lines, place, number = [], "", 0
    for at, case in enumerate(cases):
        near = [other for other in cases[max(at - 1, 0) : at + 2] if other.place == case.place]
        if not any(other in doubted for other in near):
            continue
        if case.place != place:
            lines.append(f"\n{(place := case.place)}")
        if case in doubted:
            lines.append(
                f"{(number := number + 1)}. {case.statement}" + (f" ! {doubted[case]}" if doubted[case] else "")
            )
        elif case.place:
            lines += [f"(checked) {each.text}" for each in case.verdict or ()]
    return "\n".join(lines).strip()


class Checker:
    def __init__(
        self,
        model: Model | None,
        task: Task,
        language: str,
        evidence: Evidence,
        *,
        show_all: bool = False,
        rule: prompts.PageRule | None = None,
    ) -> None:
        """It asks the model that did the `task`. That sees what is cited, or with `show_all` its surroundings.

        A `rule` says what else is a fault. With no model, the strict test decides.
        """
        self.language = language
        self._model = model
        self._task = task
        self._evidence = evidence
        self._show_all = show_all
        self._rule = rule
        self._doubts = Doubts(evidence, language, outside_facts=bool(rule and rule.facts))

    @cached_property
    def is_able(self) -> bool:
        return self._model is not None and is_able(self._model, self._task)

    def check(self, cases: Sequence[Case]) -> None:
        """Give a verdict to each case that has none. Raises OutageError if the model cannot be reached."""
        for case in cases:
            if case.verdict is None and self._doubts.is_copy(case.statement):
                case.verdict = [case.statement]
        doubted = {case: case.statement for case in cases if case.verdict is None}
        if not doubted:
            return
        for _ in range(_ROUNDS if self.is_able else 0):
            for batch in self._batches(cases):
                self._consult(batch)
        for case, first in doubted.items():
            if case.verdict is None and case.statement is first and not self._doubts.objection(first, case.context):
                case.verdict = [first]
        lost = sum(not case.verdict for case in doubted)
        repaired = sum(case.verdict != [first] for case, first in doubted.items()) - lost
        _log.info("  checked %d statements: %d repaired, %d left out", len(cases), repaired, lost)

    def _batches(self, cases: Sequence[Case]) -> Iterator[list[Case]]:
        assert self._model is not None
        # Each call repeats the evidence, so it takes all the statements that fit beside that.
        context = self._model.context_tokens
        beside_evidence = context * 7 // 8 - count_tokens(self._evidence.show(self._evidence.listed))
        room = min(_MAX_STATEMENT_TOKENS, max(context // 4, beside_evidence))
        batch: list[Case] = []
        used = 0
        for case in cases:
            size = count_tokens(str(case.statement)) if case.verdict is None else 0
            if used and used + size > room:
                yield batch
                batch, used = [], 0
            batch.append(case)
            used += size
        if used:
            yield batch

    def _consult(self, cases: Sequence[Case]) -> None:
        assert self._model is not None
        doubted = {
            case: self._doubts.certain_fault(case.statement, case.context) for case in cases if case.verdict is None
        }
        shown = {number for case in doubted for number in case.statement.evidence}
        if self._show_all:
            shown |= self._evidence.listed
        try:
            reply = _ask(self._model, self._task, self._evidence.show(shown), _listed(cases, doubted), self._rule)
        except ReplyError as error:
            if isinstance(error, TooLongError) and len(doubted) > 1:
                middle = list(cases).index(list(doubted)[len(doubted) // 2])
                self._consult(cases[:middle])
                self._consult(cases[middle:])
            else:
                _log.warning("Some statements are held to the strict test, as the model gave no verdict: %s", error)
            return
        faults = {fault.statement: fault for fault in reply.faults}
        for number, (case, certain_fault) in enumerate(doubted.items(), 1):
            if number in faults:
                _log.debug("At fault (%s): %s", faults[number].problem, case.statement)
                self._repair(case, faults[number].repair)
            elif number in reply.sound and not certain_fault:
                case.verdict = [case.statement]

    def _repair(self, case: Case, text: str) -> None:
        repaired = _read_like(case.statement, text) if text.strip() else []
        if any(self._doubts.certain_fault(each, case.context) for each in repaired):
            case.statement = marks.joined(repaired, " ")
        else:
            case.verdict = repaired


def _read_like(original: Statement, repair: str) -> list[Statement]:
    """A repair keeps the form of what it mends, and its mark unless it brings another."""
    is_row = "\t" in original.text
    parts = [marks.row(marks.cells(repair))] if is_row else marks.sentences(repair)
    if all(part.voice == "none" for part in parts):
        return [Statement(part.text, original.voice, original.evidence) for part in parts]
    return parts if parts[-1].voice != "none" else [marks.joined(parts, " ")]
