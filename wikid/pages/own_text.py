"""What a person wrote in a note, apart from all that wikid generated there."""

import re
from pathlib import Path

from wikid.claims import Document
from wikid.errors import SourceError
from wikid.pages import pieces
from wikid.pages.context import PageContext
from wikid.pages.guest import lines
from wikid.pages.managed_note import ManagedNote
from wikid.text import header
from wikid.vault import layout, links
from wikid.vault.catalog import legible

_ANSWER = re.compile(r"^<!-- wikid:answer .*?^<!-- wikid:answer-end -->", re.MULTILINE | re.DOTALL)
# A claim, a quote under an answer, or a mark: the words are wikid's, though a person has changed or copied them.
_GENERATED = re.compile(r"\^(?:[cq]-[0-9a-f]{6}|do-\w+)|\u2060[°†]|\|✎?[⁰¹²³⁴-⁹]+\]\]")


def document(context: PageContext, path: str) -> Document | None:
    """Without its properties and comments. None if no words of theirs are left."""
    from wikid.sources.readers import markdown  # slow to import, and seldom needed

    note = context.catalog.note(path)
    try:
        text = _ANSWER.sub("", legible(context.catalog.read(path) or ""))
    except OSError:
        return None
    managed = ManagedNote(lines.without(text, lines.runs(text)), context.ledger(path))
    if note is None or managed.has_a_lost_ledger:
        return None
    if note.generated and not managed.ledger and layout.is_housekeeping(path):
        return None  # the log and the decisions, whose lines do not say who wrote them
    body = "\n\n".join(managed.written) if managed.ledger else header.split(managed.text).body
    theirs = [piece for piece in pieces.split(links.without_comments(body)) if not _GENERATED.search(piece)]
    try:
        units = markdown.read(Path(path), "\n" + pieces.join(theirs)).units if theirs else ()
    except SourceError:
        return None
    return Document(note.title, units) if units else None
