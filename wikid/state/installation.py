"""How an installation knows itself again. A host name will not do: a Mac's changes with the network."""

import socket
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path

from wikid.config import VaultConfig
from wikid.digests import digest

_MACHINE_IDS = (Path("/etc/machine-id"), Path("/var/lib/dbus/machine-id"))
_LEAST_TELLING_INODE = 1000  # the root of every drive has one of the first few


def own_mark(config: VaultConfig) -> str:
    """Of the state folder, whichever vault it serves. A copy of that folder on a new machine has another."""
    file = config.state_dir.parent / "installation"
    with suppress(FileExistsError), file.open("x") as new:
        new.write(uuid.uuid4().hex)
    return digest(file.read_text(), file.stat().st_ino, length=10)


def place_marks(config: VaultConfig) -> tuple[str, ...]:
    """Of the vault's folder on this machine. They outlast the state folder, and one of them outlasts a move."""
    machine, inode = _machine_id(), config.root.stat().st_ino
    places = [(machine, inode)] if inode >= _LEAST_TELLING_INODE else []
    # Containers made from one image may share a machine id, and two Macs may share all the rest.
    paths = [(machine, socket.gethostname(), config.root.as_posix())] if machine else []
    return tuple(digest(*parts, length=10) for parts in (*places, *paths))


@cache
def _machine_id() -> str:
    for file in _MACHINE_IDS:
        with suppress(OSError):
            return file.read_text().strip()
    return ""
