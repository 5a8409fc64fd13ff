"""What the owner keeps already, and which of it they have let wikid write in."""

from contextlib import suppress
from typing import Literal, get_args

from wikid.claims import Decision
from wikid.pages.context import PageContext
from wikid.text.words import fold
from wikid.vault import layout, links
from wikid.vault.catalog import Catalog, legible
from wikid.vault.writer import may_write

OwnNote = Literal["index", "log", "overview"]
_PASSAGES = Decision("adopt", ("pages",))


def their_note(catalog: Catalog, name: OwnNote) -> str | None:
    """In wiki/ or at the top of the vault, however it is capitalised."""
    places = [f"{layout.WIKI}/{name}.md", f"{name}.md"]
    found = {fold(path): path for path in catalog.resolver.named(name)}
    notes = (catalog.note(found[place]) for place in places if place in found)
    return next((note.path for note in notes if note and not note.generated), None)


def keeps_own_notes(catalog: Catalog) -> bool:
    return bool(their_note(catalog, "index") or their_note(catalog, "overview"))


def asked_for(context: PageContext) -> list[Decision]:
    """A decision for each part of moving in, so that any can be taken back."""
    wanted, places = [_PASSAGES], context.rules.places
    for name in get_args(OwnNote):
        note = context.catalog.note(places.get(name, ""))
        path = note.path if note and not note.generated else their_note(context.catalog, name)
        # A ledger is read only in wiki/, and an overview's passages need one.
        if path and (name != "overview" or layout.is_synthesis(path)) and can_add_to(context, path):
            wanted.append(Decision("adopt", (name, path)))
    return wanted


def is_given(context: PageContext) -> bool:
    """To any part of it."""
    return any(each.about for each in context.store.decided("adopt"))


def allows_passages(context: PageContext) -> bool:
    return any(each.about == _PASSAGES.about for each in context.store.decided("adopt"))


def allows_appending(context: PageContext) -> bool:
    """An earlier release asked only to append, and did not say that a page would be sent to the model."""
    return any(not each.about for each in context.store.decided("adopt"))


def named(context: PageContext, name: OwnNote) -> list[str]:
    """The owner's notes that wikid has been asked to keep as such, there or not."""
    return [each.about[1] for each in context.store.decided("adopt") if each.about[1:] and each.about[0] == name]


def missing(context: PageContext) -> list[str]:
    """They may return, so no note of wikid's takes their place."""
    return [path for name in get_args(OwnNote) if not kept(context, name) for path in named(context, name)]


def kept(context: PageContext, name: OwnNote) -> str | None:
    """The owner's note that wikid has been asked to keep, if it is there."""
    return next((path for path in named(context, name) if context.catalog.note(path)), None)


def can_add_to(context: PageContext, path: str) -> bool:
    """Not if it instructs an agent, holds a plugin's data, is not UTF-8, or ends in code that was never closed."""
    note, text = context.catalog.note(path), None
    with suppress(OSError):
        text = context.catalog.read(path)
    if note is None or text is None or layout.may_instruct_agents(path) or not may_write(context.config, path):
        return False
    is_a_plugins = any(name.endswith("-plugin") for name in note.properties)
    is_text = legible(text) == text and "\0" not in text
    return is_text and not is_a_plugins and links.masked(text + "\n\n.").endswith(".")
