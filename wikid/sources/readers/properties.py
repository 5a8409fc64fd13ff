"""What the properties of a Markdown source say of it."""

import re

from wikid.text import header
from wikid.text.tidy import tidy

# Found in the text, since properties that are not valid YAML must not hide it.
_AGENTS_PROPERTY = re.compile(r"""^added_by: *["']?agent\b""", re.MULTILINE)


class SourceProperties:
    def __init__(self, text: str) -> None:
        found, self.problem = header.parse(text)
        self.values = {key.casefold(): value for key, value in found.items()}
        self.is_an_agents = _AGENTS_PROPERTY.search(text) is not None

    def first(self, *keys: str) -> str:
        return next((tidy(text) for key in keys if (text := header.string(self.values.get(key)))), "")

    @property
    def url(self) -> str:
        addresses = map(self.first, ("source", "url", "link"))
        return next((address for address in addresses if re.fullmatch(r"https?://\S+", address)), "")

    @property
    def created(self) -> str:
        return self.first("created", "clipped")

    @property
    def focus(self) -> str:
        return self.first("focus")
