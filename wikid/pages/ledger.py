"""The comments at the foot of each of wikid's notes. With the note's own text, all state can be rebuilt from them.

This is a stored format, described in docs/format.md. New rows and fields may be added, with defaults. Any other change
needs a new `FORMAT` and a migration.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TypeVar

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from wikid.digests import digest

FORMAT = 2
_T = TypeVar("_T")
ROW = r"(?:[0-9a-f]{8,} \S*@|(?:source|given|dropped|hidden|action|data) |\+[a-z]+ ).*"
_IS_ROW = re.compile(ROW).fullmatch
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_JSON_PIECE = re.compile(r'(?:"(?:[^"\\]|\\.)*"|[^",])+,?|,')
_ACTIVE = re.compile(r"[<>\[\]`$%#\u0085\u2028\u2029]|-(?=-)|:(?=:)")
_LINE_LENGTH = 110
_A_LINE = 10  # keys or claims


class Mark(Struct, frozen=True, array_like=True, omit_defaults=True):
    """One paragraph or item that wikid wrote."""

    fingerprint: str
    key: str
    claims: tuple[str, ...] = ()  # refs, or the id of a source page's own claim
    facts: str = ""  # what the page's kind needs, beside the text, to read the piece back


class Ledger(Struct, frozen=True, omit_defaults=True, kw_only=True):
    kind: str
    format: int = 0  # of the note that it was read from
    id: str = ""
    input_digest: str = field(default="", name="basis")  # while this is the same, the page is left alone
    due: bool = False  # the page waits for the writer
    marks: tuple[Mark, ...] = ()
    sources: tuple[str, ...] = ()  # ids, in the order of their citation numbers
    dropped: tuple[str, ...] = ()  # keys of blocks that a person removed or took over
    hidden: tuple[str, ...] = ()  # likewise, their claims
    properties: dict[str, tuple[str, ...]] = field(default_factory=dict)  # as wikid last gave them
    actions: dict[str, tuple[str, ...]] = field(default_factory=dict)  # what each tick box asks for
    rows: tuple[str, ...] = ()  # the kind's own, each made by `row`
    content: msgspec.Raw = msgspec.Raw(b"null")  # the kind's own, as one JSON value
    strays: tuple[str, ...] = ()  # lines that are no rows. They are kept

    def tagged(self, tag: str) -> list[str]:
        return [row.removeprefix(f"+{tag} ") for row in self.rows if row.startswith(f"+{tag} ")]

    def ids(self, tag: str) -> set[str]:
        """The reverse of `id_rows`."""
        return set(" ".join(self.tagged(tag)).split())

    def record(self, tag: str, kind: type[_T]) -> _T | None:
        """The JSON row with this tag. None if it is missing or damaged."""
        return next(iter(self.records(tag, kind)), None)

    def records(self, tag: str, kind: type[_T]) -> list[_T | None]:
        return [from_json(text, kind) for text in self.tagged(tag)]


def row(tag: str, value: object) -> str:
    """A string is taken as it is, and must be ids only. Anything else becomes JSON."""
    return f"+{tag} {value if isinstance(value, str) else as_comment_text(value)}"


def id_rows(tag: str, ids: Iterable[str]) -> list[str]:
    return list(_wrapped(f"+{tag}", sorted(ids), _A_LINE))


def from_json(text: str | bytes | msgspec.Raw, kind: type[_T]) -> _T | None:
    try:
        return msgspec.json.decode(text.encode(errors="replace") if isinstance(text, str) else text, type=kind)
    except msgspec.DecodeError:
        return None


def key_of(name: str) -> str:
    return digest(name, length=6)


def as_comment_text(value: object) -> str:
    """JSON in which nothing can close a comment, or be taken for a link, tag, field or command."""

    def escape(string: re.Match[str]) -> str:
        return _ACTIVE.sub(lambda sign: f"\\u{ord(sign[0]):04x}", string[0])

    escaped = _JSON_STRING.sub(escape, msgspec.json.encode(value).decode())
    return re.sub(r"\[(?=\[)|\](?=\])", r"\g<0> ", escaped)


def to_comments(ledger: Ledger) -> str:
    # The first line is as in format 1, so that an older wikid sees the number and stops.
    head = Ledger(kind=ledger.kind, format=FORMAT, id=ledger.id, input_digest=ledger.input_digest, due=ledger.due)
    return "\n".join([f"<!-- wikid:ledger {as_comment_text(head)} -->", "<!-- wikid:rows", *_lines(ledger), "-->"])


def _lines(ledger: Ledger) -> Iterator[str]:
    numbers = {source_id: number for number, source_id in enumerate(ledger.sources, 1)}

    def short(claim: str) -> str:
        source_id, _, claim_id = claim.rpartition("/")
        return (f"{numbers.get(source_id, source_id)}." if source_id else "") + claim_id.removeprefix("c-")

    yield from (f"source {number} {source_id}" for source_id, number in numbers.items())
    given = [f"{key.replace(' ', '+')}={','.join(items)}" for key, items in ledger.properties.items()]
    yield from _wrapped("given", given, 5)
    yield from _wrapped("dropped", list(ledger.dropped), _A_LINE)
    yield from _wrapped("hidden", list(map(short, ledger.hidden)), _A_LINE)
    yield from (f"action {name} {as_comment_text(action)}" for name, action in ledger.actions.items())
    yield from ledger.rows
    for mark in ledger.marks:
        key = "" if mark.claims and mark.key == key_of(mark.claims[0]) else mark.key
        yield f"{mark.fingerprint} {key}@{','.join(map(short, mark.claims))} {mark.facts}".rstrip()
    if bytes(ledger.content) != b"null":
        line = ""
        for piece in _JSON_PIECE.findall(as_comment_text(ledger.content)):
            if line and len(line + piece) > _LINE_LENGTH:
                yield f"data {line}"
                line = ""
            line += piece
        yield f"data {line}"
    yield from ledger.strays


def _wrapped(tag: str, words: list[str], a_line: int) -> Iterator[str]:
    for start in range(0, len(words), a_line):
        yield " ".join([tag, *words[start : start + a_line]])


def format_of(json: str) -> int:
    version = re.match(r'\{"kind":"\w+","format":(\d+)', json)
    return int(version[1]) if version else 1


def strays_in(rows: str) -> list[str]:
    return [line for line in map(str.rstrip, rows.split("\n")) if line and not _IS_ROW(line)]


@lru_cache(maxsize=32)  # one operation opens a note several times
def from_comments(head_json: str, rows: str) -> Ledger | None:
    """None if it is damaged."""
    head = from_json(head_json, Ledger)
    if head is None:
        return None
    found: dict[str, list[str]] = {tag: [] for tag in ("source", "given", "dropped", "hidden", "action", "data")}
    own: list[str] = []
    marks: list[str] = []
    strays = strays_in(rows)
    for line in filter(None, map(str.rstrip, rows.split("\n"))):
        tag, _, rest = line.partition(" ")
        if line in strays:
            continue
        if tag in found:
            found[tag].append(rest)
        else:
            (own if tag.startswith("+") else marks).append(line)
    sources = {number: source_id for number, _, source_id in (each.partition(" ") for each in found["source"])}

    def whole(short: str) -> str:
        number, _, claim_id = short.rpartition(".")
        return (f"{sources.get(number, number)}/" if number else "") + f"c-{claim_id}"

    def mark(line: str) -> Mark:
        fingerprint, place, *facts = line.split(" ", 2)
        key, _, shorts = place.partition("@")
        claims = tuple(map(whole, filter(None, shorts.split(","))))
        return Mark(fingerprint, key or key_of("".join(claims[:1])), claims, "".join(facts))

    content = from_json("".join(found["data"]) or "null", msgspec.Raw)
    records = (line.partition(" ")[2] for line in own)
    if content is None or any(text.startswith("{") and from_json(text, msgspec.Raw) is None for text in records):
        return None
    given = (word.partition("=") for word in " ".join(found["given"]).split())
    actions = (each.partition(" ") for each in found["action"])
    return replace(
        head,
        marks=tuple(map(mark, marks)),
        sources=tuple(sources.values()),
        dropped=tuple(" ".join(found["dropped"]).split()),
        hidden=tuple(map(whole, " ".join(found["hidden"]).split())),
        properties={key.replace("+", " "): tuple(items.split(",")) for key, _, items in given},
        actions={name: action for name, _, json in actions if (action := from_json(json, tuple[str, ...]))},
        rows=tuple(own),
        content=content,
        strays=tuple(strays),
    )
