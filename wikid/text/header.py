"""A note's properties: found, and read without YAML's guessing at types."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

import yaml
from frontmatter.default_handlers import YAMLHandler

_HEADER = re.compile(r"\A(\ufeff?\s*?---[ \t]*\r?\n)(.*?)(^(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z))", re.DOTALL | re.MULTILINE)
_LOOKS_LIKE_PROPERTIES = re.compile(r"""\s*\Z|\s*(#.*\n\s*)*(\{|["']?[^\s:][^:\n]{0,80}:(\s|$))""")
_ALIAS = re.compile(r"(^|[\s\[,])\*\w")
_SIMPLE_LINE = re.compile(r"^([\w -]+):[ \t]+(\S.*?)\s*$", re.MULTILINE)
_MAX_CHARACTERS = 200_000
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

Properties = dict[str, Any]


class Split(NamedTuple):
    """Joined in order, these are the note."""

    opening: str
    header: str
    closing: str
    body: str


@lru_cache(maxsize=1)  # parsing a note asks three times
def split(text: str) -> Split:
    match = _HEADER.match(text)
    # A note may also open with a horizontal rule.
    if not match or not _LOOKS_LIKE_PROPERTIES.match(match[2]):
        return Split("", "", "", text)
    return Split(match[1], match[2], match[3], text[match.end() :])


def parse(header: str) -> tuple[Properties, str]:
    """The properties, every scalar a string, and what is wrong with them. Broken YAML yields its simple lines."""
    if len(header) > _MAX_CHARACTERS:
        return {}, f"the properties are longer than {_MAX_CHARACTERS:,} characters"
    try:
        if _ALIAS.search(header) and any(isinstance(t, yaml.AliasToken) for t in yaml.scan(header, Loader=_LOADER)):
            problem = "they use YAML aliases (*name)"
        else:
            loaded = YAMLHandler().load(header, Loader=_LOADER) or {}
            if isinstance(loaded, dict):
                return loaded, ""
            problem = "they are not a list of `name: value` lines"
    except (yaml.YAMLError, RecursionError, UnicodeError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = (getattr(error, "problem", None) or "invalid YAML") + (f" on line {mark.line + 2}" if mark else "")
    return {key.strip(): value.strip("\"'") for key, value in _SIMPLE_LINE.findall(header)}, problem


def strings(value: object) -> list[str]:
    """A property's value as a list of its non-empty texts, whether it was written as one or as many."""
    if isinstance(value, list):
        return [text for item in value for text in strings(item)]
    return [value.strip()] if isinstance(value, str) and value.strip() not in ("", "null", "~") else []


def string(value: object) -> str:
    return ", ".join(strings(value))
