"""Make the pages that subjects have earned."""

from collections.abc import Iterable

from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, Claim, CompiledSource, Subject, split_qualifier
from wikid.ingest.subjects.mentions import Mentions
from wikid.ingest.subjects.standing import Account, Standing, claims_naming, deserves_a_page, earlier_accounts
from wikid.knowledge import identity
from wikid.knowledge.store import Store
from wikid.pages import compiled
from wikid.pages.article import record_of
from wikid.pages.context import PageContext
from wikid.pages.editor import Editor
from wikid.pages.kinds import source
from wikid.pages.kinds import subject as subject_page
from wikid.text.words import name_key, terms
from wikid.vault.writer import Operation

MAX_NEW_PAGES = 15
_MAX_EARLIER_SOURCES = 20
# Sources. In a larger wiki, linking a new page from all that mention it would cost several times what its clip does.
_LINKED_AT_ONCE = 50


def create_pages(editor: Editor, op: Operation, whole: CompiledSource) -> list[str]:
    """For the subjects that have earned one now that this source is known, best first."""
    created: list[str] = []
    may_wait = whole.origin.compiler == EXTRACTIVE and editor.store.count_sources() > _LINKED_AT_ONCE
    for standing in sorted(earned(editor, whole, whole.subjects), key=lambda each: each.rank, reverse=True):
        # A page that was made a moment ago may be this subject's too.
        if len(created) < MAX_NEW_PAGES and _is_homeless(editor, *standing.own):
            created.append(create_page(editor, op, standing.own.subject, whole.id, link_later=may_wait))
    return created


def earned(context: PageContext, whole: CompiledSource, among: Iterable[Subject]) -> list[Standing]:
    """Those of the source's subjects that deserve a page and have none."""
    accounts = [Account(each, [c for c in whole.claims if each.name in c.subjects]) for each in among]
    standings = [
        Standing(own, earlier_accounts(context.store, own.subject, whole.id))
        for own in accounts
        if _is_homeless(context, own.subject, own.claims)
    ]
    return [each for each in standings if deserves_a_page(context.store, each, whole.origin, whole.subjects)]


def create_page(
    editor: Editor, op: Operation, subject: Subject, source_id: str = "", *, link_later: bool = False
) -> str:
    """With `link_later`, no earlier source's pages are written again until `link_new_pages`."""
    subject = identity.after_merges(subject, editor.store.decisions)
    if subject.name.islower() and subject.is_idea:
        subject = replace(subject, name=subject.name.capitalize())
    path = subject_page.create(editor, op, subject, _mentioning(editor, subject, source_id) if link_later else ())
    editor.sync()
    if path not in editor.store.stale.awaiting_links():
        _gain_earlier_claims(editor, op, subject, source_id)
    return path


def _mentioning(context: PageContext, subject: Subject, own_id: str) -> set[str]:
    """The ids of the other sources that a page for the subject would change."""
    filed = context.store.subjects_keyed(identity.keys_of(subject), without_a_note=True)
    return {*(source_id for source_id, _, _ in filed), *claims_naming(context.store, subject, own_id)} - {own_id}


def link_new_pages(editor: Editor) -> None:
    """Catch up on what `link_later` left, so that each earlier page is written once for many new ones."""
    if not editor.store.stale.awaiting_links():
        return
    with editor.change("link") as op:
        for path in editor.store.stale.awaiting_links():
            if not editor.store.is_copy(path) and (article := subject_page.load(editor, path, op)):
                record, aliases = article.record, tuple(each.name for each in editor.store.names_at(path))
                article.unlinked, article.has_changed = set(), True
                subject_page.render(editor, op, article)
                editor.sync()
                others = tuple(name for name in aliases if name != record.name)
                _gain_earlier_claims(editor, op, Subject(record.name, record.type, record.category, others), "")


def was_deleted(store: Store, subject: Subject) -> bool:
    """Whether the owner deleted its page."""
    merged = identity.after_merges(subject, store.decisions)
    return any(identity.is_named_in(merged, decision) for decision in store.decided("deleted"))


def _is_homeless(context: PageContext, subject: Subject, own: list[Claim]) -> bool:
    store = context.store
    if was_deleted(store, subject):
        return False
    merged = identity.after_merges(subject, store.decisions)
    page = store.resolve(subject)
    return page is None or (subject.central and merged is subject and _is_a_namesake(context, subject, own, page))


def _is_a_namesake(context: PageContext, subject: Subject, own: list[Claim], page: str) -> bool:
    """`Mercury` is `Mercury (element)` only if what is said of it speaks of an element."""
    record = record_of(context.ledger(page))
    if record is None or name_key(record.name) != name_key(subject.name):
        return False
    ours, theirs = split_qualifier(subject.name)[1], split_qualifier(record.name)[1]
    if bool(ours) == bool(theirs):
        return False
    unqualified = [cited.claim for cited in context.store.claims_about(page)] if ours else own
    return bool(unqualified) and not any(terms(ours or theirs) & terms(claim.text) for claim in unqualified)


def _gain_earlier_claims(editor: Editor, op: Operation, subject: Subject, own_id: str) -> None:
    """Earlier sources may name the subject in claims that were filed under others."""
    subject = Subject(subject.name, subject.type, subject.category, subject.aliases)
    for found in list(claims_naming(editor.store, subject, own_id).values())[:_MAX_EARLIER_SOURCES]:
        own = [each for each, _ in editor.store.subjects(found[0].source.id)]
        if _has_that_name(own, subject):
            continue
        mentions = Mentions([*own, subject])
        ids = {c.claim.id for c in found if subject.name in mentions.unmistakable_in(c.claim.text)}
        page = found[0].source.page
        # Reading a source back is slow, so it comes last. It also has the subjects that were vetoed.
        if ids and (whole := compiled.load(editor, page)) and not _has_that_name(whole.subjects, subject):
            _file_under(editor, op, page, whole, subject, ids)
    editor.sync()


def _has_that_name(own: Iterable[Subject], subject: Subject) -> bool:
    """Then their source has its own idea of what the name means."""
    keys = identity.keys_of(subject)
    return any(name_key(name) in keys for each in own for name in each.spellings)


def gain_quoting_claims(editor: Editor, op: Operation, subject: Subject, source_pages: Iterable[str]) -> None:
    """These sources were compiled for the subject's sake, so a name in a list or table counts too."""
    for page in source_pages:
        if whole := compiled.load(editor, page):
            own = next((each for each in whole.subjects if name_key(each.name) == name_key(subject.name)), subject)
            mentions = Mentions([own])
            unfiled = (claim for claim in whole.claims if own.name not in claim.subjects)
            ids = {claim.id for claim in unfiled if any(mentions.named_in(quote.text) for quote in claim.quotes)}
            _file_under(editor, op, page, whole, own, ids)
    editor.sync()


def _file_under(
    editor: Editor, op: Operation, page: str, whole: CompiledSource, subject: Subject, ids: set[str]
) -> None:
    if ids:
        claims = tuple(replace(c, subjects=(*c.subjects, subject.name)) if c.id in ids else c for c in whole.claims)
        subjects = tuple(dict.fromkeys((*whole.subjects, subject)))
        source.render(editor, op, page, replace(whole, claims=claims, subjects=subjects))
