"""Two installations, a careless sync and a busy person, compared with the same day on one undisturbed machine.

It uses only what a user has (files, `Wiki`), so it also runs against an earlier release.
"""

import os
import random
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass

from crashing import stop_at_step

from wikid import Wiki, WikidError

# No grace: every absence is acted on at once, which is the hardest case.
SETTINGS = (
    "[watch]\nsettle_seconds = 0\ndelete_grace_seconds = 0\n[lint]\nreview_tokens = 0\n[notify]\nenabled = false\n"
)
REGULARS = ["Ann Fox", "Bob Gum", "Cyd Hay"]
STRANGERS = [f"{first} {last}" for first in ("Dora", "Emil", "Fay", "Gus") for last in ("Ivy", "Jay", "Kern", "Lund")]
DEEDS = ["built a mill near", "wrote a letter to", "sold a horse to", "argued about tides with"]
CONFLICT = ".sync-conflict-"


class Machine:
    def __init__(self, folder):
        self.root, self._state = folder / "vault", folder / "state"
        self.root.mkdir(parents=True)

    def do(self, method, *arguments, **options):
        os.environ["WIKID_STATE_DIR"] = str(self._state)
        with Wiki(self.root) as wiki:
            return getattr(wiki, method)(*arguments, **options)

    def run(self):
        with suppress(WikidError):  # an empty folder is no vault yet
            self.do("run")

    def drop_state(self):
        shutil.rmtree(self._state)

    def files(self):
        found = (file for file in self.root.rglob("*") if file.is_file() and not file.name.startswith("."))
        return {file.relative_to(self.root).as_posix(): file.read_bytes().decode() for file in sorted(found)}

    def notes(self, folder):
        return {path: text for path, text in self.files().items() if path.startswith(folder) and CONFLICT not in path}

    def put(self, path, text):
        file = self.root / path
        if text is None:
            file.unlink(missing_ok=True)
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        before = file.stat().st_mtime_ns if file.exists() else 0
        file.write_bytes(text.encode())
        if file.stat().st_mtime_ns <= before:  # two saves within one tick of the file system's clock
            os.utime(file, ns=(before + 1, before + 1))


class Sync:
    """Carries one file at a time, in any order. Conflicts end as in Syncthing: an edit beats a deletion, and of two
    edits the loser becomes a conflict copy. Like Obsidian Sync, it may carry only Markdown."""

    def __init__(self, machines, rng, *, only_markdown):
        self._machines, self._rng, self._only_markdown = machines, rng, only_markdown
        self._agreed = {}
        self.conflicts = 0

    def carries(self, path):
        return path.endswith(".md") or not self._only_markdown

    def pending(self):
        one, other = (machine.files() for machine in self._machines)
        paths = filter(self.carries, sorted({*one, *other, *self._agreed}))
        return {
            path: (one.get(path), other.get(path))
            for path in paths
            if not one.get(path) == other.get(path) == self._agreed.get(path)
        }

    def unsent(self, machine):
        return [path for path, text in machine.files().items() if self.carries(path) and text != self._agreed.get(path)]

    def deliver(self, share):
        """Returns the paths whose deletion was overruled, and those that both sides had deleted."""
        overruled, twice = [], []
        for path, versions in self.pending().items():
            if self._rng.random() >= share:
                continue
            changed = list(dict.fromkeys(text for text in versions if text != self._agreed.get(path)))
            edits = [text for text in changed if text is not None]
            self._rng.shuffle(edits)
            if edits and None in changed:
                overruled.append(path)
            elif versions == (None, None):
                twice.append(path)
            self._everywhere(path, edits[0] if edits else None)
            if edits[1:]:
                self.conflicts += 1
                stem, _, suffix = path.rpartition(".")
                self._everywhere(f"{stem}{CONFLICT}20260101-{self.conflicts:06}-ABCDEFG.{suffix}", edits[1])
        return overruled, twice

    def _everywhere(self, path, text):
        self._agreed[path] = text
        for machine in self._machines:
            file = machine.root / path
            if (file.read_bytes().decode() if file.exists() else None) != text:
                machine.put(path, text)


# What a person does for good. Each finds its object by its content, and says whether it was there.


def save(machine, path, text):
    machine.put(path, text)
    return True


def move(machine, old, new):
    text = machine.files().get(old)
    if text is not None:
        machine.put(new, text)
        machine.put(old, None)
    return text is not None


def page_of(machine, person):
    pages = machine.notes("wiki/entities/")
    return next((path for path, text in pages.items() if f"\ntitle: {person}\n" in text), None)


def write_in(machine, person, thought):
    if path := page_of(machine, person):
        machine.put(path, machine.files()[path].replace("<!-- wikid:end", f"{thought}\n\n<!-- wikid:end"))
    return bool(path)


def rename_page(machine, person, new):
    return move(machine, page_of(machine, person), new)


def delete_page(machine, person):
    if path := page_of(machine, person):
        machine.put(path, None)
    return bool(path)


def correct(machine, year, words):
    """Reword the claim with this year in it or, with no words, delete it."""
    for path, text in machine.notes("wiki/sources/").items():
        if line := re.search(rf"(?m)^- .* in {year}\. (\^c-\w+)\n", text):
            machine.put(path, text.replace(line[0], f"- {words} {line[1]}\n" if words else ""))
            return True
    return False


@dataclass
class Clip:
    path: str
    person: str
    sentences: list

    @property
    def text(self):
        address = f"https://example.org/{self.person.replace(' ', '-')}"
        header = f"---\ntitle: Life of {self.person}\nsource: {address}\n---\n" if self.path.endswith(".md") else ""
        return header + "\n\n".join(self.sentences) + "\n"


class History:
    def __init__(self, folder, seed, model=None):
        self._rng = rng = random.Random(seed)
        self._settings = (model.settings() if model else "") + SETTINGS
        self.first, self.second, self.calm = (Machine(folder / name) for name in ("first", "second", "calm"))
        self._only_markdown = rng.random() < 0.5
        self.sync = Sync((self.first, self.second), rng, only_markdown=self._only_markdown)
        self._here = self._writer = self.first
        self._years = iter(range(1001, 9999))
        self._strangers = rng.sample(STRANGERS, len(STRANGERS))
        self._clips, self._trash, self._acts = [], {}, []
        self._removed = set()  # paths that the person moved or deleted for good
        self._deleted, self._to_repeat = set(), set()
        self._touched = set()  # years and people that were corrected, renamed or deleted
        self.written, self.story, self.kills, self.repeats = [], [], 0, 0

    def _act(self, act, *arguments):
        is_done = act(self._here, *arguments)
        if is_done:
            self._acts.append((act, arguments))
            self.story.append(f"{act.__name__} {str(arguments)[:90]}")
        return is_done

    def _sentence(self, person):
        other = self._rng.choice([each for each in REGULARS if each != person])
        return f"{person} {self._rng.choice(DEEDS)} {other} in {next(self._years)}."

    def _clip(self, person=None):
        person = person or self._strangers.pop()
        suffix = "txt" if self._rng.random() < 0.2 and self._here is self._writer else "md"
        sentences = [f"{person} was an engineer in {next(self._years)}.", *(self._sentence(person) for _ in range(3))]
        if self._rng.random() < 0.3:  # long enough for its claims to get a note of their own
            filler = "and then, after much thought about the weather, the roads and the price of bread, " * 4
            sentences += [f"{person} sat down {filler}stood up in {next(self._years)}." for _ in range(16)]
        self._clips.append(clip := Clip(f"raw/{person}.{suffix}", person, sentences))
        self._act(save, clip.path, clip.text)

    def _some_clip(self):
        """Of those that are here, and whose changes will reach the writer."""
        reaching = (clip for clip in self._clips if self._here is self._writer or self.sync.carries(clip.path))
        at_hand = [clip for clip in reaching if (self._here.root / clip.path).exists()]
        return self._rng.choice(at_hand) if at_hand else None

    def _clip_a_selection(self):
        if (clip := self._some_clip()) and clip.path.endswith(".md") and clip.person not in self._touched:
            self._touched.add(clip.person)
            self._touched.update(re.findall(r"\d{4}", clip.sentences[1]))
            self._act(save, f"raw/{clip.person} 1.md", Clip(".md", clip.person, clip.sentences[1:2]).text)

    def _edit_a_source(self):
        if clip := self._some_clip():
            clip.sentences.append(self._sentence(clip.person))
            self._act(save, clip.path, clip.text)

    def _rename_a_source(self):
        if (clip := self._some_clip()) and "Renamed" not in clip.path:
            old, clip.path = clip.path, clip.path.replace("raw/", "raw/Renamed ")
            self._act(move, old, clip.path)

    def _delete_a_source(self):
        if (clip := self._some_clip()) and clip.person not in (*REGULARS, *self._touched):
            self._clips.remove(clip)
            self._act(save, clip.path, None)

    def _write(self):
        person, thought = self._rng.choice(self._clips).person, f"Thought {next(self._years)} is mine."
        if f"deleted {person}" not in self._touched and self._act(write_in, person, thought):
            self._touched.add(person)
            self.written.append(thought)

    def _correct(self):
        clip = self._rng.choice(self._clips)
        year = re.search(r"\d{4}", self._rng.choice(clip.sentences[2:]))[0]
        words = self._rng.choice(["", f"{clip.person} stayed at home throughout {year}."])
        if year not in self._touched and self._act(correct, year, words):
            self._touched |= {year, clip.person}
            self.written += filter(None, [words])

    def _rename_a_page(self):
        person = self._rng.choice(self._clips).person
        old, new = page_of(self._here, person), f"wiki/entities/Dear {person.split()[0]} {next(self._years)}.md"
        if f"deleted {person}" not in self._touched and self._act(rename_page, person, new):
            self._touched.add(person)
            self._removed.add(old)

    def _delete_a_page(self):
        person = self._rng.choice(self._clips).person
        old = page_of(self._here, person)
        if person not in self._touched and self._act(delete_page, person):
            self._touched |= {person, f"deleted {person}"}
            self._removed.add(old)
            self._deleted.add(old)

    def _trash_something(self):
        """One file, or now and then a whole folder's."""
        files = self._here.notes(self._rng.choice(["raw/", "wiki/sources/", "wiki/entities/"]))
        # A sync cannot protect an edit that was thrown away before it saw it.
        unsent = () if self._here is self._writer is self.first else self.sync.unsent(self._here)
        paths = [path for path in files if path not in (*self._trash, *self._removed, *unsent)]
        for path in paths if self._rng.random() < 0.2 else self._rng.sample(paths, min(1, len(paths))):
            self.story.append(f"trash {path}")
            self._trash[path] = files[path]
            self._here.put(path, None)

    def _look_at_trash(self):
        """What the sync or wikid has brought back by now needs no restoring."""
        self._trash = {path: text for path, text in self._trash.items() if not (self._here.root / path).exists()}

    def _restore(self, share=0.6):
        self._look_at_trash()
        for path in [path for path in self._trash if self._rng.random() < share]:
            self.story.append(f"restore {path}")
            self._here.put(path, self._trash.pop(path))

    def _change_machines(self):
        self._settle()
        self._here = self.second if self._here is self.first else self.first
        self.story.append(f"go to {self._here.root.parent.name}")

    def _take_over(self):
        """The old writer keeps running, and hears of it when the sync tells it."""
        if self._writer is self.first and hasattr(Wiki, "take_over"):
            self._settle()
            self.story.append("take over")
            self.second.put("wikid.toml", self._settings)
            self.second.do("take_over")
            self._writer = self._here = self.second
            for clip in self._clips:  # files that the sync does not carry stay where they are
                if not self.sync.carries(clip.path):
                    self._touched.add(clip.person)

    def _deliver(self, share):
        # No program can learn of these two: a deletion that the sync overrules, and that of a page which wikid
        # withdrew at the same time. The person repeats it when they see the page again.
        overruled, twice = self.sync.deliver(share)
        self._look_at_trash()
        self._to_repeat |= self._removed.intersection(overruled) | self._deleted.intersection(twice)
        for path in sorted(path for path in self._to_repeat if (self._here.root / path).exists()):
            self.story.append(f"remove again {path}")
            self.repeats += 1
            self._to_repeat.remove(path)
            self._here.put(path, None)

    def _turmoil(self):
        for _ in range(self._rng.randrange(4)):
            machine, draw = self._rng.choice((self.first, self.second, self._writer)), self._rng.random()
            if draw < 0.45:
                self._deliver(self._rng.choice((0.2, 0.5, 0.9)))
            elif draw < 0.85:
                machine.run()
            else:
                self.kills += stop_at_step(machine.run, self._rng.randrange(30))

    def _settle(self):
        """Says whether the sync came to rest."""
        self._restore(1)
        for _ in range(8):
            self._deliver(1)
            self.first.run()
            self.second.run()
            if not self.sync.pending():
                return True
        return False

    def live(self, steps):
        self.first.put("wikid.toml", self._settings)
        for person in REGULARS:
            self._clip(person)
        self.first.run()
        for _ in range(2):  # the second installation starts while its copy is still arriving
            self._deliver(0.5)
            if self.second.notes("wiki/entities/"):
                self.second.run()
        moves = {
            self._clip: 3,
            self._clip_a_selection: 1,
            self._edit_a_source: 2,
            self._rename_a_source: 1,
            self._delete_a_source: 1,
            self._write: 3,
            self._correct: 4,
            self._rename_a_page: 2,
            self._delete_a_page: 1,
            self._trash_something: 5,
            self._restore: 3,
            self._change_machines: 2,
            self._take_over: 0.5,
        }
        for move_ in self._rng.choices(list(moves), list(moves.values()), k=steps):
            move_()
            self._turmoil()

    def _live_calmly(self):
        self.calm.put("wikid.toml", self._settings)
        for act, arguments in self._acts:
            if act is not save:
                self.calm.run()
            assert act(self.calm, *arguments), (act, arguments)
        self.calm.run()

    def faults(self):
        """What is wrong once the sync has settled, by kind."""
        found = {} if self._settle() else {"restless": list(self.sync.pending())}
        self._live_calmly()
        expected, got = _contents(self.calm), _contents(self._writer)
        pages = "".join(self._writer.notes("wiki/entities/").values()) + "".join(
            self._writer.notes("wiki/sources/").values()
        )
        before = self._writer.files()
        self._writer.drop_state()
        self._writer.run()
        after = self._writer.files()
        found |= {
            "disagree": sorted(_claims(self.first) ^ _claims(self.second)),
            "differ": sorted(
                [("lacks", each) for each in expected - got] + [("extra", each) for each in got - expected]
            ),
            "lost": [text for text in self.written if text not in pages],
            "needs its state": [
                path for path in {*before, *after} - {"wiki/status.md"} if before.get(path) != after.get(path)
            ],
        }
        return {kind: what for kind, what in found.items() if what}


def _claims(machine):
    return {f"{claim.source}: {claim.text}" for claim in machine.do("claims")}


def _contents(machine):
    """The claims, each subject's page by name with the claims that it cites and what a person wrote, and decisions."""
    found = _claims(machine)
    for path, text in machine.notes("wiki/entities/").items():
        found |= {f"{path} {each}" for each in ("", *re.findall(r"\^c-\w+|Thought \d+", text))}
    return found | set(re.findall(r"(?m)^- \w+ `[^`]*`", machine.files().get("wiki/decisions.md", "")))
