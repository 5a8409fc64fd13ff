"""Links to claims."""

import re
from collections.abc import Iterable

from wikid.knowledge import credit
from wikid.knowledge.store import Store, StoredClaim
from wikid.vault import links, markup
from wikid.vault.catalog import Catalog


def link(cited: StoredClaim) -> str:
    return markup.link(cited.source.page, credit.label(cited.source.origin), f"^{cited.claim.id}")


def cite(claims: Iterable[StoredClaim]) -> str:
    return "(" + "; ".join(dict.fromkeys(map(link, claims))) + ")"


def cited_sentence(markdown: str, claims: Iterable[StoredClaim]) -> str:
    """The citation goes before a closing full stop or colon."""
    ending = re.search(r"(?<![.\\])[.:。：]$", markdown)
    return f"{markdown[: ending.start()]} {cite(claims)}{ending[0]}" if ending else f"{markdown} {cite(claims)}"


def refs_in(markdown: str, path: str, catalog: Catalog, store: Store) -> set[str]:
    """The claims that a text in the note at `path` cites, whether or not they still stand."""
    found = set()
    for each in links.scan(markdown) if "^c-" in markdown else ():
        source = store.source_on(catalog.resolver.resolve(each.target, path) or "")
        if source and each.subpath.startswith("^c-"):
            found.add(f"{source.id}/{each.subpath[1:]}")
    return found
