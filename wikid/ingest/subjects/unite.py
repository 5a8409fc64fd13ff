"""One source names a thing in several ways. Make those one subject."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from wikid.claims import Subject, split_qualifier
from wikid.ingest.subjects.short_names import is_acronym_of
from wikid.knowledge import identity
from wikid.text.words import name_key


def unite(found: Sequence[Subject]) -> list[Subject]:
    subjects = _with_short_names_folded(_by_shared_names(found))
    return [subject if subject.type else replace(subject, type=guess_type(subject.name)) for subject in subjects]


def guess_type(name: str) -> str:
    return "concept" if name.islower() or (" " in name and name.split()[-1].islower()) else "entity"


def joined(kept: Subject, other: Subject) -> Subject:
    """`kept`, which now also goes by the names of `other`."""
    aliases, forms = [*kept.aliases, *other.aliases], [*kept.forms, *other.forms]
    name = split_qualifier(other.name)[0]
    if name_key(name) != name_key(kept.name) and name not in kept.forms:
        (forms if is_local_form(name, kept) else aliases).append(name)
    elif name not in kept.spellings:
        forms.append(name)
    return replace(
        kept,
        type=kept.type or other.type,
        category=other.category if kept.category == "other" else kept.category,
        aliases=tuple(dict.fromkeys(alias for alias in aliases if alias != kept.name)),
        forms=tuple(dict.fromkeys(forms)),
        central=kept.central or other.central,
        defined=kept.defined or other.defined,
        partial=kept.partial and other.partial,
        apart_from=tuple(dict.fromkeys((*kept.apart_from, *other.apart_from))),
    )


def is_local_form(short: str, subject: Subject) -> bool:
    """`Tesla` is Nikola Tesla, and `Board` the Tidal Board, only in one source. `Acme` is Acme Tools anywhere."""
    words, full = name_key(short).split(), name_key(subject.name).split()
    if not set(words) < set(full):
        return False
    if subject.category == "person":
        return len(words) == 1
    return short.islower() or (len(words) == 1 and words[0] != full[0])


def _by_shared_names(found: Sequence[Subject]) -> list[Subject]:
    united: list[Subject] = []
    places: dict[str, set[int]] = defaultdict(set)
    for subject in found:
        keys = set(map(name_key, subject.spellings))
        near = sorted({at for key in keys for at in places[key]})
        at = next((at for at in near if _is_known_as(united[at], subject)), len(united))
        if at < len(united):
            united[at] = joined(united[at], subject)
        elif any(united[other].name == subject.name for other in near):
            united.append(replace(subject, name=f"{subject.name} ({subject.category})"))
        else:
            united.append(subject)
        for key in keys:
            places[key].add(at)
    return united


def _is_known_as(known: Subject, subject: Subject) -> bool:
    is_only_a_tag = not subject.type
    return identity.may_be_same(known, subject) or (is_only_a_tag and subject.name in known.forms)


def _with_short_names_folded(subjects: list[Subject]) -> list[Subject]:
    """A surname or an acronym joins the one full name that it can stand for."""
    by_name = {subject.name: subject for subject in subjects}
    for short in (subject for subject in subjects if " " not in subject.name):
        full = [other for other in by_name.values() if " " in other.name and _stands_for(short, other)]
        if len(full) == 1:
            by_name[full[0].name] = joined(full[0], by_name.pop(short.name))
    return list(by_name.values())


def _stands_for(short: Subject, full: Subject) -> bool:
    if not identity.categories_agree(short.category, full.category):
        return False
    may_be_a_person = short.category == "person" or not short.type
    is_surname = may_be_a_person and full.category == "person" and full.name.endswith(f" {short.name}")
    # Two initials fit many names by chance.
    return is_surname or (len(name_key(short.name)) > 2 and is_acronym_of(short.name, full.name))
