"""The source or page that a user means by a name or a path."""

import difflib
import os
from collections.abc import Iterable
from pathlib import Path

from wikid.claims import Subject
from wikid.errors import WikidError
from wikid.knowledge.store import StoredClaim
from wikid.pages.context import PageContext
from wikid.pages.registry import KINDS
from wikid.text.words import fold
from wikid.vault.resolver import link_name
from wikid.walk import within

_SUGGESTIONS = 3


def _spellings(context: PageContext, name: str | Path) -> list[str]:
    """As typed, and as a path from the working folder."""
    typed = str(name).removeprefix("[[").removesuffix("]]")
    file = Path(os.path.normpath(Path(typed).expanduser().absolute()))
    return [context.config.name_of(file.parent.resolve() / file.name), Path(typed).as_posix()]


def _unknown(what: str, name: str | Path, known: Iterable[str]) -> WikidError:
    by_name = {link_name(path): path for path in known}
    typed = link_name(str(name))
    # A clip's name is a whole headline, of which people type a word or two.
    holding = sorted((each for each in by_name if typed and typed in each), key=len)[:_SUGGESTIONS]
    near = " or ".join(by_name[each] for each in holding or difflib.get_close_matches(typed, by_name, 1))
    listing = "`wikid status`" if what == "source" else "wiki/index.md"
    return WikidError(f"No {what} is called “{name}”", f"Did you mean {near}?" if near else f"See {listing}.")


def sources(context: PageContext, known: Iterable[str], name: str | Path) -> list[str]:
    """A file, every file in a folder, or the source of a source page."""
    paths = sorted(known)
    for spelling in _spellings(context, name):
        if found := [path for path in paths if within(fold(path), fold(spelling), fold(spelling) + ".md")]:
            return [spelling] if spelling in found else found
        if source := context.store.source_on(context.catalog.resolver.resolve(spelling, "") or ""):
            return [source.origin.path]
    found = [path for path in paths if link_name(str(name)) in (link_name(path), fold(Path(path).stem))]
    if len(found) > 1:
        raise WikidError(f"Several sources are called “{name}”: {', '.join(found)}", "Give the whole path.")
    if not found:
        raise _unknown("source", name, paths)
    return found


def page(context: PageContext, name: str | Path) -> str:
    """By path, title or alias."""
    catalog, spellings = context.catalog, _spellings(context, name)
    found = (
        next((path for each in spellings for path in (each, each + ".md") if path in catalog), None)
        or context.store.resolve(Subject(spellings[1]), ())
        or catalog.resolver.resolve(spellings[1], "")
    )
    if found is None:
        raise _unknown("page", name, catalog.paths("wiki"))
    return found


def claims(context: PageContext, name: str | Path | None) -> list[StoredClaim]:
    """All of them, those of a source, those about a subject, or those that any other page of wikid's cites."""
    store = context.store
    if name is None:
        return sorted(store.all_claims(), key=lambda cited: cited.source.origin.path)
    by_path = {path: source for source in store.sources() for path in (source.page, source.origin.path)}
    path = str(name) if str(name) in by_path else page(context, name)
    if source := by_path.get(path) or store.source_on(path):
        return store.claims_from(source.id)
    ledger = context.ledger(path)
    if ledger and ledger.kind in KINDS and ledger.kind != "subject":
        return list(filter(None, map(store.claim, sorted(KINDS[ledger.kind].depends_on(ledger)))))
    return store.claims_about(path)
