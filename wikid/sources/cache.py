"""Every source file, read once for each time that it changes."""

import logging
import math
import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache, partial

import msgspec
from msgspec.structs import replace

from wikid.claims import Decision, Document
from wikid.config import VaultConfig
from wikid.digests import digest
from wikid.errors import HeldError, LinkNoteError, SlowError, SourceError
from wikid.sources import content, vouched
from wikid.sources.entries import Entry, Signature, SourceListing
from wikid.sources.media.complete import completed
from wikid.sources.media.readings import Readings
from wikid.sources.media.survey import MediaSurvey
from wikid.sources.readers import formats, limits, repository
from wikid.sources.scan import EXCLUDED, Files, embedded, scan_sources
from wikid.state.database import Database
from wikid.state.packing import pack, unpack
from wikid.vault.catalog import Catalog

__all__ = ["Entry", "SourceCache", "SourceListing"]

_log = logging.getLogger(__name__)
_NOT_FOLLOWED = (-1, 0, 0)
_IDENTITIES = "identities"
_UNREADABLE_SECONDS = 50
_decode_entry = lru_cache(maxsize=4096)(msgspec.msgpack.Decoder(Entry).decode)  # each look reads them all


class SourceCache:
    """With `vouchers`, a file that is new to the cache and that they know is parsed only if its text is asked for."""

    def __init__(
        self, config: VaultConfig, db: Database, vouchers: Callable[[], Mapping[str, vouched.Voucher]] = dict
    ) -> None:
        self._vouchers = cache(vouchers)
        self._unparsed: dict[str, Entry] = {}
        self._config = config
        self._db = db
        self._sentence_digests: dict[str, set[str]] = {}
        self._media: tuple[dict[str, Entry], Readings] | None = None  # the entries that have any, as last described
        self.is_hurried = False  # also leave to the background what is slow only for being many

    def refresh(self) -> SourceListing:
        found = scan_sources(self._config)
        for name in ("identities", "_addresses"):  # there may be more of them by now
            self.__dict__.pop(name, None)
        known, survey = self._stored_entries(), MediaSurvey(Catalog(self._config, self._db))
        listing = SourceListing(unseen=found.unseen)
        is_purged = self._purged()
        deadline = time.monotonic() + (limits.QUICK_SECONDS if self.is_hurried else math.inf)

        def read_quickly(path: str) -> Document:
            return formats.read(self._config.root / path, limits.QUICK_SECONDS if time.monotonic() < deadline else 0)

        def take(path: str, signature: Signature, stats: list[os.stat_result], read: Callable[[], Document]) -> None:
            entry = known.pop(path, None)
            is_current = entry and (entry.signature, entry.purged) == (signature, is_purged(entry))
            if entry is None or not is_current or entry.is_to_be_read_again:
                blank = Entry.blank(path, signature, stats)
                try:
                    entry = self._read(blank, read, entry, is_purged)
                except SlowError:
                    entry = self._put_off(blank, entry, is_purged, is_crowded=time.monotonic() >= deadline)
            listing.entries[path] = entry

        def take_file(path: str) -> None:
            stat = found.files[path]
            if path in found.escaping:
                take(path, _NOT_FOLLOWED, [stat], _refuse_link)
            elif path not in known and (entry := self._vouched_for(path, stat)) and not is_purged(entry):
                listing.entries[path] = self._unparsed[path] = self._identified(entry)
            else:
                take(path, _signature(stat), [stat], partial(read_quickly, path))

        # Notes come first, since they tell which pictures are only their attachments.
        media = set(filter(formats.is_media, found.files))
        for path in sorted(found.files.keys() - media):
            take_file(path)
        notes = [*listing.entries.values(), *(entry for entry in known.values() if listing.hides(entry.path))]
        embeds = ((note.path, target) for note in notes for target in note.attachments if target not in note.hidden)
        shown = set(embedded(media, embeds))
        hidden = embedded(media, ((note.path, target) for note in notes for target in note.hidden))
        attachments = {path for path in {*shown, *hidden} if not survey.is_a_source(path, is_hidden=path not in shown)}
        for path in sorted(media - attachments):
            take_file(path)
        for folder, files in found.repositories.items():
            read = partial(repository.read, self._config.root / folder, list(files))
            take(folder, _joint_signature(files), list(files.values()), read)
        for path, entry in known.items():
            if not listing.hides(path) or listing.unseen.get(path) == EXCLUDED or is_purged(entry):
                self.drop(path)
        listing.entries = self._with_media(dict(sorted(listing.entries.items())), survey)
        return listing

    def _vouched_for(self, path: str, stat: os.stat_result) -> Entry | None:
        blank = Entry.blank(path, _signature(stat), [stat])
        return vouched.entry_for(blank, self._config.root / path, self._vouchers())

    def complete(self, entry: Entry, read: Callable[[], Document]) -> None:
        """Keep what the background made of the file."""
        # The fingerprint stays even if nothing is legible: the backlog may know the file only by that.
        blank = replace(_blank_of(entry), file=entry.file, next_try=time.time() + _UNREADABLE_SECONDS)
        self._read(blank, read, entry, self._purged())

    def entries(self) -> dict[str, Entry]:
        """As of the last refresh."""
        return self._with_media(self._stored_entries(), MediaSurvey(Catalog(self._config, self._db)))

    def _with_media(self, entries: dict[str, Entry], survey: MediaSurvey) -> dict[str, Entry]:
        described = survey.described(entries)
        # A picture or recording has a digest only now.
        read = {
            path: each if entries[path].digest else self._identified(each)
            for path, each in described.items()
            if each.media
        }
        self._media = read, survey.readings
        return described | read

    def _stored_entries(self) -> dict[str, Entry]:
        rows = self._db.run("SELECT path, entry FROM shelf")
        return {path: self._identified(_decode_entry(blob)) for path, blob in rows}

    def document(self, path: str) -> Document | None:
        """With what models have read in its pictures, pages or sound."""
        if entry := self._unparsed.pop(path, None):
            self._read(_blank_of(entry), partial(formats.read, self._config.root / path), None, self._purged())
        document = _unpacked(self._db.value("SELECT document FROM documents WHERE path = ?", path))
        if document and self._addresses and not document.url:
            entry = msgspec.msgpack.decode(self._db.value("SELECT entry FROM shelf WHERE path = ?", path), type=Entry)
            document = replace(document, url=self._addresses.get(entry.file, ""))
        if document and self.identities:
            document = replace(document, identity=self.identities.get(document.digest, ""))
        if self._media is None and (document is None or document.attachments or not path.endswith(".md")):
            self.entries()
        if self._media and path in self._media[0]:
            entries, readings = self._media
            return completed(entries[path], document, readings)
        return document

    def former_document(self, path: str) -> Document | None:
        """What earlier readers made of the file, if that differs and this state folder has seen it."""
        return _unpacked(self._db.value("SELECT former FROM documents WHERE path = ?", path))

    @cached_property
    def identities(self) -> dict[str, str]:
        """For the digest of a text, the one that earlier readers gave its file."""
        return self._db.get(_IDENTITIES, dict[str, str], {})

    def identify(self, pairs: Mapping[str, str]) -> None:
        if not pairs.items() <= self.identities.items():
            self.identities = self._db.get(_IDENTITIES, dict[str, str], {}) | dict(pairs)
            self._db.put(_IDENTITIES, self.identities)

    @cached_property
    def _addresses(self) -> dict[str, str]:
        """Of the PDFs that were fetched, by fingerprint: they have no properties to hold one."""
        decisions = self._db.get("decisions", list[Decision], [])
        return {each.detail.file: each.about[-1] for each in decisions if each.detail.file and each.about}

    def _identified(self, entry: Entry) -> Entry:
        if entry.file in self._addresses and not entry.purged:
            entry = replace(entry, url=self._addresses[entry.file])
        identity = self.identities.get(entry.digest)
        return replace(entry, digest=identity, read_as=entry.digest) if identity else entry

    def is_verbatim(self, entry: Entry) -> bool:
        document = self.document(entry.path)
        return document is not None and content.is_verbatim(self._config.root / entry.path, document)

    def share_of(self, sketch: Sequence[str], entry: Entry) -> float:
        """How much of a text that is no longer at hand the file has, by a sample of its sentences."""
        if entry.digest not in self._sentence_digests:
            units = document.units if (document := self.document(entry.path)) else ()
            self._sentence_digests[entry.digest] = {digest(unit.text, length=5) for unit in units}
        return len(self._sentence_digests[entry.digest].intersection(sketch)) / len(sketch) if sketch else 1

    def is_current(self, entry: Entry) -> bool:
        """Whether the file is still as it was read."""
        place = self._config.root / entry.path
        try:
            if place.is_dir():
                files = scan_sources(self._config).repositories.get(entry.path)
                return files is not None and _joint_signature(files) == entry.signature
            return _signature(place.stat()) == entry.signature
        except OSError:
            return False

    def drop(self, path: str) -> None:
        """Forget the file, so that the next refresh reads it again."""
        with self._db.transaction():
            self._db.run("DELETE FROM shelf WHERE path = ?", path)
            self._db.run("DELETE FROM documents WHERE path = ?", path)

    def _purged(self) -> Callable[[Entry], bool]:
        """A purged file is known by its name or its digest, as a forgotten one is."""
        purges = [each for each in self._db.get("decisions", list[Decision], []) if each.detail.purge]
        names = {name for each in purges for name in (*each.about, *each.detail.digests)}
        return lambda entry: entry.path in names or entry.digest[:8] in names

    def _read(
        self, entry: Entry, read: Callable[[], Document], earlier: Entry | None, is_purged: Callable[[Entry], bool]
    ) -> Entry:
        document = None
        try:
            document = read()
            entry = entry.described(document)
            entry = replace(entry, file=content.fingerprint(self._config.root / entry.path))
        except SourceError as error:
            if isinstance(error, formats.NoTextError) and (error.document.units or error.document.hidden):
                entry = replace(entry.described(error.document), digest="", attachments=error.document.hidden)
            problem = "held" if isinstance(error, HeldError) else "failed"
            link = error.address if isinstance(error, LinkNoteError) else ""
            entry = replace(entry, problem=problem, detail=str(error), link=link)
        except OSError as error:
            detail = f"It cannot be opened for now: {error.strerror}. wikid keeps trying."
            if earlier and (earlier.signature, earlier.detail) == (entry.signature, detail):
                return earlier
            _log.warning("%s: %s", entry.path, detail)
            entry = replace(entry, problem="unreadable", detail=detail)
            if earlier:
                entry = replace(entry, attachments=earlier.attachments, hidden=earlier.hidden)
        entry = entry.following(earlier)
        former = self._former_blob(entry, earlier)
        if is_purged(self._identified(entry)):
            entry = replace(entry, title="", url="", focus="", detail="", purged=True)
            document = former = None
        blob = document and pack(msgspec.msgpack.encode(document))
        with self._db.transaction():
            self._db.run("INSERT OR REPLACE INTO shelf VALUES (?, ?)", entry.path, msgspec.msgpack.encode(entry))
            self._db.run("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", entry.path, blob, former)
        return self._identified(entry)

    def _put_off(
        self, blank: Entry, earlier: Entry | None, is_purged: Callable[[Entry], bool], *, is_crowded: bool
    ) -> Entry:
        """Each kind of slowness has a lane, so that no screenshot waits for a scanned book."""
        lane = "pictures" if formats.is_media(blank.path) else "many documents" if is_crowded else "long documents"
        file = ""
        with suppress(OSError):
            file = content.fingerprint(self._config.root / blank.path)
        is_same_file = earlier and (
            earlier.file == file if earlier.file else earlier.signature[:2] == blank.signature[:2]
        )
        if earlier and earlier.digest and is_same_file and earlier.purged == is_purged(earlier):
            lane = "" if earlier.edition == blank.edition else lane
            entry = replace(earlier, signature=blank.signature, lane=lane)
            entry = replace(entry, digest=entry.text_digest, read_as="")
        else:
            detail = "It is being read, which takes a while. The other sources do not wait for it."
            entry = replace(blank, problem="unread", detail=detail, file=file, lane=lane)
            entry = replace(entry.following(earlier), purged=is_purged(entry))
            self._db.run("DELETE FROM documents WHERE path = ?", entry.path)
        self._db.run("INSERT OR REPLACE INTO shelf VALUES (?, ?)", entry.path, msgspec.msgpack.encode(entry))
        return self._identified(entry)

    def _former_blob(self, entry: Entry, earlier: Entry | None) -> bytes | None:
        """The oldest reading stays, since claims may not have followed any later one."""
        if earlier is None or entry.former == entry.digest or (entry.is_edited and earlier.edition == entry.edition):
            return None
        column = "former" if earlier.edition == entry.edition else "coalesce(former, document)"
        blob: bytes | None = self._db.value(f"SELECT {column} FROM documents WHERE path = ?", entry.path)
        return blob


def _blank_of(entry: Entry) -> Entry:
    return Entry(entry.path, entry.signature, entry.modified, entry.changed_at, edition=formats.EDITION)


def _unpacked(blob: bytes | None) -> Document | None:
    return msgspec.msgpack.decode(unpack(blob), type=Document) if blob else None


def _refuse_link() -> Document:
    remedy = "Copy the file in, or add its folder to `sources` in wikid.toml."
    raise SourceError("It is a link that leads outside the source folders, so it is not followed", remedy)


def _signature(stat: os.stat_result) -> Signature:
    return stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def _joint_signature(files: Files) -> Signature:
    size = sum(stat.st_size for stat in files.values())
    return size, len(files), int(digest(*((name, _signature(stat)) for name, stat in files.items())), 16)
