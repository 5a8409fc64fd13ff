"""A vault that many tests start from is built for the first of them, and copied for the others."""

import functools
import os
import shutil
import tempfile
from pathlib import Path

from wikid.config import VaultConfig

_MODEL_STATE = ("handlers", "requests", "tasks")


def shared_start(build):
    """For a function of a desk that runs passes. It must depend on nothing but its arguments, vault and handlers."""
    kept = {}

    @functools.wraps(build)
    def start(desk, *arguments, **options):
        if _state_dir(desk).exists() or (desk.model and desk.model.intercept):
            return build(desk, *arguments, **options)
        handlers = desk.model and frozenset(desk.model.handlers.items())
        key = (arguments, frozenset(options.items()), frozenset(desk.snapshot().items()), handlers)
        if key in kept:
            return kept[key].restore(desk)
        result = build(desk, *arguments, **options)
        kept[key] = _Copy(desk, result)
        return result

    return start


def _state_dir(desk):
    return VaultConfig.load(desk.root).state_dir


class _Copy:
    def __init__(self, desk, result):
        state = _state_dir(desk)
        self._folder = Path(tempfile.mkdtemp(prefix="start-", dir=state.parents[2]))  # beside each test's own
        shutil.copytree(desk.root, self._folder / "vault")
        shutil.copytree(state, self._folder / "state")
        # The vault knows its writer by this very file, so a copy would be another machine.
        os.link(state.with_name("installation"), self._folder / "installation")
        self._notices = list(desk.notices)
        self._model = {name: getattr(desk.model, name).copy() for name in _MODEL_STATE if desk.model}
        self._result = None if result is desk else result

    def restore(self, desk):
        shutil.copytree(self._folder / "vault", desk.root, dirs_exist_ok=True)
        shutil.copytree(self._folder / "state", state := _state_dir(desk))
        os.link(self._folder / "installation", state.with_name("installation"))
        desk.notices[:] = self._notices
        for name, value in self._model.items():
            setattr(desk.model, name, value.copy())
        # One pass takes in that every file is new, so that the test meets a vault at rest. It must find no work.
        before = desk.snapshot("wiki/status.md"), len(desk.calls()), self._notices
        assert (desk.run().snapshot("wiki/status.md"), len(desk.calls()), desk.notices) == before
        return desk if self._result is None else self._result
