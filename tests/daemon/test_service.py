import os
import plistlib
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from wikid.config import VaultConfig
from wikid.daemon import managers, service
from wikid.daemon.access import claim_vault
from wikid.daemon.environment import SECRETS_FILE, load_secrets
from wikid.daemon.logbook import log_file
from wikid.errors import WikidError
from wikid.llm.keys import api_key

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="stands in for systemctl and launchctl")

PROJECT = Path(__file__).parents[2]
KEY = "key-for-the-test"


@pytest.fixture
def config(tmp_path, monkeypatch):
    root = tmp_path / '知识库 100%h $HOME "a\\b" & <c>'
    root.mkdir()
    (root / "wikid.toml").write_text(
        '[model]\nname = "m"\nbase_url = "http://127.0.0.1:1/v1"\napi_key_env = "MY_KEY"\n'
    )
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "home" / ".config"))
    monkeypatch.setenv("MY_KEY", KEY)
    return VaultConfig.load(root)


@pytest.fixture(autouse=True)
def commands(tmp_path, monkeypatch):
    """What stand-ins for systemctl and launchctl were asked to do."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("systemctl", "launchctl"):
        script = f'#!/bin/sh\necho "$@" >> "{folder}/asked"\n[ "$2" = is-active ] && echo active\nexit ${{FAIL:-0}}\n'
        (folder / name).write_text(script)
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return lambda: (folder / "asked").read_text().splitlines()


def unit_values(config, key):
    lines = managers.Systemd(config).file.read_text().splitlines()
    values = [line.removeprefix(f"{key}=") for line in lines if line.startswith(f"{key}=")]
    return [word for value in values for word in shlex.split(value.replace("%%", "%").replace("$$", "$"))]


@pytest.mark.parametrize("copy", ["systemd/wikid.service", "launchd/wikid.plist"])
def test_the_published_files_are_the_templates(copy):
    template = Path(managers.__file__).with_name("templates") / Path(copy).name
    assert (PROJECT / copy).read_bytes() == template.read_bytes()


def test_install_status_and_uninstall(config, commands, tmp_path):
    unit = managers.Systemd(config).file
    assert "not installed" in service.status(config)
    assert str(unit) in service.install(config)
    assert commands() == ["--user daemon-reload", f"--user enable {unit.name}", f"--user restart {unit.name}"]
    assert unit_values(config, "ExecStart") == [sys.executable, "-P", "-m", "wikid", "run", "--vault", str(config.root)]
    assert unit_values(config, "Restart") == ["on-failure"]
    assert "active\nDaemon: not running" in service.status(config)
    with claim_vault(config):
        assert "Daemon: running" in service.status(config)
    service.uninstall(config)
    assert f"--user disable --now {unit.name}" in commands()
    assert [file for file in (tmp_path / "home").rglob("*") if file.is_file()] == []
    assert "No service" in service.uninstall(config)


def test_vaults_of_one_name_get_two_services(tmp_path):
    names = {managers.Systemd(VaultConfig.load(tmp_path / parent / "Notes")).name for parent in "ab"}
    assert len(names) == 2


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_accepts_the_units(config, tmp_path):
    service.install(config)
    units = [PROJECT / "systemd" / "wikid.service", managers.Systemd(config).file]
    command = ["systemd-analyze", "--user", "verify", "--recursive-errors=no", *units]
    done = subprocess.run(command, env=os.environ | {"XDG_RUNTIME_DIR": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_key_reaches_the_service_through_one_private_file(config, tmp_path, monkeypatch):
    assert KEY not in service.install(config)
    monkeypatch.delenv("MY_KEY")
    service.install(config)
    (holder,) = [file for file in tmp_path.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]
    assert holder.stat().st_mode & 0o777 == 0o600
    environment = dict(value.split("=", 1) for value in unit_values(config, "Environment"))
    assert environment[SECRETS_FILE] == str(holder)
    monkeypatch.setattr(os, "environ", environment)
    load_secrets()
    assert api_key(config, config.settings.model) == KEY
    assert VaultConfig.load(config.root).state_dir.parent == tmp_path / "state"


def test_a_missing_key_and_a_failing_systemd_are_reported(config, monkeypatch):
    monkeypatch.delenv("MY_KEY")
    assert "MY_KEY is not set" in service.install(config)
    monkeypatch.setenv("FAIL", "1")
    with pytest.raises(WikidError, match="daemon-reload` failed"):
        service.install(config)


def test_the_launch_agent(config, commands, monkeypatch):
    monkeypatch.setattr(service, "manager_for", managers.Launchd)
    manager = managers.Launchd(config)
    service.install(config)
    agent = plistlib.loads(manager.file.read_bytes())
    assert agent["ProgramArguments"][-3:] == ["run", "--vault", str(config.root)]
    assert (agent["Label"], agent["KeepAlive"]) == (manager.file.stem, {"SuccessfulExit": False})
    assert KEY not in str(agent)
    assert commands()[-1] == f"bootstrap gui/{os.getuid()} {manager.file}"
    Path(agent["StandardErrorPath"]).write_text("wikid.toml cannot be read: Operation not permitted.\n")
    assert "Full Disk Access" in service.status(config)
    service.uninstall(config)
    assert not manager.file.exists()


def test_logs_reach_back_across_a_rotation(config):
    assert "nothing" in service.logs(config)
    config.state_dir.mkdir(parents=True)
    log_file(config).with_suffix(".log.1").write_text("one\ntwo\n")
    log_file(config).write_text("three\n")
    assert service.logs(config, lines=2) == "two\nthree"
