"""The subject pages that wikid made, and how their sources use each one's name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from wikid.claims import EXTRACTIVE, Subject, split_qualifier
from wikid.knowledge.store import Store
from wikid.pages.article import SubjectRecord, record_of
from wikid.pages.ledger import Ledger
from wikid.text import languages, name_shapes
from wikid.text.grammar import is_defined_at, is_grammatical_subject
from wikid.text.words import has_cjk, stop_words

_SAMPLE = 200  # claims
_WORD_BEFORE = re.compile(r"([^\W\d][\w-]*) $")


class Use(NamedTuple):
    """One place where a claim names a page's subject."""

    source_id: str
    before: str
    after: str

    @property
    def is_inside_sentence(self) -> bool:
        """Where only a name has a capital."""
        return re.search(r"[\w,] $", self.before[-2:]) is not None

    def follows(self, word_list: str) -> bool:
        return languages.pattern_of_all(word_list, r"(?i)\b<entries> ?$").search(self.before[-20:]) is not None


class SubjectPage:
    """What it knows beyond its name is looked up only when a rule asks."""

    def __init__(self, store: Store, path: str, record: SubjectRecord) -> None:
        self._store = store
        self.path = path
        self.record = record
        self.name, self.qualifier = split_qualifier(record.name)

    @property
    def is_one_capitalised_word(self) -> bool:
        return not self.record.is_idea and not self.qualifier and self.name.isalpha() and self.name.istitle()

    @cached_property
    def subjects(self) -> list[tuple[str, Subject]]:
        """(source id, what that source calls it)."""
        return self._store.subjects_on(self.path)

    @cached_property
    def source_ids(self) -> set[str]:
        return {source_id for source_id, _ in self.subjects}

    @cached_property
    def texts(self) -> list[tuple[str, str]]:
        """(source id, claim)."""
        return self._store.texts_about(self.path, _SAMPLE)

    @cached_property
    def uses(self) -> list[Use]:
        """The first in each claim. A pattern for each name would take seconds to compile in a large wiki."""
        found = []
        for source_id, text in self.texts:
            before, name, after = text.partition(self.name)
            after = after.removeprefix("s")
            if name and (has_cjk(name) or not (before[-1:].isalnum() or after[:1].isalnum())):
                found.append(Use(source_id, before, after))
        return found

    @cached_property
    def is_defined(self) -> bool:
        return any(subject.defined for _, subject in self.subjects) or any(map(self._defines, self.uses))

    def _defines(self, use: Use) -> bool:
        text, start, end = use.before + self.name + use.after, len(use.before), len(use.before + self.name)
        return is_defined_at(text, end) and is_grammatical_subject(text, start, end)

    @property
    def takes_an_article(self) -> bool:
        """As the short name of a body or a team does."""
        return 2 * sum(use.follows("name_articles") for use in self.uses) >= max(len(self.uses), 1)

    @property
    def is_vouched_for(self) -> bool:
        """A source says what it is, or a model found a source to be about it."""
        central = (self._store.source(source_id) for source_id, subject in self.subjects if subject.central)
        return self.is_defined or any(source and source.origin.compiler != EXTRACTIVE for source in central)

    @cached_property
    def _beside(self) -> list[tuple[str, Subject, str | None]]:
        """(source id, subject, note) of the other subjects of its sources."""
        found = ((each, *named) for each in sorted(self.source_ids) for named in self._store.subjects(each))
        return [row for row in found if row[2] != self.path]

    def keeps_company_with(self, other: "SubjectPage") -> bool:
        """A source feeds both, or their sources feed a third page."""
        ours, theirs = ({page for _, _, page in each._beside if page} for each in (self, other))
        return other.path in ours or not ours.isdisjoint(theirs)

    @cached_property
    def full_names(self) -> dict[str, set[str]]:
        """The longer names that its one word ends, each with the sources that use that one most."""
        places = sum(use.follows("place_prepositions") for use in self.uses)
        if 5 * places > len(self.uses) or self.record.category == "place":
            return {}  # Virginia is not short for West Virginia
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for source_id, name in self._longer_names():
            counts[source_id][name] += 1
        found: dict[str, set[str]] = {}
        for source_id, names in sorted(counts.items()):
            name = names.most_common(1)[0][0]
            known = next((each for each in found if name_shapes.may_be_one_name(each, name)), name)
            found.setdefault(known, set()).add(source_id)
        return found

    def _longer_names(self) -> Iterator[tuple[str, str]]:
        for source_id, name in self._store.names_ending(self.name, self.path):
            if " " in (name := name_shapes.without_title(name)) and name_shapes.is_unbroken(name):
                yield source_id, name
        for use in self.uses:
            word = found[1] if (found := _WORD_BEFORE.search(use.before[-40:])) else ""
            # Any word has a capital at the start of a sentence.
            is_a_name = word.istitle() and use.before != f"{word} " and word.lower() not in stop_words()
            if is_a_name and not name_shapes.is_title(word):
                yield use.source_id, f"{word} {self.name}"


def subject_pages(store: Store, ledgers: dict[str, Ledger], among: frozenset[str]) -> dict[str, SubjectPage]:
    records = ((path, record_of(ledger)) for path, ledger in ledgers.items())
    return {
        path: SubjectPage(store, path, record)
        for path, record in records
        if record and not record.guest and path in among
    }
