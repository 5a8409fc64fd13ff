"""A source page: its takeaways, and its claims under the source's own headings."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, Claim
from wikid.digests import digest
from wikid.knowledge import credit
from wikid.pages import corrections, exhibits
from wikid.pages.context import PageContext
from wikid.pages.ledger import Ledger, SourceLedger
from wikid.pages.managed_note import Block, ManagedNote, heading
from wikid.pages.properties import Value
from wikid.text.words import overlap, shorten, terms
from wikid.vault import markup
from wikid.vault.writer import Operation

_TAKEAWAYS = 3
Names = list[tuple[str, str]]


def takeaways(ledger: SourceLedger) -> list[str]:
    """The first of each chunk before any second, so that they span a long source."""
    ranked = [(rank, n, text) for n, chunk in enumerate(ledger.chunks) for rank, text in enumerate(chunk.takeaways)]
    firsts = [entry for entry in ranked if entry[0] == 0]
    if len(firsts) > _TAKEAWAYS:
        ranked = [firsts[n * len(firsts) // _TAKEAWAYS] for n in range(_TAKEAWAYS)]
    return [text for _, _, text in sorted(sorted(ranked)[:_TAKEAWAYS], key=lambda entry: entry[1])]


def render(context: PageContext, op: Operation, path: str, ledger: SourceLedger, focus: str = "") -> None:
    """Write the page from this ledger, which may be newer than the one on the page. A `focus` is kept as a property."""
    store = context.store
    managed = ManagedNote(op.read(path), context.ledger(path))
    if not ledger.origin.digest and not managed.has_own_text:
        op.write(path, None)
        return
    decisions = store.decided("merge")
    pages = {subject.name: store.resolve(subject, decisions) for subject in ledger.subjects}
    relations = store.relations(store.claims_from(ledger.id))
    met = sorted(
        {
            (relation.kind, relation.other.source.page, credit.short_title(relation.other.source.origin))
            for relation in relations
        }
    )
    raw = ledger.origin.path
    figures = [exhibits.figure_file(quote, context.catalog, raw) for claim in ledger.claims for quote in claim.exhibits]
    old = managed.ledger if isinstance(managed.ledger, SourceLedger) else None
    struck = {*old.struck, *(claim.id for claim in old.claims)} - corrections.visible_ids(managed) if old else set()
    points = _still_true(ledger, struck, managed)
    input_digest = digest(
        ledger.origin, ledger.chunks, ledger.claims, points, pages, met, figures, raw in context.catalog
    )
    if ledger.input_digest == input_digest and managed.is_intact:
        return

    standing = [claim for claim in ledger.claims if claim.id not in struck]
    names = [(name, page) for subject in ledger.subjects if (page := pages[subject.name]) for name in subject.spellings]
    counts = Counter(page for claim in standing for page in {pages.get(name) for name in claim.subjects} if page)
    blocks = [
        *_opening(
            context,
            ledger,
            points,
            names,
            [page for page, _ in sorted(counts.items(), key=lambda c: (-c[1], c[0]))],
            met,
        ),
        *_claims(context, ledger, standing, names, set(corrections.taken_over(managed))),
    ]
    summary = shorten(next(iter(points), ""), 140)
    ledger = replace(ledger, input_digest=input_digest, summary=summary, struck=tuple(sorted(struck)))
    properties = _properties(context, ledger) | ({"focus": markup.property_text(focus)} if focus else {})
    op.write(path, managed.rewrite(ledger, blocks, properties))


def _still_true(ledger: SourceLedger, struck: set[str], managed: ManagedNote) -> list[str]:
    """The takeaways, less those that draw on a claim that a person deleted or corrected."""
    theirs = corrections.taken_over(managed)
    now = {claim.id: claim.text for claim in corrections.standing_claims(ledger, managed)} if theirs else {}
    wrong = [terms(c.text) for c in ledger.claims if c.id in struck or now.get(c.id, c.text) != c.text]
    return [point for point in takeaways(ledger) if not any(overlap(terms(point), each) > 0.6 for each in wrong)]


def withdraw(context: PageContext, op: Operation, path: str) -> None:
    """Take the source's claims out of the wiki. Its page goes too, unless a person wrote in it."""
    ledger = context.ledger(path)
    if isinstance(ledger, SourceLedger):
        origin = replace(ledger.origin, digest="", sketch=(), earlier=())
        render(context, op, path, SourceLedger(id=ledger.id, origin=origin))


def raw_link(context: PageContext, path: str) -> str:
    """For a property."""
    return markup.link(path) if path in context.catalog and markup.can_link(path) else markup.property_text(path)


def _properties(context: PageContext, ledger: SourceLedger) -> dict[str, Value]:
    origin = ledger.origin
    texts = {"url": origin.url, "author": origin.author, "published": origin.published}
    return {
        "type": "source",
        "title": markup.property_text(origin.title),
        "source": raw_link(context, origin.path) if origin.digest else markup.property_text(origin.path),
        **{key: markup.property_text(value) for key, value in texts.items()},
        "created": "",
        "updated": "",
        "compiler": markup.property_text(origin.compiler),
    }


def _opening(
    context: PageContext,
    ledger: SourceLedger,
    points: list[str],
    names: Names,
    pages: list[str],
    met: Sequence[tuple[str, str, str]],
) -> Iterator[Block]:
    labels = context.labels
    if not ledger.origin.digest:
        yield Block("withdrawn", markup.callout("missing", labels("source_withdrawn"), []))
        return
    linked: set[str] = set()
    if points:
        title = labels("source_key_sentences" if ledger.origin.compiler == EXTRACTIVE else "source_takeaways")
        yield Block("takeaways", markup.callout("abstract", title, []))
        yield from (Block(f"takeaway:{point}", f"> - {markup.text(point, names, linked)}") for point in points)
    if pages:
        yield Block("adds", f"**{labels('source_adds_to')}** " + " · ".join(map(context.page_link, pages)))
    for kind in ("same", "contradicts", "supersedes", "superseded"):
        if others := [markup.link(page, shorten(title, 60)) for each, page, title in met if each == kind]:
            yield Block(kind, f"**{labels(f'source_{kind}')}** " + " · ".join(others))


def _claims(
    context: PageContext, ledger: SourceLedger, claims: list[Claim], names: Names, theirs: set[str]
) -> Iterator[Block]:
    current, linked = None, set[str]()
    seen: Counter[str] = Counter()
    for claim in claims:
        if claim.heading != current:
            current, linked = claim.heading, set()
            title = markup.text(current) or context.labels("source_claims")
            seen[title] += 1
            yield Block(f"#{title}{seen[title]}", heading(title).text)
        if claim.id in theirs:
            yield Block(claim.id, "")
        else:
            yield Block(claim.id, _item(context, ledger.origin.path, claim, names, linked), (claim.id,))


def _item(context: PageContext, raw: str, claim: Claim, names: Names, linked: set[str]) -> str:
    wording = markup.text(claim.text, names, linked) or f"*{context.labels(f'exhibit_{claim.quotes[0].kind}')}*"
    lines = [f"- {wording}{_place(context, raw, claim)} ^{claim.id}"]
    sentences = [quote.text for quote in claim.quotes if quote.kind == "sentence"]
    if " ".join(sentences) != claim.text:
        lines += [f"    - “{markup.text(sentence)}”" for sentence in sentences]
    indent = "    "
    for quote in claim.exhibits:
        shown = exhibits.render(quote, context.catalog, raw)
        if quote.kind == "list" and indent:
            lines.append(textwrap.indent(shown, indent))
        elif quote.kind == "list":
            lines += ["", markup.code_block(quote.text)]
        elif shown:
            # Obsidian's editor renders these only at the margin.
            lines += ["", shown]
            indent = ""
    return "\n".join(lines)


def _place(context: PageContext, raw: str, claim: Claim) -> str:
    if not claim.locator:
        return ""
    kind, _, value = claim.locator.partition("=")
    words = context.labels(f"locator_{kind}", at=value) if kind in ("page", "slide") else re.sub("^00:", "", value)
    opens_there = kind == "page" and raw in context.catalog and markup.can_link(raw)
    return f" *({markup.link(raw, words, claim.locator) if opens_there else markup.text(words)})*"


def refresh(context: PageContext, op: Operation, path: str) -> None:
    if isinstance(ledger := context.ledger(path), SourceLedger):
        render(context, op, path, ledger)


def depends_on(ledger: Ledger) -> list[str]:
    return []
