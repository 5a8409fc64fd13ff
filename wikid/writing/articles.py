"""The assignment for a subject's article."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from wikid.knowledge.store import Store, StoredClaim
from wikid.pages import citations, prose
from wikid.pages.article import Article
from wikid.pages.context import PageContext
from wikid.pages.kinds import subject
from wikid.pages.prose import Prose, ProseBlock
from wikid.text.words import count_tokens, overlap, shorten, terms
from wikid.vault import links
from wikid.vault.writer import Operation
from wikid.writing import templates
from wikid.writing.assignment import FULL_PAGE_WORDS, SHORT_PAGE_WORDS, Assignment
from wikid.writing.evidence import tokens_of
from wikid.writing.forms import Form
from wikid.writing.schema import Schema

_LEAST_WORDS, _WORDS_A_SOURCE, _WORDS_A_TOKEN = 40, 60, 0.4
_WORDS_A_CLAIM, _TOKENS_A_WORD = 30, 1.6
_WORTH_EVERYTHING = 300  # words. A shorter page is not shown all that its sources say
_MAX_CLAIMS_TO_WRITE_ANEW = 100
_NEIGHBOURS = 2  # claims on either side of a mention
_WIDE_SOURCES = 12
_SHARED_PAGES = 3
_SHOWN_TOKENS = 1300  # a longer page is revised by section
_THEIR_CHARACTERS = 1500


def assignment(context: PageContext, schema: Schema, path: str, *, afresh: bool) -> Assignment | None:
    article = subject.load(context, path)
    if article is None:
        return None
    evidence, record = article.evidence, article.record
    is_revision = bool(article.prose) and not (afresh or _is_past_patching(article))
    own = [*(side for sides in evidence.disputes for side in sides), *evidence.by_importance, *evidence.outdated]
    opposed = [each for each in evidence.relations if each.kind != "same"]
    if is_revision:
        unseen = {source.id for source in article.unseen_sources}
        own = article.untold([cited for cited in own if cited.source.id in unseen])
        opposed = opposed if article.has_new_disagreement else []
    essential = [*(side for each in opposed for side in (each.one, each.other)), *own]
    shown = _to_revise(article.prose, essential) if is_revision else []
    is_free = record.guest or (is_revision and not templates.is_followed(article.kind.sections, article.prose))
    template = () if is_free else article.kind.sections
    form = None if record.guest else Form.of(context, record.name, article.kind, article.managed, article.related)

    def publish(op: Operation, revise: Callable[[Prose], Prose], is_partial: bool) -> None:
        # Read again, since a person may have typed in it while the model was writing.
        if now := subject.load(context, path, op):
            is_fresh = is_partial or not is_revision
            partial = is_partial or (is_revision and now.record.partial)
            recipe = schema.recipe if is_fresh else now.record.recipe
            blocks = revise([] if is_fresh else now.prose)
            now.filled = {**now.filled, **form.filled} if form else {}
            now.written(templates.in_order(template, blocks), recipe, partial=partial)
            subject.render(context, op, now)

    earned = max(_words_planned(context.store, article), templates.WORDS_A_SECTION * len(template))
    is_full_page = earned >= FULL_PAGE_WORDS
    words = FULL_PAGE_WORDS if is_full_page else min(earned, SHORT_PAGE_WORDS)
    return Assignment(
        path=path,
        title=record.name,
        task=f"{'Revise the' if is_revision else 'An'} article on {record.name} ({record.page_type}).",
        words=_growth(article.prose, words, len(essential)) if is_revision else words,
        essential=list({cited.ref: cited for cited in essential if cited.ref not in evidence.hidden}.values()),
        publish=publish,
        wide=lambda: _wide(context.store, article, own, everything=not is_revision and words >= _WORTH_EVERYTHING),
        shown=shown,
        is_revision=is_revision,
        notes=list(_notes(article, schema, shown, is_revision)),
        hidden=evidence.hidden,
        related=article.related,
        is_full_page=is_full_page and not is_revision,
        is_growth=is_revision,
        template=template,
        form=form,
    )


def _is_past_patching(article: Article) -> bool:
    """It lost its lead with a claim, and is small enough to be written anew."""
    has_lead = bool(prose.sections(article.prose)[""])
    return article.record.damaged and not has_lead and len(article.evidence.claims) <= _MAX_CLAIMS_TO_WRITE_ANEW


def _words_planned(store: Store, article: Article) -> int:
    """The number of claims does not tell a main subject from one that is often named, so the plan goes first."""
    if article.record.length == "full":
        return FULL_PAGE_WORDS
    earned = _words_earned(store, article)
    return min((earned + _LEAST_WORDS) // 2, SHORT_PAGE_WORDS) if article.record.length == "brief" else earned


def _words_earned(store: Store, article: Article) -> int:
    """A subject that several sources turn to, or that one is about, gets a full article."""
    evidence = article.evidence
    earned = (
        _LEAST_WORDS + _WORDS_A_TOKEN * tokens_of(evidence.claims) + _WORDS_A_SOURCE * (len(evidence.by_source) - 1)
    )
    if evidence.main_sources:
        # What such a source says around the subject explains it too.
        around = sum(tokens_of(store.claims_from(each)) for each in sorted(evidence.main_sources)[:_WIDE_SOURCES])
        return round(earned * 2 + _WORDS_A_TOKEN * around / 3)
    if article.record.is_idea:
        # Few lines may name an idea that many explain, so the writer must see them all, and judge.
        return max(round(earned * 5 / 4), _WORTH_EVERYTHING)
    # The story of a person or body that no source is about is told on other pages.
    return round(earned * (5 / 4 if article.record.category == "other" else 2 / 3))


def _growth(standing: Prose, words: int, new_claims: int) -> int:
    """A page that is revised for a year must not become a heap, so it slows down at twice its first length."""
    left = 2 * words - round(_size(standing) / _TOKENS_A_WORD)
    return max(_WORDS_A_CLAIM, min(left, words, _WORDS_A_CLAIM * (new_claims + 2)))


def _wide(store: Store, article: Article, own: list[StoredClaim], *, everything: bool) -> list[list[StoredClaim]]:
    """What explains a subject often does not name it."""
    places = {(cited.source.id, cited.position) for cited in own}
    sources = list(dict.fromkeys(cited.source.id for cited in own))[:_WIDE_SOURCES]
    claims = [cited for source_id in sources for cited in store.claims_from(source_id)]
    kindred = _kindred_sources(store, article, sources) if everything else []
    near = range(-_NEIGHBOURS, _NEIGHBOURS + 1)
    return [
        [cited for cited in claims if any((cited.source.id, cited.position + step) in places for step in near)],
        [cited for cited in claims if cited.source.id in article.evidence.main_sources],
        claims if everything else [],
        [cited for each in kindred for cited in store.claims_from(each)],
    ]


def _kindred_sources(store: Store, article: Article, own: list[str]) -> list[str]:
    """Those that tell the same story without naming the subject, as they feed several of its neighbours."""
    shared = Counter(each for page in article.related for each in {each for each, _ in store.subjects_on(page)})
    kindred = (each for each, pages in shared.items() if pages >= _SHARED_PAGES and each not in own)
    return sorted(kindred, key=lambda each: (-shared[each], each))[:_WIDE_SOURCES]


def _size(blocks: Iterable[ProseBlock]) -> int:
    return sum(count_tokens(block.text) for block in blocks)


def _to_revise(written: Prose, new: Sequence[StoredClaim]) -> list[ProseBlock]:
    """The whole page or, of a long one, the lead and the sections that the new claims are closest to."""
    sections = prose.sections(written)
    news = terms(" ".join(cited.claim.text for cited in new))
    refs = {cited.ref for cited in new}

    def nearness(title: str) -> tuple[bool, bool, float]:
        blocks = sections[title]
        return (
            not title,
            not refs.isdisjoint(prose.cited(blocks)),
            overlap(news, terms(" ".join(b.text for b in blocks))),
        )

    chosen: list[str] = []
    for title in sorted(sections, key=nearness, reverse=True):
        if len(chosen) < 2 or _size(block for each in (*chosen, title) for block in sections[each]) <= _SHOWN_TOKENS:
            chosen.append(title)
    return [block for title, blocks in sections.items() if title in chosen for block in blocks]


def _notes(article: Article, schema: Schema, shown: Prose, is_revision: bool) -> Iterable[str]:
    if is_revision and (others := [t for t in prose.sections(article.prose) if t not in prose.sections(shown)]):
        yield "It also has these sections, which stay as they are: " + "; ".join(others)
    if is_revision and article.record.damaged:
        yield "Some of its text has gone, with claims that no longer stand. Mend whatever now reads oddly."
    for title, instruction in schema.sections.get(article.record.page_type, []):
        yield f'The owner wants a section "{title}", if it suits the subject: {instruction}'
    # A page that wikid only appends to is the person's own note, which is not sent.
    if not article.record.guest and (theirs := " ".join(article.managed.written)):
        words = links.labels_only(citations.MARKS.sub("", links.without_comments(theirs)))
        yield f"The owner has written this on the page. Do not repeat it: {shorten(words, _THEIR_CHARACTERS)}"
