"""The tables of `search.db`, and a file's rows in them."""

from collections.abc import Sequence
from typing import Literal

import msgspec

from wikid.search.passages import Passage
from wikid.state.database import Database
from wikid.state.packing import pack, unpack

Area = Literal["sources", "wiki", "notes"]

# A section's id is its file's id and then its number, so that ranking needs no join.
SECTION_BITS = 20

MIGRATIONS = [
    """
    CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, version TEXT, area TEXT);
    CREATE INDEX files_by_area ON files (area);
    CREATE TABLE sections (id INTEGER PRIMARY KEY, passages BLOB);
    CREATE VIRTUAL TABLE words USING fts5 (title, body, tokenize = 'porter unicode61 remove_diacritics 2');
    CREATE TABLE names (key TEXT, file INT, PRIMARY KEY (key, file)) WITHOUT ROWID;
    CREATE INDEX names_by_file ON names (file);
    CREATE TABLE links (file INT, key TEXT, PRIMARY KEY (file, key)) WITHOUT ROWID;
    CREATE TABLE unembedded (section INTEGER PRIMARY KEY);
    CREATE TABLE signs (section INT, position INT, key TEXT, bits BLOB, PRIMARY KEY (section, position)) WITHOUT ROWID;
    CREATE TABLE vectors (key TEXT PRIMARY KEY, vector BLOB);
    """,
    # Words are stemmed before FTS5 sees them. Every file is indexed again; `vectors` is keyed by text, and stays.
    """
    DROP TABLE words;
    CREATE VIRTUAL TABLE words USING fts5 (title, body, tokenize = "ascii tokenchars '+#'");
    DELETE FROM files;
    DELETE FROM sections;
    DELETE FROM names;
    DELETE FROM links;
    DELETE FROM unembedded;
    DELETE FROM signs;
    ALTER TABLE files ADD COLUMN language TEXT;
    CREATE INDEX files_by_language ON files (language);
    """,
    # FTS5 keeps no copy of the words, and passages are packed. Every file is indexed again, as above.
    """
    DROP TABLE words;
    CREATE VIRTUAL TABLE words USING fts5 (title, body, content = '', tokenize = "ascii tokenchars '+#'");
    CREATE TABLE words_sums (id INTEGER PRIMARY KEY, checksum INT);
    DELETE FROM files;
    DELETE FROM sections;
    DELETE FROM names;
    DELETE FROM links;
    DELETE FROM unembedded;
    DELETE FROM signs;
    ALTER TABLE files ADD COLUMN title TEXT;
    """,
]

_decode = msgspec.msgpack.Decoder(list[Passage]).decode


def file_of(section: int) -> int:
    return section >> SECTION_BITS


def section_range(file: int) -> tuple[int, int]:
    return file << SECTION_BITS, ((file + 1) << SECTION_BITS) - 1


def in_scope(file_sql: str, scope: str) -> str:
    """An SQL condition on a file's id."""
    areas = {"sources": "'sources'", "wiki": "'wiki'"}
    return "1" if scope == "all" else f"{file_sql} IN (SELECT id FROM files WHERE area = {areas[scope]})"


def passages(db: Database, section: int) -> list[Passage]:
    blob = db.value("SELECT passages FROM sections WHERE id = ?", section)
    return _decode(unpack(blob)) if blob else []


def languages(db: Database) -> list[str]:
    """Those that the files are in, the commonest first."""
    return db.column("SELECT language FROM files GROUP BY language ORDER BY COUNT(*) DESC, language")


def add_file(
    db: Database, path: str, version: str, area: Area, language: str, title: str, sections: Sequence[list[Passage]]
) -> int:
    """`title` is all of its names."""
    file = db.run("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?)", path, version, area, language, title).lastrowid or 0
    rows = list(enumerate((pack(msgspec.msgpack.encode(each)) for each in sections), section_range(file)[0]))
    db.run_many("INSERT INTO sections VALUES (?, ?)", rows)
    db.run_many("INSERT INTO unembedded VALUES (?)", (row[:1] for row in rows))
    return file


def remove_file(db: Database, file: int) -> None:
    for table, column in (("sections", "id"), ("unembedded", "section"), ("signs", "section")):
        db.run(f"DELETE FROM {table} WHERE {column} BETWEEN ? AND ?", *section_range(file))
    for table, column in (("names", "file"), ("links", "file"), ("files", "id")):
        db.run(f"DELETE FROM {table} WHERE {column} = ?", file)
