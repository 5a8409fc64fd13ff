"""A note's properties: found, and read without YAML's guessing at types."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

import yaml
from frontmatter.default_handlers import YAMLHandler
from yaml.constructor import ConstructorError

_HEADER = re.compile(r"\A(\ufeff?\s*?---[ \t]*\r?\n)((?:[^\n]*+\n)*?)((?:---|\.\.\.)[ \t]*(?:\r?\n|\Z))")
_LOOKS_LIKE_PROPERTIES = re.compile(r"""\s*\Z|\s*(#.*\n\s*)*(\{|["']?[^\s:][^:\n]{0,80}:(\s|$))""")
_ALIAS = re.compile(r"\*[\w-]")
_SIMPLE_LINE = re.compile(r"^([\w -]+):[ \t]+(\S.*?)\s*$", re.MULTILINE)
_MAX_CHARACTERS = 200_000
_BASE_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_HANDLER = YAMLHandler()

Properties = dict[str, Any]


class _Loader(_BASE_LOADER):  # type: ignore[misc, valid-type]
    """PyYAML's base loader, without its search for each node's type and constructor, which is half of its time."""

    def resolve(self, kind: object, value: object, implicit: object) -> str:
        return ""

    def construct_document(self, node: yaml.Node) -> object:
        return _plain(node)


def _plain(node: yaml.Node) -> Any:
    if isinstance(node, yaml.ScalarNode):
        return node.value
    if isinstance(node, yaml.SequenceNode):
        return [_plain(each) for each in node.value]
    found = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise ConstructorError(problem="found unhashable key", problem_mark=key.start_mark)
        found[key.value] = _plain(value)
    return found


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
        if _ALIAS.search(header) and any(isinstance(t, yaml.AliasToken) for t in yaml.scan(header, Loader=_Loader)):
            problem = "they use YAML aliases (*name)"
        else:
            loaded = _HANDLER.load(header, Loader=_Loader) or {}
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
    return "" if value is None else ", ".join(strings(value))
