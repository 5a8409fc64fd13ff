"""Whatever an operation takes from a page because a source is not there, it keeps in that source's withdrawal.

This looks only at the outcome, so it holds however the source went: deleted, forgotten, or not yet synced.
"""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from wikid.claims import Origin, Subject
from wikid.digests import digest
from wikid.knowledge import identity
from wikid.pages import arrangement, compiled, properties, synthesis, withdrawal
from wikid.pages.answer_evidence import CurrentEvidence
from wikid.pages.article import record_of
from wikid.pages.context import PageContext
from wikid.pages.kinds import answer
from wikid.pages.ledger import Ledger
from wikid.pages.managed_note import ManagedNote
from wikid.pages.registry import KINDS
from wikid.pages.withdrawal import KeptNote, Withdrawal
from wikid.text import header
from wikid.vault import layout
from wikid.vault.catalog import to_text
from wikid.vault.writer import Operation

_NAMING_PROPERTIES = ("aliases", "sources", "related", "tags")
Version = tuple[str, str]  # a note's path, and its text before the operation


def keep(context: PageContext, op: Operation, vanished: Iterable[Version] = ()) -> None:
    """`vanished` are notes that went before the operation began. The caller has synced."""
    changed = [(change.path, to_text(change.before)) for change in op.changes() if change.before]
    withdrawals: dict[str, Withdrawal] = {}
    order = 0
    for path, text in (*vanished, *changed):
        before = ManagedNote(text).ledger if layout.is_page(path) or layout.is_synthesis(path) else None
        if before is None or not before.id:
            continue
        for source_id in sorted(_lost_sources(context, before, context.ledger(path))):
            order = order or _next_order(context)
            if source_id not in withdrawals:
                withdrawals[source_id] = withdrawal.load(context, source_id)
            _keep_note(context, withdrawals[source_id], before, path, text, order)
    for each in withdrawals.values():
        each.save(context, op)
    # A purge that was made on another machine arrives as a decision and some deletions.
    purged = {name for each in context.store.decided("forget") if each.detail.purge for name in each.detail.digests}
    for each in withdrawals.values():
        if each.origin and each.origin.digest[:8] in purged:
            erase(context, op, each.source_id)


def sources_in(ledger: Ledger) -> set[str]:
    """The ids of the sources whose claims the note tells, or whose claims its writer has seen."""
    needs = KINDS[ledger.kind].depends_on(ledger) if ledger.kind in KINDS else ()
    refs = [*(ref for mark in ledger.marks for ref in mark.claims), *needs]
    cited = {source_id for source_id, joint, _ in (ref.partition("/c-") for ref in refs) if joint}
    seen = (each.partition(" ")[0] for each in ledger.tagged("seen"))
    return {*cited, *seen, *synthesis.covered_by(ledger), *_passages_in(ledger)}


def _passages_in(ledger: Ledger) -> dict[str, str]:
    """An answer may quote a source that was never compiled, and so has only a digest for an id. These are its paths."""
    content = answer.content_of(ledger)
    return {each.digest: each.source for each in content.evidence if not each.claim} if content else {}


def _still_quotable(context: PageContext, ledger: Ledger) -> set[str]:
    """Of those, the ones that have all their passages. An answer that no longer cites one has not lost it."""
    content = answer.content_of(ledger)
    passages = [each for each in content.evidence if not each.claim] if content else []
    if not passages:
        return set()
    current = CurrentEvidence(context)
    return {each.digest for each in passages} - {each.digest for each in passages if current(each) is None}


def _lost_sources(context: PageContext, before: Ledger, after: Ledger | None) -> set[str]:
    if lost := sources_in(before) - (sources_in(after) if after else set()):
        lost -= _still_quotable(context, before)
    if after is None and before.kind == "subject":
        lost |= {ref.partition("/")[0] for ref in before.hidden}
    origin = compiled.bare_origin(before)
    if (origin and origin.digest) or (before.kind == "part" and not before.tagged("withdrawn")):
        lost.add(before.id.partition("-")[0])
    return {each for each in lost if withdrawal.is_an_id(each) and not context.store.is_standing(each)}


def _next_order(context: PageContext) -> int:
    return 1 + max((each.order for each in withdrawal.load_all(context)), default=0)


def _keep_note(context: PageContext, kept: Withdrawal, before: Ledger, path: str, text: str, order: int) -> None:
    is_removed = context.ledger(path) is None
    record = record_of(before)
    subject = record.name if record and not record.guest else ""
    note = KeptNote(before.id, path, order, subject, is_removed, "" if is_removed else edits_of(context.managed(path)))
    kept.keep(note, text)
    if quoted := _passages_in(before).get(kept.source_id):
        kept.origin = Origin(quoted, kept.source_id, "")
    if kept.is_own(note):
        if origin := compiled.origin_of(ManagedNote(text)):
            kept.origin = Origin(origin.path, origin.digest, "", origin.url, sketch=origin.sketch)
        near = neighbours(context, filter(None, before.records("subject", Subject)))
    else:
        near = sources_in(before)  # which may be leaving in the same operation
    kept.meet(near)


def neighbours(context: PageContext, subjects: Iterable[Subject]) -> set[str]:
    """The ids of the sources that name any of these subjects."""
    keys = {key for subject in subjects for key in identity.keys_of(subject)}
    return {source_id for source_id, _, _ in context.store.subjects_keyed(keys)}


def edits_of(managed: ManagedNote) -> str:
    """A digest that changes with what people do to the note, and not with what wikid does."""
    ledger = managed.ledger or Ledger(kind="")
    return digest(
        (managed.written, sorted(managed.hidden), sorted(managed.dropped)),
        properties.edits(header.split(managed.text).header, ledger.properties),
        arrangement.changes(ledger, managed.pieces),
        *managed.ticked,
        *([managed.passages.own_text] if managed.passages else []),
        length=8,
    )


def erase(
    context: PageContext,
    op: Operation,
    source_id: str,
    has_its_words: Callable[[KeptNote, ManagedNote], bool] = lambda *_: False,
) -> None:
    """For a purge: keep nothing of this source, in its own withdrawal or in any other."""
    Withdrawal(source_id).save(context, op)
    for each in withdrawal.load_all(context):
        versions = [(note, ManagedNote(each.text(note))) for note in each.notes.values()]
        tainted = [
            (note, old) for note, old in versions if old.ledger and (source_id in old.text or has_its_words(note, old))
        ]
        for note, old in tainted:
            if each.is_own(note) or note.subject:
                each.keep(note, _without(old, source_id))
            else:
                del each.notes[note.id]
        if tainted:
            each.save(context, op)


def _without(managed: ManagedNote, source_id: str) -> str:
    """Also without the lists of pages and sources, which may name it. They are made again when the page returns."""
    assert managed.ledger is not None
    ledger = replace(managed.ledger, input_digest="")
    if record_of(ledger):
        rows = tuple(each for each in ledger.rows if each.startswith("+subject "))
        naming = [*_NAMING_PROPERTIES, *(name for name in ledger.properties if name not in ("type", "title"))]
        return managed.rewrite(replace(ledger, rows=rows), [], dict.fromkeys(naming, ()))
    text, marks = managed.text, list(ledger.marks)
    for piece, mark in zip(managed.generated, (mark for _, mark in managed.pieces if mark), strict=True):
        is_a_list_of_pages = "[[" in piece and not (mark.claims or mark.facts)
        if is_a_list_of_pages or any(ref.startswith(f"{source_id}/") for ref in mark.claims):
            text = text.replace(piece, "", 1)
            marks.remove(mark)
    return ManagedNote(text).with_ledger(replace(ledger, marks=tuple(marks)))
