"""Louvain's clustering, by networkx, in a fraction of its usual memory."""

import gc
from collections.abc import Iterable, Iterator, MutableMapping

import networkx

_LARGE = 1000  # nodes


class _Weight(MutableMapping[str, float]):
    """An edge's attributes. networkx makes three graphs, and a dict for each edge is most of their size."""

    __slots__ = ("_weight",)

    def __init__(self) -> None:
        self._weight: float = 1

    def __getitem__(self, name: str) -> float:
        if name != "weight":
            raise KeyError(name)
        return self._weight

    def __setitem__(self, name: str, value: float) -> None:
        if name != "weight":
            raise KeyError(name)
        self._weight = value

    def __delitem__(self, name: str) -> None:
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return iter(("weight",))

    def __len__(self) -> int:
        return 1


class _Graph(networkx.Graph):  # type: ignore[type-arg]
    edge_attr_dict_factory = _Weight


def clusters(size: int, edges: Iterable[tuple[int, int]]) -> list[set[int]]:
    """Of the nodes from 0 to `size`. The same edges in the same order give the same groups."""
    graph = _Graph()
    graph.add_nodes_from(range(size))
    graph.add_edges_from(edges)
    groups = networkx.community.louvain_communities(graph, threshold=1e-2, seed=0)
    if size > _LARGE:
        del graph
        gc.collect()  # a graph and its views refer to each other, so nothing else frees them
    return groups
