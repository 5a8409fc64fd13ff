"""The properties of a source's page."""

from collections.abc import Sequence

from wikid.claims import Origin
from wikid.pages import compiled, schema_properties
from wikid.pages.managed_note import ManagedNote
from wikid.pages.properties import Value
from wikid.pages.schema_properties import Filled
from wikid.schema.rules import Fact, Rules
from wikid.vault import markup

_MAX_RELATED = 3
_OF_THE_ORIGIN: tuple[Fact, ...] = ("title", "url", "author", "publisher", "published")


def wanted(
    rules: Rules, managed: ManagedNote, origin: Origin, link: str, fed: Sequence[str], filled: Filled
) -> dict[str, Value]:
    """`link` leads to the source's file, and `fed` are the pages that it adds to."""
    # A value that was only read back from the page may be a person's, and must not be given as wikid's.
    shown = compiled.shown_in(managed)
    texts = {
        name: markup.property_text(value) for name in compiled.SHOWN if (value := getattr(origin, name)) != shown[name]
    }
    facts: dict[Fact, Value] = {
        "type": rules.source.name,
        "count": 1,
        "path": markup.property_text(origin.path),
        "link": link if origin.digest else markup.property_text(origin.path),
        "related": [markup.link(page) for page in fed[:_MAX_RELATED]],
        **{name: markup.property_text(getattr(origin, name)) for name in _OF_THE_ORIGIN},
    }
    return {
        "type": facts["type"],
        **texts,
        "source": facts["link"],
        "created": "",
        "updated": "",
        **schema_properties.wanted(rules, rules.source, managed, facts, filled),
        "compiler": markup.property_text(origin.compiler),
    }
