"""Take out of the pages what cites no claim, and so does not go with a purged source: headings, titles and names."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from msgspec.structs import replace

from wikid.actions.purge_traces import Traces
from wikid.knowledge.stale import line_of
from wikid.lint import maps
from wikid.pages import prose_text
from wikid.pages.editor import Editor
from wikid.pages.kinds import essay, topic
from wikid.pages.ledger import Mark
from wikid.pages.managed_note import ManagedNote
from wikid.pages.withdrawal import KeptNote
from wikid.vault import links
from wikid.vault.writer import Operation


def clear(editor: Editor, op: Operation, traces: Traces) -> set[str]:
    """Once the source is withdrawn. Returns the titles that went."""
    for path in filter(None, map(editor.store.page_with_id, sorted(traces.page_ids))):
        _clear_uncited(editor, op, traces, path)
    editor.sync()
    titles = set(_clear_essays(editor, op, traces))
    for note in topic.by_size(editor):
        if traces.are_on_page(note.id, note.name) and topic.may_be_named_afresh(editor, note):
            maps.name_afresh(editor, op, note)
    # These keep the place of a page that is away, by its name.
    editor.store.stale.mark(*map(line_of, traces.removed))
    editor.settle(op)
    return titles


def is_kept_with(traces: Traces, note: KeptNote, old: ManagedNote) -> bool:
    """Whether a version of a page that is kept for another source's return has any of those."""
    named = f"{PurePosixPath(note.path).stem} {old.properties.get('title', '')}"
    return note.id in traces.page_ids and (
        traces.may_be_in(named) or bool(_uncited(traces, old)) or any(path in old.text for path in traces.removed)
    )


def _uncited(traces: Traces, managed: ManagedNote) -> set[Mark]:
    prose = ((piece, mark) for piece, mark in managed.pieces if mark and prose_text.is_prose(mark))
    return {mark for piece, mark in prose if not mark.claims and traces.may_be_in(links.labels_only(piece))}


def _clear_uncited(editor: Editor, op: Operation, traces: Traces, path: str) -> None:
    managed = editor.managed(path)
    if managed.ledger and not managed.passages and (unwanted := _uncited(traces, managed)):
        left = ManagedNote(ManagedNote(op.read(path), managed.ledger).without_pieces(unwanted.__contains__))
        ledger = left.ledger or managed.ledger
        # With their marks, they would count as deleted by a person.
        marks = tuple(mark for mark in ledger.marks if mark not in unwanted)
        op.write(path, left.with_ledger(replace(ledger, marks=marks, input_digest="")))
        editor.store.stale.mark(path)


def _clear_essays(editor: Editor, op: Operation, traces: Traces) -> Iterator[str]:
    for path in editor.store.paths("essay"):
        ledger = editor.ledger(path)
        if ledger and not editor.store.is_copy(path):
            title = essay.title_of(ledger)
            is_emptied = ledger.id in traces.page_ids and not prose_text.cited_in(ledger)
            if is_emptied and not editor.managed(path).has_own_text:
                op.write(path, None)
            elif is_emptied or traces.are_on_page(ledger.id, title):
                essay.drop_title(editor, op, path)
            else:
                continue
            editor.sync()
            yield title
