"""What the model made of the schema, written into the distilled note around a person's corrections."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from wikid.llm.prompts import schema as prompts
from wikid.pages import schema_note, schema_place
from wikid.pages.context import PageContext
from wikid.pages.ledger import Ledger, key_of
from wikid.pages.managed_note import Block, ManagedNote
from wikid.schema import files, reading
from wikid.schema.rules import RECORDS
from wikid.text.words import fold, shorten
from wikid.vault import layout, markup
from wikid.vault.writer import Operation

_Named = TypeVar("_Named", prompts.Property, prompts.Tag)


class SchemaLine(NamedTuple):
    path: str
    text: str
    is_heading: bool = False
    is_settled: bool = False  # a person has changed or removed the guidance that it gave


class Part(NamedTuple):
    """A long schema, or a small context, takes several replies."""

    lines: Sequence[SchemaLine]
    reply: prompts.Distilled

    def line(self, number: int) -> SchemaLine | None:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else None


class DistilledNote:
    """An item's key is what it is about, never its wording. So one that a person changed or removed stays theirs."""

    def __init__(self, context: PageContext, notes: dict[str, list[str]]) -> None:
        self._context = context
        self._labels = context.labels
        self._notes = notes
        self._place = place = schema_place.of(context.catalog)
        managed = ManagedNote(place.text, context.ledger(place.path))
        self._dropped = managed.dropped
        self._standing = {mark.key for _, mark in managed.pieces if mark}
        self.lines = [
            SchemaLine(path, text, is_heading, key_of(f"guidance {text}") in self._dropped)
            for path, texts in notes.items()
            for text, is_heading in zip(texts, files.headings_in(texts), strict=False)
        ]
        self._words = _bare(" ".join([*notes, *(line.text for line in self.lines)]))

    def write(self, op: Operation, parts: Sequence[Part]) -> None:
        """One that is missing is written again from its last text, at the usual path."""
        path = self._place.path if self._place.is_there else layout.DISTILLED
        text = op.read(path) if self._place.is_there else self._place.text
        managed = ManagedNote(text, self._context.ledger(path))
        root = self._context.config.root
        # A missing note is watched for. A hidden one is there already, and will never be read.
        watched = {name: lines for name, lines in self._notes.items() if lines or not files.lines_of(root, name)}
        rows = schema_note.rows_for({name: files.version_of(lines) for name, lines in watched.items()})
        op.write(path, managed.rewrite(Ledger(kind="note", rows=rows), list(self._blocks(parts))), outside_wiki=True)

    def _blocks(self, parts: Sequence[Part]) -> Iterator[Block]:
        labels, replies = self._labels, [part.reply for part in parts]
        read = ", ".join(markup.link(path, path) for path, lines in self._notes.items() if lines)
        yield Block("intro", markup.callout("info", labels("schema_intro_title"), [labels("schema_intro", notes=read)]))
        yield from self._under("cannot", [*self._missing(), *self._rules("cannot", parts)])
        yield from self._under("guidance", self._rules("guidance", parts))
        yield from self._under("general", _general(replies))
        yield from self._under("tags", self._tags(replies))
        common = [each for reply in replies for each in reply.properties]
        yield from self._under("every_page", self._properties("", common))
        for kind in _merged(kind for reply in replies for kind in reply.types):
            if kind.holds in RECORDS or self._is_said(kind.name) or self._is_said(_last_part(kind.folder)):
                yield from self._type(kind)
        yield from self._under("unused", self._unused(parts))

    def _is_said(self, words: str) -> bool:
        """A small model makes up types, headings and tags."""
        return bool(_bare(words)) and _bare(words) in self._words

    def _under(self, name: str, blocks: Iterable[Block], page_type: str = "") -> list[Block]:
        title = f"{'###' if page_type else '##'} {self._labels(f'schema_{name}')}"
        return self._headed(Block(f"#{name} {fold(page_type)}", title), list(blocks))

    def _headed(self, heading: Block, blocks: list[Block]) -> list[Block]:
        if key_of(heading.key) in self._dropped:
            # A new item would be read as belonging to the heading above.
            blocks = [block for block in blocks if key_of(block.key) in self._standing]
        # The heading stays while a person's removal under it does, since their own version may be there.
        return [heading, *blocks] if blocks or key_of(heading.key) in self._standing else []

    def _missing(self) -> Iterator[Block]:
        for path in (path for path, lines in self._notes.items() if not lines):
            yield Block(f"missing {path}", "- " + self._labels("schema_missing", note=markup.code_span(path)))

    def _rules(self, name: str, parts: Sequence[Part]) -> Iterator[Block]:
        by_line: dict[str, list[str]] = {}
        for part in parts:
            for rule in getattr(part.reply, name):
                if line := part.line(rule.line):
                    by_line.setdefault(line.text, []).append(rule.text or line.text.removeprefix("- "))
        for text, rules in by_line.items():
            yield Block(f"{name} {text}", "- " + markup.text(" ".join(dict.fromkeys(rules))))

    def _tags(self, replies: Sequence[prompts.Distilled]) -> Iterator[Block]:
        if advice := " ".join(dict.fromkeys(reply.tag_advice for reply in replies)).strip():
            yield Block("tag advice", markup.text(advice))
        tags = (replace(tag, name=tag.name.strip().removeprefix("#")) for reply in replies for tag in reply.tags)
        for tag in _first_of_each(tags):
            if self._is_said(tag.name) and reading.is_a_tag(tag.name):
                yield _item(f"tag {tag.name}", tag.name, "", tag.meaning)
        if any(reply.other_tags for reply in replies):
            yield _item("any tag", reading.ANY_TAG, "", self._labels("schema_any_tag"))

    def _properties(self, page_type: str, properties: Iterable[prompts.Property]) -> Iterator[Block]:
        for each in _first_of_each(properties):
            value = " | ".join(each.options[: 1 if each.value == "fixed" else None])
            if each.value not in ("choice", "fixed") or not value:
                value = f"{{{{{'text' if each.value == 'choice' else each.value}}}}}"
            if self._is_said(each.name) and fold(each.name) not in reading.OWN_PROPERTIES and value != "{{fixed}}":
                yield _item(f"property {page_type} {each.name}", each.name, value, each.meaning)

    def _type(self, kind: prompts.PageType) -> list[Block]:
        name = kind.name
        blocks = [_item(f"folder {name}", "folder", kind.folder.rstrip("/"))] if kind.folder else []
        blocks.append(_item(f"holds {name}", "holds", kind.holds, kind.description))
        blocks += self._under("properties", self._properties(name, kind.properties), name)
        if kind.holds not in ("answer", "comparison"):  # which are laid out to suit their question
            blocks += self._under("sections", self._sections(kind), name)
        title = f"## {self._labels('schema_type')}: {markup.code_span(name)}"
        return self._headed(Block(f"#type {fold(name)}", title), blocks)

    def _sections(self, kind: prompts.PageType) -> Iterator[Block]:
        for title, each in {each.heading.strip("#* "): each for each in kind.sections}.items():
            what = markup.text(each.instruction) if each.kind == "prose" else f"`{{{{{each.kind}}}}}`"
            if self._is_said(title):
                line = f"- **{markup.text(title)}**" + (f": {what}" if what else "")
                yield Block(fold(f"section {kind.name} {title}"), line)

    def _unused(self, parts: Sequence[Part]) -> Iterator[Block]:
        """The headings under which the model found nothing, so that no part is left out unseen."""
        used = {line for line in self.lines if line.is_settled}
        for part in parts:
            reply = part.reply
            numbers = [*reply.layout_lines, *(rule.line for rule in (*reply.guidance, *reply.cannot))]
            used.update(filter(None, map(part.line, numbers)))
        used_notes = {line.path for line in used}
        sections: list[list[SchemaLine]] = []
        for line in self.lines:
            if line.is_heading or not sections or line.path != sections[-1][0].path:
                sections.append([])
            sections[-1].append(line)
        for path, lines in self._notes.items():
            unused = [each[0] for each in sections if each[0].path == path and each[1:] and used.isdisjoint(each)]
            titles = [markup.text(shorten(line.text.lstrip("# "), 60)) for line in unused if line.is_heading]
            # A template's headings are those of pages, and not parts of the schema.
            is_template = lines[:1] == ["---"]
            if lines and (path not in used_notes or (titles and not is_template)):
                listed = f": {' · '.join(titles)}" if path in used_notes else ""
                yield Block(f"unused {path}", f"- {markup.link(path, path)}{listed}")


def _last_part(folder: str) -> str:
    return folder.rstrip("/").rpartition("/")[2]


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


def _item(key: str, name: str, value: str, remark: str = "") -> Block:
    rest = " — ".join(filter(None, (markup.code_span(value), markup.text(remark))))
    return Block(fold(key), f"- {markup.code_span(name)}" + (f": {rest}" if rest else ""))


def _general(replies: Sequence[prompts.Distilled]) -> Iterator[Block]:
    for name in (*reading.PLACES, "language"):
        if value := next(filter(None, (getattr(reply, name) for reply in replies)), ""):
            yield _item(f"general {name}", name, value)
    yield _item("general file names", "file names", "slug" if any(reply.slugs for reply in replies) else "title")


def _first_of_each(items: Iterable[_Named]) -> list[_Named]:
    found: dict[str, _Named] = {}
    for item in items:
        found.setdefault(fold(item.name), item)
    return list(found.values())


def _merged(types: Iterable[prompts.PageType]) -> list[prompts.PageType]:
    """One part may give a type's folder, and another its template."""
    found: dict[str, prompts.PageType] = {}
    for kind in types:
        # A schema may describe a kind of page and give it no name.
        name = kind.name.strip() or (kind.holds if kind.holds in RECORDS else _last_part(kind.folder))
        known = found.setdefault(fold(name), prompts.PageType(name, holds=kind.holds))
        known.folder, known.description = known.folder or kind.folder, known.description or kind.description
        known.properties = [*known.properties, *kind.properties]
        known.sections = [*known.sections, *kind.sections]
    return list(found.values())
