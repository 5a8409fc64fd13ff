"""The example's written pages: its sources go through the whole pipeline, with recorded replies for a model.

That happens in a folder apart, and only a finished wiki is moved into the vault. So the vault's settings, spend and
cache never know of the recording, and a recording that no longer fits leaves nothing behind.
"""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from wikid.actions.init import TEMPLATES, create_missing
from wikid.claims import RECORDED
from wikid.config import CONFIG_NAME, Settings, VaultConfig, settings_from
from wikid.digests import digest
from wikid.errors import VaultError
from wikid.llm.client import Model
from wikid.llm.providers import Table
from wikid.llm.recording import RecordedModel, Recording, RecordingError
from wikid.state.files import write_atomically
from wikid.vault import layout
from wikid.wiki import run_with

RECORDING = TEMPLATES / "example-replies.json"
ABOUT = "About this example.md"
# The recording was made with their defaults. Pages from it would overrule whoever has set one.
_SETTINGS_THAT_SHAPE_PAGES = (
    "model",
    "mode",
    "compile",
    "language",
    "background",
    "background_facts",
    "second_draft",
    "sources",
    "exclude",
    "types",
)
# One call at a time, and nothing that goes by the clock, so that each run asks the same questions.
_MODEL = {"context_tokens": 128_000, "concurrency": 1}
_QUIET = {"watch": {"settle_seconds": 0}, "lint": {"review_tokens": 0}, "briefing": {"enabled": False}}
# Nobody has approved this command, so nothing could be run or sent even by mistake.
_NO_MODEL: Table = {"name": RECORDED, "command": ["none"]}


def _texts(files: Iterable[Path]) -> list[tuple[str, str]]:
    return sorted((file.name, file.read_text("utf-8", "replace")) for file in files)


def sources_digest() -> str:
    return digest(_texts((TEMPLATES / "example").iterdir()))


def suits(config: VaultConfig) -> bool:
    """Whether the vault is what was recorded: default settings, no wiki yet, and only the example's sources."""
    defaults = Settings()
    if any(getattr(config.settings, name) != getattr(defaults, name) for name in _SETTINGS_THAT_SHAPE_PAGES):
        return False
    if any((config.root / layout.WIKI).iterdir()):
        return False
    ours = list((TEMPLATES / "example").iterdir())
    found = [file for folder in config.source_folders for file in (config.root / folder).glob("[!.]*")]
    return len(found) == len(ours) and _texts(found) == _texts(ours)  # counted first, so a full vault is not read


@contextmanager
def compiled(parent: Path, table: Table, model_for: Callable[[VaultConfig], Model]) -> Iterator[Path]:
    """The example's `wiki/`, in a hidden vault under `parent` that goes afterwards. `table` is its `[model]`."""
    with TemporaryDirectory(prefix=".wikid-example-", dir=parent) as folder:
        root = Path(folder).resolve()
        settings = settings_from(root / CONFIG_NAME, _QUIET | {"model": table | _MODEL})
        config = VaultConfig(root, root / CONFIG_NAME, settings, settings.sources)
        try:
            create_missing(config, example=True)
            status = run_with(config, model_for(config))
        finally:
            shutil.rmtree(config.state_dir, ignore_errors=True)
        if unfinished := [each for each in status.sources if each.state != "compiled"]:
            raise RecordingError(f"{unfinished[0].path} was not compiled: {status.paused or unfinished[0].detail}")
        yield root / layout.WIKI


@contextmanager
def replayed(parent: Path, recording: Recording) -> Iterator[Path]:
    """As `compiled`. Raises RecordingError unless the questions that are asked are exactly those of the recording."""
    if recording.sources != sources_digest():
        raise RecordingError("The example's sources have changed since they were recorded")
    unplayed = dict(recording.replies)
    with compiled(parent, _NO_MODEL, partial(RecordedModel, unplayed=unplayed)) as wiki:
        if unplayed:
            raise RecordingError(f"The recording has replies that were not asked for: {', '.join(unplayed)}")
        yield wiki


def write_pages(config: VaultConfig) -> None:
    """Into a vault that `suits`. After a RecordingError, the vault is as it was."""
    recording = msgspec.json.decode(RECORDING.read_bytes(), type=Recording)
    try:
        with replayed(config.root, recording) as wiki:
            (config.root / layout.WIKI).rmdir()  # which fails if anything has been put there meanwhile
            wiki.rename(config.root / layout.WIKI)
        if not (config.root / ABOUT).exists():
            write_atomically(config.root / ABOUT, (TEMPLATES / ABOUT).read_bytes())
    except OSError as error:
        raise VaultError(f"{error.filename} cannot be written: {error.strerror}", "Choose a new folder.") from error
