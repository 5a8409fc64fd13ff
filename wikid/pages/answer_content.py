"""What an answer says and what it rests on. A filed answer keeps this in its ledger, so it is a stored format."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal

from msgspec.structs import replace

from wikid.claims import Quote, Record

# Those of prose, and `quoted`, which has no text: its evidence speaks for itself.
Voice = Literal["sourced", "background", "assessment", "none", "quoted"]
# Those of prose, the sides of a `dispute`, and the reason for a `change` of conclusion.
PartKind = Literal[
    "heading", "subheading", "paragraph", "callout", "item", "steps", "table", "formula", "exhibit", "dispute", "change"
]
NOTE = "note-"  # before the digest of a person's own note, which is no source


class Reference(Record, frozen=True):
    """A source or a note, as the foot lists it. One that has gone leaves a blank, so the others keep their numbers."""

    digest: str = ""
    label: str = ""
    title: str = ""
    byline: str = ""
    is_note: bool = False


class Evidence(Record, frozen=True):
    """A claim of this wiki, or a passage of a source or of a person's note."""

    source: str = ""  # the file
    digest: str = ""
    quotes: tuple[Quote, ...] = ()
    text: str = ""  # the claim, where it is not the quote itself
    claim: str = ""  # `ref@pin`
    page: str = ""  # where the claim stands
    locator: str = ""
    speaker: str = ""
    superseded: bool = False
    position: int = 0  # of a passage, among its file's lines, from 1
    is_stale: bool = False  # the note no longer has these words
    is_missing: bool = False  # the note is not there

    @property
    def statement(self) -> str:
        return self.text or " ".join(quote.text for quote in self.quotes if quote.kind == "sentence")

    @property
    def exhibits(self) -> list[Quote]:
        return [quote for quote in self.quotes if quote.kind not in ("sentence", "figure")]

    @property
    def ref(self) -> str:
        return self.claim.partition("@")[0]

    @property
    def is_note(self) -> bool:
        return self.digest.startswith(NOTE)


class Statement(Record, frozen=True):
    texts: tuple[str, ...] = ()  # a sentence, or the cells of a row
    cites: tuple[int, ...] = ()  # places in the answer's evidence
    voice: Voice = "sourced"


class Part(Record, frozen=True):
    key: str  # names its place, even after a person has changed its words
    lines: tuple[tuple[Statement, ...], ...]  # one for each step, row or side, else just one
    kind: PartKind = "paragraph"
    first_step: int = 1

    @property
    def statements(self) -> list[Statement]:
        return [statement for line in self.lines for statement in line]

    @property
    def cites(self) -> set[int]:
        return {place for statement in self.statements for place in statement.cites}

    def only(self, is_kept: Callable[[Statement], bool]) -> "Part | None":
        head = self.lines[:1] if self.kind == "table" else ()
        lines = tuple(filter(None, (tuple(filter(is_kept, line)) for line in self.lines[len(head) :])))
        return replace(self, lines=head + lines) if lines else None


class Inquiry(Record, frozen=True):
    """Where the evidence was looked for, so that it can be looked for again with no call."""

    searches: tuple[str, ...] = ()
    is_about_library: bool = False
    is_wide: bool = False
    linked: tuple[str, ...] = ()  # the files that the question links


class Content(Record, frozen=True):
    question: str
    format: str = "note"
    edition: str = ""  # of the answer as first written
    verbatim: bool = False  # no model wrote it
    parts: tuple[Part, ...] = ()
    evidence: tuple[Evidence, ...] = ()  # all of it is cited
    references: tuple[Reference, ...] = ()
    missing: str = ""  # what it was asked to work from, and could not
    inquiry: Inquiry = Inquiry()
    seen: str = ""  # a short digest of each source that was looked at
    follows: str = ""  # the series, if wikid wrote this edition by itself

    @property
    def series(self) -> str:
        """The edition that names its blocks. A person's removals hold for as long as this is the same."""
        return self.follows or self.edition

    def block_key(self, key: str) -> str:
        return f"{self.series} {key}"

    @property
    def statements(self) -> list[Statement]:
        return [statement for part in self.parts for statement in part.statements if statement.cites]

    @property
    def sources(self) -> dict[str, str]:
        """The files that it cites, by digest. A person's notes are not among them."""
        return {each.digest: each.source for each in self.evidence if not each.is_note}

    @property
    def lead(self) -> Part | None:
        """Its conclusion."""
        return next((part for part in self.parts if part.cites and part.kind != "change"), None)

    def cited(self, statement: Statement) -> list[Evidence]:
        return [self.evidence[place] for place in statement.cites if 0 <= place < len(self.evidence)]

    def reference(self, digest: str) -> Reference:
        return next((each for each in self.references if each.digest == digest), Reference(digest))

    def words(self, statement: Statement) -> str:
        if statement.voice != "quoted":
            return "\t".join(statement.texts)
        cited = self.cited(statement)
        said = " ".join(dict.fromkeys(filter(None, (each.statement for each in cited))))
        if not said or any(each.text for each in cited):
            return said
        return f"{cited[0].speaker}: “{said}”" if cited[0].speaker else f"“{said}”"

    def plain(self, part: Part | None) -> str:
        return " ".join(map(self.words, part.statements if part else ())).replace("**", "").replace("\t", " | ")

    def mapped(self, current: Callable[[Evidence], Evidence | None]) -> "Content":
        """With each piece of evidence as it is now, and without what rested on one that is gone."""
        now = [current(each) for each in self.evidence]
        gone = {place for place, each in enumerate(now) if each is None}
        parts = [part for section in _sections(self.parts) for part in _surviving(section, gone)]
        return self.with_parts(parts, now)

    def with_parts(self, parts: Sequence[Part], evidence: Sequence[Evidence | None]) -> "Content":
        """It keeps only the evidence that the parts cite, in the order of citing."""
        cited = (place for part in parts for statement in part.statements for place in statement.cites)
        kept = {place: each for place in cited if 0 <= place < len(evidence) and (each := evidence[place])}
        places = {old: new for new, old in enumerate(kept)}

        def renumbered(line: Iterable[Statement]) -> tuple[Statement, ...]:
            return tuple(replace(each, cites=tuple(places[n] for n in each.cites if n in places)) for each in line)

        digests = {each.digest for each in kept.values()}
        return replace(
            self,
            parts=tuple(replace(part, lines=tuple(map(renumbered, part.lines))) for part in parts),
            evidence=tuple(kept.values()),
            references=tuple(
                each if each.digest in digests else Reference(is_note=each.is_note) for each in self.references
            ),
        )


def _sections(parts: Iterable[Part]) -> Iterator[list[Part]]:
    section: list[Part] = []
    for part in parts:
        if part.kind == "heading":
            yield section
            section = []
        section.append(part)
    yield section


def _surviving(section: list[Part], gone: set[int]) -> list[Part]:
    """As in an article, a part goes whole, and takes its section's unsourced text, which may echo it."""
    if all(gone.isdisjoint(part.cites) for part in section):
        return section

    def is_sound(statement: Statement) -> bool:
        return statement.voice in ("sourced", "quoted") and gone.isdisjoint(statement.cites)

    whole = (part for part in section if part.kind == "dispute" or gone.isdisjoint(part.cites))
    left = list(filter(None, (part if part.kind == "heading" else part.only(is_sound) for part in whole)))
    return left if any(part.cites for part in left) else []
