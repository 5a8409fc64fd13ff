"""The words that wikid itself puts on pages: a folder a language. Other languages get English labels."""

import tomllib
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent


@cache
def _read(code: str, pattern: str = "*.toml") -> dict[str, str]:
    entries: dict[str, str] = {}
    for file in sorted((_FOLDER / code).glob(pattern)):
        entries |= tomllib.loads(file.read_text(encoding="utf-8"))
    return entries


LANGUAGES = {file.parent.name: _read(file.parent.name, file.name) for file in sorted(_FOLDER.glob("*/name.toml"))}


@cache
def catalogue() -> dict[str, dict[str, str]]:
    """Every label, in every language that has it."""
    return {key: {code: _read(code)[key] for code in LANGUAGES if key in _read(code)} for key in _read("en")}


class Labels:
    def __init__(self, language: str) -> None:
        spelt = language.casefold().replace("_", "-").split("-")[0]
        codes = {name.casefold(): code for code, names in LANGUAGES.items() for name in names.values()}
        self.code = codes.get(spelt, spelt)
        # For prompts. A region, as in zh-TW or pt-BR, is passed on.
        name = LANGUAGES[self.code]["language_name"] if self.code in LANGUAGES else language
        self.language = f"{name} ({language})" if "-" in language and name != language else name

    def __contains__(self, key: str) -> bool:
        return key in _read("en")

    def __call__(self, key: str, /, **values: object) -> str:
        """Values are put in as they are: escape them first. A label `one|many` follows the value `n`."""
        own = _read(self.code) if self.code in LANGUAGES else {}
        forms = (own.get(key) or _read("en")[key]).split("|")
        return forms[0 if values.get("n") == 1 else -1].format(**values)
