"""A source has returned: give back all that its withdrawal keeps, around what people have done since."""

from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, Subject
from wikid.ingest import earn, relate
from wikid.knowledge import credit, identity
from wikid.pages import compiled, losses, withdrawal
from wikid.pages.context import PageContext
from wikid.pages.editor import Editor
from wikid.pages.kinds import answer, part, subject
from wikid.pages.kinds import source as source_page
from wikid.pages.managed_note import ManagedNote
from wikid.pages.withdrawal import KeptNote, Withdrawal
from wikid.vault import markup
from wikid.vault.writer import Operation


def bring_back(editor: Editor, source_id: str) -> str:
    """For a source whose file is back. Returns its title, if its claims are in the wiki again."""
    with editor.change("restore") as op:
        kept = withdrawal.load(editor, source_id)
        if kept.is_of_passages:
            restore_pages(editor, op, kept)
            return ""
        # The notes of its claims go first, since the source's page is read through them.
        for note in sorted(filter(kept.is_own, kept.notes.values()), key=lambda note: note.id, reverse=True):
            if text := kept.text(note):
                _restore_own(editor, op, note, text)
                editor.sync()
            del kept.notes[note.id]
        path = kept.origin.path if kept.origin else ""
        kept.origin = None
        kept.save(editor, op)
        editor.sync()
        if (source := editor.store.source(source_id)) and editor.store.is_standing(source_id):
            restore_pages(editor, op, kept)
            op.title, op.undoable = credit.short_title(source.origin), True
            op.remarks.append(f"{editor.labels('log_source')} {markup.code_span(path)}")
    return op.title


def _restore_own(editor: Editor, op: Operation, note: KeptNote, text: str) -> None:
    path = editor.store.page_with_id(note.id)
    if path is None:
        withdrawal.put_back(editor, op, note, text)
    elif (origin := compiled.bare_origin(editor.ledger(path))) and origin.digest:
        return  # a person has restored it, or it never left
    elif losses.edits_of(editor.managed(path)) == note.edits:
        op.write(path, text)
    elif origin:
        source_page.reinstate(editor, op, path, ManagedNote(text))
    else:
        part.restore(editor, op, path, ManagedNote(text))


def returned(context: PageContext) -> list[str]:
    """The ids of the sources that are in the wiki again, and whose withdrawals have yet to be given back."""
    return list(filter(context.store.is_standing, withdrawal.source_ids(context)))


def restore_pages(editor: Editor, op: Operation, kept: Withdrawal) -> None:
    """For a source that stands again."""
    others = [each for each in withdrawal.load_all(editor) if each.source_id != kept.source_id]
    handed_over: dict[str, Withdrawal] = {}
    is_complete = True
    for note in (note for note in kept.notes.values() if not kept.is_own(note)):
        versions = [(each, each.notes[note.id]) for each in (kept, *others) if note.id in each.notes]
        text = kept.text(note)
        is_complete &= text is not None and _restore_page(editor, op, note, text, versions)
        # A source that left later saw a page that had lost this one already. It gets the fuller version.
        for other, later in versions:
            if text and later.order > note.order and not other.is_own(later) and editor.store.page_with_id(note.id):
                other.keep(replace(note, edits=""), text)
                handed_over[other.source_id] = other
    for other in others:
        if other.source_id in kept.neighbours and kept.source_id not in other.neighbours:
            other.neighbours = tuple(sorted((*other.neighbours, kept.source_id)))
            handed_over[other.source_id] = other
    for each in (*handed_over.values(), Withdrawal(kept.source_id)):
        each.save(editor, op)
    editor.sync()
    _meet_newcomers(editor, op, kept, is_complete=is_complete)


def _restore_page(
    editor: Editor, op: Operation, note: KeptNote, text: str, versions: list[tuple[Withdrawal, KeptNote]]
) -> bool:
    """Says whether the page is as it should be."""
    store, before = editor.store, ManagedNote(text)
    path = store.page_with_id(note.id)
    if path is None:
        if any(identity.is_named_in(Subject(note.subject), each) for each in store.decided("deleted")):
            return True
        if not note.subject or (last := withdrawal.last_removed(versions)) is None:
            return False
        path = withdrawal.put_back(editor, op, *last)
        editor.sync()
        if last[0] is note:
            return True
    kind = store.kind_of(path)
    if kind == "source":
        source_page.restore_summary(editor, op, path, before)
    elif kind == "answer" and answer.edition_of(editor.ledger(path)) != answer.edition_of(before.ledger):
        return True  # the question was asked again
    elif losses.edits_of(editor.managed(path)) == note.edits:
        op.write(path, text)
    else:
        (answer if kind == "answer" else subject).restore(editor, op, path, before)
    editor.sync()
    return True


def _meet_newcomers(editor: Editor, op: Operation, kept: Withdrawal, *, is_complete: bool) -> None:
    """Sources that came meanwhile may disagree with this one, or earn a page together with it."""
    source = editor.store.source(kept.source_id)
    whole = compiled.load(editor, source.page) if source else None
    if source is None or whole is None:
        return
    newcomers = losses.neighbours(editor, whole.subjects) - {kept.source_id, *kept.neighbours}
    if newcomers:
        origin = replace(whole.origin, uncompared=whole.origin.compiler != EXTRACTIVE)
        source_page.render(
            editor, op, source.page, replace(relate.relate_to(editor.store, whole, newcomers), origin=origin)
        )
        editor.sync()
    if newcomers or not is_complete:
        earn.create_pages(editor, op, whole)
