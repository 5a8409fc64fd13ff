import json
import logging
import os
import shutil
import subprocess
import sys

import pytest

from wikid.claims import Notice
from wikid.config import VaultConfig
from wikid.daemon.notify import send

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses notify-send")

AWKWARD_BODY = "-u <b>bold</b> & C:\\new 'quoted' $(true) 知识库"
UNDER_DUNST = """
import pathlib, subprocess, sys
from wikid.claims import Notice
from wikid.config import Site
from wikid.daemon.notify import send

def control(*words):
    return subprocess.run(["dunstctl", *words], capture_output=True, text=True)

dunst = subprocess.Popen(["dunst"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
try:
    for problem in (False, True):
        send(Site.load(pathlib.Path()), Notice("--title", sys.argv[1], problem))
    control("close-all")
    print(control("history").stdout)
finally:
    dunst.terminate()
"""


@pytest.fixture
def shown(tmp_path, monkeypatch):
    """The arguments of each call of a stand-in for notify-send."""
    record, script = tmp_path / "shown", tmp_path / "notify-send"
    record.touch()
    script.write_text(f'#!/bin/sh\necho "$@" >> "{record}"\n')
    script.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    return lambda: record.read_text().splitlines()


@pytest.mark.parametrize(
    ("setting", "expected"), [("", ["News", "Trouble"]), ('level = "problems"', ["Trouble"]), ("enabled = false", [])]
)
def test_settings_choose_what_is_shown_and_all_is_logged(vault, shown, caplog, setting, expected):
    (vault / "wikid.toml").write_text(f"[notify]\n{setting}\n")
    with caplog.at_level(logging.INFO):
        send(VaultConfig.load(vault), Notice("News", "one\nclip\x00\x1b"))
        send(VaultConfig.load(vault), Notice("Trouble", "no key", problem=True))
    assert [title for line in shown() for title in ("News", "Trouble") if title in line] == expected
    assert caplog.messages == ["News: one clip", "Trouble: no key"]


def test_with_no_desktop_the_notice_is_still_logged(vault, monkeypatch, caplog):
    monkeypatch.setenv("PATH", str(vault))
    send(VaultConfig.load(vault), Notice("Trouble", "half a pair \ud83d", problem=True))
    assert caplog.messages == ["Trouble: half a pair"]


@pytest.mark.skipif(
    not all(map(shutil.which, ("dunst", "dunstctl", "notify-send", "dbus-run-session", "xvfb-run"))),
    reason="needs dunst, libnotify, D-Bus and Xvfb",
)
def test_a_real_notification_arrives_as_plain_text(vault, tmp_path):
    command = ["xvfb-run", "-a", "dbus-run-session", "--", sys.executable, "-c", UNDER_DUNST, AWKWARD_BODY]
    private = {"XDG_CONFIG_HOME": str(tmp_path), "WAYLAND_DISPLAY": "", "LC_ALL": "C.UTF-8"}
    done = subprocess.run(command, cwd=vault, env=os.environ | private, capture_output=True, text=True, timeout=60)
    history = json.loads(done.stdout[done.stdout.index("{") :])["data"][0]
    received = [
        (entry["summary"]["data"].lstrip("\u2060"), entry["body"]["data"].lstrip("\u2060")) for entry in history
    ]
    assert received == [("--title", "-u &lt;b&gt;bold&lt;/b&gt; &amp; C:\\new 'quoted' $(true) 知识库")] * 2
