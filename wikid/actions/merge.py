"""Make two pages one. It is a line in decisions.md, so removing the line parts them again."""

from wikid.claims import Decision, Detail
from wikid.errors import WikidError
from wikid.pages.ledger import SubjectLedger
from wikid.pages.workspace import Workspace
from wikid.text.words import fold


def merge(workspace: Workspace, absorbed: str, kept: str) -> None:
    """Both are paths of notes. The first stays, as a pointer, if a person wrote in it or links to it."""
    names = [_name(workspace, path) for path in (absorbed, kept)]
    if absorbed == kept:
        raise WikidError(f"Both names mean {kept}", "Name two different pages, by their paths if they share a title.")
    with workspace.change("merge", " → ".join(names)) as op:
        others = workspace.db.column("SELECT DISTINCT name FROM names WHERE path = ? ORDER BY name", absorbed)
        # Merging back the other way replaces the earlier choice.
        workspace.reverse(op, [each for each in workspace.store.decided("merge") if each.about[:1] == (names[1],)])
        aliases = tuple(name for name in others if fold(name) not in map(fold, names))
        ledger = workspace.store.ledger(absorbed)
        workspace.decide(
            op, Decision("merge", tuple(names), Detail(names=aliases, page=ledger.id if ledger else absorbed))
        )


def _name(workspace: Workspace, path: str) -> str:
    ledger, note = workspace.store.ledger(path), workspace.catalog.note(path)
    if isinstance(ledger, SubjectLedger):
        return ledger.name
    if note is None or not workspace.db.value("SELECT 1 FROM names WHERE path = ?", path):
        raise WikidError(f"{path} is not the page of a subject", "Only entity and concept pages can be merged.")
    return note.stem
