"""Names and links: which files a text names, and which lie one hop from a file."""

from collections.abc import Iterable
from typing import NamedTuple

from wikid.claims import split_qualifier
from wikid.state.database import Database, as_json
from wikid.text.words import caseless, is_unspaced, runs, singular, stop_words, unaccented

_MAX_PARTS = 24
_MAX_NAMESAKES = 20


class Mention(NamedTuple):
    text: str  # as it was written
    files: list[int]
    proper: bool  # written as a name, not as an ordinary word


def _parts(text: str) -> list[str]:
    """Words, or single characters where no spaces show the words."""
    if text.isascii():
        return runs(text)
    return [part for run in runs(unaccented(text)) for part in (run if is_unspaced(run) else (run,))]


def _key(name: str) -> str:
    return " ".join(singular(caseless(part)) for part in _parts(name))


def add(db: Database, file: int, names: Iterable[str], targets: Iterable[str]) -> None:
    keys = {_key(form) for name in names for form in (name, split_qualifier(name)[0])}
    db.run_many("INSERT INTO names VALUES (?, ?)", ((key, file) for key in keys if len(key) > 1))
    linked = {_key(target.rsplit("/", 1)[-1].removesuffix(".md")) for target in targets}
    db.run_many("INSERT INTO links VALUES (?, ?)", ((file, key) for key in linked))


def mentions(db: Database, text: str) -> list[Mention]:
    """The names of files in a text. A name that lies within a longer one does not count."""
    parts = _parts(text)
    keys = [singular(caseless(part)) for part in parts]
    longest: dict[int, tuple[int, str]] = {}
    growing = dict(enumerate(keys))
    # Each round asks which runs of words begin some name, and lengthens only those.
    for length in range(1, _MAX_PARTS + 1):
        known = dict(
            db.run(
                """SELECT value, (SELECT key FROM names WHERE key >= value AND key < value || '!' ORDER BY key LIMIT 1)
                FROM json_each(?)""",
                as_json(set(growing.values())),
            )
        )
        longest |= {start: (start + length, run) for start, run in growing.items() if known[run] == run}
        growing = {
            start: f"{run} {keys[start + length]}"
            for start, run in growing.items()
            if known[run] and start + length < len(keys)
        }
        if not growing:
            break
    found: dict[str, Mention] = {}
    reached = 0
    for start, (end, key) in sorted(longest.items()):
        if end > reached and not all(caseless(part) in stop_words() for part in parts[start:end]):
            written = ("" if all(map(is_unspaced, parts[start:end])) else " ").join(parts[start:end])
            files = db.column("SELECT file FROM names WHERE key = ? LIMIT ?", key, _MAX_NAMESAKES + 1)
            if len(files) <= _MAX_NAMESAKES and not (key in found and found[key].proper):
                found[key] = Mention(written, files, not written.islower() and not written.isdigit())
        reached = max(reached, end)
    return list(found.values())


def linked(db: Database, file: int) -> list[int]:
    return db.column("SELECT DISTINCT names.file FROM links JOIN names USING (key) WHERE links.file = ?", file)
