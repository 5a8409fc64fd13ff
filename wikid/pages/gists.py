"""A piece apart from the layout of its code and its runs of spaces, which cannot be worked back once restyled."""

import re
from collections.abc import Iterable

from wikid.claims import Quote
from wikid.vault import markup

_FENCED = re.compile(r"^(`{3,})(\w*)\n(.*?)\n\1$", re.MULTILINE | re.DOTALL)
_RESTYLED_LANGUAGES = {"css", "html", "javascript", "js", "json", "ts", "typescript", "yaml", "yml"}  # by Prettier
_LINTED = re.compile(r"\t|^\$ |[ ]$", re.MULTILINE)
_SPACES = re.compile(r"(?<=[^\s>|])  +(?=[^\s|])")
_FRACTION = re.compile(r"(?<![\w.])0?(\d*\.\d*?)0*(?!\d)")


def _of_code(code: str, language: str) -> str:
    if language in _RESTYLED_LANGUAGES:
        bare = re.sub(r"""[\s'"();,]|/(?=>)""", "", _FRACTION.sub(r"\1", code))
        return bare.lower() if language in ("css", "html") else bare
    return " ".join(re.sub(r"(?m)^\$ ", "", code).split())


def may_be_restyled(piece: str) -> bool:
    blocks = _FENCED.finditer(piece) if "```" in piece else ()
    is_code_at_risk = any(block[2] in _RESTYLED_LANGUAGES or _LINTED.search(block[3]) for block in blocks)
    return is_code_at_risk or ("  " in piece and _SPACES.search(_FENCED.sub("", piece)) is not None)


def gist(piece: str) -> str:
    bare = _FENCED.sub(lambda block: f"```{block[2]}\n{_of_code(block[3], block[2])}\n```", piece)
    return _SPACES.sub(" ", bare)


def with_first_code(piece: str, quotes: Iterable[Quote]) -> str:
    """The piece with each block of code as one of these quotes has it, if that is the same code."""
    blocks = (markup.code_block(quote.text, quote.info) for quote in quotes if quote.kind == "code")
    firsts = {gist(block): block for block in blocks}
    return _FENCED.sub(lambda block: firsts.get(gist(block[0]), block[0]), piece)
