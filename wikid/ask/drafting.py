"""One question, from its plan to its answer. This holds no lock and writes nothing to the vault."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from wikid.ask import compose, excerpts, gather, plan
from wikid.ask.gather import Gathered
from wikid.ask.library import Library, Reader
from wikid.errors import ReplyError
from wikid.llm.client import Model
from wikid.llm.prompts.ask import Request
from wikid.pages.answer_content import Content, Inquiry
from wikid.pages.context import PageContext
from wikid.vault import links

_MAX_LINKS = 40
_LEADS = 3
_SEEN_DIGITS = 6
_log = logging.getLogger(__name__)


class Linked(NamedTuple):
    paths: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()  # targets


@dataclass(frozen=True)
class Question:
    text: str
    format: str = "note"
    wide: bool = False
    earlier: str = ""  # the conversation that it follows
    linked: Linked = field(default_factory=Linked)
    page: str = ""  # where its last answer is filed


class Draft(NamedTuple):
    content: Content
    subjects: list[str]  # the notes that the question names
    leads: list[str]  # files to look at, if the vault does not know
    is_same: bool | None = None  # whether its conclusion is the last one, if the model has said


def links_in(context: PageContext, markdown: str, path: str = "") -> Linked:
    """The files that a person's words link. `path` is the note that they stand in."""
    targets = dict.fromkeys(link.target for link in links.scan(markdown) if link.target)
    files = {target: context.catalog.resolver.resolve(target, path) for target in list(targets)[:_MAX_LINKS]}
    paths = dict.fromkeys(file for file in files.values() if file and file != path)
    return Linked(tuple(paths), tuple(target for target in targets if not files.get(target)))


def readers_of(libraries: Sequence[Library], model: Model | None, linked: tuple[str, ...]) -> list[Reader]:
    home = Reader(libraries[0], for_a_model=model is not None, linked=linked)
    return [home, *(Reader(each, for_a_model=model is not None, is_home=False) for each in libraries[1:])]


def look_up(readers: Sequence[Reader], inquiry: Inquiry, passing_over: str = "") -> Gathered:
    found = Gathered()
    # The words in which one asks about the library are not what it is about.
    gather.gather(readers, inquiry.searches[inquiry.is_about_library :], found, passing_over=passing_over)
    found.spots += gather.linked(readers[0])
    return found


def short_digests(digests: Iterable[str]) -> set[str]:
    return {each[:_SEEN_DIGITS] for each in digests}


def draft(libraries: Sequence[Library], model: Model | None, question: Question) -> Draft:
    """Raises OutageError if the model cannot be reached."""
    linked = question.linked
    inquiry = plan.inquiry(model, question.text, question.earlier, wide=question.wide, linked=linked.paths)
    readers = readers_of(libraries, model, linked.paths)
    found = look_up(readers, inquiry, question.page)
    editor = readers[0].editor
    unread = [*linked.broken, *(path for path in linked.paths if not (readers[0].open(path) or editor.ledger(path)))]
    missing = editor.labels("ask_unread", names="; ".join(unread)) if unread else ""
    blank = Content(question.text, question.format, missing=missing, inquiry=inquiry)
    return answer(readers, model, blank, Request(question.text, question.earlier, question.format), found)


def answer(readers: Sequence[Reader], model: Model | None, blank: Content, request: Request, found: Gathered) -> Draft:
    composed = None
    try:
        composed = compose.compose(model, readers, blank, request, found) if model else None
    except ReplyError as error:
        if request.concluded:
            raise
        _log.warning("The best passages are given instead of an answer. %s", error)
    content = composed.content if composed else excerpts.quote(readers, blank, found.spots)
    content = replace(content, seen=" ".join(sorted(short_digests(readers[0].sources_opened))))
    named = [path for path in found.pages if gather.is_named(readers[0], path, blank.question)]
    leads = [path for path in found.pages if readers[0].editor.store.kind_of(path) != "answer"]
    leads += filter(readers[0].open, found.sources)
    return Draft(content, named, leads[:_LEADS], composed.is_same if composed else None)
