"""Where the tests' files go.

On a disk, a third of the suite's time is spent in syncing files and deleting them. wikid syncs them in memory too, and
a killed process leaves the same files in either place.
"""

import os
import shutil
import tempfile
from pathlib import Path

_MEMORY = Path("/dev/shm")
_ROOM = 1 << 30


def keep_in_memory():
    """Unless a place was chosen, or there is none that is large enough and lets the tests run their scripts."""
    if os.environ.keys() & {"TMPDIR", "PYTEST_DEBUG_TEMPROOT"} or not os.access(_MEMORY, os.W_OK):
        return
    if shutil.disk_usage(_MEMORY).free < _ROOM or os.statvfs(_MEMORY).f_flag & os.ST_NOEXEC:
        return
    # After a boot its inode numbers start at 1, and wikid does not know a moved vault by a low one.
    for _ in range(1000):
        tempfile.TemporaryFile(dir=_MEMORY).close()
    os.environ["PYTEST_DEBUG_TEMPROOT"] = str(_MEMORY)
