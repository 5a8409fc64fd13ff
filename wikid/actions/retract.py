"""Follow what people do to files: sources renamed or deleted, pages deleted or restored, decisions reversed."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from wikid.actions import reinstate, split
from wikid.actions.vanished import Aftermath, absent_pages
from wikid.claims import Claim, Decision, Detail, Document, Subject, naming_digest
from wikid.ingest import earn
from wikid.knowledge import credit, identity
from wikid.knowledge.store import Source
from wikid.pages import compiled, conflict_copies, losses, places, withdrawal
from wikid.pages.editor import Editor
from wikid.pages.guest import their_index
from wikid.pages.kinds import source as source_page
from wikid.sources.cache import Entry, SourceCache
from wikid.sources.media.medium import with_places
from wikid.text.words import name_key
from wikid.vault import markup
from wikid.vault.writer import Operation


class CaughtUp(NamedTuple):
    """Titles of the sources whose pages went or came back."""

    forgotten: list[str]
    returned: list[str]


def withdraw(editor: Editor, source: Source) -> None:
    with editor.change("retract", credit.short_title(source.origin)) as op:
        source_page.withdraw(editor, op, source.page)
        op.remarks.append(f"{editor.labels('log_source')} {markup.code_span(source.origin.path)}")


def forget(editor: Editor, path: str, digest: str, source: Source | None) -> None:
    with editor.change("forget", path) as op:
        digests = {
            each[:8] for each in (digest, *((source.origin.digest, *source.origin.earlier) if source else ())) if each
        }
        detail = Detail(tuple(sorted(digests)), sketch=source.origin.sketch if source else ())
        editor.decide(op, Decision("forget", (path,), detail))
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
                    author = document.author or origin.author
                    published = origin.published if origin.stays_dated(document) else document.published
                    origin = replace(origin, title=document.title, url=document.url, author=author, published=published)
                origin = replace(origin, readings=with_places(entry.media, origin.readings))
                claims = _with_renamed_pictures(whole.claims, document)
                source_page.render(editor, op, source.page, replace(whole, origin=origin, claims=claims))


def _with_renamed_pictures(claims: Iterable[Claim], document: Document) -> tuple[Claim, ...]:
    locators = {unit.text: unit.locator for unit in document.units if unit.is_seen}
    files = {unit.locator: unit.info for unit in document.units if unit.is_seen and unit.kind == "figure"}

    def renamed(claim: Claim) -> Claim:
        found = [locators[quote.text] for quote in claim.quotes if quote.text in locators]
        is_stale = places.figure_of(claim.locator) and claim.locator not in files
        locator = found[0] if found and is_stale else claim.locator
        file = files.get(locator)
        quotes = (replace(each, info=file) if file and each.kind == "figure" else each for each in claim.quotes)
        return replace(claim, locator=locator, quotes=tuple(quotes))

    return tuple(map(renamed, claims))


def catch_up(editor: Editor, source_cache: SourceCache) -> CaughtUp:
    """Act on pages that were edited, moved, deleted or restored since the last look."""
    caught_up = _follow_pages(editor, source_cache)
    # In an operation of its own, or a withdrawal would keep the page from before these edits.
    if conflict_copies.due(editor):
        with editor.change("edit") as op:
            conflict_copies.carry_over(editor, op)
    return caught_up


def _follow_pages(editor: Editor, source_cache: SourceCache) -> CaughtUp:
    store = editor.store
    restored = [each for each in store.decided("forget", "deleted") if store.page_with_id(each.detail.page)]
    is_due = store.stale or restored or store.reversed_decisions or reinstate.returned(editor)
    if not (is_due or editor.lost_decisions() or any(split.missing_pages(store)) or their_index.is_behind(editor)):
        return CaughtUp([], [])
    with editor.change("edit") as op:
        aftermath = Aftermath(editor, op, source_cache)
        aftermath.follow(absent_pages(editor))
        editor.reverse(op, restored)
        editor.sync()
        returned = list(filter(None, map(store.source, reinstate.returned(editor))))
        for source in returned:
            reinstate.restore_pages(editor, op, withdrawal.load(editor, source.id))
            if not op.title:
                op.kind, op.title = "restore", credit.short_title(source.origin)
        for decision in (*store.reversed_decisions, *(Decision("deleted", (name,)) for name in aftermath.homeless)):
            revive(editor, op, decision)
        split.make_missing_pages(editor, op)
        losses.keep(editor, op, aftermath.lost)
        store.stale.clear_vanished()
    return CaughtUp(aftermath.forgotten, [credit.short_title(source.origin) for source in returned])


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
