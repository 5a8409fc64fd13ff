"""What the spelling of a name suggests. Evidence has to come from the text that uses it."""

from functools import lru_cache

from wikid.text import languages
from wikid.text.words import name_key, stop_words

MIN_CLIPPING = 3  # letters
MAX_ACRONYM = 6  # letters


def is_title(word: str) -> bool:
    return languages.pattern_of_all("titles", r"(?i)<entries>\.?").fullmatch(word) is not None


def without_title(name: str) -> str:
    """`US President Ada Brenn` is Ada Brenn."""
    titled = languages.pattern_of_all("titles", r"(?i:.*(?<![\w-])<entries>)\.? (?=[^a-z])").match(name)
    return name[titled.end() :] if titled else name


def is_unbroken(name: str) -> bool:
    """`Bank of England` is not called `England` for short."""
    return languages.pattern_of_all("name_joints", " <entries> ").search(name) is None


def is_generic(word: str) -> bool:
    return word in languages.words_of_all("generic_names")


def is_an_opener(word: str) -> bool:
    lists = (languages.get().words("never_names"), languages.get().words("sentence_openers"), stop_words())
    return any(word.lower() in words for words in lists)


def is_a_label(name: str) -> bool:
    """A title with no name, a date, a part of a text or a nationality."""
    return (
        all(map(is_title, name.split(" ")))
        or languages.pattern_of_all("calendar_words", r"(?:\d+ )?<entries>\.?(?: \d+)?").fullmatch(name) is not None
        or languages.pattern_of_all("labels", r"(?i:<entries>)(?: [\dIVX]+)?").fullmatch(name) is not None
    )


def is_a_nationality(name: str) -> bool:
    return languages.pattern_of_all("nationalities", "<entries>s?").fullmatch(name) is not None


def acronym_letters(name: str) -> str:
    """Empty unless it is an acronym."""
    letters = name.replace(".", "").removesuffix("s")
    return letters.lower() if letters.isupper() and letters.isalpha() and 1 < len(letters) <= MAX_ACRONYM else ""


@lru_cache(maxsize=4096)
def is_acronym(word: str) -> bool:
    return bool(acronym_letters(word))


def initials(key: str) -> set[str]:
    """With its small words, and without."""
    words = key.split()
    return {"".join(word[0] for word in each) for each in (words, [w for w in words if w not in stop_words()])}


def may_be_one_name(one: str, other: str) -> bool:
    """Of two that end alike: one is the other's tail, lacks its middle name, or cuts its first name short."""
    ours, theirs = sorted((name_key(one).split(), name_key(other).split()), key=len)
    return ours == theirs[-len(ours) :] or differ_in_given_names(ours, theirs)


def differ_in_given_names(one: list[str], other: list[str]) -> bool:
    """Only in a middle name, or in a first name that is cut short: `Ben Ode`, `Benjamin K. Ode`."""
    ours, theirs = sorted((one, other), key=len)
    if len(ours) != 2 or len(theirs) > 3 or ours[-1] != theirs[-1]:
        return False
    short, long = sorted((ours[0], theirs[0]), key=len)
    # One letter more makes another name: Paul, Paula.
    return short == long or (long.startswith(short) and len(short) >= MIN_CLIPPING and len(long) > len(short) + 1)
