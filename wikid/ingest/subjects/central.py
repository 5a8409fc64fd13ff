"""Which of its subjects a source is largely about."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from wikid.claims import Claim, Origin, Subject
from wikid.ingest.extractive import is_catalogue_field
from wikid.ingest.subjects.mentions import Mentions
from wikid.text.grammar import ends_a_sentence
from wikid.text.name_shapes import is_acronym
from wikid.text.words import find_name

_OWN_STORY = 3  # sentences that start with the subject
_SHORT_SOURCE = 8  # claims
_MAX_SIDE_FIGURES = 3
_LARGE_SHARE = 0.25  # of what a source says


class _Presence(NamedTuple):
    """How much of a source a subject takes up."""

    subject: Subject
    mentions: int
    leads: int  # sentences that start with it
    is_defined: bool
    is_in_title: bool


def by_model(claims: Sequence[Claim], subjects: Sequence[Subject]) -> set[str]:
    """The model's word is taken, unless it called nothing central, or everything."""
    flagged = {subject.name for subject in subjects if subject.central}
    is_indiscriminate = len(flagged) > max(2, len(claims)) and len(flagged) == len(subjects)
    if flagged and not is_indiscriminate:
        return flagged
    mentions = Mentions(subjects)
    leads = Counter(each.subject for claim in claims for each in mentions.leading(claim.text))
    counts = Counter(name for claim in claims for name in claim.subjects)
    return set(sorted(counts, key=lambda name: (-counts[name], -leads[name]))[:1])


def by_rule(claims: Sequence[Claim], subjects: Sequence[Subject], origin: Origin) -> set[str]:
    """Its topic, and the few subjects that it dwells on. The longer the source, the more it must say of them."""
    facts = [c.text for c in claims if c.kind != "instruction" and not is_catalogue_field(c.text, origin.language)]
    mentions = Mentions(subjects, origin.language)
    topics = {subject.name for subject in subjects if subject.central}
    present = _presences(facts, [each for each in subjects if not each.partial], mentions, origin.title)
    if len(claims) <= _SHORT_SOURCE:
        present = [each for each in present if each.subject.defined or not _is_a_plain_word(each.subject)]
        dwelt_on = [each.subject.name for each in present if each.mentions >= 2]
        opening = [each.subject for text in facts[:1] if ends_a_sentence(text) for each in mentions.leading(text)[:1]]
        return {*topics, *dwelt_on[:_MAX_SIDE_FIGURES]} or set(opening)
    enough = max(3, min(10, len(claims) // 12))
    present = [each for each in present if each.mentions >= enough and not _is_an_aside(each, len(facts))]
    dwelt_on = [each.subject.name for each in present if _has_a_story(each, enough)]
    return {*topics, *dwelt_on[: _MAX_SIDE_FIGURES + len(topics)]}


def _presences(facts: list[str], subjects: Sequence[Subject], mentions: Mentions, title: str) -> list[_Presence]:
    """The most prominent first."""
    told = Counter(name for text in facts for name in mentions.named_in(text))
    leads = Counter(each.subject for text in facts for each in mentions.leading(text))
    defined = {name for text in facts for name in mentions.defined_in(text)}
    found = [
        _Presence(each, told[each.name], leads[each.name], each.name in defined, _is_in_title(each, title))
        for each in subjects
    ]
    return sorted(found, key=lambda each: (not each.is_in_title, -each.mentions - 2 * each.leads))


def _is_in_title(subject: Subject, title: str) -> bool:
    return any(find_name(spelling.lower(), title.lower()) for spelling in subject.spellings)


def _is_a_plain_word(subject: Subject) -> bool:
    return subject.is_idea and " " not in subject.name


def _is_an_aside(presence: _Presence, facts: int) -> bool:
    """A source may explain an everyday word or a code word on its way to something else."""
    subject = presence.subject
    is_slight = not presence.is_in_title and presence.mentions < _LARGE_SHARE * facts
    return is_slight and (_is_a_plain_word(subject) or is_acronym(subject.name))


def _has_a_story(presence: _Presence, enough: int) -> bool:
    if presence.subject.is_idea:
        is_abbreviated = bool(presence.subject.aliases)
        return presence.subject.defined or (presence.is_in_title and is_abbreviated)
    if presence.is_defined or (presence.is_in_title and (presence.leads or presence.mentions >= 2 * enough)):
        return True
    # One word that neither the title nor a definition vouches for may be anything.
    return " " in presence.subject.name and presence.leads >= max(_OWN_STORY, enough // 2)
