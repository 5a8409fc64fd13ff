"""What a note in wiki/review/ shows: a source's claims, what each page would gain, and a box to veto each."""

from collections.abc import Iterator
from dataclasses import replace

from wikid.actions import vetoes
from wikid.claims import Claim, CompiledSource
from wikid.ingest.compiler import Gain, Outcome
from wikid.pages.context import PageContext
from wikid.pages.managed_note import Block, box, heading
from wikid.text.words import shorten
from wikid.vault import markup

_TOLD_A_PAGE = 12  # claims. The rest are given by number
_LONGEST = 400  # characters, of a quote or an exhibit


def blocks(context: PageContext, outcome: Outcome, draft: CompiledSource) -> Iterator[Block]:
    labels = context.labels
    yield Block("source", f"{labels('log_source')} {markup.link(outcome.path, outcome.title)}")
    points = [f"- {markup.text(point)}" for point in outcome.takeaways]
    yield Block("takeaways", markup.callout("abstract", labels("source_takeaways"), points))
    yield from _summary(context, outcome, draft)
    yield Block("how", labels("review_how", decide=f"[[#{labels('review_decide')}]]"))
    numbered = {claim.id: (number, claim) for number, claim in enumerate(draft.claims, 1)}
    for gain in outcome.gains:
        yield from _page(context, gain, [numbered[name] for name in gain.claims])
    if draft.claims:
        yield heading(labels("review_claims"))
    yield from (_claim(context, number, claim) for number, claim in numbered.values())
    yield heading(labels("review_decide"))
    yield from (box(labels(f"review_{verdict}"), verdict) for verdict in ("approve", "reject", "redo"))


def _name(path: str) -> str:
    return markup.text(path.rsplit("/", 1)[-1].removesuffix(".md"))


def _summary(context: PageContext, outcome: Outcome, draft: CompiledSource) -> Iterator[Block]:
    labels = context.labels
    yield heading(labels("review_changes"))
    yield Block("claims", "- " + labels("page_claims", n=len(draft.claims)))
    if outcome.created:
        yield Block("created", f"- {labels('review_new')} {' · '.join(map(_name, outcome.created))}")
    if older := [gain.path for gain in outcome.gains if not gain.is_new]:
        yield Block("updated", f"- {labels('source_adds_to')} {' · '.join(map(context.page_link, older))}")
    for new, old in outcome.disputes:
        yield Block(new + old, f"- {labels('page_disagree')}: “{markup.text(new)}” ↔ “{markup.text(old)}”")


def _page(context: PageContext, gain: Gain, claims: list[tuple[int, Claim]]) -> Iterator[Block]:
    labels, name = context.labels, _name(gain.path)
    title = labels("review_new_page", page=name) if gain.is_new else context.page_link(gain.path)
    yield Block(f"#{gain.path}", heading(title, 3).text)
    lines = [f"- **{number}** {_words(context, claim)}" for number, claim in claims[:_TOLD_A_PAGE]]
    if rest := claims[_TOLD_A_PAGE:]:
        lines.append("- " + ", ".join(f"**{number}**" for number, _ in rest))
    yield Block(
        f"gains {gain.path}", markup.callout("quote", labels("review_gains", n=len(claims)), lines, folded=True)
    )
    yield box(labels("review_veto_new" if gain.is_new else "review_veto_page", page=name), vetoes.VERB, gain.path)


def _words(context: PageContext, claim: Claim) -> str:
    words = markup.text(claim.text) or f"*{context.labels(f'exhibit_{claim.quotes[0].kind}')}*"
    return words + (f" *({markup.text(claim.speaker)})*" if claim.speaker not in claim.text else "")


def _claim(context: PageContext, number: int, claim: Claim) -> Block:
    item = box(f"**{number}** {_words(context, claim)}", vetoes.VERB, claim.id)
    quotes = [] if " ".join(quote.text for quote in claim.quotes) == claim.text else claim.quotes
    lines = (f"    - “{markup.text(shorten(quote.text, _LONGEST))}”" for quote in quotes)
    return replace(item, text="\n".join([item.text, *lines]))
