"""The domain: a source is read into units, and units are compiled into claims about subjects.

Text in these types is plain, apart from `code spans` and $maths$.
"""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from wikid.digests import digest

UnitKind = Literal["sentence", "code", "math", "table", "list", "figure"]
ClaimKind = Literal["fact", "opinion", "prediction", "instruction"]
Category = Literal["person", "organization", "place", "other"]
RelationKind = Literal["same", "contradicts", "supersedes", "superseded"]
SourceState = Literal["queued", "indexed", "review", "compiled", "duplicate", "held", "failed"]

_QUALIFIED = re.compile(r"(.+?)\s*[(（]([^()（）]+)[)）]")
EXTRACTIVE = "extractive"
ASSISTANT = "Assistant"  # the speaker of a chatbot's words, which are no independent witness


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
    locator: str = ""  # "page=3", "slide=2" or "t=00:01:05"
    info: str = ""  # the language of code, or the file of a figure
    speaker: str = ""
    links: tuple[tuple[str, str], ...] = ()  # (words in the text, the name of what they link to)
    bold: tuple[str, ...] = ()
    data: bool = False  # rows of a data file: searchable, never compiled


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

    @property
    def digest(self) -> str:
        """The source's identity: its readable text, whatever its name, properties and link targets."""
        units = self.identity_units or self.units
        return digest(*(f"{unit.heading}\n{unit.text}" for unit in units if unit.kind != "figure"), length=16)


class Quote(Record, frozen=True):
    """A unit, cut from the source by code."""

    text: str
    kind: UnitKind = "sentence"
    info: str = ""


class Subject(Record, frozen=True):
    name: str
    type: str = "entity"
    category: Category = "other"
    aliases: tuple[str, ...] = ()
    central: bool = False
    forms: tuple[str, ...] = ()  # what only this source calls it, such as a surname
    defined: bool = False  # this source says what it is
    apart_from: tuple[str, ...] = ()  # titles of pages that share a name with it, and are about something else
    partial: bool = False  # the source gives only a part of its name, as in `the Committee`

    @property
    def spellings(self) -> tuple[str, ...]:
        """The words that mean it in its source's text."""
        return (split_qualifier(self.name)[0], *self.aliases, *self.forms)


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

    @property
    def statement(self) -> str:
        return self.text or self.quotes[0].text

    @property
    def exhibits(self) -> tuple[Quote, ...]:
        return tuple(quote for quote in self.quotes if quote.kind != "sentence")

    @property
    def pin(self) -> str:
        return digest(self.statement, length=4)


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

    def __repr__(self) -> str:
        """Pages store a digest of this. It leaves out the language, which the first release did not have."""
        shown = (f"{name}={getattr(self, name)!r}" for name in self.__struct_fields__ if name != "language")
        return f"Origin({', '.join(shown)})"


class Detail(Record, frozen=True):
    digests: tuple[str, ...] = ()  # of sources, which keep them under another name
    names: tuple[str, ...] = ()  # the subject's other names
    page: str = ""  # the id (or path) of the page that was merged away, or deleted: restoring that one reverses it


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
