"""One finding in the report: where it is, what it is, and the boxes that act on it."""

import re
from collections.abc import Iterable, Iterator

from wikid.lint import choices
from wikid.lint.choices import Choice
from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.pages.managed_note import Block, box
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
        yield from (box(words, *action) for _, words, action in self._choices(finding))

    def row(self, finding: Finding, *, is_new: bool) -> Iterator[Block]:
        """In a folded section: an item, then its boxes."""
        new = f"**{self._labels('lint_new')}** " if is_new else ""
        yield Block(finding.key, f"> - {new}{self._describe(finding)}")
        yield from (box(f"↳ {words}", *action, in_callout=True) for _, words, action in self._choices(finding))

    def _describe(self, finding: Finding) -> str:
        place = self.page(finding.path, self._heading_above(finding))
        if finding.line > 1:
            place += f", {self._labels('lint_line', line=finding.line)}"
        if finding.rule == "contradiction" and not self._live:
            return place  # a quote here would outlast the source that it came from
        if finding.rule == "wanted-page":  # its place is only one of those that want it
            return f"{markup.text(finding.message)} → {place}"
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

    def _choices(self, finding: Finding) -> Iterable[Choice]:
        return choices.for_one(self._context, finding) if self._live else ()
