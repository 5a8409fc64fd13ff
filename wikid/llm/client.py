"""Ask the configured model for a typed reply, or for text. No finished call is paid for twice."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar, get_args
from weakref import WeakValueDictionary

import msgspec
from msgspec import Struct

from wikid.config import Task, VaultConfig
from wikid.digests import digest
from wikid.errors import ConfigError, ReplyError
from wikid.llm.calls import Calls
from wikid.llm.command import Command
from wikid.llm.dialect import Dialect
from wikid.llm.exchange import CutOffError, Exchange, Transport
from wikid.llm.limits import Learnt
from wikid.llm.meter import Meter
from wikid.llm.question import Question
from wikid.llm.replies import answer_in, parse
from wikid.llm.server import Server
from wikid.llm.shapes import outline, strict_schema
from wikid.llm.suspects import Suspects
from wikid.text.words import count_tokens

_Reply = TypeVar("_Reply", bound=Struct)
_T = TypeVar("_T")
_CUT_OFF = "cut off at "
# A shorter prompt's cut-off is not remembered: it cannot be split further, so its source could never be retried.
_SPLITTABLE_TOKENS = 400


class Model:
    """Safe to share between threads. Nothing is imported or requested until a call is needed."""

    def __init__(self, config: VaultConfig) -> None:
        if config.settings.model is None:
            raise ConfigError("No model is configured", f"Add a [model] table to {config.config_file}.")
        self._settings = settings = config.settings.model
        self._transport: Transport = Command(config, settings) if settings.command else Server(config, settings)
        self._calls = Calls(config)
        self._suspects = Suspects(self._calls, self._transport.host)
        meter, names = Meter(config, self._calls), {settings.name_for(task) for task in get_args(Task)}
        self._exchanges = {name: Exchange(settings, name, self._transport, self._calls, meter) for name in names}
        self._slots = threading.Semaphore(settings.concurrency)
        self._lock = threading.Lock()
        self._under_way: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()

    @property
    def context_tokens(self) -> int:
        """The setting, or less if the server is known to have less."""
        return min(exchange.limits.context_tokens for exchange in self._exchanges.values())

    @property
    def reply_tokens(self) -> int:
        """The longest text that it may write, reasoning apart. The prompt must share `context_tokens` with it."""
        return min(exchange.limits.reply_tokens for exchange in self._exchanges.values())

    def findings(self, task: Task) -> tuple[Dialect, Learnt]:
        """What the calls so far have shown of the task's model."""
        exchange = self._exchange(task)
        return exchange.dialect, exchange.limits.learnt

    def ask(
        self, task: Task, system: str, prompt: str, reply_type: type[_Reply], *, reuse: bool = True, purpose: str = ""
    ) -> _Reply:
        """With `reuse=False` the model is asked even if this question was answered, or cut off, before.

        A `purpose` names a further question to the model that does this task.

        Raises TooLongError if a smaller prompt may do, ReplyError for any other bad reply, and OutageError if no
        call can succeed for now.
        """
        schema = strict_schema(msgspec.inspect.type_info(reply_type))
        system = f"{system}\n\nReply with one JSON object of this shape, and nothing else:\n{outline(schema)}"
        question = Question(purpose or task, system, prompt, schema)
        return self._answer(self._exchange(task), question, partial(parse, reply_type=reply_type), reuse)

    def write(self, task: Task, system: str, prompt: str, read: Callable[[str], _T], *, purpose: str = "") -> _T:
        """For a reply in free text. `read` raises ReplyError for one that is of no use, which is then not kept."""
        question = Question(purpose or task, system, prompt)
        return self._answer(self._exchange(task), question, lambda reply: read(answer_in(reply)), True)

    def look(self, system: str, prompt: str, picture: str, read: Callable[[str], _T]) -> _T:
        """As `write`, about a picture, which is a data: URL."""
        question = Question("extract", system, prompt, picture=picture)
        return self._answer(self._exchange("extract"), question, lambda reply: read(answer_in(reply)), True)

    def proven(self, task: Task, test: str, run: Callable[[], bool]) -> bool:
        """Whether the task's model passes a test. It is run once for each model, and the result is remembered."""
        key = f"passed {test} {self._settings.address} {self._settings.name_for(task)}"
        with self._alone(key):
            if not (result := self._calls.recall(key, "")):
                self._calls.remember(key, result := "yes" if run() else "no")
        return result == "yes"

    def close(self) -> None:
        self._transport.close()
        self._calls.close()

    def _exchange(self, task: Task) -> Exchange:
        return self._exchanges[self._settings.name_for(task)]

    def _answer(self, exchange: Exchange, question: Question, read: Callable[[str], _T], reuse: bool) -> _T:
        key = digest(self._settings.address, exchange.model, question, length=32)
        with self._alone(key):
            known = (self._calls.reply(key) if reuse else None) or ""
            if known.startswith(_CUT_OFF):
                if known.startswith(mark := self._cut_off_mark(exchange)):
                    raise exchange.cut_off(question, known.removeprefix(mark))
            elif known:
                with suppress(ReplyError):  # a damaged row: ask again
                    return read(known)
            with self._slots:
                try:
                    ask = partial(exchange.negotiate, question, read)
                    text, reply = self._suspects.insist(key, ask, partial(exchange.is_working, question))
                except CutOffError as cut_off:
                    if count_tokens(question.prompt) >= _SPLITTABLE_TOKENS:
                        self._keep(key, self._cut_off_mark(exchange) + cut_off.text)
                    raise
                self._keep(key, text)
            return reply

    def _keep(self, key: str, text: str) -> None:
        self._calls.keep_reply(key, text.encode(errors="ignore").decode())

    @contextmanager
    def _alone(self, key: str) -> Iterator[None]:
        """A second thread with the same question waits for the first one's reply."""
        with self._lock:
            turn = self._under_way.setdefault(key, threading.Lock())
        with turn:
            yield

    def _cut_off_mark(self, exchange: Exchange) -> str:
        """With other limits, or less reasoning, the reply may fit."""
        limits = exchange.limits
        return f"{_CUT_OFF}{limits.context_tokens} {limits.reply_tokens} {exchange.reasoning_settings}\n"
