"""Which ledger a region goes with, where the note has several, or its own is damaged or out of step with it."""

from collections.abc import Sequence

from msgspec.structs import replace

from wikid.pages.ledger import Ledger, Mark
from wikid.pages.ledger_comments import LedgerComments
from wikid.pages.recognition import Recogniser

_VITAL_ROWS = ("origin", "subject")
_TO_MEND = "!"  # no inputs have a digest that ends so, and the note is therefore written again


def choose(comments: LedgerComments, known: Ledger | None, region: str) -> Ledger | None:
    """`known` is the state folder's."""
    if comments.is_tidy and not (known and _fits_better(known, comments.sound[0], region)):
        return comments.sound[0]
    chosen: Ledger | None
    if comments.sound and not comments.is_tidy:
        ours = [each for each in comments.sound if known and each.id == known.id] or comments.sound
        chosen = _united(ours, region)
    else:
        chosen = known or _if_whole(comments.remnant, region)
    if chosen is None:
        return None
    strays = tuple(dict.fromkeys((*chosen.strays, *comments.strays)))
    return replace(chosen, input_digest=_edition(chosen) + _TO_MEND, strays=strays)


def needs_mending(ledger: Ledger) -> bool:
    return ledger.input_digest.endswith(_TO_MEND)


def _edition(ledger: Ledger) -> str:
    return ledger.input_digest.removesuffix(_TO_MEND)


def _standing(ledgers: Sequence[Ledger], region: str) -> list[Mark]:
    return [each.mark for each in Recogniser(ledgers).pieces_of(region) if each.mark]


def _fits_better(known: Ledger, own: Ledger, region: str) -> bool:
    """The note's ledger has lost rows, or has come without the text that it describes."""
    if not own.id or (known.id, known.format) != (own.id, own.format):
        return False
    is_same_edition = _edition(known) == own.input_digest != ""
    if is_same_edition and any(known.tagged(tag) and not own.tagged(tag) for tag in _VITAL_ROWS):
        return True
    if {mark.fingerprint for mark in known.marks} <= {mark.fingerprint for mark in own.marks}:
        return False
    standing = _standing([own], region)
    if len(standing) == len(own.marks) and not is_same_edition:
        return False
    earlier = _standing([known], region)
    explains_more = not {mark.fingerprint for mark in earlier} <= {mark.fingerprint for mark in standing}
    return explains_more and (is_same_edition or len(earlier) == len(known.marks))


def _united(versions: Sequence[Ledger], region: str) -> Ledger:
    """Two versions were merged. What either calls wikid's is so, and what the merge left out is nobody's removal."""

    def fit(ledger: Ledger) -> int:
        return 2 * len(_standing([ledger], region)) - len(ledger.marks)

    best = max(versions, key=fit)
    same = [best, *(each for each in versions if each.id == best.id and each is not best)]
    return replace(
        best,
        marks=tuple(_standing(same, region)) if same[1:] else best.marks,
        dropped=tuple(sorted({key for each in same for key in each.dropped})),
        hidden=tuple(sorted({ref for each in same for ref in each.hidden})),
    )


def _if_whole(remnant: Ledger | None, region: str) -> Ledger | None:
    """A ledger that is cut short will do if it still accounts for all of the region."""
    found = Recogniser([remnant]).pieces_of(region) if remnant else []
    return remnant if found and all(each.mark for each in found) else None
