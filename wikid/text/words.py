"""Words, names and digests, for text in any script."""

import re
import unicodedata
from functools import lru_cache

from wikid.claims import split_qualifier

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uac00-\ud7af"
_HAS_CJK = re.compile(f"[{CJK}]")
_RUN = re.compile(f"[{CJK}]+|[^\\W_{CJK}]+")
_NAME_PART = re.compile(r"[^\W_]+(?:\+\+|#|\+(?!\w))?")
_COMPANY_SUFFIX = re.compile(
    r"[, ]+(inc|incorporated|ltd|limited|llc|plc|corp|corporation|co|gmbh|ag|s\.?a|s\.?p\.?a|s\.?r\.?l|ltda)\.?$"
    r"|(股份)?有限公司$|株式会社$",
    re.IGNORECASE,
)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


STOPWORDS = word_set(
    """a about above after again against all also although am among an and any are as at be because been before being
    below between both but by can could did do does doing down during each either few for from further had has have
    having he her here hers him his how however i if in into is it its just may me might more most much must my no
    nor not now of off on once only or other our out over own s same shall she should since so some such t than that
    the their them then there these they this those though through thus to too under until up upon us very was we were
    what when where whether which while who whom whose why will with within would yet you your
    il lo la gli le un una uno di del della dei che con per su e è sono nel nella al da
    o os um uma de dos das em na nos para por com que é são foi se ao"""
)


def fold(text: str) -> str:
    """The form in which two file names or link targets are the same on any system."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text.casefold())


def has_cjk(text: str) -> bool:
    return _HAS_CJK.search(text) is not None


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare)


def tokens(text: str) -> list[str]:
    """Lower-case words, with runs of CJK cut into overlapping pairs."""
    found: list[str] = []
    for run in _RUN.findall(unicodedata.normalize("NFKC", text).casefold()):
        if len(run) > 2 and _HAS_CJK.match(run):
            found.extend(run[i : i + 2] for i in range(len(run) - 1))
        else:
            found.append(run)
    return found


def singular(word: str) -> str:
    """Fold an English plural. The result is a key, not always a word."""
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is", "news")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes", "zzes", "uses")) else word[:-1]


@lru_cache(maxsize=4096)
def terms(text: str) -> frozenset[str]:
    """The words that carry meaning, cut to a rough stem."""
    return frozenset(
        word if word.isdigit() else re.sub(r"(?<=...)(ing|ed|e)$", "", singular(word))[:7]
        for word in tokens(text)
        if word not in STOPWORDS
    )


def overlap(a: frozenset[str], b: frozenset[str]) -> float:
    """Cosine similarity of two sets."""
    return float(len(a & b) / (len(a) * len(b)) ** 0.5) if a and b else 0.0


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """What stays the same across case, accents, hyphens, plurals, `The` and company suffixes."""
    base = _COMPANY_SUFFIX.sub("", split_qualifier(name)[0])
    base = re.sub(r"(?<=[A-Z]{2})s$", "", base)
    base = re.sub(r"(?<=\b\w)\.(?=[^\W\d]\b|$)", "", base)
    parts = _NAME_PART.findall(unaccented(base).casefold().replace("&", " and "))
    if len(parts) > 1 and parts[0] == "the":
        del parts[0]
    if not parts:
        return fold(name.strip())
    # Both `cache` and `caches`, both `movie` and `movies`, must reach one key.
    parts[-1] = re.sub(r"(?<=..)ie$", "y", re.sub(r"(?<=.ch|.us)e$", "", singular(parts[-1])))
    return ("" if has_cjk(base) else " ").join(parts)


@lru_cache(maxsize=4096)
def _name_pattern(name: str) -> re.Pattern[str]:
    edge = "[0-9A-Z_a-zÀ-ÖØ-öø-ԯ]"  # of scripts that put spaces between words; a wider class compiles slowly
    before = "" if has_cjk(name[0]) else f"(?<!{edge})"
    after = "" if has_cjk(name[-1]) else f"(?:e?s)?(?!{edge}|\\+\\+| \\d\\b)"
    # `Index fund` may be written `index fund`, but `Apple` is not `apple`.
    rest = name[1:]
    common_noun = name.islower() or (" " in name and rest.islower())
    first = f"(?i:{re.escape(name[0])})" if common_noun else re.escape(name[0])
    return re.compile(before + first + re.escape(rest) + after)


def find_name(name: str, text: str, start: int = 0) -> re.Match[str] | None:
    """Where a text mentions a name as whole words."""
    if not name or name[1:] not in text:
        return None
    return _name_pattern(name).search(text, start)


def count_tokens(text: str) -> int:
    """An estimate of model tokens that errs high."""
    wide = 0 if text.isascii() else len(_HAS_CJK.findall(text))
    return int(wide * 1.2 + (len(text) - wide) / 3.6) + 1


def shorten(text: str, limit: int) -> str:
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    cut = text[: limit - 1]
    if " " in cut[limit // 2 :]:
        cut = cut.rsplit(" ", 1)[0]
    return cut.rstrip(" ,;:—–-") + "…"
