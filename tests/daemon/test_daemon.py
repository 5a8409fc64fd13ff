import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from datetime import UTC, datetime
from pathlib import Path
from queue import SimpleQueue

import pytest
import reader_samples
from desk import ADA, ADA_PAGE, Desk
from fake_compiler import HANDLERS
from filelock import FileLock
from scripted_model import Reply, ScriptedModel

from wikid.config import Lint, Settings, VaultConfig
from wikid.daemon import pace, worker_process
from wikid.daemon.logbook import FILE_ONLY, log_file
from wikid.daemon.messages import Cue, Exited, Failed, Finished
from wikid.daemon.timers import Timers, _CronTrigger
from wikid.daemon.touched import are_as_written
from wikid.daemon.watcher import Watcher
from wikid.wiki import run_pass

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, or counts on inotify's order")
QUICK = "[notify]\nenabled = false\n[watch]\nsettle_seconds = 0\n"


@pytest.fixture
def tmp_path():
    """On the disk, where a folder that is made again may get its old inode, which is the hard case for a watcher."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


def clip(name):
    return (
        f"# The {name} Lighthouse\n\n"
        f"The {name} Lighthouse was built by Marta Oyelaran in 1871 on a granite shelf north of the harbour. "
        f"The {name} Lighthouse stands 42 metres tall and can be seen from 19 miles out at sea. "
        f"Marta Oyelaran gave the {name} Lighthouse a lens of twelve panels that turned on a bath of mercury.\n\n"
        f"Three keepers lived at the {name} Lighthouse until it was automated in 1987. "
        f"The cottages beside the {name} Lighthouse now hold a museum of the coast and its shipwrecks.\n"
    )


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class Daemon:
    def __init__(self, vault):
        self.vault = vault
        self.command = [sys.executable, "-m", "wikid", "run", "--vault", str(vault)]
        self.process = None
        self._log = log_file(VaultConfig.load(vault))
        (vault / "raw").mkdir()

    def start(self, settings=None):
        if settings is not None:
            (self.vault / "wikid.toml").write_text(settings)
        self.process = subprocess.Popen(self.command)

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait(30)

    def drop(self, name):
        (self.vault / "raw" / f"{name}.md").write_text(clip(name))

    def page(self, name):
        return "".join(file.read_text() for file in self.vault.glob(f"wiki/sources/*{name}*.md"))

    def said(self, words):
        return self._log.read_text().count(words) if self._log.exists() else 0

    def worker(self):
        (pid,) = Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text().split()
        return int(pid)


@pytest.fixture
def daemon(vault):
    daemon = Daemon(vault)
    yield daemon
    if daemon.process:
        daemon.stop(signal.SIGKILL)


@linux_only
def test_a_clip_does_not_wait_for_a_scan(slow_ocr, daemon, vault):
    (vault / "raw/Scan.png").write_bytes(reader_samples.png("Anything."))
    daemon.start(QUICK)
    slow_ocr.wait_until_begun()
    daemon.drop("Quick")
    until(lambda: daemon.page("Quick") and (vault / "wiki/reports").exists())
    slow_ocr.finish()
    until(lambda: daemon.page("Scan"))
    assert slow_ocr.runs == 1


def test_a_pass_that_fails_leaves_its_worker_to_finish_reading(slow_ocr, vault, tmp_path, monkeypatch):
    monkeypatch.setattr(worker_process, "_IDLE_SECONDS", -1)
    desk = Desk(vault).run()
    (vault / "wiki/status.md").rename(tmp_path / "status.md")
    (vault / "wiki/status.md").symlink_to(tmp_path / "status.md")
    (desk.root / "raw/Scan.png").write_bytes(reader_samples.png("Anything."))
    inbox = SimpleQueue()
    worker = worker_process.WorkerProcess(inbox.put)
    worker.begin_pass(VaultConfig.load(vault), [])
    try:
        ending = next(each for each in iter(inbox.get, None) if isinstance(each, Failed | Finished | Exited))
        assert isinstance(ending, Failed)
        worker.end_pass(has_slow_work=ending.has_slow_work)
        worker.dismiss_if_idle()
        slow_ocr.finish()
        assert inbox.get(timeout=60) is Cue.DUE
    finally:
        worker.dismiss()


def test_no_clip_is_missed(daemon, vault):
    daemon.drop("Early")
    daemon.start(QUICK)
    until(lambda: daemon.page("Early"))

    second = subprocess.run(daemon.command, capture_output=True, text=True, timeout=60)
    assert (second.returncode, "already running" in second.stderr) == (2, True)

    (vault / "raw").rename(vault / "old raw")
    (vault / "raw").mkdir(exist_ok=True)
    daemon.drop("Recreated")
    until(lambda: daemon.page("Recreated"))

    with FileLock(VaultConfig.load(vault).state_dir / "writer.lock"):  # between two operations
        vault.rename(away := vault.with_name("away"))
    until(lambda: daemon.said("paused"))
    (away / "raw" / "Away.md").write_text(clip("Away"))
    assert not vault.exists()
    away.rename(vault)
    until(lambda: daemon.page("Away"))
    assert daemon.stop(signal.SIGINT) == 0
    assert daemon.said("Traceback") == 0


def test_settings_apply_at_once_and_a_half_written_clip_waits(daemon, vault):
    settings = vault / "wikid.toml"
    with ScriptedModel(HANDLERS) as server:
        daemon.start(QUICK)
        until(lambda: (vault / "wiki").exists())
        settings.write_text(QUICK.replace("= 0", "= 1") + server.settings())
        until(lambda: daemon.said("new settings apply"))
        settings.write_text("mdoe = 'auto'\n")
        until(lambda: daemon.said("kept its old settings"))
        settings.write_text("mdoe = 'auto' # still wrong\n")
        with (vault / "raw" / "Slow.md").open("w") as file:
            for sentence in clip("Slow").splitlines(keepends=True):
                file.write(sentence)
                file.flush()
                time.sleep(0.1)
        until(lambda: daemon.page("Slow"))
        assert ["shipwrecks" in request.prompt for request in server.requests if request.task == "extract"] == [True]
        until((vault / "wiki/status.md").exists)
    until(lambda: "kept its old settings" in (vault / "wiki/status.md").read_text())
    assert daemon.said("kept its old settings") == daemon.said("nearest known one is `mode`") == 1


@linux_only
def test_crashes_outages_and_stops_lose_nothing(daemon):
    released = threading.Event()
    outage = iter([Reply(status=503, headers={"Retry-After": "0.1"})])

    def hang(request):
        released.wait(120)
        return Reply(status=503)

    def worker_in_a_call(action):
        before = len(server.requests)
        action()
        until(lambda: len(server.requests) > before)
        return daemon.worker()

    with ScriptedModel(HANDLERS, intercept=hang) as server:
        daemon.drop("Patient")
        first = worker_in_a_call(lambda: daemon.start(QUICK + server.settings()))
        second = worker_in_a_call(lambda: os.kill(first, signal.SIGKILL))
        assert daemon.stop() == 0
        assert not is_alive(second)
        assert daemon.said("worker crashed") == 1

        server.intercept = lambda request: next(outage, None)
        daemon.start()
        until(lambda: daemon.page("Patient"))
        assert daemon.said("HTTP 503")
        assert "compiler: extractive" not in daemon.page("Patient")

        server.intercept = hang
        third = worker_in_a_call(lambda: daemon.drop("Orphan"))
        daemon.stop(signal.SIGKILL)
        until(lambda: not is_alive(third))
        released.set()


def test_only_what_a_pass_wrote_and_looked_at_passes_for_its_echo(offline):
    before, written = offline.run().snapshot(), {}
    offline.clip("Ada", ADA)
    run_pass(VaultConfig.load(offline.root), notify=offline.notices.append, written=written)
    root = VaultConfig.load(offline.root).root
    changed = {root / path for path, _ in offline.snapshot("raw/").items() - before.items()}
    # Lint's report comes after the last look, so the next pass has yet to see it.
    looked_at = {file for file in changed if file in written}
    assert {root / ADA_PAGE, root / "wiki/log.md"} <= looked_at and root / "wiki/reports/lint.md" not in looked_at
    assert are_as_written(looked_at, written) and not are_as_written({*looked_at, root / "raw/Ada.md"}, written)
    offline.edit(ADA_PAGE, "English", "British")
    assert not are_as_written(looked_at, written)


def test_the_daemon_loads_none_of_the_compiler():
    code = "import sys, wikid.cli, wikid.daemon.main; print(*{'wikid.wiki', 'openai', 'networkx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"


class Watched:
    def __init__(self, vault):
        self.vault = vault
        self.cues = SimpleQueue()
        self.watcher = Watcher(self.cues.put)

    def start(self, settings=""):
        (self.vault / "wikid.toml").write_text(settings)
        self.config = VaultConfig.load(self.vault)
        self.watcher.watch(self.config)

    def cues_so_far(self):
        """Events keep their order, so one for the settings file marks the end."""
        (self.vault / "wikid.toml").touch()
        return set(iter(lambda: self.cues.get(timeout=30), Cue.SETTINGS_CHANGED))


@pytest.fixture
def watched(vault):
    for name in ("raw/a.md", "wiki/b.md", "ask/c.md", "Diary/d.md", "Diary/.d.tmp", ".obsidian/e.json", "CLAUDE.md"):
        (vault / name).parent.mkdir(exist_ok=True)
        (vault / name).touch()
    watched = Watched(vault)
    yield watched
    watched.watcher.stop()


@linux_only
@pytest.mark.parametrize("name", ["raw/a.md", "raw/new.pdf", "wiki/b.md", "ask/c.md", "CLAUDE.md"])
def test_writes_that_prompt_a_pass(watched, vault, name):
    watched.start()
    (vault / name).write_text("new")
    assert watched.cues_so_far() == {Cue.CHANGED}
    assert watched.watcher.touched.has_a_source == name.startswith("raw/")
    assert watched.watcher.touched.take() == {vault / name}


@linux_only
def test_reading_and_typing_elsewhere_prompt_nothing(watched, vault):
    watched.start()
    (vault / "raw/a.md").read_text()
    for name in ("Diary/d.md", "Diary/new.md", ".obsidian/e.json", "raw/b.pdf.crdownload", "wiki/.wikid-1.tmp"):
        (vault / name).write_text("new")
    (vault / "Diary/.d.tmp").replace(vault / "Diary/d.md")
    assert watched.cues_so_far() == set()


@linux_only
@pytest.mark.parametrize(
    ("old", "new"),
    [("Diary/d.md", "e.md"), ("Diary", "Journal"), ("Diary/d.md", ".obsidian/d"), ("Diary/.d.tmp", "raw/a.md")],
)
def test_moves_that_prompt_a_pass(watched, vault, old, new):
    watched.start()
    (vault / old).replace(vault / new)
    assert watched.cues_so_far() == {Cue.CHANGED}


@pytest.mark.parametrize("poll_seconds", [0, 0.05])
def test_a_folder_outside_is_watched_again_when_recreated(watched, tmp_path, poll_seconds):
    (outside := tmp_path / "inbox").mkdir()
    watched.start(f"sources = ['{outside}']\n[watch]\npoll_seconds = {poll_seconds}\n")
    assert not watched.watcher.is_stale(watched.config)
    shutil.rmtree(outside)
    assert watched.cues.get(timeout=30) is Cue.CHANGED
    outside.mkdir()
    until(lambda: watched.watcher.is_stale(watched.config))
    again = Watched(watched.vault)
    again.watcher.watch(watched.config)
    (outside / "clip.md").write_text("new")
    assert again.cues.get(timeout=30) is Cue.CHANGED
    again.watcher.stop()


@linux_only
def test_at_the_watch_limit_it_polls(watched, vault, monkeypatch):
    def refuse(*_):
        raise OSError(28, "inotify watch limit reached")

    monkeypatch.setattr("watchdog.observers.inotify.InotifyEmitter.on_thread_start", refuse)
    monkeypatch.setattr("wikid.daemon.watcher._FALLBACK_POLL_SECONDS", 0.05)
    watched.start()
    (vault / "raw/new.md").write_text("new")
    assert watched.cues.get(timeout=30) is Cue.CHANGED


def test_endless_changes_cannot_put_a_pass_off_and_failures_back_off(monkeypatch):
    clock = [100.0]
    monkeypatch.setattr(pace, "time", type("Clock", (), {"monotonic": lambda: clock[0]}))
    steps = pace.Pace()
    while steps.pass_at > clock[0] and clock[0] < 200:
        steps.changed()
        clock[0] += 0.125
    assert clock[0] == 102
    assert [steps.failed() for _ in range(11)] == [1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]
    steps.succeeded()
    assert steps.failed() == 1


def test_a_time_missed_during_suspend_still_wakes_a_pass():
    cues = SimpleQueue()
    timers = Timers(cues.put)
    timers.follow(Settings())
    timers.wake_at(time.time() - 6 * 3600)
    until(lambda: cues.get(timeout=30) is Cue.DUE)
    timers.stop()


@linux_only
@pytest.mark.parametrize(
    ("schedule", "now", "expected"),
    [
        ("0 3 * * 0", "2026-12-25 12:00", "2026-12-27 02:00"),  # 0 is Sunday
        ("30 2 * * *", "2026-10-25 00:30", "2026-10-26 01:30"),  # once, on the night that the clocks go back
        ("*/15 * * * *", "2026-10-25 01:05", "2026-10-25 01:15"),
        ("30 2 * * *", "2026-03-28 12:00", "2026-03-29 01:30"),  # once, on the night that has no 02:30
        ("30 2 * * *", "2026-03-29 01:30", "2026-03-30 00:30"),
    ],
)
def test_lint_follows_the_local_clock(monkeypatch, schedule, now, expected):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        found = _CronTrigger(Lint(schedule)).get_next_fire_time(None, datetime.fromisoformat(now).replace(tzinfo=UTC))
    time.tzset()
    assert f"{found:%F %H:%M}" == expected


def test_a_service_that_cannot_start_does_not_fill_the_disk_with_saying_so(vault, tmp_path):
    (vault / "wikid.toml").write_text("this is no TOML")
    (log := tmp_path / "startup.log").write_text("An earlier failure.\n" * 20_000)
    with log.open("a") as stderr:
        command = [sys.executable, "-m", "wikid", "run", "--vault", str(vault)]
        subprocess.run(command, stderr=stderr, env=os.environ | {FILE_ONLY: "1"}, timeout=60, check=False)
    assert "wikid.toml" in log.read_text() and "earlier" not in log.read_text()
