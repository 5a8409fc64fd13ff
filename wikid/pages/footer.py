"""The foot of a page: its sources by number, and what its signs mean."""

from collections.abc import Iterable, Iterator

from wikid.knowledge import credit
from wikid.knowledge.store import Source
from wikid.pages.citations import Numbering
from wikid.pages.context import PageContext
from wikid.pages.managed_note import Block, heading
from wikid.pages.prose import Prose
from wikid.text.words import shorten
from wikid.vault import markup


def sources(
    context: PageContext, numbering: Numbering, listed: Iterable[Source], *, describe: bool = True, title: str = ""
) -> Iterator[Block]:
    yield heading(markup.text(title) or context.labels("page_sources"))
    for number, source in sorted((numbering.number(each.id), each) for each in listed):
        origin = source.origin
        link = markup.link(context.page_of(source), shorten(credit.short_title(origin), 90))
        about = ". ".join(filter(None, (credit.byline(origin), origin.description if describe else "")))
        yield Block(f"source:{source.id}", f"- **{number}** {link}" + (f" — {markup.text(about)}" if about else ""))


def legend(context: PageContext, prose: Prose) -> Iterator[Block]:
    used = {
        sentence.voice for block in prose if block.kind not in ("formula", "callout") for sentence in block.sentences
    }
    used |= {each.voice for block in prose if block.kind == "callout" for each in block.sentences} & {"background"}
    if meanings := [context.labels(f"page_legend_{voice}") for voice in ("background", "assessment") if voice in used]:
        yield Block(f"legend {len(meanings)}", f"*{' '.join(meanings)}*")
