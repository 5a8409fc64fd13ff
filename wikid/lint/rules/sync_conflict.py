"""A copy that Syncthing, Dropbox, Nextcloud or Obsidian Sync left when two devices changed one file.

It may hold words that are nowhere else, so wikid neither compiles nor removes it.
"""

from collections.abc import Iterator

from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.walk import is_sync_conflict

SEVERITY = "warning"


def check(context: LintContext) -> Iterator[Finding]:
    for path in filter(is_sync_conflict, context.catalog.paths()):
        yield Finding(path, 1, "", context.labels("lint_sync_conflict"))
