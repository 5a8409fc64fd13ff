"""Tokens spent, and the daily budget."""

from datetime import date, datetime, time, timedelta

from msgspec import Struct

from wikid.config import VaultConfig
from wikid.errors import OutageError
from wikid.llm.calls import Calls

_SUM = "SELECT total(calls), total(prompt_tokens), total(completion_tokens) FROM spend WHERE day GLOB ?"
_ADD = """INSERT INTO spend VALUES (?, 1, ?, ?) ON CONFLICT (day) DO UPDATE SET calls = calls + 1,
    prompt_tokens = prompt_tokens + excluded.prompt_tokens,
    completion_tokens = completion_tokens + excluded.completion_tokens"""


class Usage(Struct, frozen=True):
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


class Meter:
    def __init__(self, config: VaultConfig, calls: Calls | None = None) -> None:
        self._budget = config.settings.budget.daily_tokens
        self._calls = calls or Calls(config)

    def total(self) -> Usage:
        return self._spent("*")

    def today(self) -> Usage:
        return self._spent(date.today().isoformat())

    def _spent(self, days: str) -> Usage:
        return Usage(*map(int, self._calls.use(lambda db: db.run(_SUM, days).fetchall())[0]))

    def add(self, prompt_tokens: int, completion_tokens: int) -> None:
        self._calls.use(lambda db: db.run(_ADD, date.today().isoformat(), prompt_tokens, completion_tokens))

    def check_budget(self) -> None:
        """Raises OutageError once today's budget is spent. Calls already under way may pass it."""
        if self._budget and self.today().tokens >= self._budget:
            midnight = datetime.combine(date.today() + timedelta(days=1), time.min)
            raise OutageError(
                f"The daily budget of {self._budget:,} tokens is spent",
                "Work resumes at midnight, or when you raise `daily_tokens` under [budget].",
                retry_after=midnight.timestamp() - datetime.now().timestamp(),
            )

    def close(self) -> None:
        self._calls.close()
