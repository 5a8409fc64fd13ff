"""Add, reword or strike out a claim on its source page, for someone who is not editing that page."""

from collections.abc import Collection

from msgspec.structs import replace

from wikid.claims import Document
from wikid.errors import WikidError
from wikid.ingest import passage, relate
from wikid.knowledge.store import Source, StoredClaim
from wikid.pages import compiled, corrections
from wikid.pages.editor import Editor
from wikid.pages.kinds import source as source_page
from wikid.pages.ledger import Ledger, row
from wikid.pages.managed_note import ManagedNote
from wikid.pages.quotes import fingerprint
from wikid.vault.writer import Operation


def add(editor: Editor, source: Source, document: Document, words: str, context_tokens: int | None) -> StoredClaim:
    """For a passage of the source, as it was compiled."""
    with editor.change("claim", source.origin.path) as op:
        whole = compiled.load(editor, source.page)
        assert whole is not None
        fuller, claim = passage.with_claim_for(whole, document, words, context_tokens)
        if fuller is not whole:
            if compiled.struck_quotes(editor, source.page) & {fingerprint(quote.text) for quote in claim.quotes}:
                raise WikidError("The claim for that passage was struck out", "Ask the user before you rely on it.")
            source_page.render(editor, op, source.page, relate.relate(editor.store, fuller))
    return next(each for each in editor.store.claims_from(source.id) if each.claim.id == claim.id)


def reword(editor: Editor, cited: StoredClaim, text: str) -> None:
    """The words have been checked. They are wikid's from now on, and no person's."""
    with editor.change("correct", _title(cited)) as op:
        _refuse_if_theirs(editor, cited)
        whole = compiled.load(editor, cited.source.page)
        assert whole is not None
        claims = (replace(each, text=text) if each.id == cited.claim.id else each for each in whole.claims)
        source_page.render(editor, op, cited.source.page, replace(whole, claims=tuple(claims)))


def strike(editor: Editor, cited: StoredClaim) -> None:
    with editor.change("strike", _title(cited)) as op:
        _refuse_if_theirs(editor, cited)
        delete_claims(editor, op, cited.source.id, [cited.claim.id])


def _title(cited: StoredClaim) -> str:
    """For the log, which must not keep words that a purge would miss."""
    return f"{cited.source.origin.path} {cited.claim.id}"


def delete_claims(editor: Editor, op: Operation, source_id: str, claim_ids: Collection[str]) -> None:
    """Just as a person deletes their items, so that they stay out through any recompile."""
    for path in sorted({each.page for each in editor.store.claims_from(source_id) if each.claim.id in claim_ids}):
        managed = ManagedNote(op.read(path), editor.ledger(path))
        op.write(path, managed.without_pieces(lambda mark: any(each in claim_ids for each in mark.claims)))
    editor.sync()


def forget_striking(editor: Editor, op: Operation, path: str, before: Ledger, after: Ledger) -> None:
    """For undo: or the note, which has changed since, would go on taking the claim for one that a person deleted."""
    managed = ManagedNote(op.read(path), editor.ledger(path))
    if managed.ledger and (struck := _unmarked(after) - _unmarked(before)):
        gone = tuple(row("claim", claim_id) for claim_id in struck)
        rows = tuple(each for each in managed.ledger.rows if not each.startswith(gone))
        hidden = tuple(each for each in managed.ledger.hidden if each not in struck)
        op.write(path, managed.with_ledger(replace(managed.ledger, input_digest="", rows=rows, hidden=hidden)))


def _unmarked(ledger: Ledger) -> set[str]:
    return {each.partition(" ")[0] for each in ledger.tagged("claim")}


def _refuse_if_theirs(editor: Editor, cited: StoredClaim) -> None:
    if editor.store.claim(cited.ref) != cited:
        raise WikidError(f"The claim {cited.claim.id} has changed meanwhile", "Read it again.")
    if cited.claim.id in corrections.taken_over(editor.managed(cited.page)):
        raise WikidError(f"The user has rewritten {cited.claim.id} in {cited.page}", "Ask them to change it there.")
