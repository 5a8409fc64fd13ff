"""An answer laid out, as Markdown or for a terminal. One layout serves both, so their citations cannot differ."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath

from wikid.claims import Quote
from wikid.pages import exhibits, pieces
from wikid.pages.answer_content import Content, Evidence, Group, Statement
from wikid.pages.context import PageContext
from wikid.pages.managed_note import Block
from wikid.vault import markup

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SOURCES_A_SLIDE = 4


class Markdown:
    def __init__(self, context: PageContext, content: Content, level: int = 2) -> None:
        self._context = context
        self._labels = context.labels
        self._content = content
        self._level = level
        self._names = content.source_labels()
        self._shown: set[Quote] = set()

    def text(self) -> str:
        return pieces.join([piece for block in self.blocks() for piece in pieces.split(block.text)])

    def blocks(self) -> list[Block]:
        self._shown.clear()
        parts = [*self._body(), *self._caveats(), *self._sources()]
        return [Block(f"{self._content.edition} {key}", text) for key, text in parts if text]

    def _body(self) -> Iterator[tuple[str, str]]:
        content = self._content
        if content.verbatim and content.statements:
            yield "verbatim", self._labels("ask_passages")
        if rows := [row for row in content.rows if row.statements]:
            cells = ([self._words(row.title), *map(self._marked, row.statements)] for row in rows)
            yield "table", self._table([["", *map(self._words, content.columns)], *cells])
        for number, group in enumerate(content.groups):
            for part, text in enumerate(self._group(group)):
                yield f"{number} {part}", text

    def _group(self, group: Group) -> Iterator[str]:
        stated = [each for each in group.statements if each.evidence and not each.inferred]
        if group.title:
            yield self._heading(self._words(group.title))
            yield _items(self._marked(each) for each in group.statements if each.evidence)
            return
        yield " ".join(map(self._sentence, stated))
        for statement in stated:
            for evidence in statement.evidence:
                # A table that only backs a sentence would bury the answer.
                quotes = (q for q in evidence.exhibits if q.kind != "table" or not statement.text)
                yield from (self._exhibit(q, evidence) for q in quotes if q not in self._shown)
                self._shown.update(evidence.exhibits)
        if inferred := [self._sentence(each) for each in group.statements if each.inferred]:
            yield self._aside("tip", self._labels("ask_inference"), [" ".join(inferred)])

    def _caveats(self) -> Iterator[tuple[str, str]]:
        for number, dispute in enumerate(self._content.disputes):
            sides = [self._sentence(each) for each in dispute.statements if each.evidence]
            if len(sides) > 1:
                yield (
                    f"dispute {number}",
                    self._aside("warning", self._labels("page_disagree"), _items(sides).split("\n")),
                )
            else:
                yield f"dispute {number}", "".join(sides)
        if not self._content.statements:
            yield "unknown", self._labels("ask_unknown")
        elif self._content.missing:
            yield "missing", self._aside("question", self._labels("ask_missing"), [self._words(self._content.missing)])

    def _sources(self) -> Iterator[tuple[str, str]]:
        if self._names:
            yield "sources", self._heading(self._labels("page_sources"))
        for source in self._names:
            yield f"source {source}", self._source(source)

    def _source(self, source: str) -> str:
        """A claim's quote is a hover away. A passage has no page, so its quote stands here."""
        retold = (e for each in self._content.statements if each.text for e in each.evidence if e.source == source)
        quotes = dict.fromkeys(quote.text for each in retold if not each.claim for quote in each.quotes)
        lines = [f"- {self._raw(source, self._names[source])} — {markup.code_span(source)}"]
        return "\n".join(lines + [f"    - “{self._words(quote)}”" for quote in quotes])

    def _marked(self, statement: Statement) -> str:
        """For a place where no callout fits."""
        if not statement.evidence:
            return "—"
        return self._sentence(statement) + (f" *({self._labels('ask_inferred')})*" if statement.inferred else "")

    def _sentence(self, statement: Statement) -> str:
        first = statement.evidence[0]
        said = self._words(statement.text or first.statement)
        if not statement.text and said:
            said = said if first.text else f"“{said}”"
            said = f"{self._words(first.speaker)}: {said}" if first.speaker and not first.text else said
        cited = "; ".join(dict.fromkeys(map(self._citation, statement.evidence)))
        if all(each.superseded for each in statement.evidence):
            cited += f"; {self._labels('ask_superseded')}"
        stop = re.search(r"(?<![.\\])[.:。：]$", said)
        return f"{said[: stop.start()]} ({cited}){stop[0]}" if stop else f"{said} ({cited})".lstrip()

    def _name(self, evidence: Evidence) -> str:
        kind, _, at = evidence.locator.partition("=")
        place = self._labels(f"locator_{kind}", at=at) if kind in ("page", "slide") else at
        return ", ".join(filter(None, (self._names[evidence.source], place)))

    def _citation(self, evidence: Evidence) -> str:
        if evidence.claim:
            return markup.link(evidence.page, self._name(evidence), "^" + evidence.ref.partition("/")[2])
        is_pdf_page = evidence.source.lower().endswith(".pdf") and evidence.locator.startswith("page=")
        return self._raw(evidence.source, self._name(evidence), evidence.locator if is_pdf_page else "")

    def _raw(self, source: str, label: str, anchor: str = "") -> str:
        reachable = markup.can_link(source) and not PurePath(source).is_absolute()
        return markup.link(source, label, anchor) if reachable else self._words(label)

    def _words(self, raw: str) -> str:
        return markup.text(raw)

    def _heading(self, title: str) -> str:
        return f"{'#' * self._level} {title}"

    def _aside(self, kind: str, title: str, lines: Sequence[str]) -> str:
        return markup.callout(kind, title, lines)

    def _table(self, rows: Sequence[Sequence[str]]) -> str:
        return markup.table(rows)

    def _exhibit(self, quote: Quote, evidence: Evidence) -> str:
        return exhibits.render(quote, self._context.catalog, evidence.source)


class Slides(Markdown):
    """For Marp, which shows neither wikilinks nor callouts."""

    def _sources(self) -> Iterator[tuple[str, str]]:
        for number, source in enumerate(self._names):
            if number % _SOURCES_A_SLIDE == 0:
                yield f"sources {number}", self._heading(self._labels("page_sources"))
            quotes = (quote.text for each in self._content.evidence if each.source == source for quote in each.quotes)
            # Marp keeps a comment as the presenter's notes.
            said = " ".join(f"“{self._words(quote)}”".replace("--", "–") for quote in dict.fromkeys(quotes))
            yield f"source {source}", f"- {self._words(self._names[source])} — {markup.code_span(source)}"
            yield f"quotes {source}", f"<!-- {said} -->"

    def _citation(self, evidence: Evidence) -> str:
        return self._words(self._name(evidence))

    def _heading(self, title: str) -> str:
        return f"---\n\n## {title}"

    def _aside(self, kind: str, title: str, lines: Sequence[str]) -> str:
        return "\n".join([self._heading(title), "", *lines])


class Terminal(Markdown):
    def _source(self, source: str) -> str:
        return _CONTROL.sub(" ", f"- {self._names[source]}: {source}").replace("\n", " ")

    def text(self) -> str:
        blocks = self.blocks()
        body, sources = blocks[: len(blocks) - len(self._names)], blocks[len(blocks) - len(self._names) :]
        return "\n".join(["\n\n".join(block.text for block in body), *(block.text for block in sources)])

    def _citation(self, evidence: Evidence) -> str:
        return self._words(self._name(evidence))

    def _words(self, raw: str) -> str:
        return " ".join(_CONTROL.sub(" ", raw).split())

    def _heading(self, title: str) -> str:
        return f"{title}:"

    def _aside(self, kind: str, title: str, lines: Sequence[str]) -> str:
        return "\n".join([f"{title}:", *(f"  {line}" for line in lines)])

    def _exhibit(self, quote: Quote, evidence: Evidence) -> str:
        return "\n".join(f"    {line}" for line in _CONTROL.sub(" ", quote.text).split("\n"))


def _items(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
