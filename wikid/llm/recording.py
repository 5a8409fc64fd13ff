"""Replies that a model gave earlier, played back in its place. `wikid init --example` needs no key for that reason."""

import re
from collections.abc import Callable
from typing import TypeVar

from msgspec import Struct

from wikid.config import VaultConfig
from wikid.digests import digest
from wikid.errors import ReplyError, WikidError
from wikid.llm.client import Model
from wikid.llm.exchange import Exchange
from wikid.llm.question import Question

_T = TypeVar("_T")
_EVIDENCE = r"^(\[\d+\]) (?:\([^)\n]*\) )?(.*)"  # without wikid's note on who says it
_STATEMENT = r"^(\d+\.) (.*?)(?: ! .*)?$"  # without wikid's objection to it
_PAGE = r"^(=== \d+)"
_CLAIMS_OF_A_PAGE = r": (\d[\d–, ]*)$"
_STARTED_PAGE = r"^- (.*?)(?: \(.*\))?: ([\d–, ]*)$"  # its title and claims, without wikid's note on it
_PAIR = r"^(Pair \d+|[AB]: .*)"
# For each kind of question, the lines that its reply points at. The rest of a prompt is instructions.
_MATERIAL = {
    "extract": (_EVIDENCE,),
    "identify": (_PAIR,),
    "relate": (_EVIDENCE, _STARTED_PAGE),
    **dict.fromkeys(("compose", "rival", "edit"), (_EVIDENCE, _PAGE, _CLAIMS_OF_A_PAGE)),
    "check": (_EVIDENCE, _STATEMENT),
}


class RecordingError(WikidError):
    """A recording is not of the questions that are asked now."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause, "Record it anew with benchmarks/record_example.py.")


class Recording(Struct):
    sources: str  # a digest of the files that were compiled
    replies: dict[str, list[str]]  # the lines of each, by `key_of` its question


def key_of(question: Question) -> str:
    """The same for a question whose instructions are reworded, and another if its material or numbering differs."""
    return f"{question.task} {digest(*_material(question) or [question.prompt], length=16)}"


def _material(question: Question) -> list[str]:
    lines = []
    for line in question.prompt.split("\n"):
        matches = (re.search(pattern, line) for pattern in _MATERIAL.get(question.task, ()))
        if match := next(filter(None, matches), None):
            lines.append(" ".join(match.groups()))
    return lines


class RecordedModel(Model):
    """It calls nothing. A question that was not recorded is an error, which no stage takes for a bad reply."""

    def __init__(self, config: VaultConfig, unplayed: dict[str, list[str]]) -> None:
        """Each reply is taken out of `unplayed` as it is given."""
        super().__init__(config)
        self._unplayed = unplayed
        self._replies = dict(unplayed)

    def _answer(self, exchange: Exchange, question: Question, read: Callable[[str], _T], reuse: bool) -> _T:
        key = key_of(question)
        if key not in self._replies:
            raise RecordingError(f"The recording has no reply to this `{question.task}` question")
        self._unplayed.pop(key, None)
        try:
            return read("\n".join(self._replies[key]))
        except ReplyError as error:
            raise RecordingError(f"A recorded `{question.task}` reply cannot be read: {error.cause}") from error
