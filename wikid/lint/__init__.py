"""Lint: find what is wrong with the wiki, report it, and act on what the user ticks.

Every pass asks `is_due`, `act_on_ticks` and `tidy`, so the rules are imported only when they are run.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from wikid.claims import SourceStatus
from wikid.lint import schedule
from wikid.lint.findings import Finding, LintResult
from wikid.lint.memory import REPORT
from wikid.lint.schedule import is_due
from wikid.pages.managed_note import ManagedNote

if TYPE_CHECKING:
    from wikid.llm.client import Model
    from wikid.pages.editor import Editor
    from wikid.vault.catalog import Catalog

__all__ = ["Finding", "LintResult", "act_on_ticks", "arrange_topics", "is_due", "run", "run_on_notes", "tidy"]


def run(
    editor: "Editor",
    statuses: Sequence[SourceStatus],
    *,
    report: bool = True,
    fix: bool = False,
    model: "Model | None" = None,
    unasked: bool = False,
) -> LintResult:
    """Lint a refreshed vault. With `report=False` only fixes are written to the vault.

    With a `report`, the `model` reviews the pages that changed. A wiki's first report, if it comes `unasked`,
    leaves out those that wikid has just written.
    """
    from wikid.lint.operation import lint

    result = lint(editor, statuses, report=report, fix=fix, model=model if report else None, unasked=unasked)
    if result.report:
        schedule.note_run(editor)
    return result


def arrange_topics(editor: "Editor") -> None:
    """As a run with a report does."""
    from wikid.lint import maps
    from wikid.lint.context import LintContext

    with editor.change("topics") as op:
        maps.update(editor, op, LintContext.of(editor))


def run_on_notes(catalog: "Catalog") -> LintResult | None:
    """Lint a refreshed folder with no claims or decisions, and read no source. None if wikid has written there."""
    from wikid.lint import registry
    from wikid.lint.context import LintContext

    context = LintContext.of_notes(catalog)
    return LintResult(registry.check(context), [], None, []) if context else None


def tidy(editor: "Editor", statuses: Sequence[SourceStatus], *, after_a_return: bool = False) -> LintResult | None:
    """Renew the report and the maps if they show what is gone, or lack what has returned. It asks no model."""
    is_untidy = (after_a_return and schedule.was_tidied(editor)) or schedule.shows_what_is_gone(editor)
    if editor.config.settings.why_read_only or not is_untidy:
        return None
    schedule.note_tidying(editor)
    from wikid.lint.operation import lint

    return lint(editor, statuses, report=True, fix=False, model=None)


def act_on_ticks(
    editor: "Editor", page_actions: Mapping[str, Callable[..., object]], statuses: Sequence[SourceStatus] = ()
) -> bool:
    """Carry out the boxes ticked in the report, and say whether there were any. `page_actions` are by verb."""
    if editor.config.settings.why_read_only or not (ticked := ManagedNote(editor.catalog.read(REPORT)).ticked):
        return False
    from wikid.lint.actions import carry_out

    carry_out(editor, statuses, ticked, page_actions)
    return True
