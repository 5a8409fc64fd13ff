"""Which file each compiled source is now, through renames, copies and newer clips."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from wikid.claims import Origin
from wikid.knowledge.store import Source
from wikid.passes.versions import Versions
from wikid.sources.cache import Entry, SourceListing
from wikid.text.addresses import address


@dataclass
class Ownership:
    owned: dict[str, Source] = field(default_factory=dict)  # by the file's path
    duplicates: dict[str, str] = field(default_factory=dict)  # path: why
    earlier: dict[str, tuple[str, ...]] = field(default_factory=dict)  # path: digests of the clips that it replaces
    redundant: list[tuple[Source, str]] = field(default_factory=list)  # with the path of the file that replaces it
    missing: list[Source] = field(default_factory=list)


def assign(usable: Iterable[Entry], sources: list[Source], listing: SourceListing, versions: Versions) -> Ownership:
    entries = {entry.path: entry for entry in usable}
    by_digest = defaultdict(list)
    for entry in sorted(entries.values(), key=lambda entry: (len(entry.path), entry.path)):
        by_digest[entry.digest].append(entry)
    result = Ownership()
    _match(result, entries, by_digest, sources, listing, versions)
    by_address = defaultdict(list)
    for copies in by_digest.values():
        first = copies[0]
        if len(copies) > 1:
            first = max(copies, key=lambda entry: _standing(result, entry))
            _replace(result, first, [entry for entry in copies if entry is not first], "The same text as")
        by_address[address(first.url)].append(first)
    for source in list(result.missing):
        # It was renamed and edited, or clipped again and deleted.
        unowned = (each for each in by_address.get(address(source.origin.url), ()) if each.path not in result.owned)
        heir = next((each for each in unowned if versions.is_version_of(source.origin.sketch, each)), None)
        if heir:
            result.owned[heir.path] = source
            result.missing.remove(source)
    for clips in by_address.values():
        if len(clips) > 1 and clips[0].url:
            _keep_newest(result, clips, versions)
    return result


def _match(
    result: Ownership,
    entries: dict[str, Entry],
    by_digest: dict[str, list[Entry]],
    sources: list[Source],
    listing: SourceListing,
    versions: Versions,
) -> None:
    compiled = {source.origin.digest for source in sources}

    def is_anothers(entry: Entry, origin: Origin) -> bool:
        """Another source was moved to its path, or it was moved away and a new text has its name."""
        if entry.digest == origin.digest:
            return False
        return entry.digest in compiled or (origin.digest in by_digest and not versions.share_of(origin.sketch, entry))

    displaced = []
    for source in sorted(sources, key=lambda source: not source.origin.digest):
        entry = entries.get(source.origin.path)
        if entry and not is_anothers(entry, source.origin) and entry.path not in result.owned:
            result.owned[entry.path] = source
        elif entry or not (source.origin.path in listing.entries or listing.hides(source.origin.path)):
            displaced.append(source)
    unmatched = []
    for source in displaced:
        moved = next((e for e in by_digest.get(source.origin.digest, ()) if e.path not in result.owned), None)
        if moved:
            result.owned[moved.path] = source
        else:
            unmatched.append(source)
    for source in unmatched:
        if source.origin.path in entries and source.origin.path not in result.owned:
            result.owned[source.origin.path] = source
        elif source.origin.digest:
            result.missing.append(source)


def _standing(result: Ownership, entry: Entry) -> tuple[bool, bool]:
    source = result.owned.get(entry.path)
    return bool(source and source.origin.digest == entry.digest), source is not None


def _replace(result: Ownership, winner: Entry, losers: list[Entry], why: str) -> None:
    for loser in losers:
        result.duplicates[loser.path] = f"{why} {winner.path}."
        source = result.owned.pop(loser.path, None)
        if source and winner.path not in result.owned:
            result.owned[winner.path] = source
        elif source and source.origin.digest:
            result.redundant.append((source, winner.path))


def _keep_newest(result: Ownership, clips: list[Entry], versions: Versions) -> None:
    """Of each text that was clipped from one address. File times do not survive a copy of the vault, so the ledger
    remembers which clips lost."""
    lost = {each.path: source.origin.earlier for each in clips if (source := result.owned.get(each.path))}
    losers = {old for earlier in lost.values() for old in earlier}

    def age(entry: Entry) -> tuple[object, ...]:
        is_new = not _standing(result, entry)[0]
        return entry.created[:19], entry.digest not in losers, is_new, entry.modified, entry.path

    def replaces(newer: Entry, older: Entry) -> bool:
        kinship = versions.kinship(newer, older)
        return kinship == "version" or (kinship == "other" and older.digest in lost.get(newer.path, ()))

    left = sorted(clips, key=age)
    while left:
        newest = left.pop()
        if older := [entry for entry in left if replaces(newest, entry)]:
            left = [entry for entry in left if entry not in older]
            result.earlier[newest.path] = tuple(sorted(entry.digest for entry in older))
            _replace(result, newest, older, "An older clip of the same address as")
