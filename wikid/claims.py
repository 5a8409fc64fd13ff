"""The domain: a source is read into units, and units are compiled into claims about subjects.

Text in these types is plain, apart from `code spans` and $maths$.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from wikid.digests import digest

UnitKind = Literal["sentence", "code", "math", "table", "list", "figure"]
ClaimKind = Literal["fact", "opinion", "prediction", "instruction"]
Category = Literal["person", "organization", "place", "other"]
RelationKind = Literal["same", "contradicts", "supersedes", "superseded", "opposes", "corrects", "corrected"]
SourceState = Literal["queued", "indexed", "review", "compiled", "duplicate", "held", "failed"]

_QUALIFIED = re.compile(r"(.+?)\s*[(（]([^()（）]+)[)）]")
_TAKEAWAYS = 3
EXTRACTIVE = "extractive"
RECORDED = "recorded replies"  # what compiled the sources of `wikid init --example`
IDEA = "concept"
SEEN = "seen="  # starts the locator of what a model read: then a figure's target, "#page=3", or nothing
ASSISTANT = "Assistant"  # the speaker of a chatbot's words, which are no independent witness
USER = "User"  # whoever talks to it
READER = "The wiki's owner"  # the speaker of a note beside a highlight, in words that a model understands
NO_WITNESSES = (ASSISTANT, USER, READER)


class Record(Struct, omit_defaults=True, frozen=True):
    """Stored as JSON, so a new field needs a default."""


class Unit(Record, frozen=True):
    """A sentence, or a whole exhibit: a code block, equation, table, list or local figure.

    A table's text is a row a line with tabs between cells, the head first. A list's is an item a line, each after
    its indent and marker. A figure's is its caption.
    """

    text: str
    kind: UnitKind = "sentence"
    heading: str = ""
    paragraph: int = 0  # units of one paragraph share a number
    locator: str = ""  # "page=3", "slide=2", "t=00:01:05", an e-book's "location=170", or a highlight's "url=…"
    info: str = ""  # the language of code, or the file of a figure
    speaker: str = ""
    links: tuple[tuple[str, str], ...] = ()  # (words in the text, the name of what they link to)
    bold: tuple[str, ...] = ()
    data: bool = False  # rows of a data file: searchable, never compiled
    above: str = ""  # a heading that has only subheadings under it. No part of any digest
    sites: tuple[tuple[str, str], ...] = ()  # (words in the text, the host that they link to)

    @property
    def full_heading(self) -> str:
        """The one above may say which version or case all of its sections are about."""
        return f"{self.above} › {self.heading}" if self.above and self.heading else self.heading

    @property
    def is_seen(self) -> bool:
        return self.locator.startswith(SEEN)


def locator_of(units: Sequence[Unit]) -> str:
    """Of a claim with these quotes. If any is a model's reading, the reader must be told."""
    return next((unit for unit in units if unit.is_seen), units[0]).locator


class Region(Record, frozen=True):
    """A part of a PDF's page that text cannot convey."""

    kind: Literal["scan", "equation", "figure"]
    page: int  # from 1
    position: int = 0  # how many of the document's units stand before it


class Document(Record, frozen=True):
    title: str
    units: tuple[Unit, ...]
    url: str = ""
    author: str = ""
    published: str = ""
    created: str = ""
    focus: str = ""
    tags: tuple[str, ...] = ()
    attachments: tuple[str, ...] = ()  # link targets of the local files that it embeds
    warning: str = ""  # it was read, but the user should know this
    language: str = ""  # decided once, from the whole text; empty if that says too little
    identity_units: tuple[Unit, ...] = ()  # as English rules cut it, if its own language cuts it otherwise
    is_an_agents: bool = False  # an agent added it, so it is not the source whose words it may repeat
    is_transcribed: bool = False  # a model heard it in a recording
    unread: tuple[Region, ...] = ()  # no part of the digest
    identity: str = ""  # the digest that earlier readers gave it, if the vault knows it by that
    hidden: tuple[str, ...] = ()  # those of its attachments that only a comment embeds
    remark: str = ""  # the owner's, on what the clip is

    @property
    def digest(self) -> str:
        """The source's identity: its readable text, whatever its name, properties and link targets."""
        if self.identity:
            return self.identity
        units = self.identity_units or self.units
        texts = [f"{unit.heading}\n{unit.text}" for unit in units if unit.kind != "figure"]
        return digest(*texts, *([ASSISTANT] if self.is_an_agents else []), length=16)


class Quote(Record, frozen=True):
    """A unit, cut from the source by code."""

    text: str
    kind: UnitKind = "sentence"
    info: str = ""

    @property
    def rows(self) -> list[str]:
        """The lines of an exhibit, any of which a further claim may quote by itself."""
        lines = self.text.split("\n") if self.kind != "sentence" else []
        return [re.sub(r"^\s*(\d+\.|-) ", "", line).strip() for line in lines]


class Typed(Record, frozen=True):
    """An owner's type that holds ideas is spelt `concept/theme`, as ideas are named and told in their own way."""

    name: str
    type: str = "entity"

    @property
    def is_idea(self) -> bool:
        return self.type.partition("/")[0] == IDEA

    @property
    def page_type(self) -> str:
        return self.type.removeprefix(f"{IDEA}/")


class Subject(Typed, frozen=True):
    category: Category = "other"
    aliases: tuple[str, ...] = ()
    central: bool = False
    forms: tuple[str, ...] = ()  # what only this source calls it, such as a surname
    defined: bool = False  # this source says what it is
    apart_from: tuple[str, ...] = ()  # titles of pages that share a name with it, and are about something else
    partial: bool = False  # the source gives only a part of its name, as in `the Committee`
    planned: bool = False  # a batch's plan filed claims under it
    stands_for: tuple[str, ...] = ()  # the source's subjects that the plan folded into it

    def __repr__(self) -> str:
        """As for `Origin`."""
        return super().__repr__().replace(", planned=False, stands_for=()", "")

    @property
    def spellings(self) -> tuple[str, ...]:
        """The words that mean it in its source's text."""
        return (split_qualifier(self.name)[0], *self.aliases, *self.forms)

    @property
    def link_names(self) -> tuple[str, ...]:
        """An idea's name has a capital as a title, and none within a sentence."""
        base = self.spellings[0]
        is_common_noun = self.is_idea and base.istitle() and " " not in base
        return (*self.spellings, base.lower()) if is_common_noun else self.spellings


class Relation(Record, frozen=True):
    kind: RelationKind
    other: str  # the other claim's ref
    pin: str  # both texts as they were judged; a correction to either voids the relation


class Claim(Record, frozen=True):
    id: str
    text: str  # empty for an exhibit that no sentence introduces
    quotes: tuple[Quote, ...]
    subjects: tuple[str, ...] = ()
    kind: ClaimKind = "fact"
    speaker: str = ""
    as_of: str = ""
    heading: str = ""
    locator: str = ""
    paragraph: int = 0
    chunk: str = ""
    relations: tuple[Relation, ...] = ()
    page: str = ""  # the note that shows it, where a long source has one for each part

    @property
    def statement(self) -> str:
        return self.text or self.quotes[0].text

    @property
    def exhibits(self) -> tuple[Quote, ...]:
        return tuple(quote for quote in self.quotes if quote.kind != "sentence")

    @property
    def pin(self) -> str:
        return digest(self.statement, length=4)


def id_of(claim: Claim, earlier: int = 0) -> str:
    """From its quotes. `earlier` tells apart the claims of one source that have the same."""
    return "c-" + digest(earlier, *(quote.text for quote in claim.quotes), length=6)


def ref(source_id: str, claim_id: str) -> str:
    """A claim's name across the whole wiki. Its id is unique only within its source."""
    return f"{source_id}/{claim_id}"


class Origin(Record, frozen=True):
    """What is known of a source apart from its claims."""

    path: str
    digest: str  # empty once the source is withdrawn
    title: str
    url: str = ""
    author: str = ""
    published: str = ""
    created: str = ""
    tags: tuple[str, ...] = ()
    compiler: str = EXTRACTIVE
    recipe: str = ""  # of the model, schema and language
    focus: str = ""
    sketch: tuple[str, ...] = ()  # a sample of its sentences, to recognise copies
    earlier: tuple[str, ...] = ()  # digests of older clips of the same URL
    language: str = ""  # of its text, and so of its quotes
    publisher: str = ""
    description: str = ""  # one line on what kind of source it is
    naming: str = ""  # a digest of the title and address that its file gave
    uncompared: bool = False  # the model has yet to compare its claims with those of other sources
    file: str = ""  # a fingerprint of the file that was compiled
    read_as: str = ""  # the digest of the text that was compiled, if that is not its identity
    readings: tuple[str, ...] = ()  # marks of what models had read for it: see sources/media/medium.py
    misdated: str = ""  # the date in its file's properties, if an earlier one in its text was taken instead

    def stays_dated(self, document: Document) -> bool:
        """Whether the file gives no date, or still the one that was set aside."""
        return document.published in ("", self.misdated)

    def __repr__(self) -> str:
        """A page's `basis` is a digest of this, and must not change for fields that its source never had."""
        shown = super().__repr__().replace(", file='', read_as=''", "")
        return shown.replace(", readings=()", "").replace(", misdated=''", "")


@lru_cache(maxsize=1 << 14)  # each look at the vault asks for every source's
def naming_digest(title: str, url: str) -> str:
    return digest(title, url, length=6)


class Chunk(Record, frozen=True):
    """A run of units that is compiled in one call."""

    digest: str
    takeaways: tuple[str, ...] = ()  # the ids of its most important claims


class CompiledSource(Record, frozen=True):
    id: str
    origin: Origin
    chunks: tuple[Chunk, ...] = ()
    claims: tuple[Claim, ...] = ()
    subjects: tuple[Subject, ...] = ()

    @property
    def takeaways(self) -> list[Claim]:
        """The first of each chunk before any second, so that they span a long source."""
        by_id = {claim.id: claim for claim in self.claims if claim.text and claim.speaker not in (USER, READER)}
        ranked = [
            (rank, number, name)
            for number, chunk in enumerate(self.chunks)
            for rank, name in enumerate(filter(by_id.get, chunk.takeaways))
        ]
        firsts = [entry for entry in ranked if entry[0] == 0]
        if len(firsts) > _TAKEAWAYS:
            ranked = [firsts[n * len(firsts) // _TAKEAWAYS] for n in range(_TAKEAWAYS)]
        return [by_id[name] for _, _, name in sorted(sorted(ranked)[:_TAKEAWAYS], key=lambda entry: entry[1])]


class Detail(Record, frozen=True):
    digests: tuple[str, ...] = ()  # of sources, which keep them under another name
    names: tuple[str, ...] = ()  # the subject's other names
    page: str = ""  # the id (or path) of the page that was merged away, or deleted: restoring that one reverses it
    into: str = ""  # the id (or path) of the page that a merge keeps, which its name may not single out
    emptied: str = ""  # the id of a removed page that stays for what a person wrote there
    sources: tuple[str, ...] = ()  # ids of the sources that a split or a veto takes from a page
    claims: tuple[str, ...] = ()  # refs of the claims of a section that was split off
    shared: tuple[str, ...] = ()  # those of them that stay on the old page too
    sketch: tuple[str, ...] = ()  # of a forgotten source, to tell an edit of it from another text under its name
    findings: tuple[str, ...] = ()  # keys of the lint findings that one line ignores
    purge: str = ""  # names the purge of a forgotten source: none of its words may be kept
    file: str = ""  # the fingerprint of a PDF that was fetched
    files: str = ""  # of sources that wait: a fingerprint or nothing for each of the digests, with commas between


class Decision(Record, frozen=True):
    verb: str
    about: tuple[str, ...] = ()
    detail: Detail = Detail()


class SourceStatus(Record, frozen=True):
    path: str
    state: SourceState
    detail: str


class Notice(Record, frozen=True):
    """Something to tell the user, in plain text."""

    title: str
    body: str
    problem: bool = False


@lru_cache(maxsize=4096)
def split_qualifier(name: str) -> tuple[str, str]:
    """`Mercury (planet)` is the name `Mercury` and the qualifier `planet`."""
    match = _QUALIFIED.fullmatch(name.strip())
    return (match[1], match[2]) if match else (name.strip(), "")


def year_of(date: str) -> str:
    found = re.search(r"\b(1\d|2[01])\d\d(?!\d)", date)
    return found[0] if found else ""


def seconds_in(time: str) -> int:
    """Of `1:05` or `00:01:05`."""
    return sum(int(part) * 60**place for place, part in enumerate(reversed(time.split(":"))) if part.isdecimal())
