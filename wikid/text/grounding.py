"""Whether a statement agrees with its quotes, as far as code can tell.

Figures, names, negation and direction are compared. Who did what to whom is not. Across languages, only figures are.
"""

import re
import unicodedata
from collections.abc import Sequence

from wikid.text.words import CJK, STOPWORDS, terms, tokens, unaccented, word_set

_NUMBER = re.compile(r"(?:(?<![\w)%])[-−](?=\d))?\d+(?:[.,]\d+)*")
_COUNTING = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_ORDINALS = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_MONTHS = "_ january february march april may june july august september october november december"
_TENS = "_ _ twenty thirty forty fifty sixty seventy eighty ninety"
_SPELT = {
    word: str(n)
    for series in (_COUNTING + " seventeen eighteen nineteen", _ORDINALS)
    for n, word in enumerate(series.split())
}
_SPELT |= {word: str(10 * n) for n, word in enumerate(_TENS.split()) if n > 1}
_MONTH_NUMBERS = {word: str(n) for n, word in enumerate(_MONTHS.split()) if n}
_SCALES = re.compile(
    r"(?<=\d) ?(%|per ?cent|thousand|million|billion|trillion|[kmc]?[mg]\b|[kmgt]b\b|[万萬亿億])", re.IGNORECASE
)
_NEGATION = re.compile(
    r"\b(?:not(?! only)|no(?!\.)|never|none|neither|nor|without|cannot|unable|incapable|fail(?:ed|s)? to"
    r"|refus(?:ed|es) to|yet to|non|mai|não|nunca|nicht|kein\w*)\b|n['’]t\b|[不没沒未無无]|ない|ません",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[,;:.，。；]|\b(?:but|although|while|whereas|because|and)\b")
_OPPOSITES = [
    (terms(one) or word_set(one), terms(other) or word_set(other))
    for one, other in (
        ("increase rise rose grow grew raise gain", "decrease fall fell reduce decline drop shrink shrank"),
        ("more", "few"),
        ("higher highest larger largest greater", "lower lowest smaller smallest less least fewer"),
        ("before", "after"),
        ("above over", "below under"),
        ("won win", "lost lose"),
        ("success succeed", "failure fail"),
        ("accept approve grant allow upheld", "reject deny denied ban prohibit overturn"),
        ("began begin start open", "end stop close"),
        ("born", "died"),
        ("faster best better", "slower worst worse"),
        ("north northern", "south southern"),
        ("east eastern", "west western"),
        ("positive", "negative"),
    )
]
_ABSOLUTES = word_set("only solely exclusively always entirely")
_OPENERS = word_set("according additionally alongside despite finally following later meanwhile overall today unlike")
_FUNCTION_WORDS = {
    "en": word_set("the of and is was to with that for are were by from which has it"),
    "it": word_set("il di che è della per con gli sono nel alla dei stato ha delle"),
    "pt": word_set("o os que é do uma com não foi dos em ao são pelo pela"),
    "es": word_set("el los las que es fue con una y en del por"),
    "fr": word_set("le les des est une dans et du pour sur été"),
    "de": word_set("der das und ist ein eine mit von wurde den im"),
}
_MIN_SHARED_WORDS = 0.4


def _numbers(text: str) -> set[str]:
    found = set()
    for written in _NUMBER.findall(unicodedata.normalize("NFKC", text)):
        number = re.sub(r"[.,](?=\d{3}(?!\d))", "" if "," in written else ".", written.replace("−", "-"))
        if "," in written and "." in written:
            number = written.replace(",", "")
        found.add(re.sub(r"^0+(?=\d)|(?<=\d)\.0{1,2}$", "", number.replace(",", ".")))
    return found


def figures(text: str) -> set[str]:
    """Numbers in digits or English words. `one`, `first` and `second` are too often not figures."""
    spelt = (word for word in tokens(text) if word not in ("one", "first", "second"))
    return _numbers(text) | {_SPELT[word] for word in spelt if word in _SPELT}


def _figures_agree(statement: str, evidence: str, translated: bool) -> bool:
    known = _numbers(evidence) | {_SPELT[word] for word in tokens(evidence) if word in _SPELT}
    if translated:
        known |= {_MONTH_NUMBERS[word] for word in tokens(evidence) if word in _MONTH_NUMBERS}
        # Languages swap the comma and the point.
        return {n.replace(".", "") for n in _numbers(statement)} <= {n.replace(".", "") for n in known}

    def scales(text: str) -> set[str]:
        return {re.sub("per ?cent", "%", scale.lower()) for scale in _SCALES.findall(text)}

    return figures(statement) <= known and (not scales(evidence) or scales(statement) <= scales(evidence))


def is_negated(text: str) -> bool:
    return _NEGATION.search(text) is not None


def _denied_terms(text: str) -> list[frozenset[str]]:
    """For each negation, the words right after it."""
    scopes = (_CLAUSE_END.split(text[match.end() :], maxsplit=1)[0] for match in _NEGATION.finditer(text))
    return [terms(" ".join([word for word in tokens(scope) if word not in STOPWORDS][:3])) for scope in scopes]


def _negation_agrees(statement: str, evidence: str) -> bool:
    if is_negated(statement):
        denied = frozenset().union(*_denied_terms(evidence))
        return is_negated(evidence) and all(not own or own & denied for own in _denied_terms(statement))
    return not any(2 * len(scope & terms(statement)) > len(scope) for scope in _denied_terms(evidence))


def _language(text: str) -> str:
    letters = "".join(filter(str.isalpha, text))
    if len(re.findall(f"[{CJK}]", letters)) * 4 > len(letters):
        return "ja" if re.search("[\u3040-\u30ff]", letters) else "cjk"
    if len(re.findall("[\u0370-\u1dff]", letters)) * 2 > len(letters):
        return "other"
    words = tokens(text)
    counts = {code: sum(word in common for word in words) for code, common in _FUNCTION_WORDS.items()}
    return max(counts, key=lambda code: counts[code]) if any(counts.values()) else ""


def _is_translation(statement: str, evidence: str) -> bool:
    one, other = _language(statement), _language(evidence)
    return one != other and bool((one and other) or {one, other} & {"ja", "cjk", "other"})


def _names(text: str) -> set[str]:
    words = (word.casefold() for word in re.findall(r"(?<![^\W\d])[A-Z][a-zA-Z]+", unaccented(text)))
    return {term for word in words if word not in _OPENERS and word not in _SPELT for term in terms(word)}


def objection(statement: str, quotes: Sequence[str], context: str = "") -> str:
    """Why the quotes do not bear the statement out, or nothing if they may.

    `context` is text around the quotes, from which the statement may take a name in place of a pronoun.
    """
    evidence = " ".join(quotes)
    translated = _is_translation(statement, evidence)
    if not _figures_agree(_without_names(statement, context), evidence, translated):
        return "a figure differs"
    if translated:
        return ""
    said, quoted = terms(unaccented(statement)), terms(unaccented(evidence))
    available = quoted | terms(unaccented(context))
    names = _names(statement)
    if not names <= available or (re.search(r"\w May\b", statement) and "May" not in evidence + context):
        return "a name differs"
    if not _negation_agrees(statement, evidence):
        return "the negation differs"
    said_all, quoted_all = said | set(tokens(statement)), quoted | set(tokens(evidence))
    for pair in _OPPOSITES:
        for one, other in (pair, pair[::-1]):
            if said_all & one and quoted_all & other and not quoted_all & one:
                return "the direction differs"
    if said_all & _ABSOLUTES and not quoted_all & _ABSOLUTES:
        return "it is more absolute"
    # The right names do not make up for the wrong things said of them.
    told = said - names
    if len(told & available) < _MIN_SHARED_WORDS * len(told) or not said & quoted:
        return "it says something else"
    return ""


def _without_names(statement: str, context: str) -> str:
    """The 2 of `ROS 2` may come from the context, since it is part of a name."""
    numbered = re.compile(r"\b[A-Z][\w+]*[ -]?\d{1,2}\b(?![.,]\d)")
    return numbered.sub(
        lambda m: "" if m[0] in context and m[0].split()[0].lower() not in STOPWORDS else m[0], statement
    )
