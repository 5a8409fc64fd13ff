"""List the visible files under a folder, and say which folders could not be read."""

import os
import re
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
    return any(path == folder or path.startswith(folder + "/") for folder in folders)


@dataclass
class Listing:
    files: dict[str, os.stat_result] = field(default_factory=dict)
    links: set[str] = field(default_factory=set)  # the files that are symbolic links
    repositories: set[str] = field(default_factory=set)
    # Paths that exist but cannot be seen now, with why. What lies at or under them is not deleted.
    unseen: dict[str, str] = field(default_factory=dict)

    def hides(self, path: str) -> bool:
        return within(path, *self.unseen)


def walk(folder: Path, prefix: str = "", listing: Listing | None = None) -> Listing:
    """Paths are `prefix` plus the path below `folder`. Links to folders are not followed.

    Raises OSError if `folder` itself cannot be read.
    """
    listing = Listing() if listing is None else listing
    with os.scandir(folder) as scan:
        entries = list(scan)
    for entry in entries:
        name = entry.name
        if name.startswith("."):
            if name == ".git":
                listing.repositories.add(prefix.rstrip("/"))
            elif name.endswith(".icloud"):
                listing.unseen[prefix + name[1 : -len(".icloud")]] = "iCloud has not downloaded it"
            continue
        path = prefix + name
        if not name.isascii() and (legible := path.encode(errors="replace").decode()) != path:
            listing.unseen[legible] = "its name is not valid UTF-8"
            continue
        try:
            if entry.is_dir(follow_symlinks=False):
                walk(folder / name, path + "/", listing)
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
