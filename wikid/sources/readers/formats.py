"""Reads a file of any format: refuses what cannot be used, and chooses the process that parses the rest."""

from pathlib import Path

from wikid.claims import Document
from wikid.errors import HeldError, SourceError
from wikid.sources import link_notes
from wikid.sources.readers import isolation, limits, opening
from wikid.sources.readers.parsing import parse
from wikid.sources.readers.suffixes import CONVERSIONS, MEDIA, OTHER_READERS, TEXT_READERS, is_media, is_picture

__all__ = ["EDITION", "is_media", "parse", "read"]

EDITION = 2  # one more for each release that reads any file differently, so that all are read again
_SMALL = limits.MIB  # a text file up to this size is not worth a process


class NoTextError(HeldError):
    def __init__(self, document: Document) -> None:
        super().__init__("It has no text yet", "It is read again when it changes.")
        self.document = document  # it may have figures


def read(file: Path, seconds: float | None = None) -> Document:
    """Raises SourceError for a file that cannot be used, and OSError for one that cannot be opened for now.

    With `seconds`, raises SlowError for a file that takes longer, or needs OCR.
    """
    suffix = file.suffix.lower()
    if suffix not in TEXT_READERS and suffix not in OTHER_READERS:
        raise NoTextError(Document(file.stem, ())) if suffix in MEDIA and not file.stat().st_size else _unknown(suffix)
    size = file.stat().st_size
    limits.check(size / limits.MIB, _largest(suffix) / limits.MIB, "MiB")
    start = opening.read_bytes(file, _SMALL + 1)
    if not start.strip():
        raise NoTextError(Document(file.stem, ()))
    link_notes.check(file, start)
    is_small_text = suffix in TEXT_READERS and len(start) <= _SMALL
    document = parse(file, start) if is_small_text else isolation.read(file, size, seconds)
    if all(unit.kind == "figure" for unit in document.units):
        raise NoTextError(document)
    return document


def _largest(suffix: str) -> int:
    if TEXT_READERS.get(suffix) == "records":
        return limits.JSON_BYTES
    return limits.TEXT_BYTES if OTHER_READERS.get(suffix, "webpage") == "webpage" else limits.FILE_BYTES


def _unknown(suffix: str) -> SourceError:
    if suffix in CONVERSIONS:
        remedy = f"Save it as {CONVERSIONS[suffix]} or PDF."
    elif suffix in MEDIA:
        transcribe = "Add its transcript, as SRT, VTT or text, or name a [transcription] endpoint in wikid.toml."
        remedy = "Save it as PNG." if is_picture(suffix) else transcribe
    elif suffix in (".zip", ".gz", ".tgz", ".tar", ".7z", ".rar"):
        remedy = "Unpack it."
    else:
        remedy = "Save it as Markdown, text or PDF, or list it under `exclude` in wikid.toml."
    return SourceError(f"wikid does not read {suffix} files", remedy)
