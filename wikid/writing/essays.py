"""An agent's Markdown, whose marks name claims, put through the checker as the writer's own is."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Literal

from msgspec import Struct

from wikid.errors import WikidError
from wikid.knowledge import claim_names
from wikid.knowledge.store import StoredClaim
from wikid.llm.client import Model
from wikid.llm.prompts.check import PageRule
from wikid.pages import citations, prose
from wikid.pages.context import PageContext
from wikid.pages.prose import Pins, ProseBlock
from wikid.text import header
from wikid.text.words import count_tokens, is_unspaced, runs, terms
from wikid.writing import draft
from wikid.writing.check import Case, Checker
from wikid.writing.checked_draft import CheckedDraft
from wikid.writing.doubts import Doubts
from wikid.writing.draft import DraftBlock
from wikid.writing.evidence import Evidence, Item, in_reading_order, item_of
from wikid.writing.marks import Statement

MAX_CHARACTERS, MAX_CLAIMS = 40_000, 300
_LONGEST_LABEL = 24  # tokens
_NAME = re.compile(claim_names.NAME)
_EXHIBIT = re.compile(rf"\{{\{{ ?({claim_names.NAME}) ?\}}\}}")
_MARK = re.compile(rf"\[(?>(?:[ab]\b|{claim_names.NAME}|[ ,;:^，])+)\](?!\()|{_EXHIBIT.pattern}")
_FENCE = re.compile(r"^[ >]*(```|~~~)", re.MULTILINE)
_HOW_TO_MARK = "End each sentence with the ids of its claims, as in [c-3f9a1b, c-77d0e2]."


class Problem(Struct, frozen=True):
    statement: str
    verdict: Literal["repaired", "withdrawn", "doubted"]
    detail: str  # the repair, or the reason


class CheckedEssay(Struct, frozen=True):
    prose: list[ProseBlock]  # empty if a statement stays in doubt, since its author is there to mend it
    problems: list[Problem]


def check(context: PageContext, model: Model | None, title: str, markdown: str) -> CheckedEssay:
    """Raises WikidError for a text that cannot be checked, and OutageError if the model cannot be reached."""
    markdown = _vetted(header.split(markdown.replace("\r\n", "\n")).body)
    named = _claims_named(context, markdown)
    claims = in_reading_order({each.ref: each for each in named.values()}.values())
    numbers = {each.ref: str(number) for number, each in enumerate(claims, 1)}

    def numbered(mark: re.Match[str]) -> str:
        return _NAME.sub(lambda name: numbers[named[name[0]].ref], mark[0].replace("^", ""))

    blocks = draft.parse(_MARK.sub(lambda mark: re.sub(r"(?<=\d) +(?=\d)", ", ", numbered(mark)), markdown))
    review = _Review(context, model, claims)
    checked = CheckedDraft(title, blocks, review.taken_as_read(blocks))
    for case in checked.cases:
        case.context = ""  # the title is the agent's too, so no name or figure may come from it
    problems = review.problems(checked.cases)
    if any(each.verdict == "doubted" for each in problems):
        return CheckedEssay([], problems)
    refs = {number: each.ref for number, each in enumerate(claims, 1)}
    found = checked.prose(
        refs.get,
        lambda number: bool(claims[number - 1].claim.exhibits),
        background=context.config.settings.background,
    )
    written = list(map(Pins(context.store).pinned, prose.without_empty_sections(found)))
    return CheckedEssay(written if prose.cited(written) else [], problems)


def check_wording(context: PageContext, model: Model | None, cited: StoredClaim, text: str) -> str:
    """Why a claim's quotes do not bear out these words, or nothing if they do."""
    origin, claim = cited.source.origin, cited.claim
    source = item_of(cited).source
    evidence = Evidence(
        [
            Item(source, quote.text, claim.speaker and f"said by {claim.speaker}", language=origin.language)
            for quote in claim.quotes
        ]
    )
    statement = Statement(text, "sourced", tuple(range(1, len(claim.quotes) + 1)))
    case = Case(statement, context=" ".join([origin.title, claim.heading, *claim.subjects]))
    checker = Checker(model, "extract", context.labels.code, evidence)
    checker.check([case])
    if case.verdict is None:
        return Doubts(evidence, context.labels.code).objection(statement, case.context) or "the checker gave no verdict"
    if not checker.is_able and (own := _words_of_its_own(text, f"{case.context} {evidence.everything}")):
        return f"with no model that can check, it must keep to their words, and they do not have: {own}"
    repair = " ".join(each.text for each in case.verdict)
    return "" if repair == text else f"the checker would have it read “{repair}”" if repair else "they do not say so"


def _words_of_its_own(text: str, said: str) -> str:
    """One such word can make a sentence false, and only a model can tell whether it does."""
    known = terms(said)
    words = (each for run in runs(text) for each in (run if is_unspaced(run) else [run]))
    own = (word for word in words if (word not in said if is_unspaced(word) else not terms(word) <= known))
    return ", ".join(dict.fromkeys(own))


def _vetted(markdown: str) -> str:
    if len(markdown) > MAX_CHARACTERS:
        raise WikidError(f"The page has over {MAX_CHARACTERS:,} characters", "File it as several pages.")
    if _FENCE.search(markdown):
        raise WikidError(
            "A filed page cannot have a code block of its own",
            "Put {{c-3f9a1b}} on a line to show a claim's code, table or formula.",
        )
    if citations.MARKS.search(markdown):
        raise WikidError("The page has marks as wikid shows them, such as ¹ or †", _HOW_TO_MARK)
    statements = (each for block in draft.parse(_MARK.sub("[b]", markdown)) for line in block.lines for each in line)
    if stray := next((each for each in statements if each.evidence), None):
        raise WikidError(f"The number in brackets in “{stray}” is no claim's id", _HOW_TO_MARK)
    return markdown


def _claims_named(context: PageContext, markdown: str) -> dict[str, StoredClaim]:
    if stray := re.search(r"\bc-[0-9a-f]{4,}\b", _MARK.sub("", markdown)):
        raise WikidError(f"{stray[0]} stands in no mark that can be read", _HOW_TO_MARK)
    names = dict.fromkeys(_NAME.findall(markdown))
    if not names:
        raise WikidError("The page cites no claim", _HOW_TO_MARK)
    if len(names) > MAX_CLAIMS:
        raise WikidError(f"The page cites over {MAX_CLAIMS} claims", "File it as several pages.")
    named = {name: claim_names.find(context.store, name) for name in names}
    if bare := [name for name in _EXHIBIT.findall(markdown) if not named[name].claim.exhibits]:
        raise WikidError(f"The claim {bare[0]} has no code, table or formula to show", "Tell it in a sentence.")
    return named


def _names_around(cited: StoredClaim) -> str:
    """A sentence may say whose view it is, and what the claim's section is about."""
    origin = cited.source.origin
    return " ".join([origin.author, origin.publisher, origin.title, cited.claim.heading])


class _Review:
    def __init__(self, context: PageContext, model: Model | None, claims: Sequence[StoredClaim]) -> None:
        language = context.labels.code
        evidence = Evidence([item_of(each, language) for each in claims])
        self._claims = claims
        self._background = context.config.settings.background
        self._checker = Checker(model, "compose", language, evidence, rule=PageRule(self._background))
        self._doubts = Doubts(evidence, language)

    def taken_as_read(self, blocks: Sequence[DraftBlock]) -> set[Statement]:
        """The strict test passes nothing without a mark. A short heading or table head need only have no fault."""
        if self._checker.is_able:
            return set()
        labels = (block.lines[0][0] for block in blocks if block.kind in ("heading", "subheading", "table"))
        return {
            each
            for each in labels
            if max(map(count_tokens, each.text.split("\t"))) <= _LONGEST_LABEL and not self._doubts.certain_fault(each)
        }

    def problems(self, cases: Sequence[Case]) -> list[Problem]:
        written = {case: case.statement for case in cases if case.verdict is None}
        if self._checker.is_able:
            self._checker.check(cases)
        else:
            self._check_by_words(cases, written)
        return [problem for case, statement in written.items() for problem in self._problem(case, statement)]

    def _check_by_words(self, cases: Sequence[Case], written: Collection[Case]) -> None:
        for case in written:
            case.context = " ".join(map(_names_around, self._cited(case.statement)))
        self._checker.check(cases)
        for case in filter(self._own_words, written):
            case.verdict = None

    def _problem(self, case: Case, written: Statement) -> Iterator[Problem]:
        if case.verdict is None:
            yield Problem(written.text, "doubted", self._why_doubted(case))
        elif not self._background and any(each.voice == "background" for each in case.verdict):
            yield Problem(written.text, "doubted", "it is background, which this wiki's settings forbid")
        elif not case.verdict:
            yield Problem(written.text, "withdrawn", "its claims do not bear it out")
        elif case.verdict != [written]:
            yield Problem(written.text, "repaired", " ".join(map(self._with_its_mark, case.verdict)))

    def _why_doubted(self, case: Case) -> str:
        statement = case.statement
        if self._checker.is_able:
            return self._doubts.certain_fault(statement, case.context) or "the checker gave no verdict"
        if statement.voice == "none":
            fault = self._doubts.certain_fault(statement)
            return fault or "it has no mark, and with no model that can check, only a short heading may have none"
        if statement.voice != "sourced":
            return "with no model that can check, only a sentence that retells its claims can pass"
        objection, own = self._doubts.objection(statement, case.context), self._own_words(case)
        return "; ".join(filter(None, (objection, own and f"its claims do not have: {own}")))

    def _own_words(self, case: Case) -> str:
        said = (f"{each.claim.speaker} {each.claim.statement}" for each in self._cited(case.statement))
        return _words_of_its_own(case.statement.text, " ".join([case.context, *said]))

    def _cited(self, statement: Statement) -> list[StoredClaim]:
        return [self._claims[number - 1] for number in statement.evidence]

    def _with_its_mark(self, statement: Statement) -> str:
        words, bracket, mark = str(statement).rpartition("[") if statement.evidence else (str(statement), "", "")
        return words + bracket + re.sub(r"\d+", lambda number: self._claims[int(number[0]) - 1].claim.id, mark)
