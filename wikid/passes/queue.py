"""Compare the source folders with what is compiled, and say what is due. Nothing here writes to the vault."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import PurePosixPath

from wikid.actions.review import Proposal
from wikid.actions.vanished import absent_pages
from wikid.claims import EXTRACTIVE, Origin, SourceState, SourceStatus, naming_digest
from wikid.ingest.job import Job
from wikid.knowledge.store import Source
from wikid.pages import identities, withdrawal
from wikid.pages.context import PageContext
from wikid.pages.ledger import from_json
from wikid.pages.withdrawal import Withdrawal
from wikid.passes import first_look, ownership
from wikid.passes.absences import Absences
from wikid.passes.attempts import Attempt, SourceAttempts
from wikid.passes.links import Links
from wikid.passes.refusals import Refusals
from wikid.passes.versions import Versions
from wikid.sources.cache import Entry, SourceCache
from wikid.sources.media import medium
from wikid.text.addresses import address
from wikid.vault import layout, markup
from wikid.walk import within

_UNREADABLE_RETRY_SECONDS = 60


@dataclass
class Plan:
    entries: dict[str, Entry]
    statuses: dict[str, SourceStatus] = field(default_factory=dict)
    jobs: list[Job] = field(default_factory=list)
    in_review: list[Job] = field(default_factory=list)
    moved: list[tuple[Source, Entry]] = field(default_factory=list)
    gone: list[Source] = field(default_factory=list)
    returned: list[str] = field(default_factory=list)  # ids of withdrawn sources whose files are back
    absences: Absences = field(default_factory=Absences)
    mistakable: list[Entry] = field(default_factory=list)  # held only for having the name of a forgotten source
    compiled: dict[str, Source] = field(default_factory=dict)
    to_fetch: list[Entry] = field(default_factory=list)  # notes that hold only an address
    reread: list[Entry] = field(default_factory=list)  # compiled from an earlier reading, and waiting for a tick
    proposals: dict[str, tuple[str, Proposal]] = field(default_factory=dict)  # by the source's path, with the note's
    settles_at: float | None = None
    wake_at: float | None = None

    def in_state(self, *states: SourceState) -> list[Entry]:
        return [entry for path, entry in self.entries.items() if self.statuses[path].state in states]

    @property
    def unread(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.problem == "unread"]

    @property
    def obsolete_proposals(self) -> list[str]:
        """The notes of those whose source is gone, forgotten or compiled."""
        waiting = {entry.path for entry in self.in_state("review", "queued", "failed")}
        return [note for path, (note, _) in self.proposals.items() if path not in waiting]

    def wake(self, at: float) -> None:
        self.wake_at = min(at, self.wake_at or at)

    def wait_to_settle(self, until: float) -> None:
        self.settles_at = min(until, self.settles_at or until)
        self.wake(until)


def make_plan(context: PageContext, source_cache: SourceCache) -> Plan:
    """The caller has refreshed the notes."""
    return _Planner(context, source_cache).plan


def _may_be_renamed(origin: Origin, unread: Entry) -> bool:
    if origin.file:
        return origin.file == unread.file
    return PurePosixPath(origin.path).suffix == PurePosixPath(unread.path).suffix


class _Planner:
    def __init__(self, context: PageContext, source_cache: SourceCache) -> None:
        self._context = context
        self._settings = context.config.settings
        self._attempts = SourceAttempts(context.store.db)
        store = context.store
        sources = store.sources()
        listing = identities.listing(context, source_cache, sources)
        self._now = time.time()
        self.plan = plan = Plan(listing.entries, proposals=self._proposals())
        self._versions = Versions(source_cache, store.db)
        self._tenure = context.standby.tenure
        self._why_read_only = context.standby.why_read_only
        plan.absences.pages = absent_pages(context)
        self._refusals = Refusals(store, self._versions)
        self._links = Links(context, listing.entries.values())
        self._waiting = first_look.left_waiting(context)
        self._foci = store.foci()
        known = {source.origin.digest for source in sources}
        usable = [entry for entry in listing.entries.values() if self._is_usable(entry, known)]
        forgotten = [
            source for source in sources if source.origin.digest and self._refusals.verb_for(source.origin) == "forget"
        ]
        plan.gone += forgotten
        others = [source for source in sources if source not in forgotten]
        owners = ownership.assign(usable, others, listing, self._versions)
        for entry in usable:
            if entry.path in owners.duplicates:
                self._set(entry.path, "duplicate", owners.duplicates[entry.path])
            else:
                self._place(entry, owners.owned.get(entry.path), owners.earlier.get(entry.path, ()))
        plan.returned += sorted({entry.digest for entry in usable}.intersection(withdrawal.source_ids(context)))
        plan.returned += [source_id for source_id in self._partly_restored() if source_id not in plan.returned]
        # The last to leave returns first, and so each finds the pages as it left them.
        plan.returned.sort(key=lambda source_id: -withdrawal.load(context, source_id).order)
        plan.gone += [source for source, _ in owners.redundant if not plan.settles_at]
        self._consider_absences(owners.missing)
        for path, why in listing.unseen.items():
            is_absent_default = path in context.config.source_folders and not any(
                within(s.origin.path, path) for s in sources
            )
            if why != "excluded" and not is_absent_default:
                self._set(path, "held", f"It cannot be read ({why}). Its claims stay, and wikid keeps trying.")
        plan.statuses = dict(sorted(plan.statuses.items()))

    def _proposals(self) -> dict[str, tuple[str, Proposal]]:
        found = {}
        for path in self._context.catalog.paths(layout.REVIEW):
            if (ledger := self._context.ledger(path)) and (proposal := from_json(ledger.content, Proposal)):
                found[proposal.draft.origin.path] = (path, proposal)
        return found

    def _set(self, path: str, state: SourceState, detail: str) -> None:
        self.plan.statuses[path] = SourceStatus(path, state, detail)

    def _is_settling(self, entry: Entry) -> bool:
        settles_at = entry.changed_at + self._settings.watch.settle_seconds
        if settles_at <= self._now:
            return False
        self.plan.wait_to_settle(settles_at)
        self._set(entry.path, "queued", "Waiting for the file to settle.")
        return True

    def _is_usable(self, entry: Entry, compiled: set[str]) -> bool:
        self._attempts.found(entry.path)
        if entry.problem == "unread":
            self._set(entry.path, "queued", entry.detail)
        elif refusal := self._refusals.of(entry):
            self._set(entry.path, "held", refusal.why)
            if refusal.is_only_by_name:
                self.plan.mistakable.append(entry)
        elif entry.problem == "unreadable":
            self._set(entry.path, "held", entry.detail)
            self.plan.wake(self._now + _UNREADABLE_RETRY_SECONDS)
        elif not entry.problem or (entry.digest and (entry.digest in compiled or self._attempt(entry).wanted)):
            return True
        elif not self._is_settling(entry):
            self._set_trouble(entry)
        return False

    def _set_trouble(self, entry: Entry) -> None:
        if not entry.link:
            self._set(entry.path, "held" if entry.problem == "held" else "failed", entry.detail)
            return
        state, detail, next_try = self._links.standing(entry)
        self._set(entry.path, state, detail)
        if state == "queued":
            self.plan.to_fetch.append(entry)
        if next_try:
            self.plan.wake(next_try)

    def _attempt(self, entry: Entry) -> Attempt:
        return self._attempts.get(entry.path, entry.digest)

    @cached_property
    def _withdrawals(self) -> list[Withdrawal]:
        return withdrawal.load_all(self._context)

    def _partly_restored(self) -> Iterator[str]:
        """One of the source's notes is back, which is all that can return where its file is not synced."""
        for each in self._withdrawals if self._tenure.lacking else ():
            removed = (note.id for note in each.notes.values() if note.removed and each.is_own(note))
            origin = self._withdrawn.get(each.source_id)
            if origin and any(map(self._context.store.page_with_id, removed)) and not self._refusals.verb_for(origin):
                yield each.source_id

    @cached_property
    def _withdrawn(self) -> dict[str, Origin]:
        """By id, those that can be brought back."""
        kept = ((each.source_id, each.origin) for each in self._withdrawals if not each.is_of_passages)
        return {name: origin for name, origin in kept if origin and not self._context.store.is_standing(name)}

    def _place(self, entry: Entry, source: Source | None, earlier: tuple[str, ...]) -> None:
        """A file with no claims in the wiki may be a source that was withdrawn."""
        if source and source.origin.digest:
            self._consider(entry, source, earlier)
        elif returned := self._as_withdrawn(entry):
            self._set(entry.path, "indexed" if self._why_read_only else "queued", "It is back, and costs no call.")
            self.plan.returned.append(returned)
        else:
            self._consider(entry, None if source and source.id in self._withdrawn else source, earlier)

    def _as_withdrawn(self, entry: Entry) -> str | None:
        candidates = {name: origin for name, origin in self._withdrawn.items() if name not in self.plan.returned}
        same = (name for name, origin in candidates.items() if origin.digest == entry.digest)
        edited = (name for name, origin in candidates.items() if self._may_be_an_edit(entry, origin))
        return next((name for name in chain(same, edited) if not self._refusals.verb_for(candidates[name])), None)

    def _may_be_an_edit(self, entry: Entry, origin: Origin) -> bool:
        """Only where `ownership` would then give it the file, or it would come and go for ever."""
        if origin.path == entry.path:
            return self._versions.share_of(origin.sketch, entry) > 0
        # Reading every source that only waits would cost each pass too much.
        is_due = self._settings.compile == "eager" and entry.digest[:8] not in self._waiting
        return (
            is_due and address(origin.url) == address(entry.url) and self._versions.is_version_of(origin.sketch, entry)
        )

    def _consider(self, entry: Entry, source: Source | None, earlier: tuple[str, ...]) -> None:
        attempt, settings = self._attempt(entry), self._settings
        origin = source.origin if source and source.origin.digest else None
        note, proposal = self.plan.proposals.get(entry.path, ("", None))
        asked = attempt.focus or (proposal.asked_focus if proposal else "")
        focus = asked or (self._foci.get(source.page) if source else "") or entry.focus
        focus = focus and markup.property_text(focus)
        is_eager = settings.compile == "eager"
        is_extractive = origin is not None and origin.compiler == EXTRACTIVE
        # A model's work is never redone without one.
        is_refocused = origin and focus != origin.focus and (settings.model or is_extractive)
        is_upgraded = is_extractive and settings.model and is_eager
        afresh = bool(attempt.afresh or is_refocused or is_upgraded or (proposal and proposal.afresh))
        if source and origin and origin.digest == entry.digest:
            self.plan.compiled[entry.path] = source
            naming, marks = naming_digest(entry.title, entry.url), medium.with_places(entry.media, origin.readings)
            if (origin.path, origin.naming, origin.readings) != (entry.path, naming, marks):
                self.plan.moved.append((source, entry))
            if not afresh and not self._follows_a_new_reading(entry, origin, proposal):
                return
        waiting = self._waiting.get(entry.digest[:8], "" if is_eager else "lazy")
        if self._why_read_only:
            self._set(entry.path, "indexed", "Searchable. The vault is read-only here.")
        elif waiting and not (origin or attempt.wanted or proposal):
            reason = "Your pages cite it already. " if waiting == "adopted" else ""
            self._set(entry.path, "indexed", f"Searchable. {reason}`wikid compile` compiles it.")
        elif not self._is_settling(entry):
            self._queue(Job(entry, source, focus, asked, afresh, earlier, note), attempt, proposal)

    def _follows_a_new_reading(self, entry: Entry, origin: Origin, proposal: Proposal | None) -> bool:
        """Of a compiled source: only if that is free, or was asked for. Otherwise this gives it its status."""
        self._set(entry.path, "compiled", "" if entry.problem else entry.detail)
        if entry.problem or self._why_read_only:
            return False
        if medium.has_news(entry.media, origin.readings, is_wanted=self._attempt(entry).wanted):
            return True
        if origin.read_as == entry.read_as:
            if medium.has_news(entry.media, origin.readings, is_wanted=True):
                self._set(entry.path, "compiled", "A model can read more of it. `wikid compile` updates its claims.")
                self.plan.reread.append(entry)
            return False
        if self._settings.model is None:
            return origin.compiler == EXTRACTIVE
        if self._attempt(entry).reread or (proposal and proposal.draft.origin.read_as == entry.read_as):
            return True
        self._set(entry.path, "compiled", "wikid now reads it differently. `wikid compile` updates its claims.")
        self.plan.reread.append(entry)
        return False

    def _queue(self, job: Job, attempt: Attempt, proposal: Proposal | None) -> None:
        path = job.entry.path
        is_proposed = proposal and (proposal.draft.origin.digest, proposal.draft.origin.focus) == (
            job.entry.digest,
            job.focus,
        )
        if is_proposed and self._settings.mode == "review":
            self._set(path, "review", f"Approve or reject it in {job.proposal}.")
            self.plan.in_review.append(job)
        elif attempt.attempts >= self._settings.budget.max_attempts:
            self._set(path, "failed", f"{attempt.error} Tried {attempt.attempts} times; `wikid retry` tries again.")
        elif attempt.next_try > self._now:
            self._set(path, "failed", f"{attempt.error} wikid will try again.")
            self.plan.wake(attempt.next_try)
        else:
            self._set(path, "queued", "")
            self.plan.jobs.append(job)

    def _consider_absences(self, missing: list[Source]) -> None:
        plan, config, lacking = self.plan, self._context.config, self._tenure.lacking
        if arrived := lacking.intersection(source.id for source in plan.compiled.values()):
            self._tenure.note_arrived(arrived)
        overdue, unread = [], plan.unread if missing else []
        for source in missing:
            path = source.origin.path
            # Its folder was taken out of the settings, its withdrawal was undone, or it never reached this machine.
            if not config.is_source(path) or self._refusals.verb_for(source.origin) or source.id in lacking:
                continue
            if any(_may_be_renamed(source.origin, entry) for entry in unread):
                continue
            plan.absences.sources.append(source)
            key = f"missing {source.id}" if path in plan.entries else path
            due = self._attempts.missing_since(key) + self._settings.watch.delete_grace_seconds
            if due <= time.time():
                overdue.append(source)
            else:
                plan.wake(due)
        crowd = {} if self._why_read_only else plan.absences.unconfirmed_crowd(self._context.store)
        if not crowd:
            plan.gone += overdue
        elif overdue or plan.absences.pages:
            plan.absences.in_question = crowd
