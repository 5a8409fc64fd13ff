"""A note in `ask/` as questions and answers. The note itself says what has been answered."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from wikid.digests import digest
from wikid.pages import formatting, pieces
from wikid.text import header
from wikid.text.words import frozen_tokens, tokens
from wikid.vault import links, markup
from wikid.vault.catalog import legible

_ANSWER = re.compile(
    r"^<!-- wikid:answer (?P<asked>\w+) (?P<written>\w+) -->(?P<text>(?:(?!^<!-- wikid:answer ).)*?)"
    r"^<!-- wikid:answer-end -->",
    re.MULTILINE | re.DOTALL,
)
_BOX = re.compile(r"^[ \t>]*[-*+] \[(.)\](?: +(.*?))?[ \t\r]*$", re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?-->|%%.*?%%", re.DOTALL)
_ASKS = re.compile(r"[?？؟][\s*_\"'”’»)）!]*$")
_SYNTAX = re.compile(r"^[ \t]*(?:#{1,6}|>+|[-*+]) +|\*\*", re.MULTILINE)
_CITATION = re.compile(r" ?\((?:\[\[[^\]]*\]\](?:; )?)+\)")
_EARLIER = 1500  # characters of the conversation that a follow-up is asked with


class Turn(NamedTuple):
    """A question that is complete and has no answer yet."""

    question: str
    earlier: str
    is_ticked: bool
    asked: str  # a digest of its words
    start: int  # the span that its answer takes: empty, or an untouched answer to an earlier wording
    end: int


def open_turn(text: str, name: str) -> Turn | None:
    """The first one. `name` is the note's, which is the question if the note holds no other."""
    position = len(text) - len(header.split(text).body)
    earlier = ""
    for answer in (*_ANSWER.finditer(text), None):
        end = answer.start() if answer else len(text)
        typed = _COMMENT.sub("", links.labels_only(legible(text[position:end])))
        ticks = {box[1] != " " for box in _BOX.finditer(typed)}
        paragraphs = list(_paragraphs(typed)) or ([] if earlier else [name])
        asked = digest(*frozen_tokens(" ".join(paragraphs)), length=8)
        is_complete = True in ticks or (not ticks and bool(paragraphs) and _ASKS.search(paragraphs[-1]))
        if paragraphs and is_complete and not (answer and answer["asked"] == asked):
            is_untouched = answer is not None and _is_untouched(answer)
            context = "\n".join([earlier, *paragraphs[:-1]]).strip()[-_EARLIER:]
            return Turn(
                paragraphs[-1], context, True in ticks, asked, end, answer.end() if answer and is_untouched else end
            )
        if answer:
            earlier += "\n".join(["", *paragraphs, _gist(answer["text"])])
            position = answer.end()
    return None


def answered(text: str, turn: Turn, markdown: str) -> str:
    before, after = text[: turn.start], text[turn.end :]
    block = f"<!-- wikid:answer {turn.asked} {_fingerprint(markdown)} -->\n\n{markdown}\n\n<!-- wikid:answer-end -->"
    if before:
        block = "\n" * max(0, 2 - before[len(before.rstrip("\r\n")) :].count("\n")) + block
    if turn.start == turn.end:
        block += "\n\n"
    return before + (block.replace("\n", "\r\n") if "\r\n" in text else block) + after


def with_answers_replaced(text: str, is_unwanted: Callable[[str], bool], markdown: str) -> str:
    """But for those that a person changed. The questions stay answered."""
    for answer in reversed(list(_ANSWER.finditer(text))):
        if _is_untouched(answer) and is_unwanted(answer["text"]):
            text = answered(text, Turn("", "", False, answer["asked"], *answer.span()), markdown)
    return text


def _paragraphs(typed: str) -> Iterator[str]:
    """A box's label is part of the question only if it is more than a word or two, such as `Ask now`."""

    def label(box: re.Match[str]) -> str:
        return box[2] if box[2] and (len(tokens(box[2])) > 3 or _ASKS.search(box[2])) else ""

    for paragraph in re.split(r"\n\s*\n", _SYNTAX.sub("", _BOX.sub(label, typed))):
        if any(map(str.isalnum, paragraph)):
            yield " ".join(paragraph.split())


def _gist(markdown: str) -> str:
    """An answer's first sentences, without citations."""
    lines = (line for line in _CITATION.sub("", markdown).split("\n###")[0].splitlines() if not line.startswith("> [!"))
    return markup.plain(links.labels_only(legible(" ".join(" ".join(lines).split()))))[:300]


def _is_untouched(answer: re.Match[str]) -> bool:
    restyled = pieces.join(list(map(formatting.restyled, pieces.split(answer["text"].replace("\r", "")))))
    return answer["written"] in (_fingerprint(answer["text"]), _fingerprint(restyled))


def _fingerprint(markdown: str) -> str:
    return pieces.Shape(markdown.replace("\r", "").strip()).text
