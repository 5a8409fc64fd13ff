"""What a reader sees of a run of Markdown's inline tokens."""

import html
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from wikid.sources.readers.syntax import Token
from wikid.text.tidy import tidy
from wikid.text.words import CJK

_NOT_CONTENT = re.compile(
    r" ?\[\^[^\]\s]{1,50}\]| ?\[(edit|citation needed)\]|^\[![\w-]+\][+-]?|\s\^[A-Za-z0-9-]+$"
    # [3] is a citation mark after punctuation, and an index in a[3].
    rf"|(?<=[.,;!?\"”。，、；」{CJK}])( ?\[\d{{1,3}}\])+"
)
_ENCYCLOPEDIA = re.compile(r"https?://[^/]+/(?:wiki|zh-\w+)/([^#?:]+)$")
_REMOTE = re.compile(r"[a-zA-Z][\w+.-]*:|//")
_FORMATTING = re.compile(
    "a|abbr|b|big|cite|code|del|div|em|font|i|img|ins|kbd|mark|p|q|s|small|span|strong|sub|sup|time|u|var|wbr"
)
_RAISED = "\0"


@dataclass
class Line:
    text: str = ""
    links: list[tuple[str, str]] = field(default_factory=list)
    bold: list[str] = field(default_factory=list)
    embeds: list[tuple[str, str]] = field(default_factory=list)  # (local target, caption)
    _linked_characters: int = 0

    @classmethod
    def of(cls, tokens: list[Token]) -> "Line":
        line = cls()
        line.text = tidy(line._read(tokens))
        return line

    @property
    def is_navigation(self) -> bool:
        """Nothing but links: a menu, breadcrumbs or a table of contents."""
        return self._linked_characters >= 0.95 * sum(map(str.isalnum, self.text))

    def _read(self, tokens: list[Token]) -> str:
        parts: list[str] = []
        prose = ""
        after_markup = False
        for token in [*tokens, {"type": "end"}]:
            if token["type"] == "text":
                prose += token["raw"]
                continue
            prose = _NOT_CONTENT.sub("", html.unescape(prose))
            # The Web Clipper sets links and emphasis off with spaces: "[Homer](…) 's".
            parts += [re.sub(r"^ (?=['’]s\b)", "", prose) if after_markup else prose, self._read_one(token)]
            prose, after_markup = "", True
        # A superscript is an exponent only between a base and a figure. Otherwise it held a citation mark.
        return re.sub(rf"(?<=[\w)]){_RAISED}(?=[-−+]?\d|[a-z]\b)", "^", "".join(parts)).replace(_RAISED, "")

    def _read_one(self, token: Token) -> str:
        raw: str = token.get("raw", "")
        match token["type"]:
            case "codespan":
                return f"`` {raw} ``" if "`" in raw else f"`{raw}`"
            case "literal":
                return raw
            case "inline_math" | "display_math":
                return f"${raw}$"
            case "softbreak" | "linebreak":
                return " "
            case "inline_html":
                return self._html(raw)
            case "wikilink":
                return self._wikilink(raw)
            case "strikethrough" | "comment" | "end":
                return ""
        words = self._read(token.get("children", []))
        address = token.get("attrs", {}).get("url", "")
        if token["type"] == "image":
            self._embed(address, words)
            return ""
        if token["type"] == "strong":
            self.bold.append(tidy(words))
        elif token["type"] == "link":
            if "#" in address and re.fullmatch(r"\[?\d*\]?|\[\w{1,4} ?\d*\]|[\^↑↩¶#]", words.strip()):
                return ""
            self._linked_characters += sum(map(str.isalnum, words))
            if (article := _ENCYCLOPEDIA.match(address)) and tidy(words):
                name = html.unescape(token["attrs"].get("title") or unquote(article[1]).replace("_", " "))
                self.links.append((tidy(words), tidy(name)))
        return words

    def _embed(self, address: str, caption: str) -> None:
        if address and not _REMOTE.match(address):
            self.embeds.append((unquote(address), caption))

    def _wikilink(self, raw: str) -> str:
        address, _, label = raw.lstrip("!")[2:-2].replace("\\|", "|").partition("|")
        target = address.partition("#")[0].strip()
        if raw.startswith("!"):
            self.embeds.append((target, "" if re.fullmatch(r"[\dx]+", label) else label))
            return ""
        name = tidy(target.rsplit("/", 1)[-1].removesuffix(".md"))
        words = tidy(label) or name or address.lstrip("#^")
        if name:
            self.links.append((words, name))
        return words

    def _html(self, tag: str) -> str:
        """Formatting goes. A placeholder such as <package_name> or List<T> is text."""
        name = re.match(r"</?([\w-]+)", tag)
        if picture := re.match(r"""<img\b.*?\bsrc=["']([^"']+)""", tag, re.DOTALL):
            self._embed(picture[1], "")
        if not name or _FORMATTING.fullmatch(name[1]):
            return _RAISED if tag == "<sup>" else ""
        return " " if name[1] == "br" else tag
