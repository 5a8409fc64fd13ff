"""Whether the sources say enough of a subject for it to have a page."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, Claim, Origin, Subject, split_qualifier
from wikid.ingest.capitals import is_acronym
from wikid.ingest.mentions import Mentions
from wikid.ingest.recognise import full_names_of, goes_by_last_word
from wikid.knowledge import identity
from wikid.knowledge.store import Store, StoredClaim
from wikid.text.words import name_key

_SEVERAL_SOURCES = 3
_MANY_SOURCES = 5
_SEVERAL_CLAIMS = 4
_SAMPLE = 100  # claims
_LONGER_NAMES = 20
_DWELLING_SHARE = 0.4  # of the sources that use a word


class Account(NamedTuple):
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
class Standing:
    """What all sources say of a subject that has no page."""

    own: Account
    earlier: list[Account]

    @property
    def accounts(self) -> list[Account]:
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


def deserves_a_page(store: Store, standing: Standing, origin: Origin, beside: Sequence[Subject]) -> bool:
    """`origin` and `beside` are the newest source, and its other subjects."""
    subject = standing.own.subject
    if origin.compiler != EXTRACTIVE:
        is_explained = standing.is_defined and standing.claim_count >= 2
        return subject.central or is_explained or standing.is_a_recurring_idea
    if subject.type == "concept":
        return subject.central or _is_an_established_term(store, standing)
    if name_key(subject.name) == name_key(origin.title):
        return subject.central
    if not subject.central and (not _is_talked_about(standing) or _starts_a_longer_name(store, subject, beside)):
        return False
    return _is_a_whole_name(store, subject.name)


def _is_an_established_term(store: Store, standing: Standing) -> bool:
    """One source defines it and another uses it, or several dwell on it. An everyday word is mostly used in passing."""
    subject, accounts = standing.own.subject, standing.accounts
    is_defined = any(account.subject.defined for account in accounts)
    if len(accounts) < (2 if is_defined else _SEVERAL_SOURCES):
        return False
    if " " in subject.name:
        return True
    using = {
        cited.source.id for word in (subject.name, f"{subject.name}s") for cited in store.claims_with(word, _SAMPLE)
    }
    return len(accounts) >= _DWELLING_SHARE * len(using)


def _is_talked_about(standing: Standing) -> bool:
    """No model picked the name, so sources must make statements about it, not just mention it."""
    name, accounts = standing.own.subject.name, standing.accounts
    is_mostly_partial = 2 * sum(account.subject.partial for account in accounts) >= len(accounts)
    if not standing.earlier or is_mostly_partial:
        return False
    leads = [account.leads for account in accounts]
    is_told_of_twice = sum(map(bool, leads)) >= 2
    is_more_than_named = any(leads) or standing.claim_count >= 2 * len(accounts)
    if len(accounts) >= _MANY_SOURCES and (is_more_than_named if " " in name else is_told_of_twice):
        return True
    if " " not in name:
        # One word may be anything, and two letters even more so.
        return is_told_of_twice and sum(leads) >= _SEVERAL_CLAIMS and len(name_key(name)) > 2
    if standing.is_defined:
        return is_told_of_twice or standing.claim_count >= 3
    return is_told_of_twice and standing.claim_count >= _SEVERAL_CLAIMS


def _starts_a_longer_name(store: Store, subject: Subject, beside: Sequence[Subject]) -> bool:
    """As a first name does, or the town that stands for its team in a match report."""
    keys = {name.key for name in store.names_starting(f"{name_key(subject.name)} ", _LONGER_NAMES)}
    others = (*beside, *(other for _, other, _ in store.subjects_keyed(keys)))
    longer = (other for other in others if goes_by_last_word(other))
    return any(name_key(other.name).rpartition(" ")[0] == name_key(subject.name) for other in longer)


def _is_a_whole_name(store: Store, name: str) -> bool:
    """One word is not, if other sources mostly write it in lower case, or use it as short for a longer name."""
    if " " in name or is_acronym(name):
        return True
    text = "\n".join(cited.claim.text for cited in store.claims_with(name, _SAMPLE, phrase=True))
    as_a_name, as_a_word = (len(re.findall(rf"[\w,] {re.escape(each)}\b", text)) for each in (name, name.lower()))
    return as_a_word <= as_a_name and not full_names_of(store, name)


def earlier_accounts(store: Store, subject: Subject, own_id: str) -> list[Account]:
    accounts = {
        source_id: Account(other, [cited.claim for cited in store.claims_naming(source_id, other.name)])
        for source_id, other, page in store.subjects_keyed(identity.keys_of(subject))
        if source_id != own_id and page is None and identity.may_be_same(subject, other)
    }
    if subject.type == "concept" and subject.defined:
        # A source may use an idea that its compiler did not list.
        for source_id, found in claims_naming(store, subject, own_id).items():
            accounts.setdefault(source_id, Account(Subject(subject.name), [cited.claim for cited in found]))
    return list(accounts.values())


def claims_naming(store: Store, subject: Subject, own_id: str) -> dict[str, list[StoredClaim]]:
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
