"""How large the state folder grows with no model: state_size.py FOLDER_OF_CLIPS

The clips are compiled as one batch. In another vault they come one at a time, with a search after each and a lint after
every tenth, and then half of them are deleted. A second `Wiki` stays open throughout, as an MCP server does, so that no
write-ahead log is ever removed. Every file is counted, and the peak is sampled twenty times a second.

The baseline is an ordinary FTS5 table of the same notes, which is what search alone would take.
"""

import os
import shutil
import sqlite3
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from wikid import Wiki

SETTINGS = "[watch]\nsettle_seconds = 0\ndelete_grace_seconds = 0\n[notify]\nenabled = false\n"


def size_of(folder: Path) -> int:
    total = 0
    for file in folder.rglob("*"):
        with suppress(FileNotFoundError):
            total += file.stat().st_size if file.is_file() else 0
    return total


def plain_index_size(vault: Path) -> int:
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE notes USING fts5 (text)")
        db.executemany("INSERT INTO notes VALUES (?)", ([note.read_text("utf-8")] for note in vault.rglob("*.md")))
        db.commit()
        return len(db.serialize())


@contextmanager
def measured(label: str, vault: Path, state: Path) -> Iterator[None]:
    sizes, done = [], threading.Event()

    def sample() -> None:
        while not done.wait(0.05):
            sizes.append(size_of(state))

    sampler = threading.Thread(target=sample, daemon=True)
    sampler.start()
    yield
    done.set()
    sampler.join()
    raw, end = size_of(vault / "raw"), size_of(state)
    figures = {"state": end, "at its peak": max([end, *sizes]), "plain index": plain_index_size(vault)}
    told = ", ".join(f"{name} {size / 1e6:.1f} MB ({size / raw:.1f}x)" for name, size in figures.items())
    print(f"{label}: raw/ {raw / 1e6:.2f} MB, {told}", flush=True)


@contextmanager
def new_vault() -> Iterator[tuple[Path, Path, Wiki]]:
    """Its folder, its state folder, and the `Wiki` that stays open."""
    with tempfile.TemporaryDirectory() as scratch:
        vault, state = Path(scratch, "vault"), Path(scratch, "state")
        (vault / "raw").mkdir(parents=True)
        (vault / "wikid.toml").write_text(SETTINGS)
        os.environ["WIKID_STATE_DIR"] = str(state)
        run_pass(vault)
        with Wiki(vault) as server:
            server.search("anything")
            yield vault, state, server


def run_pass(vault: Path) -> None:
    with Wiki(vault) as wiki:
        if any(each.state in ("queued", "indexed") for each in wiki.run().sources):
            sys.exit("A source was left uncompiled, so the figures would flatter.")


def main(clips: list[Path]) -> None:
    with new_vault() as (vault, state, server), measured("one batch", vault, state):
        for clip in clips:
            shutil.copyfile(clip, vault / "raw" / clip.name)
        run_pass(vault)
        server.lint()
        server.search(clips[0].stem)
    with new_vault() as (vault, state, server):
        with measured("one at a time", vault, state):
            for number, clip in enumerate(clips, 1):
                shutil.copyfile(clip, vault / "raw" / clip.name)
                run_pass(vault)
                server.search(clip.stem)
                if number % 10 == 0:
                    server.lint()
        with measured("half deleted, which can still be undone", vault, state):
            for clip in clips[::2]:
                (vault / "raw" / clip.name).unlink()
                run_pass(vault)


if __name__ == "__main__":
    main(sorted(Path(sys.argv[1] if sys.argv[1:] else sys.exit(__doc__)).glob("*.md")))
