"""What a person did to the claims on a source page. The page itself is the record."""

from msgspec.structs import replace

from wikid.claims import Claim, Quote
from wikid.pages import exhibits, pieces
from wikid.pages.ledger import SourceLedger
from wikid.pages.sheet import Sheet
from wikid.vault import links, markup


def taken_over(sheet: Sheet) -> dict[str, str]:
    """A person's pieces, by the claim ids that they carry."""
    return {found: piece for piece in sheet.written for found in pieces.CLAIM_ANCHOR.findall(piece)}


def visible_ids(sheet: Sheet) -> set[str]:
    firsts = (piece.split("\n", 1)[0] for piece in sheet.generated)
    return {found[-1] for line in firsts if (found := pieces.CLAIM_ANCHOR.findall(line))} | set(taken_over(sheet))


def standing_claims(ledger: SourceLedger, sheet: Sheet) -> list[Claim]:
    """Without those that a person deleted, and with their corrections."""
    visible, theirs = visible_ids(sheet), taken_over(sheet)
    return [_corrected(claim, theirs.get(claim.id)) for claim in ledger.claims if claim.id in visible]


def _corrected(claim: Claim, piece: str | None) -> Claim:
    if piece is None:
        return claim
    item, *after = pieces.split(piece, group_claims=False)
    lines = item.split("\n")
    anchored = next((n for n, line in enumerate(lines) if claim.id in line), 0)
    wording = " ".join(line.strip() for line in lines[: anchored + 1]).replace(f"^{claim.id}", "")
    wording = markup.plain(links.labels_only(wording).removeprefix("- ").removeprefix("* ").replace("**", ""))
    text = " ".join(wording.split())
    # The place in the source and an exhibit's label are wikid's words, set in italics.
    text = text.rsplit(" *(", 1)[0] if claim.locator else text
    if not claim.text and text.startswith("*") and text.endswith("*"):
        text = ""
    listed = [line for line in lines[anchored + 1 :] if line.strip() and not line.strip().startswith("- “")]
    shown = [quote for markdown in ("\n".join(listed), *after) if markdown and (quote := exhibits.read_back(markdown))]
    quotes = tuple(quote for original in claim.quotes if (quote := _as_shown(original, shown)))
    return replace(claim, text=text, quotes=quotes or claim.quotes)


def _as_shown(original: Quote, shown: list[Quote]) -> Quote | None:
    """A sentence is evidence and cannot be corrected. An exhibit is also content, and can."""
    if original.kind in ("sentence", "figure"):
        return original
    match = next((quote for quote in shown if quote.kind == original.kind), None)
    if match is None:
        return None
    shown.remove(match)
    return original if "".join(match.text.split()) == "".join(original.text.split()) else match
