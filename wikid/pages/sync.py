"""Unfold changed notes into the store, and mark the pages that may no longer be right.

This is the only way that state is made, so a rebuilt state equals one that was kept up step by step.
"""

import msgspec

from wikid.claims import Claim, Decision, Subject, ref
from wikid.knowledge import identity
from wikid.knowledge.store import Store
from wikid.pages import corrections, decisions
from wikid.pages.housekeeping import own_path
from wikid.pages.ledger import AnswerLedger, Ledger, SourceLedger, SubjectLedger
from wikid.pages.managed_note import ManagedNote
from wikid.text import header
from wikid.text.words import name_key, shorten, tokens
from wikid.vault import layout, markup
from wikid.vault.catalog import Catalog, legible
from wikid.vault.notes import Note
from wikid.walk import is_sync_conflict, within

_encode = msgspec.json.encode


def sync(catalog: Catalog, store: Store) -> None:
    with store.db.transaction():
        _Sync(catalog, store).run()


class _Sync:
    def __init__(self, catalog: Catalog, store: Store) -> None:
        self._catalog = catalog
        self._store = store
        self._db = store.db
        self._source_ids: set[str] = set()
        self._keys: set[str] = set()
        self._managed: dict[str, ManagedNote] = {}
        self._decisions: list[Decision] = []

    def run(self) -> None:
        changed = self._db.column("SELECT path FROM changed_notes ORDER BY path")
        if not changed:
            return
        self._db.run("DELETE FROM changed_notes")
        for path in changed:
            try:
                self._absorb(path)
            except OSError:
                self._db.run("INSERT INTO changed_notes VALUES (?)", path)
        if any(path.startswith("wiki/decisions") for path in changed):
            self._absorb_decisions()
        self._decisions = self._store.decided("merge")
        for source_id in sorted(self._source_ids):
            self._unfold(source_id)
        self._rebind()
        # Reading a vault for the first time changes none of its pages.
        if self._db.get("read before", bool, False):
            fresh = [path for path in changed if layout.is_page(path)]
            self._db.put("pages changed", self._db.get("pages changed", int, 0) + self._newly_changed(fresh))
        self._db.put("read before", True)

    def _newly_changed(self, pages: list[str]) -> int:
        """A page that changes again and again counts once, until lint resets the count."""
        counted = self._db.get("pages counted", set[str], set()) if self._db.get("pages changed", int, 0) else set()
        self._db.put("pages counted", sorted(counted | set(pages))[:5000])
        return len(set(pages) - counted)

    def _dirty(self, *paths: str | None) -> None:
        self._db.run_many("INSERT OR IGNORE INTO dirty VALUES (?)", ((path,) for path in paths if path))

    def _absorb(self, path: str) -> None:
        note = self._catalog.note(path)
        old = self._store.ledger(path)
        ledger = None
        if note and (note.generated or old) and within(path, layout.WIKI) and not is_sync_conflict(path):
            managed = ManagedNote(legible(self._catalog.read(path) or ""), old)
            # A person who removes every marker has taken the page over, but a source's claims must live somewhere.
            if note.generated or (isinstance(old, SourceLedger) and path not in self._catalog.overlay):
                ledger = managed.ledger
            if isinstance(ledger, SourceLedger):
                self._managed[path] = managed
            if ledger and not managed.is_intact:
                ledger = msgspec.structs.replace(ledger, input_digest="")
        self._keep_ledger(path, old, ledger)
        self._keep_names(path, note, ledger)
        self._keep_listing(path, note, ledger)
        if path not in self._catalog:
            self._dirty(*self._catalog.may_link_to(path))
            if old and old.id and path not in self._catalog.overlay:
                self._db.run("INSERT OR REPLACE INTO vanished VALUES (?, ?, ?)", old.id, path, _encode(old))

    def _keep_ledger(self, path: str, old: Ledger | None, ledger: Ledger | None) -> None:
        self._source_ids |= {each.id for each in (old, ledger) if isinstance(each, SourceLedger)}
        if old:
            self._db.run("DELETE FROM ledgers WHERE path = ?", path)
        if ledger:
            pending = isinstance(ledger, SubjectLedger) and ledger.pending
            kind = ledger.__struct_config__.tag
            self._db.run("INSERT INTO ledgers VALUES (?, ?, ?, ?, ?)", path, ledger.id, kind, pending, _encode(ledger))
            self._dirty(path)
        if isinstance(ledger or old, AnswerLedger):
            before = self._db.get(f"links of {path}", list[str], [])
            note = self._catalog.note(path)
            now = [self._catalog.resolver.resolve(link.target, path) or "" for link in note.links] if note else []
            self._db.put(f"links of {path}", now)
            self._dirty(*before, *now)

    def _keep_names(self, path: str, note: Note | None, ledger: Ledger | None) -> None:
        names: set[identity.Name] = set()
        if note and self._can_be_a_subject(note) and (ledger is None or isinstance(ledger, SubjectLedger)):
            names = identity.names_of(note, ledger)
        known = set(map(identity.Name._make, self._db.run("SELECT * FROM names WHERE path = ?", path)))
        if names != known:
            self._db.run("DELETE FROM names WHERE path = ?", path)
            self._db.run_many("INSERT INTO names VALUES (?, ?, ?, ?, ?, ?)", names)
            self._keys |= {name.key for name in names | known}

    def _can_be_a_subject(self, note: Note) -> bool:
        path = note.path
        return not (
            self._catalog.config.is_source(path)
            or layout.is_housekeeping(path)
            or is_sync_conflict(path)
            or within(path, layout.ASK, layout.OUTPUTS, layout.SOURCES)
            or note.properties.get("type") == "source"
            or not markup.can_link(path)
        )

    def _keep_listing(self, path: str, note: Note | None, ledger: Ledger | None) -> None:
        if not layout.is_page(path):
            return
        self._db.run("DELETE FROM listed WHERE path = ?", path)
        if note and not is_sync_conflict(path):
            kind = header.string(note.properties.get("type")).casefold()
            summary = note.summary if ledger is None or isinstance(ledger, AnswerLedger) else ledger.summary
            row = (path, kind, shorten(note.title, 120), markup.plain(summary))
            self._db.run("INSERT INTO listed VALUES (?, ?, ?, ?)", *row)

    def _absorb_decisions(self) -> None:
        before = set(self._store.decisions)
        now = decisions.parse(legible(self._catalog.read(own_path(self._catalog, "decisions")) or ""))
        self._db.put("decisions", now)
        for decision in before ^ set(now):
            if decision.verb == "merge":
                self._keys |= {name_key(name) for name in (*decision.about, *decision.detail.names)}
                self._dirty(*(found.path for name in decision.about for found in self._store.names(name)))
            elif decision.verb in ("settle", "compatible"):
                self._dirty_claims(list(decision.about))
            elif decision.verb == "adopt":
                self._dirty(*self._db.column("SELECT DISTINCT page FROM subjects"))
        if reversed_ := [each for each in before - set(now) if each.verb in ("merge", "deleted")]:
            self._db.put("reversed", [*self._db.get("reversed", list[Decision], []), *reversed_])

    def _dirty_claims(self, refs: list[str]) -> None:
        """Every page that shows these claims, or a claim related to one."""
        related = "SELECT other FROM relations WHERE ref = ?1 UNION SELECT ref FROM relations WHERE other = ?1"
        shown = {*refs, *(other for each in refs for other in self._db.column(related, each))}
        self._dirty(*{page for each in shown for page in self._store.pages_of(each)})
        self._dirty(*(self._store.page_with_id(source_id) for source_id in {each.split("/")[0] for each in shown}))

    def _unfold(self, source_id: str) -> None:
        page = self._store.page_with_id(source_id)
        ledger = self._store.ledger(page) if page else None
        claims: list[Claim] = []
        subjects: list[Subject] = []
        if page and isinstance(ledger, SourceLedger):
            managed = self._managed.pop(page, None) or ManagedNote(legible(self._catalog.read(page) or ""), ledger)
            claims = corrections.standing_claims(ledger, managed)
            named = {name for claim in claims for name in claim.subjects}
            subjects = sorted((each for each in ledger.subjects if each.name in named), key=lambda each: each.name)
        origin = ledger.origin if isinstance(ledger, SourceLedger) else None
        known, old_claims = self._store.source(source_id), self._store.claims_from(source_id)
        old = (known and known.page, known and known.origin, [cited.claim for cited in old_claims])
        if old == (page, origin, claims) and subjects == [each for each, _ in self._store.subjects(source_id)]:
            return
        self._dirty_claims([cited.ref for cited in old_claims])
        self._clear(source_id)
        if page and origin:
            self._db.run("INSERT INTO sources VALUES (?, ?, ?)", source_id, page, _encode(origin))
            self._insert(source_id, claims, subjects)
            self._dirty(page)
            self._dirty_claims([ref(source_id, claim.id) for claim in claims])

    def _clear(self, source_id: str) -> None:
        self._db.run("DELETE FROM claim_words WHERE rowid IN (SELECT rowid FROM claims WHERE source = ?)", source_id)
        self._db.run("DELETE FROM relations WHERE ref IN (SELECT ref FROM claims WHERE source = ?)", source_id)
        for table in ("claims", "subjects", "subject_keys", "mentions"):
            self._db.run(f"DELETE FROM {table} WHERE source = ?", source_id)
        self._db.run("DELETE FROM sources WHERE id = ?", source_id)

    def _insert(self, source_id: str, claims: list[Claim], subjects: list[Subject]) -> None:
        run = self._db.run
        for position, claim in enumerate(claims):
            name = ref(source_id, claim.id)
            row = run("INSERT INTO claims VALUES (?, ?, ?, ?)", name, source_id, position, _encode(claim)).lastrowid
            run("INSERT INTO claim_words (rowid, words) VALUES (?, ?)", row, " ".join(tokens(claim.text)))
            for subject_name in claim.subjects:
                run("INSERT OR IGNORE INTO mentions VALUES (?, ?, ?)", source_id, subject_name, name)
            for relation in claim.relations:
                run(
                    "INSERT OR IGNORE INTO relations VALUES (?, ?, ?, ?)",
                    name,
                    relation.kind,
                    relation.other,
                    relation.pin,
                )
        for subject in subjects:
            page = self._store.resolve(subject, self._decisions)
            run("INSERT OR IGNORE INTO subjects VALUES (?, ?, ?, ?)", source_id, subject.name, _encode(subject), page)
            for key in identity.keys_of(subject):
                run("INSERT OR IGNORE INTO subject_keys VALUES (?, ?, ?)", key, source_id, subject.name)

    def _rebind(self) -> None:
        if not self._db.value("SELECT 1 FROM subjects LIMIT 1"):
            return
        for merge in reversed(self._decisions):
            if self._keys & set(map(name_key, merge.about)):
                self._keys |= {name_key(name) for name in (*merge.about, *merge.detail.names)}
        for source_id, subject, old_page in self._store.subjects_keyed(self._keys):
            page = self._store.resolve(subject, self._decisions)
            if page != old_page:
                self._db.run(
                    "UPDATE subjects SET page = ? WHERE source = ? AND name = ?", page, source_id, subject.name
                )
                # Any page that this source feeds may mention the subject, and so link to it.
                pages = self._db.column("SELECT page FROM subjects WHERE source = ?", source_id)
                self._dirty(old_page, self._store.page_with_id(source_id), *pages)
