"""Which topic pages there are in `wiki/maps/`, and which sources and pages each is about.

Sources are sorted by their words, and wikid's pages follow their sources. Pages that people wrote are sorted by their
links. Either way a topic holds still: it takes in what fits, and is sorted afresh only when it has doubled.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from msgspec.structs import replace

from wikid.claims import split_qualifier
from wikid.digests import digest
from wikid.knowledge import credit
from wikid.knowledge.store import Source
from wikid.lint import topics
from wikid.lint.context import LintContext
from wikid.lint.likeness import Likeness
from wikid.pages import synthesis
from wikid.pages.editor import Editor
from wikid.pages.housekeeping import is_linked_by_people, withdraw
from wikid.pages.kinds import topic as topic_page
from wikid.pages.kinds.topic import Content, TopicNote
from wikid.pages.synthesis import Synthesis
from wikid.text.words import fold, shorten, terms, tokens
from wikid.vault import layout
from wikid.vault.writer import Operation

_NEIGHBOURS = 3
_LONG_NAME = 50  # characters
_SPLIT_ABOVE = 8  # sources
_EVERYTHING = 0.75  # of all sources. The overview tells such a topic's story, so it stays a list


@dataclass(eq=False)
class _Topic:
    note: TopicNote | None = None
    sources: set[str] = field(default_factory=set)  # ids
    pages: list[str] = field(default_factory=list)
    founded_with: int = 0


def update(editor: Editor, op: Operation, context: LintContext) -> None:
    """Doing it again changes nothing."""
    notes = [*topic_page.by_size(editor), *_old_maps(editor)]
    # A page that returns from the trash may find another in its place. The one that a person wrote in stays the topic.
    notes.sort(key=lambda each: not editor.managed(each.path).has_own_text)
    sources = {each.id: each for each in editor.store.sources() if each.origin.digest}
    of_sources = _of_sources(editor, sources, [each for each in notes if each.content.of_sources])
    for each in of_sources:
        each.pages = _pages_fed_by(editor, context, each.sources)
    of_links = _of_links(context, [each for each in notes if not each.content.of_sources])
    _add_stray_pages(context, of_sources, of_links)
    current = [*of_sources, *of_links]
    in_use = {each.note.path for each in current if each.note}
    # A topic that has lost its sources keeps its note, for what a person wrote there and for their return.
    spare = [each for each in notes if each.path not in in_use and not (each.content.of_sources and not each.covers)]
    for path in _hand_down(spare, of_sources):
        withdraw(editor, op, path)
    ids = {each: each.note.id if each.note and each.note.id else _new_id(editor, each) for each in current}
    home = {page: each for each in current for page in each.pages}
    for each in current:
        is_everything = bool(sources) and len(each.sources) >= _EVERYTHING * len(sources)
        near = tuple(sorted(ids[other] for other in _neighbours(context, each, home)))
        content = Content(tuple(each.pages), each.founded_with, bool(each.sources), is_everything, near)
        _write(editor, op, context, each, ids[each], content)
    editor.sync()
    editor.store.stale.mark(*editor.store.paths("topic"))  # they name each other


def name_afresh(editor: Editor, op: Operation, note: TopicNote) -> None:
    """From what it is about now. A model may name it again when it is next written."""
    topic = _Topic(note, note.covers, [path for path in note.content.pages if path in editor.catalog])
    is_empty = not (topic.sources or topic.pages)
    name = editor.labels("page_untitled") if is_empty else _first_name(editor, LintContext.of(editor), topic)
    path = topic_page.rename(editor, op, note.path, name)
    editor.sync()
    content = replace(note.content, provisional=topic_page.provisional(path), named="")
    topic_page.render(editor, op, Synthesis.load(editor, path, op), content)
    editor.sync()
    editor.store.stale.mark(*editor.store.paths("topic"))  # they name each other


def _old_maps(editor: Editor) -> list[TopicNote]:
    """From the release in which a map was only a list."""
    ledgers = ((path, editor.ledger(path)) for path in editor.catalog.paths(layout.MAPS))
    found = ((path, topic_page.content_of(each)) for path, each in ledgers if each and each.kind == "note")
    return [TopicNote(path, "", set(), content) for path, content in found if content.pages]


def _of_sources(editor: Editor, sources: dict[str, Source], notes: list[TopicNote]) -> list[_Topic]:
    likeness = Likeness({source_id: _words(editor, each) for source_id, each in sources.items()})
    loose, found = set(sources), []
    for note in notes:
        if kept := note.covers & loose:
            found.append(_Topic(note, kept, founded_with=note.content.founded_with))
            loose -= kept
    while True:
        groups = likeness.grow([each.sources for each in found], loose)
        found += [_Topic() for _ in groups[len(found) :]]
        for each, group in zip(found, groups, strict=True):
            each.sources, each.founded_with = group, each.founded_with or len(group)
        doubled = [
            each
            for each in found
            if len(each.sources) > max(_SPLIT_ABOVE, topics.GROWTH_BEFORE_A_SPLIT * each.founded_with)
        ]
        if not doubled:
            return found
        for each in doubled:
            parts = sorted(likeness.grow([], each.sources), key=len, reverse=True)
            if len(parts) > 1:
                each.sources = parts[0]
                found += [_Topic(sources=part) for part in parts[1:]]
            each.founded_with = 0
        loose = set(sources).difference(*(each.sources for each in found))


def _words(editor: Editor, source: Source) -> Counter[str]:
    texts = (credit.short_title(source.origin), *editor.store.texts_from(source.id))
    return Counter(word for text in texts for word in terms(text))


def _pages_fed_by(editor: Editor, context: LintContext, sources: set[str]) -> list[str]:
    """Those with most of their claims from these sources. A hub that many topics feed is in none."""
    claims: Counter[str] = Counter()
    feeders: Counter[str] = Counter()
    for source_id in sources:
        fed = editor.store.pages_fed_by(source_id)
        claims.update(fed)
        feeders.update(fed.keys())
    totals = dict(zip(claims, editor.store.count_claims_about(claims), strict=True))
    own = (page for page in claims if 2 * claims[page] > totals[page] and page in context.topic_set)
    return sorted(own, key=lambda page: (-claims[page] * feeders[page], page))


def _of_links(context: LintContext, notes: list[TopicNote]) -> list[_Topic]:
    by_path = {each.path: each for each in notes}
    earlier = [topics.Topic(set(each.content.pages), each.content.founded_with, each.path) for each in notes]
    theirs = {path for path in context.topics if not context.is_wikids(path)}
    return [
        _Topic(by_path.get(each.path), set(), topics.hubs(context.graph, each.pages), each.founded_with)
        for each in topics.arrange(context.graph, theirs, earlier)
    ]


def _add_stray_pages(context: LintContext, of_sources: list[_Topic], of_links: list[_Topic]) -> None:
    """A person's page that is in no topic joins the one that it links to most."""
    placed = {page for each in (*of_sources, *of_links) for page in each.pages}
    home = {page: each for each in of_sources for page in each.pages}
    for path in context.topics:
        if path not in placed and not context.is_wikids(path):
            votes = Counter(home[other] for other in sorted(context.graph.neighbours(path)) if other in home)
            for each, _ in votes.most_common(1):
                each.pages.append(path)


def _hand_down(spare: list[TopicNote], found: list[_Topic]) -> list[str]:
    """A new topic takes over the spare note that lists most of its pages. Returns the paths of those left."""
    for each in found:
        shared = {note.path: len(set(each.pages).intersection(note.content.pages)) for note in spare}
        if each.note is None and any(shared.values()):
            each.note = max(spare, key=lambda note: shared[note.path])
            spare = [note for note in spare if note is not each.note]
    return [note.path for note in spare]


def _new_id(editor: Editor, topic: _Topic) -> str:
    page_id = digest("topic", sorted(topic.sources or topic.pages), length=8)
    while editor.store.page_with_id(page_id):
        page_id = digest(page_id, length=8)
    return page_id


def _neighbours(context: LintContext, topic: _Topic, home: dict[str, _Topic]) -> list[_Topic]:
    """Those that its pages link to most. Links that all start or end at one page, such as a president's, join none."""
    links: dict[_Topic, list[tuple[str, str]]] = defaultdict(list)
    for page in topic.pages:
        for other in sorted(context.graph.outgoing[page]):
            if home.get(other, topic) is not topic:
                links[home[other]].append((page, other))
    joined = (each for each, pairs in links.items() if all(len(set(end)) > 1 for end in zip(*pairs, strict=True)))
    return sorted(joined, key=lambda each: -len(links[each]))[:_NEIGHBOURS]


def _first_name(editor: Editor, context: LintContext, topic: _Topic) -> str:
    """After the pages that most of its sources feed, or a word of their titles, until a model has a better one."""
    feeders = Counter(page for source_id in topic.sources for page in editor.store.pages_fed_by(source_id))
    shared = [path for path in topic.pages if 2 * feeders[path] > len(topic.sources)]
    if not shared and (word := _word_of_the_titles(editor, topic)):
        return context.labels("topic_name", hub=word)
    names = [shorten(split_qualifier(context.title(path))[0], 50) for path in shared or topic.pages]
    if not names:
        subjects = (each for source_id in sorted(topic.sources) for each, _ in editor.store.subjects(source_id))
        names = [name for name, _ in Counter(each.name for each in subjects).most_common(2)]
    if not names:
        source = editor.store.source(min(topic.sources))
        names = [shorten(credit.short_title(source.origin), 50) if source else ""]
    first = names[0]
    second = next((name for name in names if fold(name) not in fold(first) and fold(first) not in fold(name)), None)
    if topic.sources and second and len(first + second) <= _LONG_NAME:
        return context.labels("topic_name_of_two", first=first, second=second)
    return context.labels("topic_name", hub=first)


def _word_of_the_titles(editor: Editor, topic: _Topic) -> str:
    """The one that the most of them have, if any two do."""
    sources = filter(None, map(editor.store.source, sorted(topic.sources)))
    titles = [credit.short_title(each.origin) for each in sources]
    users = Counter(term for title in titles for term in terms(title))
    uses = {word: users[term] for title in titles for word in tokens(title) if word.isalpha() for term in terms(word)}
    word = max(uses, key=uses.__getitem__, default="")
    return word if word and uses[word] > 1 else ""


def _write(editor: Editor, op: Operation, context: LintContext, topic: _Topic, page_id: str, content: Content) -> None:
    note = topic.note
    if note is None:
        path = editor.catalog.free_path(layout.MAPS, _first_name(editor, context, topic), "topic")
        provisional = topic_page.provisional(path)
    elif not note.id and topic.sources and _has_its_old_name(editor, context, note):
        path = topic_page.rename(editor, op, note.path, _first_name(editor, context, topic))
        provisional = topic_page.provisional(path)
        editor.sync()
    else:
        path, provisional = note.path, note.content.provisional
    page = Synthesis.load(editor, path, op)
    if note and not note.id and not content.is_everything:  # an upgrade alone calls for no writing
        page.read = synthesis.read_by_a_model(filter(None, map(editor.store.source, topic.sources)))
    if page.prose and page.covers - topic.sources:  # it was split
        page.record = replace(page.record, damaged=True)
    page.covers = topic.sources
    named = note.content.named if note else ""
    topic_page.render(editor, op, page, replace(content, provisional=provisional, named=named), page_id)


def _has_its_old_name(editor: Editor, context: LintContext, note: TopicNote) -> bool:
    before, _, after = context.labels("topic_name", hub="\0").partition("\0")
    return note.name.startswith(before) and note.name.endswith(after) and not is_linked_by_people(editor, note.path)
