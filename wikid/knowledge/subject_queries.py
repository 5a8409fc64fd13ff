"""The store's questions about what each source calls its subjects, and which notes those have."""

from collections.abc import Collection, Iterable

import msgspec

from wikid.claims import Subject
from wikid.knowledge.page_queries import PageQueries
from wikid.state.database import as_json
from wikid.text.words import tokens

BEST_MATCHES = "rowid IN (SELECT rowid FROM claim_words WHERE words MATCH ? ORDER BY rank LIMIT ?)"
_KEYED = "SELECT source, name FROM subject_keys WHERE key IN (SELECT value FROM json_each(?))"
_decode_subject = msgspec.json.Decoder(Subject).decode


class SubjectQueries(PageQueries):
    def subjects(self, source_id: str) -> list[tuple[Subject, str | None]]:
        """Each with its note, if it has one."""
        rows = self.db.run("SELECT subject, page FROM subjects WHERE source = ? ORDER BY name", source_id)
        return [(_decode_subject(blob), page) for blob, page in rows]

    def subjects_with_notes(self, source_id: str) -> list[tuple[Subject, str]]:
        query = "SELECT subject, page FROM subjects WHERE source = ? AND +page NOT NULL ORDER BY name"
        return [(_decode_subject(blob), page) for blob, page in self.db.run(query, source_id)]

    def subjects_on(self, page: str) -> list[tuple[str, Subject]]:
        """(source id, subject) of every subject whose note this is."""
        rows = self.db.run("SELECT source, subject FROM subjects WHERE page = ? ORDER BY source, name", page)
        return [(source, _decode_subject(blob)) for source, blob in rows]

    def spellings_on(self, page: str) -> list[Subject]:
        """Each way in which sources name the page's subject, once."""
        query = "SELECT DISTINCT subject FROM subjects WHERE page = ? ORDER BY name, subject"
        return list(map(_decode_subject, self.db.column(query, page)))

    def subjects_without_a_note(self, least_sources: int) -> list[tuple[str, Subject]]:
        """(source id, subject) of those that so many sources call by one name."""
        query = """SELECT source, subject FROM subjects WHERE page IS NULL AND name IN (
            SELECT name FROM subjects WHERE page IS NULL GROUP BY name HAVING COUNT(*) >= ?
        ) ORDER BY name, source"""
        return [(source, _decode_subject(blob)) for source, blob in self.db.run(query, least_sources)]

    def names_ending(self, word: str, page: str) -> list[tuple[str, str]]:
        """(source id, name) of the subjects that end in this word, in the sources that feed the page."""
        query = """SELECT source, name FROM subjects WHERE source IN (SELECT source FROM subjects WHERE page = ?2)
            AND substr(name, -length(?1)) = ?1 ORDER BY source, name"""
        return list(self.db.run(query, f" {word}", page))

    def subjects_keyed(
        self, keys: Iterable[str], *, without_a_note: bool = False
    ) -> list[tuple[str, Subject, str | None]]:
        """(source id, subject, note) of every subject that has one of these keys."""
        query = f"""SELECT source, subject, page FROM subjects WHERE (source, name) IN ({_KEYED})
            AND (+page IS NULL OR NOT ?)"""
        rows = sorted(self.db.run(query, as_json(set(keys)), without_a_note), key=lambda row: row[:2])
        return [(source, _decode_subject(blob), page) for source, blob, page in rows]

    def sources_sharing(self, keys: Collection[str], limit: int) -> list[str]:
        """The ids of those that have the most subjects with these keys."""
        query = f"SELECT source FROM ({_KEYED}) GROUP BY source ORDER BY COUNT(DISTINCT name) DESC, source LIMIT ?"
        return self.db.column(query, as_json(keys), limit)

    def subjects_near(self, words: str, limit: int) -> list[tuple[str, Subject, str | None]]:
        """(source id, subject, note) of the subjects of the claims that best match any of the words."""
        query = f"""SELECT subjects.source, subject, page FROM (SELECT ref, position FROM claims WHERE {BEST_MATCHES})
            CROSS JOIN mentions USING (ref) CROSS JOIN subjects USING (source, name) ORDER BY source, position, name"""
        match = " OR ".join(f'"{word}"' for word in tokens(words))
        rows = dict.fromkeys(self.db.run(query, match, limit)) if match else {}
        return [(source, _decode_subject(blob), page) for source, blob, page in rows]
