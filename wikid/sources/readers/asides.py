"""What Obsidian does not show of a note, or shows as taken back, however many paragraphs it spans.

A chatbot's reasoning counts as taken back: it is full of guesses that the answer drops.
"""

import re

from wikid.sources.readers.typography import OMITTED, struck

_IN_PARAGRAPH = r"(?:[^\n]|\n(?![ \t>]*\n))"
_START = re.compile(
    r"^[ >\t]*(?:[-*+] |\d+\. )?(?P<fence>`{3,}(?!.*`)|~{3,})"
    rf"|\\.|(?<!`)(?P<ticks>`++){_IN_PARAGRAPH}{{1,2000}}?(?<!`)(?P=ticks)(?!`)"
    r"|(?<=\d)%(?=%%[^%])"  # a percentage, and then a comment
    r"|(?P<opening>%%|<!--|<(?P<tag>(?i:svg|style|script|think|thinking|del|strike|s))(?:\s[^<>]*)?(?<!/)>)",
    re.MULTILINE,
)
_CELL_MAGIC = re.compile(r"[a-z]+\b( -.*| \S+)?$|%", re.MULTILINE)  # of a notebook
_PARAGRAPH_BREAK = re.compile(r"\n[ \t>]*\n")
# The Excalidraw plugin keeps a drawing's text in the open, between a notice and lists of its own.
_DRAWING = re.compile(
    r"^==⚠.*|^#+ (Excalidraw Data|Text Elements)$|^#+ (Element Links|Embedded [Ff]iles)\n(.+\n+)*?(?=#|%%|\Z)",
    re.MULTILINE,
)


def without_asides(text: str) -> str:
    kept: list[str] = []
    never_closed: set[str] = set()
    copied = position = 0
    while found := _START.search(text, position):
        position = found.end()
        if found["fence"]:
            closing = re.compile(rf"\n[ >\t]*{found['fence']}+[ \t]*$", re.MULTILINE).search(text, position)
            position = closing.end() if closing else len(text)
        elif found["opening"] and (end := _end_of_aside(found, never_closed)):
            kept += [text[copied : found.start()], _in_place_of(found, end)]
            copied = position = end
    return "".join(kept) + text[copied:]


def without_drawing_notices(text: str) -> str:
    return _DRAWING.sub("", text)


def _end_of_aside(found: re.Match[str], never_closed: set[str]) -> int:
    """Nought if it is none."""
    text, opening = found.string, found["opening"]
    closer = f"</{found['tag']}>" if found["tag"] else {"%%": "%%", "<!--": "-->"}[opening]
    end = -1 if closer in never_closed else text.find(closer, found.end())
    if end < 0:
        never_closed.add(closer)
        # Obsidian then hides the rest of the note. `%%time` and `50%%` open nothing.
        is_open = opening == "%%" and _starts_a_line(found) and not _CELL_MAGIC.match(text, found.end())
        return len(text) if is_open else 0
    is_text = _PARAGRAPH_BREAK.search(text, found.end(), end) and (
        _is_a_percentage(found, end) if opening == "%%" else _is_only_named(found)
    )
    return 0 if is_text else end + len(closer)


def _is_a_percentage(found: re.Match[str], end: int) -> bool:
    """It follows a figure, and the next `%%` does too, or opens a comment of its own."""
    text = found.string
    if not text[found.start() - 1 : found.start()].isdigit() or text[found.end()].isalpha():
        return False
    opens_a_line = text[end - 1] == "\n" and bool(text[end + 2 : end + 4].strip())
    return text[end - 1].isdigit() or opens_a_line or (text[end - 1].isspace() and text.count("%%", end) % 2 == 0)


def _is_only_named(found: re.Match[str]) -> bool:
    """As in "the <script> tag", within a sentence."""
    before = found.string[max(0, found.start() - 40) : found.start()]
    return found["tag"] != "svg" and not _starts_a_line(found) and not re.search(r"[.!?。！？][\"”’)*]* *\Z", before)


def _starts_a_line(found: re.Match[str]) -> bool:
    return re.search(r"(\A|\n)[ >\t]*\Z", found.string[max(0, found.start() - 40) : found.start()]) is not None


def _in_place_of(found: re.Match[str], end: int) -> str:
    if _starts_a_line(found) and found.string[end : end + 1] != " ":
        return ""
    if found["tag"] in ("del", "strike", "s"):
        return struck(found.string[found.end() : found.string.rindex("<", 0, end)])
    return OMITTED
