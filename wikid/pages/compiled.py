"""A compiled source, read back from its page and the pages of its parts."""

from msgspec.structs import replace

from wikid.claims import CompiledSource, Origin
from wikid.pages import claim_list, format1
from wikid.pages.claim_list import ClaimList
from wikid.pages.context import PageContext
from wikid.pages.ledger import Ledger
from wikid.pages.managed_note import ManagedNote
from wikid.text import header

# What the page's properties show is kept nowhere else, so a person can correct it there.
SHOWN = ("title", "description", "url", "author", "publisher", "published")


def bare_origin(ledger: Ledger | None) -> Origin | None:
    """Without what the properties show. None unless this is a source page's ledger."""
    if ledger is None or ledger.kind != "source":
        return None
    return format1.source(ledger).origin if ledger.format == 1 else ledger.record("origin", Origin)


def shown_in(managed: ManagedNote) -> dict[str, str]:
    return {name: header.string(managed.properties.get(name)).replace("\u2060", "") for name in SHOWN}


def origin_of(managed: ManagedNote) -> Origin | None:
    origin = bare_origin(managed.ledger)
    if origin is None or managed.ledger is None or managed.ledger.format == 1:
        return origin
    shown = shown_in(managed)
    shown["title"] = shown["title"] or origin.path.rsplit("/", 1)[-1].rsplit(".", 1)[0]
    return replace(origin, **shown)


def lists_of(context: PageContext, managed: ManagedNote, origin: Origin, source_id: str) -> dict[str, ClaimList]:
    """By the part's note. The source page's own list has an empty path."""
    notes = {"": managed} | {path: context.managed(path) for path in context.store.parts_of(source_id).values()}
    return {path: claim_list.read(context, note, source_id, origin.path) for path, note in notes.items()}


def joined(source_id: str, origin: Origin, lists: dict[str, ClaimList]) -> CompiledSource:
    chunks = lists[""].chunks
    claims = [replace(claim, page=path) if path else claim for path, each in lists.items() for claim in each.claims]
    if len(lists) > 1:
        order = {chunk.digest: number for number, chunk in enumerate(chunks)}
        claims.sort(key=lambda claim: order.get(claim.chunk, len(order)))
    subjects = {subject.name: subject for each in lists.values() for subject in each.subjects}
    return CompiledSource(source_id, origin, tuple(chunks), tuple(claims), tuple(subjects.values()))


def lacks_a_part(context: PageContext, ledger: Ledger | None) -> bool:
    listed = " ".join(ledger.tagged("parts")).split() if ledger else []
    return ledger is not None and not all(context.store.page_with_id(f"{ledger.id}-{number}") for number in listed)


def load(context: PageContext, path: str, managed: ManagedNote | None = None) -> CompiledSource | None:
    """Without the claims that a person deleted, and with their corrections. None while a note of them is missing."""
    managed = managed or context.managed(path)
    origin = origin_of(managed)
    if origin is None or managed.ledger is None or lacks_a_part(context, managed.ledger):
        return None
    return joined(managed.ledger.id, origin, lists_of(context, managed, origin, managed.ledger.id))


def struck_quotes(context: PageContext, path: str) -> set[str]:
    """The fingerprints of the quotes of the claims that a person deleted."""
    managed = context.managed(path)
    origin = origin_of(managed)
    lists = lists_of(context, managed, origin, managed.ledger.id).values() if origin and managed.ledger else ()
    return {name for each in lists for claim_id in each.struck for name in each.facts[claim_id].fingerprints(claim_id)}
