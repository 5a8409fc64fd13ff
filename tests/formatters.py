"""What formatters do to a note, without Node. Each imitates the output of the real one."""

import re

import yaml

from wikid.pages.pieces import lines_of
from wikid.text import header

_WORD = re.compile(r"(?:\[\[.*?\]\]|`[^`]*`|<!--.*?-->|\\.|\$[^$ ][^$]*\$|\S)+")
_ITEM = re.compile(r"(> ?)?( *)(-|\d+\.) (.*)")


def _by_line(text, change, change_block=lambda block: block):
    parts = header.split(text)
    lines = (
        change_block(line) if "\n" in line or line[:4] == "<!--" else change(line) for line in lines_of(parts.body)
    )
    return "".join(parts[:3]) + "\n".join(lines)


def _underscored(line):
    inert = r"\\.|`[^`]*`|\$[^$ ][^$]*\$|\[\[.*?\]\]|\*\*"
    return re.sub(rf"{inert}|\*", lambda found: "_" if found[0] == "*" else found[0], line)


def _wrapped(words, first, later, width):
    lines = [first]
    for word in _WORD.findall(words):
        if lines[-1] in (first, later):
            lines[-1] += word
        elif len(lines[-1] + word) < width or re.fullmatch(r"[-+>#=]+|\d+[.)]", word):
            lines[-1] += " " + word
        else:
            lines.append(later + word)
    return "\n".join(lines)


def prettier(text, width=10_000):
    def line(old):
        old = _underscored(old)
        if old.startswith("|"):
            return old.replace(" |", "    |").replace("---", "------")
        if old.startswith("#") or not old:
            return old
        if item := _ITEM.fullmatch(old):
            quote, indent = "> " * bool(item[1]), " " * (len(item[2]) // 4 * 3)
            first = f"{quote}{indent}{item[3]} "
            return _wrapped(item[4], first, quote + " " * (len(first) - len(quote)), width)
        quote = "> " * old.startswith("> ")
        return _wrapped(old.removeprefix(quote), quote, quote, width)

    def block(old):
        return re.sub(r"\{a:1,'b':(.*)\}", r"{ a: 1, b: \1 };", old) if old.startswith("```js") else old

    text = re.sub(r"(?m)^(> \[!.*)\n(?=> -)", r"\1\n>\n", text)
    if width < 100:
        text = re.sub(r"(?m)^(> \[!.*)\n> (?=\w)", r"\1 ", text)
    return re.sub(r"(?m)^---\n(?=<!--)", "---\n\n", _by_line(text, line, block))


def prettier_wrapping(text):
    return prettier(text, 40)


def markdownlint(text):
    def line(old):
        old = re.sub(r"^(#.*?)[:.!]$", r"\1", old)
        return re.sub(r"^( *)\d+\. ", r"\g<1>1. ", re.sub(r"^    - ", "  - ", old))

    return _by_line(text, line, lambda block: block.replace("\t", " ") if block[:3] == "```" else block)


def obsidian_linter(text):
    """From the documentation of its rules. It also writes the properties afresh, as Obsidian does."""

    def line(old):
        if old.startswith("#"):
            return " ".join(word[:1].upper() + word[1:] for word in old.split(" "))
        old = re.sub(r"^( *)- ", lambda item: "\t" * (len(item[1]) // 4) + "* ", old)
        return old.replace("**", "__").replace("...", "…") if "`" not in old else old

    parts = header.split(_by_line(text, line))
    if not parts.header:
        return parts.body
    properties = header.parse(parts.header)[0] | {"date modified": "Friday, May 1st 2026, 9:00:00 am"}
    listed = yaml.safe_dump(properties, allow_unicode=True, default_flow_style=None, width=50)
    return f"---\n{listed}---\n\n{parts.body}"
