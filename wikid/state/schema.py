"""The tables of `state.db` and `calls.db`. To change one, append a script."""

from wikid.state import conversions
from wikid.state.database import Migration

STATE: list[Migration] = [
    """
    -- vault.catalog: every visible file, and what was parsed from each note
    CREATE TABLE notes (path TEXT PRIMARY KEY, size INT, mtime INT, digest TEXT, note BLOB);
    CREATE TABLE link_names (name TEXT, path TEXT, PRIMARY KEY (path, name)) WITHOUT ROWID;
    CREATE INDEX link_names_by_name ON link_names (name);
    CREATE TABLE changed_notes (path TEXT PRIMARY KEY);

    -- sources.cache: every source file, as it was last read
    CREATE TABLE shelf (path TEXT PRIMARY KEY, entry BLOB);
    CREATE TABLE documents (path TEXT PRIMARY KEY, document BLOB);

    -- knowledge.store: the ledgers of wikid's pages, unfolded
    CREATE TABLE ledgers (path TEXT PRIMARY KEY, id TEXT, kind TEXT, pending INT, ledger BLOB);
    CREATE INDEX ledgers_by_id ON ledgers (id);
    CREATE TABLE listed (path TEXT PRIMARY KEY, type TEXT, title TEXT, summary TEXT);
    CREATE TABLE names (key TEXT, path TEXT, name TEXT, is_title INT, qualifier TEXT, category TEXT);
    CREATE INDEX names_by_key ON names (key);
    CREATE INDEX names_by_path ON names (path);
    CREATE TABLE sources (id TEXT PRIMARY KEY, page TEXT, origin BLOB);
    CREATE TABLE claims (ref TEXT UNIQUE, source TEXT, position INT, claim BLOB);
    CREATE INDEX claims_by_source ON claims (source, position);
    CREATE VIRTUAL TABLE claim_words USING fts5 (words);
    CREATE TABLE subjects (source TEXT, name TEXT, subject BLOB, page TEXT, PRIMARY KEY (source, name));
    CREATE INDEX subjects_by_page ON subjects (page);
    CREATE TABLE subject_keys (key TEXT, source TEXT, name TEXT, PRIMARY KEY (source, name, key)) WITHOUT ROWID;
    CREATE INDEX subject_keys_by_key ON subject_keys (key);
    CREATE TABLE mentions (source TEXT, name TEXT, ref TEXT, PRIMARY KEY (source, name, ref)) WITHOUT ROWID;
    CREATE INDEX mentions_by_ref ON mentions (ref);
    CREATE TABLE relations (ref TEXT, kind TEXT, other TEXT, pin TEXT, PRIMARY KEY (ref, other)) WITHOUT ROWID;
    CREATE INDEX relations_by_other ON relations (other);
    CREATE TABLE dirty (path TEXT PRIMARY KEY);
    CREATE TABLE vanished (id TEXT PRIMARY KEY, path TEXT, ledger BLOB);

    -- passes.attempts: tries and requests, for one version of a file
    CREATE TABLE queue (path TEXT PRIMARY KEY, ticket BLOB);

    -- vault.writer: what each operation replaced, for undo
    CREATE TABLE operations (number INTEGER PRIMARY KEY, id TEXT UNIQUE, batch TEXT, record BLOB);
    """,
    """
    -- knowledge.stale: the claims, by ref, and the other pages, by path, that each page is made from
    CREATE TABLE dependencies (page TEXT, needs TEXT, PRIMARY KEY (page, needs)) WITHOUT ROWID;
    CREATE INDEX dependencies_by_need ON dependencies (needs);
    DELETE FROM kv WHERE key LIKE 'links of %';
    -- Words are cut differently, so every note is read again.
    DELETE FROM names; DELETE FROM sources;
    INSERT OR IGNORE INTO changed_notes SELECT path FROM notes WHERE note IS NOT NULL;
    DELETE FROM kv WHERE key = 'read before';
    """,
    """
    -- knowledge.stale: each page as it last was, so that one that goes can be kept in a withdrawal
    CREATE TABLE page_texts (path TEXT PRIMARY KEY, text BLOB);
    ALTER TABLE vanished ADD COLUMN text BLOB;
    ALTER TABLE vanished ADD COLUMN since REAL DEFAULT 0;
    INSERT OR IGNORE INTO changed_notes SELECT path FROM notes WHERE path LIKE 'wiki/decisions%';
    -- pages.copies
    ALTER TABLE ledgers ADD COLUMN is_copy INT DEFAULT 0;
    INSERT OR IGNORE INTO changed_notes SELECT path FROM ledgers;
    DELETE FROM kv WHERE key = 'read before';
    """,
    """
    -- sources.cache: what earlier readers made of the same file, if that was something else
    ALTER TABLE documents ADD COLUMN former BLOB;
    """,
    """
    -- knowledge.page_queries: how much each source says of a page, without reading its claims
    ALTER TABLE subjects ADD COLUMN claims INT;
    ALTER TABLE subjects ADD COLUMN central INT;
    UPDATE subjects SET central = COALESCE(json_extract(CAST(subject AS TEXT), '$.central'), 0),
        claims = (SELECT COUNT(*) FROM mentions WHERE (source, name) = (subjects.source, subjects.name));
    DROP INDEX subjects_by_page;
    CREATE INDEX subjects_by_page ON subjects (page, source, claims, central);
    CREATE INDEX differences ON relations (ref, other) WHERE kind NOT IN ('same', 'opposes');
    """,
    """
    -- vault.catalog: links by the number of their note
    CREATE TABLE numbered (id INTEGER PRIMARY KEY, path TEXT UNIQUE, size INT, mtime INT, digest TEXT, note BLOB);
    INSERT INTO numbered SELECT NULL, * FROM notes;
    DROP TABLE notes;
    ALTER TABLE numbered RENAME TO notes;
    CREATE TABLE links (name TEXT, note INT, PRIMARY KEY (name, note)) WITHOUT ROWID;
    INSERT INTO links SELECT name, id FROM link_names JOIN notes USING (path);
    DROP TABLE link_names;

    -- state.claim_rows
    DROP TABLE claim_words;
    CREATE VIRTUAL TABLE claim_words USING fts5 (words, content = '');
    CREATE TABLE claim_words_sums (id INTEGER PRIMARY KEY, checksum INT);

    -- state.history, in place of `operations`
    CREATE TABLE history (number INTEGER PRIMARY KEY, id TEXT UNIQUE, kind TEXT, title TEXT, batch TEXT);
    CREATE TABLE history_texts (number INT, path TEXT, before BLOB, after BLOB);
    CREATE INDEX history_texts_by_number ON history_texts (number);
    CREATE INDEX history_texts_by_path ON history_texts (path, number);
    """,
    conversions.shrink_rows,
    """
    -- Links by reference are read, so every note is parsed again.
    UPDATE notes SET mtime = -1, digest = 'outdated' WHERE note IS NOT NULL;
    DELETE FROM kv WHERE key IN ('read before', 'lint mentions 1');
    """,
    """
    -- lint.mentions: where each page names another
    CREATE TABLE named_places (path TEXT PRIMARY KEY, digest TEXT, places BLOB);
    DELETE FROM kv WHERE key = 'lint mentions 1';
    """,
    """
    -- knowledge: what plans and lists would otherwise read from each page, or work out from each source
    ALTER TABLE listed ADD COLUMN opening TEXT DEFAULT '';
    ALTER TABLE listed ADD COLUMN is_extractive INT DEFAULT 0;
    ALTER TABLE listed ADD COLUMN focus TEXT DEFAULT '';
    ALTER TABLE listed ADD COLUMN citing TEXT;
    ALTER TABLE sources ADD COLUMN key_claim TEXT;
    INSERT OR IGNORE INTO changed_notes SELECT path FROM listed;
    DELETE FROM kv WHERE key = 'read before';
    -- vault.catalog: so that a look reads no parsed note
    CREATE INDEX notes_by_signature ON notes (path, size, mtime);
    """,
    """
    -- So that listing the pages of a kind, or the digests of the notes, reads no ledger and no parsed note.
    CREATE INDEX ledgers_by_kind ON ledgers (kind, path);
    CREATE INDEX note_digests ON notes (path, digest) WHERE note IS NOT NULL;
    """,
]

CALLS: list[Migration] = [
    """
    CREATE TABLE replies (key TEXT PRIMARY KEY, reply TEXT, at REAL);
    CREATE TABLE spend (day TEXT PRIMARY KEY, calls INT, prompt_tokens INT, completion_tokens INT);
    """,
    conversions.pack_replies,
]
