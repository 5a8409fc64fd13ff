"""Seeded histories of two synced installations, each compared with an undisturbed run: sync.py [COUNT [FIRST SEED]]

Even seeds have a scripted model, and odd ones none. To measure another release, put its clone and that clone's tests/
first on PYTHONPATH.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from fake_compiler import HANDLERS
from scripted_model import ScriptedModel
from simulation import History

STEPS = 16


def main(count: int = 500, first: int = 0) -> None:
    totals: Counter[str] = Counter()
    with ScriptedModel(HANDLERS) as model:
        for seed in range(first, first + count):
            with tempfile.TemporaryDirectory() as folder:
                history = History(Path(folder), seed, None if seed % 2 else model)
                try:
                    history.live(STEPS)
                    faults = history.faults()
                except Exception as error:
                    faults = {"stopped": [repr(error)]}
            model.requests.clear()
            totals.update([*faults, "failed" if faults else "passed"])
            totals.update(acts=len(history.story), kills=history.kills, conflicts=history.sync.conflicts)
            totals.update(repeats=history.repeats)
            if faults:
                print(seed, {kind: (len(what), str(what[0])[:110]) for kind, what in faults.items()}, flush=True)
    print(f"{count} histories:", dict(totals))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
