"""A chat completion, put together from a stream of events or from one JSON object."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import msgspec
from msgspec import Struct

_MAX_CHARACTERS = 1_000_000  # against a server that ignores the token limit
_LOOP_WINDOW, _SHORTEST_LOOP, _LOOP_PROBE = 8000, 1200, 300  # characters


class _Part(Struct):
    type: str = "text"
    text: str = ""


class _Message(Struct):
    content: str | list[_Part] | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    refusal: str | None = None


class _Choice(Struct):
    delta: _Message | None = None
    message: _Message | None = None
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Event(Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None


@dataclass
class Completion:
    content: str = ""
    reasoning: str = ""
    finish_reason: str = ""
    prompt_tokens: int = 0  # as the server counted; 0 if it did not say
    completion_tokens: int = 0

    @property
    def size(self) -> int:
        return len(self.content) + len(self.reasoning)

    @property
    def runs_away(self) -> bool:
        return self.size > _MAX_CHARACTERS

    @property
    def loops(self) -> bool:
        """Whether it keeps writing one passage. A small model may do so for an hour, up to its token limit."""
        text = self.content[-_LOOP_WINDOW:]
        period = len(text) - _LOOP_PROBE - text.rfind(text[-_LOOP_PROBE:], 0, -1)
        length = max(_SHORTEST_LOOP, 4 * period)
        return length <= len(text) and text[-length:-period] == text[period - length :]

    def add(self, raw_event: object) -> None:
        """Raises ValueError for something that is no part of a completion."""
        event = msgspec.convert(raw_event, _Event, strict=False)
        if event.usage:
            self.prompt_tokens = event.usage.prompt_tokens or self.prompt_tokens
            self.completion_tokens = event.usage.completion_tokens or self.completion_tokens
        for choice in (event.choices or [])[:1]:
            message = choice.delta or choice.message or _Message()
            parts = message.content if isinstance(message.content, list) else [_Part(text=message.content or "")]
            self.content += "".join(part.text for part in parts if part.type == "text")
            self.reasoning += message.reasoning_content or message.reasoning or ""
            if message.refusal:
                self.finish_reason = "content_filter"
            self.finish_reason = self.finish_reason or choice.finish_reason or ""
            if choice.message and not choice.delta:
                self.finish_reason = self.finish_reason or "stop"


def events(chunks: Iterable[bytes]) -> Iterator[object]:
    """The JSON values in a response, streamed or not. Raises ValueError if it holds something else."""
    plain = bytearray()
    for line in _lines(chunks):
        if not line.startswith(b"data:"):
            if not line.startswith((b":", b"event:", b"id:", b"retry:")):
                plain += line
        elif (data := line[len(b"data:") :].strip()) == b"[DONE]":
            yield {"choices": [{"finish_reason": "stop"}]}
            return
        elif data:
            yield json.loads(data.decode(errors="replace"))
    if plain.strip():
        yield json.loads(plain.decode(errors="replace"))


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    # Not the HTTP library's lines: it also breaks at U+2028, which JSON strings may hold.
    rest = b""
    for chunk in chunks:
        *whole, rest = (rest + chunk).split(b"\n")
        yield from whole
    yield rest
