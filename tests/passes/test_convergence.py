"""After any sequence of changes, the wiki is what a fresh build of the same sources and corrections gives."""

import random
import re

import pytest
from desk import Desk

PEOPLE = ["Ann Fox", "Bob Gum", "Cyd Hay", "Dee Ivy"]
DEEDS = ["built a mill near", "wrote a letter to", "sold a horse to", "argued about tides with"]


def sentence(rng):
    one, other = rng.sample(PEOPLE, 2)
    if rng.random() < 0.2:
        return f"{one} was born in {rng.choice([1801, 1802])}."
    return f"{one} {rng.choice(DEEDS)} {other} in {rng.randrange(1820, 1900)}."


class History:
    def __init__(self, desk, seed):
        self.desk, self.rng = desk, random.Random(seed)
        self.sources = {}  # name: sentences
        self.written = []
        self.corrections = {}  # (the source's first sentence, quote): text, or None if it was deleted
        self.count = 0

    def save(self, name):
        self.desk.clip(name, "\n\n".join(self.sources[name]))

    def add(self):
        self.count += 1
        first = f"{self.rng.choice(PEOPLE)} kept diary number {self.count}."
        self.sources[f"S{self.count}"] = list(dict.fromkeys([first, *(sentence(self.rng) for _ in range(4))]))
        self.save(f"S{self.count}")

    def edit(self):
        sentences = self.sources[name := self.rng.choice(sorted(self.sources))]
        if (new := sentence(self.rng)) not in sentences:
            sentences[self.rng.randrange(1, len(sentences))] = new
            self.save(name)

    def rename(self):
        self.count += 1
        name = self.rng.choice(sorted(self.sources))
        self.desk.run().move(f"raw/{name}.md", f"raw/R{self.count}.md")
        self.sources[f"R{self.count}"] = self.sources.pop(name)
        self.desk.run()

    def delete(self):
        del self.sources[name := self.rng.choice(sorted(self.sources))]
        self.desk.remove(f"raw/{name}.md")

    def write(self):
        pages = [path for path in self.desk.run().snapshot() if re.match("wiki/(entities|sources|index)", path)]
        path = self.rng.choice(sorted(pages))
        text = self.desk.read(path)
        at = self.rng.choice([found.end() for found in re.finditer("\n\n", text)])
        self.written.append(f"Thought {len(self.written)} of mine.")
        self.desk.write(path, f"{text[:at]}{self.written[-1]}\n\n{text[at:]}")

    def correct(self):
        claim = self.rng.choice(self.desk.run().do("claims"))
        key = self.sources[claim.source[4:-3]][0], claim.quotes[0]
        if key not in self.corrections:
            self.corrections[key] = self.rng.choice([None, f"Correction {len(self.corrections)} holds."])
            self.written += filter(None, [self.corrections[key]])
            apply_correction(self.desk, claim, self.corrections[key])

    def lose_state(self):
        before = self.desk.run().snapshot("wiki/status.md")
        self.desk.drop_state()
        assert self.desk.run().snapshot("wiki/status.md") == before

    def step(self):
        moves = [self.add, self.edit, self.rename, self.delete, self.write, self.correct, self.lose_state]
        self.rng.choice(moves if len(self.sources) > 1 else [self.add])()
        if self.rng.random() < 0.6:
            self.desk.run()


def apply_correction(desk, claim, text):
    desk.edit(
        claim.source_page,
        desk.claim_line(claim.source_page, f"^{claim.id}") + "\n",
        f"- {text} ^{claim.id}\n" if text else "",
    )


def standing(desk):
    return {(claim.source, tuple(claim.quotes), claim.text) for claim in desk.do("claims")}


@pytest.mark.parametrize("seed", range(4))
def test_any_history_ends_as_a_fresh_build_does(either, seed, tmp_path):
    history = History(either, seed)
    for _ in range(16):
        history.step()
    either.run()

    fresh = Desk(tmp_path / "fresh", either.model)
    for name, sentences in history.sources.items():
        fresh.clip(name, "\n\n".join(sentences))
    for claim in fresh.run().do("claims"):
        if (key := (history.sources[claim.source[4:-3]][0], claim.quotes[0])) in history.corrections:
            apply_correction(fresh, claim, history.corrections[key])

    assert standing(either) == standing(fresh.run())
    everything = "".join(either.shown(path) for path in either.snapshot())
    assert [text for text in history.written if text not in everything] == []
    assert either.broken() == []
