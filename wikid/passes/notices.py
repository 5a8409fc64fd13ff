"""What happened during a pass, gathered so that 200 clips make one notification."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from wikid.claims import Notice
from wikid.digests import digest
from wikid.ingest.compiler import Compared, Outcome
from wikid.pages.context import PageContext
from wikid.passes.queue import Plan
from wikid.text.labels import Labels
from wikid.text.words import shorten

_NAMED = 3
_TITLE_ROOM, _PAGE_ROOM = 150, 30  # characters: for all titles, and for each page's name


@dataclass
class PassNotices:
    compiled: list[Outcome] = field(default_factory=list)
    proposed: list[Outcome] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)
    returned: list[str] = field(default_factory=list)
    earlier_disputes: list[tuple[str, str]] = field(default_factory=list)  # of sources from before this pass

    def add_compared(self, sources: list[Compared]) -> None:
        outcomes = {outcome.path: outcome for outcome in self.compiled}
        for each in sources:
            if outcome := outcomes.get(each.path):
                outcome.disputes.extend(each.disputes)
                outcome.created.extend(each.created)
                for pages in (outcome.created, outcome.updated):
                    pages[:] = [page for page in pages if page not in each.removed]
            else:
                self.earlier_disputes.extend(each.disputes)

    def take_work_done(self, context: PageContext) -> list[Notice]:
        """To tell before the pass ends."""
        found = self._work_done(context)
        self.compiled, self.proposed, self.earlier_disputes = [], [], []
        return found

    def _work_done(self, context: PageContext) -> list[Notice]:
        labels = context.labels
        found = []
        if self.compiled:
            done = "notice_compiled" if any(outcome.is_new for outcome in self.compiled) else "notice_recompiled"
            found.append(Notice(labels(done, n=len(self.compiled)), _gains(labels, self.compiled)))
        if disputes := [pair for outcome in self.compiled for pair in outcome.disputes] + self.earlier_disputes:
            more = f" (+{len(disputes) - 1})" if disputes[1:] else ""
            body = " ↔ ".join(f"“{shorten(side, 100)}”" for side in disputes[0]) + more
            found.append(Notice(labels("page_disagree"), body, problem=True))
        if self.proposed:
            found.append(
                Notice(labels("notice_review", n=len(self.proposed)), _titles([o.title for o in self.proposed]))
            )
        return found

    def notices(self, context: PageContext, plan: Plan, *, quiet_about_trouble: bool) -> list[Notice]:
        labels, found = context.labels, self._work_done(context)
        if self.withdrawn:
            body = f"{_titles(self.withdrawn)} — {labels('notice_reversible')}"
            found.append(Notice(labels("notice_withdrawn", n=len(self.withdrawn)), body))
        if self.returned:
            found.append(Notice(labels("notice_returned", n=len(self.returned)), _titles(self.returned)))
        if _are_newly_reread(context, plan) and not quiet_about_trouble:
            found.append(Notice(labels("notice_reread", n=len(plan.reread)), labels("notice_reread_body")))
        trouble = _new_trouble(context, plan)
        if trouble and not quiet_about_trouble:
            found.append(Notice(labels("notice_trouble", n=len(trouble)), shorten(trouble[0], 240), problem=True))
        return found


def on_a_halt(context: PageContext, topic: str, message: str) -> list[Notice]:
    """Told once for each time that it begins. An empty `topic` says that there is none now."""
    db = context.store.db
    if topic == db.get("halt told", str, ""):
        return []
    db.put("halt told", topic)
    return [Notice(context.labels("status_waiting"), message, problem=True)] if topic else []


def _gains(labels: Labels, outcomes: list[Outcome]) -> str:
    """The sources, and the pages that are worth opening now."""
    created = dict.fromkeys(path for outcome in outcomes for path in outcome.created)
    updated = dict.fromkeys(path for outcome in outcomes for path in outcome.updated if path not in created)
    parts = [_titles([outcome.title for outcome in outcomes])]
    for label, paths in (("notice_created", created), ("notice_updated", updated)):
        if names := [PurePosixPath(path).stem for path in paths]:
            parts.append(labels(label, n=len(names), names=_listed(names, ", ", _PAGE_ROOM)))
    return " — ".join(parts)


def _titles(titles: list[str]) -> str:
    return _listed(titles, "; ", _TITLE_ROOM // min(len(titles), _NAMED))


def _listed(names: list[str], joint: str, room: int) -> str:
    more = f" (+{len(names) - _NAMED})" if names[_NAMED:] else ""
    return joint.join(shorten(name, room) for name in names[:_NAMED]) + more


def _are_newly_reread(context: PageContext, plan: Plan) -> bool:
    """Told once, until none is left."""
    was_told = context.store.db.get("reread told", bool, False)
    if was_told != bool(plan.reread):
        context.store.db.put("reread told", not was_told)
    return bool(plan.reread) and not was_told


def _new_trouble(context: PageContext, plan: Plan) -> list[str]:
    """Each version of a file is reported once. Those that the user held back are no news."""
    troubled = [
        *plan.in_state("failed"),
        *(entry for entry in plan.in_state("held") if entry.problem),
        *plan.mistakable,
    ]
    now = {digest(entry.path, entry.digest): entry.path for entry in troubled}
    told = context.store.db.get("trouble told", set[str], set())
    if told != set(now):
        context.store.db.put("trouble told", sorted(now))
    return [f"{path}: {plan.statuses[path].detail}" for key, path in now.items() if key not in told]
