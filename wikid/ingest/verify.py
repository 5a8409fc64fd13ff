"""From what the model said of a chunk, keep what the chunk bears out. Quotes are cut here, never taken from it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby

from msgspec.structs import replace

from wikid.claims import NO_WITNESSES, READER, Claim, ClaimKind, Document, Quote, Subject, Unit, locator_of
from wikid.ingest.chunk import Units
from wikid.ingest.subjects.vet import vetted_subject
from wikid.llm.prompts import extract
from wikid.text import grounding, languages
from wikid.text.grammar import leans_on_context
from wikid.text.tidy import tidy
from wikid.text.words import has_cjk, overlap, shorten, terms
from wikid.vault import markup
from wikid.writing import marks
from wikid.writing.check import Case, Checker
from wikid.writing.evidence import Evidence, Item
from wikid.writing.marks import Statement

_MAX_EVIDENCE = 10
_MAX_CLAIM_CHARACTERS = 900
_MAX_NAME_CHARACTERS = 80
_SAME_SENTENCE = 0.8
# An exhibit copied out as the prompt showed it. Code copies it instead, without the slips.
_RETYPED = re.compile(r"^(\[\d+\] )?\((code|math|table|list|figure)\) |⏎")
_SAID_BY = re.compile(r" ?\(said by (.*?)\)")  # a repair may move it to the end


@dataclass
class ChunkClaims:
    """What one chunk yields. The claims have no ids yet."""

    claims: list[Claim] = field(default_factory=list)
    subjects: list[Subject] = field(default_factory=list)
    takeaways: list[str] = field(default_factory=list)  # the texts of its most important claims
    about: extract.About = field(default_factory=extract.About)


def quote_of(unit: Unit) -> Quote:
    return Quote(unit.text, unit.kind, unit.info)


def verbatim(units: Units, kind: ClaimKind = "fact") -> Claim:
    first = units[0]
    return Claim(
        id="",
        text=" ".join(unit.text for unit in units if unit.kind == "sentence"),
        quotes=tuple(map(quote_of, units)),
        kind=kind,
        speaker=units[-1].speaker,  # who answers, where the first only asks
        heading=first.full_heading,
        locator=locator_of(units),
        paragraph=first.paragraph,
    )


def with_every_exhibit(units: Units, placed: list[tuple[list[int], Claim]], *, stray_lists: bool = True) -> list[Claim]:
    """The claims in the source's order. An exhibit that none cites joins the sentence that introduces it.

    Without `stray_lists`, a list is left out if that sentence was too. It is then mostly a menu or a teaser.
    """
    for at, unit in enumerate(units):
        if unit.kind == "sentence" or any(at in evidence for evidence, _ in placed):
            continue
        introduced = at > 0 and (units[at - 1].heading, units[at - 1].speaker) == (unit.heading, unit.speaker)
        owner = next((n for n in reversed(range(len(placed))) if placed[n][0][-1] == at - 1), None)
        if introduced and owner is not None:
            evidence, claim = placed[owner]
            locator = unit.locator if unit.is_seen else claim.locator
            placed[owner] = ([*evidence, at], replace(claim, quotes=(*claim.quotes, quote_of(unit)), locator=locator))
        elif stray_lists or unit.kind != "list":
            start = at - 1 if introduced and units[at - 1].kind == "sentence" else at
            kind: ClaimKind = "instruction" if unit.kind == "code" else "fact"
            placed.append((list(range(start, at + 1)), verbatim(units[start : at + 1], kind)))
    return [claim for _, claim in sorted(placed, key=lambda entry: entry[0][-1])]


@dataclass
class _Candidate:
    """A claim in the source's own words, and the wording and speaker that the model would give it."""

    lines: list[int]
    claim: Claim
    case: Case | None
    speaker_in_lines: str = ""  # the model's speaker, if the cited lines name them too

    @property
    def checked(self) -> Claim:
        """A claim whose wording does not hold falls back to its quote."""
        said = marks.joined((self.case and self.case.verdict) or [], " ")
        if said.voice != "sourced":
            return self.claim
        attributed = _SAID_BY.search(said.text)
        if attributed is None:
            # A view with no speaker is taken for the author's, so a repair that forgets the speaker keeps them.
            return replace(self.claim, text=said.text, speaker=self.claim.speaker or self.speaker_in_lines)
        speaker = self.claim.speaker if self.claim.speaker in NO_WITNESSES else attributed[1]
        return replace(self.claim, text=_SAID_BY.sub("", said.text).strip(), speaker=speaker)


class Verification:
    def __init__(
        self, document: Document, units: Units, before: Units, checker_for: Callable[[Evidence], Checker]
    ) -> None:
        self._document = document
        self._units = units
        head = extract.head(document, before)
        headings = dict.fromkeys(unit.full_heading for unit in units)
        self._whole = "\n".join([head, *headings, *(f"{unit.speaker} {unit.text}" for unit in units)])
        items = [
            Item(head, extract.shown(unit), quotes=(unit.text,), language=document.language, heading=unit.full_heading)
            for unit in units
        ]
        self._checker = checker_for(Evidence(items))

    def claims_of(self, reply: extract.Reply) -> ChunkClaims:
        """Empty if no claim of the reply points at a real line."""
        candidates: list[_Candidate] = []
        for said in (each for whole in reply.claims for each in self._by_voice(whole)):
            if candidate := self._candidate(said, {at for each in candidates for at in each.lines}):
                candidates.append(candidate)
        if not candidates and not all(_RETYPED.search(said.text) for said in reply.claims):
            return ChunkClaims()
        description = Case(Statement(shorten(tidy(reply.source.description), 240), "assessment", (1,)))
        cases = [each.case for each in candidates if each.case]
        self._checker.check([*cases, description] if description.statement.text else cases)
        # A claim that fell back repeats its quote, which is worth saying only once.
        distinct = {(claim.text, *each.lines): (each.lines, claim) for each in candidates if (claim := each.checked)}
        placed = list(distinct.values())
        named = [extract.Subject(name) for _, claim in placed for name in claim.subjects]
        subjects = [subject for said in (*reply.subjects, *named) if (subject := vetted_subject(said, self._whole))]
        # Or a small model would start a page for every phrase.
        subjects = [replace(each, defined=each.defined and self._checker.is_able) for each in subjects]
        key = (next((claim.text for lines, claim in placed if n - 1 in lines), "") for n in reply.takeaways)
        about = self._about(reply.source, marks.joined(description.verdict or [], " ").text)
        has_a_list = any(unit.kind == "list" for unit in self._units)
        claims = with_every_exhibit(self._units, placed, stray_lists=not (has_a_list and self._checker.is_able))
        return ChunkClaims(claims, subjects, list(filter(None, key)), about)

    def _by_voice(self, said: extract.Claim) -> list[extract.Claim]:
        """Lines of several voices are a claim each, unless the model has worded a question and its answer as one."""
        numbers = sorted({number for number in said.evidence if 0 < number <= len(self._units)})
        runs = [list(run) for _, run in groupby(numbers, lambda number: self._units[number - 1].speaker)]
        if len(runs) < 2 or (said.text and all(self._units[run[0] - 1].speaker != READER for run in runs)):
            return [said]
        return [replace(said, evidence=run, text="", speaker="") for run in runs]

    def _candidate(self, said: extract.Claim, shown: set[int]) -> _Candidate | None:
        units, lines = self._units, self._lines(said)
        if not lines or _RETYPED.search(said.text):
            return None
        is_retyped_table = said.text.count(" | ") > 1 and any(units[at].kind == "table" for at in lines)
        if is_retyped_table and units[lines[0]].kind == "table" and lines[0] - 1 in shown:
            return None  # the table joins the claim that introduces it
        text = "" if is_retyped_table else tidy(re.sub(r"^\[\d+\] ", "", said.text))
        text = text.removeprefix(f"{units[lines[0]].speaker}: ")  # as the prompt showed the line
        cited = [_row_of(units[at], text) if at in shown else units[at] for at in lines]
        tags = [tidy(name) for listed in said.subjects for name in listed.split(";")]
        claim = replace(verbatim(cited, said.kind), subjects=tuple(tags[:4]))
        numbers, context = tuple(at + 1 for at in lines), self._context(lines[0])
        claim = replace(claim, as_of=self._as_of(said.as_of, claim, context))
        if self._points_elsewhere(claim, text):
            return None
        wording = text if text and len(text) <= _MAX_CLAIM_CHARACTERS else claim.text
        if wording != claim.text and self._can_stand_as_it_is(claim, wording) and not self._checker.is_able:
            wording = claim.text  # code cannot see what such a model's wording leaves out
        speaker = self._speaker(said) if not claim.speaker or self._passes_on(claim, said) else ""
        is_the_author = bool(speaker) and not claim.speaker and terms(speaker) <= terms(self._document.author)
        if speaker and wording and (wording != claim.text or not is_the_author) and self._checker.is_able:
            wording = f"(said by {speaker}) {wording}"
        elif claim.speaker and wording != claim.text and self._checker.is_able:
            wording = f"(said by {claim.speaker}) {wording}"
        elif (is_the_author and self._checker.is_able) or (
            said.kind != "fact" and terms(speaker) <= terms(self._whole)
        ):
            claim = replace(claim, speaker=claim.speaker or speaker)
        case = Case(Statement(wording, "sourced", numbers), context=context) if wording != claim.text else None
        is_named = wording.startswith("(said by ") and bool(terms(speaker) & terms(claim.text))
        return _Candidate(lines, claim, case, speaker if is_named else "")

    def _passes_on(self, claim: Claim, said: extract.Claim) -> bool:
        """A host who tells a guest's view does not hold it. What a chatbot or the owner says stays their own."""
        is_another = terms(said.speaker).isdisjoint(terms(claim.speaker))
        return said.kind != "fact" and is_another and claim.speaker not in NO_WITNESSES and self._checker.is_able

    def _is_translated(self, claim: Claim, wording: str) -> bool:
        language = languages.for_text(claim.text, self._document.language)
        return languages.for_text(wording, self._checker.language) is not language

    def _points_elsewhere(self, claim: Claim, wording: str) -> bool:
        """A small model gives any line's number. That line must not then stand in, under the wording's subjects."""
        is_unrelated = bool(wording and claim.text) and terms(wording).isdisjoint(terms(claim.text))
        return is_unrelated and not self._is_translated(claim, wording) and not self._checker.is_able

    def _can_stand_as_it_is(self, claim: Claim, wording: str) -> bool:
        language = languages.for_text(claim.text, self._document.language)
        leans = leans_on_context(claim.text, language.code)
        return bool(claim.text) and not self._is_translated(claim, wording) and not leans

    def _lines(self, said: extract.Claim) -> list[int]:
        units = self._units
        cited = sorted({number - 1 for number in said.evidence if 0 < number <= len(units)})[:_MAX_EVIDENCE]
        if not cited or not said.text:
            return cited
        # A small model copies a sentence and gives its neighbour's number, or every number.
        words = terms(said.text)
        best = max(range(len(units)), key=lambda at: (overlap(words, terms(units[at].text)), at in cited))
        is_copy = overlap(words, terms(units[best].text)) >= _SAME_SENTENCE and words <= terms(units[best].text)
        if is_copy and not grounding.objection(said.text, [units[best].text]):
            return sorted({best, *(at for at in cited if at == best + 1 and units[at].kind != "sentence")})
        return cited

    def _context(self, at: int) -> str:
        units = self._units
        before = (unit.text for unit in units[max(0, at - 8) : at])
        return " ".join([self._document.title, units[at].full_heading, *before, units[0].text])

    def _as_of(self, said: str, claim: Claim, context: str) -> str:
        """A date from the text around can only date a figure. Small models give one for everything."""
        around = [context, self._document.published] if grounding.figures(claim.text) else []
        date = re.match(r"\d{4}(-\d\d){0,2}", said) or re.search(r"\b\d{4}\b", said)
        return date[0] if date and date[0][:4] in " ".join([*around, *(q.text for q in claim.quotes)]) else ""

    def _speaker(self, said: extract.Claim) -> str:
        name = re.sub(r" ?[(（].*", "", tidy(said.speaker))[:_MAX_NAME_CHARACTERS]
        is_an_address = markup.addresses(name) or re.fullmatch(r"[\w.-]+\.[a-z]{2,}", name)
        return name if terms(name) and not is_an_address else ""

    def _may_name(self, name: str) -> bool:
        """It is in the source, or may be a transcription from another script."""
        return bool(terms(name) & terms(self._whole)) or has_cjk(name) != has_cjk(self._whole)

    def _about(self, said: extract.About, description: str) -> extract.About:
        """A model that could not check its own description is not believed about the rest either."""
        if said == extract.About() or not self._checker.is_able:
            return extract.About()
        people = [
            name for name in map(tidy, said.author.split(";")) if name == extract.NO_AUTHOR or self._may_name(name)
        ]
        published = re.match(r"\d{4}(-\d\d){0,2}", said.published)
        publisher = shorten(tidy(said.publisher), _MAX_NAME_CHARACTERS)
        return extract.About(
            description,
            shorten("; ".join(people), 200),
            "" if markup.addresses(publisher) else publisher,
            published[0] if published and published[0][:4] in self._whole else "",
        )


def _row_of(unit: Unit, statement: str) -> Unit:
    """An exhibit is shown once. A further claim about it quotes the line that it draws on."""
    if unit.kind == "sentence":
        return unit
    line = max(quote_of(unit).rows, key=lambda line: overlap(terms(statement), terms(line)))
    return replace(unit, text=line, kind="sentence", info="")
