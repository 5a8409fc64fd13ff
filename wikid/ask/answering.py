"""One question: plan, gather, compose, file."""

import logging
from collections.abc import Sequence
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from wikid.ask import compose, filing, plan
from wikid.ask.gather import Library, gather
from wikid.digests import digest
from wikid.errors import EditConflictError, VaultError, WikidError
from wikid.llm.client import Model
from wikid.pages.answer_content import Content
from wikid.pages.answer_text import Terminal
from wikid.pages.editor import Editor
from wikid.pages.kinds.answer import title_of
from wikid.vault.catalog import legible

Format = Literal["note", "table", "marp"]
MAX_QUESTION = 2000  # characters
_TRIES = 3
_LEADS = 3
_log = logging.getLogger(__name__)


class Citation(Struct, frozen=True):
    label: str  # as in the answer's text, and in its page
    source: str  # the raw file
    quote: str
    claim: str  # a link target for the claim, or empty for a passage


class Answer(Struct, frozen=True):
    text: str  # for a terminal, with its citations
    citations: list[Citation]  # empty if the vault does not know
    path: str | None  # None if it was not filed


def ask(
    libraries: Sequence[Library],
    model: Model | None,
    question: str,
    *,
    save: bool = True,
    wide: bool = False,
    format: Format = "note",
) -> Answer:
    """The first library gives the language, and is where the answer is filed."""
    question = " ".join(legible(question).split())
    if not any(map(str.isalnum, question)) or len(question) > MAX_QUESTION:
        raise WikidError("The question is empty or too long", f"Ask in at most {MAX_QUESTION:,} characters.")
    if format not in get_args(Format):
        raise WikidError(f'"{format}" is not a format', f"Choose one of: {', '.join(get_args(Format))}.")
    editor = libraries[0].editor
    content, notes = draft(libraries, model, Content(question, format), wide=wide)
    path = None
    try:
        path = _save(editor, content, notes) if save else None
    except VaultError as error:
        _log.warning("The answer was not filed. %s", error)
    text = Terminal(editor, content).text()
    if notes and not content.statements:
        leads = ("".join(filter(str.isprintable, note)) for note in notes[:_LEADS])
        text += f"\n\n{editor.labels('ask_related')}:\n" + "\n".join(f"- {lead}" for lead in leads)
    labels = content.source_labels()
    citations = [
        Citation(
            labels[each.source],
            each.source,
            " ".join(quote.text for quote in each.quotes),
            each.claim and f"{each.page}#^{each.ref.partition('/')[2]}",
        )
        for each in content.evidence
    ]
    return Answer(text, citations, path)


def draft(
    libraries: Sequence[Library], model: Model | None, blank: Content, *, earlier: str = "", wide: bool = False
) -> tuple[Content, list[str]]:
    """The answer, and the notes that match the question. Holds no lock and writes nothing to the vault."""
    editor = libraries[0].editor
    searches = plan.searches(model, blank.question, earlier, wide or blank.format != "note")
    found = gather(libraries, searches)
    if model:
        content = compose.compose(model, editor.labels, blank, earlier, found.findings, len(searches))
    else:
        content = compose.quote(blank, found.findings, len(searches))
    said = (each.text or each.evidence[0].wording for each in content.statements)
    return replace(content, edition=digest(*said, length=6)), found.notes


def _save(editor: Editor, content: Content, notes: list[str], tries: int = _TRIES) -> str | None:
    config = editor.config
    if editor.is_read_only:
        if config.outbox is None or not content.statements:
            return None
        file = filing.outbox_file(config.outbox, content.question, content.format)
        filing.to_outbox(editor, file, content)
        return file.resolve().as_posix()
    if not filing.is_worth_filing(editor, content):
        return None
    try:
        with editor.change("query", title_of(content.question)) as op:
            return filing.file(editor, op, content, notes)
    except EditConflictError:
        if tries == 1:
            raise
        return _save(editor, content, notes, tries - 1)
