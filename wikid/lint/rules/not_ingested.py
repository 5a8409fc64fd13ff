"""A source that is not in the wiki: it is queued, held or has failed. One that the user had forgotten is no fault."""

from collections.abc import Iterator

from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.sources.readers import formats
from wikid.sources.scan import scan_sources
from wikid.vault import layout
from wikid.walk import within

SEVERITY = "warning"


def check(context: LintContext) -> Iterator[Finding]:
    forgotten = {path for each in context.wiki.store.decided("forget") for path in each.about} if context.wiki else ()
    for status in context.statuses:
        if status.state in ("queued", "held", "failed") and status.path not in forgotten:
            yield Finding(
                status.path, 1, "", f"{context.labels(f'lint_source_{status.state}')} {status.detail}".strip()
            )
    settings = context.config.settings
    is_a_wiki = context.config.config_file.exists() or any(within(page, layout.WIKI) for page in context.pages)
    if is_a_wiki and not (context.wiki or settings.why_read_only) and settings.compile == "eager":
        yield from (Finding(path, 1, "", context.labels("lint_source_queued")) for path in _uncited(context))


def _uncited(context: LintContext) -> set[str]:
    """Where wikid has never run, a source is in the wiki if a page links to it or lists it under `sources`."""
    found = scan_sources(context.config)
    paths = {*(path for path in found.files if not formats.is_media(path)), *found.repositories}
    for page in context.pages if paths else ():
        paths -= context.cited_by(context.notes[page])
    return paths
