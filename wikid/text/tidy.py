"""Text without what nobody meant to be in it."""

import re
import unicodedata
from functools import lru_cache

from wikid.text.words import CJK

PAYLOAD = re.compile(
    r"data:[\w/+.-]+;base64,[A-Za-z0-9+/=]+"
    r"|(?<![\w+/])(?=[\w+/]{0,200}\d)(?:[A-Za-z0-9+/]{200,}|(?:[A-Za-z0-9+/]{64,76}\s+){3,}[A-Za-z0-9+/]*)={0,2}"
)
INVISIBLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f\u00ad\u200b\u2060\ufeff\ufffe\ud800-\udfff]")
_CJK_OR_MARK = f"[{CJK}\u3000-\u303f\uff00-\uffef]"
_CJK_GAP = re.compile(f"(?<={_CJK_OR_MARK})(?<![\uac00-\ud7af]) (?={_CJK_OR_MARK})")
_WIKILINK_MARKS = re.compile(r"\[\[(?:[^\]|]*\|)?|\]\]")


def tidy(text: str) -> str:
    """One line, composed, without payloads, invisible characters or the spaces that clippers put around CJK links."""
    text = " ".join(PAYLOAD.sub("", INVISIBLE.sub("", text)).split())
    return text if text.isascii() else _CJK_GAP.sub("", unicodedata.normalize("NFC", text))


@lru_cache(maxsize=256)  # each highlight is compared with its neighbours
def letters(text: str) -> str:
    """What two copies of a text share, whatever their case, spacing and punctuation."""
    return "".join(filter(str.isalnum, text.casefold()))


def without_wikilinks(text: str) -> str:
    """Only the words of each link stay, as the Web Clipper's `[[Author]]` needs."""
    return _WIKILINK_MARKS.sub("", text)
