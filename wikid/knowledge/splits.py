"""A source's claims and subjects as the `split` and `veto` decisions file them.

The source page keeps what its compiler said, so a split outlasts a recompile, and removing its line reverses it.
"""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from wikid.claims import Claim, CompiledSource, Decision, Subject, ref, split_qualifier
from wikid.knowledge import identity
from wikid.text.words import name_key


def among(decisions: Iterable[Decision]) -> list[Decision]:
    """Those that name both an old page and a new one."""
    return [each for each in decisions if each.verb == "split" and len(each.about) == 2]


def source_ids(split: Decision) -> set[str]:
    return {*split.detail.sources, *(each.partition("/")[0] for each in split.detail.claims)}


def applied(source: CompiledSource, decisions: Sequence[Decision]) -> CompiledSource:
    for split in among(decisions):
        if source.id in split.detail.sources:
            source = _with_subject_renamed(source, split)
        elif source.id in source_ids(split):
            source = _with_section_moved(source, split)
        source = replace(source, subjects=tuple(_kept_on_old_page(each, split) for each in source.subjects))
    for veto in (each for each in decisions if each.verb == "veto" and source.id in each.detail.sources):
        source = _without(source, {each.name for each in _on_old_page(source, veto)})
    return source


def _without(source: CompiledSource, names: set[str]) -> CompiledSource:
    claims = (replace(each, subjects=tuple(n for n in each.subjects if n not in names)) for each in source.claims)
    return replace(source, claims=tuple(claims), subjects=tuple(s for s in source.subjects if s.name not in names))


def _on_old_page(source: CompiledSource, split: Decision) -> list[Subject]:
    """Under the names that they had then or, after a recompile, under like ones."""
    exact = [each for each in source.subjects if each.name in split.detail.names]
    return exact or [each for each in source.subjects if identity.is_named_in(each, split)]


def _refiled(claim: Claim, old_names: set[str], new_name: str) -> Claim:
    names = (new_name if name in old_names else name for name in claim.subjects)
    return replace(claim, subjects=tuple(dict.fromkeys((*names, new_name))))


def _with_subject_renamed(source: CompiledSource, split: Decision) -> CompiledSource:
    old_name, new_name = split.about
    if not (moved := _on_old_page(source, split)):
        return source
    moved += [each for each in source.subjects if each.name == new_name]
    # Its old names are forms, not aliases, or the new page would draw other sources' claims by them.
    renamed = Subject(
        new_name,
        moved[0].type,
        central=any(each.central for each in moved),
        forms=tuple(dict.fromkeys(name for each in moved for name in each.spellings)),
        defined=any(each.defined for each in moved),
        apart_from=(old_name,),
    )
    names = {each.name for each in moved}
    claims = (_refiled(each, names, new_name) if names & set(each.subjects) else each for each in source.claims)
    return replace(
        source, claims=tuple(claims), subjects=(*(each for each in source.subjects if each not in moved), renamed)
    )


def _with_section_moved(source: CompiledSource, split: Decision) -> CompiledSource:
    old_name, new_name = split.about
    old = _on_old_page(source, split)
    claims = []
    for claim in source.claims:
        if (name := ref(source.id, claim.id)) in split.detail.claims:
            claim = _refiled(claim, set() if name in split.detail.shared else {each.name for each in old}, new_name)
        claims.append(claim)
    section = Subject(new_name, old[0].type if old else "concept", apart_from=(old_name,))
    subjects = {each.name: each for each in (section, *source.subjects)}
    return replace(source, claims=tuple(claims), subjects=tuple(subjects.values()))


def _kept_on_old_page(subject: Subject, split: Decision) -> Subject:
    """`Mercury` stays where it was when `Mercury (element)` is parted from it."""
    old_name, new_name = split.about
    is_shared_name = name_key(subject.name) == name_key(old_name) == name_key(new_name)
    if is_shared_name and subject.name != new_name and not split_qualifier(subject.name)[1]:
        return replace(subject, apart_from=(*subject.apart_from, new_name))
    return subject
