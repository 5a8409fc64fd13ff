"""Bytes to text, for files as people save them."""

import re
from contextlib import suppress

_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")  # UTF-16 has these, and may pass for UTF-8
_PLAIN_WORDS = re.compile(rb"(?<=\s)(?>(?:[!-~]++\s++){6,})")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_SOUND_FOR_EACH_STRAY = 3  # letters; other encodings make far fewer by chance
_UNSURE = 0.08  # of chardet, whose confidence in one sentence is 0.1 to 0.5
_COMMONEST = "Windows-1252"  # a few accents or quotation marks fit many others as well
_CLEARLY = 1.8  # times as likely, another must be


def decode(content: bytes) -> str:
    """Text with `\\n` line endings. Binary content gives replacement characters or NULs."""
    return _characters(content).replace("\r\n", "\n").replace("\r", "\n")


def _characters(content: bytes) -> str:
    telling = content
    if not _CONTROL.search(content):
        with suppress(UnicodeDecodeError):
            return content.decode("utf-8-sig")
        if (text := _as_damaged_utf8(content)) is not None:
            return text
        # Stretches of ASCII would outvote the few lines that show the encoding.
        telling = content if content.startswith((b"\xff\xfe", b"\xfe\xff")) else _PLAIN_WORDS.sub(b"", content)
    import chardet  # slow to load and to run, and most files need no guess

    guesses = chardet.detect_all(telling, ignore_threshold=True, max_bytes=max(1, len(telling)))
    best = guesses[0]
    commonest = max((each["confidence"] for each in guesses if each["encoding"] == _COMMONEST), default=0)
    if best["encoding"] and best["confidence"] < max(_UNSURE, _CLEARLY * commonest):
        with suppress(UnicodeDecodeError):
            return content.decode(_COMMONEST)
    return content.decode(best["encoding"] or "utf-8", "replace")


def _as_damaged_utf8(content: bytes) -> str | None:
    """UTF-8 that was cut short, or that another program added a line to."""
    text = content.decode("utf-8-sig", "surrogateescape")
    strays = len(text) - len(_STRAY_BYTE.sub("", text))
    sound = len(text) - len(text.encode("ascii", "ignore")) - strays
    if sound < _SOUND_FOR_EACH_STRAY * strays:
        return None
    return _STRAY_BYTE.sub(lambda stray: bytes([ord(stray[0]) - 0xDC00]).decode(_COMMONEST, "replace"), text)
