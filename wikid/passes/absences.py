"""Many files going at once is more often a sync, a drive or a slip than a wish, so wikid asks first."""

import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from wikid.actions.vanished import AbsentPage
from wikid.knowledge.store import Source, Store

_CONFIRMED = "absences confirmed"
# Of missing files. A few are tidying, even in a small wiki. Many, or half of all, look like a failed sync.
_FEW, _MANY = 3, 20
_PAGE_GRACE_SECONDS = 15


@dataclass
class Absences:
    sources: list[Source] = field(default_factory=list)  # whose files are missing
    pages: list[AbsentPage] = field(default_factory=list)
    in_question: dict[str, str] = field(default_factory=dict)  # paths by id, once wikid asks about them

    def pages_may_return_until(self, grace_seconds: float) -> float | None:
        """A sync may deliver half of a rename first. All other work waits meanwhile, so the wait is short."""
        until = max((page.since for page in self.pages), default=0) + min(grace_seconds, _PAGE_GRACE_SECONDS)
        return until if until > time.time() else None

    def unconfirmed_crowd(self, store: Store) -> dict[str, str]:
        """Paths by id. Empty unless they are too many to act on unasked."""
        confirmed = store.db.get(_CONFIRMED, set[str], set())
        if confirmed and not (self.sources or self.pages):
            store.db.put(_CONFIRMED, [])
        sources = {each.id: each.origin.path for each in self.sources if each.id not in confirmed}
        pages = [each for each in self.pages if each.ledger.id not in confirmed]
        if not (sources or pages):
            return {}
        lost = {*sources, *(each.source_id for each in pages if each.source_id)}
        standing = {each.id for each in store.sources() if each.origin.digest}
        subjects = sum(not each.source_id for each in pages)
        if _is_many(len(lost), len(lost | standing)) or _is_many(subjects, subjects + len(store.paths("subject"))):
            return {each.ledger.id: each.path for each in pages} | sources
        return {}


def _is_many(count: int, total: int) -> bool:
    return count >= _MANY or (count > _FEW and 2 * count >= total)


def confirm(store: Store, ids: Iterable[str]) -> None:
    store.db.put(_CONFIRMED, sorted(store.db.get(_CONFIRMED, set[str], set()).union(ids)))


def question(paths: Collection[str]) -> str:
    return (
        f"{len(paths)} files went at once, such as {min(paths)}, so nothing was withdrawn. Put them back or, if you"
        " meant it, tick the box in wiki/status.md or run `wikid resume`."
    )
