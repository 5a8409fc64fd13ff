"""A paragraph cut into sentences, in any language, with every character kept.

The English split makes up the identity of every source, whatever its language, so a change to it raises the readers'
EDITION.
"""

import re
from collections.abc import Iterator

from sentencex import segment

from wikid.text import languages

_NO_OPENER = r"(?!(?:The|This|These|That|It|In|He|She|They|We|An?|But|For|If|As)\b)"
_UNSPLITTABLE = re.compile(
    r"`[^`]+`|\$[^$\s][^$]{0,500}(?<!\s)\$(?!\d)|\b(?i:eqs?|figs?|std|sec|ch|vol|pp?|art|approx|ca?)\. (?=\(?\d)"
    r"|(?:^|(?<=[.:] ))\d{1,2}\. (?=[A-Z])"
    rf"|(?<=[a-z] )[A-HJ-UW]\. {_NO_OPENER}(?=[A-Z][a-z])"
)
# As in D-N.Y., J.D. Vance and 1:40 p.m. ET. These are not shielded, since sentencex knows many, such as U.S., by sight.
_DOTTED_LETTERS = re.compile(
    rf"\b[A-Z]\.(?=[A-Z]\.)|(?<=\b[A-Z]\.)[A-Z]\. {_NO_OPENER}(?=[A-Z][a-z])|(?<=[\d ])[ap]\.m\. {_NO_OPENER}(?=[A-Z])"
)
_DOTTED_NAME = re.compile(r".? \.\w")  # .NET or .env
_OPENING_QUOTE = re.compile(r"\s[\"“‘]\w")  # sentencex leaves one that is never closed with the sentence before it
_AFTER_CJK_STOP = re.compile(r"(?<=[。！？])(?![」』”）)。！？])")
_AFTER_PLAIN_STOP = re.compile(r"(?<=[a-z]{4}[.!?] )(?=[A-Z])")
_LONG = 400  # characters. sentencex never cuts inside quotation marks or brackets, however far they reach
_LONGEST = 1200  # text with no punctuation is cut at a space
_WINDOW = 20_000


def sentences(text: str, language: str = "") -> list[str]:
    """`language` is that of the whole document."""
    shielded = _UNSPLITTABLE.sub(_shield, text)
    no_ends = {at + 1 for found in _DOTTED_LETTERS.finditer(text) for at in range(*found.span())}
    ends = [end for end in _ends(shielded, languages.DEFAULT) if end not in no_ends]
    lists = languages.get(language)
    if len(ends) > 1 and lists.code not in (languages.DEFAULT, languages.UNLISTED):
        # A language only takes cuts away: each knows the abbreviations that the other would cut at.
        own = set(_ends(lists.pattern("unsplittable", "<entries>").sub(_shield, shielded), lists.code))
        ends = [end for end in ends if end in own]
    found, position = [], 0
    for end in (*ends, len(text)):
        while end - position > _LONGEST:
            space = text.rfind(" ", position + 1, position + _LONGEST // 2)
            cut = space if space > 0 else position + _LONGEST // 2
            found.append(text[position:cut].strip())
            position = cut
        found.append(text[position:end].strip())
        position = end
    return [sentence for sentence in found if sentence]


def _shield(match: re.Match[str]) -> str:
    return re.sub(r"\S", "X", match[0])


def _ends(text: str, language: str) -> Iterator[int]:
    """Works through a window at a time, so that a book with no paragraph breaks costs no more than one with them."""
    position = 0
    while position < len(text):
        limit = position + _WINDOW
        pieces = list(_pieces(text[position:limit], language))
        if limit < len(text) and len(pieces) > 1:
            pieces.pop()  # the window may have cut it short
        start = position
        for piece in pieces:
            if (found := text.find(piece, position, limit)) >= 0:
                position = found + len(piece)
                if _OPENING_QUOTE.match(text, max(0, position - 2)):
                    yield position - 1
                elif not _DOTTED_NAME.match(text, max(0, position - 2)):
                    yield position
        if position == start or limit >= len(text):
            position = limit


def _pieces(text: str, language: str) -> Iterator[str]:
    for whole in segment(language, text):
        for part in _AFTER_CJK_STOP.split(whole):
            yield from _AFTER_PLAIN_STOP.split(part) if len(part) > _LONG else (part,)
