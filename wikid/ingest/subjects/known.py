"""Subjects that the wiki already has, and that a source touches on, whether or not its compiler lists them."""

import re
from collections.abc import Iterator, Sequence

from wikid.claims import Subject
from wikid.ingest.subjects.unite import guess_type
from wikid.knowledge.store import Store
from wikid.text.words import find_name, fold, has_cjk, name_key, stop_words, terms

_MAX_PHRASE_WORDS = 4
_MAX_PAGES_OFFERED = 25


def pages_it_may_bear_on(store: Store, text: str) -> list[str]:
    """Titles to offer the model. The longest go first: no source words those alike, so code cannot find them."""
    words = terms(text)
    titles = {title: terms(title) for title in store.established_titles()}
    near = [title for title, own in titles.items() if own and 3 * len(own & words) >= 2 * len(own)]
    return sorted(near, key=lambda title: -len(titles[title] & words))[:_MAX_PAGES_OFFERED]


def known_subjects(store: Store, text: str, subjects: Sequence[Subject]) -> list[Subject]:
    taken = {name_key(spelling) for subject in subjects for spelling in subject.spellings}
    found = []
    for subject in (*_notes(store, text), *_waiting_concepts(store, text)):
        if name_key(subject.name) not in taken:
            taken.add(name_key(subject.name))
            found.append(subject)
    return found


def _notes(store: Store, text: str) -> Iterator[Subject]:
    """Where the name can mean nothing else."""
    words = set(fold(text).split())
    for key, _, name, _, qualifier, category in store.all_names():
        first, _, rest = name.partition(" ")
        is_absent = bool(rest) and fold(first) not in words and first[1:] not in text
        if qualifier or len(name) < 2 or is_absent or key in stop_words() or not find_name(name, text):
            continue
        # A person's note called `Ideas` is not meant by every sentence that starts with that word.
        needs_capital = not rest and not category and not has_cjk(name)
        if not needs_capital or (not name.islower() and f" {name}" in text):
            yield Subject(name, guess_type(name))


def _waiting_concepts(store: Store, text: str) -> Iterator[Subject]:
    """Those that an earlier source explained, and that have no page until another uses them."""
    for _, subject, _ in store.subjects_keyed(map(name_key, set(_phrases(text))), without_a_note=True):
        if subject.defined and subject.is_idea and find_name(subject.name, text):
            yield Subject(subject.name, subject.type)


def _phrases(text: str) -> Iterator[str]:
    for clause in re.split(r"[^\w '’-]", text):
        words = clause.split()
        edges = [at for at, word in enumerate(words) if word.lower() not in stop_words()]
        for number, start in enumerate(edges):
            ends = (end for end in edges[number : number + _MAX_PHRASE_WORDS] if end - start < _MAX_PHRASE_WORDS)
            yield from (" ".join(words[start : end + 1]) for end in ends)
