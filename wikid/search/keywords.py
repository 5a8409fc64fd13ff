"""BM25 in SQLite's FTS5, for words of any script.

A file is stemmed in its language. A query is too short to have one, so it is stemmed in each that the vault has.
"""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby, islice

from wikid.search import tables
from wikid.state.database import Database
from wikid.state.word_table import Row, WordTable
from wikid.text import languages
from wikid.text.words import caseless, is_unspaced, runs, stem, stop_words, tokens, unaccented

_TITLE_WEIGHT = 2.0
_MAX_TERMS = 48
_SECTIONS_A_FILE = 5
_STRAY_PAIR = 0.2
_LARGE = 2000  # sections; from here on, matching a word that most of them hold costs more than it tells


@lru_cache(maxsize=16384)
def _stems(word: str, language: str) -> tuple[str, ...]:
    """A stemmer needs a word's accents, but the word must also be found by those who type none."""
    return tuple(dict.fromkeys((stem(word, language), stem(unaccented(word), language))))


def _index_terms(text: str, language: str) -> list[str]:
    found: list[str] = []
    for run in runs(caseless(text)):
        if is_unspaced(run):
            found += tokens(run) if len(run) > 1 else ()
            found += run  # a word may be a single character
        else:
            found += _stems(run, language)
            # `Notepad` finds Notepad++, but `C` is another thing than C++.
            if run[-1] in "+#" and len(bare := run.rstrip("+#")) > 1:
                found += _stems(bare, language)
    return found


def table(db: Database) -> WordTable:
    return WordTable(db, "words", ["title", "body"], lambda: rows_of(db, db.column("SELECT id FROM files ORDER BY id")))


def rows_of(db: Database, files: Iterable[int]) -> Iterator[Row]:
    """One for each section of the files."""
    for file in files:
        names, language = db.run("SELECT title, language FROM files WHERE id = ?", file).fetchall()[0]
        title = " ".join(_index_terms(names, language))
        for section in db.column("SELECT id FROM sections WHERE id BETWEEN ? AND ?", *tables.section_range(file)):
            passages = tables.passages(db, section)
            text = "\n".join([*dict.fromkeys(p.heading for p in passages), *(p.text for p in passages)])
            yield section, (title, " ".join(_index_terms(text, language)))


class Query:
    """The words of a question, each weighed by how rare it is in the vault."""

    def __init__(self, db: Database, text: str) -> None:
        self._db = db
        self._names = [" ".join(words) for is_name, words in groupby(text.split(), str.istitle) if is_name]
        self._size = db.value("SELECT COUNT(*) FROM words_docsize")
        self._languages = tables.languages(db) or [languages.DEFAULT]
        # Only the main language's stop words go: German `war` must not cost an English vault its wars.
        ignored = stop_words(self._languages[0]) | stop_words(languages.DEFAULT)
        words = list(dict.fromkeys(tokens(text)))
        words = [word for word in words if word not in ignored] or words
        self._stems = {
            word: sorted({each for language in self._languages for each in _stems(word, language)})
            for word in words[: 4 * _MAX_TERMS]
        }
        phrases = {word: " OR ".join(f'"{each}"' for each in stems) for word, stems in self._stems.items()}
        counts = {word: self._count(phrase) for word, phrase in phrases.items()}
        self._prefixes: dict[str, str] = {}
        for word in phrases:
            # Not every language has a stemmer. A long word that no file holds may have another ending.
            if not counts[word] and len(word) >= 8 and word.isalpha():
                self._prefixes[word] = unaccented(word)[:-2]
                phrases[word] = f'"{self._prefixes[word]}"*'
                counts[word] = self._count(phrases[word])
        # A pair of CJK characters that no file holds is most often no word, but the seam between two.
        self._weights = {
            word: self._rarity(count) * (_STRAY_PAIR if not count and is_unspaced(word) else 1)
            for word, count in counts.items()
        }
        present = sorted(filter(counts.__getitem__, counts), key=counts.__getitem__)[:_MAX_TERMS]
        if self._size >= _LARGE:
            # BM25 gives no weight to a word that is in half of the rows.
            present = [word for word in present if 2 * counts[word] < self._size] or present[:2]
        self._expression = " OR ".join(phrases[word] for word in present)

    def _count(self, phrase: str) -> int:
        return int(self._db.value("SELECT COUNT(*) FROM words WHERE words MATCH ?", phrase))

    def _rarity(self, count: int) -> float:
        return math.log(1 + (self._size - count + 0.5) / (count + 0.5))

    def best_sections(self, scope: str, limit: int) -> dict[int, float]:
        """The best section of each of the best files, so that a long file cannot crowd out the rest."""
        if not self._expression:
            return {}
        sql = f"""SELECT rowid, -bm25(words, {_TITLE_WEIGHT}, 1) AS score FROM words WHERE words MATCH ?
            AND {tables.in_scope(f"(rowid >> {tables.SECTION_BITS})", scope)} ORDER BY score DESC, rowid LIMIT ?"""
        best: dict[int, tuple[int, float]] = {}
        # Sorting every match is needed only if a few long files hold all the best sections.
        for most in (_SECTIONS_A_FILE * limit, -1):
            rows = self._db.run(sql, self._expression, most).fetchall()
            for section, score in rows:
                best.setdefault(tables.file_of(section), (section, score))
            if len(best) >= limit or len(rows) < most:
                break
        return dict(islice(best.values(), limit))

    def sections_of(self, file: int, limit: int) -> list[int]:
        """One file's best sections, or its first if none matches."""
        low, high = tables.section_range(file)
        if not self._expression or not self._db.value("SELECT 1 FROM sections WHERE id = ?", low + 1):
            return [low]
        sql = "SELECT rowid FROM words WHERE words MATCH ? AND rowid BETWEEN ? AND ? ORDER BY bm25(words, 0, 1) LIMIT ?"
        return self._db.column(sql, self._expression, low, high, limit) or [low]

    def coverage(self, text: str) -> float:
        """The share of the question's weight that a text holds, from 0 to 1."""
        return sum(self._weights[word] for word in self._held_by(text)) / (sum(self._weights.values()) or 1)

    def barely_touches(self, text: str) -> bool:
        """Whether the text shares just one word, or one name, with a question that has more."""
        held = self._held_by(text)
        things = {tuple(word for word in tokens(name) if word in self._weights) for name in self._names}
        things |= {(word,) for word in self._weights if not any(word in thing for thing in things)}
        return sum(any(word in held for word in thing) for thing in things) < min(2, len(things - {()}))

    def _held_by(self, text: str) -> list[str]:
        found = {term for language in self._languages for term in _index_terms(text, language)}
        return [word for word in self._weights if self._is_among(word, found)]

    def _is_among(self, word: str, index_terms: set[str]) -> bool:
        if prefix := self._prefixes.get(word):
            return any(term.startswith(prefix) for term in index_terms)
        return not index_terms.isdisjoint(self._stems[word])
