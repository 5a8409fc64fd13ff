"""What an agent may do with the wiki. Each docstring is the description that the agent reads."""

import json
import re
import tempfile
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from typing_extensions import TypedDict

from wikid.ask import Format
from wikid.errors import WikidError
from wikid.pages.editor import Editor
from wikid.search import Scope, is_inside, passages
from wikid.vault import layout
from wikid.vault.catalog import legible

if TYPE_CHECKING:
    from wikid.wiki import Wiki

_PAGE = 20_000  # characters of one read
_MAX_ITEMS = 200
_OWN_COMMENT = re.compile(r"^<!-- wikid:.*?-->\r?\n*", re.MULTILINE | re.DOTALL)


class Message(TypedDict):
    role: Literal["user", "assistant"]
    content: str


class Tools:
    def __init__(self, wiki: "Wiki") -> None:
        self._wiki = wiki
        self.why_read_only = self._editor.standby.why_read_only

    @property
    def _editor(self) -> Editor:
        return self._wiki._editor  # not kept, since the wiki reopens it after rebuilding damaged state

    def search(self, query: str, limit: int = 10, scope: Scope = "all") -> dict[str, Any]:
        """Search sources, wiki pages and the user's notes. One hit a file, with its best passage."""
        return {"hits": self._wiki.search(query, limit=min(limit, _MAX_ITEMS), scope=scope)}

    def read(self, path: str, offset: int = 0) -> dict[str, Any]:
        """Read a note, or the text of a source in any format, by its path or its name as in a wikilink.

        If `next_offset` is not null, call again with it for more.
        """
        path = self._find(path)
        text, start = self._text(path), max(offset, 0)
        end = start + _PAGE
        return {"path": path, "text": text[start:end], "next_offset": end if end < len(text) else None}

    def neighbours(self, path: str) -> dict[str, Any]:
        """The files that a note links to, and the notes that link to it, apart from the index and reports."""
        path = self._find(path)
        others = (other for other in self._editor.catalog.may_link_to(path) if not layout.is_housekeeping(other))
        backlinks = [other for other in others if path in self._links(other)]
        return {"path": path, "links": self._links(path)[:_MAX_ITEMS], "backlinks": backlinks[:_MAX_ITEMS]}

    def ask(self, question: str, save: bool = True, wide: bool = False, format: Format = "note") -> dict[str, Any]:
        """A cited answer from the sources. With `save`, one that draws on several sources is filed in the wiki.

        `wide` splits the question into several searches.
        """
        answer = self._wiki.ask(question, save=save, wide=wide, format=format)
        return {"text": answer.text, "citations": answer.citations, "path": answer.path}

    def lint(self) -> dict[str, Any]:
        """Check the wiki for broken links, orphans, disputes and stale pages. Changes nothing."""
        findings = self._wiki.lint(report=False).findings
        return {"findings": findings[:_MAX_ITEMS], "total": len(findings)}

    def status(self) -> dict[str, Any]:
        """Each source's state, those that need attention first, and the tokens spent."""
        status = self._wiki.status()
        sources = sorted(status.sources, key=lambda source: source.state in ("compiled", "indexed", "duplicate"))
        return {"sources": sources[:_MAX_ITEMS], "total": len(sources), "usage": status.usage}

    def add_text(self, title: str, text: str) -> dict[str, Any]:
        """Add a Markdown text to the vault as a new source, and ingest it. No file is overwritten."""
        if not text.strip():
            raise WikidError("There is no text to add", "Give the source's text.")
        return {"added": self._wiki.add_text(title, text)}

    def add_conversation(self, title: str, messages: list[Message]) -> dict[str, Any]:
        """Add a conversation as a new source. The assistant's words are attributed to it, and confirm nothing."""
        if not any(message["content"].strip() for message in messages):
            raise WikidError("The conversation is empty", "Give its messages.")
        # In the shape of a chat export, which is read with its speakers.
        turns = [{"sender": message["role"], "text": message["content"]} for message in messages]
        export = {"name": title, "created_at": date.today().isoformat(), "chat_messages": turns}
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, f"{layout.file_stem(title)}.json")
            file.write_text(legible(json.dumps(export, ensure_ascii=False, indent=1)), encoding="utf-8")
            return {"added": self._wiki.add(file)[0]}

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
