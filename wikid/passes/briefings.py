"""When a briefing is due, which sources are new to it, and what a tick in it does."""

import re
from datetime import date, datetime

from msgspec import Struct
from msgspec.structs import replace

from wikid.ask import suggested
from wikid.claims import Notice
from wikid.knowledge import credit
from wikid.knowledge.store import Source
from wikid.pages import citations, synthesis
from wikid.pages.context import PageContext
from wikid.pages.editor import Editor
from wikid.pages.kinds import briefing
from wikid.pages.managed_note import take_ticks
from wikid.pages.synthesis import Synthesis
from wikid.text import header
from wikid.text.words import shorten
from wikid.vault import links, markup

_CLOCK, _UNTOLD = "briefing clock", "briefing to announce"
_MAY_BE_TICKED = re.compile(r"\[[^ \]]\] ")
_NAMED_IN_A_NOTICE = 3


class _Clock(Struct, frozen=True):
    looked_at: float = 0  # when the schedule last came round
    since: str = ""  # the first day whose sources may be new
    told: tuple[str, ...] = ()  # ids of sources of that day that a briefing had, which may have been deleted since


def _clock(context: PageContext) -> _Clock:
    """With new state, the schedule counts from now, and the news from the last briefing."""
    db = context.store.db
    if not (clock := db.get(_CLOCK, _Clock, _Clock())).looked_at:
        last = briefing.latest(context)
        day = briefing.content_of(context.ledger(last)).day if last else ""
        db.put(_CLOCK, clock := _Clock(datetime.now().timestamp(), day or date.today().isoformat()))
    return clock


def is_due(context: PageContext) -> bool:
    settings = context.config.settings.briefing
    return settings.enabled and settings.next_run(datetime.fromtimestamp(_clock(context).looked_at)) <= datetime.now()


def make(editor: Editor) -> None:
    """As lists, if anything is new. A model may then write it."""
    today = date.today()
    with editor.change("briefing") as op:
        if sources := _new_sources(editor):
            path = briefing.create(editor, op, sources, today)
            op.title, op.undoable = path.rsplit("/", 1)[-1].removesuffix(".md"), False
            editor.store.db.put(_UNTOLD, path)
        last = _clock(editor)
        told = (*(last.told if last.since == today.isoformat() else ()), *(each.id for each in sources))
        editor.store.db.put(_CLOCK, _Clock(datetime.now().timestamp(), today.isoformat(), told))


def _new_sources(context: PageContext) -> list[Source]:
    ledgers = filter(None, map(context.ledger, context.store.paths("briefing")))
    clock = _clock(context)
    told = {source_id for ledger in ledgers for source_id in synthesis.covered_by(ledger)}.union(clock.told)

    def is_new(source: Source) -> bool:
        note = context.catalog.note(source.page)
        return note is not None and header.string(note.properties.get("created"))[:10] >= clock.since

    return [each for each in context.store.sources() if each.origin.digest and each.id not in told and is_new(each)]


def take_notices(context: PageContext) -> list[Notice]:
    """For the end of a pass, when it has been written if it can be. Each briefing is announced once."""
    if not (path := context.store.db.get(_UNTOLD, str, "")):
        return []
    context.store.db.put(_UNTOLD, "")
    page = Synthesis.load(context, path)
    if not (sources := page.sources):
        return []
    titles = "; ".join(shorten(credit.short_title(each.origin), 50) for each in sources[-_NAMED_IN_A_NOTICE:])
    return [Notice(context.labels("briefing_notice", n=len(sources)), f"{path}: {titles}")]


def ask_ticked(editor: Editor) -> bool:
    """Make a note in ask/ of each question that was ticked, and say whether there were any."""
    texts = {path: editor.catalog.read(path) or "" for path in editor.store.paths("briefing")}
    ticked = [path for path, text in texts.items() if _MAY_BE_TICKED.search(text) and take_ticks(text)[0]]
    if not ticked:
        return False
    with editor.change("query") as op:
        for path in ticked:
            labels, unticked = take_ticks(op.read(path) or "")
            op.write(path, unticked)
            asked = [suggested.ask(editor, op, question) for question in map(_question, labels) if question]
            editor.sync()
            if editor.store.kind_of(path) == "briefing" and not editor.store.is_copy(path):
                page = Synthesis.load(editor, path, op)
                content = briefing.content_of(page.ledger)
                briefing.render(
                    editor,
                    op,
                    page,
                    replace(content, asked=tuple(dict.fromkeys([*content.asked, *asked]))),
                    page.ledger,
                )
    return True


def _question(label: str) -> str:
    return " ".join(markup.plain(links.labels_only(citations.MARKS.sub("", label))).replace("**", "").split())
