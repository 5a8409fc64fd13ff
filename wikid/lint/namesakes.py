"""Ask the model which of a page's sources mean different things by its name."""

import re
from typing import TYPE_CHECKING, NamedTuple

from wikid.claims import split_qualifier
from wikid.knowledge import credit
from wikid.knowledge.evidence import SubjectEvidence
from wikid.knowledge.store import Source
from wikid.llm.prompts import split as prompts
from wikid.text.words import runs, shorten

if TYPE_CHECKING:
    from wikid.llm.client import Model

_MAX_SOURCES = 60
_MAX_CHARACTERS_A_SOURCE = 700
_CLAIMS_A_SOURCE = 4
_MAX_QUALIFIER_CHARACTERS = 40


class Namesake(NamedTuple):
    kind: str  # a few words that tell it from the page's main subject
    source_ids: tuple[str, ...]


def prompt(name: str, evidence: SubjectEvidence, tokens: int) -> str:
    sources = _shown_sources(evidence)
    share = min(_MAX_CHARACTERS_A_SOURCE, 2 * tokens // len(sources))
    said = []
    for source in sources:
        best = sorted(evidence.by_source[source], key=evidence.weight, reverse=True)[:_CLAIMS_A_SOURCE]
        words = " ".join(cited.claim.statement for cited in best)
        said.append((shorten(credit.short_title(source.origin), 80), shorten(words, max(share, 40))))
    return prompts.prompt(name, said)


def ask(model: "Model", language: str, question: str, evidence: SubjectEvidence) -> list[Namesake]:
    """All but the thing of which most is said. Empty if the sources mean one thing."""
    reply = model.ask("review", prompts.system(language), question, prompts.Reply, purpose="split")
    unplaced = dict(enumerate(_shown_sources(evidence), 1))
    sizes: dict[Namesake, int] = {}
    for thing in reply.things:
        sources = [unplaced.pop(number) for number in thing.sources if number in unplaced]
        if sources:
            found = Namesake(thing.kind if runs(thing.kind) else "", tuple(each.id for each in sources))
            sizes[found] = sum(len(evidence.by_source[each]) for each in sources)
    return sorted(sizes, key=lambda each: -sizes[each])[1:]


def qualified(name: str, words: str) -> str:
    """The name, told from its namesakes by these words."""
    qualifier = shorten(re.sub("[()（）]", "", words), _MAX_QUALIFIER_CHARACTERS).rstrip("…")
    return f"{split_qualifier(name)[0]} ({qualifier})"


def _shown_sources(evidence: SubjectEvidence) -> list[Source]:
    by_source = evidence.by_source
    return sorted(by_source, key=lambda each: (-len(by_source[each]), each.origin.path))[:_MAX_SOURCES]
