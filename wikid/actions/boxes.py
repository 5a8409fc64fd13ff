"""What the boxes of the lint report can do to a page."""

from collections.abc import Callable
from functools import partial

from wikid.actions import mend, merge, remove, split
from wikid.ask import suggested
from wikid.pages.editor import Editor


def page_actions(editor: Editor) -> dict[str, Callable[..., object]]:
    """By verb. Each takes the page's path, and then the rest of its box's action."""
    return {
        "ask_again": partial(suggested.ask_again, editor),
        "create": partial(mend.create, editor),
        "unhide": partial(mend.unhide, editor),
        "merge": partial(merge.merge, editor),
        "remove": partial(remove.remove, editor),
        "split": partial(_split, editor),
        "section": partial(split.by_section, editor),
    }


def _split(editor: Editor, path: str, name: str, *source_ids: str) -> None:
    split.by_source(editor, path, [split.Part(source_ids, name)])
