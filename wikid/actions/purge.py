"""Forget a source so that its words are left nowhere. Its own file, and what people wrote, are never touched.

The vault is cleared in one operation, which marks the source's line in decisions.md. Every state folder that meets
that mark then clears itself, so a crash in between, or a second machine, needs nothing more.
"""

import logging
import uuid
from collections.abc import Collection, Iterable
from contextlib import closing, suppress
from functools import partial

from wikid.actions import purge_pages, purge_traces
from wikid.actions.purge_traces import Traces
from wikid.ask import thread
from wikid.claims import Decision, Detail, Origin
from wikid.knowledge import credit
from wikid.knowledge.store import Source
from wikid.lint import mentions
from wikid.lint.memory import REPORT
from wikid.llm import transcription
from wikid.llm.calls import Calls
from wikid.pages import housekeeping, log_erasure, losses, readings, withdrawal
from wikid.pages.editor import Editor
from wikid.pages.guest import their_log
from wikid.pages.index import PARTS_KEY
from wikid.pages.kinds import source as source_page
from wikid.pages.managed_note import ManagedNote
from wikid.search import Index
from wikid.sources.cache import Entry, SourceCache
from wikid.sources.media.medium import keys_in
from wikid.state import claim_rows
from wikid.text.addresses import address_digest
from wikid.vault import layout, markup
from wikid.vault.resolver import link_name
from wikid.vault.writer import Operation

_CLEARED = "purges cleared"
_LISTS_OF_NAMES = (
    PARTS_KEY,
    "pages counted",
    "moving in",
    "own deletions",
)  # caches that may name a page that is gone
_log = logging.getLogger(__name__)


def known_paths(editor: Editor) -> set[str]:
    """Of the sources that may have left words behind, also those whose files are long gone."""
    forgotten = (path for decision in editor.store.decided("forget") for path in decision.about)
    return {*log_erasure.sources_named(editor), *forgotten}


def purge(editor: Editor, source_cache: SourceCache, path: str, digest: str, source: Source | None) -> None:
    """`digest` is empty if the file is gone."""
    source = source or next((each for each in editor.store.sources() if each.origin.path == path), None)
    paths = {path, source.origin.path} if source else {path}
    origins = _origins_of(editor, paths, digest, source)
    entry = source_cache.entries().get(path)
    traces = purge_traces.gather(editor, source_cache, path, set(origins))
    with editor.change("purge") as op:
        op.keeps_losses = False
        _record(editor, op, path, digest, source)
        _clear_addresses(editor, op, [each.url for each in (entry, *origins.values()) if each and each.url])
        if source:
            source_page.withdraw(editor, op, source.page)
        editor.settle(op)
        traces.removed |= _removed_by(op)
        page_titles = purge_pages.clear(editor, op, traces)
        traces.removed |= _removed_by(op)
        for source_id in origins:
            losses.erase(editor, op, source_id, partial(purge_pages.is_kept_with, traces))
        readings.erase(editor, op, paths, _media_of(entry, origins.values()))
        _clear_answers(editor, op, paths, traces)
        _clear_reports(editor, op)
        titles = [credit.short_title(source.origin)] if source else []
        their_log.erase(editor, op, paths, {*titles, *log_erasure.titles_of(editor, paths)}, traces.ids)
        log_erasure.erase(editor, op, paths, {*titles, *page_titles}, traces.may_be_in)
    for note in purge_traces.still_holding(editor, traces):
        _log.warning("%s still has words of that source, and is not wikid's to change. Remove them yourself.", note)
    if (editor.config.root / ".git").exists():
        _log.warning("The history of git still has the pages as they were.")


def _origins_of(editor: Editor, paths: Collection[str], digest: str, source: Source | None) -> dict[str, Origin]:
    """By each id that it has had. It may have been withdrawn already."""
    kept = ((each.source_id, each.origin) for each in withdrawal.load_all(editor))
    found = {source_id: each for source_id, each in kept if each and (each.path in paths or each.digest == digest)}
    return found | {source.id: source.origin} if source else found


def _media_of(entry: Entry | None, origins: Iterable[Origin]) -> set[str]:
    """The keys of its pictures, pages or sound, as they are and as they were compiled."""
    own = {each.key for each in entry.media or ()} if entry else set()
    return own.union(*(keys_in(origin.readings) for origin in origins))


def _clear_addresses(editor: Editor, op: Operation, urls: Iterable[str]) -> None:
    """An address often spells out a title. Its digest is enough to keep a note that holds it from being fetched."""
    own = set(map(address_digest, urls))
    for fetched in editor.store.decided("fetched"):
        if own.intersection(digests := tuple(map(address_digest, fetched.about))):
            editor.reverse(op, [fetched])
            editor.decide(op, Decision("fetched", (), Detail(digests)), "purged")


def _removed_by(op: Operation) -> set[str]:
    return {change.path for change in op.changes() if change.after is None}


def _record(editor: Editor, op: Operation, path: str, digest: str, source: Source | None) -> None:
    earlier = [each for each in editor.store.decided("forget", "held") if each.about == (path,)]
    versions = [digest, *((source.origin.digest, *source.origin.earlier) if source else ())]
    versions += [version for each in earlier for version in each.detail.digests]
    detail = Detail(tuple(sorted({each[:8] for each in versions if each})), purge=uuid.uuid4().hex[:8])
    editor.reverse(op, earlier)
    # A file that is gone need not be named, and its name is then free for another.
    editor.decide(op, Decision("forget", (path,) if (editor.config.root / path).exists() else (), detail), "purged")


def _clear_answers(editor: Editor, op: Operation, paths: Collection[str], traces: Traces) -> None:
    """Filed answers follow their evidence by themselves. Slide decks and answers in question notes do not."""

    def cites_it(markdown: str) -> bool:
        return any(markup.code_span(path) in " ".join(markdown.split()) for path in paths)

    def is_it(target: str, note: str) -> bool:
        """Obsidian may have shortened the link, and the file may be gone."""
        if found := editor.catalog.resolver.resolve(target, note):
            return found in paths
        return link_name(target) in map(link_name, paths)

    def cleared(note: str, markdown: str) -> str:
        if cites_it(markdown) or any(is_it(target, note) for target in thread.sources_linked(markdown)):
            return editor.labels("ask_purged")
        return thread.without_links(markdown, traces.dead_links(editor, note, markdown))

    for note in _generated_in(editor, layout.OUTPUTS):
        if any(map(cites_it, ManagedNote(op.read(note)).generated)):
            housekeeping.withdraw(editor, op, note)
    for note in _generated_in(editor, layout.ASK):
        text = thread.with_answers_changed(op.read(note) or "", partial(cleared, note))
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
    editor.writer.history.clear()
    mentions.forget(db)
    claim_rows.word_table(db).rebuild()
    db.run_many("DELETE FROM kv WHERE key = ?", ((key,) for key in _LISTS_OF_NAMES))
    for file in folder.glob("*.damaged"):
        file.unlink()
    for file in folder.glob("*.log*"):
        with suppress(FileNotFoundError):
            file.write_bytes(b"")  # not removed, since a daemon may have it open
    with closing(Calls(editor.config)) as calls:
        are_clear = [
            not transcription.is_under_way(editor.config),
            calls.erase_replies(),
            index.erase_remains(),
            db.erase_remains(),
        ]
    if all(are_clear):
        db.put(_CLEARED, sorted(purges))
    else:
        _log.warning("Another program has the state in %s open. The purge is finished by a later pass.", folder)
