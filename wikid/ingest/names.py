"""Subjects without a model: from a source's title, its own links, the terms it defines and the names it repeats."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from wikid.claims import Category, Subject, Unit, split_qualifier
from wikid.text.words import STOPWORDS, has_cjk, name_key, terms, word_set

_WORD = r"(?:[A-Z]\.(?= [A-Z])|[A-ZÀ-ÖØ-Þ][\w+#]*(?:[-.'’&](?!s\b)[A-Z0-9]\w*)*|[a-z][A-Z]\w+)(?<![^\x00-\u024f])"
_NAME = re.compile(
    rf"(?<![\w.`/-]){_WORD}(?:(?: (?:of(?: the)?|de|da|di|van|von|bin))? {_WORD})*(?: \d{{1,2}}\b(?![.,:]\d|%))?"
)
_ACRONYM_AFTER = re.compile(r"((?:[\w-]+ ){1,7})\(([A-Z][A-Za-z]{1,7}?)s?\)")
_DEFINED = re.compile(r"(?:An? |The )?([A-Za-z][a-z-]+(?: [a-z-]{3,}){0,2}) (?:(?:is|are) (?:an?|the)|refers to) ")
_COMPANY = re.compile(r"\b(Inc|Ltd|Limited|LLC|Corp|Corporation|Company|GmbH)\b")
_CALENDAR = re.compile(
    r"\b(January|February|March|April|May|June|July|August|September|October|November|December|(Mon|Tues|Wednes"
    r"|Thurs|Fri|Satur|Sun)day)\b|^\d|^(Figure|Table|Section|Chapter|Step|Page|Part|Week|Note|Example|List of)\b"
)
_NATIONALITY = re.compile(r"\w{3,}(ian|ean|ican|ese|ish)|Greek|French|Roman|German|Dutch|Latin|Arab(ic)?|Western")
_TITLES = word_set(
    """mr mrs ms dr prof professor sir judge president senator coach chief executive officer ceo secretary minister
    prime director governor mayor administrator chairman economist historian scientist researcher author journalist"""
)
_MAX_SUBJECTS = 300
_NOT_NAMES = STOPWORDS - {"will"} | word_set(
    """according additionally although another despite even every finally first following furthermore later like
    many meanwhile next one several therefore today two unlike using best goal result problem answer reason idea"""
)


@dataclass
class _Candidate:
    name: str
    type: str = "entity"
    aliases: list[str] = field(default_factory=list)
    forms: list[str] = field(default_factory=list)
    count: int = 0
    is_topic: bool = False
    is_marked: bool = False  # linked or defined by the source itself


def find_subjects(title: str, units: Sequence[Unit]) -> list[Subject]:
    prose = [unit for unit in units if unit.kind in ("sentence", "list")]
    texts = [re.sub(r"`[^`]*`|\$[^$]*\$|\w+://\S+", "`", unit.text) for unit in prose]
    whole = "\n".join(texts)
    found: dict[str, _Candidate] = {}
    by_alias: dict[str, _Candidate] = {}

    def add(name: str, kind: str = "entity") -> _Candidate:
        key = name_key(name)
        return by_alias.get(key) or found.setdefault(key, _Candidate(name, kind))

    bare = re.sub(r"^(The|An?) ", "", title)
    if bare != title and re.search(rf"(?<!The ){re.escape(bare)}", whole):
        title = bare[:1].upper() + bare[1:]
    if title.islower() and (
        spelt := Counter(re.findall(rf"(?i)(?<=\S ){re.escape(title)}\b|^{re.escape(title)}\b", whole))
    ):
        title = spelt.most_common(1)[0][0]  # a file name in lower case
    short_titles = _short_titles(title, whole)
    if prose and (short_titles or _is_topic(title, prose[0], whole)):
        topic = add(title, _kind_of(split_qualifier(title)[0], whole))
        topic.is_topic = True
        topic.forms += short_titles
        by_alias |= dict.fromkeys(map(name_key, short_titles), topic)
        if _names_in_bold(title, prose[0]):
            topic.aliases += [words for words in prose[0].bold if name_key(words) != name_key(title)]
            by_alias |= dict.fromkeys(map(name_key, topic.aliases), topic)
    for words, name in (link for unit in prose for link in unit.links):
        if not _CALENDAR.search(name) and len(words) > 1 and not words[0].isdigit():
            candidate = add(name, "concept" if words.islower() else "entity")
            candidate.is_marked = True
            # A label such as "the lawsuit" stands for the article only where it is the link.
            if name_key(words) == name_key(name) or has_cjk(words) or (words[0].isupper() and words in name):
                candidate.forms.append(words)
    for long, short in _acronyms(whole):
        candidate = add(long[0].upper() + long[1:], "concept" if long.islower() else "entity")
        candidate.aliases.append(short)
        by_alias.setdefault(name_key(short), candidate)
        candidate.is_marked = True
    for text in texts:
        if (defined := _DEFINED.match(text)) and _is_term(defined[1].lower(), whole):
            candidate = add(defined[1].capitalize(), "concept")
            candidate.forms.append(defined[1].lower())
            candidate.is_marked = True
    for name, count in _proper_names(texts, whole).items():
        candidate = add(name)
        candidate.count += count
        candidate.forms.append(name)
    _fold_short_names(found, f"{title}\n{whole}")
    kept = sorted(filter(_is_worth_keeping, found.values()), key=lambda each: (not each.is_topic, -each.count))
    return list(map(_subject, kept[:_MAX_SUBJECTS]))


def _is_topic(title: str, first: Unit, whole: str) -> bool:
    base = split_qualifier(title)[0]
    if len(base.split()) > 6 or len(base) < 2 or _CALENDAR.search(base) or base.lower() in _NOT_NAMES:
        return False
    # A file called `Ada` is about Ada Lovelace, whom the names in its text will find.
    whole = _NAME.sub(lambda name: "" if _is_longer_name(name[0], base) else name[0], whole)
    mentions = len(re.findall(rf"(?<![a-z]){re.escape(base.lower())}s?(?![a-z])", whole.lower()))
    opens = re.match(rf"(?i)(an? |the )?{re.escape(base)}", whole) is not None
    # `Apollo program` is named once, and is `the program` or `Apollo` after that.
    recurs = any(len(re.findall(rf"\b{re.escape(word)}", whole.lower())) >= 4 for word in terms(base))
    is_phrase = 2 <= len(base.split()) <= 3 and not set(base.lower().split()) & _NOT_NAMES
    return _names_in_bold(title, first) or opens or mentions >= (1 if is_phrase and recurs else 2)


def _short_titles(title: str, whole: str) -> list[str]:
    """What the text keeps calling its title: `Fresno` for `Fresno, California`, `WHO` for World Health Organization."""
    words = [word for word in title.split() if word not in STOPWORDS]
    if not all(word[0].isupper() for word in words):
        return []
    place = re.fullmatch(r"(\w+(?: \w+)?), \w+", title)
    initials = "".join(word[0] for word in words)
    forms = [place[1]] if place and place[1].lower() not in _NOT_NAMES else [initials] if len(initials) > 2 else []
    return [form for form in forms if len(re.findall(rf"\b{re.escape(form)}\b", whole)) >= 3]


def _is_longer_name(name: str, title: str) -> bool:
    return set(title.lower().split()) < set(name.lower().split()) - {"the", "a", "an"}


def _names_in_bold(title: str, first: Unit) -> bool:
    return name_key(title) in map(name_key, first.bold)


def _kind_of(name: str, whole: str) -> str:
    is_common_noun = not has_cjk(name) and 2 * whole.count(name.lower()) > whole.count(name)
    return "concept" if is_common_noun or (" " in name and name[1:].islower()) else "entity"


def _is_term(term: str, whole: str) -> bool:
    return not set(term.split()) & _NOT_NAMES and len(re.findall(rf"\b{re.escape(term)}", whole)) >= (
        1 if " " in term else 3
    )


def _acronyms(text: str) -> Iterator[tuple[str, str]]:
    for before, short in _ACRONYM_AFTER.findall(text):
        words = before.split()
        for start in reversed(range(len(words))):
            long = words[start:]
            parts = [part for word in long for part in word.split("-") if part]
            initials = ("".join(p[0] for p in parts), "".join(p[0] for p in parts if p.lower() not in STOPWORDS))
            if short.lower() in map(str.lower, initials) and long[0].lower() not in STOPWORDS:
                yield " ".join(long), short
                break


def _proper_names(texts: list[str], whole: str) -> Counter[str]:
    lower_case = Counter(re.findall(r"\b[a-z]+\b", whole))
    capitalised = Counter(re.findall(r"(?<=[a-z,] )[A-Z][a-z]+\b", whole))  # where no sentence starts
    names: Counter[str] = Counter()
    for text in texts:
        for match in _NAME.finditer(text):
            words = match[0].split()
            opens = not re.search(r"[\w,] $", text[max(0, match.start() - 2) : match.start()])
            while (
                words and (words[0].lower() in _NOT_NAMES | _TITLES or words[0].islower()) and not _is_acronym(words[0])
            ):
                words, opens = words[1:], False
            name = " ".join(words)
            is_common_word = 3 * lower_case[name.lower()] > capitalised[name] and not name.isupper()
            is_label = opens and text[match.end() : match.end() + 1] == ":"
            is_reference = (
                re.match(r"\.? \d{3,}[.(]\w|\.? \d{3}\b", text[match.end() :]) and name[:3] == name[:3].upper()
            )
            if len(name) > 2 and not (is_common_word or is_label or is_reference or _CALENDAR.search(name)):
                names[name] += 1
    return names


def full_name(surname: str, text: str) -> str | None:
    """The one longer name in the text that ends in this word."""
    longer = {name for name in _proper_names([text], text) if name.endswith(f" {surname}") and " of " not in name}
    return longer.pop() if len(longer) == 1 else None


def is_title(word: str) -> bool:
    return word.lower().rstrip(".") in _TITLES


def without_title(name: str) -> str:
    """`US President Ada Brenn` is Ada Brenn."""
    words = name.split()
    last = max((at for at, word in enumerate(words[:-1]) if is_title(word)), default=-1)
    return " ".join(words[last + 1 :])


def _is_acronym(word: str) -> bool:
    return len(word) > 1 and word.isupper() and word != "CEO"


def _fold_short_names(found: dict[str, _Candidate], whole: str) -> None:
    """`Brady` is the Tom Brady of this source, and `Epic` its Epic Games."""
    by_end = defaultdict(list)
    for each in found.values():
        words = split_qualifier(each.name)[0].split()
        if words[1:] and all(word[0].isupper() for word in words):
            by_end[words[-1], "last"].append(each)
            by_end[words[0], "first"].append(each)
    for key, short in list(found.items()):
        if short.is_topic or short.is_marked or short.aliases or short.name.isupper():
            continue
        introduced = _introduced(by_end[short.name, "last"], short.name, whole)
        # `Paris is the capital` is not about Paris Hilton.
        if not introduced and by_end[short.name, "first"] and f"{short.name} is the " not in whole:
            introduced = _introduced(by_end[short.name, "first"], short.name, whole)
        if best := max(introduced, key=lambda each: (each.is_topic, each.is_marked, each.count), default=None):
            best.forms.append(short.name)
            best.count += short.count
            del found[key]


def _introduced(longer: list[_Candidate], short: str, whole: str) -> list[_Candidate]:
    """A full name comes before its short form."""
    return [each for each in longer if each.is_topic or each.is_marked or whole.find(each.name) <= whole.find(short)]


def _is_worth_keeping(candidate: _Candidate) -> bool:
    if candidate.is_topic:
        return True
    if _NATIONALITY.fullmatch(candidate.name) or len(candidate.name) > 80:
        return False
    return candidate.is_marked or candidate.count > 1 or " " in candidate.name


def _subject(candidate: _Candidate) -> Subject:
    category: Category = "organization" if _COMPANY.search(candidate.name) else "other"
    aliases = tuple(dict.fromkeys(candidate.aliases))
    forms = tuple(form for form in dict.fromkeys(candidate.forms) if form != candidate.name and form not in aliases)
    return Subject(candidate.name, candidate.type, category, aliases, candidate.is_topic, forms)
