"""What the sources that are already there could give a wanted page."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property

from wikid.claims import Subject
from wikid.ingest.subjects.standing import claims_naming
from wikid.knowledge import identity
from wikid.knowledge.store import Store
from wikid.lint.context import LintContext
from wikid.lint.names import GENERIC, spelling
from wikid.pages.managed_note import Action
from wikid.search import Index
from wikid.text.words import name_key, terms

_ENOUGH_SOURCES = 3  # more are compiled only while a page would have fewer
_SAMPLE = 40  # claims, or sources


def sources_telling_of(store: Store, name: str) -> set[str]:
    """The ids of the compiled sources whose claims a page of this name would get."""
    filed = (source_id for source_id, _, page in store.subjects_keyed([name_key(name)]) if page is None)
    return {*filed, *claims_naming(store, Subject(name), "")}


class Material:
    def __init__(self, context: LintContext, opened: ExitStack) -> None:
        self._context = context
        self._opened = opened
        self._uncompiled = {each.path for each in context.statuses if each.state == "indexed"}

    @cached_property
    def _index(self) -> Index:
        context = self._context
        index = self._opened.enter_context(closing(Index(context.config, context.catalog, context.source_cache)))
        index.refresh_words()
        return index

    def offers(self, path: str, target: str, names: Iterable[str], *, search: bool = True) -> tuple[Action, ...]:
        """To write the page under the first of the names that a source uses: then come the sources to compile.

        Without `search`, only compiled sources count, which is quick.
        """
        if self._context.wiki is None:
            return ()
        store = self._context.wiki.store
        for typed in (name for name in names if terms(name) and spelling(name) not in GENERIC):
            pattern = _pattern(typed)
            texts = [each.claim.text for each in store.claims_with(spelling(typed), _SAMPLE, phrase=True)]
            passages = self._index.best_passages(spelling(typed), _SAMPLE) if search and self._uncompiled else {}
            uses = {file: pattern.findall(text) for file, text in passages.items() if file in self._uncompiled}
            name = _usual([*pattern.findall("\n".join(texts)), *(use for each in uses.values() for use in each)], typed)
            lacking = max(_ENOUGH_SOURCES - len(telling := sources_telling_of(store, name)), 0)
            more = sorted(filter(uses.get, uses), key=lambda file: -len(uses[file]))[:lacking]
            is_ruled_out = any(identity.is_named_in(Subject(name), each) for each in store.decided("deleted", "merge"))
            if (telling or more) and not (is_ruled_out or store.names(name)):
                return (("write", path, name, target, *more),)
        return ()


@contextmanager
def material(context: LintContext) -> Iterator[Material]:
    with ExitStack() as opened:
        yield Material(context, opened)


def _pattern(name: str) -> re.Pattern[str]:
    """In any case, and with a slug's hyphens as spaces or not."""
    words = "[-_ ]".join(map(re.escape, re.split(r"[-_\s]+", name.strip())))
    return re.compile(rf"(?<![A-Za-z0-9_/.-]){words}(?![A-Za-z0-9_/-])", re.IGNORECASE)


def _usual(uses: Sequence[str], typed: str) -> str:
    return Counter(uses).most_common(1)[0][0] if uses else typed
