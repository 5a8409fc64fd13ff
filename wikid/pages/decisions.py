"""`wiki/decisions.md`: a line for each lasting choice. Removing the line reverses it.

forget `raw path`              ignore this source
held `raw path`                it was undone, and waits until it changes or is retried
merge `name` `other name`      what is said of the first goes to the second's page
split `name` `new name`        some sources, or a section, go from the first's page to the second's
veto `name` `raw path`         this source adds nothing to that page
deleted `name`                 this subject gets no page
settle `ref` `other ref`       of two claims that disagree, the first is right
compatible `ref` `other ref`   they do not disagree
ignore `rule` `path` `target`  a lint finding
fetched `address` `address`    it was saved as a source, from the second if it led there, and is not fetched again
fetched                        likewise, and its source was purged: the comment has digests of the addresses
backlog, adopted               sources that were here before wikid: indexed, not compiled
adopt                          wikid may append to pages in wiki/ that it did not make
adopt `pages`                  wikid may put passages in them
adopt `index` `path`           wikid keeps this note of the owner's; likewise `log` and `overview`
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

import msgspec

from wikid.claims import Decision, Detail
from wikid.pages.ledger import as_comment_text
from wikid.text.labels import Labels
from wikid.vault import markup

_VERBS = "forget|held|merge|split|veto|deleted|settle|compatible|ignore|backlog|adopted|adopt|fetched"
_LINE = re.compile(rf"[-*+] +({_VERBS})\b:?(.*?)(?:<!-- (\{{.*\}}) -->)?\s*", re.IGNORECASE)
# A formatter may have wrapped one of wikid's lines, which end in a date and perhaps a comment.
_WHOLE_LINE = re.compile(
    r"^(?:[-*+] (?:.|\n(?=[ \t]+(?![-*+] )\S))*?·\s+\d{4}-\d\d-\d\d(?:\s+<!-- \{.*\} -->)?[ \t\r]*|.*)$", re.MULTILINE
)
_SPAN = re.compile(r"\s*(?:→\s*)?(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")


def _parse_line(line: str) -> Decision | None:
    match = _LINE.fullmatch(re.sub(r"\s*\n\s*", " ", line))
    if not match:
        return None
    about, position = [], 0
    while span := _SPAN.match(match[2], position):
        about.append(span[2].strip().replace("\u2060", ""))
        position = span.end()
    if not about:  # typed by hand
        about = [part.strip(" []") for part in re.split("→|->", match[2].split(" · ")[0]) if part.strip()]
    detail = Detail()
    with suppress(msgspec.DecodeError):
        detail = msgspec.json.decode(match[3] or "{}", type=Detail)
    return Decision(match[1].lower(), tuple(about), detail)


def parse(text: str) -> list[Decision]:
    return [decision for line in _WHOLE_LINE.findall(text) if (decision := _parse_line(line))]


def blank(labels: Labels) -> str:
    return f"<!-- wikid:decisions -->\n{labels('decisions_intro')}\n\n"


def added(text: str, decision: Decision, remark: str = "") -> str:
    """`remark` is plain text for the reader. An empty argument can only be the last."""
    if decision in parse(text):
        return text
    joint = " → " if decision.verb in ("merge", "split") else " "
    arguments = joint.join(map(markup.code_span, filter(None, decision.about)))
    words = [f"- {decision.verb} {arguments}".rstrip(), markup.text(remark), date.today().isoformat()]
    detail = f" <!-- {as_comment_text(decision.detail)} -->" if decision.detail != Detail() else ""
    return text + ("" if text.endswith("\n") else "\n") + " · ".join(filter(None, words)) + detail + "\n"


def removed(text: str, decisions: Iterable[Decision]) -> str:
    unwanted = set(decisions)
    return "\n".join(line for line in _WHOLE_LINE.findall(text) if _parse_line(line) not in unwanted)
