"""A page from which so much was removed that it may have been an accident, such as a merge with an older version.

Half of its claims or more are gone, or all that one source says, with that source's line at the foot. Text that a
person removes stays removed, so nothing comes back until the box is ticked.
"""

from collections.abc import Iterator

from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.pages import citations, claim_list
from wikid.pages.context import PageContext
from wikid.pages.ledger import Ledger, key_of

SEVERITY = "warning"
_FEWEST = 2  # claims


def check(context: LintContext) -> Iterator[Finding]:
    if (wiki := context.wiki) is None:
        return
    for path, ledger in context.ledgers.items():
        if not _may_have_lost_claims(context, path, ledger) or wiki.store.is_copy(path):
            continue
        if count := _hidden_from_article(wiki, path) if ledger.kind == "subject" else _struck_from_list(wiki, path):
            yield Finding(path, 1, "", context.labels("lint_hidden_claims", n=count), offers=(("unhide", path),))


def _may_have_lost_claims(context: LintContext, path: str, ledger: Ledger) -> bool:
    """Told from what the catalog keeps, so that few pages have to be read."""
    present = {*context.notes[path].blocks, *(link.subpath.removeprefix("^") for link in context.links_in(path))}
    told = ({ref.rpartition("/")[2] for ref in mark.claims} for mark in ledger.marks if mark.claims)
    return bool(ledger.hidden or ledger.tagged("claim")) or any(map(present.isdisjoint, told))


def _hidden_from_article(wiki: PageContext, path: str) -> int:
    managed = wiki.managed(path)
    retold = citations.refs_in("\n\n".join(managed.written), path, wiki.catalog, wiki.store)
    gone = {ref for ref in managed.hidden if ref not in retold and wiki.store.claim(ref)}
    shown = {ref for _, mark in managed.pieces if mark for ref in mark.claims} | retold
    silenced = {ref.partition("/")[0] for ref in gone} - {ref.partition("/")[0] for ref in shown}
    lost_a_source = any(key_of(f"source:{source_id}") in managed.dropped for source_id in silenced)
    return len(gone) if lost_a_source or len(gone) >= max(_FEWEST, len(shown)) else 0


def _struck_from_list(wiki: PageContext, path: str) -> int:
    source = wiki.store.source_on(path)
    if source is None or not source.origin.digest:
        return 0
    listed = claim_list.read(wiki, wiki.managed(path), source.id, source.origin.path)
    return len(listed.struck) if len(listed.struck) >= max(_FEWEST, len(listed.claims)) else 0
