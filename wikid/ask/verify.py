"""What a model wrote becomes part of an answer only as far as its evidence bears it out."""

import re
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from wikid.ask.gather import Finding
from wikid.llm.prompts import ask as prompts
from wikid.pages.answer_content import Evidence, Statement
from wikid.text import grounding
from wikid.text.sentences import sentences
from wikid.text.words import overlap, shorten, terms
from wikid.writing import marks
from wikid.writing.check import Case, Checker
from wikid.writing.evidence import Evidence as Numbered
from wikid.writing.evidence import Item

_CITATION_MARKS = re.compile(r"\s*(?<![\w\]])\[\^?\d+(?:\s*[,;–-]\s*\d+)*\](?:\[\d+\])*")
_TAGS = re.compile(r"</?(?:a|b|br|div|details|em|i|img|li|ol|p|script|span|strong|summary|sup|ul)\b[^<>]*>|\*\*")
_WIKILINK = re.compile(r"!?\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")
# Words that may open a conclusion, and would otherwise be taken for names.
_OPENERS = "Yes Therefore Hence Together Taken Neither Unlike Compared Nothing None Evidence Sources Information"
_INVENTIONS = ("a figure differs", "a name differs")
_MAX_EVIDENCE = 4


def tidy(text: str) -> str:
    """Citations and formatting are code's to make."""
    return " ".join(_WIKILINK.sub(r"\1", _TAGS.sub("", _CITATION_MARKS.sub("", text))).split())


class Verifier:
    def __init__(self, question: str, findings: Sequence[Finding], checker_for: Callable[[Numbered], Checker]) -> None:
        self._question = question
        self._findings = findings
        self._checker = checker_for(Numbered(list(map(_item, findings))))
        self._cases: dict[tuple[marks.Statement, str], Case] = {}
        self.refused = 0

    def check(self, written: Iterable[tuple[prompts.ReplyStatement, str]]) -> None:
        """All of an answer's statements at once, each with what it is about, if it is a table's cell."""
        for each, about in written:
            for single in [each] if about else _singles([each]):
                statement = _marked(single)
                if terms(statement.text) and not self._copied(single):
                    self._cases.setdefault((statement, about), Case(statement, about or self._question))
        if self._cases and self._checker.is_able:
            self._checker.check(list(self._cases.values()))
        else:
            self._cases.clear()

    def _copied(self, written: prompts.ReplyStatement) -> list[Evidence]:
        text = tidy(written.text)
        return [each.evidence for each in self.numbered(written.evidence) if text in _sentences_of(each.evidence)]

    def numbered(self, numbers: Iterable[int]) -> list[Finding]:
        return [self._findings[n - 1] for n in dict.fromkeys(numbers) if 1 <= n <= len(self._findings)]

    def statements(self, written: Iterable[prompts.ReplyStatement]) -> list[Statement]:
        checked = list(dict.fromkeys(filter(None, map(self.statement, _singles(written)))))
        stated = (each for each in checked if each.text and not each.inferred)
        retold = {quote for each in stated for evidence in each.evidence for quote in evidence.quotes}
        return [each for each in checked if each.text or not retold.issuperset(each.evidence[0].quotes)]

    def statement(self, written: prompts.ReplyStatement, about: str = "") -> Statement | None:
        text = tidy(written.text)
        if not terms(text):
            return None
        cited = self.numbered(written.evidence)[:_MAX_EVIDENCE]
        # A sentence that was copied is no inference, and rests only on where it was copied from.
        if copied := self._copied(written):
            return Statement(tuple(_narrowed(each, text) for each in copied), text)
        if case := self._cases.get((_marked(written), about)):
            return self._as_judged(case)
        return self._strictly(text, cited, about, is_inference=written.inference)

    def _as_judged(self, case: Case) -> Statement | None:
        said = marks.joined(case.verdict or [], " ")
        if not said.evidence:
            self.refused += 1
            return None
        cited = (finding.evidence for finding in self.numbered(said.evidence))
        return Statement(tuple(cited), said.text, inferred=said.voice != "sourced")

    def _strictly(self, text: str, cited: list[Finding], about: str, *, is_inference: bool) -> Statement | None:
        """With a model that cannot check, a sentence that strays from its evidence falls back to that evidence."""
        if is_inference and cited and not self._invents(text, cited):
            return Statement(tuple(finding.evidence for finding in cited), text, inferred=True)
        # Small models often write a true sentence and misnumber it.
        nearest = max(self._findings, key=lambda finding: _likeness(text, finding.evidence.wording))
        for findings in (cited, [nearest]):
            context = " ".join([about, *map(_context, findings)])
            related = [each.evidence for each in findings if _likeness(text, each.evidence.wording)]
            whole = related or [each.evidence for each in findings]
            for evidence in ([_narrowed(each, text) for each in whole], whole):
                wordings = [each.wording for each in evidence]
                # Across languages only figures are compared, which is too little to choose evidence by.
                if evidence and (related or findings is cited) and not grounding.objection(text, wordings, context):
                    return Statement(tuple(evidence), text)
        self.refused += 1
        closest = max((each.evidence for each in cited), key=lambda each: _likeness(text, each.wording), default=None)
        return Statement((_narrowed(closest, text),)) if closest and _likeness(text, closest.wording) else None

    def remark(self, text: str) -> str:
        """A sentence about what is missing cites nothing, so it may bring no name or figure of its own."""
        text = shorten(tidy(text), 300)
        is_empty = len(terms(text)) < 2
        return "" if is_empty or self._invents(text, self._findings) else text

    def label(self, text: str) -> str:
        """Of a column, row or slide."""
        text = shorten(tidy(text), 60)
        known = " ".join([self._question, *(f"{_context(each)} {each.evidence.wording}" for each in self._findings)])
        return text if text and grounding.figures(text) <= grounding.figures(known) else "…"

    def _invents(self, text: str, findings: Sequence[Finding]) -> bool:
        known = [self._question, *(finding.evidence.wording for finding in findings)]
        return grounding.objection(text, known, " ".join([_OPENERS, *map(_context, findings)])) in _INVENTIONS


def _item(finding: Finding) -> Item:
    evidence = finding.evidence
    notes = (finding.date, evidence.speaker and f"said by {evidence.speaker}", "since superseded" * evidence.superseded)
    text = shorten(evidence.wording.replace("\t", " | "), 1500)
    quotes = tuple(quote.text for quote in evidence.quotes)
    return Item(f"Source: {shorten(finding.context, 120)}", text, "; ".join(filter(None, notes)), quotes)


def _singles(written: Iterable[prompts.ReplyStatement]) -> list[prompts.ReplyStatement]:
    return [replace(each, text=sentence) for each in written for sentence in sentences(tidy(each.text))]


def _marked(written: prompts.ReplyStatement) -> marks.Statement:
    return marks.Statement(
        tidy(written.text), "assessment" if written.inference else "sourced", tuple(written.evidence)
    )


def _context(finding: Finding) -> str:
    evidence = finding.evidence
    return " ".join([finding.context, evidence.label, evidence.speaker, *(quote.text for quote in evidence.quotes)])


def _sentences_of(evidence: Evidence) -> list[str]:
    return [evidence.text] if evidence.text else [quote.text for quote in evidence.quotes]


def _likeness(one: str, other: str) -> float:
    return overlap(terms(one), terms(other))


def _narrowed(evidence: Evidence, text: str) -> Evidence:
    """Of a passage, the sentence that a statement retells, with any exhibit that it introduces."""
    if evidence.claim or evidence.text or not _likeness(text, evidence.wording):
        return evidence
    best = max(evidence.quotes, key=lambda quote: _likeness(text, quote.text))
    introduces = best.text.endswith((":", "："))
    return replace(evidence, quotes=(best, *(evidence.exhibits if introduces and best.kind == "sentence" else ())))
