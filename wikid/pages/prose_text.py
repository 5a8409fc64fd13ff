"""Prose as the Markdown of a page, and read back from it. The page is the only place where its words are kept."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import get_args

from wikid.digests import digest
from wikid.knowledge.store import StoredClaim
from wikid.pages import exhibits
from wikid.pages.citations import ASSESSMENT, BACKGROUND, MARKS, Numbering
from wikid.pages.context import PageContext
from wikid.pages.ledger import Ledger, Mark
from wikid.pages.managed_note import Block, ManagedNote, box
from wikid.pages.prose import BlockKind, Pins, Prose, ProseBlock, Sentence, Voice
from wikid.pages.prose_layout import ProseLayout
from wikid.vault import links, markup

Names = Sequence[tuple[str, str]]  # (name, note). A name with no note only shields its words from being linked
KEY_POINT = "key"  # the facts of an excerpt that can stand for its page in the index
_KINDS: dict[str, BlockKind] = {kind: kind for kind in get_args(BlockKind)}
_PICTURE_AWAY = "<!-- a picture that is not in the vault -->"  # it keeps the place until the file comes
_MAX_EXHIBIT_LINES = 60
_BOX_SIGNS = re.compile(r"(?<=^[-*+] )\[.\] | \^do-\w+\s*$")
_LINE_START = re.compile(r"^(#+|>|[-*+]|\d+\.) ")


class ProseRenderer(ProseLayout):
    def __init__(
        self, context: PageContext, pins: Pins, numbering: Numbering, names: Callable[[list[StoredClaim]], Names]
    ) -> None:
        """`names` gives what may be linked in a sentence that cites these claims."""
        super().__init__(context.labels)
        self._context = context
        self._pins = pins
        self._numbering = numbering
        self._names = names
        self._linked: set[str] = set()
        self._after_item = False

    def blocks(self, prose: Prose) -> Iterator[Block]:
        for block in map(_marked_once, prose):
            key = f"#{block.text}" if block.is_heading else f"{block.kind} {block.text} {block.claims}"
            markdown = self._markdown(block)
            shown = question_box(markdown, key) if block.kind == "question" else Block(key, markdown)
            yield replace(shown, claims=block.claims, facts=_facts(block))
            self._after_item = block.kind == "item"

    def _claims(self, refs: Sequence[str]) -> list[StoredClaim]:
        return list(filter(None, map(self._pins.claim, refs)))

    def _rich(self, raw: str, refs: Sequence[str]) -> str:
        return markup.rich(raw, self._names(self._claims(refs)), self._linked)

    def _citations(self, refs: Sequence[str]) -> str:
        return self._numbering.marks(self._claims(refs))

    def _exhibit(self, refs: Sequence[str]) -> str:
        return "\n\n".join(each for cited in self._claims(refs) for each in self.exhibits(cited)) or _PICTURE_AWAY

    def exhibits(self, cited: StoredClaim) -> Iterator[str]:
        """Copied from the claim each time, so that a correction to it carries over."""
        for quote in cited.claim.exhibits:
            shown = exhibits.render(quote, self._context.catalog, cited.source.origin.path)
            if shown.count("\n") > _MAX_EXHIBIT_LINES:
                yield f"*{markup.link(cited.page, self._context.labels('page_in_full'), f'^{cited.claim.id}')}*"
            elif quote.kind == "list":
                # An indent of one space keeps the list one piece, but would join it to an item above.
                yield markup.code_block(quote.text) if self._after_item else textwrap.indent(shown, " ")
            elif shown:
                yield shown


def question_box(markdown: str, key: str) -> Block:
    return box(markdown, "ask", digest(key, length=8))


def _marked_once(block: ProseBlock) -> ProseBlock:
    """A mark that all of a table's rows share stands in its head."""
    if block.kind != "table":
        return block
    head, *rows = block.sentences
    if len(rows) < 2 or len({(row.voice, row.claims) for row in rows}) > 1:
        return block
    return replace(block, lines=((replace(rows[0], text=head.text),), *((Sentence(row.text),) for row in rows)))


def _marked_by_row(block: ProseBlock) -> ProseBlock:
    if block.kind != "table" or block.sentences[0].voice == "none":
        return block
    head, *rows = block.sentences
    return replace(block, lines=((Sentence(head.text),), *((replace(head, text=row.text),) for row in rows)))


def _facts(block: ProseBlock) -> str:
    """Its kind, its pin, and for each sentence that cites any, which of the block's claims."""
    claims = block.claims
    groups = (",".join(str(claims.index(ref)) for ref in each.claims) for each in block.sentences if each.claims)
    return f"{block.kind} {block.pin} {';'.join(groups)}" if claims else block.kind


def is_prose(mark: Mark) -> bool:
    return mark.facts.partition(" ")[0] in _KINDS


def cited_in(ledger: Ledger) -> set[str]:
    return {ref for mark in ledger.marks if is_prose(mark) for ref in mark.claims}


def read(managed: ManagedNote) -> list[ProseBlock]:
    """The blocks that still read as wikid wrote them."""
    if managed.ledger is None or not any(map(is_prose, managed.ledger.marks)):
        return []
    found: dict[str, ProseBlock] = {}
    for piece, mark in managed.pieces:
        if mark and is_prose(mark):
            found.setdefault(mark.key if mark.claims else f"{len(found)}", _marked_by_row(_read_block(piece, mark)))
    return list(found.values())


def _read_block(piece: str, mark: Mark) -> ProseBlock:
    name, pin, groups = (*mark.facts.split(" "), "", "")[:3]
    kind = _KINDS[name]
    if kind in ("formula", "exhibit"):
        tex = re.sub(r"(?m)^\{\}", "", "\n".join(piece.split("\n")[1:-1])) if kind == "formula" else ""
        return ProseBlock(kind, ((Sentence(tex, "sourced" if mark.claims else "background", mark.claims),),), pin)
    by_number = dict(zip(map(str, range(len(mark.claims))), mark.claims, strict=True))
    cited = (tuple(filter(None, map(by_number.get, group.split(",")))) for group in groups.split(";"))
    lines = (_BOX_SIGNS.sub("", piece) if kind == "question" else piece).split("\n")
    if kind == "table":
        rows = (re.split(r"(?<!\\)\|", row.strip())[1:-1] for row in lines[:1] + lines[2:])
        lines = ["\t".join(cell.strip().replace("\\|", "|") for cell in row) for row in rows]
    else:
        lines = [_LINE_START.sub("", line) for line in lines if not line.startswith("> [!")]
    step = re.match(r"\d+", piece) if kind == "steps" else None
    return ProseBlock(
        kind,
        tuple(tuple(_read_line(line, cited, "assessment" if kind == "callout" else "sourced")) for line in lines),
        pin,
        int(step[0]) if step else 1,
    )


def _read_line(line: str, cited: Iterator[tuple[str, ...]], unsigned: Voice) -> Iterator[Sentence]:
    position = 0
    for marks in MARKS.finditer(line):
        voice: Voice = "background" if BACKGROUND in marks[0] else "assessment" if ASSESSMENT in marks[0] else unsigned
        yield Sentence(_words(line[position : marks.start()]), voice, next(cited, ()) if "[[" in marks[0] else ())
        position = marks.end()
    if line[position:].strip() or not position:
        yield Sentence(_words(line[position:]))


def _words(markdown: str) -> str:
    """A row's cells are read one by one: after an empty first cell, it would pass for indented code."""
    return "\t".join(markup.plain(links.labels_only(cell)) for cell in markdown.split("\t")).strip(" ")


def first_words(managed: ManagedNote) -> str:
    """The first sentence that wikid wrote of a page's matter, as plain text."""
    for piece, mark in managed.pieces:
        if mark and mark.facts.startswith(("paragraph", "item", KEY_POINT)):
            line = next(line for line in piece.split("\n") if not line.startswith("> [!"))
            words = _words(MARKS.split(re.sub(r"^(> )?(- )?(\*\*[^*]+:\*\* )?", "", line))[0])
            return words.replace("**", "")
    return ""
