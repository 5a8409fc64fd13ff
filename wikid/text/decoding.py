"""Bytes to text, for files as people save them."""

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030", "cp932"]


def decode(content: bytes) -> str:
    """Text with `\\n` line endings. Binary content gives replacement characters or NULs."""
    import chardet  # slow to load, and a search of an unchanged vault decodes nothing

    found = chardet.detect(content, max_bytes=max(1, len(content)), include_encodings=_ENCODINGS)
    return content.decode(found["encoding"] or "utf-8", "replace").replace("\r\n", "\n").replace("\r", "\n")
