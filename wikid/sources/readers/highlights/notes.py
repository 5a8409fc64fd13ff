"""Highlights in a Markdown note, as Readwise, Zotero, Hypothesis and the plugins for Kindle and others write them.

Templates differ, and people change them, so the reading goes by what they share: a list of fields about the book, and
then passages that are items, quotations or lines with a link to their place. What stands beside those is the reader's.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wikid.sources.readers.highlights.entries import BOOKKEEPING, FIELD, TOOLS_PLACES, Entry, entries_of, is_one_of
from wikid.sources.readers.highlights.notebook import Book, Highlight, Notebook
from wikid.sources.readers.voices import threads
from wikid.sources.readers.voices.rows import Row, bare, rows_of, text_of
from wikid.text import languages
from wikid.text.tidy import without_wikilinks

_TOOL = re.compile(
    r"rw-book-cover|readwise\.io/(open|read)/|\[View Highlight\]|\(\[Location \d|kindle://|\^ref-\d|hyp\.is/|ibooks://"
    r"|\)\) \(\[\w+\]\(zotero://|omnivore\.app/me/"
)
_TOOLS_PROPERTY = re.compile(r"(?im)^(kindle-sync|doc_type: .*highlights|highlights?_?count)")
_BOOK_FIELDS = ("title_fields", "author_fields", "address_fields", "bookkeeping_fields")
_PREFACE = 300  # characters


class Export(NamedTuple):
    notebook: Notebook
    rest: str  # sections that hold no highlights, such as the article in full


class _Section(NamedTuple):
    kind: str  # highlight, metadata or note, if its heading says so
    rows: list[Row]


def export_in(body: str, properties: str = "") -> Export | None:
    names_a_tool = bool(_TOOL.search(body) or _TOOLS_PROPERTY.search(properties))
    if not names_a_tool and not _may_be_one(body):
        return None
    sections = list(_sections(rows_of(body)))
    fields = dict(field for kind, rows in sections if kind in ("", "metadata") for field in _fields(rows))
    has_a_heading = any(section.kind == "highlight" for section in sections)
    is_sure = names_a_tool and (has_a_heading or any(pattern.search(body) for pattern in TOOLS_PLACES))
    if not has_a_heading:
        sections = [_Section(kind or "highlight", rows) for kind, rows in sections]
    if sections[0].kind != "note":
        sections[0] = sections[0]._replace(rows=[row for row in sections[0].rows if not _is_about_the_book(row.text)])
    has_an_author = any(is_one_of("author_fields", name) for name in fields)
    # A thread is all quotations too.
    is_one = is_sure or (_are_excerpts(sections, has_a_heading, has_an_author) and not threads.mark(rows_of(body)))
    return _export(sections, fields) if is_one else None


def _may_be_one(body: str) -> bool:
    signs = {"highlight_headings": r"#+ \W{0,4}<entries>", "page_words": r"#+ <entries> \d"}
    if "\n>" in body:
        signs["note_fields"] = r"\W{0,6}<entries>\**:"
    return any(languages.pattern_of_all(key, f"(?im)^{sign}").search(body) for key, sign in signs.items())


def _sections(rows: Sequence[Row]) -> Iterator[_Section]:
    """A deeper heading is a chapter's, and stays within."""
    section, level = _Section("", []), 0
    for row in rows:
        if row.is_heading and not row.depth:
            words, depth = bare(row.text), row.text.lstrip().index(" ")
            kind = next(
                (each for each in ("highlight", "metadata", "note") if is_one_of(f"{each}_headings", words)), ""
            )
            if kind or section.kind == "metadata" or (section.kind and depth <= level):
                yield section
                section, level = _Section(kind, []), depth
            if kind:
                continue
        section.rows.append(row)
    yield section


def _fields(rows: Sequence[Row]) -> Iterator[tuple[str, str]]:
    for row in rows:
        if found := FIELD.fullmatch(re.sub(r"^\|([^|]*)\|(.*)\|$", r"\1:\2", row.text)):
            yield found["name"].casefold(), found["value"].strip()


def _is_about_the_book(line: str) -> bool:
    field = FIELD.fullmatch(line)
    is_a_field = field is not None and any(is_one_of(key, field["name"]) for key in _BOOK_FIELDS)
    return is_a_field or bool(BOOKKEEPING.fullmatch(line) or re.match(r"[\w-]+:: |!\[", line))


def _are_excerpts(sections: Sequence[_Section], has_a_heading: bool, has_an_author: bool) -> bool:
    """An article has quotations too, and perhaps a section called Highlights. An export has little else."""
    prose = sum(len(bare(row.text)) for kind, rows in sections if not kind for row in rows if not row.is_heading)
    entries = [entry for kind, rows in sections if kind == "highlight" for entry in entries_of(rows)]
    roles = Counter("passage" if has_an_author and each.form == "item" else each.role for each in entries)
    if has_a_heading:
        return prose < _PREFACE and roles["passage"] >= max(1, roles["unlabelled"])
    return roles["passage"] > roles["unlabelled"] and roles["note"] + roles["place"] > roles["unlabelled"]


def _export(sections: Sequence[_Section], fields: dict[str, str]) -> Export:
    def value(key: str) -> str:
        written = next((text for name, text in fields.items() if is_one_of(key, name)), "")
        return without_wikilinks(written)

    highlights = [Highlight(fields.get("document note", ""), is_a_note=True)]
    for kind, rows in sections:
        if kind in ("highlight", "note"):
            highlights += _highlights(list(entries_of(rows)), are_notes=kind == "note")
    titles = (bare(row.text) for row in sections[0].rows if row.text.startswith("# "))
    book = Book(bare(value("title_fields")) or next(titles, ""), bare(value("author_fields")))
    address = re.search(r"https?://[^\s<>()\]]+", value("address_fields"))
    notebook = Notebook([each._replace(book=book) for each in highlights], address[0] if address else "")
    return Export(notebook, text_of([row for kind, rows in sections if not kind for row in rows]))


def _highlights(entries: Sequence[Entry], *, are_notes: bool) -> Iterator[Highlight]:
    """Where passages are plain items, so is an unlabelled item. Where they are set off, it is a note."""
    are_set_off = any(each.role == "passage" and each.form in ("quote", "paragraph") for each in entries)
    heading = ""
    last: Highlight | None = None
    for entry in _placed(entries):
        is_beside = are_set_off or are_notes or (entry.form == "nested" and last is not None)
        if entry.role == "heading":
            heading, last = entry.text, None
        elif entry.role == "note" or (entry.role == "unlabelled" and is_beside):
            yield Highlight(entry.text, last.locator if last else "", is_a_note=True, heading=heading)
        else:
            yield (last := Highlight(entry.text, entry.locator, heading=heading))


def _placed(entries: Sequence[Entry]) -> Iterable[Entry]:
    """A line that only gives a page stands always above its passages, or always below one."""
    first = next((each for each in entries if each.role in ("place", "passage")), None)
    places_lead = first is not None and first.role == "place"
    place = ""
    for entry in entries if places_lead else reversed(entries):
        if entry.role == "place":
            place = entry.locator
        elif entry.role == "passage" or (entry.role == "unlabelled" and entry.form == "item"):
            entry.locator, place = entry.locator or place, place if places_lead else ""
    return (entry for entry in entries if entry.role != "place")
