"""One vault to draw on, and which of its files an answer may read."""

from collections.abc import Container, Iterable
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from wikid.ask import reading
from wikid.ask.reading import Line, Reading
from wikid.knowledge.store import Source, StoredClaim
from wikid.pages import own_text
from wikid.pages.answer_evidence import CurrentEvidence
from wikid.pages.editor import Editor
from wikid.search import Index, is_inside
from wikid.sources.cache import SourceCache
from wikid.text.words import fold
from wikid.vault import layout
from wikid.walk import within


class Library(NamedTuple):
    editor: Editor
    source_cache: SourceCache
    search: Index


class Reader:
    """Opens a library's files for one question. No text reaches an answer, or a model, by another way."""

    def __init__(
        self, library: Library, *, for_a_model: bool, linked: tuple[str, ...] = (), is_home: bool = True
    ) -> None:
        self.editor, self.source_cache, self.index = library
        self.editor.refresh()
        self.linked = linked
        self.is_home = is_home
        self.current = CurrentEvidence(self.editor)
        self._for_a_model = for_a_model
        self._only: Container[str] | None = None
        self._opened: dict[str, Reading | None] = {}

    @cached_property
    def compiled(self) -> list[Source]:
        return [each for each in self.editor.store.sources() if each.origin.digest]

    @property
    def sources_opened(self) -> set[str]:
        """Their digests."""
        return {each.origin.digest for each in self._opened.values() if each and not each.reference.is_note}

    def keep_to_approved(self, cited: Iterable[str]) -> None:
        """From now on it opens only the sources that are in the wiki, and those with these digests."""
        self._only = {*cited, *(each.origin.digest for each in self.compiled)}

    def may_read(self, path: str) -> bool:
        config = self.editor.config
        if not self._for_a_model or path in self.linked or config.is_source(path) or within(path, layout.WIKI):
            return True
        folders = (
            PurePosixPath(fold(each).replace("\\", "/").strip("/")) for each in config.settings.ask.notes if each
        )
        return any(PurePosixPath(fold(path)).is_relative_to(folder) for folder in folders)

    def open(self, path: str) -> Reading | None:
        """A source, or what a person wrote in a note."""
        if path not in self._opened:
            found = self._source(path) if self.editor.config.is_source(path) else self._note(path)
            self._opened[path] = found if found is None or self.is_home else found.seen_from(self.editor.config.root)
        return self._opened[path]

    def lines_of(self, cited: StoredClaim) -> list[Line]:
        """Where a claim stands in its source. Nowhere, if that has changed since and no daemon runs."""
        opened = self.open(cited.source.origin.path)
        return opened.of_claim.get(cited.ref, []) if opened else []

    def _source(self, path: str) -> Reading | None:
        document = self.source_cache.document(path)
        if document is None or self.current.is_refused(path, digest := document.digest):
            return None
        if self._only is not None and digest not in self._only:
            return None
        compiled = [each for each in self.compiled if each.origin.path == path or each.origin.digest == digest]
        return reading.of_source(self.editor, path, document, compiled)

    def _note(self, path: str) -> Reading | None:
        is_a_question = within(path, layout.ASK) and path not in self.linked
        if is_a_question or not self.may_read(path) or not is_inside(self.editor.config, path):
            return None
        document = own_text.document(self.editor, path) if path.endswith(".md") else None
        return reading.of_note(self.editor, path, document) if document else None
