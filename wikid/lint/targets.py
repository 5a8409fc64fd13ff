"""Which file a broken link was meant for."""

import posixpath
import re

from wikid.lint.context import LintContext
from wikid.lint.names import GENERIC
from wikid.vault.links import Link
from wikid.vault.resolver import link_name

_EXTENSION = re.compile(r"\.[a-z][a-z0-9]{1,5}$|/$")


def is_citation(link: Link) -> bool:
    return re.fullmatch(r"\^c-[0-9a-f]{6}", link.subpath) is not None


def is_to_a_note(link: Link) -> bool:
    return link.target.endswith(".md") or not _EXTENSION.search(link.target)


def last_part(link: Link) -> str:
    return link.target.rstrip("/").rsplit("/", 1)[-1].removesuffix(".md")


def missing_folder(context: LintContext, path: str, link: Link) -> str:
    """The outermost folder on the link's way that the vault does not have, or ""."""
    folder = posixpath.dirname(link.target)
    if folder.startswith("."):
        folder = posixpath.normpath(posixpath.join(posixpath.dirname(path), folder))
    parts = folder.strip("/").split("/")
    outward = ("/".join(parts[:depth]) for depth in range(1, len(parts) + 1))
    return "" if parts[0] in ("", ".", "..") else next((each for each in outward if each not in context.folders), "")


def namesakes(context: LintContext, path: str, link: Link) -> tuple[str, ...]:
    """The other files with the link's name, title or alias. An empty or broken source is worth no link."""
    name = last_part(link)
    if link.target.endswith("/") or link_name(name) in GENERIC:
        return ()
    named = (file for file in context.catalog.resolver.named(name) if "." in posixpath.basename(file))
    found = dict.fromkeys([*named, *context.names.called(name)])
    return tuple(file for file in found if file != path and file not in context.unusable_sources)


def likely_target(context: LintContext, path: str, link: Link) -> tuple[str, bool]:
    """The file, or "", and whether no other can have been meant."""
    name = last_part(link)
    if link.target.endswith("/") or link_name(name) in GENERIC:
        return "", False
    # A folder that is missing as a whole was not moved file by file: a namesake elsewhere is another file.
    folder = posixpath.dirname(link.target)
    places = (posixpath.normpath(posixpath.join(posixpath.dirname(path), folder)), folder.strip("/"))
    if folder and not context.folders.intersection(places):
        moved = [file for file in context.catalog.resolver.named(name) if file != path]
        return (moved[0], False) if len(moved) == 1 and not context.config.is_source(moved[0]) else ("", False)
    named = [file for file in context.catalog.resolver.named(name) if "." in posixpath.basename(file)]
    for files, exact in ((named or context.names.called(name), True), (context.names.resembling(name), False)):
        others = [file for file in files if file != path]
        # A clip and its digest share a title with the page about their subject.
        if best := [file for file in others if file in context.topic_set] or others:
            return best[0], exact and len(files) == 1
    return "", False
