"""BM25 in SQLite's FTS5, for words of any script."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import islice

from wikid.search import tables
from wikid.search.passages import Passage
from wikid.state.database import Database
from wikid.text.words import CJK, STOPWORDS, has_cjk, singular, tokens, unaccented

_TITLE_WEIGHT = 2.0
_MAX_TERMS = 48
_SECTIONS_A_FILE = 5
_STRAY_PAIR = 0.2
_LARGE = 2000  # sections; from here on, matching a word that most of them hold costs more than it tells


def _indexed(text: str) -> str:
    """FTS5 sees a run of CJK as one word, so it is given the run's pairs and single characters."""
    return text if text.isascii() else " ".join(tokens(text) + re.findall(f"[{CJK}]", text))


def add(db: Database, file: int, names: Iterable[str], sections: Sequence[list[Passage]]) -> None:
    title = _indexed(" ".join(dict.fromkeys(names)))
    for section, passages in enumerate(sections, tables.section_range(file)[0]):
        body = "\n".join([*dict.fromkeys(p.heading for p in passages), *(p.text for p in passages)])
        db.run("INSERT INTO words (rowid, title, body) VALUES (?, ?, ?)", section, title, _indexed(body))


def _stem(word: str) -> str:
    """What the forms of a word start with."""
    return re.sub(r"(?<=...)(ing|ed|e|y)$", "", singular(unaccented(word)))[:7]


def _starts_a_word(stem: str, text: str) -> bool:
    start = text.find(stem)
    while start > 0 and text[start - 1].isalnum() and not has_cjk(text[start - 1 : start + 1]):
        start = text.find(stem, start + 1)
    return start >= 0


class Query:
    """The words of a question, each weighed by how rare it is in the vault."""

    def __init__(self, db: Database, text: str) -> None:
        self._db = db
        self._size = db.value("SELECT COUNT(*) FROM words_docsize")
        words = list(dict.fromkeys(tokens(text)))
        words = [word for word in words if word not in STOPWORDS] or words
        phrases = {word: f'"{word}"' for word in words[: 4 * _MAX_TERMS]}
        counts = {word: self._count(phrase) for word, phrase in phrases.items()}
        for word in phrases:
            # The stemmer knows only English inflections. A long word that no file holds may have another ending.
            if not counts[word] and len(word) >= 8 and word.isalpha():
                phrases[word] = f'"{word[:-2]}"*'
                counts[word] = self._count(phrases[word])
        # A pair of CJK characters that no file holds is most often no word, but the seam between two.
        self._weights = {
            word: self._rarity(count) * (_STRAY_PAIR if not count and has_cjk(word) else 1)
            for word, count in counts.items()
        }
        present = sorted(filter(counts.__getitem__, counts), key=counts.__getitem__)[:_MAX_TERMS]
        if self._size >= _LARGE:
            # BM25 gives no weight to a word that is in half of the rows.
            present = [word for word in present if 2 * counts[word] < self._size] or present[:2]
        self._expression = " OR ".join(phrases[word] for word in present)
        self._stems = [(_stem(word), weight) for word, weight in self._weights.items()]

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
        text = unaccented(text).casefold()
        held = sum(weight for stem, weight in self._stems if _starts_a_word(stem, text))
        return held / (sum(self._weights.values()) or 1)
