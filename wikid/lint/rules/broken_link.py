"""A link or embed that leads to no file.

Obsidian resolves a link by file name alone, so `[[An alias]]` and `[[A title]]` are broken too. The fix is safe when
one file alone has that name, title or alias; a near spelling is only offered. A page is offered if claims name it.
"""

from collections import Counter
from collections.abc import Iterator

from wikid.lint import edits, wanted
from wikid.lint.context import LintContext
from wikid.lint.dead_links import StaleAnswers
from wikid.lint.findings import Finding
from wikid.lint.targets import is_citation, is_to_a_note, last_part, likely_target, missing_folder, namesakes

SEVERITY = "error"


def check(context: LintContext) -> Iterator[Finding]:
    with wanted.material(context) as material:
        yield from _broken(context, material)


def _broken(context: LintContext, material: wanted.Material) -> Iterator[Finding]:
    stale = StaleAnswers(context)
    unresolved = (each for each in context.graph.unresolved if not stale.hold(*each))
    broken = [(path, link) for path, link in unresolved if context.links_matter(path) and not is_citation(link)]
    folders = Counter(missing_folder(context, path, link) for path, link in broken)
    for path, link in broken:
        likely, sure = likely_target(context, path, link)
        candidates = namesakes(context, path, link)
        if not likely:
            folder = missing_folder(context, path, link)
            n = folders[folder] if folder else 1
            message = context.labels(
                "lint_broken_link_folder" if n > 1 else "lint_broken_link", target=link.target, folder=folder, n=n
            )
            names = [last_part(link)] if is_to_a_note(link) and not candidates else []
            offers = material.offers(path, last_part(link), names, search=False)
            yield Finding(
                path, link.line, link.target, message, cause=folder, size=n, offers=offers, candidates=candidates
            )
            continue
        label = (
            last_part(link) if context.names.called(last_part(link)) else likely.rsplit("/", 1)[-1].removesuffix(".md")
        )
        message = context.labels("lint_broken_link_likely", target=link.target, likely=likely)
        fix = edits.retarget(context, path, link, likely, safe=sure, label=label)
        yield Finding(path, link.line, link.target, message, likely, fix, candidates=candidates)
