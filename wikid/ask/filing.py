"""Where an answer is kept: a page of the wiki, a deck in `outputs/`, or the outbox of a read-only vault."""

import re
from collections import Counter
from pathlib import Path

from wikid.ask import thread
from wikid.ask.drafting import Draft
from wikid.digests import digest
from wikid.errors import VaultError
from wikid.pages.answer_content import Content
from wikid.pages.answer_text import Page, Slides
from wikid.pages.context import PageContext
from wikid.pages.kinds import answer
from wikid.pages.ledger import Ledger
from wikid.pages.managed_note import Block, ManagedNote
from wikid.state.files import write_atomically
from wikid.text.words import fold
from wikid.vault import layout, markup
from wikid.vault.writer import Operation

_MAX_SUBJECTS, _IN_A_TITLE = 6, 3
_MARP_HEADER = "---\nmarp: true\npaginate: true\n---\n"


def question_id(question: str, format: str = "note") -> str:
    """The same whatever the case, spacing and punctuation."""
    return digest("answer", format, *re.findall(r"\w+[+#]*", fold(question)), length=8)


def page_of(context: PageContext, question: str, format: str = "note") -> str:
    return context.store.page_with_id(question_id(question, format)) or ""


def is_worth_filing(context: PageContext, content: Content) -> bool:
    """An answer from one source adds nothing to that source's page, unless it replaces an earlier answer."""
    if content.format == "marp" or page_of(context, content.question, content.format):
        return bool(content.statements)
    return len(content.sources) > 1


def file(context: PageContext, op: Operation, drafted: Draft, *, tick: bool = False) -> str:
    """With `tick`, its question becomes a standing one."""
    content = drafted.content
    page_id = question_id(content.question, content.format)
    if content.format != "marp":
        return answer.file(context, op, page_id, answer.Filed(content, subjects(context, drafted)), tick=tick)
    title = _deck_title(context, drafted)
    path = _deck_path(context, op, page_id, title)
    op.write(path, _deck(context, ManagedNote(op.read(path)), page_id, title, content))
    return path


def outbox_file(outbox: Path, question: str, format: str = "note") -> Path:
    return outbox / f"{layout.file_stem(answer.title_of(question))} ({question_id(question, format)}).md"


def to_outbox(context: PageContext, file: Path, drafted: Draft) -> None:
    content = drafted.content
    page_id = question_id(content.question, content.format)
    try:
        managed = ManagedNote(file.read_text(encoding="utf-8", errors="replace") if file.exists() else None)
        if content.format == "marp":
            text = _deck(context, managed, page_id, _deck_title(context, drafted), content)
        else:
            blocks = [_title(answer.title_of(content.question)), *Page(context, content).blocks()]
            text = managed.rewrite(Ledger(kind="note", id=page_id), blocks)
        write_atomically(file, text.encode())
    except OSError as error:
        raise VaultError(f"{file} cannot be written: {error.strerror}", "Check the `outbox` folder.") from error


def subjects(context: PageContext, drafted: Draft) -> tuple[str, ...]:
    """The notes that the question names, then those that the cited claims are most about."""
    about = Counter(page for each in drafted.content.evidence for page in context.store.pages_of(each.ref))
    return tuple(dict.fromkeys([*drafted.subjects, *(page for page, _ in about.most_common())]))[:_MAX_SUBJECTS]


def _title(title: str) -> Block:
    return Block("title", f"# {markup.text(title)}")


def _deck_title(context: PageContext, drafted: Draft) -> str:
    """A question makes a title. A request, such as "Make five slides on…", gives way to what it is about."""
    content = drafted.content
    if thread.ends_as_a_question(content.question):
        return answer.title_of(content.question)
    pages = drafted.subjects[:_IN_A_TITLE] or subjects(context, drafted)[:1]
    names = " · ".join(note.title for note in map(context.catalog.note, pages) if note)
    first_source = next((each.title for each in content.references if each.title), "")
    return answer.title_of(names or first_source or content.question)


def _deck(context: PageContext, managed: ManagedNote, page_id: str, title: str, content: Content) -> str:
    blocks = [_title(title), *Slides(context, content).blocks()]
    return ("" if managed.text else _MARP_HEADER) + managed.rewrite(Ledger(kind="note", id=page_id), blocks)


def _deck_path(context: PageContext, op: Operation, page_id: str, title: str) -> str:
    for path in context.catalog.paths(layout.OUTPUTS):
        note = context.catalog.note(path)
        if note and note.generated and (ledger := ManagedNote(op.read(path)).ledger) and ledger.id == page_id:
            return path
    return context.catalog.free_path(layout.OUTPUTS, title, "slides")
