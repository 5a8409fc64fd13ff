"""A page's properties as the schema wants them. Code makes each one: the model only chooses, or gives plain words."""

from collections.abc import Mapping
from datetime import date
from typing import get_args

from wikid.pages import properties
from wikid.pages.managed_note import ManagedNote
from wikid.pages.properties import Value
from wikid.schema.rules import Asked, Fact, Property, Rules, TypeRules
from wikid.text import header
from wikid.vault import markup

TAGS = "tags"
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
