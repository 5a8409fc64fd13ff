"""The schema note, in which the user says what the wiki is for and which sections each type of page has."""

import logging
import re
from dataclasses import dataclass

from wikid.claims import EXTRACTIVE
from wikid.config import VaultConfig
from wikid.digests import digest
from wikid.text import header
from wikid.text.decoding import decode
from wikid.text.words import count_tokens, name_key, shorten
from wikid.vault import layout

_SHARE_OF_CONTEXT = 5  # the note may take a fifth
_log = logging.getLogger(__name__)
_MAX_SECTIONS = 8
_SECTION = re.compile(r"[-*+] +(?:\*\*(.+?):?\*\*\s*[:：—–-]?|(.+?)(?:[:：]| [—–-] ))\s*(.+)")


@dataclass(frozen=True)
class Schema:
    guidance: str
    sections: dict[str, list[tuple[str, str]]]  # for each page type: (heading, instruction)
    recipe: str  # changes when a recompile could give other pages

    @classmethod
    def read(cls, config: VaultConfig) -> "Schema":
        file = layout.schema_file(config.root)
        text = header.split(decode(file.read_bytes())).body if file.exists() else ""
        settings = config.settings
        types = {name_key(word): name for name, kind in settings.page_types.items() for word in (kind.folder, name)}
        guidance, current = [], None
        sections: dict[str, list[tuple[str, str]]] = {}
        for line in filter(None, map(str.strip, re.sub(r"(?s)<!--.*?-->|%%.*?%%", "", text).split("\n"))):
            if line.startswith("#"):
                current = types.get(name_key(re.sub(r"(?i)^#+|\bpages?$", "", line).strip()))
            elif current and (item := _SECTION.fullmatch(line)):
                sections.setdefault(current, []).append((shorten(item[1] or item[2], 80), item[3]))
            elif not current:
                guidance.append(line)
        sections = {kind: wanted[:_MAX_SECTIONS] for kind, wanted in sections.items()}
        told = " ".join(guidance)
        if settings.model is None:
            return cls("\n".join(guidance), sections, digest(EXTRACTIVE, settings.language, length=8))
        models = [settings.model.name_for(task) for task in ("extract", "relate", "compose")]
        rules = (told,) if settings.background else (told, "no background")
        return cls(
            "\n".join(guidance), sections, digest(models, settings.language, settings.types, *rules, sections, length=8)
        )

    def guidance_within(self, context_tokens: int) -> str:
        """All of it, unless that would crowd out the work."""
        room = context_tokens // _SHARE_OF_CONTEXT
        if (size := count_tokens(self.guidance)) <= room:
            return self.guidance
        _log.warning("Only the start of the schema note is used: it has %d tokens, and %d fit.", size, room)
        return self.guidance[: len(self.guidance) * room // size]
