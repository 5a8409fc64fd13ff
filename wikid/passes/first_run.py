"""Setting a vault up. Beside a wiki that someone else keeps, wikid first tells what it would do, and waits."""

from wikid.actions import init
from wikid.claims import Notice
from wikid.lint.memory import REPORT
from wikid.pages.context import PageContext
from wikid.pages.editor import Editor
from wikid.pages.guest.cited import CitedSources
from wikid.pages.housekeeping import own_path
from wikid.passes import backlog, first_look, moving_in
from wikid.passes.first_look import FirstLook
from wikid.passes.queue import Plan

_FILES_PUT_OFF = "first files put off"


def create_files(editor: Editor) -> None:
    """The settings, schema and folders. They are put off where wikid may have to wait."""
    editor.refresh()
    if backlog.is_first_run(editor) and editor.store.foreign_pages():
        editor.store.db.put(_FILES_PUT_OFF, True)
    else:
        init.create_missing(editor.config)


def look_around(context: PageContext, plan: Plan) -> bool:
    """Beside a kept wiki, note the sources that are to wait for its owner. Says whether there was news.

    Those that are left in the queue have been added since, or asked for.
    """
    look, folders = first_look.recall(context), list(context.config.source_folders)
    if look is None and (plan.compiled or not moving_in.is_kept(context, plan)):
        return False
    known, cited = look or FirstLook([], set(), {}), CitedSources(context)
    # Neither an edit, a new name nor a folder that is named late is a new clip.
    found = [
        each
        for each in plan.entries.values()
        if known.folders != folders
        or each.path in known.paths
        or each.digest[:8] in known.verbs
        or cited.has_read(each)
    ]
    new = (each for each in found if each.digest and each.digest[:8] not in known.verbs)
    verbs = {each.digest[:8]: "adopted" if cited.has(each) else "backlog" for each in new}
    now = FirstLook(folders, known.paths | {each.path for each in found}, known.verbs | verbs)
    if now != look:
        first_look.keep(context, now)
    return now != look


def waits_for_the_owner(context: PageContext, plan: Plan) -> bool:
    """Until they add a source, or have wikid write something."""
    if first_look.recall(context) is None or plan.jobs or plan.in_review:
        return False
    catalog = context.catalog
    notes = (own_path(catalog, "log"), own_path(catalog, "decisions"), REPORT)
    return not any(note and note.generated for note in map(catalog.note, notes))


def begin(editor: Editor, plan: Plan, added: frozenset[str]) -> list[Notice]:
    """`added` are the paths of sources that were asked for."""
    db, labels, was_told = editor.store.db, editor.labels, first_look.recall(editor) is not None
    if db.get(_FILES_PUT_OFF, bool, False):
        init.create_missing(editor.config)
        db.put(_FILES_PUT_OFF, False)
    waiting = backlog.begin(editor, plan, added)
    if was_told or not waiting:
        return []
    return [Notice(labels("notice_backlog"), labels("notice_backlog_body", n=len(waiting)))]
