"""What the writer wrote, as typed blocks, and which of them still stand."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from wikid.digests import digest
from wikid.knowledge.store import Store, StoredClaim

# Text with no voice asserts nothing: a heading, a table's head, a lead-in to a list.
Voice = Literal["sourced", "background", "assessment", "none"]
BlockKind = Literal[
    "heading", "subheading", "paragraph", "callout", "item", "question", "steps", "table", "formula", "exhibit"
]


@dataclass(frozen=True)
class Sentence:
    """Plain text, apart from `code`, $maths$, **bold** and *italics*. A table's row is one, with tabs between cells."""

    text: str
    voice: Voice = "none"
    claims: tuple[str, ...] = ()  # refs


Line = tuple[Sentence, ...]


@dataclass(frozen=True)
class ProseBlock:
    kind: BlockKind
    lines: tuple[Line, ...]  # one for each step or row, else just one
    pin: str = ""  # of its claims as they read when it was written
    first_step: int = 1

    @classmethod
    def of(cls, kind: BlockKind, *sentences: Sentence) -> "ProseBlock":
        return cls(kind, (sentences,))

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for line in self.lines for sentence in line]

    @property
    def claims(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(ref for sentence in self.sentences for ref in sentence.claims))

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    @property
    def is_heading(self) -> bool:
        return self.kind in ("heading", "subheading")


Prose = Sequence[ProseBlock]


def sections(prose: Prose) -> dict[str, list[ProseBlock]]:
    """By heading, which is each one's first block. The lead has none."""
    found: dict[str, list[ProseBlock]] = {"": []}
    current = found[""]
    for block in prose:
        if block.kind == "heading":
            current = found.setdefault(block.text, [block])
        else:
            current.append(block)
    return found


def cited(prose: Prose) -> dict[str, None]:
    """The refs, in order."""
    return dict.fromkeys(ref for block in prose for ref in block.claims)


class Pins:
    """A block stands while its claims read as they did, and none has been superseded or restored since."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: dict[str, tuple[StoredClaim | None, str]] = {}

    def _look_up(self, ref: str) -> tuple[StoredClaim | None, str]:
        if ref not in self._known:
            found = self._store.claim(ref)
            is_outdated = found and any(each.kind == "superseded" for each in self._store.relations([found]))
            self._known[ref] = found, f"{found.claim.pin}{'-' if is_outdated else ''}" if found else "gone"
        return self._known[ref]

    def claim(self, ref: str) -> StoredClaim | None:
        return self._look_up(ref)[0]

    def is_outdated(self, ref: str) -> bool:
        return self._look_up(ref)[1].endswith("-")

    def pinned(self, block: ProseBlock) -> ProseBlock:
        return replace(block, pin=digest(*(self._look_up(ref)[1] for ref in block.claims), length=4))

    def stands(self, block: ProseBlock) -> bool:
        return not block.claims or (all(map(self.claim, block.claims)) and self.pinned(block).pin == block.pin)


def standing(prose: Prose, pins: Pins, departed: Collection[str] = ()) -> tuple[list[ProseBlock], list[ProseBlock]]:
    """The blocks that stand, and those that fell. With one goes its section's unsourced text, which may echo it.

    `departed` are the ids of sources that have turned out not to be about the page's subject.
    """
    kept: list[ProseBlock] = []
    fallen: list[ProseBlock] = []
    for blocks in sections(prose).values():
        gone = [block for block in blocks if not pins.stands(block) or _cites(block, departed)]
        fallen += gone
        if gone:
            left = (_sourced_only(block) for block in blocks if block not in gone)
            blocks = [pins.pinned(block) for block in left if block]
        kept += blocks
    return without_empty_sections(kept) if fallen else kept, fallen


def _cites(block: ProseBlock, source_ids: Collection[str]) -> bool:
    return any(ref.partition("/")[0] in source_ids for ref in block.claims)


def _sourced_only(block: ProseBlock) -> ProseBlock | None:
    return block if block.is_heading else filtered(block, lambda sentence: sentence.voice == "sourced")


def filtered(block: ProseBlock, keep: Callable[[Sentence], bool]) -> ProseBlock | None:
    head = block.lines[:1] if block.kind == "table" else ()
    lines = tuple(filter(None, (tuple(filter(keep, line)) for line in block.lines[len(head) :])))
    return replace(block, lines=head + lines) if lines else None


def without_empty_sections(prose: Iterable[ProseBlock]) -> list[ProseBlock]:
    def filled() -> Iterator[ProseBlock]:
        waiting: dict[str, ProseBlock] = {}
        for block in prose:
            if block.kind == "heading":
                waiting = {block.kind: block}
            elif block.kind == "subheading":
                waiting[block.kind] = block
            else:
                yield from (*waiting.values(), block)
                waiting = {}

    return list(filled())
