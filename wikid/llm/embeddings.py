"""Vectors for texts, from the configured embeddings endpoint."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from wikid.config import VaultConfig
from wikid.errors import ConfigError, ReplyError
from wikid.llm.meter import Meter
from wikid.llm.server import Server
from wikid.text.words import count_tokens

_BATCH = 64


class _Vector(Struct):
    embedding: list[float]
    index: int = 0


class _Usage(Struct):
    prompt_tokens: int | None = None


class _Vectors(Struct):
    data: list[_Vector]
    usage: _Usage | None = None


class Embedder:
    def __init__(self, config: VaultConfig) -> None:
        if config.settings.embeddings is None:
            raise ConfigError("No embeddings are configured", f"Add an [embeddings] table to {config.config_file}.")
        self._server = Server(config, config.settings.embeddings)
        self._meter = Meter(config)

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """A vector a text, in order. Raises as `Model.ask` does, and counts against the same budget."""
        batches = (list(texts[start : start + _BATCH]) for start in range(0, len(texts), _BATCH))
        return [vector for batch in batches for vector in self._embed_batch(batch)]

    def _embed_batch(self, texts: list[str]) -> list[list[float]]:
        self._meter.check_budget()
        try:
            reply = msgspec.convert(self._server.embed(texts), _Vectors)
        except msgspec.ValidationError:
            reply = _Vectors([])
        self._meter.add((reply.usage and reply.usage.prompt_tokens) or sum(map(count_tokens, texts)), 0)
        vectors = [entry.embedding for entry in sorted(reply.data, key=lambda entry: entry.index)]
        if len(vectors) != len(texts) or len(set(map(len, vectors))) != 1 or not vectors[0]:
            raise ReplyError(
                f"{self._server.host} did not send one vector for each text",
                "Check that `name` under [embeddings] is an embedding model.",
            )
        return vectors

    def close(self) -> None:
        self._server.close()
        self._meter.close()
