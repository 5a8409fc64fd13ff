"""Who speaks in a source, when, and whether independently of the others."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from wikid.claims import ASSISTANT, Origin, year_of
from wikid.knowledge.store import StoredClaim
from wikid.text.words import shorten

_NOT_A_PERSON = re.compile(r"wiki|contributor|staff|team|editor|admin|貢献者|贡献者|\d|@", re.IGNORECASE)


def site_of(url: str) -> str:
    try:
        host = urlsplit(url).hostname or ""
    except ValueError:
        return ""
    return re.sub(r"^(www|m|[a-z]{2})\.(?=[^.]{4,}\.)", "", host)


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


def date_of(cited: StoredClaim) -> str:
    return cited.claim.as_of or cited.source.origin.published[:10]


def witnesses(claims: Sequence[StoredClaim]) -> int:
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
