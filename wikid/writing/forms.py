"""The properties and tags that only a reader of the page can give. The model chooses, and code makes them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from wikid.errors import ReplyError, TooLongError
from wikid.llm.client import Model
from wikid.llm.prompts import schema as prompts
from wikid.pages import schema_properties
from wikid.pages.context import PageContext
from wikid.pages.managed_note import ManagedNote
from wikid.pages.properties import Value
from wikid.pages.prose import Prose, ProseBlock
from wikid.pages.schema_properties import TAGS
from wikid.schema import reading
from wikid.schema.rules import Property, Tags, TypeRules
from wikid.text import header
from wikid.text.words import fold, shorten
from wikid.vault import layout, markup

_MAX_ITEMS, _MAX_CHARACTERS, _MAX_NEARBY = 8, 300, 20
_FIGURE = re.compile(r"\d+")


@dataclass
class Form:
    """For one page. It is filled in once the page is written, and before it is published."""

    title: str
    properties: list[Property]
    tags: Tags
    present: header.Properties
    nearby: list[str]  # the tags of related pages, so that no synonym of theirs is coined
    filled: dict[str, Value] = field(default_factory=dict)

    @classmethod
    def of(
        cls, context: PageContext, title: str, kind: TypeRules, managed: ManagedNote, related: Iterable[str]
    ) -> "Form | None":
        rules = context.rules
        if not (asked := schema_properties.asked(rules, kind)):
            return None
        pages = filter(layout.is_page, related) if rules.tags.is_open else ()
        notes = filter(None, map(context.catalog.note, pages))
        used = Counter(tag for note in notes for tag in header.strings(note.properties.get(TAGS)))
        return cls(title, asked, rules.tags, managed.properties, [tag for tag, _ in used.most_common(_MAX_NEARBY)])

    def questions(self) -> Iterator[str]:
        for each in self.properties:
            shape = f"a choice of {' | '.join(each.options)}" if each.options else f"a {each.value}"
            present = header.string(self.present.get(each.name))
            yield " ".join(
                filter(None, (f"- {each.name} ({shape})", each.meaning, present and f"At present: {present}"))
            )

        if self.nearby:
            yield f"Related pages have the tags: {', '.join(self.nearby)}"

    def take(self, said: Sequence[prompts.Filled], page: str) -> None:
        """A property that the model could not give stays as it is."""
        values = {fold(each.name): [" ".join(text.split()) for text in each.values] for each in said}
        for each in self.properties:
            sound = filter(None, (self._vetted(each, text, page) for text in values.get(fold(each.name), ())))
            if kept := list(dict.fromkeys(sound))[:_MAX_ITEMS]:
                self.filled[each.name] = kept if each.value == "list" else kept[0]

    def _vetted(self, wanted: Property, text: str, page: str) -> str:
        if wanted.name == TAGS:
            tag = fold(text.removeprefix("#")).replace(" ", "-")
            known = next((name for name in self.tags.known if fold(name) == tag), "")
            return known or (tag if self.tags.is_open and reading.is_a_tag(tag) else "")
        if wanted.value == "choice":
            return next((option for option in wanted.options if fold(option) == fold(text)), "")
        if wanted.value == "date":
            return text if re.fullmatch(r"\d{4}(-\d\d){0,2}", text) and text[:4] in page else ""
        is_on_the_page = set(_FIGURE.findall(text)) <= set(_FIGURE.findall(page))
        is_on_the_page &= all(address in page for address in markup.addresses(text))
        return markup.property_text(shorten(text, _MAX_CHARACTERS)) if is_on_the_page else ""


def fill(model: Model, pages: Sequence[tuple[Form, Prose]]) -> str:
    """Returns what kept the model from it, if anything did. The pages are worth having without."""
    if not (pages := [(form, prose) for form, prose in pages if prose]):
        return ""
    texts = ["\n".join([form.title, *map(_plainly, prose)]) for form, prose in pages]
    shown = list(_tags(pages[0][0].tags))
    for number, ((form, _), text) in enumerate(zip(pages, texts, strict=True), 1):
        shown += [f"# Page {number}", text, "Properties:", *form.questions()]
    try:
        reply = model.ask("compose", prompts.FILL, "\n".join(shown), prompts.FilledPages, purpose="fill")
    except ReplyError as error:
        if len(pages) == 1 or not isinstance(error, TooLongError):
            return error.cause
        return max(fill(model, pages[: len(pages) // 2]), fill(model, pages[len(pages) // 2 :]))
    for each in reply.pages:
        if 0 < each.page <= len(pages):
            pages[each.page - 1][0].take(each.properties, texts[each.page - 1])
    return ""


def _plainly(block: ProseBlock) -> str:
    return f"## {block.text}" if block.is_heading else block.text


def _tags(tags: Tags) -> Iterator[str]:
    if tags:
        yield "# Tags"
        yield f"{tags.advice} {'Others may be coined.' if tags.is_open else 'There are no others.'}".strip()
        yield from (f"- {name}: {meaning}".removesuffix(": ") for name, meaning in tags.known.items())
