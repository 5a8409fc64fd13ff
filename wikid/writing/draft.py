"""The writer's Markdown, parsed into typed blocks. Nothing else of it reaches a page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wikid.pages.prose import BlockKind
from wikid.sources.readers.syntax import Token, parse_blocks
from wikid.writing import marks
from wikid.writing.marks import Statement

KEEP, REMOVE = "(keep)", "(remove)"
_PAGE = re.compile(r"^[#*\s]*={2,} *(?:[A-Za-z]+ )?(\d+)\b.*$", re.MULTILINE)
_FENCED = re.compile(r"\A\s*```(?:markdown|md)?\n(.*)\n```\s*\Z", re.DOTALL)
_EXHIBIT = re.compile(r"\{\{ ?(\d+) ?\}\}")
_MARK_AFTER_FORMULA = re.compile(r"(\$\$)[ .,]*((?:\[[\dab][\dab ,–-]*\] ?)+)\.?[ \t]*$", re.MULTILINE)


@dataclass
class DraftBlock:
    kind: BlockKind
    lines: list[list[Statement]]
    first_step: int = 1

    @property
    def text(self) -> str:
        return " ".join(statement.text for line in self.lines for statement in line)


def pages(reply: str) -> dict[int, str]:
    """By number. Text before the first page's line has the number 0."""
    first, *rest = _PAGE.split(fenced[1] if (fenced := _FENCED.match(reply)) else reply)
    return {0: first} | dict(zip(map(int, rest[::2]), rest[1::2], strict=True))


def wanted(numbers: Sequence[int], reply: str) -> dict[int, str]:
    """The pages with these numbers. A model that is asked for one may not number it."""
    found = pages(reply)
    if len(numbers) == 1 and len(found) == 1:
        return {numbers[0]: found[0]}
    return {number: found[number] for number in numbers if number in found}


def cited(markdown: str) -> set[int]:
    statements = (statement for block in parse(markdown) for line in block.lines for statement in line)
    return {number for statement in statements for number in statement.evidence}


def without_last_page(reply: str) -> str:
    """For a reply that was cut off."""
    return reply[: max((line.start() for line in _PAGE.finditer(reply)), default=0)]


def parse(markdown: str) -> list[DraftBlock]:
    lines = (marks.without_bars_in_maths(line) if line.startswith("|") else line for line in markdown.split("\n"))
    blocks: list[DraftBlock] = []
    for token in parse_blocks(_MARK_AFTER_FORMULA.sub(r"\1\n\2\n", "\n".join(lines))):
        for block in _blocks(token):
            _append(blocks, block)
    return blocks


def _append(blocks: list[DraftBlock], block: DraftBlock) -> None:
    """A formula has the mark that follows it, or else that of the sentence before it."""
    first, before = block.lines[0][0], blocks[-1].lines[-1][-1] if blocks else None
    if block.kind == "formula" and before:
        block.lines = [[Statement(first.text, before.voice, before.evidence)]]
    elif block.kind == "paragraph" and not first.text.strip(".,"):
        if before and blocks[-1].kind in ("formula", "table"):
            _mark_late(blocks[-1], first)
        block.lines[0].pop(0)
    if all(block.lines):
        blocks.append(block)


def _mark_late(block: DraftBlock, mark: Statement) -> None:
    for line in block.lines[block.kind == "table" :]:
        if block.kind == "formula" or line[0].voice == "none":
            line[0] = Statement(line[0].text, mark.voice, mark.evidence)


def _blocks(token: Token) -> Iterator[DraftBlock]:
    match token["type"]:
        case "heading" if token["attrs"]["level"] > 1:
            title = marks.joined(marks.sentences(token["text"]), " ").text.replace("**", "")
            if title:
                yield DraftBlock("heading" if token["attrs"]["level"] == 2 else "subheading", [[Statement(title)]])
        case "paragraph" | "block_html":
            yield from _text_block("paragraph", token.get("text") or token["raw"])
        case "block_quote":
            yield from map(_set_off, (block for child in token["children"] for block in _blocks(child)))
        case "block_math":
            yield DraftBlock("formula", [[Statement(f"${' '.join(token['raw'].split())}$")]])
        case "table":
            rows = [marks.row(cell["text"] for cell in row["children"]) for row in token["children"]]
            if len(rows) > 1:
                yield DraftBlock("table", [[Statement(rows[0].text)], *([row] for row in rows[1:])])
        case "list" if token["attrs"]["ordered"]:
            yield from _steps(token)
        case "list":
            for item in token["children"]:
                yield from _text_block("item", _text_of(item))
                yield from _set_apart(item)


def _set_off(block: DraftBlock) -> DraftBlock:
    """A quoted paragraph of the writer's own judgement is a callout. Any other is ordinary text."""
    if block.kind == "paragraph" and any(each.voice == "assessment" for each in block.lines[0]):
        return DraftBlock("callout", block.lines)
    return block


def _text_block(kind: BlockKind, text: str) -> Iterator[DraftBlock]:
    if line := marks.sentences(_EXHIBIT.sub("", text)):
        yield DraftBlock(kind, [line])
    yield from _exhibits(text)


def _exhibits(text: str) -> Iterator[DraftBlock]:
    return (DraftBlock("exhibit", [[Statement("", "sourced", (int(n),))]]) for n in _EXHIBIT.findall(text))


def _text_of(item: Token) -> str:
    """An item's words, up to its first formula, table or list."""
    texts = []
    for child in item["children"]:
        if child["type"] not in ("block_text", "paragraph", "blank_line"):
            break
        texts.append(child.get("text", ""))
    return " ".join(texts)


def _set_apart(item: Token) -> Iterator[DraftBlock]:
    """The rest of an item follows it at the margin, where Obsidian renders it."""
    children = item["children"]
    plain = ("block_text", "paragraph", "blank_line")
    start = next((at for at, child in enumerate(children) if child["type"] not in plain), len(children))
    for child in children[start:]:
        yield from _blocks({**child, "type": "paragraph"} if child["type"] == "block_text" else child)


def _steps(token: Token) -> Iterator[DraftBlock]:
    steps = DraftBlock("steps", [], token["attrs"].get("start", 1))
    for item in token["children"]:
        text = _text_of(item)
        steps.lines += filter(None, [marks.sentences(_EXHIBIT.sub("", text))])
        if after := [*_exhibits(text), *_set_apart(item)]:
            yield from (steps, *after) if steps.lines else after
            steps = DraftBlock("steps", [], steps.first_step + len(steps.lines))
    if steps.lines:
        yield steps
