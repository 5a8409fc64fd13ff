"""PowerPoint decks: each slide's title, text, tables, charts and speaker's notes.

The XML is read directly, because python-pptx would add 28 MB, mostly for pictures that are never looked at.
"""

from pathlib import Path
from xml.etree.ElementTree import Element

from wikid.claims import Document
from wikid.errors import SourceError
from wikid.sources.readers import limits
from wikid.sources.readers.builder import Builder
from wikid.sources.readers.equations import name_of
from wikid.sources.readers.package import Package

_DECK = "ppt/presentation.xml"
_TITLES = ("title", "ctrTitle")
_FURNITURE = ("sldNum", "ftr", "hdr", "dt")


def read(file: Path) -> Document:
    builder = Builder()
    titles = []
    with Package(file) as package:
        if _DECK not in package.namelist():
            raise SourceError("It is no PowerPoint deck", "Give it its true extension.")
        parts = package.relations(_DECK)
        slides = package.xml(_DECK).findall("{*}sldIdLst/{*}sldId")
        limits.check(len(slides), limits.PAGES, "slides")
        for number, slide in enumerate(slides, 1):
            builder.locator = f"slide={number}"
            relation = next(value for key, value in slide.attrib.items() if key.endswith("}id"))
            titles.append(_add_slide(builder, package, parts[relation]))
        return builder.document(titles[0] if titles and titles[0] else file.stem, author=package.author())


def _add_slide(builder: Builder, package: Package, part: str) -> str:
    """Returns its title."""
    slide = package.xml(part)
    title = " ".join(_text(shape) for shape in slide.iterfind(".//{*}sp") if _role(shape) in _TITLES).strip()
    builder.part(title)
    before = len(builder.units)
    _add_shapes(builder, slide)
    for related in package.relations(part).values():
        if "/charts/" in related:
            _add_chart(builder, package.xml(related))
        elif "/notesSlides/" in related:
            _add_shapes(builder, package.xml(related))
        elif "/diagrams/data" in related:
            for paragraph in package.xml(related).iterfind(".//{*}p"):
                builder.prose(_text(paragraph))
    if len(builder.units) == before:
        builder.prose(title)  # the title is all that the slide says
    return title


def _add_shapes(builder: Builder, parent: Element) -> None:
    for shape in parent:
        if name_of(shape) == "tbl":
            builder.table([_text(cell) for cell in row.iterfind("{*}tc")] for row in shape.iterfind("{*}tr"))
        elif name_of(shape) == "p":
            builder.prose(_text(shape))
        elif name_of(shape) != "Fallback" and _role(shape) not in (*_TITLES, *_FURNITURE):
            _add_shapes(builder, shape)


def _add_chart(builder: Builder, chart: Element) -> None:
    def points(series: Element, axis: str) -> dict[str, str]:
        return {point.get("idx", ""): point.findtext("{*}v", "") for point in series.iterfind(f"{{*}}{axis}//{{*}}pt")}

    every = chart.findall(".//{*}ser")
    if every and (categories := points(every[0], "cat")):
        head = ["", *(series.findtext("{*}tx//{*}v", "") for series in every)]
        values = [points(series, "val") for series in every]
        builder.table([head, *([name, *(row.get(key, "") for row in values)] for key, name in categories.items())])


def _role(shape: Element) -> str:
    placeholder = shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
    return "" if placeholder is None else placeholder.get("type", "")


def _text(element: Element) -> str:
    pieces = ((name_of(node), node.text or "") for node in element.iter())
    return "".join(text if name == "t" else " " for name, text in pieces if name in ("t", "br", "p"))
