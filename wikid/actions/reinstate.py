"""A source has returned: give back all that its withdrawal keeps, around what people have done since."""

from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, Subject
from wikid.ingest import earn, relate
from wikid.knowledge import credit, identity
from wikid.pages import compiled, conflict_copies, losses, synthesis, withdrawal
from wikid.pages.context import PageContext
from wikid.pages.editor import Editor
from wikid.pages.kinds import answer, part
from wikid.pages.kinds import source as source_page
from wikid.pages.managed_note import ManagedNote
from wikid.pages.registry import KINDS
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
    is_complete = True
    for note in kept.notes.values():
        if (text := kept.text(note)) is None:
            is_complete = False
        elif not kept.is_own(note):
            is_complete &= _restore_page(editor, op, note, text, [kept, *others])
        elif path := editor.store.page_with_id(note.id):
            # It may have been compiled anew, if its withdrawal was still on its way.
            conflict_copies.carry_edits(editor, op, ManagedNote(text), path)
    for other in others:
        if other.source_id in kept.neighbours and kept.source_id not in other.neighbours:
            other.meet([kept.source_id])
        if other.has_changed:
            other.save(editor, op)
    Withdrawal(kept.source_id).save(editor, op)
    editor.sync()
    _meet_newcomers(editor, op, kept, is_complete=is_complete)


def _restore_page(editor: Editor, op: Operation, note: KeptNote, text: str, withdrawals: list[Withdrawal]) -> bool:
    """Says whether the page is as it should be."""
    store, before = editor.store, ManagedNote(text)
    versions = [(each, each.notes[note.id]) for each in withdrawals if note.id in each.notes]
    if own := next(((each, theirs) for each, theirs in versions if each.is_own(theirs)), None):
        _hand_over_summary(note, text, *own)
        return True
    path = store.page_with_id(note.id)
    if path is None and before.passages:  # the owner's page has stayed, with nothing of wikid's
        KINDS["subject"].restore(editor, op, note.path, before)
        editor.sync()
        _hand_over(replace(note, removed=False, edits=""), before, withdrawals)
        return True
    if path is None:
        if any(identity.is_named_in(Subject(note.subject), each) for each in store.decided("deleted")):
            return True
        is_of_sources = bool(note.subject) or synthesis.is_one(before.ledger)
        if not is_of_sources or (last := withdrawal.last_removed(versions)) is None:
            return False
        path = withdrawal.put_back(editor, op, *last)
        editor.sync()
    kind, now = store.kind_of(path), editor.managed(path)
    is_untouched = now.text == text or losses.edits_of(now) == note.edits
    if kind == "source":
        source_page.restore_summary(editor, op, path, before)
    elif kind == "answer" and answer.edition_of(now.ledger) != answer.edition_of(before.ledger):
        return True  # the question was asked again
    elif is_untouched:
        op.write(path, text)
    else:
        KINDS[kind].restore(editor, op, path, before)
    editor.sync()
    _hand_over(replace(note, removed=False, edits=losses.edits_of(before) if is_untouched else ""), before, withdrawals)
    return True


def _hand_over(note: KeptNote, before: ManagedNote, withdrawals: list[Withdrawal]) -> None:
    """A source that left later saw a page that had lost this one already. It gets the fuller version."""
    named = losses.sources_in(before.ledger) if before.ledger else set()
    for each in withdrawals[1:]:
        theirs = each.notes.get(note.id)
        if theirs.order > note.order if theirs else each.source_id in named:
            each.keep(note, before.text)


def _hand_over_summary(note: KeptNote, text: str, other: Withdrawal, theirs: KeptNote) -> None:
    """Likewise for the page of a source that is still away, if its summary cited this one."""
    later, earlier = ManagedNote(other.text(theirs)), ManagedNote(text)
    origins = [compiled.bare_origin(each.ledger) for each in (later, earlier)]
    if theirs.order > note.order and origins[0] == origins[1] and losses.edits_of(later) == note.edits:
        other.keep(replace(theirs, order=note.order), text)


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
