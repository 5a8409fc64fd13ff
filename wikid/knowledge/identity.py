"""Which note a subject is. Names decide; similarity never does."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from wikid.claims import Decision, Subject, split_qualifier
from wikid.state.database import Database
from wikid.text.words import name_key, terms


class Name(NamedTuple):
    key: str
    path: str
    name: str
    is_title: bool
    qualifier: str
    category: str  # empty for a note that is not wikid's


def keys_of(subject: Subject) -> set[str]:
    return {name_key(name) for name in (subject.name, *subject.aliases)}


def _qualifiers_agree(one: str, other: str) -> bool:
    return not one or not other or bool(terms(one) & terms(other))


def _categories_agree(one: str, other: str) -> bool:
    return one == other or bool({one, other} & {"other", ""})


def _numbers(name: str) -> list[str]:
    return re.findall(r"\d+", split_qualifier(name)[0])


def may_be_same(one: Subject, other: Subject) -> bool:
    """Whether two sources speak of one thing. An alias that both have proves nothing: `AI`, `the company`."""
    if name_key(one.name) != name_key(other.name):
        named = name_key(one.name) in keys_of(other) or name_key(other.name) in keys_of(one)
        if not named or _numbers(one.name) != _numbers(other.name):
            return False
    qualifiers = (split_qualifier(subject.name)[1] for subject in (one, other))
    return _qualifiers_agree(*qualifiers) and _categories_agree(one.category, other.category)


def is_named_in(subject: Subject, decision: Decision) -> bool:
    if not decision.about:
        return False
    return any(
        name_key(name) == name_key(subject.name)
        and _qualifiers_agree(split_qualifier(decision.about[0])[1], split_qualifier(subject.name)[1])
        for name in (decision.about[0], *decision.detail.names)
    )


def after_merges(subject: Subject, decisions: Iterable[Decision]) -> Subject:
    merges = [decision for decision in decisions if decision.verb == "merge" and len(decision.about) > 1]
    while merge := next((merge for merge in merges if is_named_in(subject, merge)), None):
        merges.remove(merge)
        subject = Subject(merge.about[1], subject.type, central=subject.central)
    return subject


def resolve(db: Database, subject: Subject, absorbed: Collection[str] = ()) -> str | None:
    """None if no note is the subject's, or if several different ones could be."""
    qualifier = split_qualifier(subject.name)[1]
    for name in (subject.name, *subject.aliases):
        fitting = [
            found
            for found in map(Name._make, db.run("SELECT * FROM names WHERE key = ?", name_key(name)))
            if found.path not in absorbed
            and _qualifiers_agree(qualifier, found.qualifier)
            and _categories_agree(subject.category, found.category)
            and (name == subject.name or (found.is_title and _numbers(subject.name) == _numbers(found.name)))
        ]
        if not fitting:
            continue

        def rank(found: Name) -> tuple[bool, ...]:
            same_category = found.category == subject.category != "other"
            return bool(found.is_title), found.qualifier == qualifier, same_category, bool(found.category)

        best = [found for found in fitting if rank(found) == max(map(rank, fitting))]
        things = {(found.qualifier, found.category) if found.is_title else found.path for found in best}
        if len(things) == 1:
            return min(best, key=lambda found: (found.name != subject.name, len(found.path), found.path)).path
    return None
