"""All that the sources say about one subject, sorted by how it should be shown."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from wikid.claims import Subject
from wikid.knowledge import credit
from wikid.knowledge.store import ClaimRelation, Source, Store, StoredClaim
from wikid.text.grammar import defines_anything, is_defined_at, is_grammatical_subject, is_only_names, leans_on_context
from wikid.text.words import find_name

_ASIDE = re.compile(r" ?[(（][^()（）]*[)）]")
_MAX_RELATED = 10


class _Sorted(NamedTuple):
    current: list[StoredClaim]
    disputes: list[list[StoredClaim]]
    outdated: list[StoredClaim]


class SubjectEvidence:
    def __init__(
        self, store: Store, path: str, hidden: Callable[[], set[str]] = set, claims: list[StoredClaim] | None = None
    ) -> None:
        """`hidden` gives the refs of claims that are not wikid's to show on this page. That takes reading it."""
        self.path = path
        self.claims = store.claims_about(path) if claims is None else claims
        self.relations = store.relations(self.claims)
        self.by_source: dict[Source, list[StoredClaim]] = defaultdict(list)
        for cited in self.claims:
            self.by_source[cited.source].append(cited)
        self._hidden = hidden
        self._store = store
        self._subjects: dict[str, list[tuple[Subject, str]]] = {}
        self._agreeing = _groups([each for each in self.relations if each.kind == "same"])

    @cached_property
    def hidden(self) -> set[str]:
        return self._hidden()

    @property
    def current(self) -> list[StoredClaim]:
        """One for each group of claims that agree."""
        return self._sorted.current

    @property
    def disputes(self) -> list[list[StoredClaim]]:
        return self._sorted.disputes

    @property
    def outdated(self) -> list[StoredClaim]:
        return self._sorted.outdated

    @cached_property
    def _sorted(self) -> _Sorted:
        found = _Sorted([], [], [])
        disputed = _groups([each for each in self.relations if each.kind == "contradicts"])
        superseded = {each.one.ref for each in self.relations if each.kind == "superseded"}
        placed = set(self.hidden)
        for cited in sorted(self.claims, key=lambda cited: cited.ref not in disputed):
            refs = {each.ref for each in self.support(cited)}
            if refs & placed:
                continue
            if refs & superseded:
                found.outdated.append(cited)
            elif cited.ref in disputed:
                sides = []
                for side in sorted(disputed[cited.ref], key=credit.date_of):
                    if side.ref not in placed:
                        sides.append(side)
                        placed |= {each.ref for each in self.support(side)}
                found.disputes.append(sides)
            else:
                found.current.append(cited)
            placed |= refs
        return found

    def support(self, cited: StoredClaim) -> list[StoredClaim]:
        """The claim, then those that say the same."""
        return [cited, *(other for other in self._agreeing.get(cited.ref, ()) if other.ref != cited.ref)]

    def subjects_of(self, source_id: str) -> list[tuple[Subject, str]]:
        """The source's subjects that have a note to link to, or this one, with the note."""
        if source_id not in self._subjects:
            waiting = set(self._store.stale.unlinked_from(source_id)) - {self.path}
            found = self._store.subjects_with_notes(source_id)
            self._subjects[source_id] = [(each, page) for each, page in found if page not in waiting]
        return self._subjects[source_id]

    @cached_property
    def own_subjects(self) -> list[Subject]:
        return [each for source in self.by_source for each, page in self.subjects_of(source.id) if page == self.path]

    @cached_property
    def main_sources(self) -> set[str]:
        """The ids of the sources that are much about this subject."""
        return {
            source.id
            for source in self.by_source
            if any(each.central and page == self.path for each, page in self.subjects_of(source.id))
        }

    def names_in(self, source_id: str) -> list[tuple[str, str]]:
        """(name, note) for linking. The page's own names have no note, so that they shield their words."""
        return [
            (name, "" if page == self.path else page)
            for subject, page in self.subjects_of(source_id)
            for name in subject.link_names
        ]

    @cached_property
    def related(self) -> list[str]:
        """The pages that share the most claims with this one. A page and its split-off sections share all of theirs."""
        shared: Counter[str] = Counter()
        for source, claims in self.by_source.items():
            pages = {subject.name: page for subject, page in self.subjects_of(source.id)}
            for cited in claims:
                shared.update({pages[name] for name in cited.claim.subjects if name in pages})
        for relative in self._store.split_relatives(self.path) if self.claims else ():
            shared[relative] = len(self.claims)
        del shared[self.path]
        return sorted(shared, key=lambda page: (-shared[page], page))[:_MAX_RELATED]

    @cached_property
    def _names(self) -> set[str]:
        return {name for each in self.own_subjects for name in each.spellings}

    def _lead_in(self, text: str) -> re.Match[str] | None:
        """Where the text names the subject, if that is what the sentence is about."""
        mentions = filter(None, (find_name(name, text) for name in self._names))
        first = min(mentions, key=lambda found: (found.start(), -found.end()), default=None)
        return first if first and is_grammatical_subject(text, *first.span()) else None

    def defines(self, cited: StoredClaim) -> bool:
        text = _ASIDE.sub("", cited.claim.text)
        lead = self._lead_in(text)
        return cited.claim.kind == "fact" and lead is not None and is_defined_at(text, lead.end())

    def weight(self, cited: StoredClaim) -> float:
        """High for a claim that says what the subject is, or comes early in a source about it."""
        text = _ASIDE.sub("", cited.claim.text)
        leads = self._lead_in(text) is not None
        is_main = cited.source.id in self.main_sources
        defines_another = not leads and cited.claim.subjects[0] not in self._names and defines_anything(text)
        return (
            4 * (leads and self.defines(cited))
            + 2 * leads
            + any(find_name(name, text) for name in self._names)
            + is_main
            + min(len(self.support(cited)), 3) / 2
            + (4 if is_main else 2) / (1 + cited.position / 2)
            - 4 * (cited.claim.kind == "instruction" or bool(cited.claim.exhibits))
            - 2 * leans_on_context(text)
            - 4 * defines_another
            - 8 * is_only_names(text)
        )

    @cached_property
    def by_importance(self) -> list[StoredClaim]:
        return sorted(self.current, key=self.weight, reverse=True)

    @property
    def confidence(self) -> str:
        count = credit.witnesses(self.claims)
        confirmed = any(credit.witnesses(group) > 1 for group in self._agreeing.values())
        if count < 2:
            return "low"
        return "high" if (count > 2 or confirmed) and not self.is_disputed else "medium"

    @property
    def is_disputed(self) -> bool:
        return any(relation.kind == "contradicts" for relation in self.relations)


def _groups(relations: list[ClaimRelation]) -> dict[str, list[StoredClaim]]:
    """For each claim, all that it is related to, directly or not."""
    groups: dict[str, dict[str, StoredClaim]] = defaultdict(dict)
    for one, _, other in relations:
        joined = groups[one.ref] | groups[other.ref] | {one.ref: one, other.ref: other}
        groups.update(dict.fromkeys(joined, joined))
    return {name: [group[each] for each in sorted(group)] for name, group in groups.items()}
