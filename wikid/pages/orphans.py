"""Quotes and exhibits that were left behind when only their claim's line was deleted. They are nobody's writing.

Each is known by its fingerprint in the ledger, so one that a person changed or wrote is never taken for an orphan.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from wikid.pages import formatting, pieces
from wikid.pages.ledger import Ledger, from_json
from wikid.pages.quotes import fingerprint, shown_quotes

REWORDED = "reworded"  # the row of the claims that stand in a person's words
_OPENING = re.compile(r"[ \t]+(?:[-*+]|\d+[.)]) |```|~~~|\$\$|\|")
_LONGEST = 80  # lines of one exhibit
_READINGS = 12


class _Facts(Struct):
    q: str = ""  # as in ClaimFacts


class _Run(NamedTuple):
    lines: list[str]
    quote: str  # its fingerprint, or empty if it is no quote


class Orphans:
    def __init__(self, ledgers: Sequence[Ledger], region: str) -> None:
        facts: dict[str, str] = {}
        for ledger in (each for each in ledgers if each.kind in ("source", "part")):
            reworded = " ".join(ledger.tagged(REWORDED)).split()
            rows = (each.partition(" ") for each in ledger.tagged("claim"))
            facts |= {name: text for name, _, text in rows if name in reworded}
            facts |= {each.claims[0]: each.facts for each in ledger.marks if each.claims and "/" not in each.claims[0]}
        self._facts = facts
        gone = facts.keys() - set(pieces.CLAIM_ANCHOR.findall(region)) if facts else set()
        self._orphaned = {quote for claim_id in gone for quote in self._quotes_of(claim_id)}

    def _quotes_of(self, claim_id: str) -> list[str]:
        if claim_id not in self._facts:
            return []
        facts = from_json(self._facts[claim_id].partition(" ")[2], _Facts) or _Facts()
        return facts.q.split() or [claim_id.removeprefix("c-")]

    def remainders(self, piece: str) -> list[str]:
        """What the piece may be without them, the likeliest first. Empty if it has none."""
        if not self._orphaned:
            return []
        own = [quote for claim_id in pieces.CLAIM_ANCHOR.findall(piece) for quote in self._quotes_of(claim_id)]
        runs = list(self._runs(piece, self._orphaned.union(own)))
        # Two claims may share a quote, which a claim does not show if it is the same as its line.
        texts = (self._without(runs, spared) for spared in (own, []))
        return [] if not any(run.quote in self._orphaned for run in runs) else list(dict.fromkeys(texts))

    def _without(self, runs: Sequence[_Run], own: Sequence[str]) -> str:
        """From a person's first line under the claim on, everything stays: they may have put it there."""
        spared, is_under_claim, is_theirs = list(own), False, False
        kept: list[str] = []
        for at, run in enumerate(runs):
            is_bare_marker = run.lines[0].strip() in ("-", "*", "+") and any(each.quote for each in runs[at + 1 :][:1])
            if run.quote in spared:
                spared.remove(run.quote)
            elif not is_theirs and (run.quote in self._orphaned or is_bare_marker):
                while kept and not kept[-1].strip():
                    kept.pop()
                continue
            elif not run.quote and run.lines[0].strip():
                is_theirs = is_theirs or is_under_claim
                is_under_claim = is_under_claim or pieces.CLAIM_ANCHOR.search(run.lines[0]) is not None
            kept += run.lines
        return "\n".join(kept).strip("\n")

    def _runs(self, piece: str, known: set[str]) -> Iterator[_Run]:
        lines, at = list(pieces.lines_of(piece)), 0
        while at < len(lines):
            ends = range(min(len(lines), at + _LONGEST), at, -1) if _OPENING.match(lines[at]) else ()
            spans = (lines[at:end] for end in ends if lines[end - 1].strip())
            found = (_Run(span, quote) for span in spans for quote in _fingerprints(span) if quote in known)
            run = next(found, _Run([lines[at]], ""))
            yield run
            at += len(run.lines)


def _fingerprints(lines: list[str]) -> Iterator[str]:
    """Those that the lines may have as one quote or exhibit."""
    item = "\n".join(["- claim", *([] if lines[0][0] in " \t" else [""]), *lines])
    if len(pieces.split(item, group_claims=False)) > (1 if lines[0][0] in " \t" else 2):
        return
    for text in (item, *islice(formatting.readings(item), _READINGS)):
        if len(quotes := shown_quotes(text)) == 1:
            yield fingerprint(quotes[0].text)
