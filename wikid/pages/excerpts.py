"""Claims in their own words: all of a page that nobody has written, and whatever its prose does not tell."""

import textwrap
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from wikid.claims import NO_WITNESSES
from wikid.knowledge import credit
from wikid.knowledge.evidence import SubjectEvidence
from wikid.knowledge.store import Source, StoredClaim
from wikid.pages import exhibits
from wikid.pages.citations import Numbering
from wikid.pages.claim_items import speaker_label
from wikid.pages.context import PageContext
from wikid.pages.managed_note import Block
from wikid.pages.prose_text import KEY_POINT
from wikid.text.grammar import leans_on_context
from wikid.text.words import shorten
from wikid.vault import markup

# A hub page stays readable. All claims are on their source pages, and in search.
_MAX_EXCERPTS = 30
_MAX_SOURCES = 20
_MAX_DISPUTES = 8  # the lint report has them all
_MAX_IN_CALLOUT = 40
_MAX_EXHIBIT_LINES = 40


class Excerpts:
    def __init__(
        self, context: PageContext, evidence: SubjectEvidence, numbering: Numbering, kept: Collection[str] = ()
    ) -> None:
        """`kept` are the refs of claims to show even where better ones would take their room."""
        self._kept = kept
        self._context = context
        self._labels = context.labels
        self._evidence = evidence
        self._numbering = numbering
        self._linked: set[str] = set()
        self._best: list[StoredClaim] = []

    def with_definition(self) -> Iterator[Block]:
        ranked = self._evidence.by_importance
        definition = next(filter(self._evidence.defines, ranked[:_MAX_EXCERPTS]), None)
        self._best = [definition] if definition else ranked[:1]
        if definition:
            yield self._item(definition, "")
        yield from self.disputes(self._evidence.disputes)
        yield from self.by_source([cited for cited in ranked if cited is not definition])

    def by_source(self, ranked: Sequence[StoredClaim]) -> Iterator[Block]:
        """The sources that say most, oldest first. Each has its best claims, in its own order."""
        said: dict[Source, list[StoredClaim]] = defaultdict(list)
        for cited in ranked:
            said[cited.source].append(cited)
        main = self._evidence.main_sources
        chosen = sorted(said, key=lambda each: (each.id not in main, -len(said[each]), each.id))[:_MAX_SOURCES]
        share = _fair_share([len(said[source]) for source in chosen])
        best = {cited.ref for source in chosen for cited in said[source][:share]}.union(self._kept)
        chosen = [source for source in said if any(cited.ref in best for cited in said[source])]
        for source in sorted(chosen, key=lambda each: (each.origin.published[:10] or "~", each.origin.title, each.id)):
            origin = source.origin
            title = " · ".join(filter(None, (origin.published[:10], shorten(credit.short_title(origin), 90))))
            yield Block(f"from {source.id}", f"## {markup.text(title)}")
            shown = _with_antecedents([cited for cited in said[source] if cited.ref in best], said[source])
            for cited in shown:
                yield self._item(cited, "- ")
                yield from self._exhibits(cited)
            if left_out := len(said[source]) - len(shown):
                more = markup.link(source.page, self._labels("page_more_claims", n=left_out))
                yield Block(f"more {source.id}", f"- *{more}*")

    def disputes(self, disputes: Sequence[Sequence[StoredClaim]]) -> Iterator[Block]:
        for sides in disputes[:_MAX_DISPUTES]:
            yield from self._callout(f"dispute:{sides[0].ref}", "warning", self._labels("page_disagree"), sides)

    def history(self, claims: Sequence[StoredClaim]) -> Iterator[Block]:
        if claims:
            yield from self._callout("history", "note", self._labels("page_superseded"), claims)

    def folded(self, claims: Sequence[StoredClaim]) -> Iterator[Block]:
        """Until the page is written again."""
        if claims:
            title = self._labels("page_new", n=len(claims))
            yield from self._callout("new", "quote", title, claims, folded=True)

    def _callout(
        self, key: str, kind: str, title: str, claims: Sequence[StoredClaim], *, folded: bool = False
    ) -> Iterator[Block]:
        yield Block(key, markup.callout(kind, title, [], folded=folded))
        for cited in claims[:_MAX_IN_CALLOUT]:
            date = credit.date_of(cited)
            yield self._item(cited, "> - " if date in cited.claim.text else f"> - **{markup.text(date)}:** ")

    def _item(self, cited: StoredClaim, prefix: str) -> Block:
        claim = cited.claim
        words = markup.text(claim.text, self._evidence.names_in(cited.source.id), self._linked)
        speaker = credit.speaker_of(cited)
        if speaker in NO_WITNESSES or (speaker and speaker.split()[-1] not in claim.text):
            prefix += f"**{speaker_label(self._labels, speaker)}:** "
        words = words or f"*{self._labels(f'exhibit_{claim.quotes[0].kind}')}*"
        text = prefix + self._numbering.cite(words, self._evidence.support(cited))
        return Block(cited.ref, text, (cited.ref,), facts=KEY_POINT if cited in self._best else "")

    def _exhibits(self, cited: StoredClaim) -> Iterator[Block]:
        for quote in cited.claim.exhibits:
            shown = exhibits.render(quote, self._context.catalog, cited.source.origin.path)
            if shown.count("\n") > _MAX_EXHIBIT_LINES:
                shown = f"*{markup.link(cited.page, self._labels('page_in_full'), f'^{cited.claim.id}')}*"
            elif quote.kind == "list":
                # As a quotation, and with a further indent, it is one piece and apart from the item above.
                shown = textwrap.indent(shown, ">  ")
            if shown:
                yield Block(f"exhibit:{cited.ref}:{quote.text}", shown)


def _fair_share(counts: list[int]) -> int:
    """The most that each source may show. What a short one does not need goes to the others."""
    return max(n for n in range(1, _MAX_EXCERPTS + 1) if sum(min(n, count) for count in counts) <= _MAX_EXCERPTS)


def _with_antecedents(best: list[StoredClaim], all_said: list[StoredClaim]) -> list[StoredClaim]:
    """`He` means nothing without the sentence before it."""
    positions = {cited.position for cited in best}
    positions |= {cited.position - 1 for cited in best if leans_on_context(cited.claim.text)}
    return sorted((cited for cited in all_said if cited.position in positions), key=lambda cited: cited.position)
