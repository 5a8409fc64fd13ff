"""Writing a file so that a crash leaves the old content or the new, never a part."""

import os
import shutil
from pathlib import Path

from wikid.digests import digest


def staging_path(target: Path) -> Path:
    # Hidden from Obsidian, and short even when the target's name is at the length limit.
    return target.with_name(f".wikid-{digest(target.name)}.tmp")


def stage(target: Path, content: bytes) -> Path:
    """Put the content on disk beside the target, with the target's permissions, ready to be renamed over it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    staged = staging_path(target)
    try:
        with staged.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, staged)
    except OSError:
        staged.unlink(missing_ok=True)
        raise
    return staged


def sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_atomically(target: Path, content: bytes) -> None:
    stage(target, content).replace(target)
    sync_folder(target.parent)
