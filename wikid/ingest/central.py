"""Which of its subjects a source is largely about."""

from collections import Counter
from collections.abc import Sequence

from wikid.claims import Claim, Subject
from wikid.ingest.extractive import is_catalogue_field
from wikid.ingest.mentions import Mentions

OWN_STORY = 3  # sentences that start with the subject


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


def by_rule(claims: Sequence[Claim], subjects: Sequence[Subject]) -> set[str]:
    """The longer the source, the more it must say of a subject."""
    enough = max(3, min(8, len(claims) // 12)) if len(claims) > 8 else 2
    flagged = {subject.name for subject in subjects if subject.central}
    facts = [claim.text for claim in claims if claim.kind != "instruction" and not is_catalogue_field(claim.text)]
    mentions = Mentions(subjects)
    leads = Counter(each.subject for text in facts for each in mentions.leading(text))
    told = Counter(name for text in facts for name in mentions.named_in(text))
    ranked = sorted((name for name in told if told[name] >= enough), key=lambda name: -told[name] - 2 * leads[name])
    defined = {name for text in facts for name in mentions.defined_in(text)}
    talked_about = [
        name
        for at, name in enumerate(ranked)
        if len(claims) <= 8
        or name in defined
        or leads[name] >= (1 if told[name] >= 3 * enough or not (flagged or at) else OWN_STORY)
    ]
    first = [each.subject for text in facts[:1] for each in mentions.leading(text)[:1]]
    opening = [name for name in first if len(claims) <= 8 or name in defined]
    return {*flagged, *talked_about[: min(8, 3 + len(claims) // 20)]} or set(opening)
