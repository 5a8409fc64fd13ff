"""Settings: `wikid.toml`, read and checked."""

import difflib
import json
import os
import re
import socket
import tomllib
from datetime import datetime
from functools import cache
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlsplit

import msgspec
from cronsim import CronSim, CronSimError
from msgspec import Meta, Struct, field

from wikid.digests import digest
from wikid.errors import ConfigError
from wikid.walk import within

CONFIG_NAME = "wikid.toml"
Task = Literal["extract", "relate", "compose", "ask", "review"]
_Seconds = Annotated[float, Meta(ge=0)]
_Count = Annotated[int, Meta(ge=0)]
_Positive = Annotated[int, Meta(ge=1)]
_CRON_NAMES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}
_NOT_FOR_COMMANDS = ("base_url", "api_key_env", "api_key_file", "reasoning_effort", "tasks", "vision")
_COMMAND_SECONDS = 1200  # for a whole reply
RESERVED_TYPES = ("source", "answer", "comparison", "map")
_RESERVED_FOLDERS = ("sources", "comparisons", "maps", "answers", "reports", "review")


class _Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Endpoint(_Table, frozen=True):
    base_url: str = "https://api.openai.com/v1"
    name: str = ""
    api_key_env: str = ""
    api_key_file: str = ""
    timeout_seconds: Annotated[float, Meta(gt=0)] = 300


class Tasks(_Table, frozen=True):
    extract: str = ""
    relate: str = ""
    compose: str = ""
    ask: str = ""
    review: str = ""


class ModelSettings(Endpoint, frozen=True):
    command: tuple[str, ...] = ()  # in place of the endpoint. Only llm/trust.py may turn it into a process
    context_tokens: Annotated[int, Meta(ge=2048)] = 65536
    reply_tokens: Annotated[int, Meta(ge=512)] = 20_000
    reasoning_tokens: _Count = 25_000  # what OpenAI advises leaving
    reasoning_effort: Literal["", "none", "minimal", "low", "medium", "high", "xhigh", "max"] = ""
    concurrency: _Positive = 2
    vision: bool = False
    input_price: Annotated[float, Meta(ge=0)] = 0
    output_price: Annotated[float, Meta(ge=0)] = 0
    tasks: Tasks = Tasks()

    @property
    def address(self) -> str:
        return json.dumps(self.command) if self.command else self.base_url

    def name_for(self, task: Task) -> str:
        return getattr(self.tasks, task) or self.name

    def cost(self, prompt_tokens: int, completion_tokens: int) -> float | None:
        if not (self.input_price or self.output_price):
            return None
        return (prompt_tokens * self.input_price + completion_tokens * self.output_price) / 1e6


class Transcription(Endpoint, frozen=True):
    language: str = ""


class Watch(_Table, frozen=True):
    settle_seconds: _Seconds = 1
    delete_grace_seconds: _Seconds = 60
    poll_seconds: _Seconds = 0
    rescan_seconds: Annotated[float, Meta(ge=1)] = 600


class Ask(_Table, frozen=True):
    notes: tuple[str, ...] = ()  # folders whose notes a model may be shown, besides wiki/


class Scheduled(_Table, frozen=True):
    schedule: str = "0 9 * * mon"

    def next_run(self, after: datetime) -> datetime:
        # APScheduler's own cron parser counts weekdays from Monday and ANDs the two day fields.
        return next(CronSim(_CRON_NAMES.get(self.schedule, self.schedule), after))


class Briefing(Scheduled, frozen=True):
    enabled: bool = True


class Lint(Scheduled, frozen=True):
    after_changes: _Count = 50
    stale_days: _Positive = 90
    disable: tuple[str, ...] = ()
    folders: dict[str, tuple[str, ...]] = field(default_factory=dict)
    keep_reports: _Count = 8
    review_tokens: _Count = 20_000


class Budget(_Table, frozen=True):
    daily_tokens: _Count = 2_000_000
    max_attempts: _Positive = 3


class Notify(_Table, frozen=True):
    enabled: bool = True
    level: Literal["all", "problems"] = "all"


class Git(_Table, frozen=True):
    commit: bool = False


class PageType(_Table, frozen=True):
    folder: str = ""
    description: str = ""


_BUILT_IN_TYPES = {
    "entity": PageType("entities", "a named person, organisation, place, product, work or event"),
    "concept": PageType("concepts", "an idea, method or technical term"),
}


class Settings(_Table, frozen=True):
    mode: Literal["auto", "review", "read-only"] = "auto"
    compile: Literal["eager", "lazy"] = "eager"
    language: str = "en"
    background: bool = True
    background_facts: bool = True
    sources: tuple[str, ...] = ("raw", "Clippings")
    exclude: tuple[str, ...] = ()
    fetch_links: bool = False
    fetch_private: tuple[str, ...] = ()
    writer: str = ""
    outbox: str = ""
    model: ModelSettings | None = None
    embeddings: Endpoint | None = None
    transcription: Transcription | None = None
    watch: Watch = Watch()
    ask: Ask = Ask()
    briefing: Briefing = Briefing()
    lint: Lint = field(default_factory=Lint)
    budget: Budget = Budget()
    notify: Notify = Notify()
    git: Git = Git()
    types: dict[str, PageType] = field(default_factory=dict)
    second_draft: bool = True

    @property
    def endpoints(self) -> dict[str, Endpoint]:
        """Those that are configured, by the name of their table."""
        tables = {"model": self.model, "embeddings": self.embeddings, "transcription": self.transcription}
        return {key: endpoint for key, endpoint in tables.items() if endpoint}

    @property
    def page_types(self) -> dict[str, PageType]:
        own = {name: PageType(kind.folder or name, kind.description) for name, kind in self.types.items()}
        return _BUILT_IN_TYPES | own

    @property
    def why_read_only(self) -> str:
        """Empty when this machine may write to the vault."""
        if self.mode == "read-only":
            return 'the settings say mode = "read-only"'
        host = socket.gethostname()
        if self.writer and self.writer.split(".")[0].casefold() != host.split(".")[0].casefold():
            return f'the settings say writer = "{self.writer}", and this machine is "{host}"'
        return ""


class VaultConfig(Struct, frozen=True):
    """One vault: where it is, where its state is, and its settings."""

    root: Path
    config_file: Path
    settings: Settings
    source_folders: tuple[str, ...]  # relative to the vault, or absolute outside it

    @classmethod
    def load(cls, root: Path, config_file: Path | None = None) -> "VaultConfig":
        root = root.expanduser().resolve()
        file = config_file.expanduser().resolve() if config_file else root / CONFIG_NAME
        if config_file and not file.exists():
            raise ConfigError(f"There is no settings file at {file}", "Check the path given to --config.")
        settings = _read(file)
        folders = tuple(dict.fromkeys(_source_folder(root, name) for name in settings.sources))
        if settings.outbox and (root / Path(settings.outbox).expanduser()).resolve().is_relative_to(root):
            raise ConfigError(f"{file}: `outbox` lies inside the vault", "Name a folder outside it.")
        return cls(root, file, settings, folders)

    @property
    def state_dir(self) -> Path:
        from platformdirs import user_state_path

        base = os.environ.get("WIKID_STATE_DIR")
        return (Path(base).expanduser().absolute() if base else user_state_path("wikid")) / digest(self.root)

    @property
    def outbox(self) -> Path | None:
        return self.root / Path(self.settings.outbox).expanduser() if self.settings.outbox else None

    def is_source(self, path: str) -> bool:
        return within(path, *self.source_folders)

    def name_of(self, file: Path) -> str:
        """How a file is known in JSON, ledgers and the state: relative to the vault, or absolute outside it."""
        return (file.relative_to(self.root) if file.is_relative_to(self.root) else file).as_posix()


def find_vault(start: Path) -> Path | None:
    return next(filter(_is_a_vault, (start, *start.parents)), None)


def _is_a_vault(folder: Path) -> bool:
    """While wikid waits to move in, or where a sync has left the settings behind, there is only its status note."""
    if (folder / CONFIG_NAME).is_file():
        return True
    notes = (folder / "wiki" / name for name in ("status.md", "status (wikid).md"))
    return any(note.is_file() and b"<!-- wikid:" in note.read_bytes() for note in notes)


def _source_folder(root: Path, name: str) -> str:
    folder = Path(os.path.normpath(root / Path(name.replace("\\", "/")).expanduser()))
    # Windows resolves `raw` to `Raw`, if that is its name, and the vault must read the same on every system.
    if folder.resolve().is_relative_to(root) and str(folder.resolve()).casefold() != str(folder).casefold():
        folder = folder.resolve()
    if any(own.is_relative_to(folder) or folder.is_relative_to(own) for own in (root / "wiki", root / "ask")):
        raise ConfigError(
            f'The source folder "{name}" overlaps wiki/ or ask/, so wikid would compile its own output',
            "In `sources`, name folders that hold only sources.",
        )
    return (folder.relative_to(root) if folder.is_relative_to(root) else folder).as_posix()


def _read(file: Path) -> Settings:
    try:
        content = file.read_bytes()
        # Notepad's encodings, without the 26 MiB of tables that chardet would leave in the idle daemon.
        table = tomllib.loads(content.decode(json.detect_encoding(content), "replace"))
    except (FileNotFoundError, NotADirectoryError):
        return Settings()
    except OSError as error:
        raise ConfigError(f"{file} cannot be read: {error.strerror}", "Check its permissions.") from error
    except tomllib.TOMLDecodeError as error:
        remedy = "Correct that line. Text goes in \"straight quotes\", and a Windows path in 'single' ones."
        if twice := re.match(r"Cannot declare \('(\w+)',\) twice", str(error)):  # pasted from the manual
            remedy = f"The file has a [{twice[1]}] heading already. Move these settings under that one."
        raise ConfigError(f"{file} is not valid TOML: {error}", remedy) from error
    return settings_from(file, table)


def settings_from(file: Path, table: dict[str, Any]) -> Settings:
    """`file` is only named in errors."""
    _check_keys(file, table)
    try:
        settings = msgspec.convert(table, Settings)
    except msgspec.ValidationError as error:
        raise _ill_typed(file, str(error)) from error
    if settings.model and "command" in table["model"]:
        settings = msgspec.structs.replace(settings, model=_as_command(file, settings.model, set(table["model"])))
    _check_values(file, settings)
    return settings


def _as_command(file: Path, model: ModelSettings, given: set[str]) -> ModelSettings:
    """Checked, and with the defaults that suit a command."""
    program = model.command[0] if model.command else ""
    is_path = bool(re.search(r"[/\\]", program))
    # A path for another system is no error here: the settings sync.
    if not program or "\0" in "".join(model.command) or (is_path and not re.match(r"~?[/\\]|[A-Za-z]:", program)):
        remedy = 'Write it like ["program", "argument"], with a name on the PATH or a full path.'
        raise ConfigError(f"{file}: `model.command` does not name a program", remedy)
    for key in _NOT_FOR_COMMANDS:
        if key in given and getattr(model, key):
            remedy = "Remove one of them. A command takes text only, and its own arguments choose its model."
            raise ConfigError(f"{file}: `model.{key}` does not apply to `model.command`", remedy)
    seconds = model.timeout_seconds if "timeout_seconds" in given else _COMMAND_SECONDS
    return msgspec.structs.replace(model, name=model.name or PureWindowsPath(program).stem, timeout_seconds=seconds)


@cache
def _tables(kind: type[Struct], prefix: str = "") -> dict[str, Any]:
    """Every dotted key, with its type."""
    found: dict[str, Any] = {}
    for entry in msgspec.structs.fields(kind):
        found[prefix + entry.name] = entry.type
        for option in (entry.type, *get_args(entry.type)):
            if isinstance(option, type) and issubclass(option, _Table):
                found |= _tables(option, f"{prefix}{entry.name}{'.*' if entry.name == 'types' else ''}.")
    return found


def known_keys() -> list[str]:
    return list(_tables(Settings))


def _check_keys(file: Path, table: dict[str, Any], prefix: str = "") -> None:
    known = known_keys()
    for name, value in table.items():
        key = prefix + ("*" if prefix == "types." else name)
        if key not in known and key != "types.*":
            misplaced = [other for other in known if other.rsplit(".", 1)[-1] == name]
            nearest = (misplaced or difflib.get_close_matches(key, known, 1, 0))[0]
            hint = " Keys with no table go above the first [table]." if prefix and "." not in nearest else ""
            raise ConfigError(f"{file}: `{key}` is not a setting", f"The nearest known one is `{nearest}`.{hint}")
        if isinstance(value, dict) and key != "lint.folders":
            _check_keys(file, value, key + ".")
        elif "\ufffd" in str(value):
            raise ConfigError(f"{file}: `{key}` has letters that are not UTF-8", "Save the file as UTF-8.")


def _ill_typed(file: Path, message: str) -> ConfigError:
    problem, _, place = message.partition(" - at `$.")
    key = place.rstrip("`")
    choices = [choice for choice in get_args(_tables(Settings).get(key)) if choice and isinstance(choice, str)]
    remedy = f"Choose one of: {', '.join(choices)}." if choices else "Numbers and true/false go without quotes."
    if "`array`, got" in problem:
        remedy = 'A list is written ["one", "two"].'
    return ConfigError(f"{file}: `{key}` has a wrong value: {problem[0].lower()}{problem[1:]}", remedy)


def _check_values(file: Path, settings: Settings) -> None:
    def refuse(key: str, problem: str, remedy: str) -> ConfigError:
        return ConfigError(f"{file}: `{key}` {problem}", remedy)

    for key, table in (("lint", settings.lint), ("briefing", settings.briefing)):
        try:
            table.next_run(datetime.now())
        except (CronSimError, StopIteration) as error:
            example = 'Give minute, hour, day, month and weekday, such as "0 9 * * mon".'
            raise refuse(f"{key}.schedule", f"is not a cron schedule ({error})", example) from error
    if not settings.sources:
        raise refuse("sources", "is empty", 'Name at least one folder, such as ["raw"].')
    for key, endpoint in settings.endpoints.items():
        if not endpoint.name:
            raise refuse(f"{key}.name", "is missing", f"Name the model, or remove the [{key}] table.")
        if not re.match(r"https?://[^/\s]", endpoint.base_url) or urlsplit(endpoint.base_url).password:
            raise refuse(f"{key}.base_url", "is not a plain web address", 'Write it like "http://127.0.0.1:11434/v1".')
        if not re.fullmatch(r"\w*", endpoint.api_key_env):
            raise refuse(f"{key}.api_key_env", "is not a variable's name", "Never put the key itself in the vault.")
    for name, kind in settings.page_types.items():
        parts = PurePosixPath(kind.folder).parts
        if not re.fullmatch(r"\w[\w -]*(/\w[\w -]*)*", kind.folder) or parts[0].casefold() in _RESERVED_FOLDERS:
            raise refuse(f"types.{name}.folder", "cannot hold pages", 'Name a new folder under wiki/, like "people".')
        if name in RESERVED_TYPES:
            raise refuse(f"types.{name}", "is a type that wikid keeps for itself", "Choose another name.")
