"""What is due for a note that holds only an address. The note stays as it is, and the page is saved as a new source."""

import time
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from wikid.claims import SourceState
from wikid.digests import digest
from wikid.pages.context import PageContext
from wikid.passes.attempts import SourceAttempts
from wikid.sources.cache import Entry
from wikid.text.addresses import address, address_digest

_TRIES = 8  # over two days, since a laptop may be offline that long


class Standing(NamedTuple):
    state: SourceState  # `queued` if it is to be fetched now
    detail: str
    next_try: float = 0


class Links:
    def __init__(self, context: PageContext, entries: Iterable[Entry]) -> None:
        self._context = context
        self._entries = entries
        self._settings = context.config.settings

    @cached_property
    def _attempts(self) -> SourceAttempts:
        return SourceAttempts(self._context.store.db)

    @cached_property
    def _saved(self) -> dict[object, str]:
        return {address(entry.url): entry.path for entry in self._entries if entry.url and not entry.problem}

    @cached_property
    def _fetched(self) -> dict[object, object]:
        """Where each address led."""
        decided = self._context.store.decided("fetched")
        return {address(each.about[0]): address(each.about[-1]) for each in decided if each.about}

    @cached_property
    def _purged(self) -> set[str]:
        return {each for decision in self._context.store.decided("fetched") for each in decision.detail.digests}

    def standing(self, note: Entry) -> Standing:
        asked = address(note.link)
        if path := self._saved.get(self._fetched.get(asked, asked)):
            return Standing("duplicate", f"Its page is saved as {path}.")
        if asked in self._fetched or address_digest(note.link) in self._purged:
            return Standing("duplicate", "It was fetched before. To do so again, remove its line in wiki/decisions.md.")
        if not self._settings.fetch_links or self._context.standby.why_read_only:
            return Standing("held", note.detail)
        attempt = self._attempts.get(note.path, self._version(note))
        if attempt.attempts >= _TRIES:
            return Standing("failed", f"{attempt.error} `wikid retry` tries again.")
        if attempt.next_try > time.time():
            return Standing("failed", f"{attempt.error} wikid will try again.", attempt.next_try)
        return Standing("queued", "It is being fetched.")

    def fail(self, note: Entry, cause: str, *, may_pass: bool) -> None:
        self._attempts.fail(note.path, self._version(note), cause, tries=1 if may_pass else _TRIES)

    def _version(self, note: Entry) -> str:
        return digest(note.link, self._settings.fetch_private)
