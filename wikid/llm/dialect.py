"""The way of asking that one model on one server accepts."""

import re
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

JsonMode = Literal["json_schema", "json_object", "text"]
_NEXT_MODE: dict[JsonMode, JsonMode] = {"json_schema": "json_object", "json_object": "text"}
# What a request can do without, and how a complaint names it.
_OPTIONAL = {
    "max_tokens": "max_tokens",
    "max_completion_tokens": "max_(completion_)?tokens",
    "temperature": "temperature",
    "stream_options": "stream_options",
    "stream": "stream(ing)?",
    "reasoning_effort": "reasoning.effort",
    "chat_template_kwargs": "chat_template_kwargs",
    "system": "system.? (role|message|prompt)s?|role.*system",
}


class Dialect(Struct, frozen=True):
    mode: JsonMode = "json_schema"
    refused: tuple[str, ...] = ()  # parameters that the server named in a rejection
    reasoning_off: bool = False
    proven: bool = False  # it has given a good reply
    guessed: bool = False  # a stricter mode was left for its bad reply, which may have been chance

    def request(self, task: str, system: str, prompt: str, schema: dict[str, Any] | None, limit: int) -> dict[str, Any]:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
        if "system" in self.refused:
            messages = [{"role": "user", "content": f"{system}\n\n{prompt}"}]
        # Ollama ignores max_completion_tokens, so the older name goes first.
        request: dict[str, Any] = {"max_completion_tokens" if "max_tokens" in self.refused else "max_tokens": limit}
        request["temperature"] = 0.2
        if "stream" not in self.refused:
            request |= {"stream": True, "stream_options": {"include_usage": True}}
        if schema and self.mode == "json_schema":
            request["response_format"] = {
                "type": self.mode,
                self.mode: {"name": task, "strict": True, "schema": schema},
            }
        elif schema and self.mode == "json_object":
            request["response_format"] = {"type": self.mode}
        if self.reasoning_off:
            request["reasoning_effort"] = "none"
            if "chat_template_kwargs" not in self.refused:
                request["extra_body"] = {"chat_template_kwargs": {"enable_thinking": False}}
        return {"messages": messages} | {name: value for name, value in request.items() if name not in self.refused}

    def after_rejection(self, complaint: str) -> "Dialect | None":
        """What to try next, if anything."""
        for name, pattern in _OPTIONAL.items():
            if name not in self.refused and re.search(rf"\b({pattern})\b", complaint, re.IGNORECASE):
                return replace(self, refused=(*self.refused, name))
        if self.proven and not re.search("format|json|schema", complaint, re.IGNORECASE):
            return None
        return self._looser()

    def after_junk(self) -> "Dialect | None":
        looser = None if self.proven else self._looser()
        return looser and replace(looser, guessed=True)

    def _looser(self) -> "Dialect | None":
        return replace(self, mode=_NEXT_MODE[self.mode], proven=False) if self.mode in _NEXT_MODE else None
