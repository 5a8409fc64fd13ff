"""The short names by which an agent or a person points at a claim."""

import re

from wikid.errors import WikidError
from wikid.knowledge.store import Store, StoredClaim

NAME = r"(?:[0-9a-f]{8}/)?c-[0-9a-f]{6}"


def name_of(store: Store, cited: StoredClaim) -> str:
    """Its id, or its whole ref if another source has a claim with that id."""
    return cited.claim.id if len(store.claims_with_id(cited.claim.id)) == 1 else cited.ref


def find(store: Store, name: str) -> StoredClaim:
    name = name.strip().rpartition("^")[2]
    if not re.fullmatch(NAME, name):
        raise WikidError(f"“{name}” is no claim's id", "An id looks like c-3f9a1b, and `claims` lists them.")
    found = [each for each in store.claims_with_id(name.rpartition("/")[2]) if name in (each.claim.id, each.ref)]
    if not found:
        raise WikidError(
            f"The wiki has no claim {name}", "It may have been withdrawn. `claims` lists those that stand."
        )
    if len(found) > 1:
        choices = "; ".join(f"{each.ref} from {each.source.origin.path}" for each in found)
        raise WikidError(f"Several sources have a claim {name}", f"Name one in full: {choices}.")
    return found[0]
