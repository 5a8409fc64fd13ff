"""With no model, an answer is the passages that hold most of the question, in their own words."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePosixPath

from msgspec.structs import replace

from wikid.ask import survey
from wikid.ask.citing import Assembly
from wikid.ask.gather import LINKED, Spot
from wikid.ask.library import Reader
from wikid.ask.reading import Line
from wikid.ask.selection import other_sides
from wikid.pages.answer_content import Content, Inquiry
from wikid.text.words import shorten, terms

_QUOTED = 0.5  # of the best score
_QUOTES = 4  # for each search, or each linked file
_MIN_FIT = 0.4  # of a question's weight. A passage that holds less is not about it
_CROWDING = 0.85  # each further piece from one source counts for less
_SURVEY_TOKENS = 2000


@dataclass
class _Excerpt:
    lines: Sequence[Line]
    score: float


def quote(readers: Sequence[Reader], blank: Content, spots: Sequence[Spot]) -> Content:
    assembly = Assembly(readers)
    chosen = _chosen(blank.inquiry, spots)
    if blank.inquiry.is_about_library and not chosen:
        return _survey(readers, blank)
    shown: set[tuple[str, str]] = set()

    def is_new(lines: Sequence[Line]) -> bool:
        # A copy of a source has its digest, and a claim may quote several lines.
        keys = {(each.digest, each.claim or line.text) for line in lines for each in line.evidence}
        is_unseen = shown.isdisjoint(keys)
        shown.update(keys)
        return is_unseen

    for found in chosen:
        later = [[other] for kind, other in other_sides(readers, found[0]) if kind == "superseded"]
        for lines in filter(is_new, [*later, found]):
            if blank.format == "marp":
                assembly.add_heading(shorten(lines[0].unit.heading or lines[0].reading.reference.title, 80))
            if rivals := [rival for rival in assembly.rivals(lines[0]) if is_new([rival])]:
                assembly.add_dispute([lines[0], *rivals])
            else:
                assembly.add_excerpt(lines)
    return assembly.content(replace(blank, verbatim=True, inquiry=replace(blank.inquiry, is_about_library=False)))


def _survey(readers: Sequence[Reader], blank: Content) -> Content:
    """A line of each source that fits, under the name of its topic."""
    assembly, others = Assembly(readers), readers[0].editor.labels("ask_other_sources")
    topic_of = {path: name for name, paths in survey.topics(readers[0]).items() for path in paths}
    groups: dict[str, list[Line]] = {name: [] for name in (*topic_of.values(), others)}
    for reader in readers:
        for line in survey.source_lines(reader, (), _SURVEY_TOKENS):
            groups[topic_of.get(line.reading.origin.path, others) if reader.is_home else others].append(line)
    for name, lines in groups.items():
        if lines and (topic_of or blank.format == "marp"):
            assembly.add_heading(name)
        for line in lines:
            assembly.add_excerpt([line], "item")
    return assembly.content(replace(blank, verbatim=True))


def _chosen(inquiry: Inquiry, spots: Sequence[Spot]) -> list[Sequence[Line]]:
    """What a request links comes first. If it says no more than those names, nothing else is searched for."""
    linked = [spot.lines for spot in spots if spot.score >= LINKED and spot.lines]
    origins = [lines[0].reading.origin for lines in linked]
    names = terms(" ".join(f"{each.title} {PurePosixPath(each.path).stem}" for each in origins))
    is_only_names = bool(linked) and terms(inquiry.searches[0]) <= names
    found = [] if is_only_names else _best(spots, _QUOTES * min(len(inquiry.searches), 3))
    first: list[Sequence[Line]] = []
    for lines in linked:
        opening = [list(run) for _, run in groupby(lines, lambda line: line.unit.paragraph)][:_QUOTES]
        first += [each for each in found if each[0].reading is lines[0].reading] or opening
    return [*first, *(each for each in found if each not in first)]


def _best(spots: Iterable[Spot], most: int) -> list[Sequence[Line]]:
    best: dict[Line, _Excerpt] = {}
    for excerpt in (each for spot in spots for each in _in_spot(spot)):
        if excerpt.score > best.setdefault(excerpt.lines[0], excerpt).score:
            best[excerpt.lines[0]] = excerpt
    taken: Counter[str] = Counter()
    for excerpt in sorted(best.values(), key=lambda each: -each.score):
        digest = excerpt.lines[0].reading.origin.digest
        excerpt.score *= _CROWDING ** taken[digest]
        taken[digest] += 1
    ranked = sorted(best.values(), key=lambda each: -each.score)
    return [each.lines for each in ranked[:most] if each.score >= _QUOTED * ranked[0].score]


def _in_spot(spot: Spot) -> Iterator[_Excerpt]:
    """Each claim by itself, and each run of sentences that yielded none."""
    if spot.query is None:
        return
    for _, run in groupby(spot.lines, lambda line: line.evidence[0].claim):
        lines = list(run)
        words = " ".join(f"{line.text} {line.evidence[0].text}" for line in lines)
        in_place = f"{lines[0].reading.origin.title} {lines[0].unit.heading} {words}"
        own, fit = spot.query.coverage(words), spot.query.coverage(in_place)
        if spot.likeness >= _MIN_FIT or (fit >= _MIN_FIT and not spot.query.barely_touches(in_place)):
            weight = max(line.substance for line in lines)
            yield _Excerpt([*lines, *_introduced(lines[-1])], spot.score * weight * (0.2 + (own + fit) / 2))


def _introduced(line: Line) -> list[Line]:
    """A sentence that ends in a colon says little without the code, list or table that follows it."""
    after = line.reading.lines[line.position + 1 : line.position + 2] if line.text.endswith((":", "：")) else []
    return [each for each in after if each.is_exhibit]
