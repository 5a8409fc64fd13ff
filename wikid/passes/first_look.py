"""The sources that wikid found beside a wiki that someone else keeps, for as long as it waits for that owner.

Only the state folder has them, since nothing but the status is written yet. They go in the decisions when wikid starts.
"""

from msgspec import Struct

from wikid.pages.context import PageContext

_KEY = "first look"


class FirstLook(Struct, frozen=True):
    folders: list[str]
    paths: set[str]
    verbs: dict[str, str]  # `backlog` or `adopted`, by short digest


def recall(context: PageContext) -> FirstLook | None:
    return next(iter(context.store.db.get(_KEY, list[FirstLook], [])), None)


def keep(context: PageContext, look: FirstLook | None) -> None:
    context.store.db.put(_KEY, [look] if look else [])


def left_waiting(context: PageContext) -> dict[str, str]:
    """The sources that are only indexed, decided or not: the verb for each short digest."""
    look, decided = recall(context), context.store.decided("backlog", "adopted")
    return (look.verbs if look else {}) | {each: d.verb for d in decided for each in d.detail.digests}
