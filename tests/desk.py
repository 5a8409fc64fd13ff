"""A real vault to work in, with the few moves that a person makes there."""

import os
import re
import shutil
import subprocess
import sys

from wikid import Wiki
from wikid.pages.managed_note import END
from wikid.wiki import run_pass

QUICK = "[watch]\nsettle_seconds = 0\ndelete_grace_seconds = 0\n[lint]\nreview_tokens = 0\n[notify]\nenabled = false\n"

ADA = (
    "Ada Lovelace was an English mathematician. Ada Lovelace wrote notes on the Analytical Engine in 1843. "
    "Ada Lovelace worked with Charles Babbage."
)
ENGINE = (
    "The Analytical Engine was a mechanical computer. The Analytical Engine read punched cards. "
    "Ada Lovelace called the Analytical Engine a weaver of algebra."
)
BABBAGE = "Charles Babbage was an inventor from London. Charles Babbage met Ada Lovelace at a party in 1833."
# With a model, its claims get a note of their own.
_FILLER = "and then, after much thought about the weather, the roads and the price of bread, " * 4
LONG = " ".join([ADA, *(f"Ada Lovelace sat down {_FILLER}stood up on day {day}." for day in range(22))])
ADA_PAGE = "wiki/entities/Ada Lovelace.md"
ENGINE_PAGE = "wiki/entities/Analytical Engine.md"


class Desk:
    def __init__(self, root, model=None):
        self.root = root
        self.model = model
        self.notices = []
        self.configure()

    def configure(self, top="", **model_settings):
        self.write("wikid.toml", f"{top}\n{self.model.settings(**model_settings) if self.model else ''}{QUICK}")

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        before = file.stat().st_mtime_ns if file.exists() else None
        file.write_bytes(text.encode())
        if file.stat().st_mtime_ns == before:  # two saves within one tick of the file system's clock
            os.utime(file, ns=(before + 1, before + 1))

    def clip(self, name, body, **properties):
        header = "".join(f"{key}: {value}\n" for key, value in properties.items())
        self.write(f"raw/{name}.md", (f"---\n{header}---\n" if header else "") + body + "\n")
        return self

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def shown(self, path):
        """As a reader sees it: no comments, and links as their labels."""
        text = re.sub(r"(?s)<!--.*?-->", "", self.read(path))
        return re.sub(r"\[\[(?:[^\]|]*\|)?([^\]]*)\]\]", r"\1", text)

    def edit(self, path, old, new):
        text = self.read(path)
        assert old in text, text
        self.write(path, text.replace(old, new, 1))

    def line(self, path, words):
        """The first line of the body that has these words."""
        return next(line for line in self.read(path).split("wikid:begin")[-1].split("\n") if words in line)

    def claim_line(self, path, words):
        return next(line for line in self.read(path).split("\n") if words in line and re.search(r" \^c-\w+$", line))

    def add_inside(self, path, text):
        self.edit(path, END, f"{text}\n\n{END}")

    def tick(self, path, words):
        line = self.line(path, words)
        self.edit(path, line, line.replace("[ ]", "[x]"))

    def exists(self, path):
        return (self.root / path).exists()

    def remove(self, path):
        (self.root / path).unlink()

    def move(self, old, new):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        (self.root / old).rename(self.root / new)

    def do(self, method, *arguments, **options):
        with Wiki(self.root) as wiki:
            return getattr(wiki, method)(*arguments, **options)

    def run(self):
        run_pass(Wiki(self.root)._config, notify=self.notices.append, once=True)
        return self

    def cli(self, *arguments, **options):
        command = [sys.executable, "-m", "wikid", *map(str, arguments), "--vault", str(self.root)]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)

    def states(self):
        return {source.path: source.state for source in self.do("status").sources}

    def detail(self, path):
        return next(source.detail for source in self.do("status").sources if source.path == path)

    def texts(self, page=None):
        return [claim.text for claim in self.do("claims", page)]

    def subjects(self):
        folders = (self.root / "wiki" / name for name in ("entities", "concepts"))
        return sorted(file.stem for folder in folders for file in folder.glob("*.md"))

    def snapshot(self, *aside):
        files = (file for file in self.root.rglob("*") if file.is_file())
        found = {file.relative_to(self.root).as_posix(): file.read_bytes() for file in files}
        return {path: content for path, content in found.items() if not path.startswith(aside)}

    def broken(self):
        findings = self.do("lint", no_report=True).findings
        return [(each.path, each.target) for each in findings if each.rule in ("broken-link", "broken-anchor")]

    def drop_state(self):
        shutil.rmtree(Wiki(self.root)._config.state_dir)

    def calls(self, task=None):
        return [request for request in self.model.requests if task in (None, request.task)] if self.model else []
