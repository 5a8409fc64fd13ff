"""What the writer is asked for one page, and how pages share a prompt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from wikid.knowledge.store import StoredClaim
from wikid.pages.prose import Prose, ProseBlock
from wikid.schema.rules import Section
from wikid.text.words import count_tokens
from wikid.vault.writer import Operation
from wikid.writing import templates
from wikid.writing.evidence import tokens_of
from wikid.writing.forms import Form

# A full page is given no limit, since a writer pads or squeezes it to fit the number.
FULL_PAGE_WORDS, SHORT_PAGE_WORDS = 600, 400
_TOKENS_A_WORD = 1.5  # of its limit, with marks and markup. A writer seldom uses all of it
_PLAN_TOKENS, _MAX_PLAN_TOKENS = 200, 1500  # for a full page, and for a prompt
_MAX_FULL_PAGES = 10  # in one prompt
_USUAL_REPLY_TOKENS = 7000  # what a prompt full of evidence leaves room for
_COUNTING_MARGIN = 0.9  # tokens are only estimated
_MAX_EVIDENCE_TOKENS = 40_000

# Puts a revision on the page as it is by then. The flag says that the model could not be trusted to select.
Publish = Callable[[Operation, Callable[[Prose], Prose], bool], None]


@dataclass
class Assignment:
    path: str
    title: str
    task: str  # in words for the writer
    words: int  # the most that it should write
    essential: list[StoredClaim]  # what it must be shown, the most important first
    publish: Publish
    # What else helps, as far as there is room, in rings of falling importance.
    wide: Callable[[], Sequence[Sequence[StoredClaim]]] = list
    shown: list[ProseBlock] = field(default_factory=list)  # of the page as it stands
    is_revision: bool = False
    notes: list[str] = field(default_factory=list)
    hidden: set[str] = field(default_factory=set)  # refs of the claims that it may not cite
    related: list[str] = field(default_factory=list)  # paths
    is_article: bool = True
    is_full_page: bool = False  # the writer chooses its length, and `words` is only what to expect
    is_growth: bool = False  # `words` is what the page may gain
    template: Sequence[Section] = ()  # of the owner's, for this type of page
    form: Form | None = None

    @property
    def sources(self) -> set[str]:
        return {cited.source.id for cited in self.essential}

    @property
    def page_tokens(self) -> int:
        notes = " ".join([*self.notes, *templates.instructions(self.template)])
        return sum(count_tokens(block.text) + 4 for block in self.shown) + count_tokens(notes) + 40


def _essential_tokens(group: Sequence[Assignment]) -> int:
    return tokens_of({cited.ref: cited for each in group for cited in each.essential}.values())


def _reply_tokens(group: Sequence[Assignment]) -> float:
    revised = sum(each.page_tokens / 2 for each in group if each.is_growth)
    plan = min(_MAX_PLAN_TOKENS, _PLAN_TOKENS * sum(each.is_full_page for each in group))
    return sum(each.words for each in group) * _TOKENS_A_WORD + plan + revised


@dataclass(frozen=True)
class Room:
    """How a model's context is shared out."""

    reply: int
    prompt: int  # for evidence, and the pages as they stand
    both: int  # a long reply leaves less for the prompt

    @classmethod
    def of(cls, context_tokens: int, reply_tokens: int, system: str) -> "Room":
        both, reply = context_tokens - count_tokens(system), reply_tokens * 9 // 10
        usual = min(_USUAL_REPLY_TOKENS, reply, context_tokens * 3 // 10)
        return cls(reply, min(_MAX_EVIDENCE_TOKENS, int((both - usual) * _COUNTING_MARGIN)), both)

    def for_evidence(self, group: Sequence[Assignment]) -> int:
        return self._for_evidence(group, _reply_tokens(group))

    def _for_evidence(self, group: Sequence[Assignment], reply: float) -> int:
        beside_reply = int((self.both - reply) * _COUNTING_MARGIN)
        return min(self.prompt, beside_reply) - sum(each.page_tokens for each in group)

    def holds(self, group: Sequence[Assignment]) -> bool:
        reply = _reply_tokens(group)
        return reply <= self.reply and _essential_tokens(group) <= self._for_evidence(group, reply)

    def has_space(self, prompt: int, reply: float) -> bool:
        return reply <= self.reply and prompt <= (self.both - reply) * _COUNTING_MARGIN

    def beside(self, evidence_tokens: int) -> "Room":
        """With the reply held to what leaves room for this much evidence, as far as a prompt ever has it."""
        left = self.both - int(min(evidence_tokens, self.prompt) / _COUNTING_MARGIN)
        return replace(self, reply=min(self.reply, left))


def first_group(assignments: Sequence[Assignment], room: Room) -> list[Assignment]:
    """The first, and those that fit beside it. Pages from the same sources go first, as they share their evidence."""
    assignments = _main_articles(assignments) or assignments
    group, sources = [assignments[0]], assignments[0].sources
    unrelated = []
    # More pages must not crowd out the claims of their neighbours, which explain them too.
    room = room.beside(_essential_tokens(assignments) + sum(each.page_tokens for each in assignments))
    # The longest go first, so that the last prompt of a batch is for short pages, which need little evidence.
    for each in sorted(assignments[1:], key=lambda each: -each.words):
        if each.sources.isdisjoint(sources) and each.path != group[0].path:
            unrelated.append(each)
        elif room.holds([*group, each]):
            group.append(each)
            sources |= each.sources
    for each in unrelated:
        if room.holds([*group, each]):
            group.append(each)
    return group


def _main_articles(assignments: Sequence[Assignment]) -> list[Assignment]:
    """If much is due, these get a prompt to themselves. Among dozens of pages, a writer thinks too little of each."""
    if sum(each.words for each in assignments) <= _MAX_FULL_PAGES * FULL_PAGE_WORDS:
        return []
    return [each for each in assignments if each.is_article and each.is_full_page][:_MAX_FULL_PAGES]
