"""What a further clip costs with a model, beside its cost in an empty vault: cost.py CLIPS [--keep FOLDER]

CLIPS is a folder of real clips in Markdown. Eight are held out, and dropped into a daemon's vault of the others.
The model is scripted: it makes a claim of every sentence, writes every claim that it is shown into its page, and finds
a conflict in every comparison. A real one selects, so it sends less, but its replies are not modelled. The longest
tenth of the clips is left out, since this model would make thousands of claims of each.
"""

import argparse
import os
import tempfile
from pathlib import Path
from typing import NamedTuple

import corpus  # noqa: F401
import library
from dropping import Daemon, Vault, spread
from fake_compiler import HANDLERS, numbered
from scripted_model import ScriptedModel

OF_ALL_SIZES, ON_HUBS = 6, 2


class Spent(NamedTuple):
    calls: int
    prompts: float  # times the clip's size
    cpu: float  # seconds, without the worker's start-up
    kilobytes: float  # rewritten


def always_a_conflict(prompt: str) -> dict[str, object]:
    """Earlier claims are shown first, and new ones last."""
    numbers = [number for number, _ in numbered(prompt)]
    return {"disagreements": [{"why": "scripted", "first": numbers[-1], "second": numbers[0], "kind": "conflict"}]}


def spent_on(name: str, text: str, daemon: Daemon, model: ScriptedModel) -> Spent:
    daemon.restart_worker(is_warm=True)
    model.requests.clear()
    cost = daemon.drop(name, text)
    sent = sum(len((call.system + call.prompt).encode()) for call in model.requests)
    return Spent(len(model.requests), sent / len(text.encode()), cost.cpu, cost.rewritten / 1000)


def measure(clips: library.Clips, folder: Path, model: ScriptedModel) -> None:
    os.environ["WIKID_STATE_DIR"] = str(folder / "state")
    clips = library.without_the_longest(clips)
    further = library.held_out(clips, OF_ALL_SIZES, ON_HUBS)
    vault = Vault(folder / "with a model", model.settings())
    if not vault.is_saved:
        seconds = vault.compile((name, text) for name, text in clips.items() if name not in further)
        print(f"first compile: {len(model.requests)} calls, {seconds:.0f} s of CPU, the scripted model's included")
        vault.save()
    vault.restore()
    print(f"{len(vault.files('raw'))} sources, {len(vault.files())} notes in wiki/")
    empty, full = [], []
    with Daemon(vault) as daemon:
        for name, text in further.items():
            with Daemon(Vault(Path(tempfile.mkdtemp(dir=folder)), model.settings())) as alone:
                empty.append(spent_on(name, text, alone, model))
            full.append(spent_on(name, text, daemon, model))
            cells = (" ".join(f"{figure:6.1f}" for figure in each[-1]) for each in (empty, full))
            print(f"{len(text.encode()) / 1000:4.0f} KB {name[:30]:30} | {' | '.join(cells)}", flush=True)
    for at, figure in enumerate(Spent._fields):
        alone_it_is, here_it_is = (spread([row[at] for row in rows], ".1f") for rows in (empty, full))
        print(f"{figure}: empty vault {alone_it_is}; full vault {here_it_is}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ScriptedModel(HANDLERS | {"relate": always_a_conflict}) as scripted:
        measure(library.read(options.clips), (options.keep or Path(scratch)).resolve(), scripted)
