"""Lines for the lists on the overview, topic pages and briefings. A sentence is shown whole, or not at all."""

from collections.abc import Collection, Iterable, Iterator

from wikid.claims import NO_WITNESSES
from wikid.knowledge import credit
from wikid.knowledge.store import ClaimRelation, Source, Store, StoredClaim
from wikid.pages import citations
from wikid.pages.claim_items import speaker_label
from wikid.pages.context import PageContext
from wikid.pages.managed_note import Block, heading
from wikid.text.grammar import defines_anything, is_only_names, leans_on_context
from wikid.text.labels import Labels
from wikid.text.sentences import sentences
from wikid.text.words import overlap, terms
from wikid.vault import markup

_CUT = "…"
_LONG_SENTENCE = 300  # characters
_MAX_PAIRS = 5


def section(title: str, blocks: Iterable[Block]) -> list[Block]:
    """Nothing, if it would be empty."""
    found = list(blocks)
    return [heading(title), *found] if found else []


def page_item(context: PageContext, path: str, *, look_inside: bool = True) -> Block:
    """With the page's first sentence. One that is too long for the index is shown only with `look_inside`."""
    listed, particulars = context.store.listing(path), context.store.particulars(path)
    title, line = (listed.title, listed.summary) if listed else (path.rsplit("/", 1)[-1].removesuffix(".md"), "")
    if line.endswith(_CUT) and look_inside:
        line = particulars.opening or line
    first = next(iter(sentences(line)), "")
    is_worth_showing = first not in ("", title) and not first.endswith(_CUT) and not leans_on_context(first)
    if is_worth_showing and particulars.is_extractive:
        is_worth_showing = defines_anything(first)  # any other excerpt says little of its page
    return Block(path, f"- {markup.link(path, title)}" + (f" — {markup.text(first)}" if is_worth_showing else ""))


def links_to(context: PageContext, paths: Iterable[str]) -> str:
    return " · ".join(map(context.page_link, paths))


def source_link(source: Source) -> str:
    return markup.link(source.page, credit.short_title(source.origin))


def source_titles(sources: Iterable[Source]) -> list[tuple[str, str]]:
    """As names to link. A short title may be a subject's name too."""
    titles = ((credit.short_title(each.origin), each.page) for each in sources)
    return [(title, page) for title, page in titles if len(terms(title)) > 2]


def source_item(context: PageContext, source: Source, hidden: Collection[str]) -> Block:
    """Its date, its title and its key sentence."""
    day = source.origin.published[:10]
    start = f"- **{markup.text(day)}** {source_link(source)}" if day else f"- {source_link(source)}"
    store = context.store
    best = store.key_claim(source.id, lambda: next((c for c in key_claims(store, source) if c.claim.text), None))
    if best is None or best.ref in hidden:
        return Block(f"from {source.id}", start)
    return Block(f"from {source.id}", f"{start} — {_said(context.labels, best)}", (best.ref,))


def key_claims(store: Store, source: Source) -> list[StoredClaim]:
    """First those that can be read alone, come early, and say what the title announces."""
    title = terms(credit.short_title(source.origin))

    def rank(cited: StoredClaim) -> tuple[bool, float]:
        text = cited.claim.text
        is_unfit = not text or leans_on_context(text) or is_only_names(text) or len(text) > _LONG_SENTENCE
        return is_unfit or bool(cited.claim.exhibits), -overlap(title, terms(text)) - 1 / (3 + cited.position)

    return sorted(store.claims_from(source.id), key=rank)


def _said(labels: Labels, cited: StoredClaim) -> str:
    speaker, text = credit.speaker_of(cited), cited.claim.statement
    is_a_view = cited.claim.kind in ("opinion", "prediction") or speaker in NO_WITNESSES
    needs_a_name = is_a_view and speaker and speaker.split()[-1] not in text
    return f"{speaker_label(labels, speaker)}: {markup.text(text)}" if needs_a_name else markup.text(text)


def pairs(labels: Labels, relations: Iterable[ClaimRelation], hidden: Collection[str]) -> Iterator[Block]:
    """Each with both its sides."""
    shown: set[str] = set()
    for one, _, other in relations:
        refs = (one.ref, other.ref)
        if shown.isdisjoint(refs) and not any(ref in hidden for ref in refs) and len(shown) < 2 * _MAX_PAIRS:
            shown.update(refs)
            sides = (f"{_said(labels, side)} ({citations.link(side)})" for side in (one, other))
            yield Block("".join(refs), "- " + " ↔ ".join(sides), refs)
