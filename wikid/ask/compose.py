"""From findings to an answer: by the model, or with none by quoting the best of them."""

import logging
from collections.abc import Iterable, Sequence
from functools import partial

from msgspec.structs import replace

from wikid.ask.gather import Finding
from wikid.ask.verify import Verifier
from wikid.errors import ReplyError, TooLongError
from wikid.llm.client import Model
from wikid.llm.prompts import ask as prompts
from wikid.pages.answer_content import Content, Group, Statement
from wikid.text.labels import Labels
from wikid.text.words import count_tokens, shorten
from wikid.writing.check import Checker

_Reply = prompts.Prose | prompts.Table | prompts.Deck
_REPLY_TYPES: dict[str, type[_Reply]] = {"note": prompts.Prose, "table": prompts.Table, "marp": prompts.Deck}
_EVIDENCE_TOKENS = 2000  # for each search, however large the wiki or the model's window
_MAX_EVIDENCE_TOKENS = 6000
_OFFERED = 0.15  # of the best score: weaker findings only distract a model
_QUOTED = 0.5
_QUOTES = 4  # for each search
_MIN_FIT = 0.35  # below this, no passage is about the question
_SENTENCES_A_PARAGRAPH = 3
_log = logging.getLogger(__name__)


def quote(blank: Content, findings: Sequence[Finding], searches: int) -> Content:
    if not findings or max(finding.fit for finding in findings) < _MIN_FIT:
        return blank
    best = [each for each in findings if each.score >= _QUOTED * findings[0].score][: _QUOTES * min(searches, 3)]
    chosen = _distinct(each for finding in best for each in (*finding.successors, finding))
    disputes = _disputes([each, *each.rivals] for each in chosen)
    disputed = {side.evidence for dispute in disputes for side in dispute.statements}
    groups = tuple(
        Group((Statement((each.evidence,)),), shorten(each.context, 80) if blank.format == "marp" else "")
        for each in chosen
        if (each.evidence,) not in disputed
    )
    return replace(blank, verbatim=True, groups=groups, disputes=disputes)


def compose(
    model: Model, labels: Labels, blank: Content, earlier: str, findings: Sequence[Finding], searches: int
) -> Content:
    """Raises OutageError if the model cannot be reached."""
    if not findings:
        return blank
    reply_type = _REPLY_TYPES[blank.format]
    budget = min(_EVIDENCE_TOKENS * searches, _MAX_EVIDENCE_TOKENS, model.context_tokens // 3)
    while True:
        offered = _within(findings, budget)
        _log.info("Answering from %d claims and passages", len(offered))
        prompt = prompts.answer_prompt(blank.question, [_line(each) for each in offered], earlier)
        try:
            reply = model.ask("ask", prompts.answer_system(reply_type, labels.language), prompt, reply_type)
            break
        except ReplyError as error:
            budget = sum(count_tokens(_line(each)) for each in offered) // 2
            if not isinstance(error, TooLongError) or len(_within(findings, budget)) == len(offered):
                _log.warning("The best passages are given instead of an answer. %s", error)
                return quote(blank, findings, searches)
    verifier = Verifier(blank.question, offered, partial(Checker, model, "ask", labels.code, show_all=True))
    verifier.check(_written(reply))
    content = _checked(blank, reply, verifier)
    if verifier.refused:
        _log.warning("%d of the model's sentences did not agree with the sources, and are left out.", verifier.refused)
        if not content.statements:
            return quote(blank, findings, searches)
    cited = {(each.source, quote) for each in content.evidence for quote in each.quotes}
    used = [each for each in offered if any((each.evidence.source, q) in cited for q in each.evidence.quotes)]
    sides = [*([each, *each.rivals] for each in used), *map(verifier.numbered, reply.disagreements)]
    return replace(content, disputes=_disputes(sides), missing=verifier.remark(reply.missing))


def _written(reply: _Reply) -> list[tuple[prompts.ReplyStatement, str]]:
    """Each statement, with its row and column if it is a cell."""
    if isinstance(reply, prompts.Deck):
        return [(each, "") for slide in reply.slides for each in slide.statements]
    rows = reply.rows if isinstance(reply, prompts.Table) else []
    columns = reply.columns if isinstance(reply, prompts.Table) else []
    cells = [(cell, f"{row.name}: {column}") for row in rows for cell, column in zip(row.cells, columns, strict=False)]
    return [*cells, *((each, "") for each in reply.statements)]


def _checked(blank: Content, reply: _Reply, verifier: Verifier) -> Content:
    if isinstance(reply, prompts.Deck):
        slides = (
            Group(tuple(verifier.statements(each.statements)), verifier.label(each.title)) for each in reply.slides
        )
        return replace(blank, groups=tuple(slide for slide in slides if slide.statements))
    statements = verifier.statements(reply.statements)
    stated = [each for each in statements if not each.inferred]
    size = _SENTENCES_A_PARAGRAPH
    paragraphs = [stated[start : start + size] for start in range(0, len(stated), size)]
    paragraphs.append([each for each in statements if each.inferred])
    content = replace(blank, groups=tuple(Group(tuple(each)) for each in paragraphs if each))
    if isinstance(reply, prompts.Prose):
        return content
    rows = []
    for row in reply.rows:
        cells = zip(row.cells, reply.columns, strict=False)
        checked = tuple(verifier.statement(cell, f"{row.name}: {column}") or Statement() for cell, column in cells)
        if any(each.evidence for each in checked):
            rows.append(Group(checked, verifier.label(row.name)))
    return replace(content, columns=tuple(map(verifier.label, reply.columns)), rows=tuple(rows))


def _within(findings: Sequence[Finding], budget: int) -> list[Finding]:
    """The best that fit. A claim comes with those that contradict or supersede it."""
    chosen: list[Finding] = []
    for finding in findings:
        more = _distinct([*chosen, *finding.successors, finding, *finding.rivals])
        if chosen and (
            finding.score < _OFFERED * findings[0].score or sum(count_tokens(_line(e)) for e in more) > budget
        ):
            break
        chosen = more
    return chosen


def _distinct(findings: Iterable[Finding]) -> list[Finding]:
    first: dict[tuple[str, str], Finding] = {}
    for finding in findings:
        first.setdefault(finding.key, finding)
    return list(first.values())


def _line(finding: Finding) -> str:
    evidence = finding.evidence
    speaker = evidence.speaker and f"said by {evidence.speaker}"
    facts = (shorten(finding.context, 120), finding.date, speaker, "since superseded" if evidence.superseded else "")
    return f"({'; '.join(filter(None, facts))}) {shorten(evidence.wording.replace(chr(9), ' | '), 1500)}"


def _disputes(groups: Iterable[list[Finding]]) -> tuple[Group, ...]:
    """Each once, in the sources' own words. A source does not disagree with itself, nor with what superseded it."""
    disputes: list[list[Finding]] = []
    for group in groups:
        sides = [side for side in group if not side.evidence.superseded]
        if len({side.evidence.digest for side in sides}) < 2:
            continue
        keys = {side.key for side in sides}
        joined = [dispute for dispute in disputes if any(side.key in keys for side in dispute)]
        disputes = [dispute for dispute in disputes if dispute not in joined]
        disputes.append(_distinct([*(side for dispute in joined for side in dispute), *sides]))
    return tuple(Group(tuple(Statement((side.evidence,)) for side in dispute)) for dispute in disputes)
