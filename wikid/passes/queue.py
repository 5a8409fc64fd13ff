"""Compare the source folders with what is compiled, and say what is due. Nothing here writes to the vault."""

import time
from dataclasses import dataclass, field

from wikid.actions.review import Proposal
from wikid.claims import EXTRACTIVE, Decision, SourceState, SourceStatus, naming_digest
from wikid.ingest.job import Job
from wikid.knowledge.store import Source
from wikid.pages.context import PageContext
from wikid.pages.ledger import from_json
from wikid.passes import ownership
from wikid.passes.attempts import Attempt, SourceAttempts
from wikid.sources.cache import Entry, SourceCache
from wikid.text import header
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
    compiled: dict[str, Source] = field(default_factory=dict)
    proposals: dict[str, tuple[str, Proposal]] = field(default_factory=dict)  # by the source's path, with the note's
    settles_at: float | None = None
    wake_at: float | None = None

    def in_state(self, *states: SourceState) -> list[Entry]:
        return [entry for path, entry in self.entries.items() if self.statuses[path].state in states]

    @property
    def obsolete_proposals(self) -> list[str]:
        """The notes of those whose source is gone, forgotten or compiled."""
        waiting = {entry.path for entry in self.in_state("review", "queued", "failed")}
        return [note for path, (note, _) in self.proposals.items() if path not in waiting]

    def wake(self, at: float) -> None:
        self.wake_at = min(at, self.wake_at or at)


def make_plan(context: PageContext, source_cache: SourceCache) -> Plan:
    """The caller has refreshed the notes."""
    return _Planner(context, source_cache).plan


def covers(decision: Decision, path: str, digest: str) -> bool:
    """A forgotten file stays so through an edit or a rename. A held one waits only until it changes."""
    digests = decision.detail.digests
    is_named = bool(decision.about) and decision.about[0] in (path, path.removesuffix(".md"))
    return digest[:8] in digests or (is_named and (decision.verb == "forget" or not digests))


class _Planner:
    def __init__(self, context: PageContext, source_cache: SourceCache) -> None:
        self._context = context
        self._settings = context.config.settings
        self._attempts = SourceAttempts(context.store.db)
        listing = source_cache.refresh()
        self._now = time.time()
        store = context.store
        self.plan = plan = Plan(listing.entries, proposals=self._proposals())
        self._refusals = store.decided("forget", "held")
        self._waiting = {each: d.verb for d in store.decided("backlog", "adopted") for each in d.detail.digests}
        sources = store.sources()
        known = {source.origin.digest for source in sources}
        usable = [entry for entry in listing.entries.values() if self._is_usable(entry, known)]
        forgotten = [source for source in sources if source.origin.digest and self._refusal(source) == "forget"]
        plan.gone += forgotten
        owners = ownership.assign(usable, [source for source in sources if source not in forgotten], listing)
        for entry in usable:
            if entry.path in owners.duplicates:
                self._set(entry.path, "duplicate", owners.duplicates[entry.path])
            else:
                self._consider(entry, owners.owned.get(entry.path), owners.earlier.get(entry.path, ()))
        plan.gone += [source for source, _ in owners.redundant if not plan.settles_at]
        for source in owners.missing:
            self._consider_missing(source)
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

    def _refusal(self, what: Source | Entry) -> str:
        path, digest = (what.origin.path, what.origin.digest) if isinstance(what, Source) else (what.path, what.digest)
        return min((decision.verb for decision in self._refusals if covers(decision, path, digest)), default="")

    def _is_settling(self, entry: Entry) -> bool:
        settles_at = entry.changed_at + self._settings.watch.settle_seconds
        if settles_at <= self._now:
            return False
        self.plan.settles_at = min(settles_at, self.plan.settles_at or settles_at)
        self.plan.wake(settles_at)
        self._set(entry.path, "queued", "Waiting for the file to settle.")
        return True

    def _is_usable(self, entry: Entry, compiled: set[str]) -> bool:
        self._attempts.found(entry.path)
        refusal = self._refusal(entry)
        if refusal == "forget":
            self._set(entry.path, "held", "You had it forgotten. Remove its line in wiki/decisions.md to reverse that.")
        elif refusal:
            self._set(entry.path, "held", "You undid or rejected it. It waits until it changes, or for `wikid retry`.")
        elif entry.problem == "unreadable":
            self._set(entry.path, "held", entry.detail)
            self.plan.wake(self._now + _UNREADABLE_RETRY_SECONDS)
        elif not entry.problem or (entry.digest and (entry.digest in compiled or self._attempt(entry).wanted)):
            return True
        elif not self._is_settling(entry):
            self._set(entry.path, "held" if entry.problem == "held" else "failed", entry.detail)
        return False

    def _attempt(self, entry: Entry) -> Attempt:
        return self._attempts.get(entry.path, entry.digest)

    def _consider(self, entry: Entry, source: Source | None, earlier: tuple[str, ...]) -> None:
        attempt, settings = self._attempt(entry), self._settings
        origin = source.origin if source and source.origin.digest else None
        note, proposal = self.plan.proposals.get(entry.path, ("", None))
        asked = attempt.focus or (proposal.asked_focus if proposal else "")
        page = self._context.catalog.note(source.page) if source else None
        focus = markup.property_text(
            asked or (header.string(page.properties.get("focus")) if page else "") or entry.focus
        )
        is_eager = settings.compile == "eager"
        is_extractive = origin is not None and origin.compiler == EXTRACTIVE
        # A model's work is never redone without one.
        is_refocused = origin and focus != origin.focus and (settings.model or is_extractive)
        is_upgraded = is_extractive and settings.model and is_eager
        afresh = bool(attempt.afresh or is_refocused or is_upgraded or (proposal and proposal.afresh))
        if source and origin and origin.digest == entry.digest:
            self.plan.compiled[entry.path] = source
            if (origin.path, origin.naming) != (entry.path, naming_digest(entry.title, entry.url)):
                self.plan.moved.append((source, entry))
            if not afresh:
                self._set(entry.path, "compiled", "" if entry.problem else entry.detail)
                return
        waiting = self._waiting.get(entry.digest[:8], "" if is_eager else "lazy")
        if settings.why_read_only:
            self._set(entry.path, "indexed", "Searchable. The vault is read-only here.")
        elif waiting and not (origin or attempt.wanted or proposal):
            reason = "Pages that were here before wikid cite it already. " if waiting == "adopted" else ""
            self._set(entry.path, "indexed", f"Searchable. {reason}`wikid compile` compiles it.")
        elif not self._is_settling(entry):
            self._queue(Job(entry, source, focus, asked, afresh, earlier, note), attempt, proposal)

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

    def _consider_missing(self, source: Source) -> None:
        path = source.origin.path
        if not self._context.config.is_source(path) or self._refusal(source):
            return  # its folder was taken out of the settings, or its withdrawal was undone
        key = f"missing {source.id}" if path in self.plan.entries else path
        due = self._attempts.missing_since(key) + self._settings.watch.delete_grace_seconds
        if due <= time.time():
            self.plan.gone.append(source)
        else:
            self.plan.wake(due)
