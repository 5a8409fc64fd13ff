"""Seeded articles that overlap, for benchmarks that need many sources. They also bring the tests' tools in reach."""

import random
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

_SYLLABLES = ["ka", "lo", "mi", "ren", "sut", "ba", "dor", "fe", "gil", "ho", "nu", "pra", "tev", "vo", "zan", "ul"]
_LINKING = ["the", "of", "with", "for", "in", "and"]


def _word(rng: random.Random) -> str:
    return "".join(rng.choices(_SYLLABLES, k=rng.randint(2, 3)))


def name(number: int) -> str:
    rng = random.Random(number)
    return f"{_word(rng).title()}n {_word(rng).title()}r"


def article(seed: int, subjects: list[str], size: int) -> str:
    """About `size` bytes. Each paragraph is about one subject, the first most often, and now and then names another."""
    rng, vocabulary = random.Random(seed), random.Random(0)
    words = [_word(vocabulary) for _ in range(1500)]
    weights = [1 / (rank + 10) for rank in range(len(words))]
    paragraphs: list[str] = []
    while sum(map(len, paragraphs)) < size:
        subject = [*subjects, subjects[0]][len(paragraphs) % (len(subjects) + 1)]
        sentences = []
        for _ in range(4):
            parts = [
                f"{word} {rng.choice(_LINKING)}" if n % 2 else word
                for n, word in enumerate(rng.choices(words, weights, k=11))
            ]
            other = f" near {rng.choice(subjects)}" if rng.random() < 0.25 else ""
            sentences.append(f"{subject} {' '.join(parts)}{other}.")
        paragraphs.append(" ".join(sentences))
    return "\n\n".join(paragraphs)
