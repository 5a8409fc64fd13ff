"""Review mode: a note in wiki/review/ says what a source would change, and waits for a tick."""

import re
from collections.abc import Collection, Iterable
from functools import partial
from typing import Literal

import msgspec
from msgspec import Struct

from wikid.actions import review_note, vetoes
from wikid.claims import CompiledSource, Decision, Detail
from wikid.ingest.compiler import Compiler, Gain, Outcome
from wikid.ingest.job import Job
from wikid.pages import housekeeping
from wikid.pages.context import PageContext
from wikid.pages.editor import Editor
from wikid.pages.ledger import Ledger
from wikid.pages.managed_note import ManagedNote, untick
from wikid.text.words import shorten
from wikid.vault import layout

Verdict = Literal["approve", "reject", "redo"]
_VERDICTS: tuple[Verdict, ...] = ("reject", "redo", "approve")  # if several are ticked, the most cautious counts


class Proposal(Struct, frozen=True):
    """The content of a review note's ledger."""

    draft: CompiledSource
    disputes: list[tuple[str, str]]
    asked_focus: str = ""
    afresh: bool = False
    gains: tuple[Gain, ...] = ()


def propose(editor: Editor, compiler: Compiler, job: Job, draft: CompiledSource) -> Outcome:
    outcome = compiler.preview(job, draft)
    title = layout.file_stem(shorten(outcome.title, 80))
    with editor.change("review") as op:
        path = job.proposal or editor.catalog.free_path(layout.REVIEW, f"{title} (review)", "again")
        content = msgspec.json.encode(Proposal(draft, outcome.disputes, job.asked_focus, job.afresh, outcome.gains))
        managed = ManagedNote(untick(op.read(path) or "", [(verdict,) for verdict in _VERDICTS]))
        blocks = list(review_note.blocks(editor, outcome, draft))
        ledger = Ledger(kind="note", content=msgspec.Raw(content))
        op.write(path, managed.rewrite(ledger, blocks, respect_removals=False, point_at_text=False))
    return outcome


def ticked(context: PageContext, jobs: Iterable[Job]) -> tuple[Job, Verdict, str] | None:
    """The first proposal with a tick, and what the person wrote in its note."""
    for job in jobs:
        managed = ManagedNote(context.catalog.read(job.proposal))
        for verdict in _VERDICTS:
            if (verdict,) in managed.ticked:
                return job, verdict, re.sub(r"(?i)^focus:\s*", "", " ".join(" ".join(managed.written).split()))
    return None


def vetoed_in(context: PageContext, note: str) -> set[str]:
    """The claim ids and paths whose boxes are ticked."""
    return {action[1] for action in ManagedNote(context.catalog.read(note)).ticked if action[0] == vetoes.VERB}


def approve(
    editor: Editor, compiler: Compiler, job: Job, proposal: Proposal, veto: Collection[str] = ()
) -> Outcome | None:
    """Without the claims and pages that `veto` names, or whose boxes are ticked.

    An approval that would now open a dispute that the person has not seen is proposed again.
    """
    vetoed = vetoes.named(editor, proposal.draft, proposal.gains, veto) | vetoed_in(editor, job.proposal)
    if proposal.draft.claims and vetoed >= {claim.id for claim in proposal.draft.claims}:
        reject(editor, job)
        return None
    if set(compiler.preview(job, proposal.draft).disputes) <= set(proposal.disputes):
        return compiler.commit(
            job, proposal.draft, partial(vetoes.apply, editor, proposal.draft, proposal.gains, vetoed)
        )
    propose(editor, compiler, job, proposal.draft)
    return None


def reject(editor: Editor, job: Job) -> None:
    with editor.change("reject", job.entry.path) as op:
        editor.decide(op, Decision("held", (job.entry.path,), Detail((job.entry.digest[:8],))))
        housekeeping.withdraw(editor, op, job.proposal)


def clear_redo(editor: Editor, job: Job) -> None:
    with editor.change("review") as op:
        op.write(job.proposal, untick(op.read(job.proposal) or "", [("redo",)]))


def discard(editor: Editor, notes: list[str]) -> None:
    if notes:
        with editor.change("review") as op:
            for note in notes:
                housekeeping.withdraw(editor, op, note)
