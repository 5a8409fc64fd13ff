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
from wikid.passes import backlog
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
    first: list[str] = []  # paths of those that a first run compiles
    waiting: list[str] = []
    folder: tuple[str, int] | None = None


def begin(editor: Editor) -> None:
    with editor.change("adopt", "wiki/") as op:
        for decision in consent.asked_for(editor):
            editor.decide(op, decision, editor.labels(f"decision_adopt_{decision.about[0]}"))


def preview(context: PageContext, plan: Plan, labels: Labels) -> tuple[list[str], list[str]]:
    """In lines of Markdown: how things stand, and what consent would change. No lines if it would change nothing."""
    pages = context.store.foreign_pages()
    if not pages or consent.is_given(context) or context.config.settings.why_read_only:
        return [], []
    survey, due = _surveyed(context, plan, pages), passages.would_gain(context)
    if not (survey.cited or survey.folder or due or consent.asked_for(context)[1:]):
        return [], []
    standing = [labels("moving_pages", n=len(pages)), *_as_it_stands(context, plan, labels, survey)]
    return standing, list(_with_consent(context, plan, labels, due))


def _surveyed(context: PageContext, plan: Plan, pages: list[str]) -> _Survey:
    """It reads every page, so it is kept until a page or a source changes."""
    unread, is_full = plan.in_state("queued", "indexed"), backlog.is_full(plan)
    inputs = digest([(path, context.catalog.digest(path)) for path in pages], [each.path for each in unread], is_full)
    survey = context.store.db.get(_SURVEY, _Survey, _Survey())
    if survey.inputs != inputs:
        cited = CitedSources(context)
        sorted_out = backlog.first_run(cited, unread, is_full=is_full)
        summaries = sum(cited.summary_of(entry) is not None for entry in sorted_out.cited)
        folder = None if sorted_out.cited or plan.compiled else _folder_of_sources(context, pages)
        paths = ([entry.path for entry in each] for each in (sorted_out.compiled, sorted_out.waiting))
        survey = _Survey(inputs, len(sorted_out.cited), summaries, next(paths), next(paths), folder)
        context.store.db.put(_SURVEY, survey)
    return survey


def _as_it_stands(context: PageContext, plan: Plan, labels: Labels, survey: _Survey) -> Iterator[str]:
    settings, is_first_run = context.config.settings, backlog.is_first_run(context)
    if survey.cited:
        yield labels("moving_cited", n=survey.cited, summaries=survey.summaries)
    now = survey.first if is_first_run and settings.compile == "eager" else []
    waiting = [path for path in (*survey.waiting, *survey.first) if path not in now]
    for key, paths in (("moving_now", now), ("moving_waiting", waiting)):
        if paths:
            yield f"{labels(key, n=len(paths))} {price(labels, estimate(context, [plan.entries[p] for p in paths]))}"
    if is_first_run:
        yield labels("moving_own_notes")
    if survey.folder:
        yield labels("moving_folder", folder=markup.code_span(survey.folder[0]), n=survey.folder[1])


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
