"""Numbered evidence, as a writer or a checker is shown it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from wikid.claims import SEEN, Origin
from wikid.knowledge import credit
from wikid.knowledge.store import StoredClaim
from wikid.text.words import count_tokens, shorten

_EXHIBIT_CHARACTERS = 3000
_GOES_ON = "\n(In the source, it goes on.)"


@dataclass(frozen=True)
class Item:
    """A claim, or a line of a source."""

    source: str  # what is known of its source
    text: str
    note: str = ""  # who says it, and for when
    quotes: tuple[str, ...] = ()  # the source's own words, where the text is not those
    language: str = ""
    heading: str = ""


@dataclass(frozen=True)
class Evidence:
    items: Sequence[Item]
    # Numbers that standing text cites, but that the writer is not shown.
    unlisted: Collection[int] = field(default=(), kw_only=True)

    @property
    def listed(self) -> set[int]:
        return set(range(1, len(self.items) + 1)).difference(self.unlisted)

    def item(self, number: int) -> Item | None:
        return self.items[number - 1] if 0 < number <= len(self.items) else None

    def cited(self, numbers: Iterable[int]) -> list[Item]:
        return list(filter(None, map(self.item, numbers)))

    @cached_property
    def everything(self) -> str:
        sources = dict.fromkeys(item.source for item in self.items)
        return "\n".join(
            [*sources, *(text for item in self.items for text in (item.heading, item.note, item.text, *item.quotes))]
        )

    def show(self, only: Collection[int] | None = None) -> str:
        lines, source, heading = [], None, ""
        for number, item in enumerate(self.items, 1):
            if only is None or number in only:
                if item.source != source:
                    source, heading = item.source, ""
                    lines.append(f"\n{source}")
                if item.heading not in (heading, ""):
                    lines.append(f"## {shorten(heading := item.heading, 120)}")
                lines.append(f"[{number}] {f'({item.note}) ' if item.note else ''}{item.text}")
        return "\n".join(lines).strip()


def source_line(origin: Origin) -> str:
    parts = (f"“{shorten(credit.short_title(origin), 140)}”", credit.byline(origin), origin.description)
    return "Source: " + ". ".join(filter(None, parts))


def _wording(cited: StoredClaim) -> str:
    shown = (
        f"\n{quote.kind}:\n{quote.text[:_EXHIBIT_CHARACTERS]}{_GOES_ON if quote.text[_EXHIBIT_CHARACTERS:] else ''}"
        for quote in cited.claim.exhibits
    )
    return cited.claim.text + "".join(shown).replace("\t", " | ")


def item_of(cited: StoredClaim, language: str = "", source_note: str = "") -> Item:
    claim = cited.claim
    is_view = claim.kind in ("opinion", "prediction")
    speaker = credit.speaker_of(cited)
    says = speaker and (f"{claim.kind} of {speaker}" if is_view else f"said by {speaker}")
    date = f"as of {claim.as_of}" if claim.as_of not in claim.text else ""
    seen = "read from a picture" if claim.locator.startswith(SEEN) else ""
    quotes = tuple(quote.text for quote in claim.quotes)
    source = source_line(cited.source.origin) + source_note
    return Item(source, _wording(cited), "; ".join(filter(None, (says, date, seen))), quotes, language)


def tokens_of(claims: Iterable[StoredClaim]) -> int:
    return sum(count_tokens(_wording(cited) + cited.claim.speaker) + 4 for cited in claims)


def within(claims: Iterable[StoredClaim], budget: int) -> list[StoredClaim]:
    """The first that fit, each once, counting their sources' lines too."""
    chosen: dict[str, StoredClaim] = {}
    sources: set[str] = set()
    for cited in claims:
        if cited.ref not in chosen:
            line = 0 if cited.source.id in sources else count_tokens(source_line(cited.source.origin))
            if (cost := tokens_of([cited]) + line) <= budget:
                budget -= cost
                chosen[cited.ref] = cited
                sources.add(cited.source.id)
    return list(chosen.values())


def in_reading_order(claims: Iterable[StoredClaim]) -> list[StoredClaim]:
    """Source by source, the oldest first. The order does not depend on when they were clipped."""
    return sorted(claims, key=lambda c: (c.source.origin.published[:10], c.source.origin.path, c.position))


def ranges(numbers: list[int]) -> str:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return ", ".join(f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs)
