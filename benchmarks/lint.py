"""CPU time and peak memory of lint, beside a floor: lint.py VAULT [VAULT...]

Each vault is copied, and each figure is a new process's, with start-up. The floor reads every note and its YAML with
python-frontmatter, and puts its links in a networkx graph. It takes turns with `wikid lint --no-report --json` from an
empty state folder, and again after one edit. Last comes one `wikid lint` from an empty folder, with report and topics.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median
from typing import NamedTuple

ROUNDS = 5
FLOOR = r"""
import pathlib, re, sys
import frontmatter, networkx, yaml

link, graph = re.compile(r"\[\[([^\]|#]+)|\]\(([^):#]+\.md)"), networkx.DiGraph()
for file in pathlib.Path(sys.argv[1]).rglob("*.md"):
    text = file.read_text(encoding="utf-8", errors="replace")
    try:
        properties, text = frontmatter.parse(text)
    except yaml.YAMLError:
        properties = {}
    graph.add_node(file.stem, properties=properties)
    graph.add_edges_from((file.stem, wikilink or address) for wikilink, address in link.findall(text))
"""


class Cost(NamedTuple):
    cpu: float
    mib: float
    found: Counter[str]  # findings, by rule
    has_report: bool


def run(*arguments: object) -> Cost:
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) > ("lint" in arguments):  # lint exits with 1 if it finds an error
        sys.exit(f"It failed: {arguments}")
    mib = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    # A child's peak memory starts from its parent's, so the output is neither parsed nor kept.
    found = Counter(rule.decode() for rule in re.findall(rb'"rule": ?"([\w-]+)"', output))
    return Cost(usage.ru_utime + usage.ru_stime, mib, found, bool(re.search(rb'"report": ?"', output)))


def lint(vault: Path, state: Path, *flags: str) -> Cost:
    os.environ["WIKID_STATE_DIR"] = str(state)
    return run("-m", "wikid", "lint", "--json", "--vault", vault, *flags)


def let_any_installation_write(vault: Path) -> None:
    """Or the copy would only be read, and get no report."""
    for status in vault.glob("wiki/status*.md"):
        status.write_bytes(re.sub(rb"(?m)^\+writer .*\n", b"", status.read_bytes()))


def measure(original: Path, scratch: Path) -> None:
    vault = shutil.copytree(original, scratch / "vault", copy_function=shutil.copyfile)
    let_any_installation_write(vault)
    pages = sorted(vault.glob("wiki/**/*.md"))
    # An installed package has its bytecode, which these first runs write.
    run("-c", FLOOR, vault)
    found = lint(vault, scratch / "first", "--no-report").found
    print(f"{original}: {len(pages):,} notes in wiki/, load {os.getloadavg()[0]:.1f}, {dict(found)}", flush=True)
    costs = {"floor": [], "from cold": [], "after an edit": []}
    for number in range(ROUNDS):
        costs["floor"].append(run("-c", FLOOR, vault))
        costs["from cold"].append(lint(vault, scratch / f"state {number}", "--no-report"))
        pages[0].write_bytes(pages[0].read_bytes() + b"\n")
        costs["after an edit"].append(lint(vault, scratch / f"state {number}", "--no-report"))
    costs["first report"] = [lint(vault, scratch / "report")]
    if not costs["first report"][0].has_report:
        sys.exit("No report was written, so the figure would flatter.")
    floor = median(cost.cpu for cost in costs["floor"])
    for name, rounds in costs.items():
        times, ratio = ", ".join(f"{cost.cpu:.2f}" for cost in rounds), median(cost.cpu for cost in rounds) / floor
        print(f"  {name}: {times} s of CPU, median {ratio:.2f}x the floor, {max(cost.mib for cost in rounds):.0f} MiB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as bytecode:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = bytecode
        for name in sys.argv[1:] or sys.exit(__doc__):
            with tempfile.TemporaryDirectory() as scratch:
                measure(Path(name), Path(scratch))
