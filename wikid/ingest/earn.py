"""Which subjects have earned a page."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, Claim, Subject, split_qualifier
from wikid.ingest.central import OWN_STORY
from wikid.ingest.mentions import Mentions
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
_SEVERAL_SOURCES = 3
_SEVERAL_CLAIMS = 4


class _Account(NamedTuple):
    """What one source says of a subject."""

    subject: Subject
    claims: list[Claim]

    @property
    def defines(self) -> bool:
        mentions = Mentions([self.subject])
        return self.subject.defined or any(mentions.defined_in(claim.text) for claim in self.claims)

    @property
    def leads(self) -> int:
        """How many of its statements have the subject as their grammatical subject."""
        mentions = Mentions([self.subject])
        return sum(bool(mentions.leading(claim.text)) for claim in self.claims if claim.kind != "instruction")


@dataclass
class _Standing:
    """What all sources say of a subject that has no page."""

    own: _Account
    earlier: list[_Account]

    @property
    def accounts(self) -> list[_Account]:
        return [self.own, *self.earlier]

    @property
    def claim_count(self) -> int:
        return sum(len(account.claims) for account in self.accounts)

    @property
    def is_defined(self) -> bool:
        return any(account.defines for account in self.accounts)

    @property
    def is_a_recurring_idea(self) -> bool:
        if self.own.subject.type != "concept" or not self.earlier:
            return False
        return len(self.accounts) >= _SEVERAL_SOURCES or self.claim_count >= _SEVERAL_CLAIMS

    @property
    def rank(self) -> tuple[bool, int]:
        return self.own.subject.central, self.claim_count + 2 * len(self.earlier) + 2 * self.is_defined


def create_pages(editor: Editor, op: Operation, ledger: SourceLedger) -> list[str]:
    """For the subjects that have earned one now that this source is known, best first."""
    has_earned = _has_earned_by_rule if ledger.origin.compiler == EXTRACTIVE else _has_earned
    accounts = [_Account(each, [c for c in ledger.claims if each.name in c.subjects]) for each in ledger.subjects]
    standings = [
        _Standing(own, _earlier_accounts(editor.store, own.subject, ledger.id))
        for own in accounts
        if _is_homeless(editor, own.subject, own.claims)
    ]
    created: list[str] = []
    for standing in sorted(filter(has_earned, standings), key=lambda each: each.rank, reverse=True):
        # A page that was made a moment ago may be this subject's too.
        if len(created) < MAX_NEW_PAGES and _is_homeless(editor, *standing.own):
            created.append(create_page(editor, op, standing.own.subject, ledger.id))
    return created


def _has_earned(standing: _Standing) -> bool:
    is_explained = standing.is_defined and standing.claim_count >= 2
    return standing.own.subject.central or is_explained or standing.is_a_recurring_idea


def _has_earned_by_rule(standing: _Standing) -> bool:
    if standing.own.subject.central or not standing.earlier:
        return standing.own.subject.central
    leads = sum(account.leads for account in standing.accounts)
    is_dwelt_on = len(standing.own.claims) > OWN_STORY
    return leads >= 2 or (leads == 1 and standing.claim_count >= 3 and (standing.is_defined or is_dwelt_on))


def _earlier_accounts(store: Store, subject: Subject, own_id: str) -> list[_Account]:
    accounts = {
        source_id: _Account(other, [cited.claim for cited in store.claims_naming(source_id, other.name)])
        for source_id, other, page in store.subjects_keyed(identity.keys_of(subject))
        if source_id != own_id and page is None and identity.may_be_same(subject, other)
    }
    if subject.type == "concept" and subject.defined:
        # A source may use an idea that its compiler did not list.
        for source_id, found in _claims_naming(store, subject, own_id).items():
            accounts.setdefault(source_id, _Account(Subject(subject.name), [cited.claim for cited in found]))
    return list(accounts.values())


def _claims_naming(store: Store, subject: Subject, own_id: str) -> dict[str, list[StoredClaim]]:
    """By source, the claims of other sources that name the subject unmistakably."""
    if split_qualifier(subject.name)[1]:
        return {}
    subject = replace(subject, forms=())
    mentions = Mentions([subject])
    by_source: dict[str, list[StoredClaim]] = defaultdict(list)
    for spelling in subject.spellings:
        found = [*store.claims_with(spelling, 200, phrase=True), *store.claims_with(spelling + "s", 50, phrase=True)]
        for cited in found:
            if cited.source.id != own_id and mentions.unmistakable_in(cited.claim.text):
                by_source[cited.source.id].append(cited)
    return by_source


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


def _gain_earlier_claims(editor: Editor, op: Operation, subject: Subject, own_id: str) -> None:
    """Earlier sources may name the subject in claims that were filed under others."""
    subject = Subject(subject.name, subject.type, subject.category, subject.aliases)
    for found in list(_claims_naming(editor.store, subject, own_id).values())[:_MAX_EARLIER_SOURCES]:
        page = found[0].source.page
        ledger = editor.ledger(page)
        if not isinstance(ledger, SourceLedger):
            continue
        if any(name_key(name) in identity.keys_of(subject) for each in ledger.subjects for name in each.spellings):
            continue  # it has its own idea of what that name means
        mentions = Mentions([*ledger.subjects, subject])
        ids = {c.claim.id for c in found if subject.name in mentions.unmistakable_in(c.claim.text)}
        if ids:
            claims = tuple(
                replace(c, subjects=(*c.subjects, subject.name)) if c.id in ids else c for c in ledger.claims
            )
            source.render(editor, op, page, replace(ledger, claims=claims, subjects=(*ledger.subjects, subject)))
    editor.sync()
