"""Without a model, learn what a name stands for from what sources on the same matter call it."""

from collections.abc import Sequence

from msgspec.structs import replace

from wikid.claims import Origin, Subject
from wikid.ingest.subjects import short_names
from wikid.ingest.subjects.capitals import is_generic
from wikid.ingest.subjects.unite import joined
from wikid.knowledge import identity
from wikid.knowledge.store import Store
from wikid.text import languages
from wikid.text.name_shapes import is_acronym
from wikid.text.words import name_key

_RELATED_SOURCES = 12
_SEARCH_LIMIT = 60  # claims
_WIDELY_KNOWN = 3  # sources that agree on what a short name stands for


def recognise(store: Store, subjects: Sequence[Subject], origin: Origin) -> list[Subject]:
    """The same subjects, under the names that the wiki already has for them."""
    related = _subjects_of_related_sources(store, subjects, origin)
    return [_recognised(store, subject, related, origin.language) for subject in subjects]


def full_names_of(store: Store, word: str) -> dict[str, Subject]:
    """By source, the subject that goes by this one word for short."""
    found = store.subjects_near(word, _SEARCH_LIMIT)
    return {source_id: subject for source_id, subject, _ in found if " " in subject.name and word in subject.forms}


def _subjects_of_related_sources(store: Store, subjects: Sequence[Subject], origin: Origin) -> list[Subject]:
    """Of those that share the most subjects with this one."""
    keys = {name_key(each.name) for each in subjects}
    sources = filter(None, map(store.source, store.sources_sharing(keys, _RELATED_SOURCES)))
    return [each for source in sources if source.origin.path != origin.path for each, _ in store.subjects(source.id)]


def _recognised(store: Store, subject: Subject, related: list[Subject], language: str) -> Subject:
    if subject.is_idea or store.resolve(subject):
        return subject
    if " " in subject.name:
        return _under_known_spelling(store, subject, related)
    if subject.central or is_generic(subject.name, languages.get(language)):
        return subject
    longer = [each for each in related if _is_short_for(subject.name, each)]
    stands_alone = sum(each.name == subject.name and not each.partial for each in related)
    if stands_alone > len(longer) and not is_acronym(subject.name):
        return subject
    full = _only_one(longer)
    if full is None:
        everywhere = list(full_names_of(store, subject.name).values())
        full = _only_one(everywhere) if len(everywhere) >= _WIDELY_KNOWN else None
    if full is None:
        return subject
    return joined(
        Subject(full.name, full.type, full.category, forms=() if is_acronym(subject.name) else (subject.name,)), subject
    )


def _is_short_for(word: str, other: Subject) -> bool:
    if " " not in other.name:
        return False
    # Two initials fit many names by chance.
    spells_it = short_names.is_acronym_of(word, other.name) and len(name_key(word)) > 2
    return word in other.forms or word in other.aliases or spells_it


def _only_one(subjects: list[Subject]) -> Subject | None:
    return subjects[0] if len({name_key(subject.name) for subject in subjects}) == 1 else None


def _under_known_spelling(store: Store, subject: Subject, related: list[Subject]) -> Subject:
    surname = subject.name.split()[-1]
    near = (
        [*related, *(each for _, each, _ in store.subjects_near(surname, _SEARCH_LIMIT))]
        if goes_by_last_word(subject)
        else related
    )
    for other in (each for each in near if each.name.endswith(surname) and each.name != subject.name):
        if _is_spelling_of(subject, other) and identity.could_be_one(subject, other):
            # A name with a title before it is no alias.
            forms = (subject.name,) if subject.name.endswith(other.name) else ()
            return joined(Subject(other.name, other.type, other.category, forms=forms), subject)
    # A source that never gave the full name may have made the page.
    for other in related:
        if _is_short_for(other.name, subject) and (page := store.resolve(other)) and _has_no_full_name(store, page):
            return replace(subject, aliases=(*subject.aliases, other.name))
    return subject


def goes_by_last_word(subject: Subject) -> bool:
    """As a person does, or a team."""
    return subject.name.split()[-1] in subject.forms


def _is_spelling_of(subject: Subject, other: Subject) -> bool:
    """The other ends in the subject's last word."""
    if not (goes_by_last_word(subject) or goes_by_last_word(other)):
        return False
    has_unknown_title = goes_by_last_word(other) and " " in other.name and subject.name.endswith(f" {other.name}")
    return has_unknown_title or short_names.are_one_persons_names(subject.name, other.name)


def _has_no_full_name(store: Store, page: str) -> bool:
    return all(" " not in name.key for name in store.names_at(page))
