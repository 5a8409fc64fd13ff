"""Try each thing that the daemon depends on, and say how to mend what fails."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import get_args

from msgspec import Struct

from wikid.config import Task, VaultConfig
from wikid.daemon import media_checks
from wikid.daemon.access import PRIVACY_REMEDY, check_folder, is_running
from wikid.daemon.environment import key_variables, read_secrets, secrets_file
from wikid.daemon.logbook import log_file
from wikid.daemon.managers import manager_for
from wikid.daemon.notify import MACOS_REMEDY, ways
from wikid.daemon.watcher import watched_folders
from wikid.errors import WikidError
from wikid.llm.embeddings import Embedder
from wikid.llm.keys import key_file
from wikid.llm.trial import try_model
from wikid.pages.editor import Editor
from wikid.pages.housekeeping import own_path
from wikid.pages.standby import Standby
from wikid.passes import moving_in
from wikid.passes.estimate import estimate_distilling
from wikid.passes.queue import make_plan
from wikid.sources.cache import SourceCache
from wikid.state.database import Database
from wikid.state.schema import STATE
from wikid.text.labels import Labels
from wikid.vault import layout, links
from wikid.vault.catalog import Catalog
from wikid.writing.outlook import outlook

_WATCH_LIMIT = Path("/proc/sys/fs/inotify/max_user_watches")
_PRIVATE_ON_MACOS = ("Documents", "Desktop", "Downloads", "Library/Mobile Documents", "Library/CloudStorage")
_MIN_FREE_BYTES = 100 * 2**20


class Check(Struct, frozen=True):
    name: str
    ok: bool
    detail: str  # for a failure, the cause and the remedy


def examine(config: VaultConfig) -> list[Check]:
    """Makes one small call to each configured model, and shows one notification. Writes nothing in the vault."""
    checks: dict[str, Callable[[VaultConfig], str]] = {"settings": _settings, "vault": _vault, "state": _state}
    checks |= {"writer": _writer, "watching": _watching, "model": _no_model}
    if model := config.settings.model:
        del checks["model"]
        tasks = {model.name_for(task): task for task in get_args(Task)}
        for name, task in tasks.items():
            checks["model" if len(tasks) == 1 else f"model {name}"] = partial(try_model, task=task)
    if config.settings.embeddings:
        checks["embeddings"] = _embeddings
    if model and model.vision:
        checks["vision"] = media_checks.vision
    if config.settings.transcription:
        checks["transcription"] = media_checks.transcription
    checks["schema"] = _schema
    checks |= {"notifications": _notifications, "daemon": _daemon}
    found = [_try(name, check, config) for name, check in (checks | {"moving in": _moving_in}).items()]
    return [check for check in found if check.detail]


def _try(name: str, check: Callable[[VaultConfig], str], config: VaultConfig) -> Check:
    try:
        return Check(name, True, check(config))
    except WikidError as error:
        return Check(name, False, error.in_full)
    except OSError as error:
        return Check(name, False, f"{error}. Check its permissions and its drive.")


def _settings(config: VaultConfig) -> str:
    for endpoint in config.settings.endpoints.values():
        if endpoint.api_key_file and key_file(config, endpoint).resolve().is_relative_to(config.root):
            raise WikidError("`api_key_file` is inside the vault, where it may be synced or shared", "Move it out.")
    if config.settings.git.commit and not shutil.which("git"):
        raise WikidError("`commit` under [git] is on, but git is not installed", "Install git, or turn it off.")
    found = f"{config.config_file} is valid." if config.config_file.exists() else "No settings file, so defaults apply."
    why = config.settings.why_read_only
    return f"{found} The vault is read-only: {why}." if why else found


def _writer(config: VaultConfig) -> str:
    if config.settings.why_read_only or not config.root.is_dir():
        return "This machine does not write the vault."
    with closing(Database(config.state_dir / "state.db", STATE)) as db:
        return str(Standby(Catalog(config, db)).reason or "This machine writes the vault.")


def _vault(config: VaultConfig) -> str:
    check_folder(config.root)
    for name in config.source_folders:
        # One inside the vault need not exist yet: the Web Clipper makes its own with the first clip.
        if Path(name).is_absolute() or os.path.lexists(config.root / name):
            check_folder(config.root / name)
    if not config.settings.why_read_only:
        wiki = config.root / "wiki"
        _check_writable(wiki if wiki.exists() else config.root)
    found = f"{config.root} and its source folders can be read."
    if sys.platform == "darwin" and any(config.root.is_relative_to(Path.home() / name) for name in _PRIVATE_ON_MACOS):
        return f"{found} A service may not be allowed to. {PRIVACY_REMEDY}"
    return found


def _state(config: VaultConfig) -> str:
    if config.state_dir.resolve().is_relative_to(config.root):
        raise WikidError("The state folder is inside the vault, where syncing corrupts it", "Change WIKID_STATE_DIR.")
    _check_writable(next(folder for folder in (config.state_dir, *config.state_dir.parents) if folder.exists()))
    return f"Caches, spend and the log are in {config.state_dir}."


def _check_writable(folder: Path) -> None:
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise WikidError(f"{folder} cannot be written", "Check that it is a folder, and its permissions.")
    if (free := shutil.disk_usage(folder).free) < _MIN_FREE_BYTES:
        raise WikidError(f"The disk of {folder} has only {free // 2**20} MiB free", "Free some space.")


def _watching(config: VaultConfig) -> str:
    if seconds := config.settings.watch.poll_seconds:
        return f"Polling every {seconds:g} seconds."
    if not _WATCH_LIMIT.exists():
        return "The system reports changes."
    needed = sum(1 for folder in watched_folders(config) for _ in os.walk(folder))
    limit = int(_WATCH_LIMIT.read_bytes())
    # Obsidian watches the same folders, out of the same allowance.
    if needed * 2 > limit:
        raise WikidError(
            f"{needed:,} folders must be watched, and all your programs together may watch {limit:,}",
            f"Run `sudo sysctl fs.inotify.max_user_watches={needed * 8}`, or set `poll_seconds` under [watch].",
        )
    return f"{needed:,} of {limit:,} inotify watches are needed."


def _no_model(config: VaultConfig) -> str:
    return "None is configured, so the extractive compiler is used and no text leaves this machine."


@contextmanager
def _notes(config: VaultConfig) -> Iterator[Editor]:
    with closing(Database(config.state_dir / "state.db", STATE)) as db:
        editor = Editor(config, db)
        editor.refresh()
        yield editor


def _schema(config: VaultConfig) -> str:
    if not config.root.is_dir():
        return ""
    with _notes(config) as editor:
        lines, guess = list(outlook(editor, Labels("en"))), estimate_distilling(editor)
    cost = [f"That takes about {guess.calls} calls and {guess.tokens:,} tokens."] if guess.calls else []
    return " ".join([*map(links.labels_only, lines), *cost]) or "Nothing in it needs distilling."


def _embeddings(config: VaultConfig) -> str:
    with closing(Embedder(config)) as embedder:
        return f"Vectors have {len(embedder.embed(['lantern'])[0]):,} dimensions."


def _moving_in(config: VaultConfig) -> str:
    """Nothing, unless wiki/ has pages that wikid did not make and may not yet add to."""
    if not (config.root / layout.WIKI).is_dir():
        return ""
    with _notes(config) as editor:
        if not editor.store.foreign_pages():
            return ""
        standing, changes = moving_in.preview(
            editor, make_plan(editor, SourceCache(config, editor.store.db)), Labels("en")
        )
        ticking = f"If you tick “Move in” in {own_path(editor.catalog, 'status')}, which the first run makes:"
    lines = [*(f"- {line}" for line in standing), ticking, *(f"- {line}" for line in changes)]
    return "\n      ".join(["Nothing of yours has been changed.", *lines]) if standing else ""


def _notifications(config: VaultConfig) -> str:
    if not config.settings.notify.enabled:
        return "Turned off."
    try:
        ways()[0]("wikid", "Notifications work.")
    except Exception as error:  # plyer's back ends raise anything
        said = str(error)
        if isinstance(error, subprocess.CalledProcessError):
            said = error.stderr.decode(errors="replace")
        elif isinstance(error, FileNotFoundError):
            said = f"{error.filename} is not installed"
        needs = "notify-send (libnotify) and a desktop session" if sys.platform == "linux" else "permission"
        remedy = f"They need {needs}. To do without, set `enabled = false` under [notify]."
        raise WikidError(f"No notification could be shown: {said.strip()}", remedy) from error
    sent = "A test notification was sent."
    return f"{sent} Did you see none? {MACOS_REMEDY}" if sys.platform == "darwin" else sent


def _daemon(config: VaultConfig) -> str:
    installed = sys.platform != "win32" and manager_for(config).file.exists()
    if installed and (missing := set(key_variables(config)) - set(read_secrets(secrets_file(config)))):
        raise WikidError(f"The service has no {min(missing)}", "Set it, and run `wikid service install` again.")
    if is_running(config):
        return f"Running{' as a service' if installed else ''}. Its log is {log_file(config)}."
    if installed:
        raise WikidError("The service is installed, but not running", "See `wikid service status`.")
    return "Not running. Start it with `wikid run`, or for every login with `wikid service install`."
