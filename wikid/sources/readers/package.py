"""The ZIP archives of XML parts that DOCX, PPTX, XLSX and EPUB files are."""

import posixpath
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring

from wikid.errors import SourceError
from wikid.sources.readers import limits
from wikid.sources.readers.suffixes import is_media

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # how Office stores both its old formats and whatever has a password


def encrypted() -> SourceError:
    return SourceError("It is encrypted", "Save a copy without the password or copy protection.")


class Package(ZipFile):
    def __init__(self, file: Path) -> None:
        self.fp = None  # ZipFile's finaliser looks at it, even after a refusal
        with file.open("rb") as stream:
            if stream.read(4) == _COMPOUND_FILE:
                remedy = "Save a copy in the current format, without a password."
                raise SourceError("It is encrypted, or in Office's old format", remedy)
        super().__init__(file)
        # zipfile never unpacks more than a part declares.
        unpacked = sum(part.file_size for part in self.infolist() if not is_media(part.filename))
        limits.check(unpacked / limits.MIB, limits.UNPACKED_BYTES / limits.MIB, "MiB when unpacked")
        if any(part.flag_bits & 1 for part in self.infolist()):
            raise encrypted()

    def part(self, name: str) -> bytes:
        limits.check(self.getinfo(name).file_size / limits.MIB, limits.UNPACKED_BYTES / limits.MIB, "MiB when unpacked")
        return self.read(name)

    def xml(self, name: str) -> Element:
        """An empty element, if there is no such part."""
        root: Element = fromstring(self.part(name)) if name in self.NameToInfo else Element("absent")
        return root

    def relations(self, name: str) -> dict[str, str]:
        """The parts that an Office part refers to, by id."""
        folder, base = posixpath.split(name)
        listed = self.xml(posixpath.join(folder, "_rels", base + ".rels"))
        return {entry.get("Id", ""): beside(name, entry.get("Target", "")) for entry in listed}

    def author(self) -> str:
        return self.xml("docProps/core.xml").findtext("{*}creator") or ""


def beside(part: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(part), unquote(target))).lstrip("/")
