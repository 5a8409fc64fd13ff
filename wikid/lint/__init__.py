"""Lint: find what is wrong with the wiki, report it, and act on what the user ticks.

Every pass asks `is_due`, `act_on_ticks` and `tidy`, so the rules are imported only when they are run.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from wikid.claims import SourceStatus
from wikid.lint import schedule
from wikid.lint.findings import Finding, LintResult
from wikid.lint.memory import REPORT
from wikid.lint.schedule import is_due
from wikid.pages.managed_note import ManagedNote

if TYPE_CHECKING:
    from wikid.pages.workspace import Workspace
    from wikid.vault.catalog import Catalog

__all__ = ["Finding", "LintResult", "act_on_ticks", "is_due", "run", "run_on_notes", "tidy"]


def run(
    workspace: "Workspace",
    statuses: Sequence[SourceStatus],
    *,
    report: bool = True,
    fix: bool = False,
    review: bool = True,
) -> LintResult:
    """Lint a refreshed workspace. With `report=False` only fixes are written to the vault.

    A model is asked only with both `report` and `review`.
    """
    from wikid.lint.operation import lint

    result = lint(workspace, statuses, report=report, fix=fix, review=report and review)
    if result.report:
        schedule.note_run(workspace)
    return result


def run_on_notes(catalog: "Catalog") -> LintResult | None:
    """Lint a folder with no claims or decisions to load, and read no source. None if wikid has written there."""
    from wikid.lint import registry
    from wikid.lint.context import LintContext

    catalog.refresh()
    context = LintContext(catalog)
    if any(note.generated for note in context.notes.values()):
        return None
    return LintResult(registry.check(context), [], None, [])


def tidy(workspace: "Workspace", statuses: Sequence[SourceStatus]) -> LintResult | None:
    """Renew the report and the maps if they show a page or a claim that is gone. It asks no model."""
    if workspace.config.settings.why_read_only or not schedule.shows_what_is_gone(workspace):
        return None
    from wikid.lint.operation import lint

    return lint(workspace, statuses, report=True, fix=False, review=False)


def act_on_ticks(workspace: "Workspace", merge: Callable[[str, str], None]) -> bool:
    """Carry out the boxes ticked in the report, and say whether there were any. `merge` takes (absorb, keep)."""
    if workspace.config.settings.why_read_only or not (ticked := ManagedNote(workspace.catalog.read(REPORT)).ticked):
        return False
    from wikid.lint.actions import carry_out

    carry_out(workspace, ticked, merge)
    return True
