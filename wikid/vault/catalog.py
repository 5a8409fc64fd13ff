"""Every visible file of the vault, kept in step with the disk."""

import logging
import os
from collections.abc import Callable, Iterator
from functools import cached_property

import msgspec

from wikid.config import VaultConfig
from wikid.digests import digest
from wikid.errors import VaultError
from wikid.state.database import Database, as_json
from wikid.state.packing import pack, unpack
from wikid.vault.layout import file_stem, may_instruct_agents, own_folders
from wikid.vault.notes import Note, parse_note
from wikid.vault.resolver import Resolver, link_name
from wikid.walk import Listing, walk

_MAX_NOTE_BYTES = 64 << 20
_LINKS_PUT_OFF = "links put off"
_log = logging.getLogger(__name__)
_decode_note = msgspec.msgpack.Decoder(Note).decode

Signature = tuple[int, int]  # size, and modification time in nanoseconds


def to_text(content: bytes) -> str:
    """Lossless, whatever the bytes: `to_bytes` gives them back."""
    return content.decode("utf-8", "surrogateescape")


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def legible(text: str) -> str:
    """Safe to store or send, at the same offsets: bytes that were not UTF-8 become `?`."""
    return text.encode("utf-8", "replace").decode()


def _encode(note: Note) -> bytes:
    return pack(msgspec.msgpack.encode(note))


def _decode(blob: bytes) -> Note:
    return _decode_note(unpack(blob))


def _link_names(note: Note | None) -> set[str]:
    return {link_name(link.target) for link in note.links} if note else set()


class Catalog:
    def __init__(self, config: VaultConfig, db: Database) -> None:
        self.config = config
        self.db = db
        # What the operation in hand will write (None: delete). Until it lands, the catalog reads from here.
        self.overlay: dict[str, str | None] = {}

    def refresh(self) -> None:
        """Parse what changed on disk, and note each change in `changed_notes`."""
        with self.db.transaction():
            listing = self._list()
            known = {path: (size, mtime) for path, size, mtime in self.db.run("SELECT path, size, mtime FROM notes")}
            # Lint needs no table of links, and from an empty state folder it would take a tenth of its time.
            puts_off_links = not known
            if puts_off_links:
                self.db.put(_LINKS_PUT_OFF, True)
            for path, stat in listing.files.items():
                signature = (stat.st_size, stat.st_mtime_ns)
                if known.pop(path, None) != signature:
                    self._load(path, signature, puts_off_links=puts_off_links)
            for path in known:
                if not listing.hides(path):
                    self.remove(path)
            # Making it anew costs as much as a look. It is out of step only if another process has written.
            if "resolver" in self.__dict__ and self.resolver.paths != listing.files.keys():
                self.forget_paths()

    def _list(self) -> Listing:
        try:
            return walk(self.config.root, own=own_folders(self.config))
        except PermissionError as error:
            raise VaultError(
                f"wikid is not allowed to read the vault at {self.config.root}",
                "Check its permissions. On macOS, give Python Full Disk Access under Privacy & Security.",
            ) from error
        except OSError as error:
            raise VaultError(
                f"The vault at {self.config.root} cannot be opened: {error.strerror}",
                "Check the path, or reconnect the drive that holds it.",
            ) from error

    def _load(self, path: str, signature: Signature, *, puts_off_links: bool) -> None:
        try:
            is_note = path.endswith(".md") and signature[0] <= _MAX_NOTE_BYTES
            self.put(path, self.read(path) if is_note else None, signature, puts_off_links=puts_off_links)
        except OSError as error:
            # What was known of it stands, and the next refresh tries again.
            if self.db.run("INSERT OR IGNORE INTO notes VALUES (NULL, ?, -1, -1, '', NULL)", path).rowcount:
                _log.warning("%s cannot be read for now: %s", path, error.strerror)

    def put(
        self, path: str, text: str | None, signature: Signature = (-1, -1), *, puts_off_links: bool = False
    ) -> None:
        content = "" if text is None else digest(text)
        known = self.digest(path)
        if known == content:
            self.stamp(path, signature)
            return
        note = None if text is None else parse_note(path, legible(text))
        old = self.note(path) if known else None
        # A note keeps its number, which its links go by.
        query = """INSERT INTO notes VALUES (NULL, ?1, ?2, ?3, ?4, ?5)
            ON CONFLICT (path) DO UPDATE SET (size, mtime, digest, note) = (?2, ?3, ?4, ?5)"""
        self.db.run(query, path, *signature, content, note and _encode(note))
        if not puts_off_links:
            self._keep_links(path, old, note)
        self.mark_changed(path)
        if "resolver" in self.__dict__:
            self.resolver.add(path)

    def _keep_links(self, path: str, old: Note | None, new: Note | None) -> None:
        before, after = _link_names(old), _link_names(new)
        number, names = "(SELECT id FROM notes WHERE path = ?)", "json_each(?)"
        if gone := before - after:
            query = f"DELETE FROM links WHERE note = {number} AND name IN (SELECT value FROM {names})"
            self.db.run(query, path, as_json(gone))
        if come := after - before:
            self.db.run(f"INSERT OR IGNORE INTO links SELECT value, {number} FROM {names}", path, as_json(come))

    def withhold(self, path: str) -> bool:
        """Keep none of a note's words, until it changes. Says whether any were kept."""
        blank = _encode(parse_note(path, ""))
        self._keep_links(path, self.note(path), None)
        return self.db.run("UPDATE notes SET note = ? WHERE path = ? AND note != ?", blank, path, blank).rowcount > 0

    def stamp(self, path: str, signature: Signature) -> None:
        self.db.run("UPDATE notes SET size = ?, mtime = ? WHERE path = ?", *signature, path)

    def remove(self, path: str) -> None:
        self._keep_links(path, self.note(path), None)
        self.db.run("DELETE FROM notes WHERE path = ?", path)
        self.mark_changed(path)
        if "resolver" in self.__dict__:
            self.resolver.discard(path)

    def take_changed(self) -> list[str]:
        """The files that came, went or changed since the last call."""
        changed = self.db.column("SELECT path FROM changed_notes ORDER BY path")
        if changed:
            self.db.run("DELETE FROM changed_notes")
        return changed

    def mark_changed(self, path: str) -> None:
        self.db.run("INSERT OR IGNORE INTO changed_notes VALUES (?)", path)

    def forget_paths(self) -> None:
        self.__dict__.pop("resolver", None)

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self.paths())

    def __contains__(self, path: str) -> bool:
        return self.digest(path) is not None

    def digest(self, path: str) -> str | None:
        """Of a note's text. Empty for an attachment, None for no file."""
        found: str | None = self.db.value("SELECT digest FROM notes WHERE path = ?", path)
        return found

    def modified(self, path: str) -> float:
        return float(self.db.value("SELECT mtime FROM notes WHERE path = ?", path) or 0) / 1e9

    def paths(self, folder: str = "") -> list[str]:
        low, high = (folder + "/", folder + "0") if folder else ("", "\U0010ffff")
        return self.db.column("SELECT path FROM notes WHERE path > ? AND path < ? ORDER BY path", low, high)

    def digests(self) -> dict[str, str]:
        """Of every note, for callers that keep their own cache."""
        return dict(self.db.run("SELECT path, digest FROM notes WHERE note IS NOT NULL"))

    def note(self, path: str) -> Note | None:
        blob = self.db.value("SELECT note FROM notes WHERE path = ?", path)
        return _decode(blob) if blob else None

    def notes(self) -> Iterator[Note]:
        for (blob,) in self.db.run("SELECT note FROM notes WHERE note IS NOT NULL ORDER BY path"):
            yield _decode(blob)

    def may_link_to(self, path: str) -> list[str]:
        """The notes with a link of this file's name, whichever file it resolves to. The file need not exist."""
        if self.db.get(_LINKS_PUT_OFF, bool, False):
            with self.db.transaction():
                for note in self.notes():
                    self._keep_links(note.path, None, note)
                self.db.put(_LINKS_PUT_OFF, False)
        query = "SELECT path FROM links JOIN notes ON id = links.note WHERE name = ? ORDER BY path"
        return self.db.column(query, link_name(path))

    def read(self, path: str) -> str | None:
        """A note's exact text, or None if there is no such file."""
        if path in self.overlay:
            return self.overlay[path]
        try:
            # pathlib and a buffer would take twice as long as the reading does.
            with open(os.path.join(self.config.root, path), "rb", buffering=0) as file:  # noqa: PTH118, PTH123
                return to_text(file.read())
        except (FileNotFoundError, NotADirectoryError):
            return None

    def free_path(self, folder: str, title: str, qualifier: str, spelt: Callable[[str], str] = str) -> str:
        """A path for a new note that captures no link. Only a source may have the same name."""
        stem = file_stem(title)
        name, number = stem, 1
        while not self._is_free(f"{folder}/{spelt(name)}.md"):
            name = f"{stem} ({qualifier}{f' {number}' if number > 1 else ''})"
            number += 1
        return f"{folder}/{spelt(name)}.md"

    def _is_free(self, path: str) -> bool:
        namesakes = self.resolver.named(path)
        if may_instruct_agents(path) or not all(map(self.config.is_source, namesakes)):
            return False
        before, after = Resolver(namesakes), Resolver([*namesakes, path])
        linking = filter(None, map(self.note, self.may_link_to(path) if namesakes else ()))
        return not any(
            before.resolve(link.target, note.path) not in (None, after.resolve(link.target, note.path))
            for note in linking
            for link in note.links
        )
