"""A page that is older than a source it cites, or has not been updated for `lint.stale_days`.

A page is as old as its `updated` property, or else its file. Age alone is a hint, and never one of the top actions.
"""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from wikid.lint.context import Survey
from wikid.lint.findings import Finding
from wikid.text import header
from wikid.vault.notes import Note

SEVERITY = "info"
_DATE_PROPERTIES = ("updated", "updatedAt", "updated_at", "last_updated", "modified")
_COPY_SECONDS = 300  # copying or syncing a vault dates its files in no useful order


def check(survey: Survey) -> Iterator[Finding]:
    oldest = survey.today - timedelta(days=survey.site.settings.lint.stale_days)
    for changed in survey.changed_sources:
        file = changed.origin.path
        yield Finding(changed.page, 1, file, survey.labels("lint_stale_source", source=file), file)
    for path in survey.pages:
        note = survey.notes[path]
        if source := _changed_source(survey, note):
            yield Finding(path, 1, source, survey.labels("lint_stale_source", source=source), source)
        elif path in survey.topic_set and (updated := _updated(survey, note)) < oldest:
            yield Finding(path, 1, "", survey.labels("lint_stale", date=updated))


def _updated(survey: Survey, note: Note) -> date:
    for name in _DATE_PROPERTIES:
        if name in note.properties:
            with suppress(ValueError):
                return date.fromisoformat(header.string(note.properties[name])[:10])
    return survey.modified_on(note.path)


def _changed_source(survey: Survey, note: Note) -> str:
    if note.generated:  # its sources are known by their text, not their dates
        return ""
    cited = survey.cited_by(note)
    written = survey.modified[note.path] + _COPY_SECONDS
    return min((source for source in cited if survey.modified[source] > written), default="")
