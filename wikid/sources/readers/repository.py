"""A code repository is one source: its README and its documentation."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from wikid.claims import Document, Unit
from wikid.errors import HeldError, SourceError
from wikid.sources.readers import formats, limits

_MANIFESTS = {
    *("pyproject.toml", "setup.py", "package.json", "Cargo.toml", "go.mod", "pom.xml", "build.gradle", "Gemfile"),
    *("build.gradle.kts", "CMakeLists.txt", "composer.json", "mix.exs", "Package.swift", "pubspec.yaml", "Makefile"),
}
_README = re.compile(r"readme(\.(md|markdown|rst|txt))?", re.IGNORECASE)
_PROSE = re.compile(r".*\.(md|markdown|mdx|rst)|docs?/.*\.txt", re.IGNORECASE)
_NOT_DOCUMENTATION = re.compile(
    r"(^|/)(node_modules|vendor|third[_-]party|site-packages|venv|_?build|dist|target|tests?|testdata|fixtures)/"
    r"|(^|/)(licen[cs]e|copying|notice|changelog|changes|history|authors|contributing|code.of.conduct|security"
    r"|claude|agents)\.\w+$|(^|/)(requirements[^/]*|robots|CMakeLists)\.txt$",
    re.IGNORECASE,
)


def unpacked(paths: Iterable[str]) -> set[str]:
    """The folders that are repositories though they have no `.git`: a README lies beside a build file."""
    built, described = set(), set()
    for path in paths:
        folder, _, name = path.rpartition("/")
        if name in _MANIFESTS:
            built.add(folder)
        elif _README.fullmatch(name):
            described.add(folder)
    return built & described


def documentation(names: Iterable[str]) -> list[str]:
    """Of the paths inside a repository, those to read, in order."""
    found = (name for name in names if _README.fullmatch(name) or _PROSE.fullmatch(name))
    wanted = (name for name in found if not _NOT_DOCUMENTATION.search(name))
    return sorted(wanted, key=lambda name: (not _README.fullmatch(name), name.count("/"), name))


def read(folder: Path, names: Sequence[str]) -> Document:
    size = sum((folder / name).stat().st_size for name in names)
    if size > limits.TEXT_BYTES:
        remedy = "List part of it under `exclude` in wikid.toml."
        raise SourceError(f"Its documentation is over the limit of {limits.TEXT_BYTES // limits.MIB} MiB", remedy)
    units: list[Unit] = []
    identity_units: list[Unit] = []
    refused = []
    for name in names:
        try:
            part = formats.read(folder / name)
        except HeldError:
            continue
        except SourceError:
            refused.append(name)
            continue
        _extend(units, part.units, part.title)
        _extend(identity_units, part.identity_units or part.units, part.title)
    if not units:
        raise HeldError("It is a code repository with no README or documentation", "Add a README.md to it.")
    warning = f"These files in it could not be read: {', '.join(refused[:10])}." if refused else ""
    from wikid.sources.readers.builder import language_of  # scanning imports this module, and needs no splitter

    identity = tuple(identity_units) if identity_units != units else ()
    return Document(folder.name, tuple(units), warning=warning, language=language_of(units), identity_units=identity)


def _extend(units: list[Unit], added: Iterable[Unit], title: str) -> None:
    offset = units[-1].paragraph if units else 0
    units += (
        msgspec.structs.replace(unit, heading=unit.heading or title, paragraph=unit.paragraph + offset)
        for unit in added
        if unit.kind != "figure"
    )
