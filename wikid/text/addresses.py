"""Web addresses, apart from how they are spelt."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlsplit

from wikid.digests import digest

_TRACKING = re.compile(r"utm_.*|fbclid|gclid|mc_[ce]id|ref|ref_src|si")
_IN_TEXT = re.compile(r"https?://(?:[^\s<>\"`|()\[\]，。；、（）“”]|\([^\s()]*\))+", re.IGNORECASE)


@lru_cache(maxsize=1 << 14)  # each look at the vault asks for every source's
def address(url: str) -> object:
    """The same for two spellings of one web address."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    query = sorted(pair for pair in parse_qsl(parts.query) if not _TRACKING.fullmatch(pair[0]))
    route = parts.fragment if parts.fragment.startswith(("/", "!")) else ""
    return parts.netloc.lower().removeprefix("www."), unquote(parts.path).rstrip("/"), tuple(query), route


def address_digest(url: str) -> str:
    return digest(address(url), length=8)


def addresses_in(markdown: str) -> set[object]:
    return {address(url.rstrip(".,;:!?*_'")) for url in _IN_TEXT.findall(markdown)}
