"""A source is read differently, though its file is the same: carry its claims over to the new reading.

A claim whose quotes are all still there stays as it is. One whose quote has changed hands on its id, and with that its
links, its correction or its deletion.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import chain

from msgspec.structs import replace
from rapidfuzz import fuzz

from wikid.claims import NO_WITNESSES, Claim, Quote, Unit, locator_of
from wikid.ingest.chunk import Units, chunk_digest
from wikid.ingest.verify import verbatim
from wikid.pages.claim_facts import ClaimFacts
from wikid.pages.quotes import fingerprint
from wikid.sources import counterparts


class Carrying:
    """`former` is the earlier reading, if the state folder still has it."""

    def __init__(self, old: Sequence[Claim], chunks: Sequence[Units], former: Sequence[Unit]) -> None:
        self._old = old
        self._units = counterparts.quotable(chain(*chunks))
        self._places = {unit: at for at, unit in enumerate(chain(*chunks))}
        self._chunks = {unit: name for units in chunks for name in [chunk_digest(units)] for unit in units}
        earlier = {*counterparts.quotable(former), *(quote for claim in old for quote in claim.quotes)}
        self._new = [quote for quote in self._units if quote not in earlier]
        self._by_fingerprint = {fingerprint(counterparts.flattened(quote.text)): quote for quote in self._units}
        self._by_fingerprint |= {fingerprint(quote.text): quote for quote in (*earlier, *self._units)}

    def claims(
        self,
        fresh: Sequence[Claim],
        struck: Mapping[str, ClaimFacts],
        corrected: Collection[str],
        cited: Collection[str],
        *,
        afresh: bool,
    ) -> list[Claim]:
        """In the source's order. Those that a person deleted are among them, so that the ledger learns their quotes."""
        left, kept = list(fresh), list[Claim]()
        for claim in self._old:
            if not (quotes := self._counterparts(claim.quotes)):
                continue
            if claim.id in corrected or (quotes == claim.quotes and not afresh):
                kept.append(self._placed(claim, quotes))
            elif heirs := [each for each in left if each.quotes == quotes]:
                left.remove(heir := max(heirs, key=lambda each: fuzz.ratio(each.text, claim.text)))
                kept.append(replace(heir, id=claim.id))
            elif claim.id in cited:
                kept.append(self._placed(replace(self._verbatim(quotes), id=claim.id, subjects=claim.subjects), quotes))
        covered = {quote for claim in kept if not afresh or claim.id in corrected for quote in claim.quotes}
        ids = {claim.id for claim in kept}
        left = [claim for claim in left if claim.id not in ids and not covered.issuperset(claim.quotes)]
        gone = self._struck(struck, left)
        barred = {quote for claim in gone for quote in claim.quotes} - {q for claim in kept for q in claim.quotes}
        left = [claim for claim in left if barred.isdisjoint(claim.quotes)]
        return sorted([*kept, *gone, *left], key=self._place)

    def _counterparts(self, quotes: Sequence[Quote]) -> tuple[Quote, ...]:
        """Empty if one of them has left the text."""
        found = [each if each in self._units else counterparts.nearest(each.text, self._new) for each in quotes]
        return tuple(dict.fromkeys(filter(None, found))) if all(found) else ()

    def _struck(self, struck: Mapping[str, ClaimFacts], newcomers: Sequence[Claim]) -> list[Claim]:
        """The vault has only fingerprints of their quotes."""
        found, unknown = {}, {}
        for name, facts in struck.items():
            quotes = list(filter(None, map(self._by_fingerprint.get, facts.fingerprints(name))))
            if not quotes:
                unknown[name] = facts
            elif now := self._counterparts(quotes):
                found[name] = now
        for name, facts in unknown.items():
            free = [each for each in newcomers if each.quotes not in found.values() and _fits(facts, each)]
            if len(free) == 1 and (now := self._counterparts(free[0].quotes)):
                found[name] = now
        return [self._placed(struck[name].applied_to(Claim(name, "", now)), now) for name, now in found.items()]

    def _verbatim(self, quotes: Sequence[Quote]) -> Claim:
        return verbatim([replace(self._units[each], text=each.text, kind=each.kind) for each in quotes])

    def _placed(self, claim: Claim, quotes: tuple[Quote, ...]) -> Claim:
        unit = self._units[quotes[0]]
        return replace(
            claim,
            quotes=quotes,
            chunk=self._chunks[unit],
            heading=unit.full_heading,
            locator=locator_of([self._units[each] for each in quotes]),
            paragraph=unit.paragraph,
            speaker=unit.speaker if unit.speaker in NO_WITNESSES else claim.speaker or unit.speaker,
        )

    def _place(self, claim: Claim) -> int:
        return max((self._places[self._units[each]] for each in claim.quotes if each in self._units), default=0)


def _fits(facts: ClaimFacts, claim: Claim) -> bool:
    """Whether all that is remembered of a deleted claim is true of this one."""
    is_named = not (facts.subjects and claim.subjects) or not set(facts.subjects).isdisjoint(claim.subjects)
    return is_named and facts.locator in ("", claim.locator)
