"""A page that is older than a source it cites, or has not been updated for `lint.stale_days`.

A page is as old as its `updated` property, or else its file. Age alone is a hint, and never one of the top actions.
"""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.text import header
from wikid.vault.notes import Note

SEVERITY = "info"
_DATE_PROPERTIES = ("updated", "updatedAt", "updated_at", "last_updated", "modified")
_COPY_SECONDS = 300  # copying or syncing a vault dates its files in no useful order


def check(context: LintContext) -> Iterator[Finding]:
    oldest = context.today - timedelta(days=context.config.settings.lint.stale_days)
    for changed in context.changed_sources:
        file = changed.origin.path
        yield Finding(changed.page, 1, file, context.labels("lint_stale_source", source=file), file)
    for path in context.pages:
        note = context.notes[path]
        if source := _changed_source(context, note):
            yield Finding(path, 1, source, context.labels("lint_stale_source", source=source), source)
        elif path in context.topic_set and (updated := _updated(context, note)) < oldest:
            yield Finding(path, 1, "", context.labels("lint_stale", date=updated))


def _updated(context: LintContext, note: Note) -> date:
    for name in _DATE_PROPERTIES:
        if name in note.properties:
            with suppress(ValueError):
                return date.fromisoformat(header.string(note.properties[name])[:10])
    return context.modified_on(note.path)


def _changed_source(context: LintContext, note: Note) -> str:
    if context.is_wikids(note.path):  # its sources are known by their text, not their dates
        return ""
    cited = context.cited_by(note)
    written = context.modified[note.path] + _COPY_SECONDS
    return min((source for source in cited if context.modified[source] > written), default="")
