"""How many tokens the server really takes, which may be fewer than the settings say."""

import logging

from wikid.config import ModelSettings
from wikid.errors import OutageError
from wikid.llm.calls import Calls
from wikid.llm.refusals import OverflowedError
from wikid.llm.server import Server
from wikid.text.words import count_tokens, has_cjk

_log = logging.getLogger(__name__)
_SMALLEST = 2048
_MIN_REPLY_TOKENS = 256
_SLACK = 4  # a trimmed prompt is counted within a few tokens of the window


class Window:
    def __init__(self, settings: ModelSettings, model: str, server: Server, calls: Calls) -> None:
        self._setting = settings.context_tokens
        self._model = model
        self._server = server
        self._calls = calls
        # Changing the setting forgets what was learnt.
        self._key = f"window {settings.base_url} {model} {settings.context_tokens}"
        self._looks = 0
        self._stated = 0

    @property
    def tokens(self) -> int:
        return min(self._calls.recall(self._key, self._setting), self._setting)

    def room_after(self, prompt: str) -> int:
        """Tokens left for the reply. Raises OverflowedError if they are too few."""
        window, estimate = self.tokens, count_tokens(prompt)
        # The estimate errs high, so a prompt that seems only just too long is left for the server to judge.
        if estimate * 0.85 + _MIN_REPLY_TOKENS > window:
            raise OverflowedError(window)
        return max(_MIN_REPLY_TOKENS, window - estimate)

    def look(self, *, answered: bool) -> None:
        """Ask the server before the first call, and again after it: Ollama only knows once the model is loaded."""
        if not self._stated and self._looks <= answered:
            if stated := self._server.window(self._model):
                self.learn(stated)
                self._stated = stated
            self._looks = answered + 1

    def learn(self, tokens: int) -> None:
        if tokens < _SMALLEST - _SLACK:
            raise OutageError(
                f"{self._model} is running with a context window of {tokens:,} tokens, too few to work with",
                "Give it 8,192 or more: OLLAMA_CONTEXT_LENGTH for Ollama, --ctx-size for llama.cpp.",
            )
        if min(tokens, self._setting) != self.tokens:
            _log.info("%s has a context window of %d tokens.", self._model, tokens)
            self._calls.remember(self._key, tokens)

    def trimmed_to(self, sent: str, counted: int) -> int:
        """The window, if the server's count shows that it dropped part of the prompt without saying so; else 0."""
        if abs(counted - (known := self._stated or self.tokens)) <= _SLACK:
            return known
        # A low count alone proves little: tokenizers differ, and some servers leave cached tokens out.
        nearest = round(counted / 512) * 512
        fewest = count_tokens(" ".join(sent.split())) * (0.45 if has_cjk(sent) else 0.7)
        return nearest if abs(counted - nearest) <= _SLACK and counted < fewest else 0
