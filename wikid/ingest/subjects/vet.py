"""From the subjects that the model named in a chunk, keep those that are names, with the aliases that it bears out."""

import re
from typing import get_args

from msgspec.structs import replace

from wikid.claims import Category, Subject, split_qualifier
from wikid.ingest.subjects import capitals
from wikid.ingest.subjects.unite import is_local_form
from wikid.llm.prompts import extract
from wikid.text import languages
from wikid.text.name_shapes import without_title
from wikid.text.tidy import tidy
from wikid.text.words import find_name, fold, name_key, stop_words, terms

_MAX_NAME_CHARACTERS = 80
_MAX_NAME_WORDS = 8


def vetted_subject(said: extract.Subject, whole: str) -> Subject | None:
    """None for what is no name. The chunk need not have its words: `tag` drops a subject that no claim is about."""
    name = tidy(said.name).strip("\"'“”`*[] ")
    base = split_qualifier(name)[0]
    # What a source is mainly about may have only a description for a name.
    leeway = 1.5 if said.central else 1
    is_wordy = len(name) > _MAX_NAME_CHARACTERS * leeway or len(base.split()) > _MAX_NAME_WORDS * leeway
    if is_wordy or not any(
        word.isalpha() and word not in stop_words() for word in re.findall(r"[^\W\d]+", base.lower())
    ):
        return None
    if said.category == "other" and said.type in get_args(Category):  # a small model swaps the two
        said = replace(said, category=said.type)
    folded = fold(whole)
    aliases = [alias for alias in map(tidy, said.aliases[:6]) if _is_alias(alias, name, said.category, folded)]
    if said.category == "person":
        given, name = name, _full_name(name, whole)
        aliases = [alias for alias in aliases if alias != name]
        titled = [each for each in (given, *aliases) if each != name and _is_form_of_address(each, name)]
    else:
        titled = []
    if name.islower() and " " in name:
        name = name[0].upper() + name[1:]
    subject = Subject(name, said.type, said.category, central=said.central, defined=said.defined)
    forms = dict.fromkeys([*titled, *(alias for alias in aliases if is_local_form(alias, subject))])
    return replace(subject, aliases=tuple(alias for alias in aliases if alias not in forms), forms=tuple(forms))


def _full_name(person: str, whole: str) -> str:
    """`Dr Tesla` is the Nikola Tesla of the same text."""
    bare = without_title(person)
    return bare if " " in bare else capitals.full_name(bare, whole) or person


def _is_form_of_address(written: str, name: str) -> bool:
    return set(without_title(written).split()) <= set(name.split()) and written != name


def _is_alias(alias: str, name: str, category: str, folded_text: str) -> bool:
    is_description = (
        alias[1:].islower() and languages.pattern_of_all("articles", "(?i)<entries>").match(alias) is not None
    )
    is_new = name_key(alias) != name_key(name) and 1 < len(alias) <= _MAX_NAME_CHARACTERS
    is_named = category == "other" or not alias.islower()
    return (
        is_new
        and is_named
        and not is_description
        and bool(terms(alias))
        and find_name(fold(alias), folded_text) is not None
    )
