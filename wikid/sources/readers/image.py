"""A screenshot, scan or photograph of text."""

import re
from pathlib import Path

import msgspec

from wikid.claims import Document
from wikid.errors import SourceError
from wikid.sources.readers import ocr
from wikid.sources.readers.builder import Builder
from wikid.sources.readers.lines import add_lines, printed

_SIGNATURE = re.compile(
    rb"\x89PNG\r\n\x1a\n\0|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM.{4}\0{4}|RIFF.{4}WEBP", re.DOTALL
)


def read(file: Path) -> Document:
    content = file.read_bytes()
    # tesseract takes anything else for a list of files and addresses to open.
    if not _SIGNATURE.match(content):
        raise SourceError(f"It is damaged, or is no {file.suffix} file", "Download it again, or save it as PNG.")
    lines = ocr.read_lines(content) if ocr.is_installed() else []
    if not lines:
        raise ocr.illegible()
    builder = Builder()
    add_lines(builder, printed(lines))
    return msgspec.structs.replace(builder.document(file.stem), warning=ocr.WARNING)
