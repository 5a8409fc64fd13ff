"""The part of a pass that answers the notes in `ask/`."""

import logging
import os
import time
from collections.abc import Iterator
from pathlib import PurePosixPath

from wikid.ask import filing, plan, thread
from wikid.ask.drafting import Draft, Linked, Question, draft, links_in, readers_of
from wikid.ask.library import Library
from wikid.ask.thread import Turn
from wikid.claims import Notice
from wikid.config import VaultConfig
from wikid.errors import EditConflictError, OutageError, StandbyError, VaultError
from wikid.llm.client import Model
from wikid.pages.answer_text import InNote
from wikid.pages.editor import Editor
from wikid.pages.kinds import answer
from wikid.text.words import shorten
from wikid.vault import layout, markup
from wikid.vault.catalog import to_text
from wikid.vault.writer import Operation
from wikid.walk import is_sync_conflict, is_temporary, walk

_MAX_NOTE_BYTES = 1 << 20
_MAX_REQUEST = 8000  # characters
_EARLIER, _AN_OLDER_ANSWER = 6000, 300  # characters of the conversation that a follow-up is asked with
_PATIENCE = 30  # times as long as a question, a note must be still if nothing shows that it is finished
_OTHER_TEXTS = (".txt", ".markdown", ".text", ".rtf", ".docx", ".odt")
_FAILURES, _LOOKED = "ask failures", "ask looked"
_log = logging.getLogger(__name__)


class _NotAskedError(Exception):
    """The text under an answer may be only a remark."""


def answer_notes(library: Library, model: Model | None) -> tuple[list[Notice], float | None]:
    """What to tell the user, and the time to look again if a question is still being typed.

    Raises OutageError if the model cannot be reached. The question then stays open.
    """
    editor = library.editor
    config = editor.config
    if config.settings.why_read_only and config.outbox is None:
        return [], None
    notices: list[Notice] = []
    waits: list[float] = []
    troubles: dict[str, str] = {}
    db = editor.store.db
    told, has_looked = db.get(_FAILURES, dict[str, str], {}), db.get(_LOOKED, bool, False)
    for path, stat in _notes(config).items():
        try:
            if wait := _answer_note(library, model, path, stat, notices):
                waits.append(wait)
                troubles |= {path: told[path]} if path in told else {}
        except EditConflictError:
            waits.append(time.time() + config.settings.watch.settle_seconds)
        except StandbyError:
            raise
        except OutageError:
            if not notices:
                raise
            return notices, time.time()  # what was answered is told first
        except _NotAskedError as remark:
            troubles[path] = str(remark)
            # With fresh state, an old remark is no news.
            if has_looked and told.get(path) != str(remark):
                notices.append(Notice(editor.labels("ask_not_asked"), editor.labels("ask_not_asked_body", path=path)))
        except (VaultError, OSError) as error:
            # The question stays open for the next pass. The user hears of each cause once.
            troubles[path] = str(error)
            if told.get(path) != str(error):
                _log.warning("%s is not answered yet. %s", path, error)
                notices.append(Notice(editor.labels("ask_failed"), f"{path}: {error}", problem=True))
    if troubles != told or not has_looked:
        db.put(_FAILURES, troubles)
        db.put(_LOOKED, True)
    return notices, min(waits, default=None)


def _notes(config: VaultConfig) -> dict[str, os.stat_result]:
    folder = config.root / layout.ASK
    if folder.is_symlink() or not folder.is_dir():
        return {}
    try:
        listing = walk(folder, f"{layout.ASK}/")
    except OSError as error:
        _log.warning("%s cannot be read: %s", folder, error.strerror)
        return {}
    return {
        path: stat
        for path, stat in sorted(listing.files.items())
        if path.lower().endswith((".md", *_OTHER_TEXTS)) and path not in listing.links
        if not (is_sync_conflict(path) or is_temporary(PurePosixPath(path).name) or layout.instructs_agents(path))
    }


def _answer_note(
    library: Library, model: Model | None, path: str, stat: os.stat_result, notices: list[Notice]
) -> float | None:
    """Adds a notice for each answer. Returns when the note will have been still for long enough, if it has not."""
    editor = library.editor
    if not path.endswith(".md") or stat.st_size > _MAX_NOTE_BYTES:
        raise VaultError("Only a Markdown note of up to 1 MiB is answered", "Ask in a new note, named `….md`.")
    while True:
        try:
            text = to_text((editor.config.root / path).read_bytes())
        except FileNotFoundError:
            return None
        turns = list(_open_turns(editor.config, path, text))
        if not turns:
            return None
        turn = next((each for each in turns if not _may_be_a_remark(each)), turns[-1])
        patience = {"question": 1, "statement": _PATIENCE}.get(turn.form, 0)
        settled = min(stat.st_mtime, stat.st_ctime) + patience * editor.config.settings.watch.settle_seconds
        if patience and time.time() < settled:
            return settled
        if _may_be_a_remark(turn):
            raise _NotAskedError(len(turn.earlier))
        found = "ask_ready" if _answer(library, model, path, text, turn).content.statements else "ask_none"
        title = editor.labels("ask_kept" if turn.form == "standing" else found)
        notices.append(Notice(title, answer.title_of(turn.question)))


def _open_turns(config: VaultConfig, path: str, text: str) -> Iterator[Turn]:
    outbox = config.outbox if config.settings.why_read_only else None
    for turn in thread.open_turns(text, PurePosixPath(path).stem):
        if not (outbox and (turn.form == "standing" or filing.outbox_file(outbox, turn.question).exists())):
            yield turn


def _may_be_a_remark(turn: Turn) -> bool:
    return turn.form == "statement" and bool(turn.earlier) and not plan.is_a_request(turn.question)


def _question(library: Library, model: Model | None, path: str, turn: Turn) -> Question:
    editor = library.editor
    if len(turn.question) > _MAX_REQUEST:
        remedy = "Put the long text in a note of its own, and link that."
        raise VaultError(f"A request may have {_MAX_REQUEST:,} characters at most", remedy)
    editor.refresh()
    own = links_in(editor, turn.typed, path)
    paths = [*own.paths, *(file for each in turn.earlier for file in links_in(editor, each.typed, path).paths)]
    linked = Linked(tuple(dict.fromkeys(paths)), own.broken)
    reader = readers_of([library], model, linked.paths)[0]
    said: list[str] = []
    for each in turn.earlier:
        said += thread.paragraphs_of(each.typed)
        # An answer that was made with no model may quote notes that none is to see.
        if all(map(reader.may_read, thread.notes_quoted(each.answer))):
            gist = thread.gist(each.answer)
            said.append(gist[: _EARLIER * 3 // 4] if each is turn.earlier[-1] else shorten(gist, _AN_OLDER_ANSWER))
    earlier = "\n".join([*said, turn.context]).strip()[-_EARLIER:]
    return Question(turn.question, earlier=earlier, linked=linked, page=filing.page_of(editor, turn.question))


def _answer(library: Library, model: Model | None, path: str, text: str, turn: Turn) -> Draft:
    editor = library.editor
    config = editor.config
    drafted = draft([library], model, _question(library, model, path, turn))
    if config.settings.why_read_only and config.outbox:
        filing.to_outbox(editor, filing.outbox_file(config.outbox, turn.question), drafted)
        return drafted
    with editor.change("query", answer.title_of(turn.question)) as op:
        if op.read(path) != text:
            raise EditConflictError(f"{path} changed while it was being answered", "It is answered once it settles.")
        text = thread.answered(text, turn, _shown(editor, op, turn, drafted))
        if any(still.start == turn.start for still in thread.open_turns(text, PurePosixPath(path).stem)):
            raise VaultError("An answer would not be recognised in this note", "Ask the question in a new note.")
        op.write(path, text, outside_wiki=True)
    return drafted


def _shown(editor: Editor, op: Operation, turn: Turn, drafted: Draft) -> str:
    """What goes under the question. The answer is filed too, if it is worth a page."""
    labels, content = editor.labels, drafted.content
    if turn.form == "standing":
        page = filing.file(editor, op, drafted, tick=True)
        return f"{labels('ask_kept_in', link=editor.page_link(page))}\n\n!{markup.link(page)}"
    parts = [InNote(editor, content, filing.subjects(editor, drafted)).text()]
    if drafted.leads and not content.statements:
        parts.append(f"{labels('ask_related')}: {' · '.join(map(editor.page_link, drafted.leads))}")
    # A follow-up means little without the conversation, so it gets no page.
    if not (turn.earlier or turn.context):
        if filing.is_worth_filing(editor, content):
            parts.append(labels("ask_filed", link=editor.page_link(filing.file(editor, op, drafted))))
        parts += ["---", thread.keep_box(labels("ask_keep"))]
    return "\n\n".join(parts)
