"""The ways in which a name is shortened, as far as spelling shows."""

from wikid.claims import split_qualifier
from wikid.ingest.subjects.capitals import is_acronym, is_unbroken
from wikid.text.words import name_key, stop_words

_MIN_CLIPPING = 3  # letters
_MAX_PERSONAL_NAME = 4  # words


def is_acronym_of(short: str, name: str) -> bool:
    if not is_acronym(short):
        return False
    letters = name_key(short)
    words = name_key(name).split()
    meaningful = [word for word in words if word not in stop_words()]
    return letters not in words and any(letters == "".join(word[0] for word in each) for each in (words, meaningful))


def is_last_word_of(short: str, name: str) -> bool:
    """A surname, or a team without its town."""
    words = _words(name)
    return 1 < len(words) <= _MAX_PERSONAL_NAME and words[-1] == short and is_unbroken(name)


def is_first_word_of(short: str, name: str) -> bool:
    words = _words(name)
    return len(words) > 1 and words[0] == short


def is_clipping_of(short: str, name: str) -> bool:
    """As `Met` is of Metropolitan Opera."""
    words = _words(name)
    is_a_start = words[0].startswith(short) and len(short) >= _MIN_CLIPPING
    return len(words) > 1 and is_a_start and len(words[0]) >= len(short) + _MIN_CLIPPING


def are_one_persons_names(one: str, other: str) -> bool:
    """They differ only in a middle name, or in a first name that is cut short: `Ben Ode`, `Benjamin K. Ode`."""
    ours, theirs = sorted((_words(one), _words(other)), key=len)
    if len(ours) != 2 or len(theirs) > 3 or ours[-1] != theirs[-1] or not (is_unbroken(one) and is_unbroken(other)):
        return False
    short, long = sorted((ours[0], theirs[0]), key=len)
    # One letter more makes another name: Paul, Paula.
    return short == long or (long.startswith(short) and len(short) >= _MIN_CLIPPING and len(long) > len(short) + 1)


def _words(name: str) -> list[str]:
    return split_qualifier(name)[0].split() or [name]
