import gc
import os
import socket

import pytest
from desk import Desk
from fake_compiler import HANDLERS
from scratch import keep_in_memory
from scripted_model import ScriptedModel
from slow_ocr import SlowOcr

keep_in_memory()
# Passes make many short-lived objects beside a large heap of modules, which each full collection would walk again.
gc.set_threshold(50_000, 10, 100)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True)
def isolated_state(tmp_path, monkeypatch):
    monkeypatch.setenv("WIKID_STATE_DIR", str(tmp_path / "state"))
    for name in ("WIKID_VAULT", "OPENAI_API_KEY", "DBUS_SESSION_BUS_ADDRESS", "DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or each child process compiles all of wikid


@pytest.fixture
def vault(tmp_path):
    folder = tmp_path / "vault"
    folder.mkdir()
    return folder


@pytest.fixture
def offline(vault):
    """A vault with the extractive compiler."""
    return Desk(vault)


@pytest.fixture(scope="session")
def usual_port():
    """What wikid has learnt of a model is kept by its address, so vaults can share a start only at one port."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def online(vault, usual_port):
    """A vault with a scripted model."""
    try:
        model = ScriptedModel(HANDLERS, port=usual_port)
    except OSError:  # something else has taken it for now
        model = ScriptedModel(HANDLERS)
    with model:
        yield Desk(vault, model)


@pytest.fixture
def slow_ocr(tmp_path, monkeypatch):
    ocr = SlowOcr(tmp_path / "bin")
    monkeypatch.setenv("PATH", str(ocr.folder), prepend=os.pathsep)
    yield ocr
    ocr.finish()


@pytest.fixture(params=["offline", "online"])
def either(request):
    return request.getfixturevalue(request.param)
