"""The assignment for the summary that opens a source page."""

from collections.abc import Callable

from wikid.knowledge import credit
from wikid.knowledge.store import Store, StoredClaim
from wikid.pages import compiled
from wikid.pages.context import PageContext
from wikid.pages.kinds import source as source_page
from wikid.pages.prose import Prose
from wikid.vault.writer import Operation
from wikid.writing import templates
from wikid.writing.assignment import FULL_PAGE_WORDS, Assignment, Room
from wikid.writing.evidence import tokens_of, within
from wikid.writing.forms import Form

_LEAST_WORDS, _WORDS_A_TOKEN = 140, 0.45
_ELSEWHERE = 25  # claims
_STRIDE = 7  # so that the claims which fit span a long source


def assignment(context: PageContext, path: str, room: Room) -> Assignment | None:
    store = context.store
    source, whole = store.source_on(path), compiled.load(context, path)
    if source is None or whole is None:
        return None
    claims = store.claims_from(source.id)
    key = {claim_id for chunk in whole.chunks for claim_id in chunk.takeaways}
    ranked = sorted(claims, key=lambda cited: (cited.claim.id not in key, cited.position % _STRIDE))
    others = [each.other for each in store.relations(claims) if each.kind != "same"]
    managed, rules, title = context.managed(path), context.rules, credit.short_title(source.origin)
    hidden, template = managed.hidden, rules.source.sections
    form = Form.of(context, title, rules.source, managed, (page for _, page in store.subjects(source.id) if page))

    def publish(op: Operation, revise: Callable[[Prose], Prose], _: bool) -> None:
        if now := compiled.load(context, path):
            summary = [block for block in revise([]) if hidden.isdisjoint(block.claims)]
            source_page.render(context, op, path, now, summary=summary, due=False, filled=form.filled if form else {})

    earned = max(round(_LEAST_WORDS + _WORDS_A_TOKEN * tokens_of(claims)), templates.WORDS_A_SECTION * len(template))
    return Assignment(
        path=path,
        title=title,
        task=f"A summary of the source “{title}”.",
        words=min(earned, FULL_PAGE_WORDS),
        essential=within((cited for cited in (*ranked, *others) if cited.ref not in hidden), room.prompt * 2 // 3),
        publish=publish,
        wide=lambda: [_said_elsewhere(store, source.id)],
        hidden=hidden,
        is_article=False,
        is_full_page=earned >= FULL_PAGE_WORDS,
        template=template,
        form=form,
    )


def _said_elsewhere(store: Store, source_id: str) -> list[StoredClaim]:
    """What other sources say first of this one's main subjects, so that the summary can tell what it adds."""
    pages = [page for subject, page in store.subjects(source_id) if page and subject.central]
    said = (cited for page in pages for cited in store.claims_about(page) if cited.source.id != source_id)
    return sorted(said, key=lambda cited: cited.position)[:_ELSEWHERE]
