"""All that the sources say about one subject, sorted by how it should be shown."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from wikid.claims import Subject
from wikid.knowledge import credit
from wikid.knowledge.store import ClaimRelation, Store, StoredClaim
from wikid.text.grammar import defines_anything, is_defined_at, is_grammatical_subject, is_only_names, leans_on_context
from wikid.text.words import find_name


@dataclass
class SubjectEvidence:
    path: str
    claims: list[StoredClaim]
    relations: list[ClaimRelation]
    subjects: dict[str, list[tuple[Subject, str]]]  # for each source, its subjects that have a note, with the note
    facts: list[StoredClaim] = field(default_factory=list)  # one for each group of claims that agree
    views: list[StoredClaim] = field(default_factory=list)
    disputes: list[list[StoredClaim]] = field(default_factory=list)
    outdated: list[StoredClaim] = field(default_factory=list)
    agreeing: dict[str, list[StoredClaim]] = field(default_factory=dict)  # by ref: the claim, then those that agree

    @classmethod
    def gather(cls, store: Store, path: str, hidden: set[str]) -> "SubjectEvidence":
        claims = store.claims_about(path)
        subjects = {
            source_id: [(subject, page) for subject, page in store.subjects(source_id) if page]
            for source_id in dict.fromkeys(cited.source.id for cited in claims)
        }
        evidence = cls(path, claims, store.relations(claims), subjects)
        evidence._sort(hidden)
        return evidence

    def _sort(self, hidden: set[str]) -> None:
        same = _groups([relation for relation in self.relations if relation.kind == "same"])
        disputed = _groups([relation for relation in self.relations if relation.kind == "contradicts"])
        superseded = {relation.one.ref for relation in self.relations if relation.kind == "superseded"}
        for cited in self.claims:
            self.agreeing[cited.ref] = [cited, *(other for other in same.get(cited.ref, ()) if other.ref != cited.ref)]
        placed = set(hidden)
        for cited in sorted(self.claims, key=lambda cited: cited.ref not in disputed):
            group = self.agreeing[cited.ref]
            refs = {each.ref for each in group}
            if refs & placed:
                continue
            if refs & superseded:
                self.outdated.append(cited)
            elif cited.ref in disputed:
                sides = []
                for side in sorted(disputed[cited.ref], key=credit.date_of):
                    if side.ref not in placed:
                        sides.append(side)
                        placed |= {each.ref for each in self.support(side)}
                self.disputes.append(sides)
            else:
                (self.views if cited.claim.kind in ("opinion", "prediction") else self.facts).append(cited)
            placed |= refs

    def support(self, cited: StoredClaim) -> list[StoredClaim]:
        return self.agreeing.get(cited.ref, [cited])

    @property
    def own_subjects(self) -> list[Subject]:
        return [subject for found in self.subjects.values() for subject, page in found if page == self.path]

    def names_in(self, cited: StoredClaim) -> list[tuple[str, str]]:
        """(name, note) for linking. The page's own names have no note, so that they shield their words."""
        return [
            (name, "" if page == self.path else page)
            for subject, page in self.subjects.get(cited.source.id, ())
            for name in subject.spellings
        ]

    def pages_in(self, cited: StoredClaim) -> set[str]:
        found = self.subjects.get(cited.source.id, ())
        return {page for subject, page in found if subject.name in cited.claim.subjects} - {self.path}

    def by_importance(self) -> list[StoredClaim]:
        """The facts, those that say what the subject is first."""
        names = {name for each in self.own_subjects for name in each.spellings}
        central = {key for key, found in self.subjects.items() if any(s.central and p == self.path for s, p in found)}

        def weight(cited: StoredClaim) -> float:
            text = re.sub(r" ?[(（][^()（）]*[)）]", "", cited.claim.text)
            mention = min(filter(None, (find_name(name, text) for name in names)), key=re.Match.start, default=None)
            leads = mention is not None and is_grammatical_subject(text, *mention.span())
            defines_another = not leads and cited.claim.subjects[0] not in names and defines_anything(text)
            return (
                4 * (leads and mention is not None and is_defined_at(text, mention.end()))
                + 2 * leads
                + (mention is not None)
                + (cited.source.id in central)
                + min(len(self.support(cited)), 3) / 2
                + (4 if cited.source.id in central else 2) / (1 + cited.position / 2)
                - 4 * (cited.claim.kind == "instruction" or bool(cited.claim.exhibits))
                - 2 * leans_on_context(text)
                - 4 * bool(defines_another)
                - 8 * is_only_names(text)
            )

        return sorted(self.facts, key=weight, reverse=True)

    @property
    def confidence(self) -> str:
        count = credit.witnesses(self.claims)
        confirmed = any(credit.witnesses(group) > 1 for group in self.agreeing.values() if len(group) > 1)
        if count < 2:
            return "low"
        return "high" if (count > 2 or confirmed) and not self.is_disputed else "medium"

    @property
    def is_disputed(self) -> bool:
        return any(relation.kind == "contradicts" for relation in self.relations)


def _groups(relations: list[ClaimRelation]) -> dict[str, list[StoredClaim]]:
    """For each claim, all that it is tied to, directly or not."""
    groups: dict[str, dict[str, StoredClaim]] = defaultdict(dict)
    for one, _, other in relations:
        joined = groups[one.ref] | groups[other.ref] | {one.ref: one, other.ref: other}
        groups.update(dict.fromkeys(joined, joined))
    return {name: [group[each] for each in sorted(group)] for name, group in groups.items()}
