"""An answer laid out as a note, as slides or for a terminal. One layout serves all, so their marks cannot differ."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import PurePath

from wikid.digests import digest
from wikid.pages import exhibits, footer, pieces, places
from wikid.pages.answer_content import Content, Evidence, Part, Reference, Statement
from wikid.pages.citations import GAP
from wikid.pages.context import PageContext
from wikid.pages.managed_note import Block
from wikid.pages.prose import Line, ProseBlock, Sentence
from wikid.pages.prose_layout import ProseLayout
from wikid.vault import markup

OWN = "✎"  # before the number of a person's note
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SOURCES_A_SLIDE = 4
_LONGEST_QUOTE = 600  # characters, of neighbouring sentences that are quoted as one


class Page(ProseLayout):
    """A mark opens a claim. A passage has no page, so its mark opens its quote at the foot."""

    def __init__(
        self, context: PageContext, content: Content, subjects: Iterable[str] = (), shown: Sequence[Part] | None = None
    ) -> None:
        """The first mention of each of the `subjects` becomes a link. `shown` stands in for its parts."""
        super().__init__(context.labels)
        self._context = context
        self._content = content
        self._shown = content.parts if shown is None else shown
        self._names = [(path.rsplit("/", 1)[-1].removesuffix(".md"), path) for path in subjects]
        self._linked: set[str] = set()
        self._numbers: dict[str, str] = {}
        for is_note in (False, True):
            listed = (each for each in content.references if each.is_note == is_note)
            self._numbers |= {each.digest: f"{OWN * is_note}{n}" for n, each in enumerate(listed, 1) if each.digest}

    def text(self) -> str:
        return pieces.join([piece for block in self.blocks() for piece in pieces.split(block.text)])

    def blocks(self) -> list[Block]:
        self._linked.clear()
        shown = [*self._body(), *self._foot()]
        return [Block(self._content.block_key(key), text) for key, text in shown if text]

    def reason(self) -> str:
        """Why its conclusion changed, in the writer's words."""
        return " ".join(self._line(self._lines(part)[0]) for part in self._content.parts if part.kind == "change")

    def _body(self) -> Iterator[tuple[str, str]]:
        content = self._content
        if content.verbatim and content.statements:
            yield "verbatim", self._labels("ask_survey" if content.inquiry.is_about_library else "ask_passages")
        prose = []
        for part in self._shown:
            if part.kind == "dispute":
                yield part.key, self._dispute(part)
            elif part.kind != "change":
                prose.append(ProseBlock(part.kind, self._lines(part), first_step=part.first_step))
                yield part.key, self._markdown(prose[-1])
        if not content.statements:
            yield "unknown", self._labels("ask_no_match" if content.verbatim else "ask_unknown")
        if content.missing:
            yield "missing", self._aside("question", self._labels("ask_missing"), [self._words(content.missing)])
        yield from ((block.key, self._small_print(block.text)) for block in footer.legend(self._context, prose))

    def _dispute(self, part: Part) -> str:
        sides = list(map(self._line, self._lines(part)))
        if len(sides) < 2:
            return "".join(sides)
        return self._aside("warning", self._labels("page_disagree"), [f"- {side}" for side in sides])

    def _lines(self, part: Part) -> tuple[Line, ...]:
        return tuple(tuple(map(self._sentence, line)) for line in part.lines)

    def _sentence(self, statement: Statement) -> Sentence:
        text, cited = self._content.words(statement), self._content.cited(statement)
        if text and cited and all(each.superseded for each in cited):
            text += f" ({self._labels('ask_superseded')})"
        voice = "sourced" if statement.voice == "quoted" else statement.voice
        return Sentence(text, voice, tuple(map(str, statement.cites)))

    def _cited(self, refs: Sequence[str]) -> list[Evidence]:
        return self._content.cited(Statement(cites=tuple(map(int, refs))))

    def _firsts(self, refs: Sequence[str]) -> list[tuple[str, Evidence]]:
        """For each source its number, and the first of its evidence."""
        firsts = {each.digest: each for each in reversed(self._cited(refs))}
        return [(number, firsts[name]) for name, number in self._numbers.items() if name in firsts]

    def _rich(self, raw: str, refs: Sequence[str]) -> str:
        return markup.rich(raw, self._names, self._linked)

    def _words(self, raw: str) -> str:
        return markup.text(raw)

    def _small_print(self, markdown: str) -> str:
        return markdown

    def _citations(self, refs: Sequence[str]) -> str:
        return GAP.join(self._mark(number.translate(_RAISED), each) for number, each in self._firsts(refs))

    def _mark(self, label: str, evidence: Evidence) -> str:
        if evidence.claim:
            return markup.link(evidence.page, label, "^" + evidence.ref.partition("/")[2])
        if run := next((run for run in self._quoted if evidence in run), None):
            return markup.link("", label, self._anchor(run))
        return self._file(evidence, label)

    def _file(self, evidence: Evidence, label: str, *, at_its_page: bool = True) -> str:
        path = evidence.source
        if at_its_page and (figure := places.figure_of(evidence.locator)):
            path = self._context.catalog.resolver.resolve(figure, path) or path
        anchor = places.anchor(path, evidence.locator) if at_its_page else ""
        if at_its_page and not anchor and (address := places.address(self._url_of(evidence), evidence.locator)):
            return markup.web_link(address, label)
        if evidence.is_missing or not markup.can_link(path) or PurePath(path).is_absolute():
            return self._words(label)
        return markup.link(path, label, anchor)

    def _url_of(self, evidence: Evidence) -> str:
        sources = self._context.store.sources() if evidence.locator.startswith("t=") else []
        return next((each.origin.url for each in sources if each.origin.path == evidence.source), "")

    def _exhibit(self, refs: Sequence[str]) -> str:
        quotes = {quote: each.source for each in self._cited(refs) for quote in each.exhibits}
        return "\n\n".join(exhibits.render(quote, self._context.catalog, source) for quote, source in quotes.items())

    @cached_property
    def _quoted(self) -> list[list[Evidence]]:
        """The passages that are retold, in their files' order. Neighbours make one quote."""
        content = self._content
        told = (each for part in content.parts if part.kind != "exhibit" for each in part.statements)
        retold = {e: None for each in told if each.voice != "quoted" for e in content.cited(each) if not e.claim}
        runs: list[list[Evidence]] = []
        for each in sorted(retold, key=lambda each: (each.digest, each.position)):
            if runs and _continues(runs[-1], each):
                runs[-1].append(each)
            else:
                runs.append([each])
        return runs

    def _anchor(self, run: list[Evidence]) -> str:
        return f"^q-{digest(self._content.series, run[0].digest, run[0].position or run[0].quotes, length=6)}"

    def _place(self, evidence: Evidence) -> str:
        return places.words(self._labels, evidence.locator)

    def _listed(self, *, notes: bool) -> list[tuple[Reference, Evidence]]:
        firsts = {each.digest: each for each in reversed(self._content.evidence)}
        cited = (each for each in self._content.references if each.digest in firsts)
        return [(each, firsts[each.digest]) for each in cited if each.is_note == notes]

    def _foot(self) -> Iterator[tuple[str, str]]:
        for key, label in (("sources", "page_sources"), ("notes", "ask_notes")):
            if listed := self._listed(notes=key == "notes"):
                yield key, self._heading(self._labels(label))
                yield from ((f"source {first.source}", self._entry(each, first)) for each, first in listed)

    def _entry(self, reference: Reference, first: Evidence) -> str:
        title = self._file(first, reference.title or reference.label or "…", at_its_page=False)
        about = self._about(reference, first)
        lines = [f"- **{self._numbers[reference.digest]}** {title}" + (f" — {about}" if about else "")]
        for run in (run for run in self._quoted if run[0].digest == reference.digest):
            place = f" ({self._file(run[0], self._place(run[0]))})" if run[0].locator else ""
            lines.append(f"    - “{self._words(_quotation(run))}”{place} {self._anchor(run)}")
        return "\n".join(lines)

    def _about(self, reference: Reference, first: Evidence) -> str:
        if PurePath(first.source).is_absolute() or not markup.can_link(first.source):
            return markup.code_span(first.source)
        return self._words(reference.byline)


class InNote(Page):
    """Under a question. Nothing but its text is kept, so that links or names each file, for a purge to find."""

    def _heading(self, title: str, *, is_minor: bool = False) -> str:
        return "#" + super()._heading(title, is_minor=is_minor)

    def _about(self, reference: Reference, first: Evidence) -> str:
        # The path of a person's note decides whether a model may see the answer. A link could come to mean another.
        path = markup.code_span(first.source) if reference.is_note or not _can_link(first) else ""
        return " ".join(filter(None, (self._words(reference.byline), path)))


class Slides(Page):
    """For Marp, which shows neither wikilinks nor callouts."""

    def _foot(self) -> Iterator[tuple[str, str]]:
        for place, (reference, first) in enumerate([*self._listed(notes=False), *self._listed(notes=True)]):
            if place % _SOURCES_A_SLIDE == 0:
                yield f"sources {place}", self._heading(self._labels("page_sources"))
            number, path = self._numbers[reference.digest], markup.code_span(first.source)
            yield f"source {first.source}", f"- **{number}** {self._words(reference.label)} — {path}"
            quotes = (_quotation([each]) for each in self._content.evidence if each.digest == reference.digest)
            # Marp keeps a comment as the presenter's notes.
            said = " ".join(f"“{self._words(quote)}”".replace("--", "–") for quote in dict.fromkeys(quotes))
            yield f"quotes {first.source}", f"<!-- {said} -->"

    def _mark(self, label: str, evidence: Evidence) -> str:
        return label

    def _heading(self, title: str, *, is_minor: bool = False) -> str:
        return ("" if is_minor else "---\n\n") + super()._heading(title, is_minor=is_minor)

    def _aside(self, kind: str, title: str, lines: Sequence[str]) -> str:
        return "\n".join([f"**{title}**", "", *lines])


class Terminal(Page):
    def text(self) -> str:
        text = ""
        for shown in (block.text for block in self.blocks()):
            is_tight = shown.startswith(("- ", "[")) and text.rsplit("\n", 1)[-1].startswith(("- ", "["))
            text += ("\n" if is_tight else "\n\n") + shown
        return text.lstrip("\n")

    def _entry(self, reference: Reference, first: Evidence) -> str:
        return self._words(f"[{self._numbers[reference.digest]}] {reference.label}: {first.source}")

    def _marked(self, markdown: str, sentence: Sentence) -> str:
        sign = {"background": "°", "assessment": "†"}.get(sentence.voice, "")
        return f"{markdown}{sign}{self._citations(sentence.claims)}"

    def _citations(self, refs: Sequence[str]) -> str:
        cited = (", ".join(filter(None, (number, self._place(each)))) for number, each in self._firsts(refs))
        return f" [{marks}]" if (marks := self._words("; ".join(cited))) else ""

    def _rich(self, raw: str, refs: Sequence[str]) -> str:
        return self._words(raw.replace("**", ""))

    def _words(self, raw: str) -> str:
        return " ".join(_CONTROL.sub(" ", raw).split())

    def _small_print(self, markdown: str) -> str:
        return markdown.strip("*")

    def _heading(self, title: str, *, is_minor: bool = False) -> str:
        return f"{self._words(title)}:"

    def _aside(self, kind: str, title: str, lines: Sequence[str]) -> str:
        return "\n".join([f"{title}:", *(f"  {line}" for line in lines)])

    def _exhibit(self, refs: Sequence[str]) -> str:
        texts = dict.fromkeys(quote.text for each in self._cited(refs) for quote in each.exhibits)
        return "\n".join(f"    {line}" for text in texts for line in _CONTROL.sub(" ", text).split("\n"))


def _can_link(evidence: Evidence) -> bool:
    return markup.can_link(evidence.source) and not (evidence.is_missing or PurePath(evidence.source).is_absolute())


def _continues(run: list[Evidence], evidence: Evidence) -> bool:
    last = run[-1]
    is_next = (evidence.digest, evidence.locator, evidence.position) == (last.digest, last.locator, last.position + 1)
    return is_next and len(_quotation([*run, evidence])) <= _LONGEST_QUOTE


def _quotation(run: Iterable[Evidence]) -> str:
    return " ".join(quote.text.replace("\t", " | ") for each in run for quote in each.quotes)
