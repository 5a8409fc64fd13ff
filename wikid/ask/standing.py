"""Filed answers follow their evidence. A standing question is answered afresh, and a new conclusion is told."""

import logging
from contextlib import suppress
from datetime import date

from msgspec.structs import replace

from wikid.ask import compose, drafting, excerpts, filing
from wikid.ask.drafting import Draft
from wikid.ask.library import Library
from wikid.claims import Notice
from wikid.digests import digest
from wikid.errors import EditConflictError, ReplyError
from wikid.llm.client import Model
from wikid.llm.prompts.ask import Request
from wikid.pages import answer_edits
from wikid.pages.answer_content import Content
from wikid.pages.answer_evidence import CurrentEvidence
from wikid.pages.editor import Editor
from wikid.pages.kinds import answer
from wikid.pages.kinds.answer import Change, Filed
from wikid.sources.cache import SourceCache
from wikid.text.words import shorten

_LOOKED = "standing questions looked at"  # by page id, a digest of the sources and the answer at the time
_TOLD = "standing questions told"  # by page id, the edition that was asked for and the conclusion
_TOLD_CHARACTERS = 300
_log = logging.getLogger(__name__)


def review_answers(editor: Editor, source_cache: SourceCache) -> float | None:
    """Update the filed answers whose passages changed. An uncompiled source has no page, so no operation would.

    Returns when to look again, if a file is missing that may yet return.
    """
    store = editor.store
    filed = {path: answer.content_of(editor.ledger(path)) for path in store.paths("answer") if not store.is_copy(path)}
    quoted = {path: [each for each in content.evidence if not each.claim] for path, content in filed.items() if content}
    if not any(quoted.values()) or editor.is_read_only:
        return None
    source_cache.refresh()
    current = CurrentEvidence(editor)
    if stale := [path for path, passages in quoted.items() if any(current(each) != each for each in passages)]:
        with suppress(EditConflictError), editor.change("query") as op:
            for path in stale:
                answer.refresh(editor, op, path)
    return current.gone_at


def keep_current(library: Library, model: Model | None) -> list[Notice]:
    """Raises OutageError if the model cannot be reached. What had changed by then is told the next time."""
    editor, db = library.editor, library.editor.store.db
    if standing := _standing(editor):
        if review_answers(editor, library.source_cache):
            return []  # a source that is missing may yet return
        standing = _standing(editor)
    told, looked = (db.get(key, dict[str, str], {}) for key in (_TOLD, _LOOKED))
    if not standing and not told:
        return []
    told = {name: told.get(name) or _state(filed) for name, filed in standing.items()}
    db.put(_TOLD, told)
    entries = library.source_cache.refresh().entries.values()
    sources = digest(*sorted(each.digest for each in entries), editor.store.counts()["claims"])
    notices = []
    for name, filed in standing.items():
        # Searching may call the embeddings endpoint, so even that waits for a change.
        if looked.get(name) != (now := digest(sources, filed.content.edition, filed.withdrawn)):
            try:
                _answer_again(library, model, name, filed)
            except ReplyError as error:
                _log.warning("A standing question was not answered afresh. %s", error)
                body = f"{answer.title_of(filed.content.question)}: {error}"
                notices.append(Notice(editor.labels("ask_failed"), body, problem=True))
            looked = {other: state for other, state in looked.items() if other in standing} | {name: now}
            db.put(_LOOKED, looked)
    standing = _standing(editor)
    notices += filter(None, (_news(editor, filed, told.get(name, "")) for name, filed in standing.items()))
    db.put(_TOLD, {name: _state(filed) for name, filed in standing.items()})
    return notices


def _standing(editor: Editor) -> dict[str, Filed]:
    """By page id, the answers whose boxes are ticked."""
    found = {}
    for path in editor.store.paths("answer"):
        ledger = editor.ledger(path)
        if ledger and ledger.actions and not editor.store.is_copy(path) and answer.is_standing(editor.managed(path)):
            found[ledger.id] = answer.filed_in(ledger)
    return {name: filed for name, filed in found.items() if filed and filed.content.question}


def _state(filed: Filed) -> str:
    return f"{filed.asked_edition} {filed.conclusion}"


def _news(editor: Editor, filed: Filed, told: str) -> Notice | None:
    asked, _, conclusion = told.partition(" ")
    if asked != filed.asked_edition or conclusion == filed.conclusion:
        return None
    labels, content = editor.labels, filed.content.mapped(CurrentEvidence(editor))
    why = [labels("ask_change_back")]
    if filed.change and filed.change.before == conclusion:
        why = [*answer.reasons(labels, filed), *(content.plain(e) for e in content.parts if e.kind == "change")]
    now = shorten(content.plain(content.lead), _TOLD_CHARACTERS) or labels("ask_unknown")
    body = [answer.title_of(content.question), now, shorten(" ".join(why), _TOLD_CHARACTERS)]
    return Notice(labels("ask_changed"), " — ".join(filter(None, body)))


def _answer_again(library: Library, model: Model | None, page_id: str, filed: Filed) -> None:
    """If it has lost evidence, or a source that it has not seen would now be used."""
    editor, old = library.editor, filed.content
    # A search of which a person has edited the words out of the page comes back empty.
    inquiry = replace(old.inquiry, searches=tuple(each or old.question for each in old.inquiry.searches))
    readers = drafting.readers_of([library], model, inquiry.linked)
    if editor.config.settings.mode == "review":
        readers[0].keep_to_approved(old.sources)
    found = drafting.look_up(readers, inquiry)
    blank = Content(old.question, old.format, inquiry=inquiry)
    if model:
        lines = compose.to_show(readers, inquiry, found, compose.wanted_tokens(inquiry)).lines
        used = {line.reading.origin.digest for line in lines if not line.reading.reference.is_note}
    else:
        used = set(excerpts.quote(readers, blank, found.spots).sources)
    if not filed.withdrawn and drafting.short_digests(used) <= set(old.seen.split()):
        return
    _log.info("Answering a standing question afresh")
    may_send = all(readers[0].may_read(each.source) for each in old.evidence if each.is_note)
    concluded = old.plain(old.lead) if may_send and not (old.verbatim or filed.lost_its_lead) else ""
    drafted = drafting.answer(
        readers, model, blank, Request(old.question, format=old.format, concluded=concluded), found
    )
    with editor.change("query", answer.title_of(old.question)) as op:
        op.undoable = False  # it would only be due again
        path = editor.store.page_with_id(page_id)
        if path and answer.is_standing(managed := editor.managed(path)):
            content = answer_edits.with_keys_of(answer.with_words(editor, old), drafted.content)
            if managed.written:
                content = answer_edits.with_numbers_of(old, content)
            drafted = drafted._replace(content=replace(content, follows=old.series))
            answer.file(editor, op, page_id, _successor(filed, drafted, filing.subjects(editor, drafted)))


def _successor(old: Filed, drafted: Draft, subjects: tuple[str, ...]) -> Filed:
    content = drafted.content
    filed = Filed(content, subjects, asked=old.asked_edition, concluded=old.conclusion)
    has_other_sources = bool(old.withdrawn) or content.sources.keys() != old.content.sources.keys()
    if not (old.lost_its_lead or (has_other_sources if drafted.is_same is None else not drafted.is_same)):
        return filed
    seen = old.content.seen.split()
    new = tuple(name for name in content.sources if drafting.short_digests([name]).isdisjoint(seen))
    change = Change(date.today().isoformat(), old.conclusion, bool(old.withdrawn), new)
    return replace(filed, concluded=digest(old.conclusion, content.edition, length=6), change=change)
