"""Review mode: a note in wiki/review/ says what a source would change, and waits for a tick."""

import re
from collections.abc import Iterator
from typing import Literal

import msgspec

from wikid.claims import Decision, Detail
from wikid.ingest import compiler
from wikid.ingest.compiler import Outcome
from wikid.ingest.job import Job
from wikid.pages import housekeeping
from wikid.pages.ledger import NoteLedger, SourceLedger
from wikid.pages.managed_note import Block, ManagedNote, box, heading, untick
from wikid.pages.workspace import Workspace
from wikid.passes.attempts import SourceAttempts
from wikid.passes.queue import Plan, Proposal
from wikid.text.words import shorten
from wikid.vault import layout, markup

Verdict = Literal["approve", "reject", "redo"]
_VERDICTS: tuple[Verdict, ...] = ("reject", "redo", "approve")  # if several are ticked, the most cautious counts


def propose(workspace: Workspace, job: Job, draft: SourceLedger) -> Outcome:
    outcome = compiler.preview(workspace, job, draft)
    title = layout.file_stem(shorten(outcome.title, 80))
    with workspace.change("review") as op:
        path = job.proposal or workspace.catalog.free_path(layout.REVIEW, f"{title} (review)", "again")
        content = msgspec.json.encode(Proposal(draft, outcome.disputes, job.asked_focus, job.afresh))
        managed = ManagedNote(untick(op.read(path) or "", [(verdict,) for verdict in _VERDICTS]))
        blocks = list(_blocks(workspace, outcome, draft))
        op.write(path, managed.rewrite(NoteLedger(content=msgspec.Raw(content)), blocks, respect_removals=False))
    return outcome


def _blocks(workspace: Workspace, outcome: Outcome, draft: SourceLedger) -> Iterator[Block]:
    labels = workspace.labels
    yield Block("source", f"{labels('log_source')} {markup.link(outcome.path, outcome.title)}")
    points = [f"- {markup.text(point)}" for point in outcome.takeaways]
    yield Block("takeaways", markup.callout("abstract", labels("source_takeaways"), points))
    yield heading(labels("review_changes"))
    yield Block("claims", "- " + labels("page_claims", n=len(draft.claims)))
    if outcome.created:
        names = (markup.text(path.rsplit("/", 1)[-1].removesuffix(".md")) for path in outcome.created)
        yield Block("created", f"- {labels('review_new')} {' · '.join(names)}")
    if outcome.updated:
        yield Block("updated", f"- {labels('source_adds_to')} {' · '.join(map(workspace.page_link, outcome.updated))}")
    for new, old in outcome.disputes:
        yield Block(new + old, f"- {labels('page_disagree')}: “{markup.text(new)}” ↔ “{markup.text(old)}”")
    yield heading(labels("review_decide"))
    yield from (box(labels(f"review_{verdict}"), verdict) for verdict in ("approve", "reject", "redo"))


def ticked(workspace: Workspace, plan: Plan) -> tuple[Job, Verdict, str] | None:
    """The first proposal with a tick, and what the person wrote in its note."""
    for job in plan.in_review:
        managed = ManagedNote(workspace.catalog.read(job.proposal))
        for verdict in _VERDICTS:
            if (verdict,) in managed.ticked:
                return job, verdict, re.sub(r"(?i)^focus:\s*", "", " ".join(" ".join(managed.written).split()))
    return None


def decide(workspace: Workspace, plan: Plan, job: Job, verdict: Verdict, focus: str = "") -> Outcome | None:
    """An approval that would now open a dispute that the person has not seen is proposed again."""
    _, proposal = plan.proposals[job.entry.path]
    if verdict == "approve":
        if set(compiler.preview(workspace, job, proposal.draft).disputes) <= set(proposal.disputes):
            return compiler.commit(workspace, job, proposal.draft)
        propose(workspace, job, proposal.draft)
    elif verdict == "redo":
        SourceAttempts(workspace.db).want(job.entry.path, afresh=job.afresh, focus=focus)
        with workspace.change("review") as op:
            op.write(job.proposal, untick(op.read(job.proposal) or "", [("redo",)]))
    else:
        with workspace.change("reject", job.entry.path) as op:
            workspace.decide(op, Decision("held", (job.entry.path,), Detail((job.entry.digest[:8],))))
            housekeeping.withdraw(workspace.store, op, job.proposal)
    return None


def clear_obsolete(workspace: Workspace, plan: Plan) -> None:
    """Proposals whose source is gone, forgotten or compiled."""
    waiting = {entry.path for entry in plan.in_state("review", "queued", "failed")}
    if obsolete := [note for path, (note, _) in plan.proposals.items() if path not in waiting]:
        with workspace.change("review") as op:
            for note in obsolete:
                housekeeping.withdraw(workspace.store, op, note)
