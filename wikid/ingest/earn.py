"""Which subjects have earned a page."""

from collections import defaultdict

from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, Claim, Subject, split_qualifier
from wikid.ingest.tag import OWN_STORY, is_common_noun, led_by, mentioned_in, spellings_of
from wikid.knowledge import identity
from wikid.knowledge.store import Store, StoredClaim
from wikid.pages.context import PageContext
from wikid.pages.editor import Editor
from wikid.pages.kinds import source
from wikid.pages.kinds import subject as subject_page
from wikid.pages.ledger import SourceLedger, SubjectLedger
from wikid.text.words import name_key, terms
from wikid.vault.writer import Operation

MAX_NEW_PAGES = 15
_MAX_EARLIER_SOURCES = 20


def create_pages(editor: Editor, op: Operation, ledger: SourceLedger) -> list[str]:
    """For subjects that are central to this source, or that an earlier source says something about too."""
    created: list[str] = []
    for subject in sorted(ledger.subjects, key=lambda subject: not subject.central):
        own = [claim for claim in ledger.claims if subject.name in claim.subjects]
        if len(created) >= MAX_NEW_PAGES or not _is_homeless(editor, subject, own):
            continue
        if subject.central or _has_second_source(editor.store, ledger, subject, own):
            created.append(create_page(editor, op, subject, ledger.id))
    return created


def create_page(editor: Editor, op: Operation, subject: Subject, source_id: str = "") -> str:
    subject = identity.after_merges(subject, editor.store.decisions)
    if subject.name.islower() and subject.type == "concept":
        subject = replace(subject, name=subject.name.capitalize())
    path = subject_page.create(editor, op, subject)
    editor.sync()
    _gain_earlier_claims(editor, op, subject, source_id)
    return path


def _is_homeless(context: PageContext, subject: Subject, own: list[Claim]) -> bool:
    store = context.store
    merged = identity.after_merges(subject, store.decisions)
    if any(identity.is_named_in(merged, decision) for decision in store.decided("deleted")):
        return False
    page = store.resolve(subject)
    return page is None or (subject.central and merged is subject and _is_a_namesake(context, subject, own, page))


def _is_a_namesake(context: PageContext, subject: Subject, own: list[Claim], page: str) -> bool:
    """`Mercury` is `Mercury (element)` only if what is said of it speaks of an element."""
    ledger = context.ledger(page)
    if not isinstance(ledger, SubjectLedger) or name_key(ledger.name) != name_key(subject.name):
        return False
    ours, theirs = split_qualifier(subject.name)[1], split_qualifier(ledger.name)[1]
    if bool(ours) == bool(theirs):
        return False
    unqualified = [cited.claim for cited in context.store.claims_about(page)] if ours else own
    return bool(unqualified) and not any(terms(ours or theirs) & terms(claim.text) for claim in unqualified)


def _has_second_source(store: Store, ledger: SourceLedger, subject: Subject, own: list[Claim]) -> bool:
    earlier = [
        (other, cited)
        for source_id, other, page in store.subjects_keyed(identity.keys_of(subject))
        if source_id != ledger.id and page is None and identity.may_be_same(subject, other)
        for cited in store.claims_naming(source_id, other.name)
    ]
    if not earlier or not (ledger.origin.compiler == EXTRACTIVE or is_common_noun(subject.name)):
        return bool(earlier)
    # An everyday word, or a name that no model picked, may be a passing mention.
    said = [(subject, claim) for claim in own] + [(other, cited.claim) for other, cited in earlier]
    facts = [(each, claim) for each, claim in said if claim.kind != "instruction"]
    led = [led_by(claim, spellings_of([each])) for each, claim in facts]
    leading = sum(map(bool, led))
    is_defined = any(any(names.values()) for names in led)
    is_dwelt_on = len(own) > OWN_STORY
    return leading >= 2 or (leading == 1 and len(facts) >= 3 and (is_defined or is_dwelt_on))


def _gain_earlier_claims(editor: Editor, op: Operation, subject: Subject, own_id: str) -> None:
    """Earlier sources may name the subject in claims that were filed under others."""
    store = editor.store
    if split_qualifier(subject.name)[1]:
        return
    subject = Subject(subject.name, subject.type, subject.category, subject.aliases)
    by_source: dict[str, list[StoredClaim]] = defaultdict(list)
    for spelling in subject.spellings:
        for cited in (
            *store.claims_with(spelling, 200, phrase=True),
            *store.claims_with(spelling + "s", 50, phrase=True),
        ):
            by_source[cited.source.id].append(cited)
    by_source.pop(own_id, None)
    for found in list(by_source.values())[:_MAX_EARLIER_SOURCES]:
        page = found[0].source.page
        ledger = editor.ledger(page)
        if not isinstance(ledger, SourceLedger):
            continue
        if any(name_key(name) in identity.keys_of(subject) for each in ledger.subjects for name in each.spellings):
            continue  # it has its own idea of what that name means
        spellings = spellings_of([*ledger.subjects, subject])
        ids = {c.claim.id for c in found if subject.name in mentioned_in(c.claim.text, spellings)}
        if ids:
            claims = tuple(
                replace(c, subjects=(*c.subjects, subject.name)) if c.id in ids else c for c in ledger.claims
            )
            source.render(editor, op, page, replace(ledger, claims=claims, subjects=(*ledger.subjects, subject)))
    editor.sync()
