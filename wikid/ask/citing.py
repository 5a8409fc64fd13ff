"""From what was written or picked, to an answer that says what each statement rests on."""

from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import get_args

from msgspec.structs import replace

from wikid.ask.library import Reader
from wikid.ask.reading import Line
from wikid.ask.selection import other_sides
from wikid.digests import digest
from wikid.pages.answer_content import Content, Evidence, Part, PartKind, Reference, Statement, Voice
from wikid.pages.prose import ProseBlock, Sentence
from wikid.text.words import overlap, terms

_KINDS: dict[str, PartKind] = {kind: kind for kind in get_args(PartKind)}


class Assembly:
    def __init__(self, readers: Sequence[Reader]) -> None:
        self._readers = readers
        self._parts: list[Part] = []
        self._places: dict[Evidence, int] = {}
        self._references: dict[str, Reference] = {}
        self._cited: dict[Line, None] = {}

    def add_prose(self, block: ProseBlock, lines: Sequence[Line], kind: PartKind | None = None) -> None:
        """Its refs are numbers of these lines."""

        def statement(sentence: Sentence) -> Statement:
            cited = [lines[int(ref) - 1] for ref in sentence.claims]
            if not sentence.text:
                return self._statement(cited, "quoted")
            return self._statement(cited, sentence.voice, sentence.text.split("\t"))

        statements = (map(statement, line) for line in block.lines)
        self._add(kind or _KINDS.get(block.kind, "item"), statements, block.first_step)

    def add_heading(self, title: str) -> None:
        self._add("heading", [[Statement((title,), voice="none")]])

    def add_excerpt(self, lines: Sequence[Line], kind: PartKind = "paragraph") -> None:
        if any(each.statement for line in lines for each in line.evidence):
            self._add(kind, [[self._statement(lines, "quoted")]])
        if any(each.exhibits for line in lines for each in line.evidence):
            self._add("exhibit", [[self._statement(lines, "quoted")]])

    def add_untold_disputes(self) -> None:
        """Whatever the writer chose to say, a reader sees both sides of a known conflict."""
        for line in list(self._cited):
            rivals = self.rivals(line)
            if not all(any(each in self._places for each in rival.evidence) for rival in rivals):
                self.add_dispute([line, *rivals])

    def rivals(self, line: Line) -> list[Line]:
        found = {other.evidence: other for kind, other in other_sides(self._readers, line) if kind == "contradicts"}
        return list(found.values())

    def add_dispute(self, sides: Iterable[Line]) -> None:
        self._add("dispute", [[self._statement([side], "quoted")] for side in sides])

    def _add(self, kind: PartKind, lines: Iterable[Iterable[Statement]], first_step: int = 1) -> None:
        self._parts.append(Part(str(len(self._parts)), tuple(map(tuple, lines)), kind, first_step))

    def _statement(self, lines: Iterable[Line], voice: Voice, texts: Sequence[str] = ()) -> Statement:
        cites: dict[int, None] = {}
        said = terms(" ".join(texts))
        for line in lines:
            self._cited[line] = None
            self._list(line.reading.reference)
            # A sentence may have yielded several claims, and the mark opens the first.
            likest = sorted(line.evidence, key=lambda each: -overlap(said, terms(each.text)))
            cites |= dict.fromkeys(self._places.setdefault(each, len(self._places)) for each in likest)
        return Statement(tuple(texts), tuple(cites), voice)

    def _list(self, reference: Reference) -> None:
        """Under a label that no other has."""
        taken = {each.label for each in self._references.values()}
        labels = chain([reference.label], (f"{reference.label}, {number}" for number in count(2)))
        label = next(each for each in labels if each not in taken)
        self._references.setdefault(reference.digest, replace(reference, label=label))

    def _is_superseded(self, evidence: Evidence) -> bool:
        store = self._readers[0].editor.store
        return any(each.kind == "superseded" for each in store.relations(filter(None, [store.claim(evidence.ref)])))

    def content(self, blank: Content) -> Content:
        evidence = [replace(each, superseded=self._is_superseded(each)) for each in self._places]
        edition = digest(self._parts, [each.claim or each.quotes for each in evidence], length=6)
        content = replace(blank, edition=edition, references=tuple(self._references.values()))
        return content.with_parts(self._parts, evidence)
