"""A note in `ask/` as questions and answers. The note itself says what has been answered."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from wikid.digests import digest
from wikid.pages import formatting, pieces
from wikid.pages.answer_text import OWN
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
_CITATION = re.compile(r" ?\((?:\[\[[^\]]*\]\](?:; )?)+\)|\u202f?\[\[[^\]]*\|✎?[⁰¹²³⁴-⁹]+\]\]|\u202f?\u2060[°†]")
_FOOT = re.compile(r"^[-*+] +(?:\*\*✎?\d+\*\* |\[\[.*\]\] — `)", re.MULTILINE)
_OWN_NOTE = re.compile(r"^[-*+] +\*\*✎\d+\*\*(?:.|\n(?![ \t]*(?:[-*+] |\r?$)))*", re.MULTILINE)
_SOURCE = re.compile(r"^[-*+] +\*\*\d+\*\*\s+(\[\[.*?\]\])", re.MULTILINE | re.DOTALL)
_KEEP = "<!-- keep -->"  # after the box that makes a standing question
_KEEP_TICKED = re.compile(rf"^([-*+] +\[)[^ \]](\](?:.|\n(?= ))*{_KEEP})", re.MULTILINE)
_AGAIN = "again"  # in place of the digest of a question
_WORDS_OF_A_NAME = 3  # fewer, as in `Untitled 2`, ask nothing


class Exchange(NamedTuple):
    typed: str  # a person's words, as Markdown
    answer: str = ""


class Turn(NamedTuple):
    """What a person has typed, and that has no answer yet."""

    question: str
    context: str  # the paragraphs above it
    typed: str  # both, as Markdown
    earlier: tuple[Exchange, ...]
    # It ends in a question mark, or has a ticked box, or neither. Or the box under its answer was ticked.
    form: Literal["question", "ticked", "statement", "standing"]
    asked: str  # a digest of its words
    start: int  # the span that its answer takes: empty, or an untouched answer to an earlier wording
    end: int


def open_turns(text: str, name: str) -> Iterator[Turn]:
    """`name` is the note's, which is the question if the note holds no other."""
    position = len(text) - len(header.split(text).body)
    earlier: list[Exchange] = []
    for answer in (*_ANSWER.finditer(text), None):
        end = answer.start() if answer else len(text)
        typed = _COMMENT.sub("", legible(text[position:end]))
        ticks = {box[1] != " " for box in _BOX.finditer(typed)}
        paragraphs = paragraphs_of(typed) or ([name] if not earlier and (ticks or _may_ask(name)) else [])
        asked = digest(*frozen_tokens(" ".join(paragraphs)), length=8)
        is_answered = answer is not None and answer["asked"] == asked
        is_kept = is_answered and answer is not None and _KEEP_TICKED.search(answer["text"]) is not None
        if paragraphs and ticks != {False} and (is_kept or not is_answered):
            is_question = _ASKS.search(paragraphs[-1]) is not None
            # A request may go on to list its notes and its wishes.
            first = len(paragraphs) - 1 if is_question else 0
            yield Turn(
                " ".join(paragraphs[first:]),
                "\n".join(paragraphs[:first]),
                typed,
                tuple(earlier),
                "standing" if is_kept else "ticked" if ticks else "question" if is_question else "statement",
                asked,
                end,
                answer.end() if answer and _is_untouched(answer) else end,
            )
        if answer:
            earlier.append(Exchange(typed if paragraphs_of(typed) else "".join(paragraphs), answer["text"]))
            position = answer.end()


def ends_as_a_question(text: str) -> bool:
    return _ASKS.search(text) is not None


def _may_ask(name: str) -> bool:
    return bool(_ASKS.search(name)) or sum(map(str.isalpha, tokens(name))) >= _WORDS_OF_A_NAME


def keep_box(label: str) -> str:
    return f"- [ ] {label} {_KEEP}"


def answered(text: str, turn: Turn, markdown: str) -> str:
    return _with_answer(text, turn.asked, (turn.start, turn.end), markdown)


def _with_answer(text: str, asked: str, span: tuple[int, int], markdown: str) -> str:
    before, after = text[: span[0]], text[span[1] :]
    written = _fingerprint(_unticked(markdown))
    block = f"<!-- wikid:answer {asked} {written} -->\n\n{markdown}\n\n<!-- wikid:answer-end -->"
    if before:
        block = "\n" * max(0, 2 - before[len(before.rstrip("\r\n")) :].count("\n")) + block
    if span[0] == span[1]:
        block += "\n\n"
    return before + (block.replace("\n", "\r\n") if "\r\n" in text else block) + after


def untouched_answers(text: str) -> dict[tuple[int, int], str]:
    """By its span, what each was asked: those that no person has changed."""
    return {answer.span(): answer["asked"] for answer in _ANSWER.finditer(text) if _is_untouched(answer)}


def reopened(text: str, asked: str) -> str:
    """The answer now seems to be to an earlier wording, so it is replaced, and the turns around it stay apart."""
    for answer in reversed(list(_ANSWER.finditer(text))):
        if answer["asked"] == asked and _is_untouched(answer):
            text = text[: answer.start("asked")] + _AGAIN + text[answer.end("asked") :]
    return text


def with_answers_changed(text: str, change: Callable[[str], str]) -> str:
    """But for those that a person changed. The questions stay answered."""
    for answer in reversed(list(_ANSWER.finditer(text))):
        markdown = answer["text"].replace("\r", "").strip()
        if _is_untouched(answer) and (changed := change(markdown)) != markdown:
            text = _with_answer(text, answer["asked"], answer.span(), changed)
    return text


def without_links(markdown: str, unwanted: Sequence[links.Link]) -> str:
    """A link leaves a row of links, and the row goes with its last. In a sentence, its words stay."""
    for link in reversed(unwanted):
        before, after = markdown[: link.start], markdown[link.end :]
        start, _, line = before.rpartition("\n\n")
        if after.startswith(" · "):
            markdown = before + after.removeprefix(" · ")
        elif before.endswith(" · "):
            markdown = before.removesuffix(" · ") + after
        elif line.endswith(": ") and after[:1] in ("", "\n"):
            markdown = start + after
        else:
            markdown = before + link.label + after
    return markdown


def paragraphs_of(typed: str) -> list[str]:
    """A box's label is part of the question only if it is more than a word or two, such as `Ask now`."""

    def label(box: re.Match[str]) -> str:
        return box[2] if box[2] and (len(tokens(box[2])) > 3 or _ASKS.search(box[2])) else ""

    paragraphs = re.split(r"\n\s*\n", _SYNTAX.sub("", _BOX.sub(label, links.labels_only(typed))))
    return [" ".join(each.split()) for each in paragraphs if any(map(str.isalnum, each))]


def gist(markdown: str) -> str:
    """An answer's words, without its marks and its foot. One with no foot said nothing."""
    body, *foot = _FOOT.split(legible(markdown))
    lines = [line for line in _CITATION.sub("", body).splitlines() if line.strip() and not line.startswith("> [!")]
    return markup.plain(links.labels_only("\n".join(lines[:-1]))) if foot else ""


def notes_quoted(markdown: str) -> list[str]:
    """The paths of the person's own notes under an answer. One that cannot be made out is empty."""
    paths = (re.search(r"`([^`]+)`$", " ".join(entry.split())) for entry in _OWN_NOTE.findall(markdown))
    return [path[1] if path else "" for path in paths] or [""] * (OWN in markdown)


def sources_linked(markdown: str) -> list[str]:
    """The link targets in the list of sources under an answer."""
    return [link.target for entry in _SOURCE.findall(markdown) for link in links.scan(" ".join(entry.split()))]


def _unticked(markdown: str) -> str:
    return _KEEP_TICKED.sub(r"\1 \2", markdown)


def _is_untouched(answer: re.Match[str]) -> bool:
    text = _unticked(answer["text"].replace("\r", ""))
    restyled = pieces.join(list(map(formatting.restyled, pieces.split(text))))
    return answer["written"] in (_fingerprint(text), _fingerprint(restyled))


def _fingerprint(markdown: str) -> str:
    return pieces.Shape(markdown.replace("\r", "").strip()).text
