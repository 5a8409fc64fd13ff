"""The notes about the wiki: where they live, and how they are written."""

from collections.abc import Collection, Mapping, Sequence
from urllib.parse import unquote

import msgspec

from wikid.digests import digest
from wikid.pages.context import PageContext
from wikid.pages.ledger import FORMAT, Ledger
from wikid.pages.managed_note import Block, ManagedNote
from wikid.pages.properties import Value
from wikid.text.words import fold
from wikid.vault.catalog import Catalog
from wikid.vault.writer import Operation


def own_path(catalog: Catalog, name: str) -> str:
    """`wiki/<name>.md`, unless a person or another tool already keeps a note there."""
    path, beside = f"wiki/{name}.md", f"wiki/{name} (wikid).md"
    if beside in catalog:
        return beside
    alike = (path,) if path in catalog else catalog.resolver.named(path)
    taken = next((other for other in alike if fold(other) == fold(path)), None)
    note = catalog.note(taken) if taken else None
    return beside if note and not note.generated else taken or path


def publish(
    context: PageContext,
    op: Operation,
    path: str,
    blocks: Sequence[Block],
    properties: Mapping[str, Value] | None = None,
    *,
    content: object = None,
    rows: tuple[str, ...] = (),
    respect_removals: bool = False,
    dropped: Collection[str] = (),
) -> bool:
    """Write the note if its blocks are not those it was last written from, and say whether they were not.

    Time stamps go in `properties`, and what the next run needs in `content`: neither is a reason to write.
    `dropped` are the keys of blocks that a person removed while another note had them.
    """
    input_digest = digest(*(block.text for block in blocks))
    known = context.ledger(path)
    if known and (known.format, known.input_digest) == (FORMAT, input_digest) and set(rows) <= set(known.rows):
        return False
    ledger = Ledger(
        kind="note",
        input_digest=input_digest,
        rows=rows,
        dropped=tuple(dropped),
        content=msgspec.Raw(msgspec.json.encode(content)),
    )
    op.write(
        path, ManagedNote(op.read(path), known).rewrite(ledger, blocks, properties, respect_removals=respect_removals)
    )
    return True


def withdraw(context: PageContext, op: Operation, path: str) -> None:
    """Delete a note of wikid's. If a person wrote in it, their text stays."""
    managed = ManagedNote(op.read(path), context.ledger(path))
    if managed.ledger:
        op.write(path, managed.without_region() if managed.has_own_text else None)


def is_linked_by_people(context: PageContext, path: str) -> bool:
    """From any note, also from what they wrote in one of wikid's own."""
    name = fold(path.rsplit("/", 1)[-1].removesuffix(".md"))
    others = map(context.managed, context.catalog.may_link_to(path))
    return any(name in fold(text) for other in others for own in _peoples_text(other) for text in (own, unquote(own)))


def _peoples_text(managed: ManagedNote) -> list[str]:
    given = managed.ledger.properties if managed.ledger else {}
    return [*managed.written, *(str(value) for name, value in managed.properties.items() if name not in given)]
