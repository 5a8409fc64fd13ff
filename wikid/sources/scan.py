"""Which of the files in the source folders are sources."""

import os
import posixpath
import re
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from wikid.config import VaultConfig
from wikid.errors import ConfigError
from wikid.sources.readers import repository
from wikid.text import languages
from wikid.text.words import fold
from wikid.walk import Listing, is_sync_conflict, is_temporary, walk

EXCLUDED = "excluded"
# What browsers, in various languages, add to a saved page's name for the folder of its pictures and scripts.
_PAGE = re.compile(r"\.x?html?$", re.IGNORECASE)

Files = dict[str, os.stat_result]


@dataclass
class SourceScan:
    files: Files = field(default_factory=dict)
    repositories: dict[str, Files] = field(default_factory=dict)  # each one's documentation, by path inside it
    escaping: set[str] = field(default_factory=set)  # the files that are links out of the source folders
    unseen: dict[str, str] = field(default_factory=dict)


def scan_sources(config: VaultConfig) -> SourceScan:
    listing = _list(config)
    found = SourceScan(unseen=listing.unseen)
    real_folders = [(config.root / folder).resolve() for folder in config.source_folders]
    found.escaping = {
        path for path in listing.links if not any(map((config.root / path).resolve().is_relative_to, real_folders))
    }
    # A source folder that is itself under git is still a folder of sources.
    repositories = (listing.repositories | repository.unpacked(listing.files)) - set(config.source_folders)
    pages = (path[: match.start()] for path in listing.files if (match := _PAGE.match(path, path.rfind("."))))
    page_folders = {page + ending for page in pages for ending in languages.words_of_all("saved_page_folders")}
    containers = repositories | page_folders
    is_excluded = exclusion(config)
    contents: dict[str, list[str]] = {}
    for path, stat in listing.files.items():
        if _is_a_stray(path):
            continue
        container = outermost(path, containers) if containers else None
        if container in page_folders:
            continue
        if container:
            names = contents.setdefault(container, [])
            if path not in found.escaping and not is_excluded(path):
                names.append(path[len(container) + 1 :])
        elif is_excluded(path):
            found.unseen[path] = EXCLUDED
        else:
            found.files[path] = stat
    for folder, names in contents.items():
        if not names or is_excluded(folder + "/"):
            found.unseen[folder] = EXCLUDED
        else:
            documents = repository.documentation(names)
            found.repositories[folder] = {name: listing.files[f"{folder}/{name}"] for name in documents}
    return found


@lru_cache(maxsize=1 << 14)  # each look at the vault asks for every file
def _is_a_stray(path: str) -> bool:
    return is_temporary(path.rpartition("/")[2]) or is_sync_conflict(path)


def outermost(path: str, folders: Container[str]) -> str | None:
    """The highest of the folders that the path lies under."""
    end = 0
    while (end := path.find("/", end + 1)) > 0:
        if path[:end] in folders:
            return path[:end]
    return None


def embedded(media: Iterable[str], embeds: Iterable[tuple[str, str]]) -> Iterator[str]:
    """The media files that the (note, link target) pairs mean: the one beside the note, else any of that name."""
    by_name: dict[str, dict[str, str]] = {}
    for path in media:
        by_name.setdefault(fold(path.rpartition("/")[2]), {})[path] = fold(path)
    for note, target in embeds:
        wanted = fold(target)
        namesakes = by_name.get(wanted.rpartition("/")[2], {})
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(fold(note)), wanted))
        near = [path for path, key in namesakes.items() if key == beside]
        yield from near or (path for path, key in namesakes.items() if f"/{key}".endswith(f"/{wanted.lstrip('/')}"))


def _list(config: VaultConfig) -> Listing:
    listing = Listing()
    for folder in config.source_folders:
        if outermost(folder, config.source_folders):
            continue
        before = len(listing.files)
        try:
            walk(config.root / folder, folder + "/", listing)
        except OSError as error:
            listing.unseen[folder] = error.strerror or str(error)
        except RecursionError:
            listing.unseen[folder] = "its folders are nested too deeply"
        if Path(folder).is_absolute() and len(listing.files) == before:
            listing.unseen.setdefault(folder, "it is empty, as the mount point of an absent drive is")
    return listing


def exclusion(config: VaultConfig) -> Callable[[str], bool]:
    """A pattern may be written from the vault's root or from the source folder. As in git, the last match decides."""
    if not config.settings.exclude:
        return lambda _: False
    from pathspec import GitIgnoreSpec

    try:
        spec = GitIgnoreSpec.from_lines(map(fold, config.settings.exclude))
    except (ValueError, re.error) as error:
        raise ConfigError(
            f"{config.config_file}: `exclude` has a bad pattern ({error})", "Write it as for git."
        ) from None

    def is_excluded(path: str) -> bool:
        inner = path.removeprefix(f"{outermost(path, config.source_folders)}/")
        # The folders above a source folder outside the vault are not the user's to match by accident.
        matches = [spec.check_file(fold(form)) for form in ([inner] if Path(path).is_absolute() else [path, inner])]
        return bool(max(matches, key=lambda match: -1 if match.index is None else match.index).include)

    return is_excluded
