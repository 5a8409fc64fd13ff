"""Which file a link means, by Obsidian's rules."""

import posixpath
import re
from collections.abc import Iterable
from functools import lru_cache

from wikid.text.words import fold


@lru_cache(maxsize=1 << 15)
def link_name(path: str) -> str:
    """What a file and every link to it have in common: the folded last part, without `.md`."""
    return fold(path.rsplit("/", 1)[-1]).removesuffix(".md")


def heading_key(heading: str) -> str:
    """What a heading and a link to it have in common.

    Obsidian drops special characters without saying which, so all are dropped. A hyphen is kept: slugs do not resolve.
    """
    return " ".join(re.sub(r"[^\w-]|_", " ", fold(heading)).split())


class Resolver:
    def __init__(self, paths: Iterable[str] = ()) -> None:
        self.paths: set[str] = set()
        self._by_name: dict[str, list[str]] = {}
        for path in paths:
            self.add(path)

    def add(self, path: str) -> None:
        if path not in self.paths:
            self.paths.add(path)
            self._by_name.setdefault(link_name(path), []).append(path)

    def discard(self, path: str) -> None:
        if path in self.paths:
            self.paths.remove(path)
            self._by_name[link_name(path)].remove(path)

    def named(self, name: str) -> list[str]:
        """The files that a bare `[[name]]` could mean."""
        return sorted(self._by_name.get(link_name(name), ()))

    def candidates(self, target: str, origin: str) -> list[str]:
        """The files that the link could mean, Obsidian's choice first. More than one means it is ambiguous."""
        if not target:
            return [origin]
        namesakes = self._by_name.get(link_name(target))
        if not namesakes:
            return []
        if len(namesakes) == 1 and "/" not in target and namesakes[0].endswith(".md"):
            return namesakes[:]
        if (full := target + ".md") in namesakes:
            return [full]
        wanted = fold(target)
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(fold(origin)), wanted))
        places = [beside] if wanted.startswith(("./", "../")) else [wanted.lstrip("/"), beside]
        # A file with no extension cannot be linked to.
        folded = {path: fold(path) for path in sorted(namesakes) if "." in path.rsplit("/", 1)[-1]}
        for place in places:
            if exact := [path for path, key in folded.items() if key in (place, place + ".md")]:
                return [next((path for path in exact if target in path), exact[0])]
        tails = ("/" + wanted, f"/{wanted}.md")
        return sorted((path for path, key in folded.items() if key.endswith(tails)), key=len)

    def resolve(self, target: str, origin: str) -> str | None:
        found = self.candidates(target, origin)
        return found[0] if found else None
