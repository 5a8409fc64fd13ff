"""The link graph: which note leads to which, and the groups that they form."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from wikid.vault.links import Link
from wikid.vault.notes import Note
from wikid.vault.resolver import Resolver

_MOST_CLUSTERED_LINKS = 60_000  # they take 25 MB
_FEWEST_LINKS_A_PAGE = 3


class LinkGraph:
    """Links from the notes in `navigation` are resolved like any other, but give their targets no backlink."""

    def __init__(self, resolver: Resolver, navigation: Collection[str] = ()) -> None:
        self.outgoing: dict[str, Counter[str]] = {}
        self.incoming: defaultdict[str, list[str]] = defaultdict(list)
        self.unresolved: list[tuple[str, Link]] = []
        self.ambiguous: list[tuple[str, Link, list[str]]] = []
        self.anchored: list[tuple[str, Link, str]] = []  # links to a heading or block, and the file that they reach
        self._resolver = resolver
        self._navigation = navigation
        self._sole: dict[str, str] = {}  # targets that mean one file, wherever they are written

    def add(self, note: Note) -> None:
        path, files = note.path, []
        for link in note.links:
            if file := self._sole.get(link.target) or self._resolve(path, link):
                if link.subpath:
                    self.anchored.append((path, link, file))
                if file != path:
                    files.append(file)
        self._join(path, files)

    def add_canvas(self, path: str, targets: Iterable[str]) -> None:
        self._join(path, filter(None, (self._resolver.resolve(target, path) for target in targets)))

    def _join(self, path: str, files: Iterable[str]) -> None:
        self.outgoing[path] = Counter(files)
        if path not in self._navigation:
            for file in self.outgoing[path]:
                self.incoming[file].append(path)

    def _resolve(self, path: str, link: Link) -> str | None:
        found = self._resolver.candidates(link.target, path)
        if not found:
            self.unresolved.append((path, link))
            return None
        if len(found) > 1:
            self.ambiguous.append((path, link, found))
        elif link.target and "./" not in link.target and len(self._resolver.named(link.target)) == 1:
            self._sole[link.target] = found[0]
        return found[0]

    def backlinks(self, path: str) -> int:
        return len(self.incoming.get(path, ()))

    def neighbours(self, path: str) -> set[str]:
        return {*self.outgoing.get(path, ()), *self.incoming.get(path, ())}

    def components(self, paths: Collection[str]) -> list[list[str]]:
        """The groups of these notes that no link joins, largest first."""
        # Every lint needs this, and a networkx graph of 10,000 pages takes ten times as long to build as to search.
        unseen, groups = set(paths), []
        while unseen:
            group = [unseen.pop()]
            for path in group:
                for linked in (self.outgoing.get(path, ()), self.incoming.get(path, ())):
                    group += (reached := unseen.intersection(linked))
                    unseen -= reached
            groups.append(group)
        return _ordered(groups)

    def clusters(self, paths: Collection[str]) -> list[list[str]]:
        """The groups of these notes that link mostly to each other, largest first. Equal graphs give equal groups."""
        from wikid.vault.clusters import clusters

        # Numbers, because the order of a set of strings changes from process to process.
        names = sorted(paths)
        numbers = {path: number for number, path in enumerate(names)}
        linked = [[other for other in self.outgoing[path] if other in numbers] for path in names]
        if sum(map(len, linked)) > _MOST_CLUSTERED_LINKS:
            # A link to a hub says least about where a page belongs.
            share = max(_MOST_CLUSTERED_LINKS // len(names), _FEWEST_LINKS_A_PAGE)
            linked = [sorted(others, key=self.backlinks)[:share] if others[share:] else others for others in linked]
        edges = ((number, numbers[other]) for number, others in enumerate(linked) for other in others)
        return _ordered([names[number] for number in group] for group in clusters(len(names), edges))


def _ordered(groups: Iterable[Iterable[str]]) -> list[list[str]]:
    return sorted((sorted(group) for group in groups), key=lambda group: (-len(group), group))
