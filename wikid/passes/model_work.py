"""The part of a pass that may call the model: compiling and comparing sources, writing pages, standing questions."""

import logging
import sqlite3
import time
from collections.abc import Callable, Collection

from wikid import ask, lint
from wikid.actions import review
from wikid.claims import Notice
from wikid.errors import OutageError, ReplyError, WikidError
from wikid.ingest.compiler import Compiler
from wikid.ingest.job import Job
from wikid.ingest.look import Looking
from wikid.llm.client import Model
from wikid.passes import requests
from wikid.passes.attempts import SourceAttempts
from wikid.passes.batch import Batch
from wikid.passes.notices import PassNotices
from wikid.passes.pause import PauseState
from wikid.passes.queue import Plan
from wikid.passes.transcribing import Transcribing
from wikid.sources.entries import Entry
from wikid.writing.backlog import DuePages
from wikid.writing.distil import Distiller
from wikid.writing.writer import PageWriter

_MANY_LOOKS = 8  # pictures or pages. The other sources' pages and notices do not wait for more
_SECONDS_A_LOOK = 2  # of compiling with no model. Questions and commands wait for so long
_log = logging.getLogger(__name__)


class ModelWork:
    """`once` and `only` are those of the pass."""

    def __init__(
        self,
        library: ask.Library,
        model: Model | None,
        *,
        tell: Callable[[list[Notice]], None],
        before_long_work: Callable[[Plan], None],
        once: bool,
        only: Collection[str] | None,
    ) -> None:
        self._library = library
        self._editor, self._source_cache, _ = library
        self._model = model
        self._compiler = Compiler(self._editor, self._source_cache, model)
        self._tell = tell
        self._before_long_work = before_long_work
        self._once = once
        self._only = only
        self._pause = PauseState(self._editor.store.db, self._editor.config.settings)
        self._batch = Batch(self._editor.store.db)
        self.transcribing = Transcribing(self._editor)
        self._may_probe = once
        self._may_write = model is not None and (only is None or bool(only))
        self._has_arranged_topics = False
        self._read_ahead: list[Job] = []

    def may_call(self, *, asked: bool) -> bool:
        outage = self._pause.outage
        is_waiting = outage is not None and not self._may_probe and (self._once or outage.until > time.time())
        return not is_waiting and (asked or not self._pause.is_paused)

    def step(self, plan: Plan, due: PassNotices) -> bool:
        """Do the most urgent thing, and say whether there was one."""
        editor = self._editor
        jobs = [job for job in plan.jobs if self._only is None or job.entry.path in self._only]
        recordings = [job.entry for job in jobs if job.entry.unread and job.entry.unread[0].kind == "recording"]
        jobs = [job for job in jobs if job.entry not in recordings]
        # New sources go before the upgrade of old ones, and those that are ready before those with pictures to read.
        jobs.sort(key=lambda job: (_takes_long(job), job.afresh, bool(job.entry.unread)))
        is_batch_complete = all(map(_takes_long, jobs)) and not plan.settles_at
        is_time_to_write = self._batch.is_overdue or is_batch_complete
        try:
            if tick := review.ticked(editor, plan.in_review):
                due.compiled += filter(None, [requests.rule_on(editor, self._compiler, plan, *tick)])
            elif self.transcribing.step(recordings):
                self._before_long_work(plan)
            elif self._distil(has_work=bool(jobs)) or (is_time_to_write and self._finish_batch(plan, due)):
                pass
            elif jobs and jobs[0].entry.unread:
                if is_batch_complete and self._only is None:
                    self._tell(due.take_work_done(editor))
                self._before_long_work(plan)
                self._look_at(jobs[0].entry)
            elif jobs:
                self._before_long_work(plan)
                self._compile_some([job for job in jobs if not job.entry.unread], due)
            elif plan.settles_at or not self._synthesise(plan):
                self._keep_answers_current(plan)
                self._pause.end_outage()
                return False
        except OutageError as error:
            self.begin_outage(error)
        else:
            self._pause.end_outage()
        return True

    def _distil(self, *, has_work: bool) -> bool:
        """The schema goes before whatever it applies to. Says whether it had to be distilled."""
        if self._model is None or not self._may_write:
            return False
        distiller, due = Distiller(self._editor), DuePages(self._editor)
        is_needed = has_work or distiller.is_asked_for or due.waiting or due.syntheses
        return bool(is_needed) and distiller.run_if_due(self._model)

    def _finish_batch(self, plan: Plan, due: PassNotices) -> bool:
        """Compare some of its sources, or write some of its pages. Says whether there were any."""
        if self._model is None or not self._may_write:
            return False
        if uncompared := [source for source in self._editor.store.sources() if source.origin.uncompared]:
            due.add_compared(self._compiler.compare(uncompared))
        elif DuePages(self._editor).waiting:
            self._before_long_work(plan)
            PageWriter(self._editor, self._source_cache, self._model).write_some()
        else:
            self._batch.end()
            return False
        return True

    @property
    def has_syntheses(self) -> bool:
        """Whether any wait that this pass may write."""
        return self._may_write and bool(DuePages(self._editor).syntheses)

    def _synthesise(self, plan: Plan) -> bool:
        """Write a topic page, the overview or a briefing, once all else is done. Says whether there was one."""
        if self._model is None or not self.has_syntheses:
            return False
        if not self._has_arranged_topics:
            lint.arrange_topics(self._editor)
            self._has_arranged_topics = True
        self._before_long_work(plan)
        PageWriter(self._editor, self._source_cache, self._model).write_some()
        return True

    def _keep_answers_current(self, plan: Plan) -> None:
        """Not while a source is on its way in, or is missing and may return."""
        if self._only is None and not (plan.settles_at or plan.absences.sources):
            self._tell(ask.keep_current(self._library, self._model))

    def _look_at(self, entry: Entry) -> None:
        assert self._model is not None
        Looking(self._editor, self._model, entry, self._library.source_cache.document(entry.path)).step()

    def _compile_some(self, jobs: list[Job], due: PassNotices) -> None:
        """With no model, a look at a large vault costs more than a new source does, so several share one."""
        deadline = time.monotonic() + _SECONDS_A_LOOK
        self._compile(jobs, due)
        for done, job in enumerate(jobs[1:], 1):
            if self._model or jobs[done - 1].source or job.source or time.monotonic() > deadline:
                return
            self._compile(jobs[done:], due)

    def _compile(self, jobs: list[Job], due: PassNotices) -> None:
        editor, job = self._editor, jobs[0]
        settings = editor.config.settings
        self._has_arranged_topics = False
        _log.info("Compiling %s%s", job.entry.path, f" ({len(jobs) - 1} more to go)" if jobs[1:] else "")
        try:
            draft = self._compiler.draft(job, self._to_read_ahead(jobs))
            if settings.mode == "review":
                due.proposed.append(review.propose(editor, self._compiler, job, draft))
            else:
                due.compiled.append(self._compiler.commit(job, draft))
                if self._model:
                    self._batch.add_source()
        except ReplyError as error:
            self._fail(job, str(error))
        except (WikidError, sqlite3.Error):
            raise
        except Exception as error:
            _log.exception("A fault in wikid stopped %s", job.entry.path)
            self._fail(job, f"A fault in wikid stopped it ({error!r}). Please report that, with the log.")
        else:
            SourceAttempts(editor.store.db).close(job.entry.path)

    def _to_read_ahead(self, jobs: list[Job]) -> list[Job]:
        """In waves. A source that was read ahead would otherwise wait for a single call for a later one."""
        model = self._editor.config.settings.model
        if model is None or jobs[0] in self._read_ahead:
            return []
        self._read_ahead = jobs[1 : model.concurrency]
        return self._read_ahead

    def _fail(self, job: Job, message: str) -> None:
        _log.warning("%s: %s", job.entry.path, message)
        SourceAttempts(self._editor.store.db).fail(job.entry.path, job.entry.digest, message)

    def begin_outage(self, error: OutageError) -> None:
        self._may_probe = False
        _log.warning("%s", error)
        if self._pause.begin_outage(error):
            self._tell([Notice(self._editor.labels("status_paused"), str(error), problem=True)])


def _takes_long(job: Job) -> bool:
    return sum(len(medium.pages) or 1 for medium in job.entry.unread) > _MANY_LOOKS
