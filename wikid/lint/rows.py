"""One finding in the report: where it is, what it is, and the boxes that act on it."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from wikid.lint import actions
from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.pages import citations
from wikid.pages.managed_note import Action, Block, box
from wikid.text.words import shorten
from wikid.vault import links, markup

_PLAIN_HEADING = re.compile(r"[^#|^\[\]`$<>\\%:*=!]{1,80}")


class Rows:
    def __init__(self, context: LintContext, *, live: bool) -> None:
        self._context = context
        self._labels = context.labels
        self._live = live

    def _can_link(self, path: str) -> bool:
        return self._live and self._context.catalog.resolver.resolve(path, "") == path

    def page(self, path: str, anchor: str = "") -> str:
        if self._can_link(path):
            return markup.link(path, shorten(self._context.title(path), 60), anchor)
        return markup.code_span(path)

    def action(self, finding: Finding, title: str) -> Iterator[Block]:
        """On the first screen: a paragraph, then its boxes."""
        yield Block(finding.key, f"**{title}** · {self._describe(finding)}")
        yield from (box(words, *action) for words, action in self._choices(finding))

    def row(self, finding: Finding, *, is_new: bool) -> Iterator[Block]:
        """In a folded section: an item, then its boxes."""
        new = f"**{self._labels('lint_new')}** " if is_new else ""
        yield Block(finding.key, f"> - {new}{self._describe(finding)}")
        yield from (box(f"↳ {words}", *action, in_callout=True) for words, action in self._choices(finding))

    def _describe(self, finding: Finding) -> str:
        place = self.page(finding.path, self._heading_above(finding))
        if finding.line > 1:
            place += f", {self._labels('lint_line', line=finding.line)}"
        if finding.rule == "contradiction" and not self._live:
            return place  # a quote here would outlast the source that it came from
        other, linked = finding.other, set[str]()
        if other in ("", finding.path) or not self._can_link(other):
            return f"{place}: {markup.text(shorten(finding.message, 900))}"
        names = [] if finding.rule == "contradiction" else [(other, other), (self._context.title(other), other)]
        message = markup.text(shorten(finding.message, 900), names, linked)
        return f"{place}: {message}" if linked else f"{place}: {message} → {self.page(other)}"

    def _heading_above(self, finding: Finding) -> str:
        note = self._context.notes.get(finding.path)
        if not (self._live and note and finding.line > 1) or note.generated:
            return ""
        above = "\n".join(self._context.text(finding.path).split("\n")[: finding.line])
        last = next(reversed(links.headings(above, links.masked(above))), "")
        return last if _PLAIN_HEADING.fullmatch(last) else ""

    def _offer(self, verb: str, _path: str, name: str = "", *source_ids: str) -> str:
        return self._labels(f"lint_do_{verb}", name=markup.code_span(name) if name else "", n=len(source_ids))

    def _choices(self, finding: Finding) -> Iterator[tuple[str, Action]]:
        if not self._live:
            return
        labels, wiki = self._labels, self._context.wiki
        if finding.fix:
            yield (
                labels("lint_do_fix", text=markup.code_span(shorten(unquote(finding.fix.text), 90))),
                actions.fix_action(finding),
            )
        # A merge moves claims. It cannot move what a person wrote.
        if finding.rule == "duplicate-page" and self._context.is_wikids(finding.path):
            yield labels("lint_do_merge", page=markup.code_span(finding.other)), ("merge", finding.path, finding.other)
        yield from ((self._offer(*action), action) for action in finding.offers)
        if finding.claims and wiki:
            for right, wrong in (finding.claims, finding.claims[::-1]):
                if cited := wiki.store.claim(right):
                    claim = f"{markup.text(shorten(cited.claim.statement, 140))} ({citations.link(cited)})"
                    yield labels("lint_do_settle", claim=claim), ("settle", right, wrong)
            yield labels("lint_do_compatible"), ("compatible", *finding.claims)
        else:
            yield labels("lint_do_ignore"), ("ignore", finding.rule, finding.path, finding.target)
