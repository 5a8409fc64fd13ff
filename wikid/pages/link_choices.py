"""Whether a link that differs from wikid's was a person's choice, where the ledger cannot say."""

from collections.abc import Collection

from wikid.claims import Subject
from wikid.knowledge import identity
from wikid.pages.arrangement import IsChosen
from wikid.pages.context import PageContext
from wikid.text.words import fold
from wikid.vault.links import Link
from wikid.vault.resolver import link_name


def on_page(context: PageContext, path: str) -> IsChosen:
    def is_chosen(link: Link, ours: Collection[str]) -> bool:
        resolve = context.catalog.resolver.resolve
        note = resolve(link.target, path)
        if note is None or note in {resolve(target, path) for target in ours}:
            return False  # its page was renamed
        ledger = context.ledger(note)
        if ledger and ledger.kind == "subject" and (subject := ledger.record("subject", Subject)):
            is_merged = identity.after_merges(subject, context.store.decisions) is not subject
            # A link to the page of that very name is wikid's own, from before a split.
            return not is_merged and fold(link.label) != link_name(note)
        return True

    return is_chosen
