"""The links on a canvas: its cards that show a file, and the links in its cards of text."""

import msgspec
from msgspec import Struct

from wikid.vault import links


class _Card(Struct):
    file: str | None = None
    text: str | None = None


class _Canvas(Struct):
    nodes: list[_Card] = []


def targets(canvas: str) -> list[str]:
    """None at all if it is damaged, as Obsidian then shows none."""
    try:
        cards = msgspec.json.decode(canvas.removeprefix("\ufeff"), type=_Canvas).nodes
    except (msgspec.DecodeError, RecursionError):
        return []
    in_text = (link.target for card in cards for link in links.scan(card.text or ""))
    return [target for target in (*(card.file for card in cards), *in_text) if target]
