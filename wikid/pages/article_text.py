"""The body of a subject's page: its prose or its excerpts, what is in dispute, and where to go next."""

from collections.abc import Iterator

from wikid.knowledge.store import Source, StoredClaim
from wikid.pages import footer, prose
from wikid.pages.article import Article
from wikid.pages.citations import Numbering
from wikid.pages.context import PageContext
from wikid.pages.excerpts import Excerpts
from wikid.pages.managed_note import Block, heading
from wikid.pages.prose_text import Names, ProseRenderer
from wikid.vault import markup

_MAX_UNCITED_SOURCES = 30


class ArticleText:
    def __init__(self, context: PageContext, article: Article, answers: list[str]) -> None:
        self._context = context
        self._article = article
        self._evidence = article.shown
        self._answers = answers
        ledger = article.managed.ledger
        self.numbering = Numbering(ledger.sources if ledger else ())
        self.cited = list(filter(None, map(article.pins.claim, prose.cited(article.prose))))
        words = " ".join(block.text for block in article.prose)
        sources = dict.fromkeys(cited.source.id for cited in self.cited)
        names = {name for source_id in sources for name in self._evidence.names_in(source_id) if name[0][1:] in words}
        self.names_in_prose = sorted(names)

    def blocks(self) -> list[Block]:
        labels = self._context.labels
        excerpts = Excerpts(self._context, self._evidence, self.numbering, self._article.worked_on)
        body = list(self._written(excerpts) if self._article.prose else excerpts.with_definition())
        article = self._article
        lists = {} if article.record.guest else article.kind.lists
        # A writer that has seen what was superseded tells as much of it as the page needs.
        if not article.prose or article.record.partial or article.has_new_disagreement:
            body += excerpts.history(article.untold(self._evidence.outdated))
        onward = []
        if related := self._article.related:
            onward += [
                heading(markup.text(lists.get("related", "")) or labels("page_related")),
                Block("related", " · ".join(map(self._context.page_link, related))),
            ]
        if self._answers:
            onward.append(heading(labels("page_answers")))
            onward += [Block(f"answer:{path}", f"- {self._context.page_link(path)}") for path in self._answers]
        foot = list(footer.sources(self._context, self.numbering, self._sources(body), title=lists.get("sources", "")))
        if article.hub:
            foot.append(Block("other sources", f"*{labels('page_other_sources', n=article.hub.source_count)}*"))
        ending = [*foot, *onward] if article.kind.has_sources_first and lists else [*onward, *foot]
        return [*body, *ending, *footer.legend(self._context, self._article.prose)]

    def _written(self, excerpts: Excerpts) -> Iterator[Block]:
        article = self._article
        renderer = ProseRenderer(self._context, article.pins, self.numbering, self._names)
        lead = next((at for at, block in enumerate(article.prose) if block.kind == "heading"), len(article.prose))
        yield from renderer.blocks(article.prose[:lead])
        untold = [sides for sides in self._evidence.disputes if self._needs_telling(sides)]
        # What the writer has weighed and left out need not interrupt the article.
        is_weighed = not article.has_new_disagreement and not article.record.partial
        yield from excerpts.disputes([] if is_weighed else untold)
        yield from renderer.blocks(article.prose[lead:])
        yield from excerpts.disputes(untold if is_weighed else [])
        if article.record.partial:
            yield from excerpts.by_source(article.untold(self._evidence.by_importance))
        else:
            yield from excerpts.folded(article.new_claims)

    def _needs_telling(self, sides: list[StoredClaim]) -> bool:
        """One side in the prose would mislead. A dispute that is mainly another page's may be left out whole."""
        untold = self._article.untold(sides)
        is_all_ours = {side.ref for side in sides} <= {cited.ref for cited in self._evidence.claims}
        is_left_out = len(untold) == len(sides) and not is_all_ours and not self._article.has_new_disagreement
        return bool(untold) and not is_left_out

    def _names(self, claims: list[StoredClaim]) -> Names:
        """A short form, such as a surname, is linked only where its own source is cited."""
        own = {name for cited in claims for name in self._evidence.names_in(cited.source.id)}
        return [name for name in self.names_in_prose if name in own or _is_whole(name)]

    def _sources(self, body: list[Block]) -> set[Source]:
        """Those that the page cites, and those that say most of its subject."""
        by_source = self._evidence.by_source
        shown = {ref for block in body for ref in block.claims}
        claims = (*self.cited, *self._evidence.claims, *(each.other for each in self._evidence.relations))
        cited = {same.source for each in claims if each.ref in shown for same in self._evidence.support(each)}
        return cited.union(sorted(by_source, key=lambda each: (-len(by_source[each]), each.id))[:_MAX_UNCITED_SOURCES])


def _is_whole(name: tuple[str, str]) -> bool:
    words, note = name
    return not note or note.casefold().endswith(f"/{words.casefold()}.md")
