"""Which file each compiled source is now, through renames, copies and newer clips."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from wikid.knowledge.store import Source
from wikid.sources.cache import Entry, SourceListing

_TRACKING = re.compile(r"utm_.*|fbclid|gclid|mc_[ce]id|ref|ref_src|si")


@dataclass
class Ownership:
    owned: dict[str, Source] = field(default_factory=dict)  # by the file's path
    duplicates: dict[str, str] = field(default_factory=dict)  # path: why
    earlier: dict[str, tuple[str, ...]] = field(default_factory=dict)  # path: digests of the clips that it replaces
    redundant: list[tuple[Source, str]] = field(default_factory=list)  # with the path of the file that replaces it
    missing: list[Source] = field(default_factory=list)


def _address(url: str) -> object:
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    query = sorted(pair for pair in parse_qsl(parts.query) if not _TRACKING.fullmatch(pair[0]))
    route = parts.fragment if parts.fragment.startswith(("/", "!")) else ""
    return parts.netloc.lower().removeprefix("www."), parts.path.rstrip("/"), tuple(query), route


def assign(usable: Iterable[Entry], sources: list[Source], listing: SourceListing) -> Ownership:
    entries = {entry.path: entry for entry in usable}
    by_digest = defaultdict(list)
    for entry in sorted(entries.values(), key=lambda entry: (len(entry.path), entry.path)):
        by_digest[entry.digest].append(entry)
    result = Ownership()
    _match(result, entries, by_digest, sources, listing)
    by_address = defaultdict(list)
    for copies in by_digest.values():
        first = max(copies, key=lambda entry: _standing(result, entry))
        _replace(result, first, [entry for entry in copies if entry is not first], "The same text as")
        if first.url:
            by_address[_address(first.url)].append(first)
    for source in list(result.missing):
        heir = next((e for e in by_address.get(_address(source.origin.url), ()) if e.path not in result.owned), None)
        if heir:
            result.owned[heir.path] = source
            result.missing.remove(source)
    for versions in by_address.values():
        if len(versions) > 1:
            _keep_newest(result, versions)
    return result


def _match(
    result: Ownership,
    entries: dict[str, Entry],
    by_digest: dict[str, list[Entry]],
    sources: list[Source],
    listing: SourceListing,
) -> None:
    compiled = {source.origin.digest for source in sources}
    displaced = []
    for source in sorted(sources, key=lambda source: not source.origin.digest):
        entry = entries.get(source.origin.path)
        is_anothers = entry and entry.digest != source.origin.digest and entry.digest in compiled
        if entry and not is_anothers and entry.path not in result.owned:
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


def _keep_newest(result: Ownership, versions: list[Entry]) -> None:
    """File times do not survive a copy of the vault, so the ledger remembers which clips lost."""
    lost = {old for entry in versions if (source := result.owned.get(entry.path)) for old in source.origin.earlier}

    def age(entry: Entry) -> tuple[object, ...]:
        return entry.created[:19], entry.digest not in lost, not _standing(result, entry)[0], entry.modified, entry.path

    *older, newest = sorted(versions, key=age)
    result.earlier[newest.path] = tuple(sorted(entry.digest for entry in older))
    _replace(result, newest, older, "An older clip of the same address as")
