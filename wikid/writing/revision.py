"""A draft, checked and turned into prose, and put in the place of the sections that it rewrites."""

from wikid.pages import prose
from wikid.pages.prose import Pins, Prose, ProseBlock
from wikid.text.words import fold
from wikid.writing.assignment import Assignment
from wikid.writing.brief import Brief
from wikid.writing.check import Case
from wikid.writing.checked_draft import CheckedDraft
from wikid.writing.draft import KEEP, REMOVE, DraftBlock


class Revision:
    """Hand its `cases` to the checker, and then call `finish`."""

    def __init__(self, assignment: Assignment, brief: Brief, draft: list[DraftBlock], *, background: bool) -> None:
        self.assignment = assignment
        self._brief = brief
        self._background = background
        self._removed: set[str] = set()
        self._prose: list[ProseBlock] = []
        title, written = "", []
        for block in draft:
            title = block.text if block.kind == "heading" else title
            if block.text.casefold() == REMOVE:
                self._removed.add(fold(title))
            elif block.text.casefold() != KEEP:
                written.append(block)
        standing = {brief.statement(sentence) for block in assignment.shown for sentence in block.sentences}
        self._checked = CheckedDraft(assignment.title, written, standing)

    @property
    def cases(self) -> list[Case]:
        return self._checked.cases

    def finish(self, pins: Pins) -> None:
        blocks = self._checked.prose(self._ref_of, self._has_exhibit, background=self._background)
        self._prose = list(map(pins.pinned, blocks))

    @property
    def is_empty(self) -> bool:
        return not prose.cited(self._prose)

    def _ref_of(self, number: int) -> str | None:
        claims = self._brief.claims
        ref = claims[number - 1].ref if 0 < number <= len(claims) else None
        return None if ref in self.assignment.hidden else ref

    def _has_exhibit(self, number: int) -> bool:
        return bool(self._brief.claims[number - 1].claim.exhibits)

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
