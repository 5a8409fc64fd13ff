"""Pages sorted into topic clusters that hold still.

Clustering afresh would shuffle the maps at every small change. So a page stays on the map that it is on, a new page
joins its neighbours, and only a map that has doubled is split.
"""

from collections import Counter
from dataclasses import dataclass

from wikid.vault.graph import LinkGraph

MIN_PAGES = 5
_SPLIT_ABOVE = 40  # pages
GROWTH_BEFORE_A_SPLIT = 2  # times its first size, so that topics hold still as sources arrive


@dataclass
class Topic:
    pages: set[str]
    founded_with: int  # its size when it was last clustered
    path: str = ""  # of its map, if it has one yet


def arrange(graph: LinkGraph, pages: set[str], earlier: list[Topic]) -> list[Topic]:
    """Arranging the result again changes nothing."""
    loose, topics = set(pages), []
    for topic in earlier:
        if len(kept := topic.pages & loose) >= MIN_PAGES - 2:
            topics.append(Topic(kept, topic.founded_with, topic.path))
            loose -= kept
    for component in graph.components(loose):
        if len(component) >= MIN_PAGES:
            topics += [
                Topic(group, len(group)) for group in _clusters(graph, component) if _stands_alone(graph, group, pages)
            ]
    _join_neighbours(graph, topics, loose.difference(*(topic.pages for topic in topics)))
    # What is left touches no map, so each large enough piece of it is a topic.
    left = graph.components(loose.difference(*(topic.pages for topic in topics)))
    topics += [Topic(set(group), len(group)) for group in left if len(group) >= MIN_PAGES]
    return [part for topic in topics for part in _split(graph, topic)]


def _clusters(graph: LinkGraph, pages: list[str]) -> list[set[str]]:
    return [set(group) for group in graph.clusters(pages) if len(group) >= MIN_PAGES]


def _stands_alone(graph: LinkGraph, group: set[str], pages: set[str]) -> bool:
    """Whether a fifth of its links stay inside it. If not, it is the fringe of other topics."""
    inside = sum(len(graph.neighbours(path) & group) for path in group)
    return 5 * inside >= sum(len(graph.neighbours(path) & pages) for path in group)


def _join_neighbours(graph: LinkGraph, topics: list[Topic], loose: set[str]) -> None:
    place = {path: number for number, topic in enumerate(topics) for path in topic.pages}
    waiting = sorted(loose)
    while waiting:
        for path in waiting:
            if votes := Counter(sorted(place[other] for other in graph.neighbours(path) if other in place)):
                place[path] = votes.most_common(1)[0][0]
                topics[place[path]].pages.add(path)
        if len(still := [path for path in waiting if path not in place]) == len(waiting):
            return
        waiting = still


def _split(graph: LinkGraph, topic: Topic) -> list[Topic]:
    if len(topic.pages) <= max(_SPLIT_ABOVE, GROWTH_BEFORE_A_SPLIT * topic.founded_with):
        return [topic]
    parts = [Topic(group, 0) for group in _clusters(graph, sorted(topic.pages))] or [Topic(set(), 0)]
    _join_neighbours(graph, parts, topic.pages.difference(*(part.pages for part in parts)))
    parts[0].pages |= topic.pages.difference(*(part.pages for part in parts))
    # The map keeps its name, so it stays with the page that it is most likely named after.
    heir = next(part for part in parts if hubs(graph, topic.pages)[0] in part.pages)
    return [Topic(part.pages, len(part.pages), topic.path if part is heir else "") for part in parts]


def hubs(graph: LinkGraph, pages: set[str]) -> list[str]:
    """The pages, those that most of the others link to first."""
    return sorted(pages, key=lambda path: (-len(pages.intersection(graph.incoming.get(path, ()))), path))
