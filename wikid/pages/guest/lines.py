"""Lines that wikid puts in the owner's index and log. Each run ends in a comment by which it is found again.

The comment has a fingerprint of the run, so one that a person has changed is theirs, and stays.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple
from urllib.parse import quote

from wikid.pages.guest.layout import line_break
from wikid.pages.pieces import is_heading, shape_of
from wikid.vault import markup
from wikid.vault.catalog import Catalog
from wikid.vault.links import Link

LinkStyle = Literal["markdown", "name", "labelled name", "path"]
# With no colon, since that would make the note one of wikid's own.
MARK = re.compile(r" <!-- wikid ([0-9a-f]+) ([0-9a-f]{6}) -->(?=[ \t|]*\r?$)", re.MULTILINE)
_LONGEST = 12  # lines


class Run(NamedTuple):
    key: str
    start: int  # of the line breaks before it
    end: int
    lines: list[str]  # without the comment


def _fingerprint(lines: Iterable[str]) -> str:
    """Blank lines are a formatter's, and Obsidian changes links when their pages are renamed."""
    return shape_of("\n".join(line.strip() for line in lines if line.strip())).text[:6]


def runs(text: str) -> Iterator[Run]:
    """Those that still read as wikid wrote them."""
    for mark in MARK.finditer(text):
        rest = re.split(r"[\r\n]", text[mark.end() : mark.end() + 200])[0]
        start = mark.start()
        for _ in range(_LONGEST):
            start = text.rfind("\n", 0, start) + 1
            lines = (text[start : mark.start()] + rest).replace("\r", "").split("\n")
            if lines[0].strip() and _fingerprint(lines) == mark[2]:
                breaks = re.search(rf"(?:\r?\n){{0,{_breaks_before(lines)}}}\Z", text[max(0, start - 4) : start])
                yield Run(mark[1], start - len(breaks[0] if breaks else ""), mark.end() + len(rest), lines)
                break
            if (start := start - 1) < 0:
                break


def _breaks_before(lines: Sequence[str]) -> int:
    return 2 if is_heading(lines[0]) else 1


def put(text: str, at: int, key: str, lines: Sequence[str]) -> str:
    """`at` is the end of a line."""
    last, bar = (lines[-1].removesuffix(" |"), " |") if lines[-1].startswith("|") else (lines[-1], "")
    marked = [*lines[:-1], f"{last} <!-- wikid {key} {_fingerprint(lines)} -->{bar}"]
    return text[:at] + line_break(text).join([*[""] * _breaks_before(lines), *marked]) + text[at:]


def without(text: str, unwanted: Iterable[Run]) -> str:
    for run in sorted(unwanted, key=lambda run: -run.start):
        text = text[: run.start] + text[run.end :]
    return text


def replaced(text: str, run: Run, lines: Sequence[str]) -> str:
    return text if list(lines) == run.lines else put(without(text, [run]), run.start, run.key, lines)


def end_of_line_before(text: str, start: int) -> int:
    return len(text[:start].removesuffix("\n").removesuffix("\r"))


def link_style(examples: Iterable[Link]) -> LinkStyle:
    def style(link: Link) -> LinkStyle:
        return (
            "markdown" if link.markdown else "path" if "/" in link.target else "labelled name" if link.label else "name"
        )

    return next((each for each, _ in Counter(map(style, examples)).most_common(1)), "name")


def link(catalog: Catalog, style: LinkStyle, path: str, title: str, origin: str) -> str:
    """In the owner's style, unless that would be ambiguous."""
    stem = path.rsplit("/", 1)[-1].removesuffix(".md")
    if style == "markdown":
        relative = posixpath.relpath(path, posixpath.dirname(origin) or ".")
        target = re.sub(r"[^\w/.~-]", lambda sign: quote(sign[0]), relative)
        return f"[{markup.text(title)}]({target})"
    if style == "path" or len(catalog.resolver.named(path)) > 1 or not markup.can_link(path):
        return markup.link(path, title)
    return markup.link(stem, title if style == "labelled name" and title != stem else "")
