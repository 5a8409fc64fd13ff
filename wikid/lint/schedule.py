"""When lint is due."""

import time
from datetime import datetime

from wikid.lint import memory
from wikid.pages.context import PageContext
from wikid.pages.managed_note import ManagedNote
from wikid.vault import layout

_TIDIED = "tidied"
_LAST_RUN = "last lint"
_PAGES_CHANGED = "pages changed"


def is_due(context: PageContext) -> bool:
    config, db = context.config, context.store.db
    if config.settings.why_read_only and not config.outbox:
        return False  # a report would have nowhere to go
    last = memory.recall(context)
    if last is None:
        return True
    if not db.get(_LAST_RUN, float, 0):
        db.put(_LAST_RUN, time.time())  # the state is new, the report is not: the schedule counts from now
    settings = config.settings.lint
    return (
        settings.next_run(datetime.fromtimestamp(db.get(_LAST_RUN, float, 0))) <= datetime.now()
        or 0 < settings.after_changes <= db.get(_PAGES_CHANGED, int, 0)
        or (not last.pages and bool(context.store.listed()))
    )


def note_run(context: PageContext) -> None:
    with context.store.db.transaction():
        context.store.db.put(_LAST_RUN, time.time())
        context.store.db.put(_PAGES_CHANGED, 0)


def note_tidying(context: PageContext) -> None:
    context.store.db.put(_TIDIED, True)


def was_tidied(context: PageContext) -> bool:
    """Whether the report or a map has ever lost something for its being gone."""
    return context.store.db.get(_TIDIED, bool, False)


def forget_changes(context: PageContext) -> None:
    context.store.db.put(_PAGES_CHANGED, 0)


def shows_what_is_gone(context: PageContext) -> bool:
    catalog, store = context.catalog, context.store
    for path in (memory.REPORT, *catalog.paths(layout.MAPS)):
        ledger, note = context.ledger(path), catalog.note(path)
        if ledger is None or note is None:
            continue
        if any(not store.claim(action[1]) for action in ledger.actions.values() if action[0] == "settle"):
            return True
        dead = (link.target for link in note.links if not catalog.resolver.candidates(link.target, path))
        # A link that a person wrote there is theirs to mend.
        if (targets := list(dead)) and any(
            f"[[{target}" in piece for piece in ManagedNote(catalog.read(path)).generated for target in targets
        ):
            return True
    return False
