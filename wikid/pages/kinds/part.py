"""A note for claims that would bury their source's summary, or for one part of them if they fill several.

Its id is the source's, a hyphen and its number.
"""

from collections import Counter

from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, Claim, CompiledSource, Origin, Subject
from wikid.digests import digest
from wikid.knowledge import filing, splits
from wikid.pages import claim_list, link_choices
from wikid.pages.context import PageContext
from wikid.pages.ledger import Ledger, row
from wikid.pages.managed_note import Block, ManagedNote
from wikid.pages.prose_text import Names
from wikid.vault.writer import Operation

MAX_BYTES = 120_000  # of the claims in one note
_BYTES_UNDER_SUMMARY = 2500  # about six claims with their quotes
_MARKUP_BYTES = 110  # a claim's share of links, block id and ledger


def _size(claim: Claim) -> int:
    texts = {claim.text, *(quote.text for quote in claim.quotes)}
    return sum(len(text.encode(errors="replace")) for text in texts) + _MARKUP_BYTES


def assign(
    source: CompiledSource, homes: dict[str, int], last: int, *, has_summary: bool = True
) -> dict[int, list[Claim]]:
    """The claims of each part, where 0 is the source page. A claim with a home never moves, so links to it last."""
    claims = source.claims
    # With no model there is no summary, and the claims are what one reads. A list that has begun there stays whole.
    has_room = not has_summary or source.origin.compiler == EXTRACTIVE or any(claim.id in homes for claim in claims)
    if not last and sum(map(_size, claims)) <= (MAX_BYTES if has_room else min(MAX_BYTES, _BYTES_UNDER_SUMMARY)):
        return {0: list(claims)}
    used: Counter[int] = Counter()
    for claim in claims:
        if claim.id in homes:
            used[homes[claim.id]] += _size(claim)
    parts: dict[int, list[Claim]] = {0: []}
    current, previous = None, None
    for claim in claims:
        if claim.id in homes:
            current = homes[claim.id]
        else:
            # Near the limit, a new heading is a good place to start the next part.
            room = MAX_BYTES * (0.7 if previous and previous.heading != claim.heading else 1)
            if current is None or (used[current] and used[current] + _size(claim) > room):
                current = last = last + 1
            used[current] += _size(claim)
        parts.setdefault(current, []).append(claim)
        previous = claim
    return parts


def linked_pages(context: PageContext, source: CompiledSource) -> list[tuple[Subject, str]]:
    """The subjects of its claims that have a note to link to, with the note."""
    store = context.store
    merges, source = store.decided("merge"), splits.applied(source, store.decisions)
    named, waiting = {name for claim in source.claims for name in claim.subjects}, store.stale.unlinked_from(source.id)
    pages = ((each, store.resolve(each, merges)) for each in source.subjects if each.name in named)
    return [(subject, page) for subject, page in pages if page and page not in waiting]


def names_in(context: PageContext, source: CompiledSource) -> Names:
    return [(name, page) for subject, page in linked_pages(context, source) for name in subject.spellings]


def render(context: PageContext, op: Operation, path: str, number: int, source: CompiledSource, main: str) -> None:
    """`source` holds this part's claims only. `main` is the source page, or empty while that is missing."""
    managed = ManagedNote(op.read(path), context.ledger(path))
    old = claim_list.read(context, managed, source.id, source.origin.path)
    is_needed = source.claims or managed.has_own_text or (old.struck and source.origin.digest)
    if not (is_needed or context.store.copies_of(path)):
        op.write(path, None)
        return
    own = {claim.chunk for claim in source.claims}
    named = {name for claim in source.claims for name in claim.subjects}
    source = replace(
        source,
        chunks=tuple(replace(chunk, takeaways=()) for chunk in source.chunks if chunk.digest in own),
        claims=tuple(replace(claim, page="", paragraph=0) for claim in source.claims),
        subjects=tuple(sorted((each for each in source.subjects if each.name in named), key=lambda each: each.name)),
    )
    names = names_in(context, source)
    # It stays for what a person wrote there, and must not pass for the whole of its claims.
    withdrawn = [] if source.origin.digest else [row("withdrawn", source.id)]
    input_digest = digest(source.claims, source.subjects, names, main, source.origin.path, *withdrawn)
    if managed.is_current(input_digest):
        return
    blocks, rows = claim_list.write(context, source, old, names)
    if main:
        blocks.insert(0, Block("whole", context.labels("source_part_of", source=context.page_link(main))))
    ledger = Ledger(kind="part", id=f"{source.id}-{number}", input_digest=input_digest, rows=(*withdrawn, *rows))
    properties = {"type": "source", "created": "", "updated": ""}
    text = managed.rewrite(ledger, blocks, properties, is_chosen=link_choices.on_page(context, path))
    if old.is_worth_writing(managed, text, input_digest):
        op.write(path, text)


def restore(context: PageContext, op: Operation, path: str, before: ManagedNote) -> None:
    source_id, _, number = before.ledger.id.partition("-") if before.ledger else ("", "", "0")
    whole = context.store.source(source_id)
    origin = (
        whole.origin if whole and whole.origin.digest else Origin(whole.origin.path if whole else "", "missing", "")
    )
    own = claim_list.read(context, before, source_id, origin.path)
    now = claim_list.read(context, context.managed(path), source_id, origin.path)
    source = CompiledSource(source_id, origin, tuple(own.chunks), now.corrected(own.claims), tuple(own.subjects))
    if own != now:
        standing = replace(source, claims=tuple(now.claims), subjects=tuple(now.subjects))
        source = filing.as_planned(context.store, source, standing)
    render(context, op, path, int(number), source, whole.page if whole else "")


def refresh(context: PageContext, op: Operation, path: str) -> None:
    """One whose source is not there is left as it is: it may only have come first."""
    if (source := context.store.source_on(path)) and source.origin.digest:
        restore(context, op, path, context.managed(path))


def depends_on(ledger: Ledger) -> list[str]:
    return [ledger.id.partition("-")[0]]
