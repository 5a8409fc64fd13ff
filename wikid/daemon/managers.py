"""systemd and launchd, behind one interface."""

import os
import plistlib
import re
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from importlib.resources import files
from pathlib import Path

from wikid.config import VaultConfig
from wikid.digests import digest
from wikid.errors import WikidError
from wikid.text.words import unaccented

_TEMPLATES = files("wikid.daemon") / "templates"


class Manager(ABC):
    file: Path  # the unit or the plist

    def __init__(self, config: VaultConfig) -> None:
        slug = "-".join(re.findall(r"[a-z0-9]+", unaccented(config.root.name).lower()))[:40].strip("-")
        self.name = "-".join(filter(None, ("wikid", slug, digest(config.root, length=8))))
        self.startup_log = config.state_dir / "startup.log"

    @abstractmethod
    def render(self, command: list[str], environment: dict[str, str]) -> bytes: ...

    @abstractmethod
    def start(self) -> None:
        """Now and at every login. A running service is restarted."""

    @abstractmethod
    def remove(self) -> None: ...

    @abstractmethod
    def state(self) -> str: ...

    def _run(self, *command: str, check: bool = True) -> str:
        try:
            done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60)
        except (OSError, subprocess.TimeoutExpired) as error:
            done = subprocess.CompletedProcess(command, 1, "", str(error))
        if check and done.returncode:
            raise WikidError(
                f"{self.file} is written, but `{' '.join(command)}` failed: {done.stderr.strip()}",
                "Run this again in a desktop login, not under sudo; or start `wikid run` in some other way.",
            )
        return done.stdout


class Systemd(Manager):
    def __init__(self, config: VaultConfig) -> None:
        super().__init__(config)
        home = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        self.file = home / "systemd" / "user" / f"{self.name}.service"

    def render(self, command: list[str], environment: dict[str, str]) -> bytes:
        # Only arguments have their $variables expanded.
        words = [command[0], *(word.replace("$", "$$") for word in command[1:])]
        lines = [f"ExecStart={' '.join(map(_quoted, words))}"]
        lines += [f"Environment={_quoted(f'{name}={value}')}" for name, value in environment.items()]
        template = (_TEMPLATES / "wikid.service").read_text(encoding="utf-8")
        unit = re.sub(r"(?m)^ExecStart=.*$", lambda _: "\n".join(lines), template[template.index("[Unit]") :])
        return unit.encode()

    def start(self) -> None:
        self._run("systemctl", "--user", "daemon-reload")
        self._run("systemctl", "--user", "enable", self.file.name)
        self._run("systemctl", "--user", "restart", self.file.name)

    def remove(self) -> None:
        self._run("systemctl", "--user", "disable", "--now", self.file.name, check=False)
        self.file.unlink()
        self._run("systemctl", "--user", "daemon-reload", check=False)

    def state(self) -> str:
        state = self._run("systemctl", "--user", "is-active", self.file.name, check=False).strip()
        if state in ("active", ""):
            return state or "systemd does not answer"
        return f"{state}; `journalctl --user -u {self.name}` says why"


class Launchd(Manager):
    def __init__(self, config: VaultConfig) -> None:
        super().__init__(config)
        self.file = Path.home() / "Library" / "LaunchAgents" / f"{self.name}.plist"
        self._domain = f"gui/{os.getuid()}"
        self._target = f"{self._domain}/{self.name}"

    def render(self, command: list[str], environment: dict[str, str]) -> bytes:
        agent = plistlib.loads((_TEMPLATES / "wikid.plist").read_bytes())
        agent |= {"Label": self.name, "ProgramArguments": command, "StandardErrorPath": str(self.startup_log)}
        agent["EnvironmentVariables"] |= environment
        return plistlib.dumps(agent)

    def start(self) -> None:
        self._unload()
        self.startup_log.unlink(missing_ok=True)
        self._run("launchctl", "enable", self._target)
        self._run("launchctl", "bootstrap", self._domain, str(self.file))

    def remove(self) -> None:
        self._unload()
        self.file.unlink()

    def state(self) -> str:
        found = re.search(r"\bstate = (.+)", self._run("launchctl", "print", self._target, check=False))
        return found[1] if found else "not loaded"

    def _unload(self) -> None:
        self._run("launchctl", "bootout", self._target, check=False)
        # It returns before the job has gone, and until then the job cannot be loaded again.
        for _ in range(50):
            if self.state() == "not loaded":
                return
            time.sleep(0.1)


def manager_for(config: VaultConfig) -> Manager:
    if sys.platform == "win32":
        raise WikidError("wikid has no service for Windows", "Have Task Scheduler start `wikid run` at login.")
    return Launchd(config) if sys.platform == "darwin" else Systemd(config)


def _quoted(word: str) -> str:
    escaped = re.sub(r'["\\]', r"\\\g<0>", word).replace("%", "%%")
    return '"' + re.sub(r"[\x00-\x1f\x7f]", lambda match: f"\\x{ord(match[0]):02x}", escaped) + '"'
