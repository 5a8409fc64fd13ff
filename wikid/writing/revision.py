"""A draft, checked and turned into prose, and put in the place of the sections that it rewrites."""

from collections.abc import Iterator
from dataclasses import replace

from wikid.pages import prose
from wikid.pages.prose import Pins, Prose, ProseBlock, Sentence
from wikid.text.words import fold
from wikid.writing import marks
from wikid.writing.assignment import Assignment
from wikid.writing.brief import Brief
from wikid.writing.check import Case
from wikid.writing.draft import KEEP, REMOVE, DraftBlock
from wikid.writing.marks import Statement


class Revision:
    """Hand its `cases` to the checker, and then call `finish`."""

    def __init__(self, assignment: Assignment, brief: Brief, draft: list[DraftBlock], *, background: bool) -> None:
        self.assignment = assignment
        self._brief = brief
        self._background = background
        self._blocks: list[tuple[DraftBlock, list[list[Case]]]] = []
        self._removed: set[str] = set()
        self._prose: list[ProseBlock] = []
        standing = {brief.statement(sentence) for block in assignment.shown for sentence in block.sentences}
        title = ""
        for block in draft:
            title = block.text if block.kind == "heading" else title
            if block.text.casefold() == REMOVE:
                self._removed.add(fold(title))
            elif block.text.casefold() != KEEP:
                place = f"{assignment.title} › {title}" if title else assignment.title
                lines = [[Case(each, place, assignment.title) for each in line] for line in block.lines]
                for case in (case for line in lines for case in line):
                    if block.kind == "exhibit":
                        case.verdict = [
                            replace(case.statement, text="(a formula, table, list or code from the source)")
                        ]
                    elif case.statement in standing:
                        case.verdict = [case.statement]
                self._blocks.append((block, lines))

    @property
    def cases(self) -> list[Case]:
        return [case for _, lines in self._blocks for line in lines for case in line]

    @property
    def cites_anything(self) -> bool:
        return any(case.statement.evidence for case in self.cases)

    def finish(self, pins: Pins) -> None:
        blocks = (self._block(block, lines) for block, lines in self._blocks)
        self._prose = [pins.pinned(block) for block in blocks if block]

    @property
    def is_empty(self) -> bool:
        return not prose.cited(self._prose)

    def _block(self, block: DraftBlock, cases: list[list[Case]]) -> ProseBlock | None:
        if block.kind in ("heading", "subheading"):
            title = marks.joined(cases[0][0].verdict or [], " ").text
            return ProseBlock.of(block.kind, Sentence(title)) if title else None
        lines = [tuple(self._sentences(line)) for line in cases]
        if block.kind == "table":
            head = lines[0] or (Sentence("\t" * cases[0][0].statement.text.count("\t")),)
            lines = [(Sentence(head[0].text),), *filter(None, lines[1:])]
            return ProseBlock("table", tuple(lines)) if lines[1:] else None
        if not any(lines):
            return None
        if block.kind == "formula":
            return ProseBlock.of("formula", replace(lines[0][0], text=lines[0][0].text.strip("$ ")))
        if block.kind == "exhibit":
            has_one = self._brief.claims[cases[0][0].statement.evidence[0] - 1].claim.exhibits
            return ProseBlock.of("exhibit", replace(lines[0][0], text="")) if has_one else None
        if block.kind == "callout":
            lines = [tuple(replace(each, voice="assessment") if each.voice == "sourced" else each for each in lines[0])]
        return ProseBlock(block.kind, tuple(filter(None, lines)), first_step=block.first_step)

    def _sentences(self, line: list[Case]) -> Iterator[Sentence]:
        """A sentence that stays in doubt takes the rest of its paragraph with it, since that may lean on it."""
        for case in line:
            if case.verdict is None:
                return
            for statement in case.verdict:
                if not self._is_allowed(statement):
                    return
                refs = tuple(self._brief.claims[number - 1].ref for number in statement.evidence)
                yield Sentence(statement.text, statement.voice, refs)

    def _is_allowed(self, statement: Statement) -> bool:
        claims = self._brief.claims
        is_open = all(
            0 < n <= len(claims) and claims[n - 1].ref not in self.assignment.hidden for n in statement.evidence
        )
        return is_open and (self._background or statement.voice != "background")

    def applied_to(self, standing: Prose) -> Prose:
        """A section gives way only to one with something in it, so a poor reply costs the page nothing."""
        order = [(fold(title), blocks) for title, blocks in prose.sections(standing).items()]
        hidden_from_writer = {title for title, _ in order} - set(map(fold, prose.sections(self.assignment.shown)))
        after: int | None = None
        for title, blocks in prose.sections(self._prose).items():
            at = next((at for at, (known, _) in enumerate(order) if known == fold(title)), None)
            body = blocks[bool(title) :]
            if at is None:
                # A page's last section is most often its remarks on the sources, which stay last.
                last = len(order) - (self.assignment.is_revision and len(order) > 2)
                order.insert(at := last if after is None else after + 1, (fold(title), blocks))
            elif body:
                order[at] = (fold(title), [*order[at][1], *body] if fold(title) in hidden_from_writer else blocks)
            after = at if title else None
        removed = self._removed - hidden_from_writer - {""}
        return [block for title, blocks in order if title not in removed for block in blocks]
