"""A page's properties as the schema wants them. Code makes each one: the model only chooses, or gives plain words."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import date
from typing import get_args

from wikid.knowledge.store import Source
from wikid.pages import properties
from wikid.pages.context import PageContext
from wikid.pages.managed_note import ManagedNote
from wikid.pages.properties import Value
from wikid.schema.reading import is_a_tag
from wikid.schema.rules import Asked, Fact, Property, Rules, TypeRules
from wikid.text import header
from wikid.vault import markup

TAGS = "tags"
_INHERITED_TAGS = 3
Filled = Mapping[str, Value]  # what the model said of a page


def asked(rules: Rules, kind: TypeRules) -> list[Property]:
    own = [each for each in rules.properties_of(kind) if each.value in get_args(Asked)]
    return [*own, Property(TAGS, "list")] if rules.tags else own


def without_words(rules: Rules, kind: TypeRules) -> Filled:
    """For a page that lost prose. A choice is the schema's word, but free words may echo what was withdrawn."""
    free = (each for each in asked(rules, kind) if each.value != "choice")
    return {each.name: () for each in free if each.name != TAGS or rules.tags.is_open}


def filled_in(managed: ManagedNote, rules: Rules, kind: TypeRules) -> Filled:
    """As an earlier version of the page had them."""
    given = managed.ledger.properties if managed.ledger else {}
    found: dict[str, Value] = {}
    for each in asked(rules, kind):
        ours = properties.as_given(header.strings(managed.properties.get(each.name)), given.get(each.name, ()))
        found[each.name] = ours if each.value == "list" else "".join(ours)
    return found


def tags_of(context: PageContext, sources: Iterable[Source]) -> Filled:
    """For a page that is drawn from these sources: the schema's tags that most of their pages have."""
    if not (tags := context.rules.tags):
        return {}
    notes = filter(None, (context.catalog.note(page) for page in sorted(set(map(context.page_of, sources)))))
    found = (tag.removeprefix("#") for note in notes for tag in header.strings(note.properties.get(TAGS)))
    counts = Counter(tag for tag in found if tag in tags.known or (tags.is_open and is_a_tag(tag)))
    return {TAGS: [tag for tag, _ in counts.most_common(_INHERITED_TAGS)]}


def beside(own: Mapping[str, Value], rules: Rules, kind: TypeRules) -> dict[str, Value]:
    """wikid's optional properties give way to a schema that has a set of its own, or the header would fill a screen."""
    named = {each.name for each in (*rules.properties_of(kind), *asked(rules, kind))}
    is_a_set = bool(rules.properties_of(kind))
    return {name: () if is_a_set and name != TAGS else value for name, value in own.items() if name not in named}


def wanted(
    rules: Rules, kind: TypeRules, managed: ManagedNote, facts: Mapping[Fact, Value], filled: Filled
) -> dict[str, Value]:
    """One that the model fills in is left as it is, unless it is in `filled`."""
    found: dict[str, Value] = {}
    for each in rules.properties_of(kind):
        if each.value == "fixed":
            found[each.name] = _typed(each.options[0])
        elif each.value == "created":
            found[each.name] = header.string(managed.properties.get("created")) or date.today().isoformat()
        elif each.value == "updated":
            found[each.name] = properties.Updated(date.today().isoformat())
        elif each.value in facts:
            found[each.name] = facts[each.value]  # type: ignore[index]
    choices = {each.name for each in rules.properties_of(kind) if each.value == "choice"}
    return found | {name: _typed(str(value)) if name in choices else value for name, value in filled.items()}


def _typed(text: str) -> Value:
    """So that Obsidian shows a box or a number, and Dataview can compare it."""
    if text in ("true", "false"):
        return text == "true"
    return (
        int(text) if text.isascii() and text.isdigit() and text == str(int(text[:15])) else markup.property_text(text)
    )
