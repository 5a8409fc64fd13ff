"""The Markdown of each type of block. What a mark opens is left to the kind of page."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from wikid.pages import citations
from wikid.pages.citations import ASSESSMENT, BACKGROUND, GAP
from wikid.pages.prose import Line, ProseBlock, Sentence
from wikid.text.labels import Labels
from wikid.text.words import has_cjk
from wikid.vault import markup


class ProseLayout(ABC):
    def __init__(self, labels: Labels) -> None:
        self._labels = labels

    @abstractmethod
    def _rich(self, raw: str, refs: Sequence[str]) -> str:
        """Text that rests on these refs, escaped and with its links."""

    @abstractmethod
    def _citations(self, refs: Sequence[str]) -> str: ...

    @abstractmethod
    def _exhibit(self, refs: Sequence[str]) -> str: ...

    def _markdown(self, block: ProseBlock) -> str:
        match block.kind:
            case "heading" | "subheading":
                return self._heading(block.text, is_minor=block.kind == "subheading")
            case "formula":
                return markup.math_block(block.text)
            case "exhibit":
                return self._exhibit(block.claims)
            case "table":
                return markup.table([self._cells(line[0]) for line in block.lines])
            case "steps":
                return "\n".join(f"{n}. {self._line(line)}" for n, line in enumerate(block.lines, block.first_step))
            case "item":
                return f"- {self._line(block.lines[0])}"
            case "callout":
                # Its title says whose voice it is, so its sentences need no sign.
                line = tuple(
                    replace(each, voice="sourced") if each.voice == "assessment" else each for each in block.lines[0]
                )
                return self._aside("tip", self._labels("page_assessment"), [self._line(line)])
        return self._line(block.lines[0])

    def _heading(self, title: str, *, is_minor: bool = False) -> str:
        return f"{'###' if is_minor else '##'} {markup.text(title)}"

    def _aside(self, kind: str, title: str, lines: Sequence[str]) -> str:
        return markup.callout(kind, title, lines)

    def _line(self, line: Line) -> str:
        """Escaped as a whole, so that no two sentences can join into markup."""
        raw = ""
        for sentence in line:
            is_tight = not raw or (has_cjk(raw[-3:]) and has_cjk(sentence.text[:1]))
            raw += ("" if is_tight else " ") + sentence.text.replace(markup.SLOT, "") + markup.SLOT
        parts = self._rich(raw, [ref for sentence in line for ref in sentence.claims]).split(markup.SLOT)
        return "".join(self._marked(part, each) for part, each in zip(parts, line, strict=False))

    def _cells(self, row: Sentence) -> list[str]:
        *cells, last = row.text.split("\t")
        return [*(self._rich(cell, row.claims) for cell in cells), self._line((replace(row, text=last),))]

    def _marked(self, markdown: str, sentence: Sentence) -> str:
        sign = {"background": BACKGROUND, "assessment": ASSESSMENT}.get(sentence.voice, "")
        return citations.attach(markdown, GAP.join(filter(None, (sign, self._citations(sentence.claims)))))
