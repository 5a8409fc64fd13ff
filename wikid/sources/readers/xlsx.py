"""Excel workbooks: each sheet is a table."""

from datetime import datetime, time
from pathlib import Path

import openpyxl

from wikid.claims import Document
from wikid.sources.readers import isolation
from wikid.sources.readers.builder import Builder
from wikid.sources.readers.package import Package
from wikid.sources.readers.tables import add_table


def read(file: Path) -> Document:
    Package(file).close()  # for its refusals
    builder = Builder()
    workbook = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    for sheet in workbook.worksheets:
        isolation.report_progress()
        sheet.reset_dimensions()  # some programs declare them wrongly
        builder.part(sheet.title)
        add_table(builder, ([_shown(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows()))
    workbook.close()
    return builder.document(file.stem)


def _shown(value: object, number_format: str | None) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, int | float) and "%" in (number_format or ""):
        return f"{value * 100:.12g}%"
    if isinstance(value, float):
        return f"{value:.15g}"  # as many digits as Excel shows
    return "" if value is None else str(value)
