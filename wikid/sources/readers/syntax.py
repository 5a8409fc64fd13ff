"""The Markdown parser, taught what Obsidian, clippers and chatbots write."""

import re
from collections.abc import Callable
from typing import Any, cast

import mistune

from wikid.sources.readers.typography import lowered, raised

Token = dict[str, Any]

# Stricter than mistune's own rule, which takes "$5 or $ 6" for maths.
INLINE_MATH = r"\$(?![\s$])(?:[^$\\\n`]|\\.){1,500}(?<!\s)\$(?!\d)"
DISPLAY_MATH = r"\$\$[^$]{1,5000}\$\$"
# A clipper that does not know these for maths escapes them once more: \\(x\_1\\).
TEX_INLINE = r"\\?\\\((?:(?!\\[()])[^`]){1,500}?\\?\\\)"
TEX_DISPLAY = r"(?:\\\\)?\\\[(?:(?!\\\]|(?<!\\)\\\[)[^`]){1,5000}?(?:\\\\)?\\\]"
_TEX_SIGN = re.compile(r"\\[a-zA-Z]|[=^]|_[{\w](?![a-z])")
_TEX_PLAIN = re.compile(r"(?!.*(\w{4}|[^\x00-\x7f])).+", re.DOTALL)  # such as n, f(x) or a + b
_FOOTNOTE = re.compile(r"^\[\^[^\]\n]{1,50}\]:.*(\n\n?(?: {2,}|\t).*)*", re.MULTILINE)
_INLINE_FOOTNOTE = r"\^\[(?>(?:[^\[\]]|\[(?>(?:[^\[\]]|\[[^\[\]]*+\])*)\]){1,2000})\](?!\()"
_CELL_BORDER = re.compile(r"(?<!\\)\|(?![^\[\]|]*\]\](?!\())")
_TABLE = (
    r"^ {0,3}[^\n|]*\|[^\n]*\n"
    r" {0,3}(?=[^\n]*\|)\|?[ \t]*:?-+:?[ \t]*(?:\|[ \t]*:?-+:?[ \t]*)*(?:\|[ \t]*)?$"
    r"(?:\n[^\n|]*\|[^\n]*)*"
)


def parse(text: str) -> list[Token]:
    return cast("list[Token]", _parser(_FOOTNOTE.sub("", text.replace("\u00a0", " "))))


def parse_inline(text: str) -> list[Token]:
    return _parser.inline(text.replace("\u00a0", " "), {"ref_links": {}})


def parse_blocks(text: str) -> list[Token]:
    """Only the blocks. Each keeps its inline Markdown as `text`."""
    state = _parser.block.state_cls()
    state.process(text.replace("\r\n", "\n") + "\n")
    _parser.block.parse(state)
    return state.tokens


def _tex(raw: str) -> str:
    r"""What stands between \( and \) or \[ and \]. Empty if those are only escaped brackets around words."""
    if raw.startswith("\\\\"):
        raw = re.sub(r"\\([\\\[\]_*])", r"\1", raw)
    inner = raw[2:-2]
    is_set_apart = inner.startswith("\n") or (inner.startswith(" ") and inner.endswith(" "))
    is_math = _TEX_SIGN.search(inner) or is_set_apart or (raw[1] == "(" and _TEX_PLAIN.match(inner))
    return inner.strip() if is_math and inner.strip() not in ("^", "x") and "](" not in inner else ""


def _inline_rule(kind: str, content: Callable[[str], str]) -> Any:
    def parse_rule(_: object, match: re.Match[str], state: mistune.InlineState) -> int:
        if found := content(match[0]):
            state.append_token({"type": kind, "raw": found})
            return match.end()
        state.append_token({"type": "text", "raw": match[0][1]})  # an ordinary escape after all
        return match.start() + 2

    return parse_rule


def _block_math(_: object, match: re.Match[str], state: mistune.BlockState) -> int | None:
    raw = match[0].strip()
    if not (tex := raw[2:-2] if raw.startswith("$") else _tex(raw)):
        return None
    state.append_token({"type": "block_math", "raw": tex})
    return match.end()


def _table(_: object, match: re.Match[str], state: mistune.BlockState) -> int:
    """Unlike mistune's own rule, this takes rows of unequal length, as Obsidian does."""
    head, _rule, *body = match[0].split("\n")
    rows = [_CELL_BORDER.split(re.sub(r"^\||(?<!\\)\|$", "", line.strip())) for line in (head, *body)]
    cells = [[{"type": "table_cell", "text": cell.strip()} for cell in row] for row in rows]
    state.append_token({"type": "table", "children": [{"type": "table_row", "children": row} for row in cells]})
    return match.end()


def _dialect(md: mistune.Markdown) -> None:
    rules: dict[str, tuple[str, str, str, Callable[[str], str]]] = {
        "wikilink": (r"!?\[\[[^\[\]\n]{1,500}\]\](?!\()", "![", "wikilink", str),
        "footnote": (_INLINE_FOOTNOTE, "^", "omitted", str),
        # Clippers leave spaces inside the tildes, which Markdown does not allow.
        "struck": (r"~~(?!~)[\s\S]{1,5000}?~~", "~", "omitted", lambda raw: raw[2:-2]),
        # CriticMarkup, in which plugins track changes and keep remarks.
        "critic_out": (r"\{--[^{}]{1,5000}?--\}|\{>>[^{}]{1,5000}?<<\}", "{", "omitted", lambda raw: raw[3:-3]),
        "critic_in": (r"\{\+\+[^{}]{1,5000}?\+\+\}|\{==[^{}]{1,5000}?==\}", "{", "text", lambda raw: raw[3:-3]),
        "critic_swap": (
            r"\{~~[^{}~]{0,5000}~>[^{}]{1,5000}?~~\}",
            "{",
            "text",
            lambda raw: raw[:-3].partition("~>")[2],
        ),
        "raised": (r"(?<=[\w)])\^(?:[-−+]?\d+[-+]?|[a-z]{1,2})\^", "^", "literal", lambda raw: raised(raw[1:-1])),
        "lowered": (r"(?<=[A-Za-z)])~\d+~", "~", "literal", lambda raw: lowered(raw[1:-1])),
        "bold_space": (r"(?<!\*)\*\* +\*\*(?!\*)", "*", "literal", lambda raw: " "),
        "censored": (r"(?<=[ (“\"][a-zA-Z])\*{4,}", "*", "literal", str),
        "star": (r"\\\*", "\\", "literal", lambda raw: "*"),
        "product": (r"(?<=\d)\*\*?(?=\d)", "*", "literal", str),
        "display_math": (DISPLAY_MATH, "$", "display_math", lambda raw: raw[2:-2].strip() or " "),
        "inline_math": (INLINE_MATH, "$", "inline_math", lambda raw: raw[1:-1]),
        "tex_inline": (TEX_INLINE, "\\", "inline_math", _tex),
        "tex_display": (TEX_DISPLAY, "\\", "display_math", _tex),
    }
    for name, (pattern, starts, kind, content) in rules.items():
        md.inline.register(name, pattern, _inline_rule(kind, content), before="escape", start_chars=tuple(starts))
    block_math = rf"^ {{0,3}}(?:\$\$(?:[^$]|\$(?!\$)){{1,5000}}\$\$|(?=\\\[\n){TEX_DISPLAY})[ \t]*$"
    md.block.register("block_math", block_math, _block_math, before="list")
    md.block.register("table", _TABLE, _table, before="paragraph")
    for nested in (md.block.block_quote_rules, md.block.list_rules):
        md.block.insert_rule(nested, "block_math", before="list")
        md.block.insert_rule(nested, "table", before="paragraph")


_parser = mistune.create_markdown(renderer=None, plugins=["mark", "task_lists", _dialect])
