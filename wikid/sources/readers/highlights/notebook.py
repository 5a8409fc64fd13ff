"""Highlights and notes, whichever tool they came from."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from wikid.claims import READER, Document
from wikid.sources.readers.builder import Builder
from wikid.text import languages
from wikid.text.grammar import ends_a_sentence
from wikid.text.tidy import letters

_NEARBY = 20  # highlights; a reader who marks a passage again does so soon
_DISTINCTIVE = 25  # characters; shorter words may be marked in two places
_ALIKE = 0.8
_INSTRUCTION = re.compile(r"\s*(\.[\w-]+\s*)+")  # Readwise takes `.h1` or `.favourite` in a note for a tag
_TITLE = re.compile(r"#{1,6} (.*)")


class Book(NamedTuple):
    title: str = ""
    author: str = ""


class Highlight(NamedTuple):
    text: str
    locator: str = ""
    is_a_note: bool = False
    book: Book = Book()
    heading: str = ""
    span: tuple[int, int] | None = None  # its first and last location, where the tool gives them


@dataclass
class Notebook:
    highlights: list[Highlight] = field(default_factory=list)
    url: str = ""

    @property
    def book(self) -> Book:
        """Blank if there are several."""
        books = {each.book for each in self.highlights}
        return books.pop() if len(books) == 1 else Book()

    def document(self, file_stem: str) -> Document:
        builder = Builder()
        self.add_to(builder, builder.prose)
        return builder.document(builder.first_heading or file_stem)

    def add_to(self, builder: Builder, add: Callable[[str], None]) -> None:
        """Where there are several books, each one's author is the speaker of its passages."""
        builder.first_heading = self.book.title or builder.first_heading
        builder.author, builder.url = self.book.author, self.url
        by_book: dict[Book, list[Highlight]] = defaultdict(list)
        for each in self.highlights:
            if each.text.strip() and not (each.is_a_note and _INSTRUCTION.fullmatch(each.text)):
                by_book[each.book].append(each)
        has_several = len(by_book) > 1
        for book, highlights in by_book.items():
            for each in _once(highlights):
                builder.part(": ".join(filter(None, (book.title * has_several, each.heading))))
                builder.speaker = READER if each.is_a_note else book.author * has_several
                builder.locator = each.locator
                if (title := _TITLE.fullmatch(each.text)) and not ends_a_sentence(each.text):
                    builder.row(title[1])  # a chapter's title says nothing, and later highlights may be past it
                else:
                    add(title[1] if title else each.text)
        builder.speaker = builder.locator = ""


def place_in(label: str) -> str:
    """The locator in a tool's words, such as `on page 12 | Location 170-173`. A page is the better one."""
    for kind, number in (("page", r"\d+|[ivxlc]+\b"), ("location", r"\d+")):
        before = languages.pattern_of_all(f"{kind}_words", rf"(?i)<words>[.:：\s\[]*({number})").search(label)
        if found := before or (kind == "page" and re.search(r"(\d+) ?(?:页|頁|ページ)", label)):
            return f"{kind}={found[1]}"
    return ""


def span_in(label: str) -> tuple[int, int] | None:
    found = languages.pattern_of_all("location_words", r"(?i)<words>[.:：\s]*(\d+)(?:-(\d+))?").search(label)
    if not found:
        return None
    first, last = found[1], found[2] or found[1]
    return int(first), int(first[: max(0, len(first) - len(last))] + last)  # early Kindles wrote 1170-73


def is_a_note(label: str) -> bool:
    return languages.pattern_of_all("note_words", "(?i)<words>").search(label) is not None


def person(name: str) -> str:
    """`Venn, Orla` is Orla Venn."""
    names = (re.sub(r"^([^,\s]+), ([^,]+)$", r"\2 \1", each.strip()) for each in name.split(";"))
    return "; ".join(names)


def _once(highlights: Sequence[Highlight]) -> Iterator[Highlight]:
    """A Kindle keeps every attempt at a highlight or a note. The fullest passage stays, and the last note."""
    kept: dict[int, Highlight] = {}
    by_place: dict[object, set[int]] = defaultdict(set)
    for number, each in enumerate(highlights):
        places = [letters(each.text), *(range(each.span[0], each.span[1] + 1)[:_NEARBY] if each.span else ())]
        rivals = {*range(max(0, number - _NEARBY), number), *(at for place in places for at in by_place[place])}
        same = sorted(at for at in rivals if at in kept and _are_one(kept[at], each))
        versions = [kept.pop(at) for at in same]
        best = each if each.is_a_note else max([*versions, each], key=lambda version: len(version.text))
        kept[same[0] if same else number] = best
        for place in places:
            by_place[place].add(same[0] if same else number)
    order = [kept[at] for at in sorted(kept)]
    if all(each.span for each in order):
        order.sort(key=lambda each: (each.span or (0, 0))[1])
    yield from order


def _overlap(one: Highlight, other: Highlight) -> bool:
    return bool(one.span and other.span and one.span[0] <= other.span[1] and other.span[0] <= one.span[1])


def _are_one(one: Highlight, other: Highlight) -> bool:
    if one.is_a_note != other.is_a_note:
        return False
    shorter, longer = sorted((letters(one.text), letters(other.text)), key=len)
    if _overlap(one, other):
        return shorter in longer or (one.is_a_note and LCSseq.similarity(shorter, longer) >= _ALIKE * len(longer))
    return shorter == longer or (len(shorter) >= _DISTINCTIVE and shorter in longer)
