"""Forget a source so that its words are left nowhere. Its own file, and what people wrote, are never touched.

The vault is cleared in one operation, which marks the source's line in decisions.md. Every state folder that meets
that mark then clears itself, so a crash in between, or a second machine, needs nothing more.
"""

import logging
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, suppress
from typing import NamedTuple

from wikid.ask import thread
from wikid.claims import Decision, Detail
from wikid.knowledge import credit
from wikid.knowledge.store import Source
from wikid.lint.memory import REPORT
from wikid.llm.calls import Calls
from wikid.pages import claim_items, housekeeping, log_erasure, losses, pieces, withdrawal
from wikid.pages.editor import Editor
from wikid.pages.guest import their_log
from wikid.pages.kinds import source as source_page
from wikid.pages.managed_note import ManagedNote
from wikid.search import Index
from wikid.sources.cache import Entry, SourceCache
from wikid.text.words import frozen_tokens
from wikid.vault import layout, links, markup
from wikid.vault.catalog import legible
from wikid.vault.writer import Operation

_CLEARED = "purges cleared"
_LISTS_OF_NAMES = (
    "pages counted",
    "moving in",
    "own deletions",
    "lint mentions 1",
)  # caches that may name a page that is gone
_TELLING_WORDS = 6  # a shorter sentence may be anyone's
_log = logging.getLogger(__name__)


class _Traces(NamedTuple):
    ids: set[str]  # that the source has had
    sentences: set[str]


def known_paths(editor: Editor) -> set[str]:
    """Of the sources that may have left words behind, also those whose files are long gone."""
    forgotten = (path for decision in editor.store.decided("forget") for path in decision.about)
    return {*log_erasure.sources_named(editor), *forgotten}


def purge(editor: Editor, source_cache: SourceCache, path: str, digest: str, source: Source | None) -> None:
    """`digest` is empty if the file is gone."""
    source = source or next((each for each in editor.store.sources() if each.origin.path == path), None)
    paths = {path, source.origin.path} if source else {path}
    traces = _traces(editor, source_cache, path, _ids_of(editor, paths, digest, source))
    with editor.change("purge") as op:
        op.keeps_losses = False
        _record(editor, op, path, digest, source)
        if source:
            source_page.withdraw(editor, op, source.page)
        editor.settle(op)
        for source_id in _ids_of(editor, paths, digest, source):
            losses.erase(editor, op, source_id)
        _clear_answers(editor, op, paths)
        _clear_reports(editor, op)
        titles = [credit.short_title(source.origin)] if source else []
        their_log.erase(editor, op, paths, {*titles, *log_erasure.titles_of(editor, paths)}, traces.ids)
        log_erasure.erase(editor, op, paths, titles)
    for note in _still_holding(editor, traces):
        _log.warning("%s still has words of that source, and is not wikid's to change. Remove them yourself.", note)
    if (editor.config.root / ".git").exists():
        _log.warning("The history of git still has the pages as they were.")


def _ids_of(editor: Editor, paths: Collection[str], digest: str, source: Source | None) -> set[str]:
    """It may have been withdrawn already."""
    kept = ((each.source_id, each.origin) for each in withdrawal.load_all(editor))
    found = {source_id for source_id, origin in kept if origin and (origin.path in paths or origin.digest == digest)}
    return found | {source.id} if source else found


def _traces(editor: Editor, source_cache: SourceCache, path: str, ids: set[str]) -> _Traces:
    """With the file gone, its words are known from its own notes, as they stand or as they were withdrawn."""
    document = source_cache.document(path)
    texts = [unit.text for unit in document.units] if document else []
    notes: list[ManagedNote] = []
    for source_id in ids:
        for cited in editor.store.claims_from(source_id):
            texts += [cited.claim.text, *(quote.text for quote in cited.claim.quotes)]
        kept = withdrawal.load(editor, source_id)
        notes += [ManagedNote(kept.text(note)) for note in kept.notes.values() if kept.is_own(note)]
        notes += map(editor.managed, _own_notes(editor, source_id))
    for piece in (piece for note in notes for piece, _ in note.pieces):
        if pieces.CLAIM_ANCHOR.search(piece):
            claim = claim_items.read(piece)
            texts += [claim.text, *(quote.text for quote in claim.quotes)]
    sentences = {" ".join(words) for words in map(frozen_tokens, texts) if len(words) >= _TELLING_WORDS}
    return _Traces(ids, sentences)


def _own_notes(editor: Editor, source_id: str) -> list[str]:
    return [*filter(None, [editor.store.page_with_id(source_id)]), *editor.store.parts_of(source_id).values()]


def _record(editor: Editor, op: Operation, path: str, digest: str, source: Source | None) -> None:
    earlier = [each for each in editor.store.decided("forget", "held") if each.about == (path,)]
    versions = [digest, *((source.origin.digest, *source.origin.earlier) if source else ())]
    versions += [version for each in earlier for version in each.detail.digests]
    detail = Detail(tuple(sorted({each[:8] for each in versions if each})), purge=uuid.uuid4().hex[:8])
    editor.reverse(op, earlier)
    # A file that is gone need not be named, and its name is then free for another.
    editor.decide(op, Decision("forget", (path,) if (editor.config.root / path).exists() else (), detail), "purged")


def _clear_answers(editor: Editor, op: Operation, paths: Collection[str]) -> None:
    """Filed answers follow their evidence by themselves. Slide decks and answers in question notes do not."""

    def cites_it(markdown: str) -> bool:
        return any(markup.code_span(path) in " ".join(markdown.split()) for path in paths)

    for note in _generated_in(editor, layout.OUTPUTS):
        if any(map(cites_it, ManagedNote(op.read(note)).generated)):
            housekeeping.withdraw(editor, op, note)
    for note in _generated_in(editor, layout.ASK):
        text = thread.with_answers_replaced(op.read(note) or "", cites_it, editor.labels("ask_purged"))
        op.write(note, text, outside_wiki=True)


def _clear_reports(editor: Editor, op: Operation) -> None:
    """They do not say which of their words are whose. The next pass writes the current ones again."""
    status = housekeeping.own_path(editor.catalog, "status")
    for note in (*_generated_in(editor, layout.REPORTS), status):
        if editor.ledger(note) and note in (status, REPORT):
            housekeeping.publish(editor, op, note, [], rows=editor.standby.tenure.rows if note == status else ())
        else:
            housekeeping.withdraw(editor, op, note)


def _generated_in(editor: Editor, folder: str) -> list[str]:
    return [note.path for note in map(editor.catalog.note, editor.catalog.paths(folder)) if note and note.generated]


def _still_holding(editor: Editor, traces: _Traces) -> Iterator[str]:
    # These stay for what a person wrote there, under the source's title.
    own = {path for source_id in traces.ids for path in _own_notes(editor, source_id)}
    for path in editor.catalog.digests():
        if path in own:
            yield path
        elif not editor.config.is_source(path):
            text, retold = legible(editor.catalog.read(path) or ""), set[str]()
            if editor.ledger(path) and layout.is_page(path) and not editor.store.is_copy(path):
                managed = editor.managed(path)  # wikid's own text there is what other sources say
                text = "\n\n".join(managed.written)
                # A paragraph that a person took over tells the claims in other words, and still cites them.
                hidden = (ref.partition("/") for ref in managed.hidden)
                retold = {claim_id for source_id, _, claim_id in hidden if source_id in traces.ids}
            words = " ".join(frozen_tokens(links.labels_only(text)))
            if any(f"#^{each}" in text for each in retold) or any(each in words for each in traces.sentences):
                yield path


def withhold_files(editor: Editor, entries: Iterable[Entry]) -> None:
    """A source in Markdown is also a note of the vault, which the catalog reads again whenever it moves or changes."""
    if [entry for entry in entries if entry.purged and editor.catalog.withhold(entry.path)]:
        editor.store.db.erase_remains()


def clear_state(editor: Editor, index: Index) -> None:
    """Once for each purge, after the store, the source cache and the search index have caught up with it."""
    db, folder = editor.store.db, editor.config.state_dir
    purges = {each.detail.purge for each in editor.store.decided("forget") if each.detail.purge}
    if purges <= db.get(_CLEARED, set[str], set()):
        return
    # Neither replies nor operations are filed by source, and any of them may quote it.
    editor.writer.forget_history()
    db.run_many("DELETE FROM kv WHERE key = ?", ((key,) for key in _LISTS_OF_NAMES))
    for file in folder.glob("*.damaged"):
        file.unlink()
    for file in folder.glob("*.log*"):
        with suppress(FileNotFoundError):
            file.write_bytes(b"")  # not removed, since a daemon may have it open
    with closing(Calls(editor.config)) as calls:
        are_clear = [calls.erase_replies(), index.erase_remains(), db.erase_remains()]
    if all(are_clear):
        db.put(_CLEARED, sorted(purges))
    else:
        _log.warning("Another program has the state in %s open. The purge is finished by a later pass.", folder)
