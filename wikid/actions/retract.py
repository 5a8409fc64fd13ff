"""Follow what people do to files: sources renamed or deleted, pages deleted or restored, decisions reversed."""

from collections.abc import Iterable

from msgspec.structs import replace

from wikid.actions import split
from wikid.claims import Decision, Detail, Subject, naming_digest
from wikid.ingest import earn
from wikid.knowledge import credit, identity
from wikid.knowledge.store import Source
from wikid.pages import compiled
from wikid.pages.article import record_of
from wikid.pages.context import PageContext, decode_ledger
from wikid.pages.editor import Editor
from wikid.pages.kinds import source as source_page
from wikid.pages.ledger import Ledger
from wikid.pages.managed_note import ManagedNote
from wikid.sources.cache import Entry, SourceCache
from wikid.text.words import name_key
from wikid.vault import layout, markup
from wikid.vault.writer import Operation
from wikid.walk import within


def withdraw(editor: Editor, source: Source) -> None:
    with editor.change("retract", credit.short_title(source.origin)) as op:
        source_page.withdraw(editor, op, source.page)
        op.remarks.append(f"{editor.labels('log_source')} {markup.code_span(source.origin.path)}")


def forget(editor: Editor, path: str, digest: str, source: Source | None) -> None:
    with editor.change("forget", path) as op:
        digests = {
            each[:8] for each in (digest, *((source.origin.digest, *source.origin.earlier) if source else ())) if each
        }
        editor.decide(op, Decision("forget", (path,), Detail(tuple(sorted(digests)))))
        if source:
            source_page.withdraw(editor, op, source.page)


def follow_moves(editor: Editor, source_cache: SourceCache, moved: Iterable[tuple[Source, Entry]]) -> None:
    """A new name or title costs no call."""
    with editor.change("rename") as op:
        for source, entry in moved:
            whole, document = compiled.load(editor, source.page), source_cache.document(entry.path)
            if whole and document:
                origin = replace(whole.origin, path=entry.path, naming=naming_digest(document.title, document.url))
                if origin.naming != whole.origin.naming:
                    author, published = document.author or origin.author, document.published or origin.published
                    origin = replace(origin, title=document.title, url=document.url, author=author, published=published)
                source_page.render(editor, op, source.page, replace(whole, origin=origin))


def catch_up(editor: Editor) -> None:
    """Act on pages that were edited, moved, deleted or restored since the last look."""
    store = editor.store
    restored = [each for each in store.decided("forget", "deleted") if store.page_with_id(each.detail.page)]
    if not (store.stale or restored or store.reversed_decisions or any(split.missing_pages(store))):
        return
    with editor.change("edit") as op:
        for path, blob in store.stale.vanished():
            if ledger := decode_ledger(blob):
                _follow_vanished(editor, op, path, ledger)
        editor.reverse(op, restored)
        editor.sync()
        for decision in store.reversed_decisions:
            revive(editor, op, decision)
        split.make_missing_pages(editor, op)
        store.stale.clear_vanished()


def _follow_vanished(editor: Editor, op: Operation, path: str, ledger: Ledger) -> None:
    origin, record = compiled.bare_origin(ledger), record_of(ledger)
    if editor.store.page_with_id(ledger.id) or not (origin or record):
        return
    if moved_out := _outside_wiki(editor, ledger):
        # It is the person's own note now. A source's claims need a page that wikid may write, so they get a copy.
        if origin and path not in editor.catalog:
            op.write(path, moved_out)
    elif not (editor.config.root / path).parent.is_dir():
        # A missing folder is never a deletion: its sources are compiled again, and its pages made again.
        if record:
            revive(editor, op, Decision("deleted", (record.name,)))
    elif record:
        subjects = editor.store.subjects_keyed([name_key(record.name)])
        names = {name for _, subject, page in subjects if page is None for name in subject.aliases}
        if not record.guest and subjects:
            editor.decide(op, Decision("deleted", (record.name,), Detail(names=tuple(sorted(names)), page=ledger.id)))
            op.kind, op.title = "delete", record.name
    elif origin and origin.digest:
        digests = tuple(each[:8] for each in (origin.digest, *origin.earlier))
        editor.decide(op, Decision("forget", (origin.path,), Detail(digests, page=ledger.id)))
        op.kind, op.title = "forget", origin.path


def _outside_wiki(context: PageContext, ledger: Ledger) -> str | None:
    catalog = context.catalog
    for path in catalog.paths():
        if not within(path, layout.WIKI) and not context.config.is_source(path):
            note = catalog.note(path)
            managed = ManagedNote(catalog.read(path)) if note and note.generated else None
            if managed and managed.ledger and managed.ledger.id == ledger.id:
                return managed.text
    return None


def revive(editor: Editor, op: Operation, reversed_decision: Decision) -> None:
    """Give a subject its page back, if anything is still said of it."""
    if not reversed_decision.about:
        return
    store, name = editor.store, reversed_decision.about[0]
    is_still_decided = any(identity.is_named_in(Subject(name), each) for each in store.decided("merge", "deleted"))
    keys = map(name_key, (name, *reversed_decision.detail.names))
    subjects = [
        subject for _, subject, _ in store.subjects_keyed(keys) if identity.is_named_in(subject, reversed_decision)
    ]
    titled = {found.path for found in store.names(name) if found.is_title and found.name == name}
    homeless = [subject for subject in subjects if store.resolve(subject) not in titled]
    if homeless and not is_still_decided and not (titled and store.resolve(homeless[0])):
        earn.create_page(editor, op, replace(homeless[0], name=name))
