"""A gentle first run: a vault that is full already is indexed, and compiled only when the user asks."""

from collections.abc import Collection
from datetime import date

from wikid.claims import EXTRACTIVE, Decision, Detail
from wikid.pages import decisions, log
from wikid.pages.context import PageContext
from wikid.pages.editor import Editor
from wikid.pages.guest.cited import CitedSources
from wikid.pages.housekeeping import own_path
from wikid.passes import first_look, vouchers
from wikid.passes.attempts import SourceAttempts
from wikid.passes.queue import Plan
from wikid.sources.cache import Entry
from wikid.vault.writer import Operation
from wikid.writing.schema import Schema

FEW = 20
_NEWEST = 5
_LOOKED_AT = "uncited sources"


def is_first_run(context: PageContext) -> bool:
    """A question that is answered before it leaves a log, and no decisions."""
    catalog, store = context.catalog, context.store
    if own_path(catalog, "log") not in catalog or first_look.recall(context):
        return True
    return own_path(catalog, "decisions") not in catalog and not (store.decisions or store.count_sources())


def begin(editor: Editor, plan: Plan, added: frozenset[str] = frozenset()) -> list[Entry]:
    """Start the wiki's own notes, and return the sources that were left to wait. `added` ones never are."""
    is_eager, cited = editor.config.settings.compile == "eager", list[Entry]()
    if look := first_look.recall(editor):
        found = [each for each in plan.entries.values() if each.digest[:8] in look.verbs]
        unread = [each for each in plan.unread if each.path in look.paths]
        cited = list(filter(CitedSources(editor).has, [*found, *unread]))
        waiting = list({*plan.in_state("indexed"), *unread} - set(cited)) if is_eager else []
    else:
        fresh = [job.entry for job in plan.jobs if job.source is None and job.entry.path not in added]
        fresh += (each for each in plan.unread if is_eager and each.path not in added)
        if is_eager and own_path(editor.catalog, "decisions") not in editor.catalog:
            # The vault was put back to before wikid, and only the state folder still has these waiting.
            fresh += plan.in_state("indexed")
        waiting = _all_but_the_newest(fresh) if len(plan.entries) > FEW and not plan.compiled else []
    with editor.change("init") as op:
        for name, blank in (("log", log.blank(editor)), ("decisions", decisions.blank(editor.labels))):
            path = own_path(editor.catalog, name)
            op.write(path, op.read(path) or blank)
        _leave(editor, op, "backlog", waiting)
        _leave(editor, op, "adopted", cited)
    first_look.keep(editor, None)
    _note_looked_at(editor, plan, cited)
    return waiting


def _all_but_the_newest(entries: Collection[Entry]) -> list[Entry]:
    """A few pages show what wikid makes."""
    return sorted(entries, key=lambda each: (each.created[:10] or _day(each), each.modified, each.path))[:-_NEWEST]


def leave_cited(editor: Editor, plan: Plan) -> bool:
    """Keep from the queue what the owner's pages have come to cite, and say whether there was any."""
    db = editor.store.db
    attempts, looked_at = SourceAttempts(db), db.get(_LOOKED_AT, set[str], set())
    fresh = [job.entry for job in plan.jobs if job.source is None and not job.proposal]
    new = [each for each in fresh if each.digest not in looked_at and not attempts.get(each.path, each.digest).wanted]
    if not new:
        return False
    if known := list(filter(CitedSources(editor, new).has_read, new)):
        with editor.change("init") as op:
            _leave(editor, op, "adopted", known)
    _note_looked_at(editor, plan, fresh)
    return bool(known)


def _note_looked_at(context: PageContext, plan: Plan, entries: Collection[Entry]) -> None:
    """Each is looked at once, so removing its line from the decisions has it compiled."""
    waiting = (entry for entry in plan.entries.values() if entry.path not in plan.compiled)
    before = context.store.db.get(_LOOKED_AT, set[str], set()) | {entry.digest for entry in entries}
    context.store.db.put(_LOOKED_AT, sorted(before.intersection(entry.digest for entry in waiting)))


def _leave(editor: Editor, op: Operation, verb: str, entries: Collection[Entry]) -> None:
    if entries:
        digests = tuple(sorted({(entry.digest or entry.file)[:8] for entry in entries}))
        detail = Detail(digests, files=vouchers.files_of(digests, entries))
        editor.decide(op, Decision(verb, (), detail), editor.labels(f"decision_{verb}", n=len(entries)))


def _day(entry: Entry) -> str:
    return date.fromtimestamp(entry.modified).isoformat()


def on_offer(context: PageContext, plan: Plan) -> dict[str, list[Entry]]:
    """The sources that each box in the status would compile."""
    verbs, indexed = first_look.left_waiting(context), plan.in_state("indexed")
    return {
        "compile": [entry for entry in indexed if verbs.get(entry.digest[:8]) != "adopted"],
        "compile_cited": [entry for entry in indexed if verbs.get(entry.digest[:8]) == "adopted"],
        "reread": plan.reread,
        "recompile": outdated(context, plan),
    }


def outdated(context: PageContext, plan: Plan) -> list[Entry]:
    """Sources that were compiled with another model, schema or language."""
    recipe = Schema.read(context).recipe
    has_model = context.config.settings.model is not None
    return [
        plan.entries[path]
        for path, source in plan.compiled.items()
        if source.origin.recipe != recipe
        and plan.statuses[path].state == "compiled"
        and (has_model or source.origin.compiler == EXTRACTIVE)
    ]
