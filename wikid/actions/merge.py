"""Make two pages one. It is a line in decisions.md, so removing the line parts them again."""

from wikid.claims import Decision, Detail
from wikid.errors import WikidError
from wikid.pages.article import record_of
from wikid.pages.context import PageContext
from wikid.pages.editor import Editor
from wikid.text.words import fold


def merge(editor: Editor, absorbed: str, kept: str) -> None:
    """Both are paths of notes. The first stays, as a pointer, if a person wrote in it or links to it."""
    names = [_name(editor, path) for path in (absorbed, kept)]
    if absorbed == kept:
        raise WikidError(f"Both names mean {kept}", "Name two different pages, by their paths if they share a title.")
    with editor.change("merge", " → ".join(names)) as op:
        others = [found.name for found in editor.store.names_at(absorbed)]
        # Merging back the other way replaces the earlier choice.
        editor.reverse(op, [each for each in editor.store.decided("merge") if each.about[:1] == (names[1],)])
        aliases = tuple(name for name in others if fold(name) not in map(fold, names))
        detail = Detail(names=aliases, page=_identity(editor, absorbed), into=_identity(editor, kept))
        editor.decide(op, Decision("merge", tuple(names), detail))


def _identity(context: PageContext, path: str) -> str:
    """A person's page has an id only for as long as wikid appends to it."""
    ledger = context.ledger(path)
    record = record_of(ledger)
    return ledger.id if ledger and record and not record.guest else path


def _name(context: PageContext, path: str) -> str:
    note = context.catalog.note(path)
    if record := record_of(context.ledger(path)):
        return record.name
    if note is None or not context.store.names_at(path):
        raise WikidError(f"{path} is not the page of a subject", "Only entity and concept pages can be merged.")
    return note.stem
