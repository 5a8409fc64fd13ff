"""A page with more evidence than a prompt holds is planned first, and then written section by section."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain, zip_longest

from wikid.knowledge.store import StoredClaim
from wikid.llm.client import Model
from wikid.llm.prompts import write as prompts
from wikid.pages import prose
from wikid.pages.prose import Prose
from wikid.text.tidy import tidy
from wikid.text.words import fold, overlap, shorten, terms
from wikid.writing import templates
from wikid.writing.assignment import Assignment, Room
from wikid.writing.evidence import Evidence, in_reading_order, item_of, within

_MAX_SECTIONS = 8
_SECTION_WORDS, _LEAD_WORDS = 220, 120
_SECTION_TOKENS = 2800  # of evidence


def by_section(model: Model, language: str, whole: Assignment, standing: Prose, room: Room) -> list[Assignment]:
    """An assignment for the lead, and one for each section."""
    sample = in_reading_order(within(_spread(whole.essential), room.prompt // 2))
    existing = prose.sections(standing)
    has = "; ".join(filter(None, existing))
    prompt = f"{Evidence(list(map(item_of, sample))).show()}\n\nSubject: {whole.title}" + (
        f"\nHeadings: {has}" if has else ""
    )
    wanted = {fold(each.heading): each.instruction for each in whole.template}
    if whole.template:
        prompt += "\nThe owner allows only these headings:\n" + "\n".join(templates.listed(whole.template))
    system = prompts.outline_system(language, _MAX_SECTIONS)
    planned = model.ask("compose", system, prompt, prompts.Outline, purpose="outline").sections[:_MAX_SECTIONS]
    sections = {shorten(tidy(each.heading).strip("#* "), 80): each for each in planned if each.heading.strip("#* ")}
    picked = {title: [sample[n - 1] for n in each.claims if 0 < n <= len(sample)] for title, each in sections.items()}
    words = {
        title: terms(" ".join([title, each.keywords, *(cited.claim.text for cited in picked[title][:3])]))
        for title, each in sections.items()
    }
    falls_in: dict[str, list[tuple[float, StoredClaim]]] = defaultdict(list)
    for cited in whole.essential if sections else ():
        likeness, title = max((overlap(terms(cited.claim.text), words[title]), title) for title in sections)
        falls_in[title].append((likeness, cited))
    budget = min(_SECTION_TOKENS, room.prompt // 2)
    headings = "; ".join(dict.fromkeys([*filter(None, existing), *sections]))
    plan = f"The article on {whole.title} has these sections: {headings}."

    def part(title: str, claims: list[StoredClaim], task: str, length: int) -> Assignment:
        shown, essential = existing.get(title, []), within(claims, budget)
        notes = [note for note in whole.notes if not note.startswith("It also has")] if not title else []
        return replace(
            whole,
            task=f"{plan} {task}",
            words=length,
            is_full_page=False,
            is_growth=False,
            essential=essential,
            wide=list,
            shown=shown,
            notes=notes,
            template=(),
        )

    parts = [
        part(
            "",
            [*whole.essential[:10], *chain(*(each[:3] for each in picked.values()))],
            "Write only its lead.",
            _LEAD_WORDS,
        )
    ]
    for title in sections:
        nearest = [cited for _, cited in sorted(falls_in[title], key=lambda each: -each[0])]
        if claims := [*picked[title], *nearest]:
            task = f'Write only the section "## {title}". {wanted.get(fold(title), "")}'.strip()
            parts.append(part(title, claims, task, _SECTION_WORDS))
    return parts


def _spread(ranked: list[StoredClaim]) -> list[StoredClaim]:
    """The best of each source before the second best of any."""
    by_source = defaultdict(list)
    for cited in ranked:
        by_source[cited.source.id].append(cited)
    return [cited for round_ in zip_longest(*by_source.values()) for cited in round_ if cited]
