"""Sources sorted into topics by the words of their claims.

A word counts for less the more sources use it, so a country or a president that many stories name joins none of them.
Two groups merge while their sources are alike on average, so neither does one source that spans two topics.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

MIN_SOURCES = 3
_ALIKE = 0.09  # the mean cosine between two groups' sources
_TELLING_WORDS = 100  # of each source
_UNREAD = 100  # imagined sources on other things, or a library of one topic would take its own words for common ones
_MOST_USERS = 200  # sources. A word that more share tells little, and would cost much

_Vector = dict[str, float]


class Likeness:
    def __init__(self, words: Mapping[str, Counter[str]]) -> None:
        """`words` says, by source, how many of its claims use each."""
        users = Counter(word for counts in words.values() for word in counts)
        rarity = {word: math.log((len(words) + _UNREAD) / count) for word, count in users.items()}
        self._vectors = {name: _unit_vector(counts, rarity) for name, counts in words.items()}
        self._users: dict[str, list[str]] = defaultdict(list)
        for name, vector in sorted(self._vectors.items()):
            for word in vector:
                self._users[word].append(name)

    def to_others(self, name: str) -> dict[str, float]:
        found: dict[str, float] = defaultdict(float)
        for word, weight in self._vectors[name].items():
            if len(users := self._users[word]) <= _MOST_USERS:
                for other in users:
                    found[other] += weight * self._vectors[other][word]
        found.pop(name, None)
        return found

    def grow(self, topics: Sequence[set[str]], loose: Collection[str]) -> list[set[str]]:
        """The topics, in order and with the loose sources that fit, and then new ones. Doing it again adds nothing."""
        groups = self._merge(topics, loose)
        grown = [group for at, group in enumerate(groups) if at < len(topics) or len(group) >= MIN_SOURCES]
        left = set(loose).difference(*grown)
        return grown if len(left) == len(loose) else self.grow(grown, left)

    def _merge(self, topics: Sequence[set[str]], loose: Collection[str]) -> list[set[str]]:
        """Average linkage, in which two of the `topics` never merge."""
        groups = dict(enumerate([*map(set, topics), *({name} for name in sorted(loose))]))
        group_of = {name: number for number, group in groups.items() for name in group}
        totals: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        for name in sorted(loose):
            for other, cosine in self.to_others(name).items():
                if other in group_of:
                    totals[group_of[name]][group_of[other]] += cosine
                    if group_of[other] < len(topics):
                        totals[group_of[other]][group_of[name]] += cosine

        def mean(one: int, other: int) -> float:
            return totals[one][other] / (len(groups[one]) * len(groups[other]))

        def candidates(one: int) -> Iterable[tuple[float, int, int]]:
            others = (other for other in totals[one] if max(one, other) >= len(topics) and mean(one, other) >= _ALIKE)
            return [(-mean(one, other), min(one, other), max(one, other)) for other in others]

        heap = sorted({each for number in groups for each in candidates(number)})
        while heap:
            best = _, kept, gone = heapq.heappop(heap)
            if kept not in groups or gone not in groups or not math.isclose(-best[0], mean(kept, gone)):
                continue
            groups[kept] |= groups.pop(gone)
            for third, total in totals.pop(gone).items():
                del totals[third][gone]
                if third != kept:
                    totals[kept][third] = totals[third][kept] = totals[kept][third] + total
            for each in candidates(kept):
                heapq.heappush(heap, each)
        return list(groups.values())


def _unit_vector(counts: Counter[str], rarity: Mapping[str, float]) -> _Vector:
    weights = {word: count * rarity[word] for word, count in counts.items()}
    telling = sorted(weights, key=lambda word: (-weights[word], word))[:_TELLING_WORDS]
    length = math.sqrt(sum(weights[word] ** 2 for word in telling))
    return {word: weights[word] / length for word in telling}
