"""CPU time and peak memory of the lint rules: lint.py VAULT [VAULT...]

Each vault is copied, and measured in new processes: from an empty state folder, then after one edit. The time covers
starting Python, reading the notes and every rule; the report and the maps are left out.
"""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

RUNS = 5


def measure(vault: Path) -> None:
    from wikid import Wiki

    found = Counter(finding.rule for finding in Wiki(vault).lint(no_report=True).findings)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    print(json.dumps({"cpu": time.process_time(), "mib": peak, "found": found}))


def run(vault: Path, state: Path) -> dict:
    command = [sys.executable, __file__, "--measure", str(vault)]
    return json.loads(subprocess.check_output(command, env=os.environ | {"WIKID_STATE_DIR": str(state)}))


def main(originals: list[str]) -> None:
    for original in originals:
        results = {"cold": [], "one edit": []}
        with tempfile.TemporaryDirectory() as scratch:
            vault = shutil.copytree(original, Path(scratch, "vault"), copy_function=shutil.copyfile)
            pages = sorted(vault.glob("wiki/**/*.md"))
            for number in range(RUNS):
                state = Path(scratch, f"state-{number}")
                results["cold"].append(cold := run(vault, state))
                with pages[0].open("a", encoding="utf-8") as page:
                    page.write("\nOne more sentence.\n")
                results["one edit"].append(run(vault, state))
        print(f"{original}: {len(pages):,} pages, {cold['found']}")
        for name, runs in results.items():
            times = ", ".join(f"{result['cpu']:.2f}" for result in runs)
            print(f"  {name}: {times} s of CPU, {max(result['mib'] for result in runs):.0f} MiB")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(Path(sys.argv[2]))
    else:
        main(sys.argv[1:] or sys.exit(__doc__))
