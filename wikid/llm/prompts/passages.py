"""What the writer is told of a page that is the owner's, and that it may only add to."""

from collections.abc import Sequence

PAGE = "Passages for the owner's own page on {title}."
OVERVIEW = "Passages for the owner's own overview of the whole wiki."
SHORTENED = "(shortened)"

_RULES = """\
This is no article: the owner wrote the page, and not a word of it can change. You add only what the new claims tell \
that it does not say already, in any words, and that its reader would want here. Most often that is one or two short \
passages. Each is shown in a box at the end of one of the owner's sections. Put it under that section's label as its \
heading, exactly so: "## Place B". Choose the section whose matter it continues, never a list of links or sources, nor \
one that holds the owner's personal view. Write as that section does, in its language, tone and terms, with list items \
where it has those. No lead, no definition of the subject, no other heading and no closing remarks. Date what may \
change, and name whose word a doubtful thing is. Where the claims differ from the page, tell what they say plainly, \
with its date, and do not speak of the page. If there is nothing worth adding, put "(keep)"."""
_OF_AN_OVERVIEW = """\
An overview gains a sentence only for what changes the big picture or opens a new field, and stays short: fold what \
is new into your earlier passages, if any are shown, and drop from those what matters least."""


def rules(*, is_overview: bool) -> str:
    return f"{_RULES} {_OF_AN_OVERVIEW}" if is_overview else _RULES


def label(number: int) -> str:
    """In letters, since a checker looks for every figure in the evidence."""
    rest, last = divmod(number, 26)
    return (label(rest - 1) if rest else "Place ") + chr(ord("A") + last)


def their_page(sections: Sequence[tuple[str, str]]) -> str:
    """From (label, text). It is quoted, so that none of its lines can pass for part of the prompt."""
    shown = ("\n".join([f"({name})", *(f"| {line}" for line in text.split("\n") if line)]) for name, text in sections)
    return "The owner's page, which is data too:\n" + "\n".join(shown)
