"""A source is known by a digest of its text, which a better reader changes. It stays the same source all the same.

Its new digest is paired with the one that ledgers and decisions have, so none of those is rewritten. The pairs are
kept in the state folder and in the ledger of the status note.
"""

import time
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from wikid.claims import CompiledSource, Origin
from wikid.knowledge.store import Source
from wikid.pages import earlier_answers, withdrawal
from wikid.pages.context import PageContext
from wikid.pages.guest.cited import CitedSources
from wikid.pages.housekeeping import own_path
from wikid.pages.ledger import Ledger, from_json, id_rows, row
from wikid.sources.cache import Entry, SourceCache, SourceListing
from wikid.sources.readers import formats
from wikid.text.addresses import address
from wikid.vault import layout

_KEY = "doubts"
_WAITING = ("adopted", "backlog")
_SHORT = 8  # characters of a digest in a decision
_RENAMED_SHARE = 0.5  # of its sketch, that a file under another name must have


class _Doubts(Struct, frozen=True):
    """Short digests that earlier readers gave, and that no file has been found to have since."""

    edition: int = 0
    digests: frozenset[str] = frozenset()
    since: float = 0  # a file that is older may have been read by those readers


class _Trace(NamedTuple):
    """What the vault remembers of one version of a file."""

    path: str
    digest: str  # whole or short
    sketch: tuple[str, ...] = ()


class _Proposal(Struct):
    draft: CompiledSource


class _Filed(Struct):
    content: earlier_answers.EarlierContent


def listing(context: PageContext, source_cache: SourceCache, sources: list[Source] | None = None) -> SourceListing:
    """The source files, each with the digest that the vault knows it by. The caller has refreshed the notes.

    A caller that has just listed the store's `sources` gives them.
    """
    db, status = context.store.db, _status(context)
    source_cache.identify(_pairs_in(status))
    found = source_cache.refresh()
    matching = _Matching(context, source_cache, found, context.store.sources() if sources is None else sources)
    doubts = before = db.get(_KEY, _Doubts, _Doubts())
    if doubts.edition != formats.EDITION:
        digests = status.ids("doubt") if are_of_these_readers(context) else matching.known
        doubts = _Doubts(formats.EDITION, frozenset(digests), time.time())
    pairs, doubts = matching.run(doubts)
    with db.transaction():
        source_cache.identify(pairs)
        if doubts != before:
            db.put(_KEY, doubts)
    return source_cache.refresh() if pairs else found


def are_of_these_readers(context: PageContext) -> bool:
    """Whether the status note says that these readers have seen the vault."""
    return _status(context).tagged("readers") == [str(formats.EDITION)]


def paired(context: PageContext) -> set[str]:
    """The digests of the sources that now read differently."""
    return set(_pairs_in(_status(context)).values())


def _status(context: PageContext) -> Ledger:
    return context.ledger(own_path(context.catalog, "status")) or Ledger(kind="note")


def _pairs_in(status: Ledger) -> dict[str, str]:
    return {new: old for new, _, old in (each.partition(" ") for each in status.tagged("same"))}


def rows(context: PageContext) -> list[str]:
    """For the ledger of the status note."""
    db = context.store.db
    doubts, pairs = db.get(_KEY, _Doubts, _Doubts()), SourceCache(context.config, db).identities
    same = (row("same", f"{new} {old}") for new, old in sorted(pairs.items()))
    return [row("readers", str(doubts.edition)), *id_rows("doubt", doubts.digests), *same]


class _Matching:
    """Where an edit cannot be told from a new reading, it is taken for a new reading, which costs nothing unasked."""

    def __init__(
        self, context: PageContext, source_cache: SourceCache, found: SourceListing, sources: list[Source]
    ) -> None:
        self._context = context
        self._source_cache = source_cache
        self._listing = found
        self._origins = [each.origin for each in sources if each.origin.digest]
        self._taken = {entry.digest[:_SHORT] for entry in found.entries.values()}
        self._pairs: dict[str, str] = {}
        self._doubts = _Doubts()

    def run(self, doubts: _Doubts) -> tuple[dict[str, str], _Doubts]:
        """The new pairs, and the doubts that are left."""
        self._doubts = doubts
        for entry in self._strangers(doubtful=False):
            is_read_otherwise = entry.former not in ("", entry.digest) and not entry.is_edited
            if is_read_otherwise and entry.digest[:_SHORT] not in self.known:
                self._pair(entry, entry.former)
        self._match_by_content()
        self._match_read_late()
        if not doubts.digests <= self._taken:
            self._match_by_name()
            self._match_older_clips()
            self._match_waiting()
        left = doubts.digests - self._taken
        if left and self._listing.is_complete:
            left &= {trace.digest[:_SHORT] for trace in self._traces}
        return self._pairs, _Doubts(doubts.edition, left, doubts.since)

    @cached_property
    def _traces(self) -> list[_Trace]:
        """Of two for one path, the first is the likelier to be the file as it is."""
        context = self._context
        notes = filter(None, map(context.ledger, context.catalog.paths(layout.REVIEW)))
        proposed = [each.draft.origin for ledger in notes if (each := from_json(ledger.content, _Proposal))]
        withdrawn = [each.origin for each in withdrawal.load_all(context) if each.origin]
        return [
            *map(_trace_of, proposed + self._origins),
            *(
                _Trace(each.about[0], digest, each.detail.sketch)
                for each in context.store.decided("forget", "held")
                if each.about
                for digest in each.detail.digests
            ),
            *map(_trace_of, withdrawn),
            *self._quoted_by_answers(),
        ]

    def _quoted_by_answers(self) -> Iterator[_Trace]:
        for ledger in filter(None, map(self._context.ledger, self._context.store.paths("answer"))):
            if filed := from_json(ledger.content, _Filed):
                sources = earlier_answers.upgraded(filed.content).sources
                yield from (_Trace(path, digest) for digest, path in sources.items() if path)

    @cached_property
    def known(self) -> set[str]:
        """Every short digest in the vault."""
        digests = [trace.digest for trace in self._traces]
        digests += (digest for origin in self._origins for digest in origin.earlier)
        digests += (digest for each in self._context.store.decisions for digest in each.detail.digests)
        return {digest[:_SHORT] for digest in digests if digest}

    def _strangers(self, *, doubtful: bool = True) -> list[Entry]:
        """Files with no pair. `doubtful` ones are new to the vault, and nothing shows that they were edited."""
        entries = self._listing.entries.values()
        unpaired = [each for each in entries if each.digest and not each.read_as and each.digest not in self._pairs]
        if not doubtful:
            return unpaired
        return [each for each in unpaired if not each.former and each.digest[:_SHORT] not in self.known]

    def _is_open(self, digest: str) -> bool:
        return digest[:_SHORT] in self._doubts.digests and digest[:_SHORT] not in self._taken

    def _was_here(self, entry: Entry) -> bool:
        return entry.changed_at <= self._doubts.since

    def _may_read_otherwise(self, entry: Entry) -> bool:
        return entry.digest not in self._pairs and not self._source_cache.is_verbatim(entry)

    def _pair(self, entry: Entry, digest: str) -> None:
        self._pairs.setdefault(entry.digest, digest + entry.digest[len(digest) :])
        self._taken.add(digest[:_SHORT])

    def _match_by_content(self) -> None:
        """Another version of a library, or of tesseract, reads the very same file differently."""
        lost = {each.file: each for each in self._origins if each.file and each.digest[:_SHORT] not in self._taken}
        for entry in self._strangers(doubtful=False) if lost else ():
            if entry.file in lost and not entry.is_edited and entry.digest[:_SHORT] not in self.known:
                self._pair(entry, lost[entry.file].digest)

    def _match_read_late(self) -> None:
        """A source that was left to wait before it had been read is in the decision by its file's fingerprint."""
        waiting = {digest for each in self._context.store.decided(*_WAITING) for digest in each.detail.digests}
        for entry in self._strangers(doubtful=False) if waiting else ():
            if entry.file[:_SHORT] in waiting and entry.digest[:_SHORT] not in self.known:
                self._pair(entry, entry.file[:_SHORT])

    def _match_by_name(self) -> None:
        strangers, share_of = {entry.path: entry for entry in self._strangers()}, self._source_cache.share_of
        for trace in self._traces if strangers else ():
            entry = strangers.get(trace.path)
            is_possible = entry and self._is_open(trace.digest) and self._may_read_otherwise(entry)
            if entry and is_possible and (self._was_here(entry) or share_of(trace.sketch, entry)):
                self._pair(entry, trace.digest)
        # Reading every source that only waits would cost each pass too much.
        is_eager = self._context.config.settings.compile == "eager"
        early = list(filter(self._was_here, strangers.values())) if is_eager else []
        for trace in self._traces if early else ():
            if trace.sketch and self._is_open(trace.digest) and trace.path not in self._listing.entries:
                alike = (entry for entry in early if share_of(trace.sketch, entry) >= _RENAMED_SHARE)
                if renamed := next(filter(self._may_read_otherwise, alike), None):
                    self._pair(renamed, trace.digest)

    def _early_strangers(self) -> list[Entry]:
        """The oldest first, since the newest are the likeliest to be new clips."""
        compiled = {origin.path for origin in self._origins}
        early = (each for each in self._strangers() if self._was_here(each) and each.path not in compiled)
        return sorted(filter(self._may_read_otherwise, early), key=lambda each: (each.modified, each.path))

    def _match_older_clips(self) -> None:
        for origin in self._origins:
            if lost := list(filter(self._is_open, origin.earlier)):
                clips = (each for each in self._early_strangers() if address(each.url) == address(origin.url))
                for entry, digest in zip(clips, lost, strict=False):
                    self._pair(entry, digest)

    def _match_waiting(self) -> None:
        """A decision has only the digests of the sources that wait. Which file gets which of them is all one."""
        named = {trace.digest[:_SHORT] for trace in self._traces}  # such as those that were compiled since
        for verb in _WAITING:
            digests = (digest for each in self._context.store.decided(verb) for digest in each.detail.digests)
            if lost := [digest for digest in digests if self._is_open(digest) and digest not in named]:
                entries = list({each.digest: each for each in self._early_strangers()}.values())
                if verb == "adopted" and entries:
                    entries.sort(key=CitedSources(self._context).has, reverse=True)
                for entry, digest in zip(entries, lost, strict=False):
                    self._pair(entry, digest)


def _trace_of(origin: Origin) -> _Trace:
    return _Trace(origin.path, origin.digest, origin.sketch)
