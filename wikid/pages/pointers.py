"""A ledger repeats no text that its note shows. Where its content would, it points at the place."""

from collections.abc import Callable, Iterable

import msgspec

from wikid.digests import digest
from wikid.pages.ledger import Mark
from wikid.vault import links, markup

_POINTER = "@"
_SHORTEST = 16  # characters
_STOPS = ".:。："  # a citation may stand before one


def _shown(pieces: Iterable[tuple[str, Mark | None]]) -> dict[str, str]:
    return {mark.fingerprint[:6]: markup.plain(links.labels_only(piece)) for piece, mark in pieces if mark}


def _mapped(value: object, change: Callable[[object], object]) -> object:
    if isinstance(value, list):
        return [_mapped(item, change) for item in value]
    if isinstance(value, dict) and _POINTER not in value:
        return {key: _mapped(item, change) for key, item in value.items()}
    return change(value)


def _changed(content: msgspec.Raw, change: Callable[[object], object]) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(_mapped(msgspec.json.decode(content), change)))


def to_pointers(content: msgspec.Raw, pieces: Iterable[tuple[str, Mark | None]]) -> msgspec.Raw:
    if len(content) < _SHORTEST:
        return content
    shown = _shown(pieces)

    def point(value: object) -> object:
        if isinstance(value, str) and len(words := value.rstrip(_STOPS)) >= _SHORTEST:
            for name, text in shown.items():
                if (start := text.find(words)) >= 0:
                    return {_POINTER: [name, start, len(words), digest(words, length=4), value[len(words) :]]}
        return value

    return _changed(content, point)


def from_pointers(content: msgspec.Raw, pieces: Callable[[], Iterable[tuple[str, Mark | None]]]) -> msgspec.Raw:
    """Text that a person has since changed or removed comes back empty."""
    if b'{"@":' not in bytes(content):
        return content
    shown = _shown(pieces())

    def follow(value: object) -> object:
        match value:
            case {"@": [str(name), int(start), int(length), check, str(stop)]}:
                words = shown.get(name, "")[start : start + length]
                return words + stop if digest(words, length=4) == check else ""
        return value

    return _changed(content, follow)
