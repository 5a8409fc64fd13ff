"""The sections of a subject's page that could have a page of their own."""

from dataclasses import dataclass, replace

from wikid.errors import WikidError
from wikid.pages import pieces, prose
from wikid.pages.article import Article
from wikid.pages.prose import ProseBlock
from wikid.text.words import fold, shorten
from wikid.vault import markup


@dataclass(frozen=True)
class Section:
    heading: str
    claims: tuple[str, ...]  # refs
    shared: tuple[str, ...]  # those of them that the rest of the page cites too
    prose: list[ProseBlock]  # as it would stand on a page of its own
    rest: list[ProseBlock]  # the page's prose without it


def find(article: Article, heading: str) -> Section:
    cited = _claims_by_heading(article)
    wanted = fold(" ".join(heading.lstrip("# ").split()))
    exact = [each for each in cited if fold(each) == wanted]
    found = exact or [each for each in cited if wanted and wanted in fold(each)]
    path = article.evidence.path
    if len(found) != 1:
        known = shorten("; ".join(found or cited), 600)
        raise WikidError(
            f"{path} has {'several sections like' if found else 'no section of claims called'} “{heading}”",
            f"Name one of: {known}" if known else "Split it by source, with `--source`.",
        )
    section = _section(article, found[0], cited[found[0]])
    if {each.ref for each in article.evidence.claims} <= set(section.claims) - set(section.shared):
        raise WikidError(f"“{found[0]}” holds all that {path} says", "To rename the page, rename its file.")
    return section


def _claims_by_heading(article: Article) -> dict[str, set[str]]:
    written = {heading: set(prose.cited(blocks)) for heading, blocks in prose.sections(article.prose).items()}
    return {heading: refs for heading, refs in (_excerpts_by_heading(article) | written).items() if heading and refs}


def _excerpts_by_heading(article: Article) -> dict[str, set[str]]:
    """Excerpts are headed by their source, and stand for all that it says and the prose does not tell."""
    untold = article.untold(article.evidence.claims)
    found: dict[str, set[str]] = {}
    heading = ""
    for piece, mark in article.managed.pieces:
        if mark and pieces.is_heading(piece):
            heading = markup.plain(piece.lstrip("# ")) if piece.startswith("## ") else ""
        elif (
            mark
            and mark.claims
            and heading not in found
            and piece.startswith("- ")
            and not mark.facts.startswith("item")
        ):
            source_id = mark.claims[0].partition("/")[0]
            found[heading] = {each.ref for each in untold if each.source.id == source_id}
    return found


def _section(article: Article, heading: str, refs: set[str]) -> Section:
    evidence, by_heading = article.evidence, prose.sections(article.prose)
    own = [replace(each, kind="heading") if each.is_heading else each for each in by_heading.pop(heading, [])[1:]]
    rest = [block for blocks in by_heading.values() for block in blocks]
    # Claims that say the same go together, or the old page would tell it again from another source.
    groups = [{each.ref for each in evidence.support(cited)} for cited in evidence.claims]
    claims = refs.union(*(group for group in groups if group & refs))
    staying = {*prose.cited(rest), *evidence.hidden}
    shared = claims & staying.union(*(group for group in groups if group & staying))
    return Section(heading, tuple(sorted(claims)), tuple(sorted(shared)), own, rest)
