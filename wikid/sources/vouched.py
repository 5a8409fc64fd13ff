"""Sources that need not be parsed, since the vault remembers the digest of a file with the same fingerprint.

Such an entry is enough to tell a source's state, and is not stored.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from wikid.sources import content
from wikid.sources.entries import Entry
from wikid.sources.readers.properties import SourceProperties
from wikid.sources.readers.suffixes import MEDIA
from wikid.text import header

FINGERPRINT_LENGTH = 8
_WEB_ADDRESS = re.compile(r"://[^\s)\]>\"']+")
_MEDIA_SUFFIX = re.compile("|".join(map(re.escape, MEDIA)), re.IGNORECASE)


class Voucher(NamedTuple):
    digest: str
    url: str = ""


def entry_for(blank: Entry, file: Path, vouchers: Mapping[str, Voucher]) -> Entry | None:
    """None if it has to be parsed after all. `vouchers` are by short fingerprint."""
    if not vouchers or file.suffix.lower() not in (".md", ".pdf"):
        return None
    try:
        text = content.small_text(file)
        if text is None and file.suffix.lower() == ".md":
            return None
        fingerprint = content.fingerprint(file) if text is None else content.fingerprint_of(text)
    except OSError:
        return None
    if (voucher := vouchers.get(fingerprint[:FINGERPRINT_LENGTH])) is None:
        return None
    entry = replace(blank, digest=voucher.digest, url=voucher.url, file=fingerprint)
    if text is None:
        return entry
    # Properties are no part of a fingerprint, and only a reader can tell which pictures are a note's attachments.
    properties = SourceProperties(header.split(text).header)
    if properties.is_an_agents or _MEDIA_SUFFIX.search(_WEB_ADDRESS.sub("", text)):
        return None
    return replace(entry, url=properties.url or entry.url, created=properties.created, focus=properties.focus)
