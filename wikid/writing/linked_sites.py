"""Where a claim's source links for it. Without that, a writer calls a figure unsourced that the source credits."""

from functools import cache

from wikid.knowledge import credit
from wikid.knowledge.store import StoredClaim
from wikid.sources.cache import SourceCache

_MOST = 2  # for one claim


class LinkedSites:
    def __init__(self, source_cache: SourceCache) -> None:
        self._source_cache = source_cache
        self._by_sentence = cache(self._read)

    def of(self, cited: StoredClaim) -> list[str]:
        """Those outside the source's own site."""
        origin = cited.source.origin
        hosts = (host for quote in cited.claim.quotes for host in self._by_sentence(origin.path).get(quote.text, ()))
        sites = dict.fromkeys(credit.site_of(f"//{host}") for host in hosts)
        return [site for site in sites if site not in ("", credit.site_of(origin.url))][:_MOST]

    def _read(self, path: str) -> dict[str, list[str]]:
        document = self._source_cache.document(path)
        return {unit.text: [host for _, host in unit.sites] for unit in (document.units if document else ())}
