"""What a reader sees of a run of Markdown's inline tokens."""

import html
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from wikid.sources.readers.stars import STAR, without_stray_stars
from wikid.sources.readers.suffixes import is_picture
from wikid.sources.readers.syntax import Token
from wikid.sources.readers.typography import END, RAISED, Tags, struck, typeset
from wikid.text.grammar import ends_a_sentence
from wikid.text.tidy import tidy
from wikid.text.words import CJK

_NOT_CONTENT = re.compile(
    r" ?\[\^[^\]\s]{1,50}\]| ?\[(edit|citation needed)\]|^\[![\w-]+\][+-]?|\s\^[A-Za-z0-9-]+$"
    # [3] is a citation mark after punctuation, and an index in a[3].
    rf"|(?<=[.,;!?\"”。，、；」{CJK}])( ?\[\d{{1,3}}\])+"
)
_ENCYCLOPEDIA = re.compile(r"https?://[^/]+/(?:wiki|zh-\w+)/([^#?:]+)$")
HOST = re.compile(r"https?://(?:[^/?#]*@)?([^/?#]+)")
_REMOTE = re.compile(r"[a-zA-Z][\w+.-]*:|//")
_FORMATTING = re.compile(
    "a|abbr|b|big|cite|code|del|div|em|font|i|img|ins|kbd|mark|p|q|s|small|span|strike|strong|sub|sup|time|u|var|wbr"
)
PICTURE = "[picture]"  # stands in a sentence that a picture is a part of
_PICTURE = "\ufde1"
_SENTENCE_GOES_ON = re.compile(rf" ?([a-z\d.,;)]|[{CJK}，。])")
_TEX_PICTURE = re.compile(r"\{\\(?:display|text)style (.*)\}")


def _plain(words: str) -> str:
    return tidy(typeset(without_stray_stars(words)).replace(_PICTURE, ""))


def _unraised(words: str) -> str:
    return words.strip(f" {RAISED}{END}")


def _is_an_emoji(caption: str) -> bool:
    return bool(caption) and not any(map(str.isalnum, caption))


@dataclass
class Line:
    text: str = ""
    links: list[tuple[str, str]] = field(default_factory=list)
    sites: list[tuple[str, str]] = field(default_factory=list)  # (words, the host that they link to)
    bold: list[str] = field(default_factory=list)
    embeds: list[tuple[str, str]] = field(default_factory=list)  # (local target, caption)
    pictures: list[tuple[str, str]] = field(default_factory=list)  # (web address, caption)
    inset: list[tuple[str, str]] = field(default_factory=list)  # those of either kind that a PICTURE stands for
    _in_order: list[tuple[str, str]] = field(default_factory=list)
    _tags: Tags = field(default_factory=Tags)
    _linked_characters: int = 0

    @classmethod
    def of(cls, tokens: list[Token]) -> "Line":
        line = cls()
        line.text = tidy(line._with_pictures(tidy(typeset(without_stray_stars(line._read(tokens))))))
        return line

    @property
    def is_navigation(self) -> bool:
        """Nothing but links: a menu, breadcrumbs or a table of contents."""
        return self._linked_characters >= 0.95 * sum(map(str.isalnum, self.text))

    def _with_pictures(self, text: str) -> str:
        """A picture between two half sentences is a word of that sentence. Any other leaves no trace in the text."""
        done, *parts = text.split(_PICTURE, len(self._in_order))
        for picture, after in zip(self._in_order, parts, strict=False):
            is_open = any(map(str.isalpha, done)) and not re.search(r"[.!?。！？][\"”’)]* *$", done[-10:])
            if is_open and _SENTENCE_GOES_ON.match(after) and ends_a_sentence(text):
                self.inset.append(picture)
                done += PICTURE
            done += after
        return done

    def _read(self, tokens: list[Token]) -> str:
        parts: list[str] = []
        prose = ""
        after_markup = False
        for token in [*tokens, {"type": "end"}]:
            if token["type"] == "text":
                prose += token["raw"]
                continue
            prose = _NOT_CONTENT.sub("", html.unescape(prose.replace("*", STAR)))
            # The Web Clipper sets links and emphasis off with spaces: "[Homer](…) 's".
            parts += [re.sub(r"^ (?=['’]s\b)", "", prose) if after_markup else prose, self._read_one(token)]
            prose, after_markup = "", True
        return "".join(parts)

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
            case "omitted":
                return struck(raw)
            case "end":
                return ""
        words = self._read(token.get("children", []))
        address = token.get("attrs", {}).get("url", "")
        if token["type"] == "image":
            return self._embed(address, _plain(words))
        if token["type"] == "strong":
            self.bold.append(_plain(words))
        elif token["type"] == "link":
            if "#" in address and re.fullmatch(r"\[?\d*\]?|\[\w{1,4} ?\d*\]|[\^↑↩¶#]", _unraised(words)):
                return ""
            self._linked_characters += sum(map(str.isalnum, words))
            if (article := _ENCYCLOPEDIA.match(address)) and _plain(words):
                name = html.unescape(token["attrs"].get("title") or unquote(article[1]).replace("_", " "))
                self.links.append((_plain(words), tidy(name)))
            if (host := HOST.match(address)) and _plain(words):
                self.sites.append((_plain(words), host[1]))
        return words

    def _embed(self, address: str, caption: str) -> str:
        if formula := _TEX_PICTURE.fullmatch(caption):
            return f"${formula[1].strip()}$"
        if address and not _REMOTE.match(address):
            return self._embed_file(unquote(address), caption)
        if not address.startswith(("http://", "https://", "//")) or _is_an_emoji(caption):
            return ""
        self.pictures.append((re.sub("^//", "https://", address), caption))
        self._in_order.append(self.pictures[-1])
        return _PICTURE

    def _embed_file(self, target: str, caption: str) -> str:
        self.embeds.append((target, caption))
        if not is_picture(target) or _is_an_emoji(caption):
            return ""
        self._in_order.append(self.embeds[-1])
        return _PICTURE

    def _wikilink(self, raw: str) -> str:
        address, _, label = raw.lstrip("!")[2:-2].replace("\\|", "|").partition("|")
        target = address.partition("#")[0].strip()
        if raw.startswith("!"):
            return self._embed_file(target, "" if re.fullmatch(r"[\dx]+", label) else label)
        name = tidy(target.rsplit("/", 1)[-1].removesuffix(".md"))
        words = tidy(label) or name or address.lstrip("#^")
        if name:
            self.links.append((words, name))
        return words

    def _html(self, tag: str) -> str:
        """Formatting goes. A placeholder such as <package_name> or List<T> is text."""
        name = re.match(r"</?([\w-]+)", tag)
        if picture := re.match(r"""<img\b.*?\bsrc=["']([^"']+)""", tag, re.DOTALL):
            return self._embed(html.unescape(picture[1]), "")
        if not name or _FORMATTING.fullmatch(name[1]):
            return self._tags.mark(tag)
        return " " if name[1] == "br" else tag
