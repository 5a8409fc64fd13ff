"""PDF, page by page. A page that is only a picture goes through OCR."""

import re
import unicodedata
from collections import Counter
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import msgspec
import pypdfium2 as pdfium
from pypdfium2 import raw

from wikid.claims import Document
from wikid.errors import SourceError
from wikid.sources.readers import isolation, limits, ocr, papers
from wikid.sources.readers.backmatter import names_back_matter
from wikid.sources.readers.builder import Builder
from wikid.sources.readers.lines import Printed, add_lines
from wikid.text import languages

_LIGATURE = re.compile("[\ufb00-\ufb06]")
_PAGE_NUMBER = re.compile(r"(page )?[-– ]*(\d{1,4}|[ivx]{1,6})[-– ]*((of|/) ?\d+)?", re.IGNORECASE)
_NO_TITLE = r"(?i)<entries>|microsoft (word|powerpoint)|\.\w{3,4}$|^\W*\w*\W*$"
_NO_AUTHOR = r"(?i)^\(?<entries>\)?$"
_STAMP = 100  # characters; a scan may carry this much real text, such as a page number or the scanner's name
_HEADING_SIZE = 1.15  # times the size of the body
_MAX_HEADING = 120
_NEARBY_PAGES = 4  # running heads change with the chapter, and may alternate
_OCR_SCALE = 300 / 72
_OCR_PIXELS = 5000  # along the longer side
_PAGES_AN_OPENING = 200  # PDFium keeps all that it has parsed until the file is closed


class _Row(NamedTuple):
    text: str
    size: float = 0  # of its type; unknown after OCR


def read(file: Path) -> Document:
    with closing(_open(file)) as pdf:
        count, title, author = len(pdf), pdf.get_metadata_value("Title"), pdf.get_metadata_value("Author")
    limits.check(count, limits.PAGES, "pages")
    pages: list[list[_Row]] = []
    scans = []
    for start in range(0, count, _PAGES_AN_OPENING):
        with closing(_open(file)) as pdf:
            for index in range(start, min(count, start + _PAGES_AN_OPENING)):
                isolation.report_progress()
                with closing(pdf[index]) as page:
                    pages.append(_typeset_rows(page))
                    if _is_scan(page, pages[-1]):
                        scans.append(index + 1)
                        pages[-1] = (ocr.is_installed() and _recognised_rows(page)) or pages[-1]
    if len(scans) == count and not any(row.size == 0 for rows in pages for row in rows):
        raise ocr.illegible()
    builder = Builder()
    add_lines(builder, _printed(pages))
    if languages.pattern_of_all("placeholder_titles", _NO_TITLE).search(title):
        first_page = "\n".join(row.text for rows in pages[:1] for row in rows)
        title = builder.first_heading or papers.title_of(first_page, file.stem) or file.stem
    author = languages.pattern_of_all("placeholder_authors", _NO_AUTHOR).sub("", author)
    return msgspec.structs.replace(builder.document(title, author=author), warning=_warning(scans))


def _open(file: Path) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(file)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise SourceError("It is encrypted", "Save a copy without the password.") from error
        raise SourceError("It is damaged, cut short or no PDF", "Download it again.") from error


def _typeset_rows(page: pdfium.PdfPage) -> list[_Row]:
    rows = []
    with closing(page.get_textpage()) as layer:
        for line in re.finditer(r"\S[^\r\n]*", layer.get_text_range()):
            # A heading is large throughout, which a line with a drop capital is not.
            ends = (line.start(), line.start() + len(line[0].rstrip()) - 1)
            size = min(_type_size(layer, position) for position in ends)
            text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), line[0].strip())
            # U+FFFE stands for a hyphen and the line's end after it.
            first, *rest = re.sub(r"\ufffe(?![a-z])", "-\ufffe", text).split("\ufffe")
            for piece in rest:
                ending, _, remainder = piece.partition(" ")
                first += ending
                if remainder:
                    rows.append(_Row(first, size))
                    first = remainder
            rows.append(_Row(first, size))
    return rows


def _type_size(layer: pdfium.PdfTextPage, position: int) -> float:
    index = raw.FPDFText_GetCharIndexFromTextIndex(layer, position)
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(layer, index, matrix)
    # Sideways text, such as a stamp in the margin, comes out tiny and so is never a heading.
    return max(1.0, round(float(raw.FPDFText_GetFontSize(layer, index) * abs(matrix.d)), 1))


def _is_scan(page: pdfium.PdfPage, rows: list[_Row]) -> bool:
    if sum(len(row.text) for row in rows) > _STAMP:
        return False
    if not rows:
        return bool(raw.FPDFPage_CountObjects(page))
    boxes = (picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > 0.7 * page.get_width() * page.get_height())


def _recognised_rows(page: pdfium.PdfPage) -> list[_Row]:
    with closing(page.render(scale=min(_OCR_SCALE, _OCR_PIXELS / max(page.get_size())), grayscale=True)) as bitmap:
        pixels, width, stride = bytes(bitmap.buffer), bitmap.width, bitmap.stride
        greymap = b"P5 %d %d 255\n" % (width, bitmap.height)
    greymap += b"".join(pixels[start : start + width] for start in range(0, len(pixels), stride))
    return [_Row(line) for line in ocr.read_lines(greymap)]


def _printed(pages: list[list[_Row]]) -> list[Printed]:
    """The lines of all pages in one run, without running heads and page numbers."""
    sizes: Counter[float] = Counter()
    for row in chain.from_iterable(pages):
        sizes[row.size] += len(row.text) if row.size else 0
    body = max(sizes, key=sizes.__getitem__, default=0)
    margins = [
        {key for row in _margin_rows(rows) for key in _running_keys(row.text, number)}
        for number, rows in enumerate(pages)
    ]
    lines: list[Printed] = []
    for number, rows in enumerate(pages):
        nearby = margins[max(0, number - _NEARBY_PAGES) : number + _NEARBY_PAGES + 1]
        page = [Printed(row.text, f"page={number + 1}", _level(row, body, is_opening=number == 0)) for row in rows]
        page = page[:-1] if page and not page[-1].text else page
        for edge in (0, 0, -1, -1):
            if len(page) > 1 and _is_running(page[edge], number, nearby):
                del page[edge]
        lines += page
    return lines


def _margin_rows(rows: list[_Row]) -> list[_Row]:
    written = [row for row in rows if row.text]
    return [*written[:2], *written[-2:]] if len(written) > 4 else []


def _is_running(line: Printed, page: int, nearby: list[set[str]]) -> bool:
    """A sentence is kept however often it recurs."""
    if line.level or (line.text.endswith((".", "。")) and "©" not in line.text):
        return False
    keys = _running_keys(line.text, page)
    return bool(_PAGE_NUMBER.fullmatch(line.text)) or sum(not keys.isdisjoint(margin) for margin in nearby) >= 3


def _running_keys(text: str, page: int) -> set[str]:
    """A running head is the same on each page, but for a number that keeps step with the page's."""
    numbers = re.finditer(r"\d{1,5}", text)
    return {text, *(f"{text[: found.start()]}\0{int(found[0]) - page}\0{text[found.end() :]}" for found in numbers)}


def _level(row: _Row, body: float, *, is_opening: bool) -> int:
    is_large = row.size >= _HEADING_SIZE * body > 0
    if is_large and len(row.text) <= _MAX_HEADING and re.search(r"[^\W\d]{2}.*(?<![.,;。，])$", row.text):
        return 1 if is_opening and row.size >= 1.4 * body else 2
    return 6 if names_back_matter(row.text) and not row.text[0].islower() else 0


def _warning(scans: list[int]) -> str:
    if not scans or ocr.is_installed():
        return ocr.WARNING if scans else ""
    listed = ", ".join(map(str, scans[:10])) + ("…" if len(scans) > 10 else "")
    return f"Pages that are only pictures were not read ({listed}). {ocr.REMEDY}"
