"""From what the model said of a chunk, keep what the chunk bears out. Quotes are cut here, never taken from it."""

import re
from dataclasses import dataclass, field

from msgspec.structs import replace

from wikid.claims import Claim, ClaimKind, Quote, Subject, Unit
from wikid.ingest.chunk import Units
from wikid.ingest.subjects import vetted_subject
from wikid.llm.prompts import extract
from wikid.text import grounding
from wikid.text.tidy import tidy
from wikid.text.words import overlap, terms

_MAX_EVIDENCE = 6
_MAX_CLAIM_CHARACTERS = 700
_MAX_NAME_CHARACTERS = 80
_SAME_SENTENCE = 0.8
# An exhibit copied out as the prompt showed it. Code copies it instead, without the slips.
_RETYPED = re.compile(r"^(\[\d+\] )?\((code|math|table|list|figure)\) |⏎")


@dataclass
class ChunkClaims:
    """What one chunk yields. The claims have no ids yet."""

    claims: list[Claim] = field(default_factory=list)
    subjects: list[Subject] = field(default_factory=list)
    takeaways: list[str] = field(default_factory=list)


def quote_of(unit: Unit) -> Quote:
    return Quote(unit.text, unit.kind, unit.info)


def verbatim(units: Units, kind: ClaimKind = "fact") -> Claim:
    first = units[0]
    return Claim(
        id="",
        text=" ".join(unit.text for unit in units if unit.kind == "sentence"),
        quotes=tuple(map(quote_of, units)),
        kind=kind,
        speaker=first.speaker,
        heading=first.heading,
        locator=first.locator,
        paragraph=first.paragraph,
    )


def with_every_exhibit(units: Units, placed: list[tuple[list[int], Claim]]) -> list[Claim]:
    """The claims in the source's order. An exhibit that none cites joins the sentence that introduces it."""
    for at, unit in enumerate(units):
        if unit.kind == "sentence" or any(at in evidence for evidence, _ in placed):
            continue
        introduced = at > 0 and units[at - 1].heading == unit.heading
        owner = next((n for n in reversed(range(len(placed))) if placed[n][0][-1] == at - 1), None)
        if introduced and owner is not None:
            evidence, claim = placed[owner]
            placed[owner] = ([*evidence, at], replace(claim, quotes=(*claim.quotes, quote_of(unit))))
        else:
            start = at - 1 if introduced and units[at - 1].kind == "sentence" else at
            kind: ClaimKind = "instruction" if unit.kind == "code" else "fact"
            placed.append((list(range(start, at + 1)), verbatim(units[start : at + 1], kind)))
    return [claim for _, claim in sorted(placed, key=lambda entry: entry[0][-1])]


def claims_of(reply: extract.Reply, units: Units, title: str) -> ChunkClaims:
    """Empty if no claim of the reply points at a real line."""
    whole = "\n".join([title, *dict.fromkeys(unit.heading for unit in units), *(unit.text for unit in units)])
    placed: list[tuple[list[int], Claim]] = []
    for said in reply.claims:
        evidence = _evidence(said, units)
        if not evidence or _RETYPED.search(said.text):
            continue
        if said.text.count(" | ") > 1 and any(units[at].kind == "table" for at in evidence):
            if placed and placed[-1][0][-1] == evidence[0] - 1 and units[evidence[0]].kind == "table":
                continue  # it joins the claim that introduces it
            said = replace(said, text="")
        shown = {at for earlier, _ in placed for at in earlier}
        cited = [_row_of(units[at], said.text) if at in shown else units[at] for at in evidence]
        claim = _checked(said, cited, _context(units, evidence[0], title), whole)
        # A demoted claim repeats its quote, which is worth saying only once.
        if not any(claim.text == other.text and evidence == where for where, other in placed):
            placed.append((evidence, claim))
    if not placed and not all(_RETYPED.search(said.text) for said in reply.claims):
        return ChunkClaims()
    named = [extract.Subject(name) for _, claim in placed for name in claim.subjects]
    subjects = [subject for said in (*reply.subjects, *named) if (subject := vetted_subject(said, whole))]
    takeaways = [text for text in map(tidy, reply.takeaways) if _is_borne_out(text, units, whole)]
    return ChunkClaims(with_every_exhibit(units, placed), subjects, list(dict.fromkeys(takeaways))[:3])


def _evidence(said: extract.Claim, units: Units) -> list[int]:
    cited = sorted({number - 1 for number in said.evidence if 0 < number <= len(units)})[:_MAX_EVIDENCE]
    if not cited:
        return []
    # A small model copies a sentence and gives its neighbour's number, or every number.
    words = terms(said.text)
    best = max(range(len(units)), key=lambda at: (overlap(words, terms(units[at].text)), at in cited))
    if overlap(words, terms(units[best].text)) >= _SAME_SENTENCE and not grounding.objection(
        said.text, [units[best].text]
    ):
        return sorted({best, *(at for at in cited if at == best + 1 and units[at].kind != "sentence")})
    return cited


def _row_of(unit: Unit, statement: str) -> Unit:
    """An exhibit is shown once. A further claim about it quotes the line that it draws on."""
    if unit.kind == "sentence":
        return unit
    line = max(unit.text.split("\n"), key=lambda line: overlap(terms(statement), terms(line)))
    return replace(unit, text=re.sub(r"^\s*(\d+\.|-) ", "", line).strip(), kind="sentence", info="")


def _context(units: Units, at: int, title: str) -> str:
    return " ".join([title, units[at].heading, *(unit.text for unit in units[max(0, at - 8) : at]), units[0].text])


def _checked(said: extract.Claim, cited: Units, context: str, whole: str) -> Claim:
    claim = verbatim(cited, said.kind)
    text = tidy(re.sub(r"^\[\d+\] ", "", said.text))
    if text and len(text) <= _MAX_CLAIM_CHARACTERS and not grounding.objection(text, [u.text for u in cited], context):
        claim = replace(claim, text=text)
    speaker = tidy(said.speaker)[:_MAX_NAME_CHARACTERS]
    is_view = said.kind in ("opinion", "prediction")
    # A date from the text around can only date a figure. Small models give one for everything.
    dated_by = " ".join([context if grounding.figures(claim.text) else "", *(unit.text for unit in cited)])
    as_of = re.match(r"\d{4}(-\d\d){0,2}", said.as_of) or re.search(r"\b\d{4}\b", said.as_of)
    return replace(
        claim,
        subjects=tuple(map(tidy, said.subjects[:4])),
        speaker=claim.speaker or (speaker if is_view and terms(speaker) <= terms(whole) else ""),
        as_of=as_of[0] if as_of and as_of[0][:4] in dated_by else "",
    )


def _is_borne_out(takeaway: str, units: Units, whole: str) -> bool:
    if not 15 <= len(takeaway) <= _MAX_CLAIM_CHARACTERS or _RETYPED.search(takeaway):
        return False
    nearest = sorted(units, key=lambda unit: -overlap(terms(takeaway), terms(unit.text)))
    return any(
        not grounding.objection(takeaway, [unit.text for unit in nearest[:n]], whole) for n in (1, 5, len(units))
    )
