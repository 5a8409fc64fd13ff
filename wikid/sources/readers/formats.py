"""Which reader reads which file.

A text reader is a module with `read(file, text)`, and any other has `read(file)`. Each is imported when first needed.
"""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import cast

import msgspec

from wikid.claims import Document
from wikid.errors import HeldError, SourceError
from wikid.sources.readers import isolation, limits, opening
from wikid.text.words import shorten


def _by_suffix(**suffixes: str) -> dict[str, str]:
    return {f".{suffix}": name for name, listed in suffixes.items() for suffix in listed.split()}


_TEXT_READERS = {"": "plain"} | _by_suffix(
    markdown="md markdown mdx", plain="txt text rst", captions="srt vtt", delimited="csv tsv", records="json jsonl"
)
_OTHER_READERS = _by_suffix(
    pdf="pdf",
    docx="docx",
    pptx="pptx",
    xlsx="xlsx xlsm",
    epub="epub",
    webpage="html htm xhtml",
    image="png jpg jpeg tif tiff bmp gif webp",
)
_MEDIA = _by_suffix(
    picture="png jpg jpeg tif tiff bmp gif webp avif heic svg",
    recording="mp3 m4a wav flac ogg opus 3gp mp4 mkv mov webm ogv",
)
_CONVERSIONS = _by_suffix(DOCX="doc odt rtf pages", PPTX="ppt odp key", XLSX="xls ods numbers", EPUB="mobi azw3")
_GARBLED = re.compile("\ufffd|â€|Ã[\xa1-\xbf]")  # the last two are UTF-8 taken for Windows-1252
_SMALL = limits.MIB  # a text file up to this size is not worth a process


def is_media(path: str) -> bool:
    """A picture, sound or film: what a note embeds as part of itself."""
    return path[path.rfind(".") :].lower() in _MEDIA


def is_picture(path: str) -> bool:
    return _MEDIA.get(path[path.rfind(".") :].lower()) == "picture"


def read(file: Path) -> Document:
    """Raises SourceError for a file that cannot be used, and OSError for one that cannot be opened for now."""
    suffix = file.suffix.lower()
    if suffix not in _TEXT_READERS and suffix not in _OTHER_READERS:
        raise _unknown(suffix)
    size = file.stat().st_size
    limits.check(size / limits.MIB, _largest(suffix) / limits.MIB, "MiB")
    start = opening.read_bytes(file, _SMALL + 1)
    if not start.strip():
        raise _empty()
    document = parse(file, start) if suffix in _TEXT_READERS and len(start) <= _SMALL else isolation.read(file, size)
    if all(unit.kind == "figure" for unit in document.units):
        raise _empty()
    return document


def parse(file: Path, content: bytes | None = None) -> Document:
    """Run the file's reader in this process."""
    suffix = file.suffix.lower()
    reader = import_module(f"wikid.sources.readers.{(_TEXT_READERS | _OTHER_READERS)[suffix]}")
    with _as_refusal(suffix):
        if suffix in _OTHER_READERS:
            return cast("Document", reader.read(file))
        text = opening.as_text(file.read_bytes() if content is None else content)
        document = cast("Document", reader.read(file, text))
    if _GARBLED.search(text) and not document.warning:
        return msgspec.structs.replace(document, warning="Some characters look garbled. Save it again as UTF-8.")
    return document


def _largest(suffix: str) -> int:
    if _TEXT_READERS.get(suffix) == "records":
        return limits.JSON_BYTES
    return limits.TEXT_BYTES if _OTHER_READERS.get(suffix, "webpage") == "webpage" else limits.FILE_BYTES


@contextmanager
def _as_refusal(suffix: str) -> Iterator[None]:
    """Whatever a parser raises is the failure of this one source."""
    try:
        yield
    except SourceError:
        raise
    except RecursionError as error:
        raise limits.too_deep() from error
    except MemoryError as error:
        raise SourceError("Reading it takes too much memory", "Split it into smaller files.") from error
    except Exception as error:
        # EINVAL is a seek to a place that a damaged archive names. Other errors of the system may pass.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        detail = shorten(f"{type(error).__name__}: {error}", 120).encode(errors="replace").decode()
        remedy = "Download it again, or save it again from the program that made it."
        raise SourceError(f"It is damaged, or is no {suffix} file ({detail})", remedy) from error


def _empty() -> HeldError:
    return HeldError("It has no text yet", "It is read again when it changes.")


def _unknown(suffix: str) -> SourceError:
    if suffix in _CONVERSIONS:
        remedy = f"Save it as {_CONVERSIONS[suffix]} or PDF."
    elif suffix in _MEDIA:
        remedy = "Save it as PNG." if is_picture(suffix) else "Add its transcript, as SRT, VTT or text."
    elif suffix in (".zip", ".gz", ".tgz", ".tar", ".7z", ".rar"):
        remedy = "Unpack it."
    else:
        remedy = "Save it as Markdown, text or PDF, or list it under `exclude` in wikid.toml."
    return SourceError(f"wikid does not read {suffix} files", remedy)
