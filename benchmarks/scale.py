"""What one clip and one idle pass cost in a large vault: scale.py VAULT [--grow N]

VAULT is changed, so give it a copy. `--grow` first compiles N clips into it in one process, and reports that
process's memory on the way. Each figure after that is from a fresh process, start-up included.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

import corpus
from desk import Desk

from wikid import Wiki


def resident_mib() -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(os.getpid())])) / 1024


def cpu_of(*arguments: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "wikid", *arguments], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def grow(desk: Desk, clips: int) -> None:
    with Wiki(desk.root) as wiki:
        wiki.lint()  # beside pages that it did not make, wikid waits to be asked for something
        wiki.run()
        for number in range(1, clips + 1):
            subjects = [corpus.name(5 * number + n) for n in range(6)]
            desk.clip(f"Grown {number}", corpus.article(number, subjects, 3000))
            if number % 100 == 0:
                wiki.run()
                print(f"{number} clips: {resident_mib():.0f} MiB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vault", type=Path)
    parser.add_argument("--grow", type=int, default=0)
    options = parser.parse_args()
    desk = Desk(options.vault)
    desk.edit("wikid.toml", "[lint]", "[lint]\nafter_changes = 0")
    grow(desk, options.grow)
    print(f"{len(list(desk.root.glob('wiki/**/*.md')))} pages, {len(list(desk.root.glob('raw/*')))} sources")
    once = ("run", "--once", "--vault", str(desk.root))
    figures: dict[str, list[float]] = {
        "--version, CPU": [],
        "idle pass, CPU": [],
        "searchable, wall": [],
        "9 KB clip, CPU": [],
    }
    for number in range(5):
        mark = f"marker{time.time_ns()}"
        figures["--version, CPU"].append(cpu_of("--version"))
        figures["idle pass, CPU"].append(cpu_of(*once))
        desk.clip(
            mark, corpus.article(-number, [corpus.name(7 * number + n) for n in range(6)], 9000) + f" It is {mark}."
        )
        figures["9 KB clip, CPU"].append(cpu_of(*once))
        started = time.monotonic()
        found = desk.clip(f"{mark} note", f"This note is about {mark}b.").cli("search", f"{mark}b").stdout
        assert f"{mark} note" in found
        figures["searchable, wall"].append(time.monotonic() - started)
        cpu_of(*once)
    for name, seconds in figures.items():
        print(f"{name}: {statistics.median(seconds):.2f} s")


if __name__ == "__main__":
    main()
