"""Where things go in a vault, and what they may be called."""

import re
import unicodedata
from pathlib import Path

from wikid.config import VaultConfig
from wikid.digests import digest
from wikid.walk import within

WIKI = "wiki"
ASK = "ask"
OUTPUTS = "outputs"
SOURCES = "wiki/sources"
ANSWERS = "wiki/answers"
COMPARISONS = "wiki/comparisons"
SYNTHESES = "wiki/syntheses"
MAPS = "wiki/maps"
BRIEFINGS = "wiki/briefings"
REPORTS = "wiki/reports"
REVIEW = "wiki/review"
INDEXES = "wiki/indexes"
WITHDRAWN = "wiki/withdrawn"
READINGS = "wiki/readings (wikid)"  # an owner may well have a folder of readings
LOGS = "wiki/logs (wikid)"
SCHEMA_NAMES = ("CLAUDE.md", "AGENTS.md")
DISTILLED = "wiki/schema (wikid).md"

_HOUSEKEEPING = re.compile(r"wiki/(index|overview|log|status|decisions)( \(wikid\))?\.md", re.IGNORECASE)
_SYNTHESIS = re.compile(rf"(?i:wiki/overview( \(wikid\))?|{MAPS}/.*)\.md|{BRIEFINGS}/Briefing \d{{4}}-[^/]*\.md")
_WITHDRAWAL = re.compile(rf"{WITHDRAWN}/[0-9a-f]+\.md")
_AGENTS = r"(CLAUDE|AGENTS?|GEMINI|QWEN|WARP|SKILL)(\.local|\.override)?|copilot-instructions|[^/]*\.instructions"
_AS_SPELT, _IN_ANY_CASE = (re.compile(rf"(.*/)?({_AGENTS})\.md", flags) for flags in (0, re.IGNORECASE))
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_MAX_NAME_BYTES = 150
_FOLDER = re.compile(r"\w[\w -]{0,39}(/\w[\w -]{0,39}){0,3}")


def is_housekeeping(path: str) -> bool:
    """A note about the wiki, such as the index, log, maps and reports, and no part of its knowledge."""
    is_named = bool(_HOUSEKEEPING.fullmatch(path)) or instructs_agents(path) or is_withdrawal(path)
    return (
        is_named
        or path == DISTILLED
        or is_synthesis(path)
        or within(path, MAPS, REPORTS, REVIEW, INDEXES, READINGS, LOGS)
    )


def is_synthesis(path: str) -> bool:
    """Where the overview, a topic page or a briefing is kept."""
    return _SYNTHESIS.fullmatch(path) is not None


def instructs_agents(path: str) -> bool:
    """Coding agents obey a file of such a name, in any folder. No text from a source may get into one."""
    return _AS_SPELT.fullmatch(path) is not None


def may_instruct_agents(path: str) -> bool:
    """On a disk that ignores case, `Claude.md` is `CLAUDE.md`."""
    return _IN_ANY_CASE.fullmatch(path) is not None


def is_withdrawal(path: str) -> bool:
    return _WITHDRAWAL.fullmatch(path) is not None


def is_page(path: str) -> bool:
    return path.startswith("wiki/") and path.endswith(".md") and not is_housekeeping(path)


def own_folders(config: VaultConfig) -> list[str]:
    """Those that wikid refers to by name."""
    pages = (f"{WIKI}/{kind.folder}" for kind in config.settings.page_types.values())
    fixed = (ASK, OUTPUTS, SOURCES, ANSWERS, COMPARISONS, MAPS, BRIEFINGS, REPORTS, REVIEW, INDEXES, WITHDRAWN)
    return [*fixed, SYNTHESES, READINGS, LOGS, *pages, *config.source_folders]


def schema_file(root: Path) -> Path:
    return next((root / name for name in SCHEMA_NAMES if (root / name).exists()), root / SCHEMA_NAMES[0])


def page_folder(name: str, allowed: str = "") -> str:
    """The folder under wiki/ that a schema means by this name. Empty if wikid keeps it, and it is not `allowed`."""
    name = name.removeprefix("./").strip("/").removeprefix(f"{WIKI}/")
    if name == WIKI or not _FOLDER.fullmatch(name) or any(part != file_stem(part) for part in name.split("/")):
        return ""
    taken = {SOURCES, ANSWERS, COMPARISONS, MAPS, BRIEFINGS, REPORTS, REVIEW, INDEXES, WITHDRAWN} - {allowed}
    folder = f"{WIKI}/{name}"
    return "" if within(folder.casefold(), *taken) else folder


def slug(name: str) -> str:
    """Of a name that `file_stem` made. The plus of `C++` and the point of `GPT-4.5` tell names apart."""
    words = re.sub(r"(?:[^\w\u0900-\u0eff+.]|_|\.(?!\d))+", "-", re.sub("['’]", "", name.lower()))
    return file_stem(words.strip("-") or name)


def file_stem(title: str) -> str:
    """A readable name that is legal on every system and safe inside a link."""
    name = unicodedata.normalize("NFC", title)
    name = re.sub(r"(?<=\b[A-Z])#", " Sharp", name).replace(": ", " - ")
    name = re.sub(r'[*"\\/<>:|?#^\[\]`$\x00-\x1f\x7f\u200b\u202a-\u202e\u2060-\u2069\ufeff]', " ", name)
    name = " ".join(re.sub("%+", "%", name).split()).encode()[:_MAX_NAME_BYTES].decode(errors="ignore").strip(" .~")
    name = re.sub(r"\.md$", " md", name, flags=re.IGNORECASE)
    if _WINDOWS_DEVICE.match(name):
        name = "_" + name
    return name or digest(title, length=8)
