"""Whether a source's title is the name of its subject, as an encyclopedia's is and a headline is not."""

import re
from collections import Counter
from collections.abc import Collection

from wikid.claims import Subject, Unit, split_qualifier
from wikid.ingest.subjects.capitals import is_a_date_or_label
from wikid.ingest.subjects.terms import uses_of
from wikid.text import languages
from wikid.text.languages import Language
from wikid.text.words import has_cjk, name_key, stop_words, tokens

_MAX_WORDS = 6
_SHORT_TEXT = 20  # sentences
_RECURS = 4  # times
_SHORT_TITLE_RECURS = 3


def topic_of(title: str, first: Unit, whole: str, names: Collection[str], language: Language) -> Subject | None:
    """`first` is the source's opening sentence, `whole` its prose, and `names` the proper names there."""
    title = _as_the_text_writes_it(title, whole, language)
    short_titles = _short_titles(title, whole, language)
    is_bold = name_key(title) in map(name_key, first.bold)
    if not short_titles and not (
        _may_be_a_name(title, language) and (is_bold or _is_used(title, whole, names, language))
    ):
        return None
    aliases = tuple(words for words in first.bold if is_bold and name_key(words) != name_key(title))
    kind = _kind_of(split_qualifier(title)[0], whole)
    return Subject(title, kind, aliases=aliases, central=True, forms=tuple(short_titles))


def _as_the_text_writes_it(title: str, whole: str, language: Language) -> str:
    article = language.pattern("articles", "(?i)<entries>").match(title)
    if article and re.search(rf"(?<!{re.escape(article[0])}){re.escape(title[article.end() :])}", whole):
        bare = title[article.end() :]
        title = bare[:1].upper() + bare[1:]
    if title.islower():  # a file name
        spelt = Counter(re.findall(rf"(?i)(?<=\S ){re.escape(title)}\b|^{re.escape(title)}\b", whole))
        return spelt.most_common(1)[0][0] if spelt else title
    return title


def _is_small_word(word: str, language: Language) -> bool:
    word = word.lower()
    return word in stop_words(language.code) or word in language.words("never_names")


def _may_be_a_name(title: str, language: Language) -> bool:
    base = split_qualifier(title)[0]
    is_a_name_in_length = len(base) > 1 and len(base.split()) <= _MAX_WORDS
    is_numbered = base[:1].isdigit() or is_a_date_or_label(base, language)
    is_generic = _is_small_word(base, language) or base.lower() in languages.words_of_all("generic_file_names")
    return is_a_name_in_length and not is_numbered and not is_generic


def _is_used(title: str, whole: str, names: Collection[str], language: Language) -> bool:
    base = split_qualifier(title)[0].lower()
    # A file called `Ada` is about Ada Lovelace, whom the names in its text will find.
    for name in names:
        if set(base.split()) < set(name.lower().split()):
            whole = whole.replace(name, "")
    written, whole = whole, whole.lower()
    opening = language.pattern("articles", "<entries>?").match(whole)
    if opening and whole.startswith(base, opening.end()):
        return True
    if _only_labels_other_things(title, written, language):
        return False
    mentions = len(re.findall(rf"(?<![a-z]){re.escape(base)}s?(?![a-z])", whole))
    # `Apollo program` is named once, and is `the program` or `Apollo` after that.
    is_phrase = 2 <= len(base.split()) <= 3 and not any(_is_small_word(word, language) for word in base.split())
    recurs = any(len(re.findall(rf"\b{re.escape(word)}", whole)) >= _RECURS for word in tokens(base))
    if is_phrase and recurs and title.split()[-1].islower():
        return mentions >= 1
    return mentions >= (3 if whole.count("\n") > _SHORT_TEXT else 2)


def _only_labels_other_things(title: str, whole: str, language: Language) -> bool:
    """A page called `Billing` that speaks of `billing dates` and `the billing form` is a part of some manual."""
    if " " in title or _kind_of(title, whole) != "concept":
        return False
    uses = uses_of(title.lower(), whole, language)
    opens_a_sentence = re.search(rf"(?m)^{re.escape(title)}s? (\w+)", whole)
    is_told_of = opens_a_sentence is not None and _is_small_word(opens_a_sentence[1], language)
    return not is_told_of and not uses.bare and 3 * uses.before_a_word > 2 * uses.total


def _short_titles(title: str, whole: str, language: Language) -> list[str]:
    """What the text keeps calling its title: `Fresno` for `Fresno, California`, `WHO` for World Health Organization."""
    words = [word for word in title.split() if word not in stop_words(language.code)]
    if not all(word[0].isupper() for word in words):
        return []
    place = re.fullmatch(r"(\w+(?: \w+)?), \w+", title)
    if place and not _is_small_word(place[1], language):
        short = place[1]
    elif len(words) > 2:
        short = "".join(word[0] for word in words)
    else:
        return []
    return [short] if len(re.findall(rf"\b{re.escape(short)}\b", whole)) >= _SHORT_TITLE_RECURS else []


def _kind_of(name: str, whole: str) -> str:
    is_common_noun = not has_cjk(name) and 2 * whole.count(name.lower()) > whole.count(name)
    return "concept" if is_common_noun or (" " in name and name[1:].islower()) else "entity"
