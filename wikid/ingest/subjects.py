"""From the subjects that the model named in a chunk, keep those that the chunk bears out."""

import re

from wikid.claims import Subject, split_qualifier
from wikid.ingest import names
from wikid.llm.prompts import extract
from wikid.text.tidy import tidy
from wikid.text.words import STOPWORDS, find_name, fold, name_key, terms, tokens

_MAX_NAME_CHARACTERS = 80


def vetted_subject(said: extract.Subject, whole: str) -> Subject | None:
    """Only a thing that the chunk names, in its own language or through an alias."""
    name = tidy(said.name).strip("\"'“”`*[] ")
    base = split_qualifier(name)[0]
    is_wordy = len(name) > _MAX_NAME_CHARACTERS or len(base.split()) > 8
    if is_wordy or not any(word.isalpha() and word not in STOPWORDS for word in re.findall(r"[^\W\d]+", base.lower())):
        return None
    folded = fold(whole)
    aliases = [alias for alias in map(tidy, said.aliases[:6]) if _is_alias(alias, name, said.category, folded)]
    if not (aliases or find_name(fold(base), folded) or (terms(base) and terms(base) <= terms(whole))):
        return None
    # `Tesla` is Nikola Tesla in this source, but must not claim that name for the whole wiki.
    if said.category == "person" and " " not in name and (longer := names.full_name(name, whole)):
        name, aliases = longer, [name, *(alias for alias in aliases if alias != longer)]
    forms = [alias for alias in aliases if set(tokens(alias)) < set(tokens(name))]
    others = tuple(alias for alias in aliases if alias not in forms)
    return Subject(
        name[0].upper() + name[1:] if name.islower() and " " in name else name,
        said.type,
        said.category,
        others,
        said.central,
        tuple(forms),
        said.defined,
    )


def _is_alias(alias: str, name: str, category: str, folded_text: str) -> bool:
    is_description = alias.lower().startswith(("the ", "a ", "an ")) and alias[1:].islower()
    is_new = name_key(alias) != name_key(name) and 1 < len(alias) <= _MAX_NAME_CHARACTERS
    is_named = category == "other" or not alias.islower()
    return (
        is_new
        and is_named
        and not is_description
        and bool(terms(alias))
        and find_name(fold(alias), folded_text) is not None
    )
