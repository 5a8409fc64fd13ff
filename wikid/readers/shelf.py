"""Every source file, read once for each time that it changes."""

import os
import time
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from wikid.claims import Document
from wikid.config import Site
from wikid.errors import HeldError, SourceError
from wikid.readers import formats
from wikid.state.database import Database
from wikid.walk import Listing, is_sync_conflict, is_temporary, walk, within
from wikid.words import count_tokens


class Entry(Struct, frozen=True, array_like=True):
    path: str
    signature: tuple[int, int, int]
    modified: float
    changed_at: float  # when this version appeared; it has settled once that is long enough ago
    digest: str = ""  # empty if no text could be read
    title: str = ""
    url: str = ""
    created: str = ""
    focus: str = ""
    tokens: int = 0
    # `held` with a digest: the text looks like junk, and `wikid retry` compiles it all the same.
    # `unreadable`: it could not be opened, and is tried again at each refresh.
    problem: Literal["", "held", "failed", "unreadable"] = ""
    detail: str = ""  # the problem's cause and remedy, or a warning


@dataclass
class Stock:
    entries: dict[str, Entry] = field(default_factory=dict)
    # Folders and files that cannot be seen now, with why. A source at or under one is not deleted.
    unseen: dict[str, str] = field(default_factory=dict)

    def hides(self, path: str) -> bool:
        return within(path, *self.unseen)


class Shelf:
    def __init__(self, site: Site, db: Database) -> None:
        self._site = site
        self._db = db

    def refresh(self) -> Stock:
        listing = self._list()
        known = self.entries()
        stock = Stock(unseen=listing.unseen)
        for path, stat in sorted(listing.files.items()):
            if is_temporary(path.rsplit("/", 1)[-1]) or is_sync_conflict(path):
                continue
            entry = known.pop(path, None)
            if entry is None or entry.signature != _signature(stat) or entry.problem == "unreadable":
                entry = self._read(path, stat)
            stock.entries[path] = entry
        for path in known:
            if not stock.hides(path):
                self.drop(path)
        return stock

    def entries(self) -> dict[str, Entry]:
        """As of the last refresh."""
        decode = msgspec.msgpack.Decoder(Entry).decode
        return {path: decode(blob) for path, blob in self._db.run("SELECT path, entry FROM shelf")}

    def document(self, path: str) -> Document | None:
        blob = self._db.value("SELECT document FROM documents WHERE path = ?", path)
        return msgspec.msgpack.decode(zlib.decompress(blob), type=Document) if blob else None

    def is_current(self, entry: Entry) -> bool:
        """Whether the file is still as it was read."""
        try:
            return _signature((self._site.root / entry.path).stat()) == entry.signature
        except OSError:
            return False

    def drop(self, path: str) -> None:
        """Forget the file, so that the next refresh reads it again."""
        with self._db.transaction():
            self._db.run("DELETE FROM shelf WHERE path = ?", path)
            self._db.run("DELETE FROM documents WHERE path = ?", path)

    def _list(self) -> Listing:
        listing = Listing()
        for folder in self._site.source_folders:
            before = len(listing.files)
            try:
                walk(self._site.root / folder, folder + "/", listing)
            except OSError as error:
                listing.unseen[folder] = error.strerror or str(error)
            if Path(folder).is_absolute() and len(listing.files) == before:
                listing.unseen.setdefault(folder, "it is empty, as the mount point of an absent drive is")
        return listing

    def _read(self, path: str, stat: os.stat_result) -> Entry:
        entry = Entry(path, _signature(stat), stat.st_mtime, min(time.time(), max(stat.st_mtime, stat.st_ctime)))
        document = None
        try:
            document = formats.read(self._site.root / path)
        except SourceError as error:
            problem = "held" if isinstance(error, HeldError) else "failed"
            entry = msgspec.structs.replace(entry, problem=problem, detail=str(error))
        except OSError as error:
            detail = f"It cannot be opened for now: {error.strerror}. wikid keeps trying."
            entry = msgspec.structs.replace(entry, problem="unreadable", detail=detail)
        else:
            entry = msgspec.structs.replace(
                entry,
                digest=document.digest,
                title=document.title,
                url=document.url,
                created=document.created,
                focus=document.focus,
                tokens=sum(count_tokens(unit.text) for unit in document.units if not unit.data),
                detail=document.warning,
            )
        with self._db.transaction():
            self._db.run("INSERT OR REPLACE INTO shelf VALUES (?, ?)", path, msgspec.msgpack.encode(entry))
            blob = document and zlib.compress(msgspec.msgpack.encode(document), 1)
            self._db.run("INSERT OR REPLACE INTO documents VALUES (?, ?)", path, blob)
        return entry


def _signature(stat: os.stat_result) -> tuple[int, int, int]:
    return stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
