"""The body of an entity or concept page: composed prose where there is some, arranged claims where there is not."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from wikid.knowledge import credit
from wikid.knowledge.evidence import SubjectEvidence
from wikid.knowledge.store import StoredClaim
from wikid.pages import citations, exhibits
from wikid.pages.context import PageContext
from wikid.pages.ledger import Section
from wikid.pages.managed_note import Block, heading
from wikid.text.grammar import leans_on_context
from wikid.text.words import find_name, has_cjk, name_key, shorten
from wikid.vault import markup

SHORT_PAGE = 12  # claims; up to here a page needs no sections
_MAX_ARRANGED = 60
_MAX_UNFOLDED = 8
_MAX_EXHIBIT_LINES = 40
_MAX_RELATED = 10
_PARAGRAPH_CHARACTERS = 520
_FULL_STOP = re.compile(r"[.!?。！？]\W{0,2}$")


class CitedSentence(NamedTuple):
    text: str
    claims: list[StoredClaim]
    inferred: bool = False


Paragraph = list[CitedSentence]
Part = tuple[str, list[Paragraph]]


def standing(sections: Sequence[Section], evidence: SubjectEvidence) -> list[Part]:
    """The stored prose, less every sentence that cites a claim since withdrawn, corrected, disputed or taken over."""
    live = {each.versioned_ref: each for cited in evidence.facts for each in evidence.support(cited)}
    parts = []
    for section in sections:
        paragraphs = [
            [
                CitedSentence(
                    sentence.text, [live[versioned_ref] for versioned_ref in sentence.claims], sentence.inferred
                )
                for sentence in paragraph
                if all(versioned_ref in live for versioned_ref in sentence.claims)
            ]
            for paragraph in section.paragraphs
        ]
        if any(paragraphs):
            parts.append((section.heading, [part for paragraph in paragraphs for part in _cut_at_exhibits(paragraph)]))
    return parts


def _cut_at_exhibits(paragraph: Paragraph) -> list[Paragraph]:
    """A formula or table follows the sentence that introduces it, even if the model wrote on."""
    parts: list[Paragraph] = [[]]
    for statement in paragraph:
        parts[-1].append(statement)
        if not statement.inferred and any(cited.claim.exhibits for cited in statement.claims):
            parts.append([])
    return list(filter(None, parts))


def related(evidence: SubjectEvidence) -> dict[str, list[StoredClaim]]:
    """The pages that share the most claims with this one."""
    shared = defaultdict(list)
    for cited in evidence.claims:
        for page in evidence.pages_in(cited):
            shared[page].append(cited)
    return dict(sorted(shared.items(), key=lambda item: (-len(item[1]), item[0]))[:_MAX_RELATED])


def _can_be_continued(cited: StoredClaim) -> bool:
    return not cited.claim.exhibits and _FULL_STOP.search(cited.claim.text) is not None


class Article:
    def __init__(self, context: PageContext, evidence: SubjectEvidence, sections: Sequence[Section]) -> None:
        self._context = context
        self._labels = context.labels
        self._evidence = evidence
        self._linked: set[str] = set()
        self._exhibited: set[str] = set()
        parts = standing(sections, evidence)
        if not parts:
            parts = self._arrange()
        elif parts[0][0] and (unused := self._unused(parts, evidence.by_importance())):
            parts.insert(0, ("", [[CitedSentence(unused[0].claim.text, [unused[0]])]]))
        if len(parts) == 1 and not parts[0][0] and len(evidence.facts) <= SHORT_PAGE:
            # What the model left out of a short page reads better as its continuation than as a list.
            parts[0][1].extend(self._paragraphs(self._unused(parts, evidence.facts)))
        self._parts = parts
        self._rest = self._unused(parts, evidence.facts)

    @property
    def summary(self) -> str:
        told = (each.text for _, paragraphs in self._parts for paragraph in paragraphs for each in paragraph)
        return shorten(next(told, "") or next((cited.claim.text for cited in self._evidence.claims), ""), 140)

    def _unused(self, parts: list[Part], claims: list[StoredClaim]) -> list[StoredClaim]:
        told = (each for _, paragraphs in parts for paragraph in paragraphs for each in paragraph if not each.inferred)
        used = {cited.ref for statement in told for cited in statement.claims}
        return [cited for cited in claims if not any(each.ref in used for each in self._evidence.support(cited))]

    def _arrange(self) -> list[Part]:
        """With no model: the claims in their own words, under their sources' headings."""
        ranked = self._evidence.by_importance()
        if not ranked:
            return []
        first = ranked[0]
        share = Counter(cited.source.id for cited in ranked)
        chosen = sorted(ranked[1:_MAX_ARRANGED], key=lambda c: (-share[c.source.id], c.source.id, c.position))
        near = (first.source.id, first.claim.paragraph)
        lead = [first, *(c for c in chosen if (c.source.id, c.claim.paragraph) == near and c.position > first.position)]
        topics: dict[str, list[StoredClaim]] = defaultdict(list)
        for cited in chosen:
            if cited not in lead:
                topics[self._topic(cited, len(share) > 1) if len(ranked) > SHORT_PAGE else ""].append(cited)
        opening = topics.pop("", [])
        for topic in [topic for topic, claims in topics.items() if len(claims) < 2]:
            topics.setdefault(self._labels("page_other"), []).extend(topics.pop(topic))
        parts = [("", self._paragraphs(lead) + self._paragraphs(opening))]
        return parts + [(topic, self._paragraphs(claims)) for topic, claims in topics.items()]

    def _topic(self, cited: StoredClaim, several_sources: bool) -> str:
        topic = re.sub(r"^(\d+(\.\d+)*[.)]?|[IVX]+\.) ", "", cited.claim.heading).rstrip(":")
        if any(name_key(topic) == name_key(own.name) for own in self._evidence.own_subjects) and topic:
            return ""
        # A tutorial's "Prerequisites" means nothing away from the tutorial.
        if several_sources and (cited.claim.kind == "instruction" or not topic):
            return credit.short_title(cited.source.origin)
        return topic

    def _paragraphs(self, claims: list[StoredClaim]) -> list[Paragraph]:
        paragraphs: list[Paragraph] = []
        for previous, cited in zip([None, *claims], claims, strict=False):
            follows = previous is not None and previous.source == cited.source and _can_be_continued(previous)
            length = sum(len(each.text) * (1 + has_cjk(each.text)) for each in paragraphs[-1]) if paragraphs else 0
            if not follows or (length > _PARAGRAPH_CHARACTERS and not leans_on_context(cited.claim.text)):
                paragraphs.append([])
            paragraphs[-1].append(CitedSentence(cited.claim.text, [cited]))
        return paragraphs

    def blocks(self) -> Iterator[Block]:
        has_lead = bool(self._parts) and not self._parts[0][0]
        if has_lead:
            yield from self._part(*self._parts[0])
        for sides in self._evidence.disputes:
            yield from self._callout("warning", "page_disagree", sides, f"dispute:{sides[0].ref}")
        for title, paragraphs in self._parts[has_lead:]:
            yield from self._part(title, paragraphs)
        if self._evidence.outdated:
            yield from self._callout("note", "page_superseded", self._evidence.outdated, "history")
        if self._evidence.views:
            yield heading(self._labels("page_perspectives"))
            for cited in self._evidence.views:
                speaker = cited.claim.speaker or credit.voice(cited.source.origin)
                is_attributed = cited.claim.text.startswith(speaker)
                yield self._item(cited, "- " if is_attributed else f"- **{markup.text(speaker)}:** ")
        yield from self._more()
        yield from self._related()

    def _part(self, title: str, paragraphs: list[Paragraph]) -> Iterator[Block]:
        if title:
            self._linked.clear()
            yield heading(markup.text(title))
        for number, paragraph in enumerate(paragraphs):
            for inferred, run in groupby(paragraph, key=lambda statement: statement.inferred):
                statements = list(run)
                claims = [cited for statement in statements for cited in statement.claims]
                if inferred:
                    words = " ".join(self._words(statement) for statement in statements)
                    text = markup.callout("tip", self._labels("page_interpretation"), [words])
                    yield Block(f"inferred:{title}:{number}", text)
                    continue
                yield Block(f"{title}:{number}", self._prose(statements), self._refs(claims))
                for cited in claims:
                    yield from self._exhibits(cited)

    def _refs(self, claims: list[StoredClaim]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(cited.ref for cited in claims))

    def _words(self, statement: CitedSentence) -> str:
        names = [name for cited in statement.claims for name in self._evidence.names_in(cited)]
        fallback = f"*{self._labels(f'exhibit_{statement.claims[0].claim.quotes[0].kind}')}*"
        return markup.text(statement.text, dict.fromkeys(names), self._linked) or fallback

    def _prose(self, statements: list[CitedSentence]) -> str:
        """A run of sentences from the same claims cites them once."""
        sentences = []
        for _, run in groupby(statements, key=lambda statement: statement.claims):
            *before, last = run
            support = [each for cited in last.claims for each in self._evidence.support(cited)]
            sentences += [*map(self._words, before), citations.cited_sentence(self._words(last), support)]
        return " ".join(sentences)

    def _exhibits(self, cited: StoredClaim) -> Iterator[Block]:
        for quote in cited.claim.exhibits:
            shown = exhibits.render(quote, self._context.catalog, cited.source.origin.path)
            if not shown or shown in self._exhibited:
                continue
            self._exhibited.add(shown)
            if shown.count("\n") > _MAX_EXHIBIT_LINES:
                shown = f"*{markup.link(cited.source.page, self._labels('page_in_full'), f'^{cited.claim.id}')}*"
            elif quote.kind == "list":
                # An indent of one space keeps the list one piece, and renders the same.
                shown = textwrap.indent(shown, " ")
            yield Block(f"exhibit:{cited.ref}:{quote.text}", shown)

    def _item(self, cited: StoredClaim, prefix: str, date: str = "") -> Block:
        words = self._words(CitedSentence(cited.claim.text, [cited]))
        line = citations.cited_sentence(words, self._evidence.support(cited))
        return Block(
            cited.ref,
            prefix + (f"**{markup.text(date)}:** " if date not in cited.claim.text else "") + line,
            (cited.ref,),
        )

    def _callout(self, kind: str, label: str, claims: list[StoredClaim], key: str) -> Iterator[Block]:
        yield Block(key, markup.callout(kind, self._labels(label), []))
        yield from (self._item(cited, "> - ", credit.date_of(cited)) for cited in claims)

    def _more(self) -> Iterator[Block]:
        if not self._rest:
            return
        yield heading(self._labels("page_more"))
        if len(self._rest) <= _MAX_UNFOLDED:
            for cited in sorted(self._rest, key=lambda cited: bool(cited.claim.exhibits)):
                yield self._item(cited, "" if cited.claim.exhibits else "- ")
                yield from self._exhibits(cited)
            return
        for source, run in groupby(self._rest, key=lambda cited: cited.source):
            claims = list(run)
            title = f"{markup.text(shorten(credit.short_title(source.origin), 70))} ({len(claims)})"
            yield Block(f"more:{source.id}", markup.callout("quote", title, [], folded=True))
            yield from (self._item(cited, "> - ") for cited in claims)

    def _related(self) -> Iterator[Block]:
        neighbours = related(self._evidence)
        if neighbours:
            yield heading(self._labels("page_related"))
        shown = {cited.ref for cited in self._evidence.facts}
        for page, shared in neighbours.items():
            # The reason is the briefest whole statement that names both, or else where they meet.
            usable = [c for c in shared if c.ref in shown and self._explains(c, page)]
            best = min(usable, key=lambda cited: len(cited.claim.text), default=None)
            if best and len(best.claim.text) * (1 + has_cjk(best.claim.text)) <= 150:
                shown.remove(best.ref)
                reason = citations.cited_sentence(markup.text(best.claim.text), [best])
            else:
                source = Counter(cited.source for cited in shared).most_common(1)[0][0]
                title = markup.link(source.page, shorten(credit.short_title(source.origin), 50))
                reason = self._labels("page_shared", n=len(shared), source=title)
            yield Block(f"related:{page}", f"- {self._context.page_link(page)} — {reason}")

    def _explains(self, cited: StoredClaim, page: str) -> bool:
        text = cited.claim.text
        names = (name for name, note in self._evidence.names_in(cited) if note == page)
        return not cited.claim.exhibits and not leans_on_context(text) and any(find_name(name, text) for name in names)
