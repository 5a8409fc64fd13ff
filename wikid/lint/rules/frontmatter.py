"""Properties that Obsidian cannot read, or does not read as they were meant.

That is invalid YAML, a link without quotes, a tag with a space in it, and the keys `alias`, `tag` and `cssclass`,
which Obsidian dropped. No property is required.
"""

import re
from collections.abc import Iterator

from wikid.lint.context import PLACEHOLDER, LintContext
from wikid.lint.findings import Finding
from wikid.text import header
from wikid.vault.notes import Note

SEVERITY = "warning"
_DROPPED_KEYS = {"alias": "aliases", "tag": "tags", "cssclass": "cssclasses"}
_UNCLOSED = re.compile(r"---\r?\n[\w-]+:[ \r\n]")


def check(context: LintContext) -> Iterator[Finding]:
    for path in context.pages:
        note = context.notes[path]
        if note.header_problem and not PLACEHOLDER.search(header.split(context.text(path)).header):
            line = re.search(r"on line (\d+)$", note.header_problem)
            message = context.labels("lint_frontmatter", problem=note.header_problem)
            yield Finding(path, int(line[1]) if line else 1, "", message)
        elif not note.properties and _UNCLOSED.match(text := context.text(path)) and not header.split(text).opening:
            yield Finding(path, 1, "", context.labels("lint_frontmatter_unclosed"))
        for key, message in _misread(context, note):
            text = context.text(path)
            yield Finding(path, text.count("\n", 0, text.find(f"\n{key}:") + 1) + 1, key, message)


def _misread(context: LintContext, note: Note) -> Iterator[tuple[str, str]]:
    for key, value in note.properties.items():
        if key in _DROPPED_KEYS:
            yield key, context.labels("lint_frontmatter_key", key=key, plural=_DROPPED_KEYS[key])
        elif isinstance(value, list) and any(map(_is_bare_link, (value, *value))):
            yield key, context.labels("lint_frontmatter_link", key=key)
        elif key == "tags" and isinstance(value, list) and (bad := [t for t in header.strings(value) if " " in t]):
            yield key, context.labels("lint_frontmatter_tag", tag=bad[0])


def _is_bare_link(value: object) -> bool:
    """YAML reads `[[Note]]` as a list in a list."""
    return isinstance(value, list) and len(value) == 1 and isinstance(value[0], list) and len(value[0]) == 1
