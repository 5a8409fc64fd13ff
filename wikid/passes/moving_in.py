"""What moving in with a wiki that is kept already would do and cost, told before any of it is done."""

import math
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from wikid.digests import digest
from wikid.pages.context import PageContext
from wikid.pages.editor import Editor
from wikid.pages.guest import consent, passages
from wikid.pages.guest.cited import CitedSources
from wikid.pages.housekeeping import own_path
from wikid.passes import backlog, first_look
from wikid.passes.estimate import Estimate, estimate, estimate_batch, estimate_passages, price, total
from wikid.passes.queue import Plan
from wikid.text.labels import Labels
from wikid.vault import layout, markup
from wikid.walk import within

_SURVEY = "moving in"
_LEAST_CITED = 3  # files in a folder, for it to look like a folder of sources
_PAGES_A_CLIP = 3  # of the owner's, that gain passages


class _Survey(Struct, frozen=True):
    """Of the sources that are not compiled."""

    inputs: str = ""
    cited: int = 0
    summaries: int = 0
    others: list[str] = []  # paths
    folder: tuple[str, int] | None = None


def consent_to_all(editor: Editor) -> None:
    with editor.change("adopt", "wiki/") as op:
        for decision in consent.asked_for(editor):
            editor.decide(op, decision, editor.labels(f"decision_adopt_{decision.about[0]}"))


def is_kept(context: PageContext, plan: Plan) -> bool:
    """Whether the pages that wikid did not make are a wiki, and not just a few notes."""
    if not (pages := context.store.foreign_pages()):
        return False
    if len(pages) > backlog.FEW or consent.asked_for(context)[1:]:
        return True
    survey = _surveyed(context, plan)
    return bool(survey.cited or survey.folder)


def preview(context: PageContext, plan: Plan, labels: Labels) -> tuple[list[str], list[str]]:
    """In lines of Markdown: how things stand, and what consent would change. No lines if it would change nothing."""
    pages = context.store.foreign_pages()
    if not pages or consent.is_given(context) or context.config.settings.why_read_only:
        return [], []
    due = passages.would_gain(context)
    if not (due or first_look.recall(context) or is_kept(context, plan)):
        return [], []
    standing = [labels("moving_pages", n=len(pages)), *_as_it_stands(context, plan, labels)]
    return standing, list(_with_consent(context, plan, labels, due))


def _surveyed(context: PageContext, plan: Plan) -> _Survey:
    """It reads every page, so it is kept until a page or a source changes."""
    pages, unread = context.store.foreign_pages(), plan.in_state("queued", "indexed")
    digests = context.catalog.digests()
    inputs = digest([(path, digests.get(path)) for path in pages], [each.path for each in unread])
    survey = context.store.db.get(_SURVEY, _Survey, _Survey())
    if survey.inputs != inputs:
        cited = CitedSources(context)
        others = [entry.path for entry in unread if not cited.has(entry)]
        count, summaries = len(unread) - len(others), sum(cited.summary_of(entry) is not None for entry in unread)
        folder = None if count or plan.compiled else _folder_of_sources(context, pages)
        survey = _Survey(inputs, count, summaries, others, folder)
        context.store.db.put(_SURVEY, survey)
    return survey


def _as_it_stands(context: PageContext, plan: Plan, labels: Labels) -> Iterator[str]:
    survey, settings = _surveyed(context, plan), context.config.settings
    if survey.cited:
        yield labels("moving_cited", n=survey.cited, summaries=survey.summaries)
    if survey.others:
        guess = estimate(context, [plan.entries[path] for path in survey.others])
        yield f"{labels('moving_waiting', n=len(survey.others))} {price(labels, guess)}"
    if survey.folder:
        yield labels("moving_folder", folder=markup.code_span(survey.folder[0]), n=survey.folder[1])
    if backlog.is_first_run(context):
        yield labels("moving_own_notes")
        if settings.model and settings.lint.review_tokens:
            yield labels("moving_review", tokens=f"{settings.lint.review_tokens:,}")


def _folder_of_sources(context: PageContext, pages: list[str]) -> tuple[str, int] | None:
    """The folder outside wiki/ whose files the pages link to most, with their number."""
    catalog = context.catalog
    notes = filter(None, map(catalog.note, pages))
    linked = {
        catalog.resolver.resolve(link.target, note.path) for note in notes for link in note.links if not link.embed
    }
    outside = (
        path for path in linked if path and "/" in path and not within(path, *layout.own_folders(context.config))
    )
    folders = Counter(path.partition("/")[0] for path in sorted(outside) if not within(path, layout.WIKI))
    return next((each for each in folders.most_common(1) if each[1] >= _LEAST_CITED), None)


def _with_consent(context: PageContext, plan: Plan, labels: Labels, due: list[str]) -> Iterator[str]:
    settings = context.config.settings
    for decision in consent.asked_for(context):
        name, *path = decision.about
        if name == "pages":
            yield labels("moving_passages" if settings.model else "moving_excerpts")
        elif name != "overview" or settings.model:
            ours = markup.code_span(own_path(context.catalog, "log"))
            yield labels(f"moving_{name}", path=markup.code_span(path[0]), ours=ours)
    if due:
        sizes = [note.length for note in map(context.catalog.note, due) if note]
        yield f"{labels('moving_at_once', n=len(due))} {price(labels, estimate_passages(settings, sizes))}"
    if settings.model and (guess := _a_clip(context, plan)):
        yield f"{labels('moving_a_clip')} {price(labels, guess)}"
    yield labels("moving_undo", decisions=markup.code_span(own_path(context.catalog, "decisions")))


def _a_clip(context: PageContext, plan: Plan) -> Estimate | None:
    """One of the median size, and passages in a few pages of the mean size."""
    settings = context.config.settings
    entries = sorted((entry for entry in plan.entries.values() if entry.tokens), key=lambda entry: entry.tokens)
    if not (entries and settings.model):
        return None
    sizes = [note.length for note in map(context.catalog.note, context.store.foreign_pages()) if note]
    pages = estimate_passages(settings, [math.ceil(sum(sizes) / len(sizes))] * _PAGES_A_CLIP)
    return total(estimate_batch(context, [entries[len(entries) // 2]]), pages)
