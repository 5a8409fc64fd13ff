"""What a user can ask of the queue, from a command or with a tick in status.md."""

from collections.abc import Iterable

from wikid.claims import Decision
from wikid.pages.managed_note import Action
from wikid.pages.workspace import Workspace
from wikid.passes import backlog
from wikid.passes.attempts import SourceAttempts
from wikid.passes.queue import Plan, covers
from wikid.sources.cache import Entry


def compile_(workspace: Workspace, plan: Plan, entries: Iterable[Entry]) -> None:
    attempts = SourceAttempts(workspace.db)
    with workspace.db.transaction():
        for entry in entries:
            attempts.want(entry.path, afresh=entry.path in plan.compiled)


def retry(workspace: Workspace, entries: list[Entry], *, verbs: tuple[str, ...] = ("held",)) -> None:
    """Read the files again, clear their failures, and lift the decisions with these verbs."""
    holds = [d for d in workspace.store.decided(*verbs) if any(covers(d, e.path, e.digest) for e in entries)]
    if holds:
        with workspace.change("retry") as op:
            workspace.reverse(op, holds)
    attempts = SourceAttempts(workspace.db)
    for entry in entries:
        attempt = attempts.get(entry.path, entry.digest)
        attempts.want(entry.path, afresh=attempt.afresh, focus=attempt.focus)
        if entry.problem:
            workspace.source_cache.drop(entry.path)


def act(workspace: Workspace, plan: Plan, action: Action) -> None:
    match action:
        case ("compile",):
            compile_(workspace, plan, plan.in_state("indexed"))
        case ("recompile",):
            compile_(workspace, plan, backlog.outdated(workspace, plan))
        case ("retry",):
            retry(workspace, plan.in_state("failed"))
        case ("adopt",):
            with workspace.change("adopt", "wiki/") as op:
                workspace.decide(op, Decision("adopt"))
