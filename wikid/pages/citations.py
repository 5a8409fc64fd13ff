"""Links to claims, and what they are called."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

from wikid.claims import ASSISTANT
from wikid.pages.ledger import Origin
from wikid.pages.store import Cited, Store
from wikid.vault import links, markup
from wikid.vault.catalog import Catalog
from wikid.words import shorten

_NOT_A_PERSON = re.compile(r"wiki|contributor|staff|team|editor|admin|貢献者|贡献者|\d|@", re.IGNORECASE)


def site_of(url: str) -> str:
    try:
        host = urlsplit(url).hostname or ""
    except ValueError:
        return ""
    return re.sub(r"^(www|m|[a-z]{2})\.(?=[^.]{4,}\.)", "", host)


def year_of(date: str) -> str:
    found = re.search(r"\b(1\d|2[01])\d\d(?!\d)", date)
    return found[0] if found else ""


def short_title(origin: Origin) -> str:
    """Without the site's name, which clippers leave at the end."""
    if not origin.url:
        return origin.title
    first = re.split(r" [-–—|·] ", origin.title)
    if len(first) > 1 and len(first[0]) > 3:
        return origin.title[: origin.title.rindex(first[-1]) - 3]
    return origin.title


def _author_or_site(origin: Origin) -> str:
    authors = origin.author.split(", ")
    who = site_of(origin.url)
    if origin.author and len(authors[0].split()) <= 3 and not _NOT_A_PERSON.search(origin.author):
        who = authors[0] + (" et al." if len(authors) > 1 else "")
    return who


def voice(origin: Origin) -> str:
    """To whom a source's own opinions are attributed."""
    return _author_or_site(origin) or shorten(short_title(origin), 40)


def label(origin: Origin) -> str:
    """Author or site and year, else a short title."""
    who, year = _author_or_site(origin), year_of(origin.published)
    return f"{shorten(who, 30)} {year}" if who and year else shorten(short_title(origin), 28)


def link(cited: Cited) -> str:
    return markup.link(cited.source.page, label(cited.source.origin), f"^{cited.claim.id}")


def cite(claims: Iterable[Cited]) -> str:
    return "(" + "; ".join(dict.fromkeys(map(link, claims))) + ")"


def cited_sentence(markdown: str, claims: Iterable[Cited]) -> str:
    """The citation goes before a closing full stop or colon."""
    ending = re.search(r"(?<![.\\])[.:。：]$", markdown)
    return f"{markdown[: ending.start()]} {cite(claims)}{ending[0]}" if ending else f"{markdown} {cite(claims)}"


def date_of(cited: Cited) -> str:
    return cited.claim.as_of or cited.source.origin.published[:10]


def refs_in(markdown: str, path: str, catalog: Catalog, store: Store) -> set[str]:
    """The claims that a text in the note at `path` cites, whether or not they still stand."""
    found = set()
    for each in links.scan(markdown) if "^c-" in markdown else ():
        source = store.source_on(catalog.resolver.resolve(each.target, path) or "")
        if source and each.subpath.startswith("^c-"):
            found.add(f"{source.id}/{each.subpath[1:]}")
    return found


def witnesses(claims: Sequence[Cited]) -> int:
    """How many independent sources speak. Copies of one article count once, and a chatbot not at all."""
    origins = {cited.source.id: cited.source.origin for cited in claims if cited.claim.speaker != ASSISTANT}
    independent: list[Origin] = []
    for origin in origins.values():
        if not any(are_copies(origin, other) for other in independent):
            independent.append(origin)
    return len(independent)


def are_copies(one: Origin, other: Origin) -> bool:
    shared = len(set(one.sketch) & set(other.sketch))
    return (bool(one.url) and one.url == other.url) or 2 * shared > min(len(one.sketch), len(other.sketch)) > 2
