"""Write a wanted page: compile the sources that name it, make the page, and lead the links to it."""

from collections.abc import Callable
from functools import partial

from msgspec import Struct

from wikid.actions import boxes, mend
from wikid.errors import EditConflictError, WikidError
from wikid.pages.editor import Editor
from wikid.passes.attempts import SourceAttempts
from wikid.passes.queue import Plan

_WAITING = "wanted pages"


class _Wanted(Struct, frozen=True):
    name: str
    target: str  # as links to it have it
    sources: tuple[str, ...]  # paths, to be compiled first


def page_actions(editor: Editor) -> dict[str, Callable[..., object]]:
    """All that a box of the lint report can do to a page."""
    return boxes.page_actions(editor) | {"write": partial(_request, editor)}


def _request(editor: Editor, _path: str, name: str, target: str, *sources: str) -> None:
    if not sources:
        mend.write_wanted(editor, name, target)
        return
    db = editor.store.db
    with db.transaction():
        for path in sources:
            SourceAttempts(db).want(path, focus=name)
        db.put(_WAITING, [*db.get(_WAITING, list[_Wanted], []), _Wanted(name, target, sources)])


def write_next(editor: Editor, plan: Plan) -> bool:
    """One whose sources no longer wait. Says whether there was one."""
    waiting = editor.store.db.get(_WAITING, list[_Wanted], [])
    if not waiting:
        return False
    due = {entry.path for entry in plan.in_state("queued", "review")}
    ready = next((each for each in waiting if due.isdisjoint(each.sources)), None)
    if ready is None:
        return False
    try:
        mend.write_wanted(editor, ready.name, ready.target, ready.sources)
    except EditConflictError:
        raise
    except WikidError as error:
        from wikid.lint.actions import refuse  # the rules are slow to import

        refuse(editor, error)
    editor.store.db.put(_WAITING, [each for each in waiting if each != ready])
    return True
