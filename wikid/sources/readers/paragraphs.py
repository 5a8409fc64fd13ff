"""A paragraph of prose, kept whole until its document's language is known."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from wikid.claims import Unit
from wikid.text.sentences import sentences

_PAGE_MARK = re.compile(r": [\d–, -]+")  # what Wikipedia sets after a citation mark


class Paragraph(NamedTuple):
    whole: Unit
    locators: Sequence[str] = ()  # of its lines or captions, if each has its own...
    ends: Sequence[int] = ()  # ...and where each one ends, counted in `ink`

    def located_sentences(self, language: str) -> Iterator[tuple[str, str]]:
        """A sentence is located where it starts."""
        position = 0
        for sentence in sentences(self.whole.text, language):
            piece = min(bisect_right(self.ends, position), len(self.locators) - 1)
            yield sentence, self.locators[piece] if self.locators else self.whole.locator
            position += ink(sentence)

    def unit(self, sentence: str, locator: str) -> Unit | None:
        """None for what only looks like a sentence."""
        if not any(map(str.isalnum, sentence)) or _PAGE_MARK.fullmatch(sentence):
            return None
        bold = tuple(words for words in self.whole.bold if words in sentence)
        links, sites = links_in(sentence, self.whole.links), links_in(sentence, self.whole.sites)
        return replace(self.whole, text=sentence, locator=locator, links=links, bold=bold, sites=sites)


def links_in(text: str, links: Sequence[tuple[str, str]]) -> tuple[tuple[str, str], ...]:
    return tuple(dict.fromkeys(link for link in links if link[0] in text))


def ink(text: str) -> int:
    """A length that joining and splitting at spaces leave alone."""
    return len(text) - text.count(" ")
