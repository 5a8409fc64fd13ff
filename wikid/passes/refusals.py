"""Which files the `forget` and `held` decisions are about."""

from typing import NamedTuple

from wikid.claims import Decision, Origin
from wikid.knowledge.store import Store
from wikid.passes.versions import Versions
from wikid.sources.cache import Entry

_WHY = {
    "forget": "You had it forgotten. Remove its line in wiki/decisions.md to reverse that.",
    "held": "You undid or rejected it. It waits until it changes, or for `wikid retry`.",
}
_PAGE_DELETED = "You deleted its page, so it was forgotten. Restore the page, or remove its line in wiki/decisions.md."
_PURGED = "You had it purged. Its file is yours to delete."
_ONLY_BY_NAME = "You had another text of this name forgotten. To compile it, name it to `wikid retry`."


class Refusal(NamedTuple):
    why: str
    is_only_by_name: bool  # so the user may not expect it


def covers(decision: Decision, path: str, digest: str) -> bool:
    """A forgotten file stays so through an edit or a rename. A held one waits only until it changes."""
    is_named = bool(decision.about) and decision.about[0] in (path, path.removesuffix(".md"))
    return _has(decision, digest) or (is_named and (decision.verb == "forget" or not decision.detail.digests))


def _has(decision: Decision, digest: str) -> bool:
    return digest[:8] in decision.detail.digests


class Refusals:
    """Deleting a source's page says nothing of the next text to get its file's name, such as `Untitled`."""

    def __init__(self, store: Store, versions: Versions) -> None:
        self._decisions = sorted(store.decided("forget", "held"), key=lambda each: each.verb)
        self._versions = versions

    def verb_for(self, origin: Origin) -> str:
        """Of a source that was compiled. Empty if it is not refused."""
        if not self._decisions:
            return ""
        covering = (each for each in self._decisions if covers(each, origin.path, origin.digest))
        return next((each.verb for each in covering if not each.detail.page or _has(each, origin.digest)), "")

    def of(self, entry: Entry) -> Refusal | None:
        if not self._decisions:
            return None
        covering = [each for each in self._decisions if covers(each, entry.path, entry.digest)]
        for each in covering:
            if _has(each, entry.digest) or self._versions.share_of(each.detail.sketch, entry):
                why = _PAGE_DELETED if each.verb == "forget" and each.detail.page else _WHY[each.verb]
                return Refusal(_PURGED if each.detail.purge else why, is_only_by_name=False)
        if any(not each.detail.page for each in covering):
            return Refusal(_ONLY_BY_NAME if entry.digest else _WHY["forget"], is_only_by_name=bool(entry.digest))
        return None
