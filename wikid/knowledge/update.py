"""Every change to the store. Only `pages.sync` makes any, from what the notes say."""

from collections import Counter
from collections.abc import Sequence

import msgspec

from wikid.claims import Claim, Decision, Origin, Subject, ref
from wikid.knowledge import identity, splits
from wikid.knowledge.page_queries import Listed, Particulars
from wikid.knowledge.stale import SUMMARY, line_of
from wikid.knowledge.store import Source, Store
from wikid.state import claim_rows
from wikid.state.packing import pack
from wikid.text.words import name_key

_encode = msgspec.json.encode


class Update:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._db = store.db
        self._stale = store.stale
        self._changed_keys: set[str] = set()

    def ledger(self, path: str, page_id: str, kind: str, ledger: bytes, *, due: bool) -> None:
        was_a_copy = "COALESCE((SELECT is_copy FROM ledgers WHERE path = ?1 AND id = ?2), 0)"
        query = f"INSERT OR REPLACE INTO ledgers VALUES (?1, ?2, ?3, ?4, ?5, {was_a_copy})"
        self._db.run(query, path, page_id, kind, due, pack(ledger))
        self._stale.mark(path)

    def original(self, page_id: str, path: str) -> None:
        """The other notes with this id are copies."""
        self._db.run("UPDATE ledgers SET is_copy = path != ? WHERE id = ?", path, page_id)
        self._stale.mark(path)

    def no_ledger(self, path: str) -> None:
        self._db.run("DELETE FROM ledgers WHERE path = ?", path)

    def names(self, path: str, names: set[identity.Name]) -> None:
        known = set(self._store.names_at(path))
        if names != known:
            self._db.run("DELETE FROM names WHERE path = ?", path)
            self._db.run_many("INSERT INTO names VALUES (?, ?, ?, ?, ?, ?)", names)
            self._changed_keys |= {name.key for name in names | known}

    def listing(self, path: str, listed: Listed | None, particulars: Particulars) -> None:
        self._stale.mark(*self._stale.dependents(SUMMARY + path))
        if listed is None:
            self._db.run("DELETE FROM listed WHERE path = ?", path)
        elif listed == self._store.listing(path) and particulars == self._store.particulars(path):
            self._db.run("UPDATE listed SET citing = NULL WHERE path = ? AND citing NOT NULL", path)
            return
        else:
            self._db.run("INSERT OR REPLACE INTO listed VALUES (?, ?, ?, ?, ?, ?, ?, NULL)", *listed, *particulars)
        self._stale.mark(*self._stale.dependents(line_of(path)))

    def decisions(self, now: list[Decision]) -> set[str]:
        """Returns the ids of the sources whose claims are now filed differently."""
        refiled: set[str] = set()
        before = set(self._store.decisions)
        self._db.put("decisions", now)
        for decision in before ^ set(now):
            if decision.verb == "merge":
                self._changed_keys |= {name_key(name) for name in (*decision.about, *decision.detail.names)}
                self._stale.mark(*(found.path for name in decision.about for found in self._store.names(name)))
            elif decision.verb == "split":
                namesakes = self._store.subjects_keyed(map(name_key, decision.about))
                refiled |= {*splits.source_ids(decision), *(source_id for source_id, _, _ in namesakes)}
                self._stale.mark(*map(self._store.page_titled, decision.about))
            elif decision.verb == "veto":
                refiled.update(decision.detail.sources)
            elif decision.verb == "deleted" and decision.detail.emptied:
                self._changed_keys |= {name_key(name) for name in (*decision.about, *decision.detail.names)}
                self._stale.mark(self._store.page_with_id(decision.detail.emptied))
            elif decision.verb in ("settle", "compatible"):
                self._stale.mark_claims(decision.about)
            elif decision.verb == "adopt":
                self._stale.mark(*self._db.column("SELECT DISTINCT page FROM subjects"))
        if reversed_ := [each for each in before - set(now) if each.verb in ("merge", "split", "deleted")]:
            self._db.put("reversed", [*self._store.reversed_decisions, *reversed_])
        return refiled

    def source(
        self, source_id: str, page: str, origin: Origin, claims: list[Claim], subjects: Sequence[Subject]
    ) -> None:
        store = self._store
        named = Counter(name for claim in claims for name in set(claim.subjects))
        subjects = sorted((each for each in subjects if each.name in named), key=lambda each: each.name)
        if (
            store.source(source_id) == Source(source_id, page, origin)
            and [cited.claim for cited in store.claims_from(source_id)] == claims
            and [each for each, _ in store.subjects(source_id)] == subjects
        ):
            return
        self.no_source(source_id)
        self._db.run("INSERT INTO sources VALUES (?, ?, ?, NULL)", source_id, page, _encode(origin))
        self._insert_claims(source_id, claims)
        self._insert_subjects(source_id, subjects, named)
        self._stale.mark(page)
        self._stale.mark_claims([ref(source_id, claim.id) for claim in claims])

    def no_source(self, source_id: str) -> None:
        self._stale.mark_claims(self._db.column("SELECT ref FROM claims WHERE source = ?", source_id))
        claim_rows.word_table(self._db).remove(claim_rows.words_from(self._db, source_id))
        self._db.run("DELETE FROM relations WHERE ref IN (SELECT ref FROM claims WHERE source = ?)", source_id)
        for table in ("claims", "subjects", "subject_keys", "mentions"):
            self._db.run(f"DELETE FROM {table} WHERE source = ?", source_id)
        self._db.run("DELETE FROM sources WHERE id = ?", source_id)

    def _insert_claims(self, source_id: str, claims: list[Claim]) -> None:
        run = self._db.run
        for position, claim in enumerate(claims):
            name = ref(source_id, claim.id)
            run("INSERT INTO claims VALUES (?, ?, ?, ?)", name, source_id, position, claim_rows.encode(claim))
            for subject_name in claim.subjects:
                run("INSERT OR IGNORE INTO mentions VALUES (?, ?, ?)", source_id, subject_name, name)
            for each in claim.relations:
                run("INSERT OR IGNORE INTO relations VALUES (?, ?, ?, ?)", name, each.kind, each.other, each.pin)
        claim_rows.word_table(self._db).add(claim_rows.words_from(self._db, source_id))

    def _insert_subjects(self, source_id: str, subjects: Sequence[Subject], claim_counts: Counter[str]) -> None:
        run, merges, emptied = self._db.run, self._store.decided("merge"), self._emptied_pages()
        for subject in subjects:
            page = self._note_of(subject, merges, emptied)
            row = (source_id, subject.name, _encode(subject), page, claim_counts[subject.name], subject.central)
            run("INSERT OR IGNORE INTO subjects VALUES (?, ?, ?, ?, ?, ?)", *row)
            for key in identity.keys_of(subject):
                run("INSERT OR IGNORE INTO subject_keys VALUES (?, ?, ?)", key, source_id, subject.name)

    def _emptied_pages(self) -> set[str | None]:
        ids = (each.detail.emptied for each in self._store.decided("deleted"))
        return set(map(self._store.page_with_id, filter(None, ids)))

    def _note_of(self, subject: Subject, merges: Sequence[Decision], emptied: set[str | None]) -> str | None:
        page = self._store.resolve(subject, merges)
        return None if page in emptied else page

    def rebind(self) -> None:
        """Find the note of each subject whose name came, went or was merged."""
        if not self._db.value("SELECT 1 FROM subjects LIMIT 1"):
            return
        merges, emptied = self._store.decided("merge"), self._emptied_pages()
        for merge in reversed(merges):
            if self._changed_keys & set(map(name_key, merge.about)):
                self._changed_keys |= {name_key(name) for name in (*merge.about, *merge.detail.names)}
        for source_id, subject, old_page in self._store.subjects_keyed(self._changed_keys):
            page = self._note_of(subject, merges, emptied)
            if page != old_page:
                self._db.run(
                    "UPDATE subjects SET page = ? WHERE source = ? AND name = ?", page, source_id, subject.name
                )
                self._stale.mark(old_page, page)
                if old_page or page not in self._stale.unlinked_from(source_id):
                    self._stale.mark_links(source_id)
