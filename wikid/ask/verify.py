"""What a model wrote becomes part of an answer only as far as its evidence bears it out."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from wikid.ask.gather import Finding
from wikid.llm.prompts import ask as prompts
from wikid.pages.answer_content import Evidence, Statement
from wikid.text import grounding
from wikid.text.sentences import sentences
from wikid.text.words import overlap, shorten, terms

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
    def __init__(self, question: str, findings: Sequence[Finding]) -> None:
        self._question = question
        self._findings = findings
        self.refused = 0

    def numbered(self, numbers: Iterable[int]) -> list[Finding]:
        return [self._findings[n - 1] for n in dict.fromkeys(numbers) if 1 <= n <= len(self._findings)]

    def statements(self, written: Iterable[prompts.ReplyStatement]) -> list[Statement]:
        single = (replace(each, text=sentence) for each in written for sentence in sentences(tidy(each.text)))
        checked = list(dict.fromkeys(filter(None, map(self.statement, single))))
        stated = (each for each in checked if each.text and not each.inferred)
        retold = {quote for each in stated for evidence in each.evidence for quote in evidence.quotes}
        return [each for each in checked if each.text or not retold.issuperset(each.evidence[0].quotes)]

    def statement(self, written: prompts.ReplyStatement, about: str = "") -> Statement | None:
        """A sentence that its evidence does not bear out falls back to that evidence's own words."""
        text = tidy(written.text)
        if not terms(text):
            return None
        cited = self.numbered(written.evidence)[:_MAX_EVIDENCE]
        # A sentence that was copied is no inference, and rests only on where it was copied from.
        if copied := [each.evidence for each in cited if text in _sentences_of(each.evidence)]:
            return Statement(tuple(_narrowed(each, text) for each in copied), text)
        if written.inference and cited and not self._invents(text, cited):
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
