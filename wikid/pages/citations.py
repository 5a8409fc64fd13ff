"""Marks that open a claim, numbered by source within a page."""

import re
from collections.abc import Iterable

from wikid.knowledge import credit
from wikid.knowledge.store import Store, StoredClaim
from wikid.vault import links, markup
from wikid.vault.catalog import Catalog

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
GAP = "\u202f"  # narrow and unbreakable: it keeps ¹ ² from reading as ¹², and 3 ¹ from reading as a power
# The word joiner tells these from a degree sign or a dagger in the text.
BACKGROUND, ASSESSMENT = "\u2060°", "\u2060†"
_LINK = r"\[\[[^\[\]]*#\^c-[0-9a-f]{6}\\?\|[⁰¹²³⁴-⁹]+\]\]"
MARKS = re.compile(rf"{GAP}?(?:(?:{BACKGROUND}|{ASSESSMENT})(?:{GAP}{_LINK})*|{_LINK}(?:{GAP}{_LINK})*)")


class Numbering:
    """A source keeps its number for good, even after it has left the page."""

    def __init__(self, source_ids: Iterable[str] = ()) -> None:
        self._numbers = {source_id: number for number, source_id in enumerate(source_ids, 1)}

    @property
    def source_ids(self) -> tuple[str, ...]:
        return tuple(self._numbers)

    def number(self, source_id: str) -> int:
        return self._numbers.setdefault(source_id, len(self._numbers) + 1)

    def marks(self, claims: Iterable[StoredClaim]) -> str:
        """One for each source, which opens the first of its claims."""
        firsts: dict[int, StoredClaim] = {}
        for cited in claims:
            firsts.setdefault(self.number(cited.source.id), cited)
        return GAP.join(
            markup.link(cited.page, raised(number), f"^{cited.claim.id}") for number, cited in sorted(firsts.items())
        )

    def cite(self, markdown: str, claims: Iterable[StoredClaim]) -> str:
        return attach(markdown, self.marks(claims))


def raised(number: int) -> str:
    return str(number).translate(_RAISED)


def attach(markdown: str, marks: str) -> str:
    """After `!`, a link would be an embed. After `)`, markdownlint would turn it round."""
    is_misread = re.search(r"[\d⁰¹²³⁴-ⁿ₀-₉$!`)]\**$", markdown)
    # Stars between a full stop and the word joiner would stay stars.
    ends_emphasis = marks.startswith((BACKGROUND, ASSESSMENT)) and re.search(r"[^\w*]\*+$", markdown)
    return markdown + (GAP if marks and (is_misread or ends_emphasis) else "") + marks


def link(cited: StoredClaim) -> str:
    """Named after its source, for a note with no list of sources."""
    return markup.link(cited.page, credit.label(cited.source.origin), f"^{cited.claim.id}")


def refs_in(markdown: str, path: str, catalog: Catalog, store: Store) -> set[str]:
    """The claims that a text in the note at `path` cites, whether or not they still stand."""
    found = set()
    for each in links.scan(markdown) if "^c-" in markdown else ():
        source = store.source_on(catalog.resolver.resolve(each.target, path) or "")
        if source and each.subpath.startswith("^c-"):
            found.add(f"{source.id}/{each.subpath[1:]}")
    return found
