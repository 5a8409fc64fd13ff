"""The assignments for the overview, a topic page and a briefing. Each is written whole, from a bounded sample."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import TypeVar

from msgspec.structs import replace

from wikid.knowledge import credit
from wikid.knowledge.store import Source, Store, StoredClaim
from wikid.llm.prompts import synthesise as prompts
from wikid.pages import citations, lists, prose_text
from wikid.pages.editor import Editor
from wikid.pages.kinds import briefing, overview, topic
from wikid.pages.prose import Prose, ProseBlock
from wikid.pages.synthesis import Synthesis
from wikid.text.words import shorten
from wikid.vault import links, markup
from wikid.vault.writer import Operation
from wikid.writing.assignment import Assignment, Room
from wikid.writing.evidence import within

EVIDENCE_TOKENS = {"overview": 14_000, "topic": 7000, "briefing": 7000}
_MAX_SOURCES = 40  # in one sample. With more, their own lines would crowd out their claims
_MAX_TOPICS, _MAX_PAGES = 20, 20
_DISPUTED_SHARE = 4  # a quarter of the evidence
_LONGEST_NAME = 70  # characters
_THEIR_CHARACTERS = 1500

_T = TypeVar("_T")
_Finish = Callable[[Operation, Synthesis, Prose], None]


class Syntheses:
    def __init__(self, editor: Editor, recipe: str, room: Room) -> None:
        self._editor = editor
        self._store = editor.store
        self._recipe = recipe
        self._room = room

    def assignment(self, path: str) -> Assignment:
        page = Synthesis.load(self._editor, path)
        return {"overview": self._overview, "topic": self._topic, "briefing": self._briefing}[page.ledger.kind](page)

    def _overview(self, page: Synthesis) -> Assignment:
        editor = self._editor
        sources = {each.id: each for each in self._store.sources() if each.origin.digest}
        topics = [each for each in topic.by_size(editor) if each.covers and not each.content.is_everything]
        strays = sources.keys() - {source_id for each in topics for source_id in each.covers}
        topics = topics[:_MAX_TOPICS]
        # What a topic's writer chose is the best guide to what matters in it.
        told = [Synthesis.load(editor, each.path).cited for each in topics]
        groups = [
            self._by_weight((sources[source_id] for source_id in each.covers if source_id in sources), cited)
            for each, cited in zip(topics, told, strict=True)
        ]
        groups.append(self._by_weight((sources[source_id] for source_id in strays), page.cited))
        sample = list(_in_turn(groups))[:_MAX_SOURCES]
        essential = self._evidence(page, sample, _in_turn([*told, page.cited]))

        def finish(op: Operation, now: Synthesis, blocks: Prose) -> None:
            now.written(blocks, self._recipe, set(sources))
            overview.render(editor, op, now)

        shown = len({cited.source.id for cited in essential})
        plan = prompts.overview_plan(len(sources), shown, [(each.name, len(each.covers)) for each in topics])
        related = [*(each.path for each in topics), *(each.path for each in self._store.best_fed(_MAX_PAGES))]
        words = min(900, 300 + 80 * len(sources))
        return self._assigned(page, prompts.OVERVIEW, plan, words, essential, related, finish)

    def _topic(self, page: Synthesis) -> Assignment:
        editor, content, sources = self._editor, topic.content_of(page.ledger), page.sources
        is_unnamed = topic.may_be_named(editor, page.path, content)

        def finish(op: Operation, now: Synthesis, blocks: Prose) -> None:
            content = topic.content_of(now.ledger)
            if is_unnamed and blocks and blocks[0].kind == "heading":
                name, blocks = blocks[0].text, blocks[1:]
                if _is_a_name(name) and topic.may_be_named(editor, now.path, content):
                    path = topic.rename(editor, op, now.path, name)
                    editor.sync()
                    now = Synthesis.load(editor, path, op)
                    content = replace(content, provisional="", named=topic.provisional(path))
            now.written(blocks, self._recipe, {each.id for each in sources})
            topic.render(editor, op, now, content)

        notes = [prompts.TOPIC_PLAN, prompts.NAME_IT if is_unnamed else prompts.named(_name(page.path))]
        essential = self._evidence(page, self._by_weight(sources, page.cited)[:_MAX_SOURCES], page.cited)
        related = [path for path in content.pages if path in editor.catalog][:_MAX_PAGES]
        return self._assigned(page, prompts.TOPIC, notes, min(800, 300 + 60 * len(sources)), essential, related, finish)

    def _briefing(self, page: Synthesis) -> Assignment:
        editor, store, content, sources = self._editor, self._store, briefing.content_of(page.ledger), page.sources

        def finish(op: Operation, now: Synthesis, blocks: Prose) -> None:
            now.written(list(map(_with_a_box, blocks)), self._recipe, set())
            briefing.render(editor, op, now, briefing.content_of(now.ledger), replace(now.ledger, due=False))

        ranked = self._evidence(page, self._by_weight(sources)[:_MAX_SOURCES])
        new = within((cited for cited in ranked if cited.source.id in page.covers), self._room.prompt * 3 // 5)
        older = filter(None, map(store.source, dict.fromkeys(_in_turn(list(content.pages.values())))))
        rings = [[each.other for each in store.relations(new)], list(_in_turn([self._ranked(each) for each in older]))]
        related = [path for path in content.pages if path in editor.catalog]
        words = min(700, 300 + 50 * len(sources))
        notes = [
            prompts.BRIEFING_PLAN,
            prompts.new_sources(len(sources), {credit.short_title(each.source.origin) for each in new}),
        ]
        assignment = self._assigned(page, prompts.BRIEFING, notes, words, new, related, finish)
        assignment.wide = lambda: rings
        return assignment

    def _by_weight(self, sources: Iterable[Source], told: Sequence[StoredClaim] = ()) -> list[Source]:
        """In turn: one that was cited, the newest, and the one that says most."""
        newest = sorted(sources, key=lambda each: (each.origin.published[:10], each.id), reverse=True)
        fullest = sorted(newest, key=lambda each: -self._store.count_claims_from(each.id))
        cited = [each for each in dict.fromkeys(cited.source for cited in told) if each in newest]
        return list(dict.fromkeys(_in_turn([cited, newest, fullest])))

    def _ranked(self, source: Source) -> list[StoredClaim]:
        """First those that its summary tells."""
        ledger = self._editor.ledger(source.page)
        told = prose_text.cited_in(ledger) if ledger else set()
        return sorted(lists.key_claims(self._store, source), key=lambda cited: cited.ref not in told)

    def _evidence(
        self, page: Synthesis, sources: Sequence[Source], first: Iterable[StoredClaim] = ()
    ) -> list[StoredClaim]:
        """What is in dispute, then `first`, then the best of each source in turn."""
        claims = [cited for cited in _in_turn([self._ranked(each) for each in sources]) if cited.ref not in page.hidden]
        budget = self._room.prompt * 4 // 5  # the page, and the other sides of disputes, need room too
        disputed = within(_sides(self._store, claims), budget // _DISPUTED_SHARE)
        ids = {each.id for each in sources}
        told = within((cited for cited in first if cited.source.id in ids), budget // 2)
        return within([*disputed, *told, *claims], budget)

    def _assigned(
        self,
        page: Synthesis,
        task: str,
        notes: list[str],
        words: int,
        essential: list[StoredClaim],
        related: list[str],
        finish: _Finish,
    ) -> Assignment:
        def publish(op: Operation, revise: Callable[[Prose], Prose], _: bool) -> None:
            # Read again, since a person may have typed in it, or moved it, while the model was writing.
            if path := self._store.page_with_id(page.ledger.id):
                now = Synthesis.load(self._editor, path, op)
                finish(op, now, revise([]) or now.prose)

        if theirs := " ".join(page.managed.written):
            plain = links.labels_only(citations.MARKS.sub("", links.without_comments(theirs)))
            notes = [*notes, prompts.owners_words(shorten(plain, _THEIR_CHARACTERS))]
        title = _name(page.path)
        return Assignment(
            page.path, title, task, words, essential, publish, notes=notes, hidden=page.hidden, related=related
        )


def _name(path: str) -> str:
    return path.rsplit("/", 1)[-1].removesuffix(".md")


def _is_a_name(heading: str) -> bool:
    return len(heading) <= _LONGEST_NAME and any(map(str.isalpha, heading)) and not markup.addresses(heading)


def _with_a_box(block: ProseBlock) -> ProseBlock:
    is_a_question = block.kind == "item" and block.text.rstrip('*”"').endswith(("?", "？", "؟"))
    return ProseBlock("question", block.lines, block.pin) if is_a_question else block


def _sides(store: Store, claims: Sequence[StoredClaim]) -> Iterator[StoredClaim]:
    return (side for each in store.relations(claims) if each.kind != "same" for side in (each.one, each.other))


def _in_turn(groups: Sequence[Sequence[_T]]) -> Iterator[_T]:
    return (each for round_ in zip_longest(*groups) for each in round_ if each)
