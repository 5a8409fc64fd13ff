"""Search over sources, pages and notes: keywords, the link graph, and embeddings if they are configured."""

from wikid.search.index import Hit, Index, Match, Scope, is_inside
from wikid.search.keywords import Query
from wikid.search.passages import Passage

__all__ = ["Hit", "Index", "Match", "Passage", "Query", "Scope", "is_inside"]
