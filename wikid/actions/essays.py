"""File a page that an agent wrote."""

from msgspec import Struct

from wikid.errors import WikidError
from wikid.pages.editor import Editor
from wikid.pages.kinds import essay
from wikid.text.tidy import tidy
from wikid.vault.catalog import legible
from wikid.writing.essays import CheckedEssay, Problem

_LONGEST_TITLE = 100


class Filed(Struct, frozen=True):
    path: str | None  # None if nothing was filed
    replaced: bool  # whether an earlier page had this title
    problems: list[Problem]


def title_of(typed: str) -> str:
    title = " ".join(tidy(legible(typed)).split())
    if not any(map(str.isalnum, title)) or len(title) > _LONGEST_TITLE:
        raise WikidError("The title is empty or too long", f"Give one of at most {_LONGEST_TITLE} characters.")
    return title


def file(editor: Editor, title: str, checked: CheckedEssay) -> Filed:
    with editor.change("file", title) as op:
        replaced = essay.titled(editor, title) is not None
        page = essay.file(editor, op, title, checked.prose)
        if page.record.damaged:
            raise WikidError("A claim changed while the page was being checked", "Read its claims again, and refile.")
        left_out = [block for block in checked.prose if block.claims and block not in page.prose]
        if not page.prose:
            raise WikidError(f"The user has removed these claims from {page.path}", "Leave that page as it is.")
    why = "the user removed or rewrote what this page said of one of its claims"
    return Filed(page.path, replaced, [*checked.problems, *(Problem(each.text, "withdrawn", why) for each in left_out)])
