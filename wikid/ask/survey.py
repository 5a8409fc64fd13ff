"""For a question about the whole library: what its overview and topic pages say, and a line of each source."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice, zip_longest

from wikid.ask.gather import Spot
from wikid.ask.library import Reader
from wikid.ask.reading import Line
from wikid.knowledge import credit
from wikid.llm.prompts import ask as prompts
from wikid.pages import prose, prose_text
from wikid.pages.kinds import topic
from wikid.sources.cache import Entry
from wikid.text.words import count_tokens, overlap, shorten, terms

_TOKENS_A_SOURCE = 85
_OPENING = 15  # lines, among which one says what a source is about
_FRONT_MATTER = 150  # lines that may come before its first real sentence
_A_GOOD_LINE = range(15, 90)  # tokens
_FOUND = 60  # sources, for each search
_CITED = 0.6  # the score of what those pages cite
_CLAIMS_A_PAGE = 12


def sources(reader: Reader) -> list[Entry]:
    """Each once, the latest first."""
    entries = reader.source_cache.refresh().entries.values()
    usable = (each for each in entries if each.digest and not (each.purged or each.problem))
    distinct = {each.digest: each for each in usable if not reader.current.is_refused(each.path, each.digest)}
    return sorted(distinct.values(), key=lambda each: (each.created[:10], each.path), reverse=True)


def totals(readers: Sequence[Reader], listed: int) -> str:
    entries = [entry for reader in readers for entry in sources(reader)]
    sites = Counter(filter(None, (credit.site_of(each.url) for each in entries)))
    return prompts.library_size(len(entries), listed, sites)


def source_lines(reader: Reader, searches: Sequence[str], budget: int) -> list[Line]:
    """Where not all fit, those that the searches find go first, then some of each topic, then an even sample."""
    everything = [entry.path for entry in sources(reader)]
    most = max(1, budget // _TOKENS_A_SOURCE)
    preferred: list[list[str]] = []
    if len(everything) > most:
        preferred += ([match.path for match in reader.index.find(each, _FOUND, "sources")] for each in searches)
        preferred += topics(reader).values()
    in_turn = dict.fromkeys(path for round_ in zip_longest(*preferred) for path in round_ if path)
    paths = dict.fromkeys([*islice(in_turn, most * 2 // 3), *everything[:: -(-len(everything) // most) or 1]])
    return list(filter(None, (_line_of(reader, path) for path in islice(paths, most))))


def _pages(reader: Reader, kind: str) -> list[str]:
    store = reader.editor.store
    return [path for path in store.paths(kind) if not store.is_copy(path)]


def topics(reader: Reader) -> dict[str, list[str]]:
    """The files of each, by its name, the largest first."""
    editor = reader.editor
    covered = {each.name: map(editor.store.source, sorted(each.covers)) for each in topic.by_size(editor)}
    return {name: [source.origin.path for source in sources if source] for name, sources in covered.items()}


def _line_of(reader: Reader, path: str) -> Line | None:
    """Of its first sentences, the one that says most of what its title does."""
    opened = reader.open(path)
    if opened is None or not opened.lines:
        return None
    title = terms(opened.origin.title)

    good = [line for line in opened.lines[:_FRONT_MATTER] if line.tokens in _A_GOOD_LINE and line.substance == 1]
    opening = [line for line in good if line.position < _OPENING] or good[:_OPENING] or opened.lines[:_OPENING]
    return max(opening, key=lambda line: overlap(title, terms(line.text)))


def guide(reader: Reader, budget: int) -> tuple[str, list[Spot]]:
    """The overview and the lead of each topic page, as far as they fit, and the lines that those cite."""
    editor, parts = reader.editor, []
    spots: list[Spot] = []
    for kind in ("overview", "topic"):
        for path in _pages(reader, kind):
            written = prose_text.read(editor.managed(path))
            shown = written if kind == "overview" else prose.sections(written)[""]
            title = path.rsplit("/", 1)[-1].removesuffix(".md")
            text = f"{title}: {shorten(' '.join(block.text for block in shown), budget * 2)}".rstrip(": ")
            if (shown or kind == "topic") and (size := count_tokens(text)) <= budget:
                budget -= size
                parts.append(text)
                claims = filter(None, map(editor.store.claim, islice(prose.cited(shown), _CLAIMS_A_PAGE)))
                spots += (Spot(lines, _CITED) for lines in map(reader.lines_of, claims) if lines)
    return "\n\n".join(parts), spots
