"""Splice wikid's properties into a header, and leave every other byte of it alone."""

import json
import re
from collections.abc import Mapping, Sequence

from wikid.digests import digest
from wikid.text import header
from wikid.text.words import fold

Value = str | int | Sequence[str]
Given = dict[str, tuple[str, ...]]

_KEY = re.compile(r"""["']?([^\s#:"'-][^:"']*)["']?\s*:""")
_PLAIN = re.compile(r"(?!(?i:yes|no|on|off|true|false|null|y|n)$)[^\W\d][\w .()/+-]*(?<! )|\d{4}-\d\d-\d\d")
_LINK = re.compile(r"\[\[([^|#\]]*)\]\]")  # wikid's have no label
_DATES = ("created", "updated")
_LINTERS_DATES = ("date created", "date modified")  # which Obsidian Linter stamps on every note


class Updated(str):
    """Today's date, for a property of another name that moves only with the text, as `updated` does."""


def _scalar(value: str | int) -> str:
    if isinstance(value, bool):
        return json.dumps(value)
    return str(value) if isinstance(value, int) or _PLAIN.fullmatch(value) else json.dumps(value, ensure_ascii=False)


def _lines(key: str, value: Value) -> str:
    if isinstance(value, str | int):
        return f"{key}: {_scalar(value)}\n"
    return f"{key}:\n" + "".join(f"  - {_scalar(item)}\n" for item in value)


def _entries(text: str) -> list[tuple[str, str]]:
    """(key, its lines), in order. Comments and blank lines have no key."""
    entries: list[tuple[str, str]] = []
    for line in text.splitlines(keepends=True):
        last = next((at for at in reversed(range(len(entries))) if entries[at][0]), None)
        if last is not None and line[0] in " \t-":
            entries[last:] = [(entries[last][0], "".join(lines for _, lines in entries[last:]) + line)]
        else:
            entries.append((key[1].strip() if (key := _KEY.match(line)) else "", line))
    return entries


def _identity(item: str) -> str:
    """Obsidian shortens and rewrites link targets, so a link is known by its file name."""
    link = _LINK.fullmatch(item)
    return digest(fold(link[1].rsplit("/", 1)[-1] if link else item.lstrip("#")), length=6)


def _given(value: Value) -> tuple[str, ...]:
    return tuple(_identity(str(item)) for item in ([value] if isinstance(value, str | int) else value) if item != "")


def as_given(items: Sequence[str], given: tuple[str, ...]) -> list[str]:
    """Those of a property's values that are wikid's."""
    return [item for item in items if _identity(item) in given]


def _merge_list(current: list[str], wanted: Sequence[str], given: tuple[str, ...]) -> list[str]:
    """The person's items stay, and so do their removals."""
    present, ours = set(map(_identity, current)), set(_given(wanted))
    intact = {_identity(item) for item in wanted if item in current}
    # Beside wikid's own link, another of the same name is a person's.
    theirs = [item for item in current if item not in wanted and _identity(item) not in {*given, *ours} - intact]
    kept = [item for item in wanted if _identity(item) in present or _identity(item) not in given]
    return current if sorted(current) == sorted(kept + theirs) else kept + theirs


def splice(text: str, wanted: Mapping[str, Value], given: Given) -> tuple[str, Given]:
    """The new header, and what wikid has now given. A value that a person changed is theirs from then on."""
    current, problem = header.parse(text)
    entries = _entries(text)
    if problem or set(current) != {key for key, _ in entries if key}:
        return text, given
    now_given = dict(given)
    for key, value in wanted.items():
        have = header.strings(current.get(key))
        new: Value
        if not isinstance(value, str | int):
            new = _merge_list(have, value, given.get(key, ()))
        elif key == "created" and have:
            continue
        elif key == "updated" or not have or _given(have) in (given.get(key), _given(value)) or _is_link(value, have):
            new = value
        else:
            continue
        if key not in _DATES:
            now_given[key] = _given(value)
        if have == header.strings(_scalar(new) if isinstance(new, int) else new if isinstance(new, str) else list(new)):
            continue
        position = next((n for n, (name, _) in enumerate(entries) if name == key), None)
        old = "" if position is None else entries[position][1]
        comments = "".join(f"{remark}\n" for remark in re.findall(r"""(?<=\s)#[^"\n]*$""", old, re.MULTILINE))
        lines = comments + (_lines(key, new) if _given(new) else "")
        if position is None:
            earlier = list(wanted)[: list(wanted).index(key)]
            after = max((n for n, (name, _) in enumerate(entries) if name in earlier), default=len(entries) - 1)
            entries.insert(after + 1, (key, lines))
        else:
            entries[position] = (key, lines)
    return "".join(lines for _, lines in entries), {key: value for key, value in now_given.items() if value}


def taken_back(current: header.Properties, given: Given, keys: Sequence[str]) -> Given:
    """As if wikid had given these properties the values that they have now, so that it may change them again."""
    return given | {key: _given(header.strings(current.get(key))) for key in keys if key in given}


def _is_link(value: str | int, have: list[str]) -> bool:
    """A link that Obsidian redirected is still wikid's."""
    return bool(_LINK.fullmatch(str(value)) and _LINK.fullmatch(have[0]))


def edits(text: str, given: Given) -> dict[str, object]:
    """What people have added, changed and removed, by key. The values are only good for comparing."""
    current, problem = header.parse(text)
    found: dict[str, object] = {"": text if problem else re.findall(r"(?m)^\s*#.*", text)}
    for key in sorted({*current, *given}.difference(_DATES)):
        if key not in given:
            found[key] = current[key]
        elif differing := set(map(_identity, header.strings(current.get(key)))).symmetric_difference(given[key]):
            found[key] = sorted(differing)
    return found


def with_edits_of(text: str, given: Given, other: str, others_given: Given) -> str:
    """The header with the properties that people changed in another version of it, and not in this one."""
    changed = edits(other, others_given).keys() - edits(text, given).keys()
    theirs = {key: lines for key, lines in _entries(other) if key in changed}
    kept = [theirs.pop(key, lines) for key, lines in _entries(text)]
    return "".join([*kept, *theirs.values()])


def has_own(text: str, given: Given) -> bool:
    """Whether a person added or changed anything."""
    current, problem = header.parse(text)
    if problem or re.search(r"^\s*#", text, re.MULTILINE):
        return True
    return any(
        isinstance(value, dict) or _identity(item) not in given.get(key, ())
        for key, value in current.items()
        if key not in (*_DATES, *_LINTERS_DATES)
        for item in header.strings(value) or ([""] if isinstance(value, dict) else [])
        if not (key in given and _LINK.fullmatch(item))
    )
