"""The one writer. An operation lands whole or not at all.

Its files are staged beside their targets, and a journal in the state folder lists them. Marking the journal
`committed` is the point of no return: before it, recovery removes the staged files; after it, recovery renames them.
"""

import errno
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock
from msgspec import Struct

from wikid.config import VaultConfig
from wikid.digests import digest
from wikid.errors import EditConflictError, VaultError
from wikid.state.files import stage, staging_path, sync_folder, write_atomically
from wikid.state.history import Change, Histories, History
from wikid.text.words import fold
from wikid.vault import git, layout
from wikid.vault.catalog import Catalog, Signature, to_bytes, to_text
from wikid.walk import within


class _Journal(Struct):
    committed: bool
    files: list[tuple[str, str | None, bool]]  # path, digest before, whether it is deleted
    history: History | None = None


def _digest(content: bytes | None) -> str | None:
    return None if content is None else digest(to_text(content))


def _on_disk(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return None


def may_write(config: VaultConfig, path: str) -> bool:
    """Never to a source, or through a symbolic link."""
    real = config.name_of((config.root / path).resolve())
    is_elsewhere = fold(real) != fold(path) or Path(real).is_absolute()
    return not (is_elsewhere or config.is_source(real) or config.is_source(path))


class Operation:
    """Writes are seen at once through the catalog, and reach the disk together at the end."""

    def __init__(self, catalog: Catalog, kind: str, title: str) -> None:
        self.kind = kind
        self.title = title
        self.undoable = True
        self.keeps_losses = True  # what pages lose with a source is kept for its return
        self.remarks: list[str] = []  # Markdown lines for its log entry
        self.aside: set[str] = set()  # paths that undo leaves to whoever wrote them
        self._catalog = catalog
        self._before: dict[str, str | None] = {}

    def read(self, path: str) -> str | None:
        """The text that a write must be based on. If a person saves over it, the operation does not land."""
        if path not in self._before:
            text = self._catalog.read(path)
            if path.endswith(".md") and self._catalog.digest(path) != (text if text is None else digest(text)):
                raise _conflict(path)
            self._before[path] = text
        return self._catalog.overlay.get(path, self._before[path])

    def write(self, path: str, text: str | None, *, outside_wiki: bool = False) -> None:
        """None deletes. `outside_wiki` is for the few writes that a person asked for there."""
        self._guard(path, outside_wiki)
        if self.read(path) == text:
            return
        self._catalog.overlay[path] = text
        if text is None:
            self._catalog.remove(path)
        else:
            self._catalog.put(path, text if path.endswith(".md") else None)

    def write_aside(self, path: str, text: str) -> None:
        """For the owner's index and log, which may lie anywhere, and which follow the pages."""
        self.aside.add(path)
        self.write(path, text, outside_wiki=True)

    def _guard(self, path: str, outside_wiki: bool) -> None:
        allowed = outside_wiki or within(path, layout.WIKI, layout.OUTPUTS)
        if not (allowed and may_write(self._catalog.config, path)):
            raise VaultError(
                f"wikid will not write to {path}: it is a source, a symbolic link, or outside wiki/",
                "Make wiki/ and the notes in it ordinary files inside the vault.",
            )

    def changes(self) -> list[Change]:
        return [
            Change(path, None if before is None else to_bytes(before), None if text is None else to_bytes(text))
            for path, text in sorted(self._catalog.overlay.items())
            if (before := self._before[path]) != text
        ]


def _conflict(path: str) -> EditConflictError:
    return EditConflictError(f"{path} was saved while wikid was updating it", "Nothing was changed. Try again.")


class Writer:
    def __init__(self, catalog: Catalog, check_may_write: Callable[[], None]) -> None:
        self._catalog = catalog
        self._check_may_write = check_may_write
        self._db = catalog.db
        self._config = catalog.config
        self.history = Histories(catalog.db)
        state = self._config.state_dir
        self._journal = state / "journal"
        self._lock = FileLock(state / "writer.lock")
        self._turnstile = FileLock(state / "turnstile.lock")
        self._written: dict[str, Signature | None] = {}
        self.begin_batch()

    def take_written(self, only: str = "") -> dict[str, Signature | None]:
        """The files that operations have written, or deleted (None), since they were last asked for."""
        return {path: self._written.pop(path) for path in list(self._written) if only in ("", path)}

    def begin_batch(self) -> None:
        """The operations from here on, such as those of one pass, can be undone together."""
        self._batch = uuid.uuid4().hex

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Hold the vault against other wikid processes. Nests."""
        if self._lock.is_locked:
            yield
            return
        self._check_may_write()
        # Without the turnstile, a daemon with a backlog would retake the lock before a waiting command polled it.
        with self._turnstile:
            self._lock.acquire()
        try:
            self._recover()
            yield
        finally:
            self._lock.release()

    @contextmanager
    def operation(self, kind: str, title: str = "", *, rehearse: bool = False) -> Iterator[Operation]:
        """A rehearsal shows what an operation would do, and leaves no trace."""
        operation = Operation(self._catalog, kind, title)
        changes: list[Change] = []
        is_kept = False
        with self.turn():
            try:
                with self._db.transaction(keep=not rehearse):
                    yield operation
                    if not rehearse and (changes := operation.changes()):
                        self._check_may_write()  # a turn may last as long as a call to the model
                        self._land(operation, changes)
                is_kept = not rehearse
            except OSError as error:
                raise _cannot_write(error) from error
            finally:
                self._catalog.overlay.clear()
                if not is_kept:
                    self._catalog.forget_paths()
            if changes:
                self._journal.unlink()
                if self._config.settings.git.commit:
                    git.commit(self._config.root, [change.path for change in changes], f"{kind} {operation.title}")

    def _land(self, operation: Operation, changes: list[Change]) -> None:
        root = self._config.root
        files = [(change.path, _digest(change.before), change.after is None) for change in changes]
        journal = _Journal(False, files)
        try:
            root.stat()  # staging makes folders, and must not make a vault that has just gone
            write_atomically(self._journal, msgspec.msgpack.encode(journal))
            for change in changes:
                self._written[change.path] = None
                if change.after is not None:
                    stat = stage(root / change.path, change.after).stat()
                    self._written[change.path] = signature = (stat.st_size, stat.st_mtime_ns)
                    self._catalog.stamp(change.path, signature)
            self._sync_folders(journal)
            for change in changes:
                if _on_disk(root / change.path) != change.before:
                    raise _conflict(change.path)
            kept = [
                change for change in changes if _matters_to_undo(change.path) and change.path not in operation.aside
            ]
            history = History(uuid.uuid4().hex, operation.kind, operation.title, self._batch, kept)
            journal = _Journal(True, files, history if operation.undoable and kept else None)
            stage(self._journal, msgspec.msgpack.encode(journal)).replace(self._journal)
        except (OSError, EditConflictError):
            self._discard(journal)
            raise
        sync_folder(self._journal.parent)
        self._finish(journal)

    def _discard(self, journal: _Journal) -> None:
        for path, _, _ in journal.files:
            with suppress(OSError):
                staging_path(self._config.root / path).unlink()
        self._journal.unlink(missing_ok=True)

    def _finish(self, journal: _Journal) -> None:
        for path, before, deleted in journal.files:
            target = self._config.root / path
            staged = staging_path(target)
            if not deleted and not staged.exists():
                continue
            if _digest(_on_disk(target)) != before:
                # A person saved it since the operation was checked. Theirs stays, and is rendered around later.
                staged.unlink(missing_ok=True)
            elif deleted:
                target.unlink()
            else:
                staged.replace(target)
        self._sync_folders(journal)
        if journal.history:
            self.history.add(journal.history)

    def _sync_folders(self, journal: _Journal) -> None:
        for folder in sorted({(self._config.root / path).parent for path, _, _ in journal.files}):
            with suppress(FileNotFoundError):
                sync_folder(folder)

    def _recover(self) -> None:
        content = _on_disk(self._journal)
        if content is None:
            return
        journal = msgspec.msgpack.decode(content, type=_Journal)
        if not journal.committed:
            self._discard(journal)
            return
        with self._db.transaction():
            self._catalog.refresh()  # raises, and so keeps the journal, if the vault is away
            self._finish(journal)
            # These must not be mistaken for pages that a person deleted.
            self._db.put("own deletions", [path for path, _, deleted in journal.files if deleted])
        self._journal.unlink()


def _matters_to_undo(path: str) -> bool:
    return not layout.is_housekeeping(path) or layout.is_synthesis(path) or path.startswith("wiki/decisions")


def _cannot_write(error: OSError) -> VaultError:
    full = error.errno in (errno.ENOSPC, errno.EDQUOT)
    remedy = "Free some space" if full else "Check that it can be read and written"
    place = f" ({error.filename})" if error.filename else ""
    return VaultError(f"The vault could not be updated: {error.strerror}{place}", f"{remedy}; wikid then carries on.")
