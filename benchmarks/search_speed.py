"""How long a search takes in a large vault.

    python benchmarks/search_speed.py VAULT

VAULT is copied first. Queries are runs of 2 to 8 words drawn from its notes, and every fifth also names a note.
The baseline is SQLite's BM25 over the same notes, which neither looks at the disk nor picks a passage.
"""

import argparse
import os
import random
import resource
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path

from wikid.config import VaultConfig
from wikid.search import Index
from wikid.sources.cache import SourceCache
from wikid.state import schema
from wikid.state.database import Database
from wikid.vault.catalog import Catalog


def draw_queries(notes: list[Path], count: int) -> list[str]:
    rng = random.Random(1)
    queries = []
    for number, note in enumerate(rng.choices(notes, k=count)):
        words = note.read_text(encoding="utf-8").split()
        start = rng.randrange(len(words) or 1)
        queries.append(" ".join(words[start : start + rng.randint(2, 8)] + [note.stem] * (number % 5 == 0)))
    return queries


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def measure(label: str, action: Callable[[str], object], queries: Iterable[str]) -> None:
    wall, cpu = [], []
    for query in queries:
        started = time.perf_counter(), cpu_seconds()
        action(query)
        wall.append((time.perf_counter() - started[0]) * 1000)
        cpu.append((cpu_seconds() - started[1]) * 1000)
    figures = (sorted(times)[int(len(times) * share)] for times in (wall, cpu) for share in (0.5, 0.95))
    print(f"{label:34}", *(f"{figure:9.1f}" for figure in figures), flush=True)


def measure_baseline(notes: list[Path], queries: list[str], file: Path) -> None:
    def index(_: str) -> None:
        db.execute("CREATE VIRTUAL TABLE notes USING fts5 (text, tokenize = 'porter unicode61')")
        db.executemany("INSERT INTO notes VALUES (?)", ([note.read_text(encoding="utf-8")] for note in notes))
        db.commit()

    def search(query: str) -> None:
        words = " OR ".join('"' + word.replace('"', '""') + '"' for word in query.split() or [""])
        db.execute("SELECT text FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT 10", [words]).fetchall()

    with closing(sqlite3.connect(file)) as db:
        measure("baseline, indexing", index, [""])
        measure("baseline, a search", search, queries)


def open_index(vault: Path, settings: str) -> Index:
    (vault / "wikid.toml").write_text(settings)
    config = VaultConfig.load(vault)
    db = Database(config.state_dir / "state.db", schema.STATE)
    return Index(config, Catalog(config, db), SourceCache(config, db))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("vault", type=Path)
    original = parser.parse_args().vault
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WIKID_STATE_DIR"] = f"{scratch}/state"
        vault = Path(shutil.copytree(original, f"{scratch}/vault"))
        notes = sorted(vault.rglob("*.md"))
        queries = draw_queries(notes, 200)
        print(f"{len(notes):,} notes, load {os.getloadavg()[0]:.1f}; times in ms")
        print(f"{'':34}  wall p50  wall p95   CPU p50   CPU p95")
        measure_baseline(notes, queries, Path(scratch, "baseline.db"))
        index = open_index(vault, "")
        measure("first search, which indexes", index.search, queries[:1])
        measure("in process", index.search, queries)

        def edit_and_search(query: str) -> None:
            with notes[0].open("a", encoding="utf-8") as file:
                file.write(f"\n{query}\n")
            index.search(query)

        measure("in process, just after an edit", edit_and_search, queries[:20])
        measure("in process, without inotify", open_index(vault, "[watch]\npoll_seconds = 5\n").search, queries[:20])
        command = [sys.executable, "-m", "wikid", "search", "--vault", str(vault), "--"]
        # An installed package has its bytecode, which the first run here writes.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = f"{scratch}/bytecode"
        subprocess.run([*command, "first"], check=True, capture_output=True)
        measure("whole command", lambda q: subprocess.run([*command, q], check=True, capture_output=True), queries[:10])


if __name__ == "__main__":
    main()
