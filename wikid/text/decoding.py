"""Bytes to text, for files as people save them."""

import re
from contextlib import suppress

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030", "cp932"]
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")  # UTF-16 has these, and may pass for UTF-8


def decode(content: bytes) -> str:
    """Text with `\\n` line endings. Binary content gives replacement characters or NULs."""
    return _characters(content).replace("\r\n", "\n").replace("\r", "\n")


def _characters(content: bytes) -> str:
    if not _CONTROL.search(content):
        with suppress(UnicodeDecodeError):
            return content.decode("utf-8-sig")
    import chardet  # slow to load and to run, and most files need no guess

    found = chardet.detect(content, max_bytes=max(1, len(content)), include_encodings=_ENCODINGS)
    return content.decode(found["encoding"] or "utf-8", "replace")
