"""Review mode: a note in wiki/review/ says what a source would change, and waits for a tick."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

import msgspec
from msgspec import Struct

from wikid.claims import CompiledSource, Decision, Detail
from wikid.ingest.compiler import Compiler, Outcome
from wikid.ingest.job import Job
from wikid.pages import housekeeping
from wikid.pages.context import PageContext
from wikid.pages.editor import Editor
from wikid.pages.ledger import Ledger
from wikid.pages.managed_note import Block, ManagedNote, box, heading, untick
from wikid.text.words import shorten
from wikid.vault import layout, markup

Verdict = Literal["approve", "reject", "redo"]
_VERDICTS: tuple[Verdict, ...] = ("reject", "redo", "approve")  # if several are ticked, the most cautious counts


class Proposal(Struct, frozen=True):
    """The content of a review note's ledger."""

    draft: CompiledSource
    disputes: list[tuple[str, str]]
    asked_focus: str = ""
    afresh: bool = False


def propose(editor: Editor, compiler: Compiler, job: Job, draft: CompiledSource) -> Outcome:
    outcome = compiler.preview(job, draft)
    title = layout.file_stem(shorten(outcome.title, 80))
    with editor.change("review") as op:
        path = job.proposal or editor.catalog.free_path(layout.REVIEW, f"{title} (review)", "again")
        content = msgspec.json.encode(Proposal(draft, outcome.disputes, job.asked_focus, job.afresh))
        managed = ManagedNote(untick(op.read(path) or "", [(verdict,) for verdict in _VERDICTS]))
        blocks = list(_blocks(editor, outcome, draft))
        ledger = Ledger(kind="note", content=msgspec.Raw(content))
        op.write(path, managed.rewrite(ledger, blocks, respect_removals=False, point_at_text=False))
    return outcome


def _blocks(context: PageContext, outcome: Outcome, draft: CompiledSource) -> Iterator[Block]:
    labels = context.labels
    yield Block("source", f"{labels('log_source')} {markup.link(outcome.path, outcome.title)}")
    points = [f"- {markup.text(point)}" for point in outcome.takeaways]
    yield Block("takeaways", markup.callout("abstract", labels("source_takeaways"), points))
    yield heading(labels("review_changes"))
    yield Block("claims", "- " + labels("page_claims", n=len(draft.claims)))
    if outcome.created:
        names = (markup.text(path.rsplit("/", 1)[-1].removesuffix(".md")) for path in outcome.created)
        yield Block("created", f"- {labels('review_new')} {' · '.join(names)}")
    if outcome.updated:
        yield Block("updated", f"- {labels('source_adds_to')} {' · '.join(map(context.page_link, outcome.updated))}")
    for new, old in outcome.disputes:
        yield Block(new + old, f"- {labels('page_disagree')}: “{markup.text(new)}” ↔ “{markup.text(old)}”")
    yield heading(labels("review_decide"))
    yield from (box(labels(f"review_{verdict}"), verdict) for verdict in ("approve", "reject", "redo"))


def ticked(context: PageContext, jobs: Iterable[Job]) -> tuple[Job, Verdict, str] | None:
    """The first proposal with a tick, and what the person wrote in its note."""
    for job in jobs:
        managed = ManagedNote(context.catalog.read(job.proposal))
        for verdict in _VERDICTS:
            if (verdict,) in managed.ticked:
                return job, verdict, re.sub(r"(?i)^focus:\s*", "", " ".join(" ".join(managed.written).split()))
    return None


def approve(editor: Editor, compiler: Compiler, job: Job, proposal: Proposal) -> Outcome | None:
    """An approval that would now open a dispute that the person has not seen is proposed again."""
    if set(compiler.preview(job, proposal.draft).disputes) <= set(proposal.disputes):
        return compiler.commit(job, proposal.draft)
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
