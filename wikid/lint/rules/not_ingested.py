"""A source that is not in the wiki: it is queued, held or has failed."""

from collections.abc import Iterator

from wikid.lint.findings import Finding
from wikid.lint.survey import Survey

SEVERITY = "warning"


def check(survey: Survey) -> Iterator[Finding]:
    for status in survey.statuses:
        if status.state in ("queued", "held", "failed"):
            yield Finding(status.path, 1, "", f"{survey.labels(f'lint_source_{status.state}')} {status.detail}".strip())
