"""The clock: rescans, the schedules of lint and briefings, and the time at which the last pass asked to run again."""

from datetime import UTC, datetime

from apscheduler.executors.debug import DebugExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger
from apscheduler.triggers.date import DateTrigger
from apscheduler.triggers.interval import IntervalTrigger

from wikid.config import Scheduled, Settings
from wikid.daemon.messages import Cue, Post

_TICK_SECONDS = 2


class _Every(IntervalTrigger):  # type: ignore[misc]
    def get_next_fire_time(self, previous: datetime | None, now: datetime) -> datetime:
        # From now, or after a week's suspend the scheduler would first list every missed tick.
        return now + self.interval  # type: ignore[no-any-return]


class _CronTrigger(BaseTrigger):  # type: ignore[misc]
    def __init__(self, table: Scheduled) -> None:
        self._table = table

    def get_next_fire_time(self, previous: datetime | None, now: datetime) -> datetime:
        local = now.astimezone().replace(tzinfo=None)
        first, second = (self._table.next_run(local).replace(fold=fold).timestamp() for fold in (0, 1))
        # In the hour that repeats when the clocks go back, the first reading of a time may be past already. In the
        # hour that is skipped when they go forward, the second reading is an hour early, and is never used.
        return datetime.fromtimestamp(first if first > now.timestamp() else max(first, second), UTC)


class Timers:
    def __init__(self, post: Post) -> None:
        self._post = post
        self._scheduler = BackgroundScheduler(
            timezone=UTC,
            executors={"default": DebugExecutor()},  # jobs only post a message, so they need no thread pool
            job_defaults={"misfire_grace_time": None, "coalesce": True},
        )
        self._scheduler.start()
        # The scheduler's sleep stands still during suspend. The tick wakes it to see what is overdue.
        self._set("tick", _Every(seconds=_TICK_SECONDS, timezone=UTC), Cue.TICK)

    def follow(self, settings: Settings) -> None:
        self._set("rescan", _Every(seconds=settings.watch.rescan_seconds, timezone=UTC))
        self._set("lint", _CronTrigger(settings.lint))
        self._set("briefing", _CronTrigger(settings.briefing))

    def wake_at(self, when: float | None) -> None:
        if when is not None:
            self._set("again", DateTrigger(datetime.fromtimestamp(when, UTC), timezone=UTC))

    def stop(self) -> None:
        self._scheduler.shutdown(wait=False)

    def _set(self, name: str, trigger: BaseTrigger, cue: Cue = Cue.DUE) -> None:
        self._scheduler.add_job(lambda: self._post(cue), trigger, id=name, replace_existing=True)
