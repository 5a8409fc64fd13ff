import sys

import pytest
from scripted_model import Reply, ScriptedModel

from wikid.config import VaultConfig
from wikid.daemon import doctor, notify

QUIET = "[notify]\nenabled = false\n"


def examine(vault, settings):
    (vault / "wikid.toml").write_text(settings)
    return {check.name: check for check in doctor.examine(VaultConfig.load(vault))}


def failures(vault, settings):
    return {name: check.detail for name, check in examine(vault, settings).items() if not check.ok}


def test_a_new_vault_is_healthy_and_left_alone(vault):
    assert failures(vault, QUIET) == {}
    assert [file.name for file in vault.iterdir()] == ["wikid.toml"]


def test_the_model_is_really_called_and_its_window_reported(vault):
    pages = {"/props": {"default_generation_settings": {"n_ctx": 4096}}}
    with ScriptedModel({"*": lambda prompt: {"word": "lantern"}}, pages=pages) as server:
        settings = QUIET + server.settings() + server.settings().replace("[model]", "[embeddings]")
        checks = examine(vault, settings)
        assert all(check.ok for check in checks.values())
        assert "json_schema" in checks["model"].detail
        assert "4,096 tokens" in checks["model"].detail
        assert "64 dimensions" in checks["embeddings"].detail
        server.intercept = lambda request: Reply("That key was revoked.", status=401)
        found = failures(vault, settings)
    assert list(found) == ["model", "embeddings"]
    assert "api_key_env" in found["model"]
    assert all("The server said: “That key was revoked.”" in detail for detail in found.values())


def test_a_missing_outside_folder_is_named(vault, tmp_path):
    found = failures(vault, f"sources = ['raw', '{tmp_path / 'drive'}']\n{QUIET}")
    assert list(found) == ["vault"]
    assert "drive is not there" in found["vault"]


def test_secrets_and_state_inside_the_vault_are_faults(vault, monkeypatch):
    monkeypatch.setenv("WIKID_STATE_DIR", str(vault / "state"))
    (vault / "key.txt").write_text("a-key")
    with ScriptedModel({"*": lambda prompt: {"word": "lantern"}}) as server:
        assert list(failures(vault, QUIET + server.settings(api_key_file="key.txt"))) == ["settings", "state"]


def test_a_low_watch_limit_has_two_remedies(vault, tmp_path, monkeypatch):
    (tmp_path / "limit").write_text("3\n")
    monkeypatch.setattr(doctor, "_WATCH_LIMIT", tmp_path / "limit")
    (vault / "raw").mkdir()
    assert "max_user_watches" in failures(vault, QUIET)["watching"]
    assert failures(vault, f"{QUIET}[watch]\npoll_seconds = 10\n") == {}


@pytest.mark.skipif(sys.platform != "linux", reason="uses notify-send")
def test_notifications_that_cannot_be_shown_are_a_fault(vault, monkeypatch):
    monkeypatch.setenv("PATH", str(vault))
    said = failures(vault, "")["notifications"]
    assert "notify-send is not installed" in said and "libnotify" in said


@pytest.mark.skipif(sys.platform != "linux", reason="stands in for osascript")
def test_a_mac_user_is_told_what_hides_a_notification_that_was_sent(vault, tmp_path, monkeypatch):
    (tmp_path / "osascript").write_text(f'#!/bin/sh\necho "$@" > "{tmp_path}/shown"\n')
    (tmp_path / "osascript").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(sys, "platform", "darwin")
    check = examine(vault, "")["notifications"]
    assert check.ok and "Script Editor" in check.detail
    assert (tmp_path / "shown").read_text().endswith("wikid Notifications work.\n")
    assert len(notify.ways()) == 1  # plyer could only fail, without pyobjus
