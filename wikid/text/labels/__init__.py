"""The words that wikid itself puts on pages, in the wiki's language. Other languages get English labels."""

import tomllib
from functools import cache
from pathlib import Path

LANGUAGES = {"en": "English", "zh": "Chinese", "it": "Italian", "pt": "Portuguese"}
_NATIVE_NAMES = {"中文": "zh", "italiano": "it", "português": "pt"}


@cache
def catalogue() -> dict[str, dict[str, str]]:
    entries: dict[str, dict[str, str]] = {}
    for file in sorted(Path(__file__).parent.glob("*.toml")):
        entries |= tomllib.loads(file.read_text(encoding="utf-8"))
    return entries


class Labels:
    def __init__(self, language: str) -> None:
        spelt = language.casefold().replace("_", "-").split("-")[0]
        codes = {name.casefold(): code for code, name in LANGUAGES.items()} | _NATIVE_NAMES
        self.code = codes.get(spelt, spelt)
        # For prompts. A region, as in zh-TW or pt-BR, is passed on.
        name = LANGUAGES.get(self.code, language)
        self.language = f"{name} ({language})" if "-" in language and name != language else name

    def __call__(self, key: str, /, **values: object) -> str:
        """Values are put in as they are: escape them first. A label `one|many` follows the value `n`."""
        entry = catalogue()[key]
        forms = entry.get(self.code, entry["en"]).split("|")
        return forms[0 if values.get("n") == 1 else -1].format(**values)
