"""The assignment for passages in the owner's own page."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from wikid.knowledge.store import StoredClaim
from wikid.llm.prompts import passages as prompts
from wikid.pages import prose
from wikid.pages.context import PageContext
from wikid.pages.guest import layout
from wikid.pages.guest.passages import GuestOverview, GuestPage
from wikid.pages.kinds import subject
from wikid.pages.prose import Prose, ProseBlock, Sentence
from wikid.text import header
from wikid.text.words import count_tokens, fold
from wikid.vault import links
from wikid.vault.writer import Operation
from wikid.writing.assignment import Assignment, Room
from wikid.writing.evidence import within

_LEAST_WORDS, _WORDS_A_CLAIM, _MOST_WORDS, _OVERVIEW_WORDS = 40, 15, 220, 90
_PAGE_TOKENS = 5000
_WIDE_SOURCES = 12
_CODE = re.compile(r"(?ms)^(`{3,}|~{3,}).*?^\1")


def assignment(context: PageContext, path: str, room: Room) -> Assignment | None:
    page = subject.load(context, path)
    if not isinstance(page, GuestPage):
        return None
    is_overview, evidence = isinstance(page, GuestOverview), page.evidence
    sections = page.passages.sections or [layout.Section(layout.AT_THE_END, "", 0)]
    labels = {layout.heading_of(each.place): prompts.label(number) for number, each in enumerate(sections)}
    texts = _within([_as_read(each.text) for each in sections], min(_PAGE_TOKENS, room.prompt // 3))
    # A passage that the writer is not shown is added to, and never replaced.
    shown = _renamed(page.prose, labels) if _size(page.prose) <= room.prompt // 6 else []

    def publish(op: Operation, revise: Callable[[Prose], Prose], is_partial: bool) -> None:
        # Read again, since a person may have typed in it while the model was writing.
        if isinstance(now := subject.load(context, path, op), GuestPage):
            if is_partial:  # a model that cannot select cannot place either
                written = now.prose if is_overview else now.add_at_the_end(revise([]))
            else:
                written = _in_their_places(revise(_renamed(now.prose, labels)), labels, sections)
            now.written(written, "", partial=False)
            subject.render(context, op, now)

    essential = within(_news(page), room.prompt // 3)
    sources = list(dict.fromkeys(cited.source.id for cited in essential))[:_WIDE_SOURCES]
    title = _title(context, path)
    return Assignment(
        path=path,
        title=title,
        task=prompts.OVERVIEW if is_overview else prompts.PAGE.format(title=title),
        words=_OVERVIEW_WORDS if is_overview else min(_MOST_WORDS, _LEAST_WORDS + _WORDS_A_CLAIM * len(essential)),
        essential=essential,
        publish=publish,
        wide=lambda: [[cited for each in sources for cited in context.store.claims_from(each)]],
        shown=shown,
        is_revision=True,
        notes=[
            prompts.rules(is_overview=is_overview),
            prompts.their_page(list(zip(labels.values(), texts, strict=True))),
        ],
        hidden=evidence.hidden,
    )


def _title(context: PageContext, path: str) -> str:
    note = context.catalog.note(path)
    return note.title if note else path


def _news(page: GuestPage) -> list[StoredClaim]:
    evidence, unseen = page.evidence, set(page.unseen_sources)
    own = [*(side for sides in evidence.disputes for side in sides), *evidence.by_importance]
    opposed = [each for each in evidence.relations if each.kind != "same"] if page.has_new_disagreement else []
    sides = [side for each in opposed for side in (each.one, each.other)]
    new = page.untold([cited for cited in own if cited.source in unseen])
    return [cited for cited in (*sides, *new) if cited.ref not in evidence.hidden]


def _as_read(section: str) -> str:
    """Without properties, comments, code and the targets of links."""
    body = links.without_comments(header.split(section).body.replace("\r", ""))
    return links.labels_only(_CODE.sub("(code)", body)).strip()


def _within(texts: Sequence[str], budget: int) -> list[str]:
    """The longest give way first, and each keeps its start."""
    sizes = list(map(count_tokens, texts))
    most = max(sizes, default=0)
    while most > 1 and sum(min(size, most) for size in sizes) > budget:
        most = most * 9 // 10
    return [
        text if size <= most else f"{text[: len(text) * most // size]} {prompts.SHORTENED}"
        for text, size in zip(texts, sizes, strict=True)
    ]


def _size(blocks: Prose) -> int:
    return sum(count_tokens(block.text) + 4 for block in blocks)


def _renamed(blocks: Prose, titles: Mapping[str, str]) -> list[ProseBlock]:
    return [
        replace(block, lines=((Sentence(titles.get(block.text, block.text)),),)) if block.kind == "heading" else block
        for block in blocks
    ]


def _in_their_places(blocks: Prose, labels: Mapping[str, str], sections: Sequence[layout.Section]) -> list[ProseBlock]:
    """A section may also be named by the owner's heading. What names none goes at the end of the page."""
    places = {fold(each.text.partition("\n")[0].strip("# \r")): layout.heading_of(each.place) for each in sections}
    places = {name: place for name, place in places.items() if name} | {fold(name): at for at, name in labels.items()}
    placed: dict[str, list[ProseBlock]] = {}
    for title, section in prose.sections(blocks).items():
        named = places.get(fold(title)) or places.get(fold(" ".join(re.findall(r"\w+", title)[:2])))
        place = named or (title if layout.is_a_place(f"## {title}") else layout.heading_of(sections[-1].place))
        placed.setdefault(place, []).extend(block for block in section if not block.is_heading)
    cited = {place: own for place, own in placed.items() if prose.cited(own)}
    return [block for place, own in cited.items() for block in (ProseBlock.of("heading", Sentence(place)), *own)]
