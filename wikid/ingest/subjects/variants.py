"""Without a model, two ways to write one name: in another order, or with its end cut off."""

import re
from collections.abc import Iterator, Sequence

from wikid.claims import Subject
from wikid.ingest.subjects.capitals import is_generic
from wikid.ingest.subjects.unite import joined
from wikid.knowledge.store import Store
from wikid.text.languages import Language
from wikid.text.words import name_key, stop_words

_SAMPLE = 100  # claims
_MIN_CLIPPING = 4  # letters
_MIN_CUT_OFF = 5  # letters: fewer are an ending, as in `statement`
_SHARED_NEIGHBOURS = 2


def under_one_name(store: Store, subjects: Sequence[Subject], text: str, language: Language) -> list[Subject]:
    """The same subjects, each under the variant of its name that is to be kept. `text` is what their source says."""
    variants = _Variants(store, subjects, text, language)
    return [each if store.resolve(each) else variants.preferred(each) for each in subjects]


class _Variants:
    def __init__(self, store: Store, subjects: Sequence[Subject], text: str, language: Language) -> None:
        self._store = store
        self._own = {name_key(subject.name): subject for subject in subjects}
        self._text = text
        self._language = language

    def preferred(self, subject: Subject) -> Subject:
        if subject.is_idea:
            return subject if " " in subject.name else self._unclipped(subject)
        return self._in_known_order(subject)

    def _in_known_order(self, subject: Subject) -> Subject:
        """`Fisheries Ministry` is the Ministry of Fisheries. `Sallow College` need not be the College of Sallow."""
        for matter, reordered in _other_orders(subject.name, self._language):
            other = self._earlier(reordered)
            # If only this source has them, both names must not give way.
            if other is None and len(reordered) > len(subject.name):
                other = self._own.get(name_key(reordered))
            if other and not self._is_a_place(matter):
                return joined(Subject(other.name, other.type, other.category), subject)
        return subject

    def _unclipped(self, subject: Subject) -> Subject:
        """Sources dwell on both `hydro` and `hydropower`, and put them before the same words."""
        word = subject.name.lower()
        for _, other, _ in self._store.subjects_keyed([name_key(word)]):
            if other.is_idea and word in other.aliases and other.name.lower().startswith(word):
                return joined(Subject(other.name, other.type, aliases=(word,)), subject)
        for short in (word[:length] for length in range(_MIN_CLIPPING, len(word) - _MIN_CUT_OFF + 1)):
            if self._term(short) and self._are_used_alike(short, word):
                return joined(subject, Subject(short))
        if len(word) >= _MIN_CLIPPING:
            longer = set(re.findall(rf"\b{re.escape(word)}[^\W\d]{{{_MIN_CUT_OFF},}}", self._uses_of(word)))
            for long in sorted(longer):
                if (term := self._term(long)) and self._are_used_alike(word, term.name.lower()):
                    return joined(Subject(term.name, term.type, aliases=(word,), forms=(long,)), subject)
        return subject

    def _earlier(self, name: str) -> Subject | None:
        return next((other for _, other, _ in self._store.subjects_keyed([name_key(name)])), None)

    def _term(self, word: str) -> Subject | None:
        found = self._own.get(name_key(word)) or self._earlier(word)
        return found if found and found.is_idea else None

    def _uses_of(self, words: str) -> str:
        return "\n".join([self._text, *(c.claim.text for c in self._store.claims_with(words, _SAMPLE, phrase=True))])

    def _is_a_place(self, name: str) -> bool:
        prepositions = self._language.pattern("place_prepositions", r"(?i)\b<entries> $")
        text = self._uses_of(name)
        alone = re.finditer(rf"\b{re.escape(name)}\b(?! [A-Z])", text)
        return any(prepositions.search(text, max(0, use.start() - 20), use.start()) for use in alone)

    def _are_used_alike(self, one: str, other: str) -> bool:
        ours, theirs = (
            set(map(name_key, re.findall(rf"(?i)\b{re.escape(word)} (\w+)", self._uses_of(word))))
            for word in (one, other)
        )
        return len(ours & theirs - stop_words(self._language.code)) >= _SHARED_NEIGHBOURS


def _other_orders(name: str, language: Language) -> Iterator[tuple[str, str]]:
    """(`Justice`, `Department of Justice`) for `Justice Department`, and the other way round."""
    matter, _, last = name.rpartition(" ")
    first, _, rest = name.partition(" ")
    joints = language.entries("name_joints")
    if joint := next((each for each in joints if rest.startswith(f"{each} ")), None):
        if is_generic(first, language):
            matter = rest.removeprefix(f"{joint} ")
            yield matter, f"{matter} {first}"
    elif matter and is_generic(last, language):
        yield from ((matter, f"{last} {each} {matter}") for each in joints)
