"""A folder of real clips, and as many more as a benchmark needs on the same subjects."""

import random
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import count
from pathlib import Path

from wikid.text import header
from wikid.text.words import stop_words

Clips = dict[str, str]  # text by file name

_WORD = re.compile(r"[A-Za-z]{4,}")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z]{2,}")
_WIDEST_NAMES = 30
_LIKE_WORDS = 40  # a word is swapped with one of so many that are about as common


def read(folder: Path) -> Clips:
    return {file.name: file.read_text(encoding="utf-8") for file in sorted(folder.glob("*.md"))}


def without_the_longest(clips: Clips) -> Clips:
    """Nine tenths of them."""
    kept = sorted(clips, key=lambda name: len(clips[name]))[: len(clips) * 9 // 10]
    return {name: clips[name] for name in sorted(kept)}


def held_out(clips: Clips, of_all_sizes: int, on_hubs: int) -> Clips:
    """Some at even steps from short to long, and those that name most of what the most clips name.

    A book names everything, so the longest tenth is left out of the second choice.
    """
    by_size = sorted(clips, key=lambda name: len(clips[name]))
    chosen = [by_size[(2 * step + 1) * len(by_size) // (2 * of_all_sizes)] for step in range(of_all_sizes)]
    names = {name: set(_NAME.findall(text)) for name, text in clips.items()}
    spread = Counter(word for found in names.values() for word in sorted(found))
    widest = dict(spread.most_common(_WIDEST_NAMES))
    others = [name for name in without_the_longest(clips) if name not in chosen]
    others.sort(key=lambda name: -sum(widest.get(word, 0) for word in names[name]))
    return {name: clips[name] for name in sorted([*chosen, *others[:on_hubs]])}


def retold(clips: Clips, subjects: Collection[str]) -> Iterator[tuple[str, str]]:
    """The clips over and over, each time in other words but for the names of these subjects.

    So every subject gains sources as the vault does, while no sentence is a copy and lesser names differ.
    """
    kept = {word.lower() for name in subjects for word in _WORD.findall(name)}
    kept |= {f"{word}s" for word in kept} | stop_words()
    text = "\n".join(header.split(each).body for each in clips.values())
    uses, as_a_name = Counter(map(str.lower, _WORD.findall(text))), Counter(map(str.lower, _NAME.findall(text)))
    words = [word for word, _ in uses.most_common() if word not in kept]
    names = [word for word in words if 2 * as_a_name[word] > uses[word]]
    others = [word for word in words if 2 * as_a_name[word] <= uses[word]]
    for telling in count(2):
        rng = random.Random(telling)
        swaps = _swaps(names, rng) | _swaps(others, rng)
        for name, clip in clips.items():
            yield f"{telling} {name}", _reworded(clip, swaps, telling)


def _swaps(by_frequency: list[str], rng: random.Random) -> dict[str, str]:
    groups = (by_frequency[at : at + _LIKE_WORDS] for at in range(0, len(by_frequency), _LIKE_WORDS))
    return {word: other for group in groups for word, other in zip(group, rng.sample(group, len(group)), strict=True)}


def _reworded(clip: str, swaps: dict[str, str], telling: int) -> str:
    def swap(word: re.Match[str]) -> str:
        other = swaps.get(word[0].lower())
        if other is None:
            return word[0]
        return other.upper() if word[0].isupper() else other.capitalize() if word[0][0].isupper() else other

    parts = header.split(clip)
    properties = re.sub(r"(?m)(?<=^title:).*", lambda title: _WORD.sub(swap, title[0]), parts.header)
    # At one address, it would be taken for a new version of the clip.
    properties = re.sub(r"https?://[^/\s\"]+", rf"\g<0>/{telling}", properties)
    body = re.sub(rf"https?://\S+|{_WORD.pattern}", swap, parts.body)
    return parts.opening + properties + parts.closing + body
