"""`wiki/withdrawn/<source id>.md`: the notes as they were before a source left, kept until it returns.

The texts are packed, so that neither a search nor an agent takes withdrawn facts for part of the wiki.
"""

import base64
import binascii
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import msgspec

from wikid.claims import Origin, Record
from wikid.pages import housekeeping
from wikid.pages.context import PageContext
from wikid.pages.ledger import Ledger, from_json, row
from wikid.pages.managed_note import Block, ManagedNote
from wikid.vault import layout, markup
from wikid.vault.catalog import to_bytes, to_text
from wikid.vault.writer import Operation

_KIND = "withdrawal"
_A_LINE = 100  # characters of packed text


class KeptNote(Record, frozen=True):
    id: str
    path: str
    order: int  # of its keeping, among all withdrawals
    subject: str = ""  # its name, if this is a subject's page
    removed: bool = False  # the note was deleted, and not just changed
    edits: str = ""  # a digest of what people had done to the note that was left


@dataclass
class Withdrawal:
    source_id: str
    origin: Origin | None = None  # None if nothing is known of its file
    neighbours: tuple[str, ...] = ()  # ids of the sources that it had been compared with
    notes: dict[str, KeptNote] = field(default_factory=dict)  # by id
    content: msgspec.Raw = field(default_factory=lambda: msgspec.Raw(b"{}"))
    has_changed: bool = False

    @cached_property
    def _packed(self) -> dict[str, list[str]]:
        return from_json(self.content, dict[str, list[str]]) or {}

    def text(self, note: KeptNote) -> str | None:
        """None if it is damaged."""
        try:
            return to_text(zlib.decompress(base64.b64decode("".join(self._packed.get(note.id, ())))))
        except (binascii.Error, zlib.error):
            return None

    def keep(self, note: KeptNote, text: str) -> None:
        packed = base64.b64encode(zlib.compress(to_bytes(text))).decode()
        self.notes[note.id], self.has_changed = note, True
        self._packed[note.id] = [packed[at : at + _A_LINE] for at in range(0, len(packed), _A_LINE)]

    def meet(self, source_ids: Iterable[str]) -> None:
        self.neighbours, self.has_changed = tuple(sorted({*self.neighbours, *source_ids} - {self.source_id})), True

    @property
    def order(self) -> int:
        return max((note.order for note in self.notes.values()), default=0)

    @property
    def is_of_passages(self) -> bool:
        """Whether the source was never compiled, and only quoted by answers."""
        return self.origin is not None and self.origin.digest == self.source_id

    def is_own(self, note: KeptNote) -> bool:
        """Whether it is the source's page, or a note of its claims."""
        return note.id.partition("-")[0] == self.source_id

    def save(self, context: PageContext, op: Operation) -> None:
        path, labels = _path(self.source_id), context.labels
        if not self.notes:
            housekeeping.withdraw(context, op, path)
            return
        rows = [row("origin", self.origin)] if self.origin else []
        rows += [row("neighbours", " ".join(self.neighbours))] if self.neighbours else []
        rows += [row("note", note) for _, note in sorted(self.notes.items())]
        content = msgspec.Raw(msgspec.json.encode({name: self._packed.get(name, []) for name in sorted(self.notes)}))
        source = markup.code_span(self.origin.path) if self.origin else labels("withdrawal_unnamed")
        blocks = [Block("about", labels("withdrawal_about", source=source))]
        managed = ManagedNote(op.read(path), context.ledger(path))
        ledger = Ledger(kind=_KIND, rows=tuple(rows), content=content)
        op.write(path, managed.rewrite(ledger, blocks, point_at_text=False))


def _path(source_id: str) -> str:
    return f"{layout.WITHDRAWN}/{source_id}.md"


def is_an_id(text: str) -> bool:
    """A damaged ledger may have anything in an id's place."""
    return layout.is_withdrawal(_path(text))


def source_ids(context: PageContext) -> list[str]:
    """Of the sources that have a withdrawal."""
    paths = filter(layout.is_withdrawal, context.catalog.paths(layout.WITHDRAWN))
    return [path.rsplit("/", 1)[-1].removesuffix(".md") for path in paths if context.store.kind_of(path) == _KIND]


def load(context: PageContext, source_id: str) -> Withdrawal:
    """An empty one, if there is none."""
    ledger = context.ledger(_path(source_id))
    if ledger is None or ledger.kind != _KIND:
        return Withdrawal(source_id)
    notes = {note.id: note for note in ledger.records("note", KeptNote) if note}
    neighbours = tuple(" ".join(ledger.tagged("neighbours")).split())
    return Withdrawal(source_id, ledger.record("origin", Origin), neighbours, notes, ledger.content)


def load_all(context: PageContext) -> list[Withdrawal]:
    return [load(context, source_id) for source_id in source_ids(context)]


def last_removed(candidates: Iterable[tuple[Withdrawal, KeptNote]]) -> tuple[KeptNote, str] | None:
    """Of the versions of a page, the one that was deleted last, which has all that people did to it."""
    removed = sorted((each for each in candidates if each[1].removed), key=lambda each: -each[1].order)
    return next(((note, text) for withdrawal, note in removed if (text := withdrawal.text(note))), None)


def put_back(context: PageContext, op: Operation, note: KeptNote, text: str) -> str:
    """Where it was, or beside whatever has taken its place."""
    folder, _, name = note.path.rpartition("/")
    is_taken = any(other.casefold() == note.path.casefold() for other in context.catalog.resolver.named(note.path))
    path = context.catalog.free_path(folder, name.removesuffix(".md"), "restored") if is_taken else note.path
    op.write(path, text)
    return path
