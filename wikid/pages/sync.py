"""Unfold changed notes into the store, and mark the pages that may no longer be right.

This is the only way that state is made, so a rebuilt state equals one that was kept up step by step.
"""

import msgspec
from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, split_qualifier
from wikid.knowledge import splits
from wikid.knowledge.identity import Name
from wikid.knowledge.page_queries import Listed, Particulars
from wikid.knowledge.update import Update
from wikid.pages import compiled, conflict_copies, copies, decisions, prose_text, schema_place
from wikid.pages.article import SubjectRecord, record_of
from wikid.pages.context import PageContext
from wikid.pages.guest import passages
from wikid.pages.guest.layout import is_their_ledger
from wikid.pages.housekeeping import own_path
from wikid.pages.ledger import Ledger
from wikid.pages.managed_note import ManagedNote
from wikid.pages.registry import KINDS
from wikid.sources.media.medium import keys_read
from wikid.sources.media.readings import Readings
from wikid.text import header
from wikid.text.words import name_key, shorten
from wikid.vault import git, layout, markup
from wikid.vault.catalog import legible
from wikid.vault.notes import Note
from wikid.vault.resolver import link_name
from wikid.walk import is_sync_conflict, within


def sync(context: PageContext) -> None:
    with context.store.db.transaction():
        _Sync(context).run()


class _Sync:
    def __init__(self, context: PageContext) -> None:
        self._context = context
        self._catalog = context.catalog
        self._store = context.store
        self._update = Update(context.store)
        self._standby = context.standby
        self._source_ids: set[str] = set()
        self._managed: dict[str, ManagedNote] = {}
        self._page_ids: set[str] = set()
        self._newcomers: set[str] = set()  # paths
        self._stripped: dict[str, Ledger] = {}  # the owner's pages that have lost all of wikid's, by path
        self._schema_notes: set[str] = set()

    def run(self) -> None:
        self._follow_source_folders()
        changed = self._catalog.take_changed()
        if not changed:
            return
        self._schema_notes = schema_place.follow(self._catalog, changed).notes
        self._absorb_all(changed)
        self._absorb_all([path for page_id in sorted(self._page_ids) for path in self._tell_copies_apart(page_id)])
        if any(path.startswith("wiki/decisions") for path in changed):
            self._read_decisions()
        for source_id in sorted(self._source_ids):
            self._unfold(source_id)
        self._drop_idle_ledgers()
        self._update.rebind()
        self._follow_pictures({link_name(path) for path in changed if not path.endswith(".md")})
        self._follow_readings({path for path in changed if within(path, layout.READINGS)})
        self._count_changes([path for path in changed if layout.is_page(path)])

    def _follow_source_folders(self) -> None:
        """A note that has become a source is no subject's page any more, and the other way round."""
        db, now = self._store.db, list(self._catalog.config.source_folders)
        if (before := db.get("source folders", list[str], [])) != now:
            db.put("source folders", now)
            for folder in set(before).symmetric_difference(now):
                for path in self._catalog.paths(folder):
                    self._catalog.mark_changed(path)

    def _absorb_all(self, paths: list[str]) -> None:
        for path in paths:
            try:
                self._absorb(path)
            except OSError:
                self._catalog.mark_changed(path)

    def _tell_copies_apart(self, page_id: str) -> list[str]:
        """Returns the notes that have become the page, or ceased to be it."""
        if (page := copies.choose_original(self._context, page_id, self._newcomers)) is None:
            return []
        known = self._store.notes_with_id(page_id)
        self._update.original(page_id, page)
        return [path for path, was_a_copy in known.items() if was_a_copy == (path == page)]

    def _drop_idle_ledgers(self) -> None:
        """A ledger that went with its passages is put back, to keep their claims away, but only while any stand."""
        for path, ledger in self._stripped.items():
            refs = self._context.managed(path).hidden
            if not (passages.is_allowed(self._context, path) and any(map(self._store.claim, refs))):
                self._keep_ledger(path, ledger, None)

    def _follow_pictures(self, names: set[str]) -> None:
        """A picture may arrive after its clip, or return. No page links to it until then."""
        claims = self._store.claims_with_figures() if names else []
        shown = (each.ref for each in claims if any(link_name(quote.info) in names for quote in each.claim.exhibits))
        self._store.stale.mark_claims(list(shown))

    def _follow_readings(self, notes: set[str]) -> None:
        """A source's page links to its readings, which may arrive after it, or return."""
        keys = {each.progress.key for each in Readings(self._catalog).all if each.note in notes} if notes else set()
        sources = self._store.sources() if keys else []
        self._store.stale.mark(*(each.page for each in sources if keys & keys_read(each.origin.readings)))

    def _read_decisions(self) -> None:
        """Only removing its line reverses a decision. While the whole note is missing, they all stand."""
        path = own_path(self._catalog, "decisions")
        if (text := self._catalog.read(path) or "").strip():
            self._store.stale.keep_text(path, text)
            self._source_ids |= self._update.decisions(decisions.parse(legible(text)))

    def _count_changes(self, pages: list[str]) -> None:
        """A page that changes again and again counts once, until lint resets the count."""
        db = self._store.db
        # Reading a vault for the first time changes none of its pages.
        if db.get("read before", bool, False):
            count = db.get("pages changed", int, 0)
            counted = db.get("pages counted", set[str], set()) if count else set()
            db.put("pages counted", sorted(counted | set(pages))[:5000])
            db.put("pages changed", count + len(set(pages) - counted))
        db.put("read before", True)

    def _absorb(self, path: str) -> None:
        note = self._catalog.note(path)
        old = self._context.ledger(path)
        text = self._own_text(note, old) if note else ""
        is_conflicted = git.has_conflict_markers(text)
        self._standby.note_conflict(path, is_conflicted=is_conflicted)
        if is_conflicted:
            return  # what was known of it stands, and nothing is written until it is resolved
        if note and note.generated and layout.is_page(path) and is_sync_conflict(path):
            conflict_copies.note_arrival(self._context, path)
        is_own_doing = path in self._catalog.overlay
        managed, ledger = None, None
        if note and text:
            managed = self._managed[path] = ManagedNote(legible(text), old)
            # A person who removes every marker has taken the page over, but a source's claims must live somewhere.
            if note.generated or (_source_id(old) and not is_own_doing):
                ledger = managed.ledger
            elif old and is_their_ledger(old) and not is_own_doing:
                ledger = self._stripped[path] = managed.ledger or old
            if not _source_id(ledger):
                del self._managed[path]
        elif old and old.id and not (is_own_doing or self._store.is_copy(path)):
            self._store.stale.note_vanished(old.id, path, msgspec.json.encode(old))
        if old or ledger:
            self._keep_ledger(path, old, ledger)
            self._store.stale.keep_text(path, text if ledger and ledger.id else None)
        record = record_of(ledger)
        is_subject = (
            note and (ledger is None or (record and not self._store.is_copy(path))) and self._can_be_a_subject(note)
        )
        is_guest = record is not None and record.guest
        self._update.names(path, _names_of(note, None if is_guest else record) if note and is_subject else set())
        if layout.is_page(path):
            own = managed if ledger and ledger.kind != "answer" and not is_guest else None
            is_listed = not is_sync_conflict(path) and path not in self._schema_notes
            particulars = _particulars(note, own) if note else Particulars()
            listed = _listed(note, particulars.opening if own else None) if note and is_listed else None
            self._update.listing(path, listed, particulars)
        if note is None and path not in self._catalog:
            self._store.stale.mark(*self._catalog.may_link_to(path))

    def _own_text(self, note: Note, old: Ledger | None) -> str:
        """Empty unless the note is or was wikid's. A file with nothing in it is as good as gone."""
        is_ours = (note.generated or old) and within(note.path, layout.WIKI) and not is_sync_conflict(note.path)
        text = (self._catalog.read(note.path) or "") if is_ours else ""
        return text if text.strip() else ""

    def _keep_ledger(self, path: str, old: Ledger | None, ledger: Ledger | None) -> None:
        self._source_ids.update(filter(None, map(_source_id, (old, ledger))))
        self._page_ids.update(each.id for each in (old, ledger) if each and each.id)
        if old is None:
            self._newcomers.add(path)
        if ledger:
            self._update.ledger(path, ledger.id, ledger.kind, msgspec.json.encode(ledger), due=ledger.due)
        else:
            self._update.no_ledger(path)
        self._store.stale.declare(
            path, KINDS[ledger.kind].depends_on(ledger) if ledger and ledger.kind in KINDS else ()
        )

    def _can_be_a_subject(self, note: Note) -> bool:
        path = note.path
        return not (
            self._catalog.config.is_source(path)
            or layout.is_housekeeping(path)
            or path in self._schema_notes
            or is_sync_conflict(path)
            or within(path, layout.ASK, layout.OUTPUTS, layout.SOURCES)
            or note.properties.get("type") == "source"
            or not markup.can_link(path)
        )

    def _unfold(self, source_id: str) -> None:
        page = self._store.page_with_id(source_id)
        managed = (self._managed.pop(page, None) or self._context.managed(page)) if page else None
        source = compiled.load(self._context, page, managed) if page else None
        if page and source and source.origin.digest:
            source = splits.applied(source, self._store.decisions)
            self._update.source(source_id, page, source.origin, list(source.claims), source.subjects)
        elif page and managed and (origin := compiled.origin_of(managed)):
            # It was withdrawn, or a note of its claims is missing.
            self._update.source(source_id, page, replace(origin, digest=""), [], ())
        else:
            self._update.no_source(source_id)


def _source_id(ledger: Ledger | None) -> str:
    """Of the source whose claims the note lists, if any."""
    return ledger.id.partition("-")[0] if ledger and ledger.kind in ("source", "part") else ""


def _particulars(note: Note, managed: ManagedNote | None) -> Particulars:
    opening, properties = prose_text.first_words(managed) if managed else "", note.properties
    return Particulars(opening, properties.get("compiler") == EXTRACTIVE, header.string(properties.get("focus")))


def _listed(note: Note, opening: str | None) -> Listed:
    kind = header.string(note.properties.get("type")).casefold()
    if opening is None or "description" in note.properties:
        return Listed(note.path, kind, shorten(note.title, 120), markup.plain(note.summary))
    return Listed(note.path, kind, shorten(note.title, 120), shorten(opening, 140))


def _names_of(note: Note, record: SubjectRecord | None) -> set[Name]:
    titles = {note.stem, note.title}
    if record:
        # A renamed page is still the page of its subject.
        titles.add(record.name)
    elif note.path.startswith("wiki/") and note.headings and "title" not in note.properties and "-" in note.stem:
        titles.add(note.headings[0])  # agents name files by slug
    qualifier = split_qualifier(record.name if record else note.stem)[1]
    category = record.category if record else ""
    aliases = set(note.aliases + header.strings(note.properties.get("alias"))) - titles
    return {Name(name_key(name), note.path, name, name in titles, qualifier, category) for name in titles | aliases}
