"""Whether the sources say enough of a subject for it to have a page."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, Claim, Origin, Subject, split_qualifier
from wikid.ingest.subjects.mentions import Mentions
from wikid.ingest.subjects.recognise import full_names_of, goes_by_last_word
from wikid.ingest.subjects.terms import uses_of
from wikid.knowledge import identity
from wikid.knowledge.store import Store, StoredClaim
from wikid.text import languages
from wikid.text.name_shapes import is_acronym
from wikid.text.words import name_key, tokens

_SEVERAL_SOURCES = 3
_MANY_SOURCES = 5
_SEVERAL_CLAIMS = 4
_SAMPLE = 100  # claims
_LONGER_NAMES = 20
_WIDE_SAMPLE = 300  # claims
_DWELLS = 3  # claims
_DWELLING_SHARE = 0.4  # of the sources that use a word
_TOPIC_SHARE = 0.25  # of the same, for a word that is used as an idea
_BARE_SHARE = 0.09  # of a word's uses
_PERSONAL_SHARE = 0.02  # of the same
_FEW_INITIALS = 3
_SOURCES_COMPARED = 10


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
        if not self.own.subject.is_idea or not self.earlier:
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
    if subject.is_idea:
        return subject.central or _is_an_established_term(store, standing, origin)
    if name_key(subject.name) == name_key(origin.title):
        return subject.central
    if not subject.central and (not _is_talked_about(standing) or _starts_a_longer_name(store, subject, beside)):
        return False
    if not subject.central and _may_mean_several_things(store, subject, beside):
        return False
    return _is_a_whole_name(store, subject.name)


def _is_an_established_term(store: Store, standing: Standing, origin: Origin) -> bool:
    """Several sources are about it or dwell on it, or one defines it and another takes it up."""
    subject, accounts = standing.own.subject, standing.accounts
    is_defined = any(account.subject.defined for account in accounts)
    if len(accounts) < (2 if is_defined else _SEVERAL_SOURCES):
        return False
    language = languages.get(origin.language)
    spellings = {each.lower() for account in accounts for each in account.subject.spellings}
    spellings |= {f"{each}s" for each in spellings}
    sample = {cited.ref: cited for each in spellings for cited in store.claims_with(each, _WIDE_SAMPLE, phrase=True)}
    text = "\n".join(cited.claim.text for cited in sample.values())
    uses = uses_of(subject.name.lower(), text, language)
    if " " in subject.name:
        return is_defined or uses.bare > 0 or any(account.subject.aliases for account in accounts)
    # An everyday word is mostly used in passing.
    using = len({cited.source.id for cited in sample.values()})
    dwelling = sum(account.subject.defined or len(account.claims) >= _DWELLS for account in accounts)
    if is_defined and dwelling >= max(2, _DWELLING_SHARE * using):
        return True
    if not uses.bare or uses.for_people > _PERSONAL_SHARE * uses.total:
        return False
    if _count_titles_with(store, subject) >= max(_SEVERAL_SOURCES, _TOPIC_SHARE * using):
        return True
    return dwelling >= max(_SEVERAL_SOURCES, _TOPIC_SHARE * using) and uses.bare >= _BARE_SHARE * uses.total


def _count_titles_with(store: Store, subject: Subject) -> int:
    """Of the sources that have it as a subject."""
    keys = identity.keys_of(subject)
    sources = filter(None, map(store.source, {source_id for source_id, _, _ in store.subjects_keyed(keys)}))
    return sum(not keys.isdisjoint(map(name_key, tokens(source.origin.title))) for source in sources)


def _may_mean_several_things(store: Store, subject: Subject, beside: Sequence[Subject]) -> bool:
    """A few initials that no source spells out, unless the sources that use them have more in common."""
    key = name_key(subject.name)
    if not is_acronym(subject.name) or len(key) > _FEW_INITIALS:
        return False
    ours = {name_key(each.name) for each in beside} - {key}
    sources = [source_id for source_id, _, _ in store.subjects_keyed([key])][:_SOURCES_COMPARED]
    return any(ours.isdisjoint(name_key(each.name) for each, _ in store.subjects(one)) for one in sources)


def _is_talked_about(standing: Standing) -> bool:
    """No model picked the name, so sources must make statements about it, not just mention it."""
    name, accounts = standing.own.subject.name, standing.accounts
    is_mostly_partial = 2 * sum(account.subject.partial for account in accounts) >= len(accounts)
    # Two letters may be anything.
    if not standing.earlier or is_mostly_partial or (is_acronym(name) and len(name_key(name)) <= 2):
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
    if subject.is_idea and subject.defined:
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
