"""A page that two or more notes link to, and that does not exist under any name.

Or a subject that three or more sources name, and none says enough of to earn it a page.
If a source names it, a box has it written. wikid never makes a page without a source.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from wikid.claims import Subject
from wikid.knowledge import identity
from wikid.knowledge.store import Store
from wikid.lint import wanted
from wikid.lint.context import LintContext
from wikid.lint.dead_links import StaleAnswers
from wikid.lint.findings import Finding
from wikid.lint.names import GENERIC, spelling
from wikid.lint.targets import is_citation, is_to_a_note, last_part
from wikid.text import name_shapes
from wikid.text.words import has_cjk, name_key
from wikid.vault.links import Link

SEVERITY = "info"
_SEVERAL_SOURCES = 3
_SAMPLE = 40  # claims


def check(context: LintContext) -> Iterator[Finding]:
    with wanted.material(context) as material:
        linked = {name_key(each.target): each for each in _linked(context, material)}
        yield from linked.values()
        yield from (each for each in _named(context, material) if name_key(each.target) not in linked)


def _named(context: LintContext, material: wanted.Material) -> Iterator[Finding]:
    if not context.wiki:
        return
    store = context.wiki.store
    ruled_on = store.decided("deleted", "merge")
    by_key: defaultdict[str, dict[str, Subject]] = defaultdict(dict)
    for source_id, subject in store.subjects_without_a_note(_SEVERAL_SOURCES):
        if not subject.partial:
            by_key[name_key(subject.name)][source_id] = subject
    for accounts in by_key.values():
        source_id, subject = next(iter(accounts.items()))
        is_wanted = (
            len(accounts) >= _SEVERAL_SOURCES
            and not any(each.defined for each in accounts.values())
            and _is_a_subject(store, subject)
            and not store.names(subject.name)
            and not any(identity.is_named_in(subject, decision) for decision in ruled_on)
        )
        if is_wanted and (source := store.source(source_id)):
            message = context.labels("lint_wanted_subject", n=len(accounts), name=subject.name)
            offers = material.offers(source.page, subject.name, [subject.name])
            yield Finding(source.page, 1, subject.name, message, size=len(accounts), offers=offers)


def _is_a_subject(store: Store, subject: Subject) -> bool:
    """Not an everyday word, a label, or the short form of a name that has a page."""
    name = subject.name
    if name_shapes.is_a_label(name) or name_shapes.is_a_nationality(name):
        return False
    if (bare := name_shapes.without_title(name)) != name:
        return " " in bare and not store.names(bare)
    if " " in name or has_cjk(name) or name_shapes.acronym_letters(name):
        return True
    if subject.is_idea or name_shapes.is_generic(name) or name_shapes.is_an_opener(name):
        return False
    text = "\n".join(store.texts_with(name, _SAMPLE))
    alone = len(re.findall(rf"\b[a-z]+,? {re.escape(name)}\b(?! [A-Z])", text))
    return 2 * alone > text.lower().count(name.lower()) or subject.category != "other"


def _linked(context: LintContext, material: wanted.Material) -> Iterator[Finding]:
    wanting: defaultdict[str, dict[str, Link]] = defaultdict(dict)
    stale = StaleAnswers(context)
    for path, link in context.graph.unresolved:
        is_wanted = is_to_a_note(link) and not is_citation(link) and not stale.hold(path, link)
        if is_wanted and path not in context.navigation and context.links_matter(path):
            wanting[spelling(last_part(link))].setdefault(path, link)
    for name, links in wanting.items():
        path, link = next(iter(links.items()))
        if (
            len(links) > 1
            and name not in GENERIC
            and not (context.names.called(name) or context.names.resembling(last_part(link)))
        ):
            message = context.labels("lint_wanted_page", n=len(links), name=last_part(link))
            # A slug may be in another language than its page, whose name is then the label that all its links share.
            labels = {each.label for each in links.values()}
            names = [last_part(link), *(filter(None, labels) if len(labels) == 1 else ())]
            offers = material.offers(path, last_part(link), names)
            yield Finding(path, link.line, last_part(link), message, size=len(links), offers=offers)
