"""Make one page two. It is a line in decisions.md, so removing the line joins them again."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from wikid.actions import sections
from wikid.claims import Decision, Detail, Subject
from wikid.errors import WikidError
from wikid.knowledge import credit, identity, splits
from wikid.knowledge.store import Store
from wikid.lint.namesakes import qualified
from wikid.pages.article import Article, record_of
from wikid.pages.context import PageContext
from wikid.pages.editor import Editor
from wikid.pages.kinds import subject as subject_page
from wikid.pages.prose import Prose
from wikid.text.words import fold, name_key, runs, shorten
from wikid.vault.writer import Operation

_MAX_NAME_CHARACTERS = 100
_MARKUP = re.compile(r"[\[\]`<>|^]")
_NAME_IT = "Give the new page another name with `--name NAME`."


class Part(NamedTuple):
    """The sources that mean another thing than the rest of a page does."""

    source_ids: tuple[str, ...]
    name: str = ""


def article_at(context: PageContext, path: str) -> Article:
    article = subject_page.load(context, path)
    if article is None or not article.evidence.claims:
        raise WikidError(
            f"{path} is not a page that wikid compiles from claims", "Only entity and concept pages can be split."
        )
    return article


def by_source(editor: Editor, path: str, parts: Sequence[Part]) -> list[str]:
    """Returns the page of each part, which is new unless the part is named after one that exists."""
    with editor.change("split", _title(editor, path)) as op:
        article = article_at(editor, path)
        _check_sources(editor, article, {source_id for part in parts for source_id in part.source_ids})
        pages = []
        for part in parts:
            origins = [each.origin for each in article.evidence.by_source if each.id in part.source_ids]
            name = _checked_name(
                editor, article, part.name or qualified(article.record.name, credit.short_title(origins[0]))
            )
            names = _names_on(editor.store, article, part.source_ids)
            detail = Detail(names=names, sources=tuple(sorted(part.source_ids)))
            remark = shorten(", ".join(origin.path for origin in origins), 300)
            pages.append(_decide(editor, op, Decision("split", (article.record.name, name), detail), remark))
            _hand_over(editor, op, article, pages[-1])
        op.title = f"{article.record.name} → {', '.join(_title(editor, page) for page in pages)}"
    return pages


def by_section(editor: Editor, path: str, heading: str, name: str = "") -> str:
    """Returns the new page. It takes the section's prose, and what a person wrote there stays where it is."""
    with editor.change("split", _title(editor, path)) as op:
        article = article_at(editor, path)
        section, old_name = sections.find(article, heading), article.record.name
        name = _checked_name(editor, article, name or _named_after(old_name, section.heading))
        if taken := editor.store.page_titled(name):
            raise WikidError(f"{taken} already has the name “{name}”", _NAME_IT)
        names = _names_on(editor.store, article, {each.partition("/")[0] for each in section.claims})
        detail = Detail(names=names, claims=section.claims, shared=section.shared)
        page = _decide(editor, op, Decision("split", (old_name, name), detail), section.heading)
        _hand_over(editor, op, article, page, section.prose)
        _keep_the_rest(editor, op, article, section.rest)
        op.title = f"{old_name} → {name}"
    return page


def missing_pages(store: Store) -> Iterator[Subject]:
    """The subjects that were split off and have no page, as when their sources were away for a while."""
    for split in splits.among(store.decisions):
        name = split.about[1]
        found = (each for _, each, _ in store.subjects_keyed([name_key(name)]) if each.name == name)
        if (subject := next(found, None)) and not store.page_titled(name) and not _ruling_on(store, subject):
            yield subject


def _title(context: PageContext, path: str) -> str:
    return record.name if (record := record_of(context.ledger(path))) else path


def _named_after(name: str, heading: str) -> str:
    return shorten(heading if fold(name) in fold(heading) else f"{name} – {heading}", _MAX_NAME_CHARACTERS).rstrip("…")


def _check_sources(context: PageContext, article: Article, source_ids: set[str]) -> None:
    feeding, path = {each.id: each.origin.path for each in article.evidence.by_source}, article.evidence.path
    for source_id in sorted(source_ids - feeding.keys()):
        source = context.store.source(source_id)
        raise WikidError(
            f"{source.origin.path if source else 'A source that is gone'} gives nothing to {path}",
            f"Its sources are: {shorten(', '.join(sorted(feeding.values())), 600)}",
        )
    if source_ids == feeding.keys():
        raise WikidError(
            f"No source would be left on {path}",
            "Name only the sources that mean the other thing. To rename the page, rename its file.",
        )


def _checked_name(context: PageContext, article: Article, wanted: str) -> str:
    name, store = " ".join(_MARKUP.sub(" ", wanted).split()), context.store
    if not runs(name) or len(name) > _MAX_NAME_CHARACTERS:
        raise WikidError(f"A page's name needs a word, and at most {_MAX_NAME_CHARACTERS} characters", _NAME_IT)
    page = store.page_titled(name)
    if page == article.evidence.path:
        raise WikidError(f"“{name}” is the name of the page that is to be split", _NAME_IT)
    if ruling := _ruling_on(store, Subject(name, apart_from=(article.record.name,))):
        raise WikidError(
            f"wiki/decisions.md has a `{ruling.verb}` line for “{ruling.about[0]}”", f"Remove that line. Or: {_NAME_IT}"
        )
    return record.name if page and (record := record_of(context.ledger(page))) else name


def _ruling_on(store: Store, subject: Subject) -> Decision | None:
    """A decision by which the subject has no page of its own."""
    return next((each for each in store.decided("merge", "deleted") if identity.is_named_in(subject, each)), None)


def _names_on(store: Store, article: Article, source_ids: Collection[str]) -> tuple[str, ...]:
    """What these sources call the page's subject."""
    found = store.subjects_on(article.evidence.path)
    return tuple(sorted({subject.name for source_id, subject in found if source_id in source_ids}))


def _decide(editor: Editor, op: Operation, split: Decision, remark: str) -> str:
    editor.decide(op, split, remark)
    editor.sync()
    make_missing_pages(editor, op)
    page = editor.store.page_titled(split.about[1])
    if page is None:
        raise WikidError(f"No page can be called “{split.about[1]}”", _NAME_IT)
    return page


def make_missing_pages(editor: Editor, op: Operation) -> None:
    for subject in missing_pages(editor.store):
        subject_page.create(editor, op, subject)
        editor.sync()
        editor.store.stale.mark(*map(editor.store.page_titled, subject.apart_from))  # which may link to it


def _hand_over(editor: Editor, op: Operation, old: Article, path: str, prose: Prose = ()) -> None:
    """What a person removed or rewrote on the old page does not come back on the new one."""
    op.read(path)
    managed = editor.managed(path)
    if managed.ledger is None or (record := record_of(managed.ledger)) is None:
        return  # a person's own note
    hidden = old.managed.hidden & {cited.ref for cited in editor.store.claims_about(path)}
    managed.ledger = replace(managed.ledger, hidden=tuple(sorted({*managed.ledger.hidden, *hidden})))
    article = Article(editor, path, managed, record)
    if prose:
        article.written(prose, old.record.recipe, partial=old.record.partial)
        article.record = replace(article.record, damaged=True)  # it has no lead yet
    article.has_changed = True
    subject_page.render(editor, op, article)


def _keep_the_rest(editor: Editor, op: Operation, old: Article, prose: Prose) -> None:
    """Losing a section gives the writer nothing new to see."""
    if old.prose and (article := subject_page.load(editor, old.evidence.path, op)):
        article.written(prose, old.record.recipe, partial=old.record.partial)
        relations = old.record.relations if old.has_new_disagreement else article.record.relations
        article.record = replace(old.record, relations=relations)
        for source in old.unseen_sources:
            article.seen.pop(source.id, None)
        subject_page.render(editor, op, article)
