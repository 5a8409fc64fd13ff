"""What a person did to the claims on a source page. The page itself is the record."""

import re

from msgspec.structs import replace

from wikid.claims import Claim, Quote
from wikid.pages import formatting, gists, pieces
from wikid.pages.managed_note import ManagedNote
from wikid.pages.quotes import shown_quotes, words

_ITEM_START = re.compile(r"[ \t>]*([-*+]|\d+[.)]) +(\[.\] )?")
_ANNOTATION = re.compile(
    r"(?P<code>\\.|`[^`]+`|\$[^$]+\$|\[\[.*?\]\])|%%.*?%%|<!--.*?-->|~~.*?~~|==|\*\*|(?<!\S)#[^\s#]+"
)


def taken_over(managed: ManagedNote) -> dict[str, str]:
    """A person's pieces, by the claim ids that they carry."""
    return {found: piece for piece in managed.written for found in pieces.CLAIM_ANCHOR.findall(piece)}


def visible_ids(managed: ManagedNote) -> set[str]:
    firsts = (piece.split("\n", 1)[0] for piece, mark in managed.pieces if mark)
    return {found[-1] for line in firsts if (found := pieces.CLAIM_ANCHOR.findall(line))} | set(taken_over(managed))


def corrected(claim: Claim, piece: str) -> Claim:
    """The claim, with its first quotes, as a person's piece now has it."""
    lines = formatting.restyled(gists.with_first_code(piece, claim.quotes)).split("\n")
    last = next(at for at, line in enumerate(lines) if f"^{claim.id}" in line)
    first = next((at for at in range(last, -1, -1) if _ITEM_START.match(lines[at])), last)
    text = _words(" ".join(lines[first : last + 1])) or claim.text
    # The speaker, the place in the source and an exhibit's label are wikid's words, set in italics.
    text = text.rsplit(" *(", 1)[0] if claim.locator or claim.speaker else text
    if claim.exhibits and re.fullmatch(r"\*[^*]+\*", text):
        text = ""
    if first or len(pieces.CLAIM_ANCHOR.findall(piece)) > 1:  # it was moved in among other items
        return replace(claim, text=text)
    shown = shown_quotes("\n".join([lines[0], *lines[last + 1 :]]))
    quotes = tuple(quote for original in claim.quotes if (quote := _as_shown(original, shown)))
    return replace(claim, text=text, quotes=quotes or claim.quotes)


def _words(markdown: str) -> str:
    """What the item says, without the marks that a reader makes in it."""
    bare = pieces.CLAIM_ANCHOR.sub("", _ITEM_START.sub("", markdown, count=1))
    bare = _ANNOTATION.sub(lambda found: found["code"] or "", bare)
    return " ".join(words(bare).split())


def _as_shown(original: Quote, shown: list[Quote]) -> Quote | None:
    """A sentence is evidence and cannot be corrected. An exhibit is also content, and can."""
    if original.kind in ("sentence", "figure"):
        return original
    match = next((quote for quote in shown if quote.kind == original.kind), None)
    if match is None:
        return None
    shown.remove(match)
    return original if "".join(match.text.split()) == "".join(original.text.split()) else match
