"""A gentle first run: a vault that is full already is indexed, and compiled only when the user asks."""

from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from wikid.claims import EXTRACTIVE, Decision, Detail
from wikid.pages import decisions, log
from wikid.pages.context import PageContext
from wikid.pages.editor import Editor
from wikid.pages.guest.cited import CitedSources, cited_before
from wikid.pages.housekeeping import own_path
from wikid.passes.attempts import SourceAttempts
from wikid.passes.queue import Plan
from wikid.sources.cache import Entry
from wikid.vault.writer import Operation
from wikid.writing.schema import Schema

_FEW = 20
_NEWEST = 5
_LOOKED_AT = "uncited sources"


def is_first_run(context: PageContext) -> bool:
    return own_path(context.catalog, "log") not in context.catalog


class FirstRun(NamedTuple):
    """What becomes of the sources that are there before wikid."""

    compiled: list[Entry]
    waiting: list[Entry]
    cited: list[Entry]


def first_run(cited: CitedSources, entries: Collection[Entry], *, is_full: bool) -> FirstRun:
    known = [each for each in entries if cited.has_file(each) or cited.has_address(each) or cited.summary_of(each)]
    rest = sorted(
        set(entries) - set(known), key=lambda entry: (entry.created[:10] or _day(entry), entry.modified, entry.path)
    )
    # A few pages show what wikid makes, unless the owner has a wiki of these sources already.
    cut = 0 if not is_full else len(rest) if known else max(0, len(rest) - _NEWEST)
    return FirstRun(rest[cut:], rest[:cut], known)


def is_full(plan: Plan) -> bool:
    return len(plan.entries) > _FEW and not plan.compiled


def begin(editor: Editor, plan: Plan, added: frozenset[str] = frozenset()) -> list[Entry]:
    """Start the wiki's own notes, and return the sources that were left to wait. `added` ones never are."""
    fresh = [job.entry for job in plan.jobs if job.source is None and job.entry.path not in added]
    indexed, cited = plan.in_state("indexed"), CitedSources(editor)
    if editor.config.settings.compile == "eager" and own_path(editor.catalog, "decisions") not in editor.catalog:
        # The vault was put back to before wikid, and only the state folder still has these waiting.
        fresh, indexed = [*fresh, *indexed], []
    sorted_out = first_run(cited, fresh, is_full=is_full(plan))
    lazy = first_run(cited, indexed, is_full=True)
    with editor.change("init") as op:
        op.write(own_path(editor.catalog, "log"), log.blank(editor))
        path = own_path(editor.catalog, "decisions")
        op.write(path, op.read(path) or decisions.blank(editor.labels))
        _leave(editor, op, "backlog", sorted_out.waiting)
        _leave(editor, op, "adopted", [*sorted_out.cited, *lazy.cited])
    _note_looked_at(editor, plan)
    return sorted_out.waiting


def leave_cited(editor: Editor, plan: Plan) -> bool:
    """Keep from the queue what the owner's pages have come to cite, and say whether there was any.

    An address alone does not count: clipping what a page only links to is asking to have it read.
    """
    db = editor.store.db
    attempts, looked_at = SourceAttempts(db), db.get(_LOOKED_AT, set[str], set())
    fresh = [job.entry for job in plan.jobs if job.source is None and not job.proposal]
    new = [each for each in fresh if each.digest not in looked_at and not attempts.get(each.path, each.digest).wanted]
    if not new:
        return False
    cited = CitedSources(editor)
    if known := [each for each in new if cited.has_file(each) or cited.summary_of(each)]:
        with editor.change("init") as op:
            _leave(editor, op, "adopted", known)
    _note_looked_at(editor, plan)
    return bool(known)


def _note_looked_at(context: PageContext, plan: Plan) -> None:
    """Each is looked at once, so removing its line from the decisions has it compiled."""
    waiting = (entry for entry in plan.entries.values() if entry.path not in plan.compiled)
    before = context.store.db.get(_LOOKED_AT, set[str], set()) | {job.entry.digest for job in plan.jobs}
    context.store.db.put(_LOOKED_AT, sorted(before.intersection(entry.digest for entry in waiting)))


def _leave(editor: Editor, op: Operation, verb: str, entries: Collection[Entry]) -> None:
    if entries:
        digests = tuple(sorted({entry.digest[:8] for entry in entries}))
        editor.decide(op, Decision(verb, (), Detail(digests)), editor.labels(f"decision_{verb}", n=len(entries)))


def _day(entry: Entry) -> str:
    return date.fromtimestamp(entry.modified).isoformat()


def on_offer(context: PageContext, plan: Plan) -> dict[str, list[Entry]]:
    """The sources that each box in the status would compile."""
    cited, indexed = cited_before(context), plan.in_state("indexed")
    return {
        "compile": [entry for entry in indexed if entry.digest[:8] not in cited],
        "compile_cited": [entry for entry in indexed if entry.digest[:8] in cited],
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
