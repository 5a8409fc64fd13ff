"""What a file holds, whichever way it is read."""

import hashlib
import re
from pathlib import Path

from wikid.claims import Document
from wikid.digests import digest
from wikid.sources.readers import limits, opening
from wikid.sources.readers.suffixes import TEXT_READERS
from wikid.text import header
from wikid.text.decoding import decode

_LENGTH = 12
_HEADING = re.compile(r"^#+ .*", re.MULTILINE)


def fingerprint(file: Path) -> str:
    """A note's properties and spacing are no part of it, and a repository has none. Raises OSError."""
    if file.is_dir():
        return ""
    if (text := small_text(file)) is not None:
        return fingerprint_of(text)
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:_LENGTH]


def fingerprint_of(text: str) -> str:
    return digest("\0".join(header.split(text).body.split()), length=_LENGTH)


def small_text(file: Path) -> str | None:
    """None if it is large, or of a format that is not text."""
    return None if (start := _small_bytes(file)) is None else decode(start)


def is_verbatim(file: Path, document: Document) -> bool:
    """Whether it is bare prose in UTF-8, which every reader reads alike."""
    try:
        body = header.split((_small_bytes(file) or b"").decode("utf-8-sig").replace("\r\n", "\n")).body
    except (OSError, UnicodeDecodeError):
        return False
    words = "".join(unit.text for unit in document.units).split()
    return "".join(_HEADING.sub("", body).split()) == "".join(words)


def _small_bytes(file: Path) -> bytes | None:
    start = opening.read_bytes(file, limits.MIB + 1)
    return start if file.suffix.lower() in TEXT_READERS and len(start) <= limits.MIB else None
