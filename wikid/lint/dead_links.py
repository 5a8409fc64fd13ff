"""Links to evidence that is gone, and the answers in ask/ that have them.

Such an answer is a snapshot, so one deleted clip breaks many of its links at once. That is one finding, with one cure.
"""

from collections import defaultdict
from typing import NamedTuple

from wikid.ask import thread
from wikid.lint.context import LintContext
from wikid.lint.targets import is_citation
from wikid.vault import layout
from wikid.vault.links import Link
from wikid.walk import within


class StaleAnswer(NamedTuple):
    line: int
    asked: str  # the digest of its question
    span: range


def dead_citations(context: LintContext, *, only_in: str = "") -> list[tuple[str, Link]]:
    """Their note or their claim is gone. `only_in` is a folder."""

    def counts(path: str, link: Link) -> bool:
        return (not only_in or within(path, only_in)) and is_citation(link)

    graph = context.graph
    cited = [(path, link, file) for path, link, file in graph.anchored if counts(path, link) and file in context.notes]
    blocks = {file: set(context.notes[file].blocks) for file in {file for _, _, file in cited}}
    dead = [(path, link) for path, link, file in cited if link.subpath[1:] not in blocks[file]]
    return [*(each for each in graph.unresolved if counts(*each)), *dead]


class StaleAnswers:
    """An answer that a person has changed is theirs, and is not among these."""

    def __init__(self, context: LintContext) -> None:
        self.by_note: dict[str, list[StaleAnswer]] = {}
        for path, links in _lost_evidence(context).items():
            text = context.text(path)
            self.by_note[path] = [
                StaleAnswer(text.count("\n", 0, start) + 1, asked, range(start, end))
                for (start, end), asked in thread.untouched_answers(text).items()
                if any(start <= link.start < end for link in links)
            ]

    def hold(self, path: str, link: Link) -> bool:
        return any(link.start in answer.span for answer in self.by_note.get(path, ()))


def _lost_evidence(context: LintContext) -> dict[str, list[Link]]:
    found: defaultdict[str, list[Link]] = defaultdict(list)
    if context.wiki and context.catalog.paths(layout.ASK):
        for path, link in dead_citations(context, only_in=layout.ASK):
            found[path].append(link)
        for path, link in context.graph.unresolved:
            if within(path, layout.ASK) and link.target in thread.sources_linked(context.text(path)):
                found[path].append(link)
    return found
