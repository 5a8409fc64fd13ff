"""Answers as they were first stored: groups of sentences, each with its evidence written out.

They are read as parts with the keys that their blocks had, so that what a person removed stays removed.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from wikid.claims import Record
from wikid.digests import digest
from wikid.pages.answer_content import Content, Evidence, Part, Reference, Statement, Voice


class _Evidence(Evidence, frozen=True):
    label: str = ""


class _Statement(Record, frozen=True):
    evidence: tuple[_Evidence, ...] = ()  # none for an empty cell, or one that was withdrawn
    text: str = ""
    inferred: bool = False


class _Group(Record, frozen=True):
    statements: tuple[_Statement, ...]
    title: str = ""


class EarlierContent(Content, frozen=True):
    columns: tuple[str, ...] = ()
    rows: tuple[_Group, ...] = ()
    groups: tuple[_Group, ...] = ()
    disputes: tuple[_Group, ...] = ()
    known: str = ""


def upgraded(old: EarlierContent) -> Content:
    """Content of today's shape comes back as it is."""
    content = Content(**{name: getattr(old, name) for name in Content.__struct_fields__})
    groups = (*old.rows, *old.groups, *old.disputes)
    cited = list(dict.fromkeys(each for group in groups for said in group.statements for each in said.evidence))
    if not cited:
        return content
    references = {each.digest: Reference(each.digest, each.label, each.label) for each in cited}
    evidence = [Evidence(**{name: getattr(each, name) for name in Evidence.__struct_fields__}) for each in cited]
    return replace(content, references=tuple(references.values())).with_parts(list(_parts(old, cited)), evidence)


def as_stored(evidence: Evidence) -> Evidence:
    return replace(evidence, quotes=(), text="") if evidence.claim else evidence


def input_digest(stored: bytes, content: Content, *, gained: bool) -> str:
    """The one that such a page has, for as long as nothing that it rests on changes."""
    return digest(stored, [each.exhibits for each in content.evidence], gained)


def _parts(old: EarlierContent, cited: Sequence[_Evidence]) -> Iterator[Part]:
    def statement(said: _Statement) -> Statement:
        voice: Voice = "assessment" if said.inferred else "sourced" if said.text else "quoted"
        return Statement((said.text,) if said.text else (), tuple(map(cited.index, said.evidence)), voice)

    def row(group: _Group) -> Statement:
        cells = ((each.text or each.evidence[0].statement) if each.evidence else "" for each in group.statements)
        cites = dict.fromkeys(place for each in group.statements for place in statement(each).cites)
        voice: Voice = "assessment" if any(each.inferred for each in group.statements) else "sourced"
        return Statement((group.title, *(cell or "—" for cell in cells)), tuple(cites), voice)

    if rows := [(row(group),) for group in old.rows if group.statements]:
        yield Part("table", ((Statement(("", *old.columns), voice="none"),), *rows), "table")
    for number, group in enumerate(old.groups):
        standing = [each for each in group.statements if each.evidence]
        stated = [each for each in standing if not each.inferred]
        if stated:
            yield Part(f"{number} 0", (tuple(map(statement, stated)),))
        shown = [each for said in stated for each in said.evidence if _was_shown(each, said)]
        for place, each in enumerate(dict.fromkeys(shown), 1):
            yield Part(f"{number} {place}", ((Statement(cites=(cited.index(each),)),),), "exhibit")
        if inferred := tuple(statement(each) for each in standing if each.inferred):
            yield Part(f"{number} 1", (inferred,), "callout")
    for number, group in enumerate(old.disputes):
        if sides := tuple((statement(each),) for each in group.statements if each.evidence):
            yield Part(f"dispute {number}", sides, "dispute")


def _was_shown(evidence: _Evidence, said: _Statement) -> bool:
    """Whether an exhibit of it may have followed the sentence. A claim's are not known until it is looked up."""
    if evidence.claim and not evidence.quotes:
        return not said.text
    return any(quote.kind != "table" or not said.text for quote in evidence.exhibits)
