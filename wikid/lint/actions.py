"""Fixes, and the other things that a box in the report can ask for."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from wikid.claims import Decision, Notice
from wikid.digests import digest
from wikid.errors import EditConflictError, WikidError
from wikid.lint import registry
from wikid.lint.context import LintContext
from wikid.lint.findings import Finding, Fix
from wikid.lint.memory import REPORT
from wikid.pages.editor import Editor
from wikid.pages.managed_note import Action, untick
from wikid.vault import layout
from wikid.walk import within

FIX_ALL = ("fix", "all")
_REFUSALS = "lint refusals"
_log = logging.getLogger(__name__)


def is_automatic(finding: Finding) -> bool:
    return finding.fix is not None and finding.fix.safe and within(finding.path, layout.WIKI)


def fix_action(finding: Finding) -> Action:
    """It names what the report offered, so a tick does nothing once lint would offer something else."""
    return ("fix", finding.key, digest(finding.other, finding.message, length=6))


def apply_fixes(editor: Editor, context: LintContext, findings: Iterable[Finding]) -> list[Finding]:
    """One operation, which can be undone. Returns those that were applied."""
    by_note: defaultdict[str, list[tuple[Fix, Finding]]] = defaultdict(list)
    for finding in findings:
        file = editor.config.root / finding.path
        if finding.fix and file.resolve() == file:  # wikid does not write through a symbolic link
            by_note[finding.path].append((finding.fix, finding))
    applied: list[Finding] = []
    with editor.change("fix", editor.labels("lint_fix_title", n=len(by_note))) as op:
        for path, fixes in by_note.items():
            text = op.read(path)
            if text is None or digest(text) != context.digests[path]:
                continue  # saved since it was checked, so the offsets mean nothing
            untouched = len(text)
            for fix, finding in sorted(fixes, key=lambda pair: -pair[0].start):
                if fix.end <= untouched:
                    text, untouched = text[: fix.start] + fix.text + text[fix.end :], fix.start
                    applied.append(finding)
            op.write(path, text, outside_wiki=not within(path, layout.WIKI))
    return sorted(applied, key=lambda finding: (finding.path, finding.line))


def carry_out(editor: Editor, ticked: Sequence[Action], page_actions: Mapping[str, Callable[..., object]]) -> None:
    """Boxes are unticked last. Stopped before that, the actions are asked for again, and each can bear it."""
    steps: list[Callable[[], object]] = []
    if fixes := {action for action in ticked if action[0] == "fix"}:
        steps.append(partial(_fix, editor, fixes))
    if rulings := [action for action in ticked if action[0] in ("ignore", "settle", "compatible")]:
        steps.append(partial(_decide, editor, rulings))
    # A page gives up its parts before it is merged or removed.
    for verb in ("create", "unhide", "split", "section", "merge", "remove"):
        steps += (partial(_on_page, editor, page_actions[verb], *action[1:]) for action in ticked if action[0] == verb)
    for step in steps:
        try:
            step()
        except EditConflictError:
            raise
        except WikidError as error:
            _log.warning("A box ticked in the lint report was not carried out: %s", error)
            notice = Notice(editor.labels("lint_tick_refused"), str(error), problem=True)
            editor.store.db.put(_REFUSALS, [*refusals(editor), notice])
    with editor.change("lint") as op:
        if text := op.read(REPORT):
            op.write(REPORT, untick(text, ticked))


def _on_page(editor: Editor, act: Callable[..., object], path: str, *details: str) -> None:
    if path in editor.catalog:
        act(path, *details)


def refusals(editor: Editor) -> list[Notice]:
    """About ticks that could not be carried out. Each is returned once."""
    if notices := editor.store.db.get(_REFUSALS, list[Notice], []):
        editor.store.db.put(_REFUSALS, [])
    return notices


def _fix(editor: Editor, asked: set[Action]) -> None:
    editor.refresh()
    context = LintContext.of(editor)
    found = registry.check(context)
    wanted = (each for each in found if fix_action(each) in asked or (FIX_ALL in asked and is_automatic(each)))
    apply_fixes(editor, context, wanted)


def _decide(editor: Editor, rulings: list[Action]) -> None:
    with editor.change("decide", editor.labels("lint_decide_title", n=len(rulings))) as op:
        for verb, *about in rulings:
            if verb == "settle" and ("settle", *reversed(about)) in rulings:  # both were ticked as right
                verb, about = "compatible", sorted(about)
            editor.decide(op, Decision(verb, tuple(filter(None, about))))
