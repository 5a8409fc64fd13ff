"""Whether the whole vault was put back or forward, by git or from a backup. What went with that was not deleted."""

from msgspec import Struct

from wikid.lint import schedule
from wikid.pages.editor import Editor
from wikid.pages.housekeeping import own_path
from wikid.pages.log import count_entries
from wikid.vault.git import Repository

_KEY = "timeline"


class _Moment(Struct, frozen=True):
    log: str = ""  # its digest
    entries: int = 0  # in the log, which only ever grows
    git_position: int = -1
    follows_a_jump: bool = False


def follow(editor: Editor) -> bool:
    """Refresh the notes, and say whether the vault has jumped since the last look."""
    db, repository = editor.store.db, Repository.around(editor.config.root)
    editor.refresh()
    last = db.get(_KEY, _Moment, _Moment())
    path = own_path(editor.catalog, "log")
    log, position = editor.catalog.digest(path) or "", repository.position if repository else -1
    if (log, position) == (last.log, last.git_position):
        return False
    entries = count_entries(editor.catalog.read(path) or "")
    has_jumped = (bool(log) and entries < last.entries) or (
        repository is not None and last.git_position >= 0 and repository.has_jumped_since(last.git_position)
    )
    with db.transaction():
        if has_jumped:
            editor.refresh()  # git may have been half way at the first look
            editor.store.stale.clear_vanished()
            schedule.forget_changes(editor)
        db.put(_KEY, _Moment(log, entries, position, has_jumped or (last.follows_a_jump and log == last.log)))
    return has_jumped


def is_untouched_since_a_jump(editor: Editor) -> bool:
    """Then a write that only brings figures up to date would stand in the way of the next checkout."""
    return editor.store.db.get(_KEY, _Moment, _Moment()).follows_a_jump
