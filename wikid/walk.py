"""List the visible files under a folder, and say which folders could not be read."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

_SYNC_CONFLICT = re.compile(r"\.sync-conflict-\d|conflicted copy|\(conflict(ed)?\b[^)]*\d|_conflict-\d", re.IGNORECASE)
_TEMPORARY = re.compile(r"^~|~$|\.(tmp|temp|part|partial|crdownload|download|swp)$|^(thumbs\.db|desktop\.ini)$", re.I)


def is_sync_conflict(path: str) -> bool:
    """A copy left by Syncthing, Dropbox, Nextcloud or Obsidian Sync."""
    return _SYNC_CONFLICT.search(path) is not None


def is_temporary(name: str) -> bool:
    return _TEMPORARY.search(name) is not None


def within(path: str, *folders: str) -> bool:
    return path.startswith(folders) and any(path == folder or path.startswith(folder + "/") for folder in folders)


@dataclass
class Listing:
    files: dict[str, os.stat_result] = field(default_factory=dict)
    links: set[str] = field(default_factory=set)  # the files that are symbolic links
    repositories: set[str] = field(default_factory=set)
    # Paths that exist but cannot be seen now, with why. What lies at or under them is not deleted.
    unseen: dict[str, str] = field(default_factory=dict)

    def hides(self, path: str) -> bool:
        return within(path, *self.unseen)


def _other_spellings(
    folder: Path, prefix: str, entries: list[os.DirEntry[str]], own: Collection[str]
) -> dict[str, str]:
    """For each folder here that another spelling of its name also reaches, that spelling."""
    names = (path.removeprefix(prefix).partition("/")[0] for path in own if path.startswith(prefix))
    wanted = {name.casefold(): name for name in names}
    found = {}
    for entry in entries if wanted else ():
        if (name := wanted.get(entry.name.casefold(), entry.name)) != entry.name:
            with suppress(OSError):
                if entry.is_dir(follow_symlinks=False) and (folder / name).samefile(entry):
                    found[entry.name] = name
    return found


def walk(folder: Path, prefix: str = "", listing: Listing | None = None, own: Collection[str] = ()) -> Listing:
    """Paths are `prefix` plus the path below `folder`. Links to folders are not followed.

    Where the disk ignores case, the `own` folders are listed as they are spelt there, so `Wiki/` is `wiki/`.
    Raises OSError if `folder` itself cannot be read.
    """
    listing = Listing() if listing is None else listing
    with os.scandir(folder) as scan:
        entries = list(scan)
    spellings = _other_spellings(folder, prefix, entries, own)
    for entry in entries:
        name = entry.name
        if name.startswith("."):
            if name == ".git":
                listing.repositories.add(prefix.rstrip("/"))
            elif name.endswith(".icloud"):
                listing.unseen[prefix + name[1 : -len(".icloud")]] = "iCloud has not downloaded it"
            continue
        if name in spellings.values():
            continue  # a link that only gives a folder its other spelling
        path = prefix + spellings.get(name, name)
        if not name.isascii() and (legible := path.encode(errors="replace").decode()) != path:
            listing.unseen[legible] = "its name is not valid UTF-8"
            continue
        try:
            if entry.is_dir(follow_symlinks=False):
                walk(folder / name, path + "/", listing, own)
            elif entry.is_file():
                listing.files[path] = entry.stat()
                if entry.is_symlink():
                    listing.links.add(path)
            elif entry.is_symlink():
                listing.unseen[path] = "it is a link that does not lead to a file"
        except FileNotFoundError:
            continue
        except OSError as error:
            listing.unseen[path] = error.strerror or str(error)
    return listing
