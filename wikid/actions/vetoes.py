"""What a person leaves out of a source that they approve. Each veto lasts, as the same edit made afterwards would."""

from collections.abc import Collection, Sequence

from wikid.actions import correct
from wikid.claims import CompiledSource, Decision, Detail, Subject
from wikid.errors import WikidError
from wikid.ingest.compiler import Gain
from wikid.pages.article import record_of
from wikid.pages.context import PageContext
from wikid.pages.editor import Editor
from wikid.text.words import fold
from wikid.vault.resolver import link_name
from wikid.vault.writer import Operation

VERB = "veto"  # of a box, which a claim's id or a page's path follows


def named(context: PageContext, draft: CompiledSource, gains: Sequence[Gain], names: Collection[str]) -> set[str]:
    """The claim ids and paths that are meant. A page may be given by its name, and need not gain anything yet."""
    known = {fold(claim.id): claim.id for claim in draft.claims}
    known |= {name: gain.path for gain in gains for name in (fold(gain.path), link_name(gain.path))}

    def meant(name: str) -> str:
        path = name if name in context.catalog else context.store.resolve(Subject(name))
        if fold(name) not in known and not (path and context.store.names_at(path)):
            raise WikidError(
                f"“{name}” is no claim of this proposal, and no subject's page", "Give a claim's id or a page's path."
            )
        return known.get(fold(name)) or str(path)

    return set(map(meant, names))


def apply(editor: Editor, draft: CompiledSource, gains: Sequence[Gain], vetoed: Collection[str], op: Operation) -> None:
    """To a source that has just been staged. Its pages may be others by now, so they are found by their subjects."""
    if not vetoed:
        return
    subjects = {name for gain in gains if gain.path in vetoed for name in gain.subjects}
    filed = [(subject.name, page) for subject, page in editor.store.subjects(draft.id) if page]
    created = {change.path for change in op.changes() if change.before is None}
    pages = {*(page for name, page in filed if name in subjects), *vetoed}
    for note in filter(None, map(editor.catalog.note, sorted(pages))):
        names = tuple(name for name, page in filed if page == note.path)
        record = record_of(editor.ledger(note.path))
        title = record.name if record else note.title
        if note.path in created:
            op.write(note.path, None)
            editor.decide(op, Decision("deleted", (title,), Detail(names=names)))
        else:
            editor.decide(op, Decision(VERB, (title, draft.origin.path), Detail(names=names, sources=(draft.id,))))
    correct.delete_claims(editor, op, draft.id, vetoed)
