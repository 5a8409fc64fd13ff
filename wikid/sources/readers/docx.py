"""Word documents, by way of HTML, which keeps their headings, lists and tables."""

from io import BytesIO
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring
from zipfile import ZipFile

import mammoth

from wikid.claims import Document
from wikid.sources.readers import equations, hypertext
from wikid.sources.readers.builder import Builder
from wikid.sources.readers.markdown import add_markdown
from wikid.sources.readers.package import Package

_BODY = "word/document.xml"
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_STYLES = "\n".join(
    [
        "p[style-name='Title'] => h1:fresh",
        "p[style-name='Source Code'] => pre:separator('\\n')",
        "p[style-name^='toc '] => !",
    ]
)


def read(file: Path) -> Document:
    with Package(file) as package:
        author = package.author()
        html = mammoth.convert_to_html(_with_tex(package), style_map=_STYLES, convert_image=lambda _: []).value
    builder = Builder()
    add_markdown(builder, hypertext.to_markdown(hypertext.parse(html)), convert_html=False)
    return builder.document(builder.first_heading or file.stem, author=author)


def _with_tex(package: Package) -> BytesIO:
    """A copy whose equations are runs of TeX, since mammoth would drop them."""
    copy = BytesIO()
    with ZipFile(copy, "w") as archive:
        for name in package.namelist():
            if name.endswith((".xml", ".rels")):
                content = package.part(name)
                if name == _BODY and b"oMath" in content:
                    content = tostring(_replace_equations(package.xml(name)), encoding="utf-8")
                archive.writestr(name, content)
    return copy


def _replace_equations(parent: Element) -> Element:
    for position, child in enumerate(parent):
        if fence := {"oMathPara": "$$", "oMath": "$"}.get(equations.name_of(child)):
            parent[position] = Element(f"{_WORD}r")
            tex = equations.to_tex(child).strip()
            SubElement(parent[position], f"{_WORD}t").text = tex and f"{fence}{tex}{fence}"
        else:
            _replace_equations(child)
    return parent
