"""Search by meaning, through the user's embeddings endpoint.

The signs of a vector make one integer, so Python compares them all in milliseconds. Only the nearest are then
compared exactly.
"""

import heapq
import logging
import math
import time
from array import array
from collections.abc import Sequence
from operator import mul
from statistics import median

from wikid.config import VaultConfig
from wikid.digests import digest
from wikid.errors import WikidError
from wikid.search import tables
from wikid.search.passages import Passage
from wikid.state.database import Database

_SHORTLIST = 200
_BATCH = 8  # sections
_MAX_CHARACTERS = 1000  # of a text; small embedding models refuse much more
_PAUSE_SECONDS = 30
_log = logging.getLogger(__name__)


class Vectors:
    def __init__(self, config: VaultConfig, db: Database, model: str) -> None:
        from wikid.llm.embeddings import Embedder

        self._embedder = Embedder(config)
        self._db = db
        self._model = model
        self._paused_until = 0.0

    def close(self) -> None:
        self._embedder.close()

    def catch_up(self, seconds: float = math.inf) -> None:
        """Embed the passages that are new, for about so long. A passage that did not change keeps its vector."""
        if self._db.get("embedding model", str, "") != self._model:
            self._start_again()
        deadline = time.monotonic() + seconds
        waiting = self._db.column("SELECT section FROM unembedded")
        for start in range(0, len(waiting), _BATCH):
            if time.monotonic() > deadline:
                _log.warning("%d sections are not embedded yet; keywords still find them.", len(waiting) - start)
                return
            if start and start % (50 * _BATCH) == 0:
                _log.info("Embedded %d of %d sections", start, len(waiting))
            if not self._embed_sections(waiting[start : start + _BATCH]):
                return
        if waiting:
            self._db.run("DELETE FROM vectors WHERE key NOT IN (SELECT key FROM signs)")

    def similar(self, text: str, scope: str) -> dict[int, tuple[float, int]]:
        """The nearest section of each near file: its score from 0 to 1, and which of its passages is nearest."""
        embedded = self._embed([text[:_MAX_CHARACTERS]])
        if not embedded:
            return {}
        wanted, signs = embedded[0], int.from_bytes(_signs(embedded[0]))
        if (size := self._db.value("SELECT LENGTH(vector) FROM vectors LIMIT 1")) and size != len(wanted.tobytes()):
            _log.warning("The embedding model has changed under its name. The vault will be embedded again.")
            self._start_again()
        condition = tables.in_scope(f"(section >> {tables.SECTION_BITS})", scope)
        rows = self._db.run(f"SELECT bits, section, position, key FROM signs WHERE {condition}")
        cosines = []
        for _, section, position, key in heapq.nsmallest(
            _SHORTLIST, rows, lambda row: (int.from_bytes(row[0]) ^ signs).bit_count()
        ):
            cosines.append((sum(map(mul, wanted, self._stored(key) or ())), section, position))
        if not cosines:
            return {}
        cosines.sort(reverse=True)
        # Models differ in how alike they find unrelated texts, so only what stands out from the middle counts.
        top = cosines[0][0]
        floor = max(0, median(cosine for cosine, _, _ in cosines) if len(cosines) > 2 else cosines[-1][0] - 0.01)
        best: dict[int, tuple[int, tuple[float, int]]] = {}
        for cosine, section, position in cosines:
            if cosine > floor:
                best.setdefault(tables.file_of(section), (section, ((cosine - floor) / (top - floor), position)))
        return dict(best.values())

    def _start_again(self) -> None:
        with self._db.transaction():
            self._db.run("DELETE FROM signs")
            self._db.run("DELETE FROM vectors")
            self._db.run("INSERT OR IGNORE INTO unembedded SELECT id FROM sections")
            self._db.put("embedding model", self._model)

    def _embed_sections(self, sections: Sequence[int]) -> bool:
        passages = {section: tables.passages(self._db, section) for section in sections}
        texts = {digest(_text(passage)): _text(passage) for listed in passages.values() for passage in listed}
        vectors = {key: vector for key in texts if (vector := self._stored(key))}
        missing = [key for key in texts if key not in vectors]
        embedded = self._embed([texts[key] for key in missing]) if missing else []
        if embedded is None:
            return False
        vectors |= zip(missing, embedded, strict=True)
        with self._db.transaction():
            self._db.run_many("INSERT OR IGNORE INTO vectors VALUES (?, ?)", ((k, vectors[k].tobytes()) for k in texts))
            for section, listed in passages.items():
                # Another process may have indexed a newer version meanwhile.
                if tables.passages(self._db, section) == listed:
                    keys = (digest(_text(passage)) for passage in listed)
                    rows = ((section, position, key, _signs(vectors[key])) for position, key in enumerate(keys))
                    self._db.run_many("INSERT OR REPLACE INTO signs VALUES (?, ?, ?, ?)", rows)
                    self._db.run("DELETE FROM unembedded WHERE section = ?", section)
        return True

    def _stored(self, key: str) -> "array[float] | None":
        blob = self._db.value("SELECT vector FROM vectors WHERE key = ?", key)
        return array("f", blob) if blob else None

    def _embed(self, texts: list[str]) -> "list[array[float]] | None":
        if time.monotonic() < self._paused_until:
            return None
        try:
            return [_unit(vector) for vector in self._embedder.embed(texts)]
        except WikidError as error:
            _log.warning("Searching without embeddings for now: %s", error)
            self._paused_until = time.monotonic() + _PAUSE_SECONDS
            return None


def _text(passage: Passage) -> str:
    return f"{passage.heading}\n{passage.text}".strip()[:_MAX_CHARACTERS]


def _unit(vector: Sequence[float]) -> "array[float]":
    length = math.hypot(*vector) or 1
    return array("f", (value / length for value in vector))


def _signs(vector: Sequence[float]) -> bytes:
    return int("".join("1" if value > 0 else "0" for value in vector) or "0", 2).to_bytes(len(vector) // 8 + 1)
