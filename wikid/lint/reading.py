"""A page as a reader sees it: its headings and sentences, without link lists, source lists or citation marks."""

import re
from typing import NamedTuple

from wikid.lint.context import LintContext
from wikid.lint.memory import Side
from wikid.pages import pieces
from wikid.pages.citations import MARKS
from wikid.pages.managed_note import ManagedNote
from wikid.text.words import runs, shorten
from wikid.vault import links, markup

_NAMED_CITATION = re.compile(r" ?\(\[\[[^\]]*#\^c-.*?\]\]\)")  # as answers and earlier releases cite
_LINE_START = re.compile(r"^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?(?:\[![\w-]+\][-+]? ?)?")
_LINK = re.compile(r"!?\[\[.*?\]\]|!?\[[^\]]*\]\([^)]*\)")
_FOOT = ("page_related", "page_answers", "page_sources")


class PageSentence(NamedTuple):
    path: str
    line: int
    text: str
    compiled: bool  # it cites a claim, and claims were compared when they were compiled
    is_heading: bool = False


def sentences(context: LintContext, path: str) -> list[PageSentence]:
    from sentencex import segment

    text, found = context.text(path), list[PageSentence]()
    foot = _foot(context, text) if context.notes[path].generated else set()
    for number, (line, visible) in enumerate(zip(text.split("\n"), links.masked(text).split("\n"), strict=True), 1):
        if line.rstrip() in foot or not _LINE_START.sub("", visible).strip("\0 \r"):
            continue
        bare = _NAMED_CITATION.sub("", MARKS.sub("", _LINE_START.sub("", line)))
        if not runs(_LINK.sub("", bare)):
            continue
        words = markup.plain(links.labels_only(bare)).replace("**", "").strip()
        if pieces.is_heading(line):
            found.append(PageSentence(path, number, words.lstrip("# "), False, is_heading=True))
        else:
            parts = [words] if words.startswith("|") else segment(context.labels.code, words)
            found += (
                PageSentence(path, number, " ".join(part.split()), "#^c-" in line) for part in parts if runs(part)
            )
    return found


def _foot(context: LintContext, text: str) -> set[str]:
    """The lines that wikid wrote under its closing headings."""
    headings = {f"## {context.labels(name)}" for name in _FOOT}
    generated = ManagedNote(text).generated
    last = max(
        (at for at, piece in enumerate(generated) if pieces.is_heading(piece) and piece not in headings), default=0
    )
    start = next((at for at, piece in enumerate(generated) if at >= last and piece in headings), len(generated))
    return {line for piece in generated[start:] for line in piece.split("\n")}


def locate(context: LintContext, side: Side) -> int | None:
    """The line of a quote, if its page still says it."""
    found = sentences(context, side.path) if side.path in context.notes else ()
    return next((sentence.line for sentence in found if quoted(sentence) == side), None)


def quoted(sentence: PageSentence) -> Side:
    return Side(sentence.path, shorten(sentence.text, 400))
