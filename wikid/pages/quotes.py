"""The quotes and exhibits under a claim's line, read back."""

import re

from wikid.claims import Quote
from wikid.digests import digest
from wikid.pages import exhibits, pieces
from wikid.vault import links, markup

_QUOTE = re.compile(r" {4}- “(.*)”\s*")


def fingerprint(quote: str) -> str:
    """The same as the id of a claim that has this one quote."""
    return digest(0, quote, length=6)


def words(markdown: str) -> str:
    """Web addresses were set as code only to keep them from being links."""
    text = markup.plain(links.labels_only(markdown))
    return re.sub(r"`([^`\s]+)`", lambda code: code[1] if markup.addresses(code[1]) == [code[1]] else code[0], text)


def shown_quotes(piece: str) -> list[Quote]:
    item, *after = pieces.split(piece, group_claims=False)
    lines = [line.replace("\t", "    ") for line in item.split("\n")[1:] if line.strip()]
    sentences = [Quote(words(found[1])) for line in lines if (found := _QUOTE.fullmatch(line))]
    listed = "\n".join(line for line in lines if not _QUOTE.fullmatch(line))
    return sentences + [exhibits.read_back(markdown) for markdown in (listed, *after) if markdown]
