"""Take an operation back by restoring its claims and decisions, so that what people wrote since then stays."""

import difflib

from wikid.actions import correct
from wikid.claims import Decision, Detail
from wikid.errors import WikidError
from wikid.pages import decisions, housekeeping, synthesis
from wikid.pages.compiled import bare_origin
from wikid.pages.editor import Editor
from wikid.pages.guest import their_log
from wikid.pages.guest.layout import is_their_ledger
from wikid.pages.kinds import source
from wikid.pages.ledger import Ledger
from wikid.pages.managed_note import ManagedNote
from wikid.pages.registry import KINDS
from wikid.state.history import History
from wikid.vault.catalog import to_text
from wikid.vault.writer import Operation


def undo(editor: Editor, *, batch: bool = False) -> list[str]:
    """What was undone, newest first."""
    with editor.writer.turn():
        histories = editor.writer.history.latest(batch=batch)
        if not histories:
            raise WikidError("There is nothing to undo", "Undo history is kept in the state folder of this machine.")
        undone = list(map(name_of, histories))
        with editor.change("undo", "; ".join(undone[:5]) + ("…" if undone[5:] else "")) as op:
            op.undoable = False
            op.keeps_losses = any(history.kind == "restore" for history in histories)
            for history in histories:
                _reverse(editor, op, history)
                editor.writer.history.drop(history)
        return undone


def name_of(history: History) -> str:
    return f"{history.kind}: {history.title}"


def _reverse(editor: Editor, op: Operation, history: History) -> None:
    restored = []
    their_log.take_back(editor, op, history)
    for change in history.changes:
        before, after = (None if side is None else to_text(side) for side in (change.before, change.after))
        old, new = ManagedNote(before).ledger, ManagedNote(after).ledger
        if change.path.startswith("wiki/decisions"):
            _reverse_decisions(editor, op, before or "", after or "")
            continue
        page_id = next((ledger.id for ledger in (new, old) if ledger), "")
        path = (page_id and editor.store.page_with_id(page_id)) or change.path
        now = op.read(path)
        if now == after:
            op.write(path, before, outside_wiki=True)
        elif now is None:
            pass  # a person deleted it since
        elif (history.kind == "fix" and not synthesis.is_one(new)) or not (old or new):
            op.write(path, _reverse_lines(before or "", after or "", now), outside_wiki=True)
        elif is_their_ledger(new) and not old:
            housekeeping.withdraw(editor, op, path)
        elif old and old.kind in KINDS:
            if history.kind == "strike" and new:
                correct.forget_striking(editor, op, path, old, new)
            restored.append((path, old.kind, ManagedNote(before)))
        elif new and new.kind == "source":
            source.withdraw(editor, op, path)
        elif new and not old and new.kind == "subject" and not ManagedNote(now).has_own_text:
            if not _has_taken_over(editor, path):
                op.write(path, None)
        elif (
            new and not old and new.kind not in ("subject", "part", "overview")
        ):  # such a page goes by itself, with its claims
            housekeeping.withdraw(editor, op, path)
        _hold(editor, op, history, old, new)
    # Prose stands only where its claims do, so they come back first.
    for path, kind, earlier in sorted(restored, key=lambda each: (each[1] != "part", each[1] != "source")):
        editor.sync()
        if path in editor.catalog:
            KINDS[kind].restore(editor, op, path, earlier)
    editor.settle(op)


def _has_taken_over(editor: Editor, page: str) -> bool:
    """Whether a plan has folded other pages into it. It then goes only with the last of its claims."""
    return any(subject.stands_for for _, subject in editor.store.subjects_on(page))


def _hold(editor: Editor, op: Operation, history: History, old: Ledger | None, new: Ledger | None) -> None:
    """Or the next pass would do it all again."""
    was, now = bare_origin(old), bare_origin(new)
    if history.kind in ("ingest", "restore") and now and now != was:
        editor.decide(op, Decision("held", (now.path,), Detail((now.digest[:8],))))
    elif history.kind == "retract" and was and not (now and now.digest):
        editor.decide(op, Decision("held", (was.path,), Detail((was.digest[:8],))))


def _reverse_decisions(editor: Editor, op: Operation, before: str, after: str) -> None:
    old, new = decisions.parse(before), decisions.parse(after)
    editor.reverse(op, set(new) - set(old))
    for decision in old:
        if decision not in new:
            editor.decide(op, decision)


def _reverse_lines(before: str, after: str, now: str) -> str:
    """Put back each changed run of lines that still stands, once, as the operation left it."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    for kind, i, j, k, m in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        changed = "".join(new[k:m])
        if kind != "equal" and changed.strip() and now.count(changed) == 1:
            now = now.replace(changed, "".join(old[i:j]))
    return now
