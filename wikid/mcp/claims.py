"""A claim as an agent is shown it."""

from msgspec.structs import replace

from wikid.claims import Claim
from wikid.knowledge import credit
from wikid.knowledge.claim_names import name_of
from wikid.knowledge.store import Store, StoredClaim
from wikid.mcp import results


def proposed(claim: Claim, source: str) -> results.Claim:
    quotes = [quote.text for quote in claim.quotes if quote.text]
    quotes = [] if " ".join(quotes) == claim.statement else quotes
    exhibit = claim.exhibits[0].kind if claim.exhibits else ""
    return results.Claim(
        claim.id, claim.statement, quotes, source, claim.kind, claim.speaker, claim.as_of, exhibit, claim.heading
    )


def standing(store: Store, cited: StoredClaim) -> results.Claim:
    return replace(
        proposed(cited.claim, cited.source.origin.path),
        id=name_of(store, cited),
        speaker=credit.speaker_of(cited),
        date=credit.date_of(cited),
        relations=tuple(results.Relation(each.kind, name_of(store, each.other)) for each in store.relations([cited])),
    )
