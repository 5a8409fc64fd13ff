"""What a person did to an answer holds when wikid writes it afresh, in other words and another order."""

from collections.abc import Collection

from msgspec.structs import replace

from wikid.digests import digest
from wikid.pages.answer_content import Content, Evidence, Part, Reference, Statement
from wikid.pages.ledger import key_of
from wikid.pages.managed_note import ManagedNote


def names_of(content: Content, part: Part) -> set[str]:
    """Digests of its words and evidence. Its mark keeps them, as the ledger has no copy of what a person deletes."""
    names = {_gist(content, part)}
    for statement in part.statements:
        names.add(_wording(content, statement))
        names.update(name for each in content.cited(statement) for name in (_origin(each), *_quotes(each)))
    return names - {""}


def declined_in(content: Content, managed: ManagedNote, earlier: set[str]) -> set[str]:
    """The `earlier` names, and those of all that only the parts which a person removed or took over told."""
    facts = {mark.key: mark.facts.split() for mark in managed.ledger.marks} if managed.ledger else {}
    dropped, removed, kept = managed.dropped, set[str](), set[str]()
    for part in content.parts:
        key = key_of(content.block_key(part.key))
        if key in dropped or key in facts:
            (removed if key in dropped else kept).update(facts.get(key) or names_of(content, part))
    return earlier | (removed - kept)


def without(content: Content, declined: set[str]) -> list[Part]:
    """Its parts, less what would repeat the declined. A sentence that alone tells something else as well stays."""
    if not declined:
        return list(content.parts)
    barred = {place for place, each in enumerate(content.evidence) if _is_declined(each, declined)}
    parts = [part for part in content.parts if part.kind != "change" and _gist(content, part) not in declined]
    told = {n for part in parts for each in part.statements if barred.isdisjoint(each.cites) for n in each.cites}

    def is_kept(statement: Statement) -> bool:
        is_repeat = not barred.isdisjoint(statement.cites) and (barred | told).issuperset(statement.cites)
        return not is_repeat and _wording(content, statement) not in declined

    left = ((part, part.only(is_kept)) for part in parts)
    # Unsourced sentences go with the sourced ones, which they may echo.
    return [rest for part, rest in left if rest and (rest.cites or not part.cites)]


def with_keys_of(old: Content, new: Content) -> Content:
    """A part that tells what an old one told takes its key, so a person's text beside it stays there."""
    free, keys = list(old.parts), dict[str, str]()
    for name_of in (_text, _gist):
        names = {part.key: name_of(old, part) for part in free}
        for part in (each for each in new.parts if each.key not in keys):
            name = name_of(new, part)
            if same := next((each for each in free if names[each.key] == name), None):
                keys[part.key] = same.key
                free.remove(same)
    fresh = digest(new.edition, [part.key for part in old.parts], length=6)
    return replace(new, parts=tuple(replace(e, key=keys.get(e.key, f"{fresh} {e.key}")) for e in new.parts))


def with_numbers_of(old: Content, new: Content) -> Content:
    """Sources keep their numbers, for the marks in a paragraph that a person took over."""
    cited = {each.digest: each for each in new.references if each.digest}
    kept = [cited.pop(each.digest, Reference(is_note=each.is_note)) for each in old.references]
    return replace(new, references=(*kept, *cited.values()))


def _is_declined(evidence: Evidence, declined: set[str]) -> bool:
    """Its quotes still name it once its source is compiled, or changed elsewhere."""
    quotes = _quotes(evidence)
    return _origin(evidence) in declined or (bool(quotes) and declined.issuperset(quotes))


def _origin(evidence: Evidence) -> str:
    if evidence.claim:
        return _name("claim", [evidence.ref])
    return _name("passage", [evidence.digest, str(evidence.position)]) if evidence.position else ""


def _quotes(evidence: Evidence) -> list[str]:
    return [_name("quote", quote.text.split()) for quote in evidence.quotes if quote.text]


def _wording(content: Content, statement: Statement) -> str:
    words = content.words(statement).split()
    return _name("words", words) if words else ""


def _text(content: Content, part: Part) -> str:
    return _name(part.kind, [_gist(content, part), *(_wording(content, each) for each in part.statements)])


def _gist(content: Content, part: Part) -> str:
    """The same for two parts of a kind that rest on the same evidence or, having none, use the same words."""
    cited = (each for statement in part.statements for each in content.cited(statement))
    names = {name for each in cited for name in _quotes(each) or [_origin(each)]}
    return _name(part.kind, sorted(names) or [_wording(content, each) for each in part.statements])


def _name(kind: str, items: Collection[str]) -> str:
    return digest(kind, *items, length=8)
