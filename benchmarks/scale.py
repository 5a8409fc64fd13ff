"""What a further clip costs as the vault grows, with no model: scale.py CLIPS [--times 1 10] [--keep FOLDER]

CLIPS is a folder of real clips in Markdown. Sixteen are held out. The others are compiled, and retold in other words
until the vault has so many times as many sources as the folder. Each held-out clip is then dropped into a running
daemon's vault, and at the same time into an empty one. `--keep` keeps the built vaults for another run.
"""

import argparse
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path

import library
from dropping import Cost, Daemon, Vault, spread
from library import Clips

from wikid import Wiki
from wikid.config import Lint

OF_ALL_SIZES, ON_HUBS = 12, 4


def build(vault: Vault, real: Clips, sources: int) -> None:
    seconds = vault.compile(real.items())
    print(f"first compile of {len(real)} clips, {vault.size('raw'):,} bytes: {seconds:.0f} s of CPU", flush=True)
    subjects = [file.stem for folder in ("wiki/entities", "wiki/concepts") for file in vault.files(folder)]
    seconds = vault.compile(islice(library.retold(real, subjects), sources - len(real)))
    print(f"{sources - len(real)} more, retold, as one batch: {seconds:.0f} s of CPU", flush=True)
    lint(vault)
    vault.save()


def lint(vault: Vault) -> Cost:
    before, started = vault.files(), time.process_time()
    with Wiki(vault.root) as wiki:
        wiki.lint()
        wiki.run()
    return Cost(time.process_time() - started, vault.rewritten_since(before))


def cost_of(name: str, text: str, daemon: Daemon, *, is_warm: bool) -> Cost:
    daemon.restart_worker(is_warm=is_warm)
    return daemon.drop(name, text)


def drop_all(folder: Path, vaults: list[Vault], clips: Clips, *, is_warm: bool) -> None:
    print(
        f"\n{'Without' if is_warm else 'With'} the worker's start-up: seconds of CPU, times the empty vault's, and KB"
    )
    rows = []
    with ExitStack() as stack, ThreadPoolExecutor() as at_once:
        daemons = [stack.enter_context(Daemon(vault)) for vault in vaults]
        for name, text in clips.items():
            with Daemon(Vault(Path(tempfile.mkdtemp(dir=folder)))) as alone:
                row = list(at_once.map(partial(cost_of, name, text, is_warm=is_warm), [alone, *daemons]))
            rows.append(row)
            empty = row[0]
            cells = (f"{each.cpu:5.2f} {each.cpu / empty.cpu:4.1f}x {each.rewritten / 1000:4.0f}" for each in row)
            print(f"{len(text.encode()) / 1000:4.0f} KB {name[:30]:30} | {' | '.join(cells)}", flush=True)
    for at, name in enumerate(["empty", *(vault.root.name for vault in vaults)]):
        seconds = spread([row[at].cpu for row in rows], ".2f")
        times = spread([row[at].cpu / row[0].cpu for row in rows], ".1f")
        print(f"{name}: seconds {seconds}; times {times}; KB {spread([r[at].rewritten / 1000 for r in rows], '.0f')}")


def measure(clips: Clips, times: list[int], folder: Path) -> None:
    os.environ["WIKID_STATE_DIR"] = str(folder / "state")
    further = library.held_out(clips, OF_ALL_SIZES, ON_HUBS)
    vaults = [Vault(folder / f"{factor * len(clips)} sources") for factor in times]
    for factor, vault in zip(times, vaults, strict=True):
        if not vault.is_saved:
            build(vault, {name: text for name, text in clips.items() if name not in further}, factor * len(clips))
        vault.restore()
        wiki, raw = vault.size("wiki"), vault.size("raw")
        print(f"{vault.root.name}: {len(vault.files())} notes in wiki/, {wiki:,} bytes, {wiki / raw:.2f} times raw/")
    drop_all(folder, vaults, further, is_warm=True)
    for vault in vaults:
        vault.restore()
    before = [vault.files() for vault in vaults]
    drop_all(folder, vaults, further, is_warm=False)
    print(f"\nLint after them all. By default it is due each time that {Lint().after_changes} pages have changed")
    for vault, earlier in zip(vaults, before, strict=True):
        changed = [file for file, _ in vault.files().items() - earlier.items()]
        pages = sum(file.parent.name in ("sources", "entities", "concepts") for file in changed)
        cost = lint(vault)
        print(f"{vault.root.name}: {pages} changed; {cost.cpu:.1f} s of CPU, {cost.rewritten / 1000:.0f} KB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path)
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(library.read(options.clips), options.times, (options.keep or Path(scratch)).resolve())
