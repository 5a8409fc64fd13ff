"""Claims that a batch's plan filed anew. The source's subjects remember that, so it outlasts a recompile or an undo."""

from collections.abc import Collection

from msgspec.structs import replace

from wikid.claims import CompiledSource, Subject
from wikid.knowledge.store import Store
from wikid.sources import counterparts
from wikid.text.words import name_key


def refiled(source: CompiledSource, subject: Subject, ids: Collection[str], folded: Collection[str]) -> CompiledSource:
    """With these claims under `subject`, which takes the place of the subjects that are named in `folded`."""
    gone = [each for each in source.subjects if each.name in folded]
    names = (*subject.stands_for, *(name for each in gone for name in (each.name, *each.stands_for)))
    is_central = any(each.central for each in (subject, *gone))
    subject = replace(subject, central=is_central, planned=True, stands_for=tuple(dict.fromkeys(names)))
    claims = (
        replace(claim, subjects=tuple(dict.fromkeys(n for n in (*claim.subjects, subject.name) if n not in folded)))
        if claim.id in ids or any(name in folded for name in claim.subjects)
        else claim
        for claim in source.claims
    )
    kept = {each.name: each for each in source.subjects if each.name not in folded} | {subject.name: subject}
    return replace(source, claims=tuple(claims), subjects=tuple(kept.values()))


def as_planned(store: Store, source: CompiledSource, standing: CompiledSource | None) -> CompiledSource:
    """Another version of a source, filed as the `standing` one is. A folded subject that has a page again keeps it."""
    if standing is None:
        return source
    for planned in (each for each in standing.subjects if each.planned):
        keys = set(map(name_key, planned.stands_for))
        others = (each for each in source.subjects if each.name != planned.name)
        folded = [each.name for each in others if name_key(each.name) in keys and not store.resolve(each)]
        ids = _heirs(source, standing, planned.name)
        own = next((each for each in source.subjects if each.name == planned.name), None)
        if own or folded or ids:
            source = refiled(source, replace(own or planned, stands_for=planned.stands_for), ids, folded)
    return source


def _heirs(source: CompiledSource, standing: CompiledSource, name: str) -> set[str]:
    """The ids of the claims that stand under this name, or that come from nearly the same sentence as one that did."""
    ids, known = ({claim.id for claim in each.claims} for each in (source, standing))
    new = {claim.quotes[0]: claim.id for claim in source.claims if claim.id not in known}
    filed = [claim for claim in standing.claims if name in claim.subjects]
    reworded = (counterparts.nearest(claim.quotes[0].text, new) for claim in filed if claim.id not in ids)
    return {*(claim.id for claim in filed if claim.id in ids), *(new[quote] for quote in reworded if quote)}
