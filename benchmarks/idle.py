"""Memory and CPU of the idle daemon, on a copy of a vault. Linux only.

python benchmarks/idle.py VAULT [--seconds 60]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def resident_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def cpu_seconds(pid: int) -> float:
    """Of the process, and of the workers that it has seen end."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def wait_for_worker(daemon: subprocess.Popen[bytes], *, present: bool) -> None:
    while bool(Path(f"/proc/{daemon.pid}/task/{daemon.pid}/children").read_text()) != present:
        if daemon.poll() is not None:
            sys.exit("The daemon stopped.")
        time.sleep(0.1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vault", type=Path)
    parser.add_argument("--seconds", type=float, default=60, help="how long to measure; over 600 takes in a rescan")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        vault = shutil.copytree(options.vault, Path(scratch, "vault"))
        environment = os.environ | {"WIKID_STATE_DIR": f"{scratch}/state"}
        daemon = subprocess.Popen([sys.executable, "-m", "wikid", "run", "--vault", vault], env=environment)
        try:
            wait_for_worker(daemon, present=True)
            wait_for_worker(daemon, present=False)
            before, start = cpu_seconds(daemon.pid), time.monotonic()
            time.sleep(options.seconds)
            wait_for_worker(daemon, present=False)
            used, elapsed = cpu_seconds(daemon.pid) - before, time.monotonic() - start
            print(f"notes: {sum(1 for _ in vault.rglob('*.md')):,}")
            print(f"resident: {resident_mib(daemon.pid):.1f} MiB")
            print(f"CPU: {used:.2f} s in {elapsed:.0f} s, {used / elapsed:.2%} of a core")
        finally:
            daemon.terminate()
            daemon.wait()


if __name__ == "__main__":
    main()
