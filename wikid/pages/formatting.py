"""What a piece may have been before a formatter or linter went over it.

Nothing here decides that a piece is wikid's. A reading counts only if it has a fingerprint that is in the ledger.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, product

from wikid.pages import pieces
from wikid.text.words import CJK

_ITEM = re.compile(r"([ \t]*)([-*+]|\d{1,9}[.)])(?:[ \t]+|$)(.*)")
_NUMBERED = re.compile(r"^([> ]*)(\d+)\. ", re.MULTILINE)
_QUOTED = re.compile(r"^> ?", re.MULTILINE)
_INERT = r"\\.|(?P<ticks>`+).+?(?P=ticks)|\$(?![\s$])(?:[^$\\]|\\.)+(?<!\s)\$(?!\d)|\[\[.*?\]\]"
_UNDERSCORES = re.compile(rf"{_INERT}|(?<![^\W_])(?P<run>_+)|(?P<closing>_+)(?![^\W_])")
_WRAP = "\ue003"  # where a line was broken
_WRAP_IN_CJK = re.compile(rf"(?<=[{CJK}\u3000-\u303f\uff00-\uffef]){_WRAP}(?=[{CJK}\u3000-\u303f\uff00-\uffef])")
_SPACE_AT_CJK = re.compile(rf"(?<=[{CJK}]) (?=[A-Za-z0-9`$\[])|(?<=[A-Za-z0-9`$%\]]) (?=[{CJK}])")
_HEADING_STOPS = ".,;:!。，；：！"
_MAX_READINGS, _MAX_CASINGS, _MAX_FIRST_STEP, _MAX_TITLE_WORDS = 600, 256, 20, 12


def restyled(piece: str) -> str:
    """In wikid's own style: a line for each paragraph or item, four spaces for a level, dashes and asterisks."""
    return _WRAP_IN_CJK.sub("", _relaid(piece)).replace(_WRAP, " ")


def readings(piece: str) -> Iterator[str]:
    """The likeliest first."""
    relaid = _relaid(piece)
    found: Iterable[str] = dict.fromkeys([restyled(piece), relaid.replace(_WRAP, " ")])
    for undo in _UNDOINGS:
        found = _with_variants(found, undo)
    return islice(found, _MAX_READINGS)


def _with_variants(texts: Iterable[str], undo: Callable[[str], Iterable[str]]) -> Iterator[str]:
    plain = []
    for text in texts:
        plain.append(text)
        yield text
    yield from (variant for text in plain for variant in undo(text) if variant != text)


def _relaid(piece: str) -> str:
    if all(line.startswith(">") for line in piece.split("\n")):
        inside = _relaid(_QUOTED.sub("", piece).strip("\n"))
        return "\n".join(f"> {line}" for line in inside.split("\n") if line)
    lines: list[str] = []
    indents: list[int] = []
    is_open = False  # the last line may go on in this one
    for line in pieces.lines_of(piece):
        words = line.strip(" \t")
        if not words:
            is_open = False
        elif "\n" in line or words.startswith("|"):
            is_next_row = words.startswith("|") and bool(lines) and lines[-1].startswith("|")
            lines += [""] * (bool(lines) and not is_next_row) + [line if "\n" in line else _row(words)]
            is_open = False
        elif item := _ITEM.fullmatch(line.rstrip(" \t")):
            indent = len(item[1].expandtabs(4))
            indents = [*(each for each in indents if each < indent), indent]
            marker = item[2][:-1] + "." if item[2][0].isdigit() else "-"
            lines.append(f"{'    ' * (len(indents) - 1)}{marker} {item[3]}")
            is_open = True
        elif is_open:
            lines[-1] += _WRAP + words
        else:
            lines += [""] * bool(lines) + [words]
            is_open = not words.startswith("[!")
    text = "\n".join(line if "\n" in line else _with_asterisks(line) for line in lines)
    return re.sub(r"\A(\[!.*)\n\n", r"\1\n", text)


def _row(row: str) -> str:
    cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", row)[1:-1]]
    return "| " + " | ".join(["---"] * len(cells) if set("".join(cells)) == {"-"} else cells) + " |"


def _with_asterisks(line: str) -> str:
    """Wikid escapes each underscore that could be emphasis, so those that are left are a formatter's."""
    runs = [found for found in _UNDERSCORES.finditer(line) if found["run"] or found["closing"]]
    for run in runs if sum(len(run[0]) for run in runs) % 2 == 0 else ():
        line = line[: run.start()] + "*" * len(run[0]) + line[run.end() :]
    return line


def _indented(text: str) -> Iterator[str]:
    """A list that is copied from a source is set in by one space, which keeps it one piece."""
    if _ITEM.match(_QUOTED.sub("", text)):
        yield re.sub(r"(?m)^(> )?", r"\1 ", text)


def _renumbered(text: str) -> Iterator[str]:
    """Formatters count on from the list above, or give every item the same number."""
    if not (first := _NUMBERED.search(text)):
        return
    for start in dict.fromkeys([1, int(first[2]), *range(_MAX_FIRST_STEP)]):
        counts: dict[int, int] = {}
        lines = []
        for line in text.split("\n"):
            depth = len(line) - len(line.lstrip("> "))
            counts = {level: count for level, count in counts.items() if level <= depth}
            if item := _NUMBERED.match(line):
                counts[depth] = counts.get(depth, start - 1 if depth == len(first[1]) else 0) + 1
                line = f"{item[1]}{counts[depth]}. {line[item.end() :]}"
            lines.append(line)
        yield "\n".join(lines)


def _list_after_anchor(text: str) -> Iterator[str]:
    """To Markdown, a list that does not start at 1 is part of the line above."""
    yield re.sub(r"(?<= \^c-[0-9a-f]{6}) (\d+\. .*)", lambda run: re.sub(r"(?:^| )(\d+\. )", r"\n    \1", run[1]), text)


def _list_after_quotes(text: str) -> Iterator[str]:
    """markdownlint moves a claim's quotes to the left, and leaves the numbered list after them where it was."""
    if quote := re.search(r"(?m)^    - “.*”(?=\n        \d)", text):
        yield text[: quote.end()] + text[quote.end() :].replace("\n        ", "\n    ")


def _callout_title(text: str) -> Iterator[str]:
    """Wrapping runs a callout's title into its text."""
    if text.startswith("> [!"):
        words = _with_asterisks(" ".join(line[2:] for line in text.split("\n"))).split(" ")
        yield "> " + " ".join(words)
        for end in range(2, min(len(words), _MAX_TITLE_WORDS)):
            yield f"> {' '.join(words[:end])}\n> {' '.join(words[end:])}"


def _unescaped(text: str) -> Iterator[str]:
    """Emphasis that Markdown would not close, as beside Chinese punctuation, is escaped."""
    yield text.replace(r"\*\*", "**")
    yield text.replace(r"\*", "*")


def _reversed_link(text: str) -> Iterator[str]:
    """markdownlint takes `(words)[[link]]` for a link that was typed the wrong way round."""
    yield re.sub(r"\[([^\[\]()]+)\]\(\[([^\[\]]+)\)\]", r"(\1)[[\2]]", text)


def _typography(text: str) -> Iterator[str]:
    yield text.replace("…", "...")
    yield _SPACE_AT_CJK.sub("", text)
    straight = text.translate(str.maketrans("“”‘’", "\"\"''"))
    yield re.sub(r'(?m)^(    - )"(.*)"$', r"\1“\2”", straight)
    opened = re.sub(r"(?<![^\s(\[“])'", "‘", re.sub(r'(?<![^\s(\[])"', "“", straight))
    yield opened.replace('"', "”").replace("'", "’")


def _heading_stop(text: str) -> Iterator[str]:
    if pieces.is_heading(text):
        yield from (text + gap + stop for gap in ("", " ") for stop in _HEADING_STOPS)


def _heading_case(text: str) -> Iterator[str]:
    hashes, *words = text.split(" ")
    if pieces.is_heading(text) and words:
        cases = (dict.fromkeys(case(word[:1]) + word[1:] for case in (str.lower, str.upper)) for word in words)
        yield from (" ".join([hashes, *choice]) for choice in islice(product(*cases), _MAX_CASINGS))


_UNDOINGS = (
    _indented,
    _list_after_anchor,
    _list_after_quotes,
    _callout_title,
    _unescaped,
    _reversed_link,
    _renumbered,
    _typography,
    _heading_case,
    _heading_stop,
)
