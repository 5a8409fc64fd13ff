"""Remove a subject's page. It is a `deleted` line in decisions.md, so removing the line brings the page back."""

from wikid.claims import Decision, Detail
from wikid.errors import WikidError
from wikid.pages.article import record_of
from wikid.pages.editor import Editor


def remove(editor: Editor, path: str) -> None:
    """Its claims stay on their source pages. If a person wrote in it, the page stays with only what they wrote."""
    ledger = editor.ledger(path)
    record = record_of(ledger)
    if ledger is None or record is None or record.guest:
        raise WikidError(f"{path} is not a subject's page that wikid made", "Delete it yourself if you want it gone.")
    with editor.change("delete", record.name) as op:
        names = tuple(sorted({subject.name for _, subject in editor.store.subjects_on(path)} - {record.name}))
        op.read(path)  # so that a save from now on stops the removal
        if editor.managed(path).has_own_text:
            detail = Detail(names=names, emptied=ledger.id)
        else:
            detail = Detail(names=names, page=ledger.id)
            op.write(path, None)
        editor.decide(op, Decision("deleted", (record.name,), detail))
