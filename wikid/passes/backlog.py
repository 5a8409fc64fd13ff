"""A gentle first run: a vault that is full already is indexed, and compiled only when the user asks."""

from datetime import date

from wikid.claims import EXTRACTIVE, Decision, Detail
from wikid.pages import decisions, log
from wikid.pages.context import PageContext
from wikid.pages.editor import Editor
from wikid.pages.housekeeping import own_path
from wikid.passes.queue import Plan
from wikid.sources.cache import Entry
from wikid.text import header
from wikid.vault import layout
from wikid.writing.schema import Schema

_FEW = 20
_NEWEST = 5


def is_first_run(context: PageContext) -> bool:
    return own_path(context.catalog, "log") not in context.catalog


def begin(editor: Editor, plan: Plan, added: frozenset[str] = frozenset()) -> list[Entry]:
    """Start the wiki's own notes, and return the sources that were left to wait. `added` ones never are."""
    fresh = [job.entry for job in plan.jobs if job.source is None and job.entry.path not in added]
    cited = _cited_by_others(editor) if fresh else set()
    adopted = [entry for entry in fresh if entry.path in cited]
    rest = sorted(
        set(fresh) - set(adopted), key=lambda entry: (entry.created[:10] or _day(entry), entry.modified, entry.path)
    )
    waiting = rest[:-_NEWEST] if len(plan.entries) > _FEW and not plan.compiled else []
    with editor.change("init") as op:
        op.write(own_path(editor.catalog, "log"), log.blank(editor))
        path = own_path(editor.catalog, "decisions")
        op.write(path, op.read(path) or decisions.blank(editor.labels))
        for verb, entries in (("backlog", waiting), ("adopted", adopted)):
            if entries:
                digests = tuple(sorted({entry.digest[:8] for entry in entries}))
                editor.decide(
                    op, Decision(verb, (), Detail(digests)), editor.labels(f"decision_{verb}", n=len(entries))
                )
    return waiting


def _day(entry: Entry) -> str:
    return date.fromtimestamp(entry.modified).isoformat()


def _cited_by_others(context: PageContext) -> set[str | None]:
    """By pages that another tool or a person keeps in wiki/: in a link, or as a path in the `sources` property."""
    catalog = context.catalog
    return {
        catalog.resolver.resolve(target, note.path)
        for note in catalog.notes()
        if layout.is_page(note.path) and not note.generated
        for target in (*(link.target for link in note.links), *header.strings(note.properties.get("sources")))
    }


def outdated(context: PageContext, plan: Plan) -> list[Entry]:
    """Sources that were compiled with another model, schema or language."""
    recipe = Schema.read(context.config).recipe
    has_model = context.config.settings.model is not None
    return [
        plan.entries[path]
        for path, source in plan.compiled.items()
        if source.origin.recipe != recipe
        and plan.statuses[path].state == "compiled"
        and (has_model or source.origin.compiler == EXTRACTIVE)
    ]
