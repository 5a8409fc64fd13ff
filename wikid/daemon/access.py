"""Whether this process can see a folder, and whether a daemon holds the vault."""

import os
import sys
from pathlib import Path

from filelock import FileLock, Timeout

from wikid.config import VaultConfig
from wikid.errors import VaultError

PRIVACY_REMEDY = (
    "macOS keeps background programs out of Documents, Desktop and iCloud Drive. In System Settings, under "
    f"Privacy & Security, give Full Disk Access to {os.path.realpath(sys.executable)}."
)


def check_folder(folder: Path) -> None:
    try:
        os.scandir(folder).close()
    except (FileNotFoundError, NotADirectoryError) as error:
        raise VaultError(f"{folder} is not there", "Mount its drive or move it back; work then resumes.") from error
    except OSError as error:
        is_privacy = sys.platform == "darwin" and isinstance(error, PermissionError)
        remedy = PRIVACY_REMEDY if is_privacy else "Check its permissions and its drive; work then resumes."
        raise VaultError(f"{folder} cannot be read: {error.strerror}", remedy) from error


def lock_file(config: VaultConfig) -> Path:
    return config.state_dir / "daemon.lock"


def claim_vault(config: VaultConfig) -> FileLock:
    """The lock that makes this process the vault's one daemon. The system frees it if the process dies."""
    lock = FileLock(lock_file(config))
    try:
        config.state_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
        lock.acquire(timeout=0.3)  # long enough for `is_running` to let go
    except Timeout as error:
        remedy = "Use that one, or stop it first. `wikid service status` shows whether it is a service."
        raise VaultError(f"Another wikid daemon is already running for {config.root}", remedy) from error
    except OSError as error:
        remedy = "Free some space, or name another folder in WIKID_STATE_DIR."
        raise VaultError(f"The state folder {config.state_dir} cannot be written: {error.strerror}", remedy) from error
    return lock


def is_running(config: VaultConfig) -> bool:
    if not lock_file(config).exists():
        return False
    try:
        with FileLock(lock_file(config), timeout=0):
            return False
    except Timeout:
        return True
