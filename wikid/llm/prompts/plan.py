"""The pages that new sources have started, to the pages that an editor would make of them.

It is asked together with the comparison, which has the same claims before it.
"""

from collections.abc import Sequence

from msgspec import Struct, field

from wikid.claims import Category
from wikid.llm.prompts import compare


class Page(Struct):
    title: str
    type: str = ""
    category: Category = "other"
    claims: list[int] = []
    replaces: list[str] = []


class Reply(compare.Reply):
    pages: list[Page] = field(default_factory=list)


_TASK = """\
Then plan the pages of the owner's wiki, in {language}. Pages were started source by source, so some are twins, some \
are oddly named, and what runs through several sources may have none. Put that list aside at first, and think which \
pages you would write from the new sources for someone who wants to understand them and to look things up later: the \
events, cases, methods and ideas that the sources are about, the people, bodies and things at their centre, and any \
theme or practice that several bear on, though none names it. Choose pages that last and that differ from each other. \
A report, study, speech or announcement is told by its source's summary, and on the page of what it is about.

pages: the most important of those, best first. Each gets a full article, and the other started pages only a few \
lines. What each source is mainly about comes first. Use the number that you are given, unless the rest would only \
retell those.{background}
- title: what a person would call the thing itself, in a few words that "X is …" can define: "Varna harbour strike", \
not "Impact of the 2019 strike on Varna". If a started page has a clumsier name, give yours and replace it.
- type: {types}. category: person, organization, place or other.
- claims: the numbers of the claims that belong on it, apart from those that it has or takes over.
- replaces: the titles of started pages whose claims it takes over, since they would only tell its story again: a \
twin under another name, or a report, meeting or deal that it must tell in full anyway. An event, rule or idea that \
the owner clipped a source to read about keeps a page of its own, even if it is a part or a case of this one."""
_BACKGROUND = """ The writer adds what any encyclopedia has, so a thing or idea that one must understand to follow \
the sources earns an article, even if they take it for granted."""


def system(language: str, types: str, guidance: str, *, background: bool) -> str:
    planning = _TASK.format(language=language, types=types, background=_BACKGROUND if background else "")
    task = f"{compare.SYSTEM}\n\n{planning}"
    return f"{task}\n\nThe wiki's owner describes it so:\n{guidance}" if guidance else task


def started(title: str, claims: str, main_sources: int) -> str:
    note = f" (a main subject of {main_sources} source{'s' * (main_sources > 1)})" if main_sources else ""
    return f"- {title}{note}: {claims}"


def prompt(evidence: str, started: Sequence[str], written: Sequence[str], most: int) -> str:
    parts = [evidence, "# Pages that were started, with their claims\n" + "\n".join(started)]
    if written:
        parts.append("# Pages that are written already, and will be revised\n" + "; ".join(written))
    return "\n\n".join([*parts, f"Plan up to {most} pages."])
