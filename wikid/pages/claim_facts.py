"""What a source page's ledger keeps of a claim: all but its words."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from wikid.claims import Claim, ClaimKind, Record, Relation, RelationKind
from wikid.pages.claim_items import Patch, in_shown_order
from wikid.pages.ledger import as_comment_text, from_json
from wikid.pages.quotes import fingerprint


class ClaimFacts(Record, frozen=True):
    chunk: str = ""
    subjects: tuple[str, ...] = ()
    kind: ClaimKind = "fact"
    speaker: str = msgspec.field(default="", name="by")
    as_of: str = ""
    locator: str = msgspec.field(default="", name="at")
    quotes: str = msgspec.field(default="", name="q")  # their fingerprints, unless the claim's id is the only one's
    order: tuple[int, ...] = ()  # where each quote is shown, unless that is their order
    relations: tuple[tuple[RelationKind, str, str], ...] = ()
    patch: Patch = ()

    @classmethod
    def of(cls, claim: Claim, patch: Patch = ()) -> "ClaimFacts":
        quotes = " ".join(fingerprint(quote.text) for quote in claim.quotes)
        shown = in_shown_order(claim.quotes)
        return cls(
            claim.chunk,
            claim.subjects,
            claim.kind,
            claim.speaker,
            claim.as_of,
            claim.locator,
            "" if f"c-{quotes}" == claim.id else quotes,
            () if shown == list(claim.quotes) else tuple(map(shown.index, claim.quotes)),
            tuple((each.kind, each.other, each.pin) for each in claim.relations),
            patch,
        )

    def fingerprints(self, claim_id: str) -> list[str]:
        return self.quotes.split() or [claim_id.removeprefix("c-")]

    def applied_to(self, claim: Claim) -> Claim:
        return replace(
            claim,
            chunk=self.chunk,
            subjects=self.subjects,
            kind=self.kind,
            speaker=self.speaker,
            as_of=self.as_of,
            locator=self.locator,
            relations=tuple(Relation(*each) for each in self.relations),
        )


class FactsCodec:
    """`0:1,4 {"kind":"opinion"}`: the chunk and subjects by their numbers in the ledger, then whatever is unusual."""

    def __init__(self, chunks: Sequence[str], subjects: Sequence[str]) -> None:
        self._chunks = {str(number): name for number, name in enumerate(chunks)}
        self._subjects = {str(number): name for number, name in enumerate(subjects)}
        self._chunk_numbers = {name: number for number, name in self._chunks.items()}
        self._subject_numbers = {name: number for number, name in self._subjects.items()}

    def encode(self, facts: ClaimFacts) -> str:
        subjects = ",".join(filter(None, map(self._subject_numbers.get, facts.subjects)))
        rest = as_comment_text(replace(facts, chunk="", subjects=()))
        return f"{self._chunk_numbers.get(facts.chunk, '')}:{subjects}" + ("" if rest == "{}" else f" {rest}")

    def decode(self, text: str) -> ClaimFacts:
        numbers, _, json = text.partition(" ")
        chunk, _, subjects = numbers.partition(":")
        return replace(
            (json and from_json(json, ClaimFacts)) or ClaimFacts(),
            chunk=self._chunks.get(chunk, ""),
            subjects=tuple(filter(None, map(self._subjects.get, subjects.split(",")))),
        )
