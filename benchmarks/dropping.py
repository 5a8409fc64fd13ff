"""What the real daemon and its worker spend on a dropped clip, until they are idle again. Linux only."""

import os
import shutil
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from wikid import Wiki
from wikid.config import VaultConfig

# Lint is measured apart, since it falls to whichever clip happens to make it due.
SETTINGS = "[lint]\nafter_changes = 0\nreview_tokens = 0\n[notify]\nenabled = false\n"
_IDLE_SECONDS = 1.6  # longer than a file takes to settle
_TICK_CPU = 0.003  # what the daemon's timer costs in that time


class Cost(NamedTuple):
    cpu: float
    rewritten: int  # bytes, of every file in wiki/ that is new or has changed


class Vault:
    def __init__(self, root: Path, model_settings: str = "") -> None:
        self.root = root
        (root / "raw").mkdir(parents=True, exist_ok=True)
        (root / "wikid.toml").write_text(model_settings + SETTINGS, encoding="utf-8")
        self._state = VaultConfig.load(root).state_dir
        self._saved = root.with_name(f"{root.name} as built")
        if not (root / "wiki").exists():
            self.compile([])  # beside many sources, a first run would only index them

    def compile(self, clips: Iterable[tuple[str, str]]) -> float:
        """As one batch. Returns the seconds of CPU."""
        for name, text in clips:
            (self.root / "raw" / name).write_text(text, encoding="utf-8")
        started = time.process_time()
        with Wiki(self.root) as wiki:
            wiki.run()
        return time.process_time() - started

    def size(self, folder: str) -> int:
        return sum(size for size, _ in self.files(folder).values())

    def files(self, folder: str = "wiki") -> dict[Path, tuple[int, int]]:
        stats = ((file, file.stat()) for file in (self.root / folder).rglob("*.md"))
        return {file: (stat.st_size, stat.st_mtime_ns) for file, stat in stats}

    def rewritten_since(self, before: dict[Path, tuple[int, int]]) -> int:
        return sum(size for _, (size, _) in self.files().items() - before.items())

    @property
    def is_saved(self) -> bool:
        return (self._saved / "sources").exists()

    def save(self) -> None:
        shutil.copytree(self.root / "wiki", self._saved / "wiki")
        shutil.copytree(self._state, self._saved / "state")
        (self._saved / "sources").write_text("\n".join(file.name for file in self.files("raw")), encoding="utf-8")

    def restore(self) -> None:
        """The sources are left in place: a copy of one would be read again."""
        for name, folder in (("wiki", self.root / "wiki"), ("state", self._state)):
            shutil.rmtree(folder)
            shutil.copytree(self._saved / name, folder)
        kept = set((self._saved / "sources").read_text(encoding="utf-8").split("\n"))
        for file in self.files("raw"):
            if file.name not in kept:
                file.unlink()


class Daemon:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._warm_ups = 0

    def __enter__(self) -> Self:
        command = [sys.executable, "-m", "wikid", "run", "--vault", str(self._vault.root)]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self._wait_until_idle()
        return self

    def __exit__(self, *_: object) -> None:
        self._process.terminate()
        self._process.wait()

    def restart_worker(self, *, is_warm: bool) -> None:
        """As after ten idle seconds. A worker that `is_warm` has then compiled a note of two sentences."""
        for worker in self._workers():
            os.kill(worker, signal.SIGKILL)
        while self._workers():
            time.sleep(0.01)
        if is_warm:
            self._warm_ups += 1
            note = f"Our “shed” has {self._warm_ups} rakes, says Odile Quarn. The path to it floods in spring.\n"
            self.drop(f"Shed {self._warm_ups}.md", note)

    def drop(self, name: str, text: str) -> Cost:
        before, cpu = self._vault.files(), self._cpu()
        (self._vault.root / "raw" / name).write_text(text, encoding="utf-8")
        while self._vault.files("wiki/sources").keys() <= before.keys():
            time.sleep(0.5)
        return Cost(self._wait_until_idle() - cpu, self._vault.rewritten_since(before))

    def _workers(self) -> list[int]:
        pid = self._process.pid
        return list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))

    def _cpu(self) -> float:
        seconds = 0.0
        for pid in (self._process.pid, *self._workers()):
            with suppress(OSError):
                seconds += time.clock_gettime(~pid << 3 | 2)  # the clock that clock_getcpuclockid(3) gives
        return seconds

    def _wait_until_idle(self) -> float:
        """Returns the CPU that was spent by then."""
        last = -1.0
        while (now := self._cpu()) - last > _TICK_CPU:
            last = now
            time.sleep(_IDLE_SECONDS)
        return last


def spread(values: Sequence[float], form: str) -> str:
    return f"median {statistics.median(values):{form}}, worst {max(values):{form}}"
