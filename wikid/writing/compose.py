"""Prose for the parts of pages that new claims change, written from claims and checked against them."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from wikid.errors import ReplyError, TooLongError
from wikid.knowledge.store import StoredClaim
from wikid.llm.client import Model
from wikid.llm.prompts import compose as prompts
from wikid.pages import article
from wikid.pages.context import PageContext
from wikid.pages.kinds import subject
from wikid.pages.ledger import Section, Sentence, SubjectLedger
from wikid.pages.managed_note import ManagedNote
from wikid.text import grounding
from wikid.text.tidy import tidy
from wikid.text.words import count_tokens, fold, overlap, shorten, terms
from wikid.vault.writer import Operation
from wikid.writing.schema import Schema

_CALLS_A_SOURCE = 2
_MAX_PROMPT_TOKENS = 5000
_MAX_OFFERED = 48  # claims of one page in one prompt
_MAX_IN_PROSE = 150  # past this, an article is too long to read, and lesser claims are only listed
_FULL_SECTION = 10
_MAX_SECTIONS = 12
_MAX_REOPENED = 2
_NEAR = 0.4
_CLAUSE = 4  # words that carry meaning
_log = logging.getLogger(__name__)


@dataclass
class Brief:
    """What the model is asked to write for one page, and then what it wrote."""

    page_id: str
    name: str
    claims: list[StoredClaim]
    seen: list[str]  # every claim that this brief deals with, offered or not, pinned
    has_sections: bool
    reopened: list[str]  # headings, the lead's being empty
    kept: list[str]
    wanted: list[tuple[str, str]]
    written: list[tuple[str, tuple[Sentence, ...]]] | None = None  # None: it missed the budget
    problem: str = ""

    def prompt(self, number: int, first_claim: int) -> str:
        marked = (c.claim.statement + "".join(f" (+{quote.kind})" for quote in c.claim.exhibits) for c in self.claims)
        return prompts.page(
            number,
            self.name,
            list(enumerate(marked, first_claim)),
            lead="" in self.reopened,
            sections=self.has_sections,
            reopened=list(filter(None, self.reopened)),
            kept=list(filter(None, self.kept)),
            wanted=self.wanted,
        )


def plan(context: PageContext, schema: Schema, paths: Iterable[str], *, afresh: bool = False) -> list[Brief]:
    briefs = (_brief(context, schema, path, afresh) for path in sorted(set(paths)))
    return sorted(filter(None, briefs), key=lambda brief: -len(brief.seen))


def _brief(context: PageContext, schema: Schema, path: str, afresh: bool) -> Brief | None:
    ledger = context.ledger(path)
    if not isinstance(ledger, SubjectLedger):
        return None
    evidence = subject.gather(context, path, ManagedNote(context.catalog.read(path), ledger))
    ranked = evidence.by_importance()
    offered = set() if afresh and ledger.recipe != schema.recipe else set(ledger.offered)
    new = [cited for cited in ranked if not any(each.versioned_ref in offered for each in evidence.support(cited))]
    if not new and not ledger.pending:
        return None
    wanted = schema.sections.get(ledger.type, [])
    parts = {
        title: [c for each in paragraphs for told in each if not told.inferred for c in told.claims]
        for title, paragraphs in article.standing(ledger.sections, evidence)
    }
    is_long = len(ranked) > article.SHORT_PAGE
    if not offered or not is_long or set(parts) <= {""}:
        reopened, claims = list(dict.fromkeys(["", *parts])), ranked[:_MAX_OFFERED]
    else:
        worthy = [cited for cited in new if cited in ranked[:_MAX_IN_PROSE]][: _MAX_OFFERED // 2]
        reopened = _changed_sections(parts, worthy, ranked)
        claims = list(
            {cited.ref: cited for cited in (*(c for t in reopened for c in parts.get(t, ())), *worthy)}.values()
        )
    if not new or (len(ranked) < 2 and not wanted):
        claims = []
    return Brief(
        page_id=ledger.id,
        name=ledger.name,
        claims=sorted(claims, key=lambda cited: (cited.source.id, cited.position)),
        seen=[cited.versioned_ref for cited in new],
        has_sections=is_long,
        reopened=reopened if claims else [],
        kept=[title for title in parts if title not in reopened],
        wanted=wanted,
        written=None if claims else [],
    )


def _changed_sections(
    parts: dict[str, list[StoredClaim]], new: list[StoredClaim], ranked: list[StoredClaim]
) -> list[str]:
    """The lead if a new claim belongs in it, and the sections with room that new claims are closest to."""
    nearness = {
        title: max((overlap(terms(a.claim.text), terms(b.claim.text)) for a in claims for b in new), default=0)
        for title, claims in parts.items()
        if title and len(claims) < _FULL_SECTION
    }
    nearest = sorted((title for title in nearness if nearness[title] >= _NEAR), key=lambda title: -nearness[title])
    lead = [""] if "" not in parts or any(cited in new for cited in ranked[:2]) else []
    return lead + nearest[:_MAX_REOPENED]


def write(model: Model, system: str, briefs: Sequence[Brief]) -> None:
    """Fill in `written`, for as many briefs as the budget of one source allows."""
    room = min(_MAX_PROMPT_TOKENS, (model.context_tokens - count_tokens(system)) * 3 // 10)
    batches: list[list[Brief]] = [[] for _ in range(_CALLS_A_SOURCE)]
    sizes = [0] * _CALLS_A_SOURCE
    for brief in briefs:
        if brief.written is not None:
            continue
        while (size := count_tokens(brief.prompt(10, 100))) > room and len(brief.claims) > 1:
            brief.claims.pop()
        fits = next((at for at, used in enumerate(sizes) if not used or used + size <= room), None)
        if fits is not None:
            batches[fits].append(brief)
            sizes[fits] += size
    for batch in filter(None, batches):
        _write_batch(model, system, batch)


def _write_batch(model: Model, system: str, batch: list[Brief]) -> None:
    starts = [1 + sum(len(brief.claims) for brief in batch[:at]) for at in range(len(batch))]
    prompt = "\n\n".join(brief.prompt(at + 1, starts[at]) for at, brief in enumerate(batch))
    paragraphs = []
    try:
        paragraphs = model.ask("compose", system, prompt, prompts.Reply).paragraphs
    except ReplyError as error:
        if isinstance(error, TooLongError) and len(batch) > 1:
            _write_batch(model, system, batch[: len(batch) // 2])
            _write_batch(model, system, batch[len(batch) // 2 :])
            return
        _log.warning("No prose was written for %s; the claims are shown as they are: %s", batch[0].name, error)
        batch[0].problem = error.cause
    for at, brief in enumerate(batch):
        numbered = dict(enumerate(brief.claims, starts[at]))
        own = (each for each in paragraphs if each.page == at + 1 or len(batch) == 1)
        told: set[tuple[str, ...]] = set()
        checked = ((_heading(brief, each.heading), each.sentences) for each in own)
        written = [(title, _verified(brief, numbered, title, sentences, told)) for title, sentences in checked]
        brief.written = [(title, sentences) for title, sentences in written if sentences]


def _heading(brief: Brief, said: str) -> str:
    title = shorten(tidy(said).strip("#*: "), 80)
    known = {fold(each): each for each in (*brief.reopened, *brief.kept, *dict(brief.wanted))}
    if fold(title) in known:
        return known[fold(title)]
    is_lead = fold(title) in (fold(brief.name), "lead", "introduction", "overview")
    # A heading is not cited, so it may not bring a figure of its own.
    invents = not grounding.figures(title) <= grounding.figures(" ".join(c.claim.statement for c in brief.claims))
    return "" if is_lead or invents or not brief.has_sections else title


def _verified(
    brief: Brief,
    numbered: dict[int, StoredClaim],
    title: str,
    sentences: list[prompts.ReplySentence],
    told: set[tuple[str, ...]],
) -> tuple[Sentence, ...]:
    kept = []
    for sentence in sentences:
        text = tidy(re.sub(r" ?\[\d+(, ?\d+)*\]| \(\+(code|math|table|list|figure)\)", "", sentence.text))
        text = re.sub(r":\.$", ":", text)
        cited = [numbered[number] for number in dict.fromkeys(sentence.claims) if number in numbered]
        if not text or len(text) > 900 or tuple(sorted(terms(text))) in told:
            continue
        # A claim that the sentence does not state must not pass for told.
        stated = [each for each in cited if _is_stated(each, text)] or cited[:1]
        context = " ".join([brief.name, *(name for each in stated for name in each.claim.subjects)])
        quotes = [each.claim.statement for each in stated]
        if stated and not grounding.objection(text, quotes, context) and not _adds_a_clause(text, [*quotes, context]):
            kept.append(Sentence(text, tuple(each.versioned_ref for each in stated)))
        elif not sentence.claims and title in dict(brief.wanted):
            if not grounding.figures(text) <= grounding.figures(" ".join(c.claim.statement for c in brief.claims)):
                continue
            nearest = sorted(brief.claims, key=lambda each: -overlap(terms(text), terms(each.claim.statement)))
            kept.append(Sentence(text, tuple(each.versioned_ref for each in nearest[:3]), inferred=True))
        told.add(tuple(sorted(terms(text))))
    return tuple(kept)


def _adds_a_clause(sentence: str, known: list[str]) -> bool:
    """`…, which leads to better results` is how a model pads a true sentence with a thought of its own."""
    words = terms(" ".join(known))
    return any(len(clause) >= _CLAUSE and not clause & words for clause in map(terms, re.split("[,;] ", sentence)))


def _is_stated(cited: StoredClaim, sentence: str) -> bool:
    own = terms(cited.claim.statement) - terms(" ".join(cited.claim.subjects))
    return 2 * len(own & terms(sentence)) >= min(len(own), 6)


def apply(context: PageContext, op: Operation, schema: Schema, briefs: Iterable[Brief]) -> None:
    for brief in briefs:
        path = context.store.page_with_id(brief.page_id)
        ledger = context.ledger(path) if path else None
        if path is None or not isinstance(ledger, SubjectLedger):
            continue
        if brief.written is None:
            ledger = replace(ledger, pending=True)
        else:
            offered = tuple(dict.fromkeys((*ledger.offered, *brief.seen)))
            sections = _merged(ledger.sections, brief)
            ledger = replace(ledger, sections=sections, offered=offered, pending=False, recipe=schema.recipe)
        subject.render(context, op, path, replace(ledger, input_digest=""))


def _merged(sections: Sequence[Section], brief: Brief) -> tuple[Section, ...]:
    """A paragraph gives way only to new prose that tells its claims, so a poor reply costs the page nothing."""
    written = brief.written or []
    retold = {
        versioned_ref
        for _, sentences in written
        for each in sentences
        if not each.inferred
        for versioned_ref in each.claims
    }
    rethought = {title for title, sentences in written if any(each.inferred for each in sentences)}
    merged: dict[str, list[tuple[Sentence, ...]]] = {"": []} | {section.heading: [] for section in sections}
    leftovers = {
        section.heading: [
            tuple(
                s for s in paragraph if (section.heading not in rethought if s.inferred else not retold & set(s.claims))
            )
            for paragraph in section.paragraphs
        ]
        for section in sections
    }
    for title in brief.kept:
        merged[title] += leftovers.pop(title, [])
    for title, sentences in written:
        if title in merged or title in dict(brief.wanted) or len(merged) <= _MAX_SECTIONS:
            merged.setdefault(title, []).append(sentences)
    for title, paragraphs in leftovers.items():
        merged[title] += paragraphs
    return tuple(Section(title, tuple(filter(None, each))) for title, each in merged.items() if any(each))
