"""Questions on which the server failed, when it is not yet known whether the server or their text is to blame."""

from collections.abc import Callable

from wikid.errors import OutageError, ReplyError
from wikid.llm.calls import Calls

_KEY = "suspect questions"
_KEPT = 200
_TRIES = 3
_TRIES_WHILE_BUSY = 15  # with the pause's back-off, about a quarter of an hour


class BreakdownError(OutageError):
    """The server was reached, and failed. One text may do that to it, through a firewall's rule or a crash."""

    def __init__(
        self, cause: str, remedy: str, retry_after: float | None = None, *, symptom: str, is_busy: bool = False
    ) -> None:
        super().__init__(cause, remedy, retry_after)
        self.symptom = symptom
        self.is_busy = is_busy  # it looks like load, which passes


class Suspects:
    """Kept on disk, since a text that crashes the server is tried again only in a later pass."""

    def __init__(self, calls: Calls, host: str) -> None:
        self._calls = calls
        self._host = host

    def __contains__(self, question: str) -> bool:
        return question in self._calls.recall(_KEY, {})

    def add_failure(self, question: str, breakdown: BreakdownError) -> None:
        """Returns if the question may be tried again at once, and raises if it must wait or has failed for good."""
        failures = self._update(lambda counts: _with_one_more(counts, question))[question]
        if failures >= (_TRIES_WHILE_BUSY if breakdown.is_busy else _TRIES):
            raise ReplyError(
                f"{self._host} keeps failing on this text ({breakdown.symptom}), though it answers other calls",
                "See the server's log and any firewall before it. For a slow model, raise `timeout_seconds`."
                if breakdown.is_busy
                else "See the server's log and any firewall before it, or use another model.",
            ) from None
        if breakdown.is_busy:
            raise breakdown

    def clear(self, question: str) -> None:
        if question in self:
            self._update(lambda counts: {key: n for key, n in counts.items() if key != question})

    def _update(self, change: Callable[[dict[str, int]], dict[str, int]]) -> dict[str, int]:
        return self._calls.update(_KEY, dict[str, int](), change)


def _with_one_more(counts: dict[str, int], question: str) -> dict[str, int]:
    counts[question] = counts.pop(question, 0) + 1
    return dict(list(counts.items())[-_KEPT:])
