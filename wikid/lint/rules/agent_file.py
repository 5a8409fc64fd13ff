"""A page of wikid's that an agent may take for its instructions, such as `Claude.md` on a disk that ignores case.

wikid gives no new page such a name. This finds one that an earlier release made, or that was renamed.
"""

from collections.abc import Iterator

from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.vault import layout

SEVERITY = "warning"


def check(context: LintContext) -> Iterator[Finding]:
    for path in filter(layout.may_instruct_agents, context.ledgers):
        yield Finding(path, 1, "", context.labels("lint_agent_file"))
