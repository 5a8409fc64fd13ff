"""Find the ledger in a note that may have been typed in, cut short, or merged with another version of itself."""

import re
from dataclasses import dataclass, field

from wikid.errors import VaultError
from wikid.pages import format1
from wikid.pages import ledger as ledgers
from wikid.pages.ledger import ROW, Ledger

_HEAD = re.compile(
    r"<!-- wikid:ledger\b ?(?:(?P<json>.*?\})(?P<typed>[^}\n]*?)-->[ \t]*|.*?(?:-->|$))\n?", re.MULTILINE
)
_CUT_ROW = r"(?:[0-9a-f]*\d[0-9a-f]*(?: [0-9a-f]{0,6})?|\+[a-z]*|-{1,2}|given|source|data)\Z"
# Without its end, the comment reaches only as far as its rows do, so that nothing a person typed below is taken.
_ROWS = re.compile(
    r"<!-- wikid:rows\b(?P<typed>.*)\n?"
    rf"(?:(?P<rows>(?:(?!.*<!--).*\n)*?)-->[ \t]*\n?|(?P<cut>(?:{ROW}\n?)*)(?:{_CUT_ROW})?)",
    re.MULTILINE,
)
_CODE = re.compile(r"^(`{3,}).*\n(?:.*\n)*?\1[ \t]*$|`[^`\n]*`", re.MULTILINE)


@dataclass
class LedgerComments:
    rest: str  # the body without them, and with all that was typed beside them
    heads: int = 0
    sound: list[Ledger] = field(default_factory=list)
    remnant: Ledger | None = None  # what can be read of one that is cut short
    strays: tuple[str, ...] = ()  # lines in them that are no rows, unless the one sound ledger has those
    is_tidy: bool = False  # there is one of each, and it can be read


def take_from(body: str) -> LedgerComments:
    if "<!-- wikid:" not in body:
        return LedgerComments(body)
    heads, all_rows = _outside_code(_HEAD, body), _outside_code(_ROWS, body)
    if any(ledgers.format_of(head[0].partition("ledger ")[2]) > ledgers.FORMAT for head in heads):
        raise VaultError("This vault has pages that a newer wikid wrote", "Upgrade wikid on this machine.")
    found = LedgerComments(_without([*heads, *all_rows], body), len(heads))
    for head in filter(lambda head: head["json"], heads):
        rows = next((each for each in all_rows if each.start() > head.start()), all_rows[-1] if all_rows else None)
        if ledgers.format_of(head["json"]) == 1:
            found.sound += filter(None, [format1.upgraded(head["json"].encode(errors="replace"))])
        elif rows and rows["rows"] is not None:
            found.sound += filter(None, [ledgers.from_comments(head["json"], rows["rows"])])
        elif rows:
            found.remnant = ledgers.from_comments(head["json"], rows["cut"])
    found.is_tidy = len(heads) == len(found.sound) == 1 and len(all_rows) <= 1
    if not found.is_tidy:
        found.strays = tuple(line for rows in all_rows for line in ledgers.strays_in(rows["rows"] or ""))
    return found


def _outside_code(pattern: re.Pattern[str], body: str) -> list[re.Match[str]]:
    """A person may quote a ledger. But the only one that starts a line is real, whatever a stray fence makes of it."""
    found = list(pattern.finditer(body))
    if len(found) == 1 and body[found[0].start() - 1 : found[0].start()] in ("", "\n"):
        return found
    code = [span.span() for span in _CODE.finditer(body)] if found else []
    return [each for each in found if not any(start < each.start() < end for start, end in code)]


def _without(comments: list[re.Match[str]], body: str) -> str:
    parts, position = [], 0
    for comment in sorted(comments, key=re.Match.start):
        before, typed = body[position : comment.start()], (comment["typed"] or "").strip()
        ends_a_line = bool(typed or before.rpartition("\n")[2]) and comment[0].endswith("\n")
        parts += [before, typed, "\n" * ends_a_line]
        position = max(position, comment.end())
    return "".join(parts) + body[position:]
