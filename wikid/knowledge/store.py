"""Questions about sources, claims and subjects, answered from the notes as `pages.sync` unfolded them."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import starmap
from typing import NamedTuple

import msgspec

from wikid.claims import NO_WITNESSES, Claim, Decision, Origin, RelationKind, Subject, ref, split_qualifier
from wikid.knowledge import identity
from wikid.knowledge.subject_queries import BEST_MATCHES, SubjectQueries
from wikid.state import claim_rows
from wikid.state.database import as_json
from wikid.text.words import fold, name_key, tokens

_decode_origin = msgspec.json.Decoder(Origin).decode
_WITH_RELATIONS = """SELECT value FROM json_each(?)
    WHERE EXISTS (SELECT 1 FROM relations WHERE ref = value) OR EXISTS (SELECT 1 FROM relations WHERE other = value)"""
_DIFFERENCES = "FROM relations WHERE kind NOT IN ('same', 'opposes')"  # word for word as their index has it
_REVERSE: dict[RelationKind, RelationKind] = {
    "supersedes": "superseded",
    "superseded": "supersedes",
    "corrects": "corrected",
    "corrected": "corrects",
}


@dataclass(frozen=True)
class Source:
    id: str
    page: str
    origin: Origin

    def __hash__(self) -> int:
        return hash(self.id)


@lru_cache(maxsize=4096)  # a pass lists them several times
def _source_from(source_id: str, page: str, origin: bytes) -> Source:
    return Source(source_id, page, _decode_origin(origin))


@dataclass(frozen=True)
class StoredClaim:
    """A claim as it stands now, with a person's correction if there is one."""

    source: Source
    claim: Claim
    position: int

    @property
    def ref(self) -> str:
        return ref(self.source.id, self.claim.id)

    @property
    def page(self) -> str:
        return self.claim.page or self.source.page

    @property
    def versioned_ref(self) -> str:
        return f"{self.ref}@{self.claim.pin}"


class ClaimRelation(NamedTuple):
    """How `one` stands to `other`."""

    one: StoredClaim
    kind: RelationKind
    other: StoredClaim


def _weighed(one: StoredClaim, kind: RelationKind, other: StoredClaim) -> ClaimRelation:
    """An assistant's word, or the reader's, may differ from a source's, but never overrules it."""
    winner, loser = (one, other) if kind in ("supersedes", "corrects") else (other, one)
    is_overreach = kind in _REVERSE and winner.claim.speaker in NO_WITNESSES and loser.claim.speaker not in NO_WITNESSES
    return ClaimRelation(one, "contradicts" if is_overreach else kind, other)


class Store(SubjectQueries):
    @property
    def decisions(self) -> list[Decision]:
        return self.db.get("decisions", list[Decision], [])

    def decided(self, *verbs: str) -> list[Decision]:
        return [decision for decision in self.decisions if decision.verb in verbs]

    @property
    def reversed_decisions(self) -> list[Decision]:
        """Merges, splits and deletions whose lines were removed, and whose pages have yet to come back."""
        return self.db.get("reversed", list[Decision], [])

    def due(self) -> list[str]:
        """The pages that wait for the writer, those with most claims first."""
        query = """SELECT path FROM ledgers WHERE pending AND NOT is_copy ORDER BY
            (SELECT TOTAL(claims) FROM subjects WHERE page = path)
            + (SELECT COUNT(*) FROM claims WHERE source = ledgers.id) / 3 DESC, path"""
        return [
            path for path in self.db.column(query) if (source := self.source_on(path)) is None or source.origin.digest
        ]

    def counts(self) -> dict[str, int]:
        return {name: self.db.value(f"SELECT COUNT(*) FROM {name}") for name in ("listed", "sources", "claims")}

    def count_sources(self) -> int:
        return int(self.db.value("SELECT COUNT(*) FROM sources"))

    def count_claims_about(self, pages: Iterable[str]) -> list[int]:
        query = "SELECT COALESCE(SUM(claims), 0) FROM subjects WHERE page = ?"
        return [self.db.value(query, page) for page in pages]

    def count_claims_from(self, source_id: str) -> int:
        return int(self.db.value("SELECT COUNT(*) FROM claims WHERE source = ?", source_id))

    def sources(self) -> list[Source]:
        """Also those that were withdrawn, whose pages stay for what a person wrote there. Their digest is empty."""
        return list(starmap(_source_from, self.db.run("SELECT id, page, origin FROM sources ORDER BY id")))

    def source(self, source_id: str) -> Source | None:
        rows = self.db.run("SELECT page, origin FROM sources WHERE id = ?", source_id).fetchall()
        return _source_from(source_id, *rows[0]) if rows else None

    def is_standing(self, source_id: str) -> bool:
        """Whether the source's claims are in the wiki."""
        source = self.source(source_id)
        return source is not None and bool(source.origin.digest)

    def source_on(self, page: str) -> Source | None:
        """The source of a source page, or of a page for one of its parts."""
        page_id = self.db.value("SELECT id FROM ledgers WHERE path = ? AND kind IN ('source', 'part')", page)
        return self.source(page_id.partition("-")[0]) if page_id else None

    def parts_of(self, source_id: str) -> dict[int, str]:
        """The pages for the parts of a long source, by number."""
        ids = self.db.column("SELECT DISTINCT id FROM ledgers WHERE id > ?1 || '-' AND id < ?1 || '.'", source_id)
        return dict(sorted((int(each.partition("-")[2]), self.page_with_id(each) or "") for each in ids))

    def _claims(self, condition: str, *values: object) -> list[StoredClaim]:
        query = f"SELECT source, position, claim FROM claims WHERE {condition} ORDER BY source, position"
        rows = self.db.run(query, *values).fetchall()
        sources = {source_id: self.source(source_id) for source_id in {row[0] for row in rows}}
        return [
            StoredClaim(source, claim_rows.decode(blob), at) for name, at, blob in rows if (source := sources[name])
        ]

    def all_claims(self) -> list[StoredClaim]:
        return self._claims("1")

    def claim(self, claim_ref: str) -> StoredClaim | None:
        return next(iter(self._claims("ref = ?", claim_ref)), None)

    def key_claim(self, source_id: str, choose: Callable[[], StoredClaim | None]) -> StoredClaim | None:
        """Choosing reads all of a source's claims, so the choice is kept until the source changes."""
        if known := self.db.value("SELECT key_claim FROM sources WHERE id = ?", source_id):
            return self.claim(known)
        if chosen := choose():
            self.db.run("UPDATE sources SET key_claim = ? WHERE id = ?", chosen.ref, source_id)
        return chosen

    def claims_with_id(self, claim_id: str) -> list[StoredClaim]:
        """In any source."""
        return self._claims("ref IN (SELECT id || '/' || ? FROM sources)", claim_id)

    def claims_from(self, source_id: str) -> list[StoredClaim]:
        return self._claims("source = ?", source_id)

    def opposed_claims_from(self, source_id: str) -> list[StoredClaim]:
        """Those that may do anything but agree with another. `relations` says whether they do."""
        query = "SELECT {0} FROM relations WHERE {0} > ?1 || '/' AND {0} < ?1 || '0' AND kind != 'same'"
        return self._claims(f"ref IN ({query.format('ref')} UNION {query.format('other')})", source_id)

    def claims_about(self, page: str, source_ids: Collection[str] | None = None) -> list[StoredClaim]:
        """Of all sources, or of these."""
        about = "SELECT ref FROM subjects JOIN mentions USING (source, name) WHERE page = ?"
        if source_ids is None:
            return self._claims(f"ref IN ({about})", page)
        of_sources = f"ref IN ({about} AND source IN (SELECT value FROM json_each(?)))"
        return self._claims(of_sources, page, as_json(source_ids))

    def differing_claims_about(self, page: str) -> list[StoredClaim]:
        """Those that may be in dispute. `relations` says whether they are."""
        condition = f"""ref IN (SELECT ref {_DIFFERENCES} UNION SELECT other {_DIFFERENCES}) AND EXISTS (
            SELECT 1 FROM mentions CROSS JOIN subjects USING (source, name) WHERE ref = claims.ref AND page = ?)"""
        return self._claims(condition, page)

    def claims_naming(self, source_id: str, name: str) -> list[StoredClaim]:
        return self._claims("ref IN (SELECT ref FROM mentions WHERE source = ? AND name = ?)", source_id, name)

    def claims_with(self, words: str, limit: int, *, phrase: bool = False) -> list[StoredClaim]:
        """The claims that best match any of the words, or all of them in order."""
        quoted = [f'"{word}"' for word in tokens(words)]
        return self._claims(BEST_MATCHES, (" + " if phrase else " OR ").join(quoted), limit) if quoted else []

    def claims_with_all(self, alternatives: Iterable[Sequence[str]], limit: int) -> list[StoredClaim]:
        """The claims that best match all the tokens of any of the alternatives."""
        match = " OR ".join("(" + " ".join(f'"{word}"' for word in each) + ")" for each in alternatives if each)
        return self._claims(BEST_MATCHES, match, limit) if match else []

    def refs_with(self, words: str) -> list[str]:
        """Of all the claims that have any of the words, the best match first."""
        query = """SELECT ref FROM claim_words JOIN claims ON claims.rowid = claim_words.rowid
            WHERE words MATCH ? ORDER BY rank"""
        quoted = [f'"{word}"' for word in tokens(words)]
        return self.db.column(query, " OR ".join(quoted)) if quoted else []

    def claims_with_figures(self) -> list[StoredClaim]:
        return self._claims("instr(claim, CAST(? AS BLOB))", '"kind":"figure"')

    def texts_about(self, page: str, limit: int) -> list[tuple[str, str]]:
        """(source id, text) of a page's claims. It is far quicker than `claims_about`."""
        query = """SELECT claims.source, claim FROM subjects JOIN mentions USING (source, name) JOIN claims USING (ref)
            WHERE page = ? ORDER BY position, claims.source LIMIT ?"""
        return [(source, claim_rows.text_of(blob)) for source, blob in self.db.run(query, page, limit)]

    def texts_from(self, source_id: str) -> list[str]:
        query = "SELECT claim FROM claims WHERE source = ? ORDER BY position"
        return [claim_rows.text_of(blob) for blob in self.db.column(query, source_id)]

    def texts_with(self, word: str, limit: int) -> list[str]:
        """Of claims that hold the word, in any case."""
        query = """SELECT claim FROM claims WHERE rowid IN (SELECT rowid FROM claim_words WHERE words MATCH ?)
            ORDER BY ref LIMIT ?"""
        return [claim_rows.text_of(blob) for blob in self.db.column(query, f'"{" ".join(tokens(word))}"', limit)]

    def pages_of(self, claim_ref: str) -> list[str]:
        """The notes of a claim's subjects."""
        query = "SELECT DISTINCT page FROM mentions JOIN subjects USING (source, name) WHERE ref = ? AND page NOT NULL"
        return sorted(self.db.column(query, claim_ref))

    def resolve(self, subject: Subject, merges: Sequence[Decision] | None = None) -> str | None:
        merges = self.decided("merge") if merges is None else merges
        merged, into = identity.follow_merges(subject, merges)
        kept = self.page_with_id(into) or into if into else ""
        # A line whose name a person has changed no longer means that page.
        if kept and any(each.path == kept for each in self.names(merged.name)):
            return kept
        # The two pages of a merge may have one name.
        absorbed = {self.page_with_id(each.detail.page) or each.detail.page for each in merges if merged is not subject}
        return identity.resolve(self.db, merged, absorbed)

    def names(self, name: str) -> list[identity.Name]:
        """The titles and aliases in the vault that are this name."""
        return list(map(identity.Name._make, self.db.run("SELECT * FROM names WHERE key = ?", name_key(name))))

    def page_titled(self, name: str) -> str | None:
        """The note with this title, qualifier and all. One that wikid writes goes before a person's."""
        qualifier = fold(split_qualifier(name)[1])
        titled = [each for each in self.names(name) if each.is_title and fold(each.qualifier) == qualifier]
        best = min(
            titled, key=lambda each: (each.name != name, not each.category, len(each.path), each.path), default=None
        )
        return best.path if best else None

    def split_relatives(self, page: str) -> set[str]:
        """The pages that were sections of this one, and the page that it was a section of."""
        pairs = (set(map(self.page_titled, each.about)) for each in self.decided("split") if each.detail.claims)
        return {other for pair in pairs if page in pair for other in pair if other and other != page}

    def names_starting(self, prefix: str, limit: int) -> list[identity.Name]:
        query = "SELECT * FROM names WHERE key >= ? AND key < ? ORDER BY key, path LIMIT ?"
        return list(map(identity.Name._make, self.db.run(query, prefix, prefix + "\U0010ffff", limit)))

    def names_at(self, path: str) -> list[identity.Name]:
        return list(map(identity.Name._make, self.db.run("SELECT * FROM names WHERE path = ? ORDER BY name", path)))

    def all_names(self) -> list[identity.Name]:
        return list(map(identity.Name._make, self.db.run("SELECT * FROM names ORDER BY name")))

    def relations(self, claims: Iterable[StoredClaim]) -> list[ClaimRelation]:
        """How these claims stand to others, after corrections and the user's decisions."""
        query = "SELECT ref, kind, other, pin FROM relations WHERE ref = ?1 OR other = ?1 ORDER BY ref, other"
        rulings = {decision.about[:2]: decision.verb for decision in self.decided("settle", "compatible")}
        by_ref = [(cited.ref, cited) for cited in claims]
        related = set(self.db.column(_WITH_RELATIONS, as_json([name for name, _ in by_ref])))
        found = []
        for cited in (cited for name, cited in by_ref if name in related):
            for first, kind, second, pin in self.db.run(query, cited.ref).fetchall():
                forward = first == cited.ref
                other = self.claim(second if forward else first)
                if not other or pin != (
                    cited.claim.pin + other.claim.pin if forward else other.claim.pin + cited.claim.pin
                ):
                    continue
                ours, theirs = rulings.get((cited.ref, other.ref)), rulings.get((other.ref, cited.ref))
                if "compatible" in (ours, theirs):
                    continue
                if ours or theirs:
                    found.append(ClaimRelation(cited, "supersedes" if ours else "superseded", other))
                else:
                    found.append(_weighed(cited, kind if forward else _REVERSE.get(kind, kind), other))
        return found

    def disputes(self) -> list[ClaimRelation]:
        """Every open contradiction, once."""
        claims = self._claims(f"ref IN (SELECT ref {_DIFFERENCES})")
        pairs = {
            frozenset((relation.one.ref, relation.other.ref)): relation
            for relation in self.relations(claims)
            if relation.kind == "contradicts"
        }
        return list(pairs.values())
