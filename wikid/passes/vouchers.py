"""What the vault's own notes remember of source files, for a look that need not parse them all."""

from collections.abc import Collection

from wikid.pages import identities, withdrawal
from wikid.pages.context import PageContext
from wikid.sources.entries import Entry
from wikid.sources.vouched import FINGERPRINT_LENGTH, Voucher


def files_of(digests: Collection[str], entries: Collection[Entry]) -> str:
    """For a decision that leaves sources to wait: a fingerprint for each of its digests, where one will do."""
    sound = {each.digest[:8]: each.file[:FINGERPRINT_LENGTH] for each in entries if each.digest and not each.problem}
    return ",".join(sound.get(digest, "") for digest in digests)


def of(context: PageContext) -> dict[str, Voucher]:
    """By short fingerprint, those that wait and those that were compiled from their text as it reads today."""
    if not identities.are_of_these_readers(context):
        return {}
    origins = [source.origin for source in context.store.sources()]
    withdrawn = (each.origin for each in withdrawal.load_all(context) if each.origin)
    ever_compiled = {origin.digest[:8] for origin in (*origins, *withdrawn)}
    vouchers = {
        file: Voucher(digest)
        for decision in context.store.decided("backlog", "adopted")
        for digest, file in zip(decision.detail.digests, decision.detail.files.split(","), strict=False)
        if file and digest not in ever_compiled
    }
    reread = identities.paired(context)
    for origin in origins:
        if origin.file and origin.digest and not (origin.read_as or origin.readings or origin.digest in reread):
            vouchers[origin.file[:FINGERPRINT_LENGTH]] = Voucher(origin.digest, origin.url)
    return vouchers
