"""Calls and prompt size for each source, with the scripted model: cost.py [PAGES ...]

Twenty articles of 9 KB are added one at a time. Each is about six of thirty shared subjects. The scripted model makes
a claim of every sentence, uses every claim that it is shown, and sees no disagreement. The other pages are one-line
notes, so this shows only that cost does not follow their number.
"""

import os
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

import corpus
from desk import Desk
from fake_compiler import HANDLERS
from scripted_model import ScriptedModel

ARTICLES, SIZE = 20, 9000


def measure(pages: int, folder: Path) -> None:
    rng = random.Random(1)
    shared = [corpus.name(number) for number in range(30)]
    with ScriptedModel(HANDLERS) as model:
        desk = Desk(folder / str(pages), model)
        for number in range(pages):
            desk.write(f"wiki/concepts/Topic {number}.md", f"Topic {number} leads to [[Topic {(number + 1) % pages}]].")
        desk.run()
        size = 0
        for number in range(ARTICLES):
            text = corpus.article(number, rng.sample(shared, 6), SIZE)
            size += len(text.encode())
            desk.clip(f"Article {number}", text).run()
        sent: Counter[str] = Counter()
        for call in model.requests:
            sent[call.task] += len((call.system + call.prompt).encode())
        calls = len(model.requests) / ARTICLES
        parts = ", ".join(f"{task} {count / size:.2f}" for task, count in sent.items())
        print(f"{pages} pages: {calls:.2f} calls a source, prompts {sent.total() / size:.2f}x ({parts})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WIKID_STATE_DIR"] = f"{scratch}/state"
        for count in map(int, sys.argv[1:] or ["100", "10000"]):
            measure(count, Path(scratch))
