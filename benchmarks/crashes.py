"""SIGKILL a first pass at seeded random moments, restart it, and compare with a whole one: crashes.py [KILLS]"""

import os
import random
import sys
import tempfile
import time
from pathlib import Path

import corpus
from crashing import ASIDE, kill_after
from desk import Desk
from fake_compiler import HANDLERS
from scripted_model import ScriptedModel


def vault(folder: Path, model: ScriptedModel) -> Desk:
    desk = Desk(folder, model)
    for number in range(3):
        desk.clip(f"Article {number}", corpus.article(number, [corpus.name(number + n) for n in range(3)], 1500))
    return desk


def main(kills: int, scratch: Path) -> None:
    rng = random.Random(1)
    with ScriptedModel(HANDLERS) as model:
        expected = vault(scratch / "whole", model).run().snapshot(*ASIDE)
        needed, started = len(model.requests), time.monotonic()
        vault(scratch / "timed", model).run()
        duration = time.monotonic() - started
        killed = differing = most_repeated = tries = 0
        while killed < kills:
            desk = vault(scratch / str(tries := tries + 1), model)
            model.requests.clear()
            killed += kill_after(desk.run, rng.uniform(0, duration))
            found = desk.run().snapshot(*ASIDE)
            if found != expected:
                differing += 1
                print("differs:", sorted({path for path, _ in found.items() ^ expected.items()}))
            most_repeated = max(most_repeated, len(model.requests) - needed)
    print(
        f"{killed} kills: {differing} vaults differ; at most {most_repeated} of {needed} calls repeated (2 run at once)"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WIKID_STATE_DIR"] = f"{folder}/state"
        main(int(sys.argv[1]) if sys.argv[1:] else 100, Path(folder))
