"""A source that is not in the wiki: it is queued, held or has failed."""

from collections.abc import Iterator

from wikid.lint.context import Survey
from wikid.lint.findings import Finding
from wikid.sources.readers import formats
from wikid.sources.scan import survey as list_sources
from wikid.vault import layout
from wikid.walk import within

SEVERITY = "warning"


def check(survey: Survey) -> Iterator[Finding]:
    for status in survey.statuses:
        if status.state in ("queued", "held", "failed"):
            yield Finding(status.path, 1, "", f"{survey.labels(f'lint_source_{status.state}')} {status.detail}".strip())
    settings = survey.site.settings
    is_a_wiki = survey.site.config_file.exists() or any(within(page, layout.WIKI) for page in survey.pages)
    if is_a_wiki and not (survey.workspace or settings.why_read_only) and settings.compile == "eager":
        yield from (Finding(path, 1, "", survey.labels("lint_source_queued")) for path in _uncited(survey))


def _uncited(survey: Survey) -> set[str]:
    """Where wikid has never run, a source is in the wiki if a page links to it or lists it under `sources`."""
    found = list_sources(survey.site)
    paths = {*(path for path in found.files if not formats.is_media(path)), *found.repositories}
    for page in survey.pages if paths else ():
        paths -= survey.cited_by(survey.notes[page])
    return paths
