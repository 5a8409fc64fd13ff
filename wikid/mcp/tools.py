"""The tools with which an agent reads the wiki. Each docstring is the description that the agent reads."""

import re
from collections import Counter
from typing import TYPE_CHECKING, Literal

from wikid.actions import lookup, review
from wikid.ask import Format
from wikid.claims import SourceState
from wikid.errors import WikidError
from wikid.lint import Finding, actions, registry
from wikid.lint.context import LintContext
from wikid.mcp import claims, findings, results
from wikid.mcp.results import MAX_ITEMS, page_of
from wikid.pages.editor import Editor
from wikid.search import Scope, is_inside, passages
from wikid.text.words import fold
from wikid.vault import layout
from wikid.vault.catalog import legible
from wikid.walk import within
from wikid.writing.backlog import DuePages

if TYPE_CHECKING:
    from wikid.wiki import Wiki

_PAGE = 20_000  # characters of one read
_OWN_COMMENT = re.compile(r"^<!-- wikid:.*?-->\r?\n*", re.MULTILINE | re.DOTALL)


class Tools:
    def __init__(self, wiki: "Wiki") -> None:
        self._wiki = wiki

    @property
    def _editor(self) -> Editor:
        return self._wiki._editor  # not kept, since the wiki reopens it after rebuilding damaged state

    def search(self, query: str, limit: int = 10, scope: Scope = "all", offset: int = 0) -> results.Hits:
        """Search sources, wiki pages and the user's notes. One hit a file, with its best passage."""
        found = self._wiki.search(query, limit=max(offset, 0) + min(max(limit, 0), MAX_ITEMS) + 1, scope=scope)
        hits, _, next_offset = page_of(found, offset, limit)
        return results.Hits(hits, next_offset)

    def read(self, path: str, offset: int = 0) -> results.Text:
        """Read a note, or the text of a source in any format, by its path or its name as in a wikilink.

        If `next_offset` is not null, call again with it for more.
        """
        path = self._find(path)
        text, start = self._text(path), max(offset, 0)
        end = start + _PAGE
        return results.Text(path, text[start:end], end if end < len(text) else None)

    def neighbours(self, path: str, offset: int = 0, limit: int = MAX_ITEMS) -> results.Neighbours:
        """The files that a note links to, and the notes that link to it, apart from the index and reports."""
        path = self._find(path)
        others = (other for other in self._editor.catalog.may_link_to(path) if not layout.is_housekeeping(other))
        links, _, more_links = page_of(self._links(path), offset, limit)
        backlinks, _, more = page_of([other for other in others if path in self._links(other)], offset, limit)
        return results.Neighbours(path, links, backlinks, more_links or more)

    def pages(self, type: str = "", title: str = "", offset: int = 0, limit: int = 50) -> results.Pages:
        """List the wiki's pages, each with a line on it.

        `type` keeps one type, such as entity, concept, source, answer or synthesis. `title` keeps those with
        these letters in their title.
        """
        self._wiki._safely(lambda: self._editor.refresh())
        found = [
            results.Page(*each)
            for each in self._editor.store.listed()
            if type.casefold() in ("", each.type) and fold(title) in fold(each.title)
        ]
        return results.Pages(*page_of(found, offset, limit))

    def claims(
        self, page: str = "", query: str = "", contested: bool = False, offset: int = 0, limit: int = 40
    ) -> results.Claims:
        """The wiki's evidence: claims, each with its id, its source and the quotes that bear it out.

        `page` is a subject (what is said of it), a source (what it says), or an answer or synthesis (what it
        cites). `query` keeps the claims with any of its words, the best first. `quotes` is empty where `text` is
        the source's own words. `relations` names the claims that this one contradicts, opposes, supersedes and so
        on, and `contested` keeps only claims that differ from another.
        """
        self._wiki._safely(lambda: self._editor.refresh())
        found = lookup.claims(self._editor, page or None)
        if query.strip():
            by_ref = {each.ref: each for each in found}
            found = [by_ref[ref] for ref in self._editor.store.refs_with(legible(query)) if ref in by_ref]
        if contested:
            differing = {each.one.ref for each in self._editor.store.relations(found) if each.kind != "same"}
            found = [each for each in found if each.ref in differing]
        shown, total, next_offset = page_of(found, offset, limit)
        return results.Claims([claims.standing(self._editor.store, each) for each in shown], total, next_offset)

    def ask(
        self, question: str, save: bool = True, wide: bool = False, format: Format = "note", quotes: bool = True
    ) -> results.Answer:
        """A cited answer from the sources. With `save`, one that draws on several sources is filed in the wiki.

        `wide` splits the question into several searches. If wikid has no model, it only quotes passages that share
        the question's words, and misses much: use `search`, `read` and `claims`, and answer from those.
        The numbers in `text` are sources. `citations` has each quote, which is long: `quotes=false` leaves it empty.
        """
        answer = self._wiki.ask(question, save=save, wide=wide, format=format)
        return results.Answer(answer.text, answer.citations if quotes else [], answer.path)

    def lint(
        self,
        rule: str = "",
        severity: Literal["", "error", "warning", "info"] = "",
        path: str = "",
        offset: int = 0,
        limit: int = MAX_ITEMS,
    ) -> results.Findings:
        """Check the wiki for broken links, orphans, disputes and stale pages, the gravest first. Changes nothing.

        Each finding has an `id` and `choices` for `fix`. `path` keeps those of one note or folder: only links in
        wiki/ can be edited. `kinds` counts each rule's findings in the whole vault, and has choices for all of them
        in wiki/, where a link that recurs in a note counts once. A finding is long, so start with a small `limit`.
        """
        context, everything = self._wiki._safely(self._look)
        place = path and (context.catalog.resolver.resolve(path, "") or path.rstrip("/"))
        of_rule = findings.of_rule(everything, rule)
        found = [
            each for each in of_rule if severity in ("", each.severity) and (not place or within(each.path, place))
        ]
        shown, total, next_offset = page_of(found, offset, limit)
        # A choice for a whole rule takes no notice of `path`, so neither may its count.
        rules = {each.rule for each in found}
        kinds = findings.kinds(context, [each for each in of_rule if each.rule in rules])
        return results.Findings([findings.listed(context, each) for each in shown], total, next_offset, kinds)

    def _look(self) -> tuple[LintContext, list[Finding]]:
        editor = self._editor
        editor.catalog.refresh()
        if self._wiki._may_be_new() and (context := LintContext.of_notes(editor.catalog)):
            return context, registry.check(context)
        editor.sync()
        return actions.look(editor, list(self._wiki._states().statuses.values()))

    def status(self, state: SourceState | Literal[""] = "", offset: int = 0, limit: int = MAX_ITEMS) -> results.Sources:
        """Each source's state, those that need attention first, and the tokens spent. `state` keeps one state.

        A `queued` source is due, and an `indexed` one can be searched but has no claims until it is compiled.
        """
        status, settings = self._wiki.status(), self._editor.config.settings
        found = [each for each in status.sources if state in ("", each.state)]
        found.sort(key=lambda source: source.state in ("compiled", "indexed", "duplicate"))
        return results.Sources(
            *page_of(found, offset, limit),
            states=dict(Counter(each.state for each in status.sources)),
            usage=status.usage,
            mode="read-only" if self._editor.standby.why_read_only else settings.mode,
            has_model=settings.model is not None,
            paused=status.paused,
            pages_due=len(DuePages(self._editor).waiting) if settings.model else 0,
            unwritten=status.unwritten,
        )

    def proposals(self, source: str = "", offset: int = 0, limit: int = 40) -> results.Proposals:
        """In review mode, the sources that wait, each with the claims (by id) that each page would gain.

        With a `source`, it gives that one and pages through its `claims`. `vetoed` is what the user has ticked.
        """
        wiki = self._wiki
        plan = wiki._safely(wiki._plan)
        waiting = [job.entry.path for job in plan.in_review]

        def described(path: str) -> results.Proposal:
            note, proposal = plan.proposals[path]
            pages = [results.ProposedPage(each.path, each.is_new, each.claims) for each in proposal.gains]
            takeaways = [claim.text for claim in proposal.draft.takeaways]
            return results.Proposal(
                path, takeaways, proposal.disputes, pages, sorted(review.vetoed_in(self._editor, note))
            )

        if not source:
            paths, total, next_offset = page_of(waiting, offset, limit)
            return results.Proposals(list(map(described, paths)), [], total, next_offset)
        path = next((each.path for each in wiki._entries(plan, [source]) if each.path in waiting), None)
        if path is None:
            raise WikidError(f"“{source}” is not waiting for review", "With no `source`, this lists those that are.")
        shown, total, next_offset = page_of(plan.proposals[path][1].draft.claims, offset, limit)
        return results.Proposals([described(path)], [claims.proposed(each, path) for each in shown], total, next_offset)

    def _find(self, name: str) -> str:
        """Only a file that wikid lists is ever opened, so no path can lead elsewhere."""
        editor = self._editor
        editor.refresh()
        name = legible(name)
        if editor.config.is_source(name) and name in self._wiki._source_cache.refresh().entries:
            path: str | None = name
        else:
            target = re.split(r"[|#]", name.removeprefix("[[").removesuffix("]]"))[0].strip()
            path = name if name in editor.catalog else target and editor.catalog.resolver.resolve(target, "")
        if not path or not is_inside(self._editor.config, path):
            raise WikidError(f"The vault has no note or source called {name!r}", "Use a path that `search` gave.")
        return path

    def _text(self, path: str) -> str:
        editor = self._editor
        if path.endswith(".md") and path in editor.catalog:
            try:
                return _OWN_COMMENT.sub("", legible(editor.catalog.read(path) or ""))
            except OSError as error:
                raise WikidError(f"{path} cannot be read: {error.strerror}", "Check its permissions.") from error
        entry = self._wiki._source_cache.refresh().entries.get(path)
        document = self._wiki._source_cache.document(path)
        if document is None:
            raise WikidError(f"{path} has no text to read", entry.detail if entry else "Name a note or a source.")
        parts, place = [f"# {document.title}"], ""
        for passage in passages.of_document(document):
            if place != (place := f"{passage.heading} {passage.locator}".strip()) and place:
                parts.append(f"## {place}")
            parts.append(f"{passage.speaker}: {passage.text}" if passage.speaker else passage.text)
        return "\n\n".join(parts)

    def _links(self, path: str) -> list[str]:
        catalog = self._editor.catalog
        note = catalog.note(path) if is_inside(self._editor.config, path) else None
        targets = {catalog.resolver.resolve(link.target, path) for link in note.links} if note else set()
        return sorted(target for target in targets if target and target != path)
