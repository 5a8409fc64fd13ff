"""SRT and WebVTT captions, as sentences that know when they were said."""

import html
import re
from collections.abc import Iterator
from io import StringIO
from pathlib import Path
from typing import NamedTuple

import webvtt

from wikid.claims import Document
from wikid.sources.readers.builder import Builder
from wikid.text.words import has_cjk

_STYLING = re.compile(r"</?font[^<>]*>|\{\\[^{}]*\}|^(-|>>)\s+|\[(music|applause|laughter)\]", re.IGNORECASE)
_ENDS_SENTENCE = re.compile(r"[.!?。！？][\"'”’)）」]*$")
_PAUSE_SECONDS = 3
_PARAGRAPH = 600  # characters
_UNPUNCTUATED = 240  # characters; automatic captions have no full stops, and still need a time every few lines


class _Cue(NamedTuple):
    locator: str
    speaker: str
    text: str
    after_pause: bool


def read(file: Path, text: str) -> Document:
    builder = Builder()
    pieces: list[tuple[str, str]] = []
    length = unpunctuated = 0
    for cue in _cues(text):
        is_over = (cue.after_pause or length > _PARAGRAPH) if unpunctuated == 0 else unpunctuated > _UNPUNCTUATED
        if pieces and (is_over or cue.speaker != builder.speaker):
            builder.passage(pieces)
            pieces, length, unpunctuated = [], 0, 0
        builder.speaker = cue.speaker
        pieces.append((cue.locator, cue.text))
        length += len(cue.text)
        unpunctuated += _UNPUNCTUATED + 1 if _needs_own_unit(cue.text) else len(cue.text)
        if _ENDS_SENTENCE.search(cue.text):
            unpunctuated = 0
        elif re.search(r"[.!?] |[。！？]", cue.text):
            unpunctuated = 1
    if pieces:
        builder.passage(pieces)
    return builder.document(file.stem)


def _needs_own_unit(text: str) -> bool:
    """Chinese and Japanese captions go without punctuation, and have no spaces to keep joined cues apart."""
    return has_cjk(text[-1])


def _cues(text: str) -> Iterator[_Cue]:
    text = text.strip()
    if not text:
        return
    shown: list[str] = []
    last_end = 0
    for caption in webvtt.from_buffer(StringIO(text), "vtt" if text.startswith("WEBVTT") else "srt").captions:
        lines = [line for raw in caption.text.split("\n") if (line := _STYLING.sub("", html.unescape(raw)).strip())]
        after_pause = caption.start_in_seconds - last_end >= _PAUSE_SECONDS
        # Rolling captions show the end of the last cue again, above the new line.
        repeated = 0 if after_pause else max(n for n in range(len(lines) + 1) if not n or lines[:n] == shown[-n:])
        if new := " ".join(lines[repeated:]):
            yield _Cue(f"t={caption.start.partition('.')[0]}", caption.voice or "", new, after_pause)
        shown, last_end = lines or shown, caption.end_in_seconds
