"""The ways in which a name is shortened, as far as spelling shows."""

from wikid.claims import split_qualifier
from wikid.text.name_shapes import MIN_CLIPPING, differ_in_given_names, initials, is_acronym, is_unbroken
from wikid.text.words import name_key

_MAX_PERSONAL_NAME = 4  # words


def is_acronym_of(short: str, name: str) -> bool:
    if not is_acronym(short):
        return False
    letters = name_key(short)
    return letters not in name_key(name).split() and letters in initials(name_key(name))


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
    is_a_start = words[0].startswith(short) and len(short) >= MIN_CLIPPING
    return len(words) > 1 and is_a_start and len(words[0]) >= len(short) + MIN_CLIPPING


def are_one_persons_names(one: str, other: str) -> bool:
    return is_unbroken(one) and is_unbroken(other) and differ_in_given_names(_words(one), _words(other))


def _words(name: str) -> list[str]:
    return split_qualifier(name)[0].split() or [name]
