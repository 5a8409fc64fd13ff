"""Which reader reads which file."""

from pathlib import Path

from wikid.claims import Document
from wikid.errors import HeldError, SourceError


def read(file: Path) -> Document:
    """Raises SourceError for a file that cannot be used, and OSError for one that cannot be opened for now."""
    from wikid.readers import markdown

    if file.suffix.lower() not in (".md", ".markdown", ".txt"):
        raise SourceError(f"wikid does not read {file.suffix} files", "Save it as Markdown.")
    document = markdown.read(file)
    if not document.units:
        raise HeldError("It has no text yet", "It is read again when it changes.")
    return document
