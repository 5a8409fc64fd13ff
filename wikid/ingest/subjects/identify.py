"""Ask the model, once a source, whether its new names are things that the wiki already has."""

import logging
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from wikid.claims import Claim, Origin, Subject, split_qualifier
from wikid.errors import ReplyError
from wikid.ingest.subjects.mentions import Mentions
from wikid.ingest.subjects.short_names import is_acronym_of
from wikid.ingest.subjects.unite import joined
from wikid.knowledge import identity
from wikid.knowledge.store import Store
from wikid.llm.client import Model
from wikid.llm.prompts import identify as prompts
from wikid.llm.prompts.identify import Described
from wikid.text.words import count_tokens, name_key, overlap, terms

_MAX_PROMPT_TOKENS = 1300
_MAX_NAMES = 30
_CANDIDATES_A_NAME = 2
_SEARCH_LIMIT = 30
_MIN_LIKENESS = 0.4
_MIN_SHARED_CONTEXT = 0.4
_MIN_SHARED_STORY = 0.3  # of the shorter story's terms
_KIND = re.compile(r"[^\W\d_][\w -]{1,29}")
_log = logging.getLogger(__name__)


class _Thing(NamedTuple):
    """A subject or a note, with a line on what it is."""

    subject: Subject
    line: str
    page: str | None = None
    story: frozenset[str] = frozenset()  # the terms of its claims, if it is new

    @property
    def described(self) -> Described:
        return Described(self.subject.name, self.line)


class _Question(NamedTuple):
    urgency: float
    new: _Thing
    other: _Thing
    is_namesake: bool = False  # the names match, so they are one thing unless the model objects


def identify(
    store: Store, model: Model, subjects: Sequence[Subject], claims: Sequence[Claim], origin: Origin
) -> dict[str, Subject]:
    """What each subject, by its present name, turns out to be. Two of them may turn out to be one."""
    ranked = sorted(subjects, key=lambda subject: (not subject.central, not subject.defined))[:_MAX_NAMES]
    own = [_own(store, subject, [each for each in claims if subject.name in each.subjects]) for subject in ranked]
    questions = [
        question
        for at, new in enumerate(own)
        if not _was_settled(store, new.subject, origin)
        for question in _questions(store, new, own[:at], origin)
    ]
    answers = _ask(model, sorted(questions, key=lambda question: -question.urgency)) if questions else []
    return _applied(subjects, answers)


def _own(store: Store, subject: Subject, claims: Sequence[Claim]) -> _Thing:
    story = terms(" ".join(claim.text for claim in claims[:_SEARCH_LIMIT]))
    return _Thing(subject, _line(subject, claims), store.resolve(subject), story)


def _line(subject: Subject, claims: Sequence[Claim]) -> str:
    mentions = Mentions([subject])
    texts = [claim.text for claim in claims[:_SEARCH_LIMIT] if claim.text]
    return max(texts, key=lambda text: (len(mentions.defined_in(text)), len(mentions.leading(text))), default="")


def _was_settled(store: Store, subject: Subject, origin: Origin) -> bool:
    """By an earlier version of this source."""
    sources = (
        source for source, other, _ in store.subjects_keyed([name_key(subject.name)]) if other.name == subject.name
    )
    return any(source.origin.path == origin.path for source in map(store.source, sources) if source)


def _questions(store: Store, new: _Thing, siblings: list[_Thing], origin: Origin) -> Iterator[_Question]:
    weight = 1 + new.subject.central + new.subject.defined / 2
    if new.page and not _is_matched_by_a_short_name(store, new.subject, new.page):
        # Its page is certain, but a more important name in this source may be the same thing.
        homeless = [each for each in siblings if not each.page]
        yield from (_Question(score, each, new) for each in homeless if (score := _likeness(each, new)))
        return
    if new.page:
        yield _Question(weight * 0.6, new, _note(store, new.page), is_namesake=True)
        pages = {name.path for name in store.names(new.subject.name)} - {new.page}
        others = [_note(store, page) for page in sorted(pages)[:_CANDIDATES_A_NAME]]
        yield from (_Question(weight * 0.6, new, other) for other in others)
        return
    candidates = {each.subject.name: each for each in (*_nearest(store, new, origin), *siblings)}
    scored = [_Question(weight * _likeness(new, other), new, other) for other in candidates.values()]
    by_name = sorted((each for each in scored if each.urgency), key=lambda each: -each.urgency)[:_CANDIDATES_A_NAME]
    yield from by_name
    if new.subject.central and new.subject.category == "other" and not new.subject.is_idea:
        unasked = [each.other for each in scored if each not in by_name and each.other not in siblings]
        yield from (_Question(weight * _MIN_LIKENESS, new, other) for other in _with_its_story(store, new, unasked))


def _with_its_story(store: Store, new: _Thing, others: list[_Thing]) -> list[_Thing]:
    """Two sources may describe an event that has no name in words that have nothing in common."""
    alike: dict[_Thing, float] = {}
    for other in others:
        if other.page and other.subject.category == "other" and identity.could_be_one(new.subject, other.subject):
            story = terms(" ".join(text for _, text in store.texts_about(other.page, _SEARCH_LIMIT)))
            alike[other] = len(story & new.story) / max(1, min(len(story), len(new.story)))
    ranked = sorted(alike, key=lambda other: -alike[other])
    return [other for other in ranked[:_CANDIDATES_A_NAME] if alike[other] >= _MIN_SHARED_STORY]


def _is_matched_by_a_short_name(store: Store, subject: Subject, page: str) -> bool:
    shared = identity.keys_of(subject) & {name.key for name in store.names_at(page)}
    is_qualified = bool(split_qualifier(subject.name)[1]) and any(name.qualifier for name in store.names_at(page))
    is_merged = identity.after_merges(subject, store.decisions) is not subject
    return not is_qualified and not is_merged and all(" " not in key for key in shared)


def _note(store: Store, page: str) -> _Thing:
    names = store.names_at(page)
    titles = [name for name in names if name.is_title]
    # A file name may have a qualifier that only keeps it from another file's.
    title = min(titles, key=lambda name: (split_qualifier(name.name)[1] != name.qualifier, len(name.name)))
    aliases = tuple(name.name for name in names if not name.is_title)
    subject = Subject(title.name, "", identity.category_of(title), aliases)
    line = store.summary_of(page) or _line(subject, [each.claim for each in store.claims_about(page)])
    return _Thing(subject, line, page)


def _nearest(store: Store, new: _Thing, origin: Origin) -> Iterator[_Thing]:
    """Notes, and subjects without one, that have a word of this name or are spoken of in the same words."""
    name = split_qualifier(new.subject.name)[0]
    words = name_key(name).split()
    pages = {each.path for word in terms(name) for each in store.names_starting(word, _SEARCH_LIMIT)}
    pages |= {each.path for each in store.names("".join(word[0] for word in words)) if words[1:]}
    found = [
        row for query in (name, new.line) for row in store.subjects_near(" ".join(query.split()[:30]), _SEARCH_LIMIT)
    ]
    for source_id, subject, page in dict.fromkeys(found):
        if page:
            pages.add(page)
        elif not identity.may_be_same(subject, new.subject):
            said = store.claims_naming(source_id, subject.name)
            if said and said[0].source.origin.path != origin.path:
                yield _Thing(subject, _line(subject, [each.claim for each in said]))
    yield from (_note(store, page) for page in sorted(pages) if store.names_at(page))


def _likeness(new: _Thing, other: _Thing) -> float:
    """Zero for a pair that is not worth asking about, so that no answer can join them."""
    if not identity.could_be_one(new.subject, other.subject):
        return 0
    ours, theirs = (split_qualifier(each.subject.name)[0] for each in (new, other))
    if is_acronym_of(ours, theirs) or is_acronym_of(theirs, ours):
        return 0.9
    by_name = max(_name_likeness(one, two) for one in new.subject.spellings for two in other.subject.spellings)
    by_context = overlap(terms(new.line), terms(other.line))
    if by_name >= _MIN_LIKENESS:
        return by_name + by_context / 2
    # Two names in one sentence are spoken of in the same words, and are seldom one thing.
    is_told_alike = by_context >= _MIN_SHARED_CONTEXT and theirs not in new.line and ours not in other.line
    return by_context / 2 if is_told_alike and new.line != other.line else 0


def _name_likeness(one: str, other: str) -> float:
    """The share of words in common. A word counts as the longer one that it begins: `Fed`, `Federal`."""
    fewer, more = sorted((terms(one), terms(other)), key=len)
    shared = sum(any(_begins(word, each) or _begins(each, word) for each in more) for word in fewer)
    return float(shared / (len(fewer) * len(more)) ** 0.5) if shared else 0


def _begins(short: str, word: str) -> bool:
    return short == word or (len(short) > 2 and word.startswith(short))


def _ask(model: Model, questions: list[_Question]) -> list[tuple[_Question, prompts.Verdict]]:
    """As many as fit one call. The answers count only if the controls among them are answered rightly."""
    room = min(_MAX_PROMPT_TOKENS, model.context_tokens // 3)
    room -= sum(count_tokens(prompts.entry(0, each.one, each.other)) for each in prompts.CONTROLS)
    batch: list[_Question | prompts.Control] = []
    for question in questions:
        room -= count_tokens(prompts.entry(0, *_sides(question)))
        if room >= 0:
            batch.append(question)
    if not batch:
        return []
    for at, control in enumerate(prompts.CONTROLS, 1):
        batch.insert(len(batch) * at // len(prompts.CONTROLS), control)
    prompt = "\n\n".join(prompts.entry(number, *_sides(each)) for number, each in enumerate(batch, 1))
    try:
        reply = model.ask("extract", prompts.SYSTEM, prompt, prompts.Reply, purpose="identify")
    except ReplyError as error:
        _log.warning("Its subjects were matched to pages by name only: %s", error)
        return []
    verdicts = {verdict.pair: verdict for verdict in reply.verdicts}
    answers = [(each, verdicts.get(number, prompts.Verdict())) for number, each in enumerate(batch, 1)]
    if any(isinstance(each, prompts.Control) and each.is_same != (said.verdict == "same") for each, said in answers):
        _log.info("Its subjects were matched to pages by name only: the model got a plain test pair wrong.")
        return []
    return [(each, said) for each, said in answers if isinstance(each, _Question)]


def _sides(item: _Question | prompts.Control) -> tuple[Described, Described]:
    return (item.new.described, item.other.described) if isinstance(item, _Question) else (item.one, item.other)


def _applied(subjects: Sequence[Subject], answers: list[tuple[_Question, prompts.Verdict]]) -> dict[str, Subject]:
    now = {subject.name: subject for subject in subjects}
    # A subject keeps the page that its name matches, unless that page is another thing's.
    placed = {question.new.subject.name for question, _ in answers if question.new.page}
    for question, said in answers:
        if question.is_namesake and said.verdict == "different":
            name = question.new.subject.name
            now[name] = _parted(now[name], question.other.subject, said.kind)
            placed.discard(name)
    for question, said in answers:
        name = question.new.subject.name
        if question.is_namesake or said.verdict != "same" or name in placed:
            continue
        placed.add(name)
        other = question.other
        is_sibling = other.subject in subjects
        before = [now[name], now[other.subject.name]] if is_sibling else [now[name]]
        if is_sibling:
            # The name of a page beats any other.
            one = joined(*(before[::-1] if other.page or other.subject.name in placed else _fuller_first(before)))
            placed |= {other.subject.name} if one.name != other.subject.name else set()
        else:
            one = _as_known(now[name], other)
        now = {old: one if subject in before else subject for old, subject in now.items()}
    return now


def _fuller_first(subjects: list[Subject]) -> list[Subject]:
    return sorted(subjects, key=lambda subject: -len(split_qualifier(subject.name)[0].split()))


def _as_known(subject: Subject, known: _Thing) -> Subject:
    bare = Subject(known.subject.name, subject.type, known.subject.category)
    if known.page or _fuller_first([bare, subject])[0] is bare:
        return joined(bare, subject)
    # An alias, even a surname, is how the earlier source's claims will find the page.
    return replace(subject, aliases=tuple(dict.fromkeys((*subject.aliases, split_qualifier(bare.name)[0]))))


def _parted(subject: Subject, namesake: Subject, kind: str) -> Subject:
    """A subject whose own name is taken gets a qualifier. An alias that is taken stays within its source."""
    taken = identity.keys_of(namesake)
    name = subject.name
    if name_key(name) in taken and not split_qualifier(name)[1]:
        fallback = subject.type if subject.category == "other" else subject.category
        name = f"{name} ({kind.strip() if _KIND.fullmatch(kind.strip()) else fallback})"
    shared = tuple(alias for alias in subject.aliases if name_key(alias) in taken)
    return replace(
        subject,
        name=name,
        aliases=tuple(alias for alias in subject.aliases if alias not in shared),
        forms=(*subject.forms, *shared),
        apart_from=(*subject.apart_from, namesake.name),
    )
