"""The part of a pass that belongs to answers: questions in `ask/`, and filed answers whose passages changed."""

import logging
import os
import time
from contextlib import suppress
from pathlib import PurePosixPath

from wikid.ask import filing, thread
from wikid.ask.answering import MAX_QUESTION, draft
from wikid.ask.gather import Library
from wikid.claims import Notice
from wikid.config import VaultConfig
from wikid.errors import EditConflictError, OutageError, StandbyError, VaultError
from wikid.llm.client import Model
from wikid.pages.answer_content import Content
from wikid.pages.answer_text import Markdown
from wikid.pages.editor import Editor
from wikid.pages.kinds import answer
from wikid.sources.cache import SourceCache
from wikid.vault import layout
from wikid.vault.catalog import to_text
from wikid.walk import is_sync_conflict, is_temporary, walk

_MAX_NOTE_BYTES = 1 << 20
_FAILURES = "ask failures"
_log = logging.getLogger(__name__)


def answer_notes(library: Library, model: Model | None) -> tuple[list[Notice], float | None]:
    """What to tell the user, and the time to look again if a question is still being typed.

    Raises OutageError if the model cannot be reached. The question then stays open.
    """
    editor = library.editor
    config = editor.config
    review_answers(editor, library.source_cache)
    if config.settings.why_read_only and config.outbox is None:
        return [], None
    notices: list[Notice] = []
    waits: list[float] = []
    failed: dict[str, str] = {}
    told = editor.store.db.get(_FAILURES, dict[str, str], {})
    for path, stat in _notes(config).items():
        try:
            while due := _due(config, path):
                text, turn = due
                settled = min(stat.st_mtime, stat.st_ctime) + config.settings.watch.settle_seconds
                if not turn.is_ticked and time.time() < settled:
                    waits.append(settled)
                    break
                _answer(library, model, path, text, turn)
                notices.append(Notice(editor.labels("ask_ready"), answer.title_of(turn.question)))
        except EditConflictError:
            waits.append(time.time() + config.settings.watch.settle_seconds)
        except StandbyError:
            raise
        except OutageError:
            if not notices:
                raise
            return notices, time.time()  # what was answered is told first
        except (VaultError, OSError) as error:
            # The question stays open for the next pass. The user hears of each cause once.
            failed[path] = str(error)
            _log.warning("%s is not answered yet. %s", path, error)
            if told.get(path) != str(error):
                notices.append(Notice(editor.labels("ask_failed"), f"{path}: {error}", problem=True))
    if failed != told:
        editor.store.db.put(_FAILURES, failed)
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
        if path.endswith(".md") and stat.st_size <= _MAX_NOTE_BYTES and path not in listing.links
        if not (is_sync_conflict(path) or is_temporary(PurePosixPath(path).name) or layout.instructs_agents(path))
    }


def _due(config: VaultConfig, path: str) -> tuple[str, thread.Turn] | None:
    with suppress(FileNotFoundError):
        text = to_text((config.root / path).read_bytes())
        turn = thread.open_turn(text, PurePosixPath(path).stem)
        is_read_only = bool(config.settings.why_read_only)
        if turn and not (is_read_only and config.outbox and filing.outbox_file(config.outbox, turn.question).exists()):
            return text, turn
    return None


def _answer(library: Library, model: Model | None, path: str, text: str, turn: thread.Turn) -> None:
    editor = library.editor
    config = editor.config
    content, notes = draft([library], model, Content(turn.question[-MAX_QUESTION:]), earlier=turn.earlier)
    if config.settings.why_read_only and config.outbox:
        filing.to_outbox(editor, filing.outbox_file(config.outbox, turn.question), content)
        return
    with editor.change("query", answer.title_of(content.question)) as op:
        if op.read(path) != text:
            raise EditConflictError(f"{path} changed while it was being answered", "It is answered once it settles.")
        markdown = Markdown(editor, content, level=3).text()
        # A follow-up means little without the conversation, so it gets no page.
        if not turn.earlier and filing.is_worth_filing(editor, content):
            link = editor.page_link(filing.file(editor, op, content, notes))
            markdown += f"\n\n{editor.labels('ask_filed', link=link)}"
        text = thread.answered(text, turn, markdown)
        if (still := thread.open_turn(text, PurePosixPath(path).stem)) and still.start == turn.start:
            raise VaultError("An answer would not be recognised in this note", "Ask the question in a new note.")
        op.write(path, text, outside_wiki=True)


def review_answers(editor: Editor, source_cache: SourceCache) -> None:
    """Update the filed answers whose passages changed. An uncompiled source has no page, so no operation would."""
    store = editor.store
    filed = {path: answer.content_of(editor.ledger(path)) for path in store.paths("answer")}
    quoted = {path: [each for each in content.evidence if not each.claim] for path, content in filed.items() if content}
    if not any(quoted.values()) or editor.is_read_only:
        return
    source_cache.refresh()
    standing = answer.Standing(editor)
    stale = [
        path
        for path, passages in quoted.items()
        if any(standing(each) != each for each in passages)
        if (ledger := editor.ledger(path)) and store.page_with_id(ledger.id) == path
    ]
    if stale:
        with suppress(EditConflictError), editor.change("query") as op:
            for path in stale:
                answer.refresh(editor, op, path)
