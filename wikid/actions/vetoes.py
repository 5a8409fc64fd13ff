"""What a person leaves out of a source that they approve. Each veto lasts, as the same edit made afterwards would."""

from collections.abc import Collection, Sequence

from wikid.actions import correct
from wikid.claims import CompiledSource, Decision, Detail
from wikid.errors import WikidError
from wikid.ingest.compiler import Gain
from wikid.pages.article import record_of
from wikid.pages.editor import Editor
from wikid.text.words import fold
from wikid.vault.resolver import link_name
from wikid.vault.writer import Operation

VERB = "veto"  # of a box, which a claim's id or a page's path follows


def named(draft: CompiledSource, gains: Sequence[Gain], names: Collection[str]) -> set[str]:
    """The claim ids and paths that are meant. A page may be given by its name."""
    known = {fold(claim.id): claim.id for claim in draft.claims}
    known |= {name: gain.path for gain in gains for name in (fold(gain.path), link_name(gain.path))}
    if unknown := [name for name in names if fold(name) not in known]:
        raise WikidError(
            f"“{unknown[0]}” is no claim or page of this proposal",
            "Give a claim's id or a page's path, as it has them.",
        )
    return {known[fold(name)] for name in names}


def apply(editor: Editor, draft: CompiledSource, gains: Sequence[Gain], vetoed: Collection[str], op: Operation) -> None:
    """To a source that has just been staged. Its pages may be others by now, so they are found by their subjects."""
    if not vetoed:
        return
    subjects = {name for gain in gains if gain.path in vetoed for name in gain.subjects}
    filed = [(subject.name, page) for subject, page in editor.store.subjects(draft.id) if page]
    created = {change.path for change in op.changes() if change.before is None}
    for page in sorted({page for name, page in filed if name in subjects}):
        names = tuple(name for name, other in filed if other == page)
        record = record_of(editor.ledger(page))
        if record and page in created:
            op.write(page, None)
            editor.decide(op, Decision("deleted", (record.name,), Detail(names=names)))
        else:
            title = record.name if record else names[0]
            editor.decide(op, Decision(VERB, (title, draft.origin.path), Detail(names=names, sources=(draft.id,))))
    correct.delete_claims(editor, op, draft.id, vetoed)
