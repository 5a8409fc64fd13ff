"""A question from a command, an agent or a program."""

import logging
from collections.abc import Sequence
from typing import Literal, get_args

from msgspec import Struct

from wikid.ask import filing
from wikid.ask.drafting import Draft, Question, draft, links_in
from wikid.ask.library import Library
from wikid.errors import EditConflictError, VaultError, WikidError
from wikid.llm.client import Model
from wikid.pages.answer_content import Content, Evidence
from wikid.pages.answer_text import Terminal
from wikid.pages.editor import Editor
from wikid.pages.kinds.answer import title_of
from wikid.vault import links
from wikid.vault.catalog import legible

Format = Literal["note", "table", "marp"]
MAX_QUESTION = 2000  # characters
_TRIES = 3
_log = logging.getLogger(__name__)


class Citation(Struct, frozen=True):
    label: str  # as the answer's text lists it
    source: str  # the raw file, or a note
    quote: str
    claim: str  # a link target for the claim, or empty for a passage
    own: bool = False  # it is the user's own note, and no source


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
    editor.refresh()
    linked, question = links_in(editor, question), links.labels_only(question)
    page = filing.page_of(editor, question, format)
    drafted = draft(libraries, model, Question(question, format, wide, linked=linked, page=page))
    content, path = drafted.content, None
    try:
        path = _save(editor, drafted) if save else None
    except VaultError as error:
        _log.warning("The answer was not filed. %s", error)
    text = Terminal(editor, content).text()
    if drafted.leads and not content.statements:
        leads = ("".join(filter(str.isprintable, lead)) for lead in drafted.leads)
        text += f"\n\n{editor.labels('ask_related')}:\n" + "\n".join(f"- {lead}" for lead in leads)
    return Answer(text, [_citation(content, each) for each in content.evidence], path)


def _citation(content: Content, evidence: Evidence) -> Citation:
    return Citation(
        content.reference(evidence.digest).label,
        evidence.source,
        " ".join(quote.text for quote in evidence.quotes),
        evidence.claim and f"{evidence.page}#^{evidence.ref.partition('/')[2]}",
        evidence.is_note,
    )


def _save(editor: Editor, drafted: Draft, tries: int = _TRIES) -> str | None:
    config, content = editor.config, drafted.content
    if editor.is_read_only and config.outbox:
        if not content.statements:
            return None
        file = filing.outbox_file(config.outbox, content.question, content.format)
        filing.to_outbox(editor, file, drafted)
        return file.resolve().as_posix()
    if config.settings.why_read_only or not filing.is_worth_filing(editor, content):
        return None
    try:
        with editor.change("query", title_of(content.question)) as op:
            return filing.file(editor, op, drafted)
    except EditConflictError:
        if tries == 1:
            raise
        return _save(editor, drafted, tries - 1)
