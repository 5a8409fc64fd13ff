"""The comment at the foot of each of wikid's notes, from which all state can be rebuilt.

This is a stored format. A new field needs a default; any other change needs a new `FORMAT` and a migration.
"""

import re

import msgspec
from msgspec import Struct, field

from wikid.claims import Category, Claim, Origin, Record, Subject
from wikid.errors import VaultError

FORMAT = 1
COMMENT = re.compile(r"^<!-- wikid:ledger (.*) -->[ \t]*$\n?", re.MULTILINE)
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_ACTIVE = re.compile(r"[<>\[\]`$%#\u0085\u2028\u2029]|-(?=-)|:(?=:)")


class Mark(Struct, frozen=True, array_like=True, omit_defaults=True):
    """One paragraph or item that wikid wrote."""

    fingerprint: str
    key: str
    claims: tuple[str, ...] = ()


class _Ledger(Struct, frozen=True, omit_defaults=True, kw_only=True, tag_field="kind"):
    format: int = 0
    id: str = ""
    input_digest: str = field(default="", name="basis")  # while this is the same, the page is left alone
    summary: str = ""  # its line in the index
    marks: tuple[Mark, ...] = ()
    dropped: tuple[str, ...] = ()  # keys of blocks that a person removed or took over
    hidden: tuple[str, ...] = ()  # likewise, refs of claims
    properties: dict[str, tuple[str, ...]] = field(default_factory=dict)  # as wikid last gave them
    actions: dict[str, tuple[str, ...]] = field(default_factory=dict)  # what each tick box asks for


class Chunk(Record, frozen=True):
    digest: str
    takeaways: tuple[str, ...] = ()


class SourceLedger(_Ledger, frozen=True, kw_only=True, tag="source"):
    origin: Origin
    chunks: tuple[Chunk, ...] = ()
    claims: tuple[Claim, ...] = ()
    subjects: tuple[Subject, ...] = ()
    struck: tuple[str, ...] = ()  # ids of claims that a person deleted


class Sentence(Record, frozen=True):
    text: str
    claims: tuple[str, ...]  # each `ref@pin`: the sentence stands only while those claims read as they did
    inferred: bool = False


class Section(Record, frozen=True):
    heading: str  # empty for the lead
    paragraphs: tuple[tuple[Sentence, ...], ...]


class SubjectLedger(_Ledger, frozen=True, kw_only=True, tag="subject"):
    name: str
    type: str = "entity"
    category: Category = "other"
    sections: tuple[Section, ...] = ()
    offered: tuple[str, ...] = ()  # `ref@pin` of each claim that compose has seen
    recipe: str = ""  # of the model, schema and language that wrote the prose
    pending: bool = False  # it missed the compose budget
    guest: bool = False  # a region in somebody else's page


class AnswerLedger(_Ledger, frozen=True, kw_only=True, tag="answer"):
    subjects: tuple[str, ...] = ()
    withdrawn: int = 0
    content: msgspec.Raw = msgspec.Raw(b"null")


class NoteLedger(_Ledger, frozen=True, kw_only=True, tag="note"):
    """Of the index, status, a report or a map."""

    content: msgspec.Raw = msgspec.Raw(b"null")


Ledger = SourceLedger | SubjectLedger | AnswerLedger | NoteLedger
decode = msgspec.json.Decoder(Ledger).decode


def as_comment_text(value: object) -> str:
    """JSON in which nothing can close a comment, or be taken for a link, tag, field or command."""

    def escape(string: re.Match[str]) -> str:
        return _ACTIVE.sub(lambda sign: f"\\u{ord(sign[0]):04x}", string[0])

    escaped = _JSON_STRING.sub(escape, msgspec.json.encode(value).decode())
    return re.sub(r"\[(?=\[)|\](?=\])", r"\g<0> ", escaped)


def to_comment(ledger: Ledger) -> str:
    return f"<!-- wikid:ledger {as_comment_text(msgspec.structs.replace(ledger, format=FORMAT))} -->"


def from_comment(json: str) -> Ledger | None:
    """None if it is damaged."""
    version = re.match(r'\{"kind":"\w+","format":(\d+)', json)
    if version and int(version[1]) > FORMAT:
        raise VaultError("This vault has pages that a newer wikid wrote", "Upgrade wikid on this machine.")
    try:
        ledger: Ledger = decode(json.encode(errors="replace"))
    except msgspec.DecodeError:
        return None
    return ledger
