"""A pass: compare the disk with what is known, and work off the difference.

Start-up, `--once`, lost events and crash recovery are all this one path.
"""

import logging
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import closing

from wikid import ask, lint
from wikid.actions import purge, reinstate, retract, review
from wikid.actions.vanished import absent_pages
from wikid.claims import Notice
from wikid.errors import EditConflictError, OutageError, StandbyError, VaultError
from wikid.ingest import earn
from wikid.ingest.compiler import Outcome
from wikid.llm.client import Model
from wikid.llm.meter import Meter
from wikid.pages.context import PageContext
from wikid.passes import backlog, briefings, first_look, first_run, notices, requests, status, timeline, wanted
from wikid.passes.attempts import SourceAttempts
from wikid.passes.model_work import ModelWork
from wikid.passes.notices import PassNotices
from wikid.passes.pause import PauseState
from wikid.passes.queue import Plan, make_plan
from wikid.passes.results import why_paused
from wikid.passes.slow_work import SlowWork
from wikid.vault import layout
from wikid.vault.catalog import Signature

_MAX_CONFLICTS = 5
_CONFLICT_PAUSE_SECONDS = 0.5
_TYPING_SECONDS = 10
_BURST_SECONDS = 3  # a file that settles this soon joins the pass, and its notification
_STATUS_EVERY_SECONDS = 15
_MAX_SETTLE_WAIT_SECONDS = 120
_GIT_POLL_SECONDS = 10
_log = logging.getLogger(__name__)


def check_vault(context: PageContext) -> None:
    """An empty folder where the vault was is a drive that is away, and must not be set up afresh."""
    config = context.config
    is_there = (config.root / layout.WIKI).exists() or (config.root / "wikid.toml").exists()
    if not config.root.is_dir() or (not is_there and context.store.db.get("set up", bool, False)):
        raise VaultError(
            f"The vault at {config.root} is missing or empty",
            "Check the path or reconnect its drive. To start a new wiki there, run `wikid init`.",
        )


class Pass:
    """With `once`, it waits for files to settle and tries the model even during a back-off.

    With `only`, it compiles those sources and no others, even while the queue is paused.
    """

    def __init__(
        self,
        library: ask.Library,
        model: Model | None,
        notify: Callable[[Notice], None],
        *,
        once: bool,
        only: Collection[str] | None = None,
    ) -> None:
        self._library = library
        self._editor, self._source_cache, self._index = library
        self._model = model
        self._notify = notify
        self._once = once
        self._only = only
        self._pause = PauseState(self._editor.store.db, self._editor.config.settings)
        self._model_work = ModelWork(
            library, model, tell=self._tell, before_long_work=self._keep_status_fresh, once=once, only=only
        )
        self._slow_work = SlowWork(self._editor, self._source_cache, only)
        self._source_cache.is_hurried = only is None
        self._wake_at: float | None = None
        self._unmirrored: list[Notice] = []
        self._status_at = time.monotonic()
        self._is_new_state = False
        self._is_newly_waiting = False
        self._has_linted = False
        self._notices_due = PassNotices()
        self.plan: Plan | None = None  # as of the last look
        self.again_at: float | None = None  # when to run again, if anything waits for a time
        self.outcomes: list[Outcome] = []
        self.written: dict[str, Signature | None] = {}  # the files that it wrote and has taken into account since

    def run(self, told: Sequence[Notice] = ()) -> None:
        self._unmirrored += told
        check_vault(self._editor)
        if self._editor.config.settings.why_read_only:
            self._run_read_only()
        else:
            try:
                self._set_up()
                self._work()
            except StandbyError as reason:
                self._stand_by(reason)
        self._editor.store.db.compact()

    def _set_up(self) -> None:
        editor = self._editor
        with editor.writer.turn():
            # Settings that vanish from a vault in use must not come back as the defaults.
            if not (editor.config.root / layout.WIKI).exists() or not editor.store.db.get("set up", bool, False):
                first_run.create_files(editor)
            # With fresh state, what status.md already says is no news.
            self._is_new_state = (
                not editor.store.db.get("set up", bool, False) and (editor.config.root / "wiki/log.md").exists()
            )
            editor.store.db.put("set up", True)

    def _work(self) -> None:
        editor = self._editor
        editor.writer.begin_batch()
        conflicts, waited, is_finished = 0, 0.0, False
        while True:
            try:
                if is_finished:
                    # With `once`, the pass is not over until the background is.
                    if not (self._once and (self._model_work.transcribing.wait() or self._slow_work.wait())):
                        return
                    is_finished, waited = False, 0.0
                are_questions_held = self._answer_questions()
                with editor.writer.turn():
                    plan = self._look()
                    if editor.standby.tenure.is_news and not timeline.is_untouched_since_a_jump(editor):
                        self._publish_status(plan)
                    if (
                        self._slow_work.step(plan)
                        or self._step(plan)
                        or (are_questions_held and not plan.absences.pages)
                    ):
                        continue
                    wait = plan.settles_at - time.time() if plan.settles_at else None
                    is_worth_waiting = wait is not None and (self._once or wait <= _BURST_SECONDS)
                    if not is_worth_waiting or waited > _MAX_SETTLE_WAIT_SECONDS:
                        self._has_linted = False
                        self.again_at = self._finish(plan)
                        is_finished = not self._has_found_a_topic()
                        continue
                time.sleep(pause := max(wait or 0, 0.01))
                waited += pause
            except EditConflictError as error:
                _log.info("%s", error.cause)
                if (conflicts := conflicts + 1) > _MAX_CONFLICTS:
                    self.again_at = time.time() + _TYPING_SECONDS
                    return
                time.sleep(_CONFLICT_PAUSE_SECONDS)

    def _has_found_a_topic(self) -> bool:
        return self._has_linted and self._model_work.may_call(asked=False) and self._model_work.has_syntheses

    def _read(self) -> Plan:
        while True:
            plan = self._read_what_is_ready()
            if not (self._slow_work.step(plan) or (self._once and self._slow_work.wait())):
                return plan

    def _read_what_is_ready(self) -> Plan:
        editor = self._editor
        editor.refresh()
        if editor.standby.why_read_only:
            editor.store.stale.clear_vanished()  # what they mean is for the writer to say
        self.plan = plan = make_plan(editor, self._source_cache)
        purge.withhold_files(editor, plan.entries.values())
        self._index.refresh(plan.entries)
        purge.clear_state(editor, self._index)
        return plan

    def _run_read_only(self) -> None:
        editor, plan = self._editor, self._read()
        self._answer_questions()
        self.again_at = self._wake_at
        if editor.config.outbox and lint.is_due(editor):
            lint.run(editor, list(plan.statuses.values()), report=False)

    def _stand_by(self, reason: StandbyError) -> None:
        self._read()
        self._tell(notices.on_a_halt(self._editor, reason.cause, str(reason)))
        if not self._editor.standby.why_read_only:
            self.again_at = time.time() + _GIT_POLL_SECONDS  # what git does to its own folder gives no event

    def _look(self) -> Plan:
        editor = self._editor
        self.written |= editor.writer.take_written()
        self._is_new_state |= timeline.follow(editor)
        editor.standby.check()
        plan = make_plan(editor, self._source_cache) if absent_pages(editor) else None
        if plan is None or not self._waits_for_pages(plan):
            caught_up = retract.catch_up(editor, self._source_cache)
            self._notices_due.withdrawn += caught_up.forgotten
            self._notices_due.returned += caught_up.returned
            plan = make_plan(editor, self._source_cache)
        purge.withhold_files(editor, plan.entries.values())
        self.plan = plan
        return plan

    def _pages_may_return_until(self, plan: Plan) -> float | None:
        grace = self._editor.config.settings.watch.delete_grace_seconds
        return None if self._once else plan.absences.pages_may_return_until(grace)

    def _waits_for_pages(self, plan: Plan) -> bool:
        return bool(plan.absences.pages and (plan.absences.in_question or self._pages_may_return_until(plan)))

    def _answer_questions(self) -> bool:
        """Outside the lock, and before every source, so that a question never waits for a backlog.

        Says whether they wait for missing pages: an answer is an operation, and would bring the wiki into line.
        """
        editor = self._editor
        if self._only is not None or not any((editor.config.root / layout.ASK).glob("**/*.*")):
            return False
        editor.refresh()
        if not editor.config.settings.why_read_only and absent_pages(editor):
            return True
        if self._model_work.may_call(asked=True):
            try:
                answered, self._wake_at = ask.answer_notes(self._library, self._model)
            except OutageError as error:
                self._model_work.begin_outage(error)
            else:
                self._tell(answered)
                if self._once and self._wake_at and (wait := self._wake_at - time.time()) < _MAX_SETTLE_WAIT_SECONDS:
                    time.sleep(max(wait, 0))
                    answered, self._wake_at = ask.answer_notes(self._library, self._model)
                    self._tell(answered)
        return False

    def _step(self, plan: Plan) -> bool:
        """Do the most urgent thing, and say whether there was one."""
        editor = self._editor
        actions, is_first_run = status.ticked(editor), backlog.is_first_run(editor)
        if actions and (plan.absences.pages or not is_first_run):
            for action in actions:
                requests.act(editor, self._source_cache, plan, action)
            status.clear_ticks(editor, actions)
        elif plan.absences.pages:
            return not self._waits_for_pages(plan)
        elif is_first_run:
            return self._begin(plan, is_ticked=bool(actions))
        elif lint.act_on_ticks(editor, wanted.page_actions(editor), list(plan.statuses.values())):
            self._lint(self._look())
        elif briefings.ask_ticked(editor) or backlog.leave_cited(editor, plan):
            pass
        elif wanted.write_next(editor, plan):
            self._lint(self._look())
        elif plan.moved:
            retract.follow_moves(editor, self._source_cache, plan.moved)
        elif plan.returned:
            self._notices_due.returned += filter(None, [reinstate.bring_back(editor, plan.returned[0])])
        elif plan.gone:
            _log.info("Withdrawing %s", plan.gone[0].origin.path)
            retract.withdraw(editor, plan.gone[0])
            SourceAttempts(editor.store.db).forget_absence(plan.gone[0].origin.path, plan.gone[0].id)
            self._notices_due.withdrawn.append(plan.gone[0].origin.title)
        else:
            may_call = self._model_work.may_call(asked=self._only is not None)
            return (may_call and self._model_work.step(plan, self._notices_due)) or self._brief(plan)
        return True

    def _begin(self, plan: Plan, *, is_ticked: bool) -> bool:
        editor, labels = self._editor, self._editor.labels
        # Which sources were here first is known only once they have all arrived.
        if plan.settles_at and self._only is None and time.monotonic() - self._status_at < _MAX_SETTLE_WAIT_SECONDS:
            return False
        self._is_newly_waiting |= first_look.recall(editor) is None
        if first_run.look_around(editor, plan):
            return True
        if is_ticked or not first_run.waits_for_the_owner(editor, plan):
            self._tell(first_run.begin(editor, plan, frozenset(self._only or ())))
            return True
        self._publish_status(plan)
        if self._is_newly_waiting:
            self._notify(Notice(labels("moving_title"), labels("moving_notice", note=status.note_path(editor))))
            self._is_newly_waiting = False
        return False

    def _brief(self, plan: Plan) -> bool:
        if self._only is not None or not briefings.is_due(self._editor) or plan.settles_at or self._pause.is_paused:
            return False
        briefings.make(self._editor)
        return True

    def _tell(self, news: list[Notice]) -> None:
        for notice in news:
            self._notify(notice)
        self._unmirrored += news

    def _lint(self, plan: Plan) -> None:
        _log.info("Checking the wiki")
        self._has_linted = True
        earn.link_new_pages(self._editor)
        self._tell(
            lint.run(
                self._editor,
                list(plan.statuses.values()),
                model=None if self._pause.reason else self._model,
                unasked=True,
            ).notices
        )

    def _keep_status_fresh(self, plan: Plan) -> None:
        if time.monotonic() - self._status_at > _STATUS_EVERY_SECONDS:
            self._publish_status(plan)

    def _publish_status(self, plan: Plan) -> None:
        with closing(Meter(self._editor.config)) as meter:
            status.publish(self._editor, plan, why_paused(self._editor, plan), meter.total(), self._unmirrored)
        self.written |= self._editor.writer.take_written(status.note_path(self._editor))
        self._unmirrored = []
        self._status_at = time.monotonic()

    def _finish(self, plan: Plan) -> float | None:
        editor = self._editor
        if until := self._pages_may_return_until(plan):
            return until
        asked = plan.absences.in_question
        self._tell(notices.on_a_halt(editor, "absences" if asked else "", why_paused(editor, plan)))
        if plan.absences.pages:
            self._publish_status(plan)
            return None
        if backlog.is_first_run(editor):
            return plan.wake_at
        review.discard(editor, plan.obsolete_proposals)
        gone_at = ask.review_answers(editor, self._source_cache)
        self._tell(self._notices_due.notices(editor, plan, quiet_about_trouble=self._is_new_state))
        self._tell(briefings.take_notices(editor))
        self.outcomes += self._notices_due.compiled + self._notices_due.proposed
        after_a_return, self._notices_due = bool(self._notices_due.returned), PassNotices()
        if plan.absences.sources:
            pass  # links to them are not broken yet
        elif lint.is_due(editor):
            self._lint(plan)
        else:
            lint.tidy(editor, list(plan.statuses.values()), after_a_return=after_a_return)
        if self._unmirrored or self._pause.reason or not timeline.is_untouched_since_a_jump(editor):
            self._publish_status(plan)
        self._index.refresh(plan.entries)
        purge.clear_state(editor, self._index)
        outage = None if self._pause.is_paused else self._pause.outage
        times = (plan.wake_at, self._wake_at, gone_at, outage.until if outage else None)
        return min(filter(None, times), default=None)
