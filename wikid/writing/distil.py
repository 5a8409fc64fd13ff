"""Have the model distil the schema, once for each version of it."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from wikid.config import VaultConfig
from wikid.errors import ReplyError, TooLongError
from wikid.llm.client import Model
from wikid.llm.prompts import schema as prompts
from wikid.pages.context import PageContext
from wikid.pages.editor import Editor
from wikid.schema import files
from wikid.text.words import count_tokens, shorten
from wikid.vault import layout
from wikid.vault.catalog import Catalog
from wikid.writing.distilled import DistilledNote, Part, SchemaLine
from wikid.writing.schema import Schema

_WANTED, _FAILED = "schema wanted", "schema failed"
_ROUNDS = 3  # of notes that name notes
_MAX_FOLDERS = 20
_PART_TOKENS = 12_000
INSTRUCTION_TOKENS = 1400
_log = logging.getLogger(__name__)


@dataclass
class Distiller:
    editor: Editor

    def ask_for(self) -> None:
        """Otherwise it waits until a page needs it, since an editor saves a new version every few seconds."""
        self.editor.store.db.put(_WANTED, True)
        self.editor.store.db.put(_FAILED, {})

    @property
    def is_asked_for(self) -> bool:
        return self.editor.store.db.get(_WANTED, bool, False)

    def run_if_due(self, model: Model) -> bool:
        """Says whether it was. Raises OutageError if the model cannot be reached."""
        db, schema = self.editor.store.db, Schema.read(self.editor)
        is_due = schema.needs_distilling(model.context_tokens) and not failure(self.editor, schema)
        if is_due:
            try:
                self._distil(model, schema)
                if Schema.read(self.editor) == schema:  # or the pass would never end
                    raise ReplyError("The distilled note cannot be read back", "Close any code block left open in it.")
            except ReplyError as error:
                _log.warning("The schema could not be distilled: %s", error)
                db.put(_FAILED, {schema.recipe: str(error)})
        if self.is_asked_for:
            db.put(_WANTED, False)
        return is_due

    def _distil(self, model: Model, schema: Schema) -> None:
        editor = self.editor
        _log.info("Distilling %s", schema.path)
        notes = _gather(editor.catalog, model, schema.path)
        distilled: list[Part] = []
        known = list(_known(editor, schema))
        for lines in _parts(DistilledNote(editor, notes).lines, room_in(model.context_tokens)):
            distilled += _ask(model, lines, known, distilled)
        with editor.change("schema") as op:
            DistilledNote(editor, notes).write(op, distilled)  # read again, since a person may have corrected it


def failure(context: PageContext, schema: Schema) -> str:
    """Why this model could not distil this version."""
    return context.store.db.get(_FAILED, dict[str, str], {}).get(schema.recipe, "")


def context_tokens(config: VaultConfig) -> int:
    """The model's, which may have proved smaller than the settings say."""
    with closing(Model(config)) as model:
        return model.context_tokens


def room_in(window: int) -> int:
    """For lines in one prompt. The reply may be nearly as long."""
    return min(_PART_TOKENS, max(200, (window - INSTRUCTION_TOKENS) // 2))


def _known(editor: Editor, schema: Schema) -> Iterator[str]:
    """A schema may take a folder for granted, and a person's corrections hang on the names of types."""
    counts = Counter(path.rpartition("/")[0] for path in editor.catalog.paths(layout.WIKI) if layout.is_page(path))
    if folders := sorted(name for name, _ in counts.most_common(_MAX_FOLDERS) if name != layout.WIKI):
        yield f"The wiki has these folders already: {', '.join(folders)}"
    if schema.is_distilled:
        yield f"Keep these names for the types that the rules still have: {', '.join(schema.rules.type_names)}"


def _gather(catalog: Catalog, model: Model, main: str) -> dict[str, list[str]]:
    """The lines of each note of the schema. One that is named and missing has none."""
    notes: dict[str, list[str]] = {}
    latest = [main]
    for round_ in range(_ROUNDS + 1):
        for path in latest:
            notes[path] = files.lines_of(catalog.config.root, path) if path == main or path in catalog else []
            if sum(len(line.encode()) for lines in notes.values() for line in lines) > files.MAX_BYTES:
                raise ReplyError(f"It is longer than {files.MAX_BYTES // 1000} KB, with {path}", "Shorten it.")
        named = {name: line for path in latest for name, line in _named(catalog, path, notes[path])}
        named = {name: line for name, line in named.items() if name not in notes and round_ < _ROUNDS}
        chosen = (path for name in _choose(model, named) for path in _notes_at(catalog, name))
        latest = [path for path in dict.fromkeys(chosen) if path not in notes]
    return notes


def _named(catalog: Catalog, path: str, lines: Sequence[str]) -> Iterator[tuple[str, str]]:
    """(note or folder, a line that names it). A source is never part of the schema, and neither is what wikid wrote."""
    for line in reversed(lines):
        for name in files.names_in(line):
            if name.endswith("/"):
                found = name.removeprefix("./")
                is_there = bool(found.strip("/")) and bool(_notes_at(catalog, found))
            else:
                found = catalog.resolver.resolve(name, path) or name
                is_there = _may_be_read(catalog, found) if found in catalog else not re.search(r"^/|\.\.|\\", found)
            if is_there:
                yield found if found.endswith(("/", ".md")) else f"{found}.md", line


def _may_be_read(catalog: Catalog, path: str) -> bool:
    note = catalog.note(path)
    # An index or a log changes with every source, and each change would be a new version.
    is_a_list = layout.is_housekeeping(f"{layout.WIKI}/{path.rpartition('/')[2]}") and not layout.instructs_agents(path)
    return note is not None and not (note.generated or is_a_list or catalog.config.is_source(path))


def _notes_at(catalog: Catalog, name: str) -> list[str]:
    if not name.endswith("/"):
        return [name]
    inside = (path for path in catalog.paths(name.rstrip("/")) if "/" not in path.removeprefix(name))
    return [path for path in inside if _may_be_read(catalog, path)]


def _choose(model: Model, named: dict[str, str]) -> Iterator[str]:
    """The model sees only the names, so that no private note is sent for being mentioned."""
    lines = [SchemaLine(name, f"{name} ← {shorten(named[name], 240)}") for name in sorted(named)]
    for part in _parts(lines, room_in(model.context_tokens)):
        prompt = "\n".join(f"[{number}] {line.text}" for number, line in enumerate(part, 1))
        reply = model.ask("compose", prompts.CHOOSE, prompt, prompts.Chosen, purpose="choose")
        yield from (line.path for number, line in enumerate(part, 1) if number in reply.names)


def _parts(lines: Sequence[SchemaLine], room: int) -> Iterator[Sequence[SchemaLine]]:
    """Cut at a heading where there is one, so that a template stays whole."""
    start, size = 0, 0
    for at, line in enumerate(lines):
        size += count_tokens(line.text) + 3
        if size > room and at > start:
            cut = next((n for n in range(at, start, -1) if lines[n].is_heading), at)
            yield lines[start:cut]
            start, size = cut, sum(count_tokens(each.text) + 3 for each in lines[cut : at + 1])
    if lines:
        yield lines[start:]


def _ask(model: Model, lines: Sequence[SchemaLine], known: list[str], earlier: list[Part]) -> list[Part]:
    types = dict.fromkeys(kind.name for part in earlier for kind in part.reply.types)
    shown = [f"This is a later part. Earlier ones had the types: {', '.join(types)}."] if types else []
    shown += [*known, *([prompts.SETTLED] if any(line.is_settled for line in lines) else [])]
    for at, line in enumerate(lines):
        shown += [f"# The note {line.path}"] if at == 0 or line.path != lines[at - 1].path else []
        shown.append(f"[{at + 1}] {'(settled) ' * line.is_settled}{line.text}")
    try:
        reply = model.ask("compose", prompts.DISTIL, "\n".join(shown), prompts.Distilled, purpose="distil")
    except TooLongError:
        if len(lines) < 2:
            raise
        first = _ask(model, lines[: len(lines) // 2], known, earlier)
        return first + _ask(model, lines[len(lines) // 2 :], known, earlier + first)
    return [Part(lines, reply)]
