"""A note with a region that wikid writes, and that people may write in too."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from msgspec.structs import replace

from wikid.digests import digest
from wikid.pages import arrangement, ledger_choice, ledger_comments, pieces, pointers, properties, recognition
from wikid.pages import ledger as ledgers
from wikid.pages.guest import layout
from wikid.pages.ledger import Ledger, Mark
from wikid.pages.placement import Piece, Placement
from wikid.pages.properties import Value
from wikid.pages.recognition import Found, Recogniser
from wikid.text import header

BEGIN, END = "<!-- wikid:begin -->", "<!-- wikid:end -->"
# Not in code. Each pattern starts with plain text, which lets the engine skip to it.
_BEGIN = re.compile(r"<(?<!`<)!-- wikid:begin\b.*?-->\n?")
_END = re.compile(r"<(?<!`<)!-- wikid:end -->\n?")
# A formatter may have wrapped the item.
_TICKED = re.compile(
    r"^([> \t]*[-*+] +\[)[^ \]](\](?:.|\n(?=>?[ \t]{2,}(?![-*+] )\S))*? \^do-(\w+)[ \t\r]*)$", re.MULTILINE
)

Action = tuple[str, ...]


@dataclass(frozen=True)
class Block:
    """Markdown for the region. Its key names its place from one rendering to the next."""

    key: str
    text: str
    claims: tuple[str, ...] = ()  # refs; if a person takes the block over, these are not shown again
    action: Action = ()
    facts: str = ""  # kept in its mark


def heading(title: str, level: int = 2) -> Block:
    return Block(f"#{title}", f"{'#' * level} {title}")


def box(markdown: str, *action: str, in_callout: bool = False) -> Block:
    """A tick box. What it does is in the ledger, where no source can put anything."""
    name = _action_name(action)
    return Block(f"do:{name}", f"{'> ' if in_callout else ''}- [ ] {markdown} ^do-{name}", action=action)


def _action_name(action: Action) -> str:
    return digest(*action, length=8)


def untick(text: str, actions: Sequence[Action]) -> str:
    names = set(map(_action_name, actions))
    return _TICKED.sub(lambda line: f"{line[1]} {line[2]}" if line[3] in names else line[0], text)


def take_ticks(text: str) -> tuple[list[str], str]:
    """What the ticked boxes say, however a person has reworded them, and the text with none ticked."""
    labels = [line[2].removeprefix("]").rpartition("^do-")[0].strip() for line in _TICKED.finditer(text)]
    return labels, _TICKED.sub(r"\1 \2", text)


def _markers(body: str) -> tuple[re.Match[str] | None, re.Match[str] | None]:
    """One that starts a line goes before one that someone has typed in front of."""

    def first(pattern: re.Pattern[str], start: int) -> re.Match[str] | None:
        found = list(pattern.finditer(body, start))
        return min(found, key=lambda each: body[each.start() - 1 : each.start()] not in ("", "\n"), default=None)

    begin = first(_BEGIN, 0)
    return begin, first(_END, begin.end() if begin else 0)


def _cut(body: str) -> tuple[str, str, str]:
    """Before the region, in it and after it. Without a marker, the fingerprints still tell whose text is whose."""
    begin, end = _markers(body)
    region = body[begin.end() if begin else 0 : end.start() if end else len(body)]
    return body[: begin.start()] if begin else "", region, body[end.end() :] if end else ""


def _has_passages(text: str, known: Ledger | None) -> bool:
    """A person may have quoted the markers of either kind of note in the other. Then its ledger decides."""
    if not (layout.is_their_ledger(known) or layout.are_in(text)):
        return False
    return BEGIN not in text or any(map(layout.is_their_ledger, ledger_comments.take_from(text).sound))


class ManagedNote:
    def __init__(self, text: str | None, known: Ledger | None = None, *, is_guest: bool = False) -> None:
        """`known` stands in for a ledger that was removed or damaged. With `is_guest`, it is to be given passages."""
        self.text = text = text or ""
        self._crlf = "\r\n" in text and "\n" not in text.replace("\r\n", "")
        self.passages = layout.Passages(text) if is_guest or _has_passages(text, known) else None
        if self.passages:
            self._parts = header.split(self.passages.own_text.replace("\r\n", "\n"))
            self._before, self._region, self._after = self._parts.body, self.passages.region, ""
            self.ledger = ledger_choice.choose(self.passages.comments, known, self._region)
            self.has_a_lost_ledger = self.ledger is None and layout.are_in(text)
        else:
            self._read_one_region(known)

    def _read_one_region(self, known: Ledger | None) -> None:
        self._parts = header.split(self.text.replace("\r\n", "\n") if self._crlf else self.text)
        comments = ledger_comments.take_from(self._parts.body)
        self._before, self._region, self._after = _cut(comments.rest)
        self.ledger = ledger_choice.choose(comments, known, self._region)
        has_a_region = self.ledger is not None or all(_markers(comments.rest))
        self.has_a_lost_ledger = self.ledger is None and (has_a_region or comments.heads > 0)
        if not has_a_region:
            body = self._parts.body
            self._before, self._region, self._after = body + ("\n\n" if body else ""), "", ""
        if self.ledger and self.ledger.format > 1:
            self.ledger = replace(self.ledger, content=pointers.from_pointers(self.ledger.content, lambda: self.pieces))

    @cached_property
    def _found(self) -> list[Found]:
        return Recogniser([self.ledger] if self.ledger else []).pieces_of(self._region)

    @cached_property
    def pieces(self) -> list[Piece]:
        """The region's pieces, each with its mark, or None if it is a person's. Wikid's are in its own style."""
        return [(each.text, each.mark) for each in self._found]

    @property
    def is_intact(self) -> bool:
        """Whether it has one sound ledger of its own."""
        return self.ledger is not None and not ledger_choice.needs_mending(self.ledger)

    def is_current(self, input_digest: str) -> bool:
        """Whether it was rendered from these inputs, and has a sound ledger of today's format."""
        ledger = self.ledger
        return ledger is not None and (ledger.format, ledger.input_digest) == (ledgers.FORMAT, input_digest)

    @cached_property
    def properties(self) -> header.Properties:
        return header.parse(self._parts.header)[0]

    @cached_property
    def _missing(self) -> set[Mark]:
        return set(self.ledger.marks if self.ledger else ()) - {mark for _, mark in self.pieces}

    @property
    def _apart(self) -> set[str]:
        return {piece for piece, mark in self.pieces if mark is None and f"\n\n{piece}" in self._region}

    @property
    def generated(self) -> list[str]:
        """The pieces that still read as wikid wrote them, as the note has them."""
        return [each.shown for each in self._found if each.mark]

    @property
    def written(self) -> list[str]:
        """The pieces that a person wrote or changed, inside the region or around it."""
        inside = [piece for piece, mark in self.pieces if mark is None]
        return [*pieces.split(self._before), *inside, *pieces.split(self._after)]

    @property
    def hidden(self) -> set[str]:
        """Refs of the claims whose text here a person removed or took over."""
        return {*(self.ledger.hidden if self.ledger else ()), *(ref for mark in self._missing for ref in mark.claims)}

    @property
    def dropped(self) -> set[str]:
        """Keys of the blocks without claims that a person removed or took over."""
        return {*(self.ledger.dropped if self.ledger else ()), *(mark.key for mark in self._missing if not mark.claims)}

    @property
    def has_own_text(self) -> bool:
        given = self.ledger.properties if self.ledger else {}
        return bool(self.passages or self.written) or properties.has_own(self._parts.header, given)

    @property
    def ticked(self) -> list[Action]:
        actions = self.ledger.actions if self.ledger else {}
        return [actions[line[3]] for line in _TICKED.finditer(self.text) if line[3] in actions]

    def without_region(self) -> str:
        """Only what people wrote."""
        if self.passages:
            kept = [piece for piece, mark in self.pieces if mark is None or layout.is_a_place(piece)]
            return self.passages.with_region(pieces.join(kept, self._apart))
        inside = pieces.join([piece for piece, mark in self.pieces if mark is None], self._apart)
        before = self._before + inside + "\n" if inside else self._before.removesuffix("\n\n")
        return self._line_ends("".join(self._parts[:3]) + before + self._after)

    def without_pieces(self, is_unwanted: Callable[[Mark], bool]) -> str:
        """As if a person had deleted these pieces of wikid's."""
        assert self.ledger is not None
        kept = [(piece, mark) for piece, mark in self.pieces if not (mark and is_unwanted(mark))]
        region = pieces.join([piece for piece, _ in kept], self._apart, self._as_formatted(kept))
        ledger = replace(self.ledger, content=pointers.to_pointers(self.ledger.content, kept))
        return self._assemble(self._parts.header, region, ledger)

    def rewrite(
        self,
        ledger: Ledger,
        blocks: Sequence[Block],
        wanted: Mapping[str, Value] | None = None,
        *,
        respect_removals: bool = True,
        point_at_text: bool = True,
        is_chosen: arrangement.IsChosen | None = None,
    ) -> str:
        """The note with these blocks and properties, and all that people wrote.

        The properties `created` and `updated`, if wanted, are filled in here: `updated` moves only with the text.
        Without `point_at_text`, the ledger's content stays whole whatever a person does to the note.
        """
        old = self.ledger or ledger
        dropped = {*ledger.dropped, *self.dropped} if respect_removals else ()
        if self.passages:  # a place where one was deleted may get another
            dropped = set(dropped) - {ledgers.key_of(block.key) for block in blocks if layout.is_a_place(block.text)}
            ledger = replace(ledger, rows=(ledgers.row(layout.ROW, "1"), *ledger.rows))
        merged = self._merge(blocks, set(dropped))
        arranged: list[str] = []
        if ledger.id and respect_removals:
            # Passages are read back in the order that they have on the page.
            merged, moves = (merged, []) if self.passages else arrangement.in_their_order(old, self.pieces, merged)
            merged, targets = arrangement.with_their_links(old, self.pieces, merged, is_chosen)
            arranged = [*moves, *targets]
        rows = [*ledger.rows, *recognition.rows_for((piece, mark) for piece, mark in merged if mark), *arranged]
        region = pieces.join([piece for piece, _ in merged], self._apart, self._as_formatted(merged))
        wanted = {
            key: value or date.today().isoformat() if key in ("created", "updated") else value
            for key, value in (wanted or {}).items()
        }
        if region == self._region.strip("\n"):
            wanted = {k: v for k, v in wanted.items() if k != "updated" and not isinstance(v, properties.Updated)}
        new_header, given = properties.splice(self._parts.header, wanted, old.properties)
        ledger = replace(
            ledger,
            marks=tuple(mark for _, mark in merged if mark),
            rows=tuple(rows),
            dropped=tuple(sorted(dropped)),
            hidden=tuple(sorted(self.hidden)) if respect_removals else (),
            properties=given,
            actions={_action_name(block.action): block.action for block in blocks if block.action},
            content=pointers.to_pointers(ledger.content, merged) if point_at_text else ledger.content,
            strays=old.strays,
        )
        return self._assemble(new_header, region, ledger)

    def with_ledger(self, ledger: Ledger) -> str:
        """The note as it is, under another ledger."""
        return self._assemble(self._parts.header, self._region.strip("\n"), ledger)

    def _as_formatted(self, merged: Sequence[Piece]) -> list[str]:
        """A piece that says what it said keeps its layout, or a formatter and wikid would take turns for ever."""
        standing = {each.mark.fingerprint: each for each in self._found if each.mark}
        texts = []
        for piece, mark in merged:
            old = standing.get(mark.fingerprint) if mark else None
            is_same = old and (old.shown == piece or pieces.fluid_parts(old.shown) == pieces.fluid_parts(piece))
            texts.append(old.shown if old and is_same else piece)
        return texts

    def _assemble(self, new_header: str, region: str, ledger: Ledger) -> str:
        if self.passages:
            return self.passages.with_region(region, ledgers.to_comments(ledger))
        opening, _, closing, _ = self._parts
        if new_header and not opening:
            opening = closing = "---\n"
        if closing and not closing.endswith("\n"):
            closing += "\n"
        # The blank lines keep the markers out of the first and last paragraph.
        middle = f"{BEGIN}\n\n{region}\n\n{END}\n{ledgers.to_comments(ledger)}\n"
        return self._line_ends(opening + new_header + closing + self._before + middle + self._after)

    def _line_ends(self, text: str) -> str:
        return text.replace("\n", "\r\n") if self._crlf else text

    def _merge(self, blocks: Sequence[Block], dropped: set[str]) -> list[Piece]:
        keyed = [(ledgers.key_of(block.key), block) for block in blocks]
        theirs = Placement(self.pieces, [(key, block.claims) for key, block in keyed])
        ticked = set(self.ticked)
        merged = theirs.after.pop("", [])
        waiting = theirs.closing.pop("", [])
        for key, block in keyed:
            if pieces.is_heading(block.text):
                merged, waiting = merged + waiting, []
            merged += theirs.before.pop(key, [])
            if key not in dropped:
                text = block.text.replace("[ ]", "[x]", 1) if block.action in ticked else block.text
                merged += [
                    (piece, Mark(pieces.shape_of(piece).fingerprint, key, block.claims, block.facts))
                    for piece in pieces.split(text)
                ]
            merged += theirs.after.pop(key, [])
            waiting += theirs.closing.pop(key, [])
        return merged + waiting
