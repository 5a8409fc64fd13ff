"""What an answer says and what it rests on. A filed answer keeps this in its ledger, so it is a stored format."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from wikid.claims import Quote, Record


class Evidence(Record, frozen=True):
    """A claim of this wiki, or a passage of a source."""

    source: str  # the raw file
    digest: str
    label: str  # what a citation calls the source
    quotes: tuple[Quote, ...]
    text: str = ""  # the claim, where it is not the quote itself
    claim: str = ""  # `ref@pin`
    page: str = ""  # where the claim stands
    locator: str = ""
    speaker: str = ""
    superseded: bool = False

    @property
    def statement(self) -> str:
        return self.text or " ".join(quote.text for quote in self.quotes if quote.kind == "sentence")

    @property
    def exhibits(self) -> list[Quote]:
        return [quote for quote in self.quotes if quote.kind not in ("sentence", "figure")]

    @property
    def wording(self) -> str:
        return "\n".join(filter(None, [self.statement, *(quote.text for quote in self.exhibits)]))

    @property
    def ref(self) -> str:
        return self.claim.partition("@")[0]


class Statement(Record, frozen=True):
    evidence: tuple[Evidence, ...] = ()  # none for an empty cell of a table
    text: str = ""  # empty: the evidence speaks for itself
    inferred: bool = False


class Group(Record, frozen=True):
    """A paragraph, a slide, a row of a table or the sides of a disagreement."""

    statements: tuple[Statement, ...]
    title: str = ""


class Content(Record, frozen=True):
    question: str
    format: str = "note"
    edition: str = ""  # of the answer as first written; a person's removals hold for that edition
    verbatim: bool = False  # no model wrote it
    columns: tuple[str, ...] = ()
    rows: tuple[Group, ...] = ()
    groups: tuple[Group, ...] = ()
    disputes: tuple[Group, ...] = ()
    missing: str = ""
    known: str = ""  # a short digest of each claim that its subjects had

    @property
    def statements(self) -> list[Statement]:
        groups = (*self.rows, *self.groups, *self.disputes)
        return [statement for group in groups for statement in group.statements if statement.evidence]

    @property
    def evidence(self) -> list[Evidence]:
        return list(dict.fromkeys(each for statement in self.statements for each in statement.evidence))

    def mapped(self, current: Callable[[Evidence], Evidence | None]) -> "Content":
        """With each piece of evidence as it is now. A statement that lost any is emptied, and keeps its place."""
        now = {each: current(each) for each in self.evidence}

        def statements(group: Group) -> Iterator[Statement]:
            for statement in group.statements:
                evidence = tuple(filter(None, map(now.get, statement.evidence)))
                yield replace(statement, evidence=evidence) if len(evidence) == len(statement.evidence) else Statement()

        def groups(listed: tuple[Group, ...]) -> tuple[Group, ...]:
            kept = (replace(group, statements=tuple(statements(group))) for group in listed)
            return tuple(group if any(each.evidence for each in group.statements) else Group(()) for group in kept)

        return replace(self, rows=groups(self.rows), groups=groups(self.groups), disputes=groups(self.disputes))

    def source_labels(self) -> dict[str, str]:
        """For each source a label that no other has, the same wherever the answer is shown."""
        labels: dict[str, str] = {}
        for each in self.evidence:
            label, number = each.label, 1
            while each.source not in labels and label in labels.values():
                number += 1
                label = f"{each.label}, {number}"
            labels.setdefault(each.source, label)
        return labels
