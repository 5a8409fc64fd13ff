"""An article of over 2,500 words, in three sections or more. Its longest sections are offered pages of their own."""

from collections.abc import Iterator

from wikid.lint.context import LintContext
from wikid.lint.findings import Finding
from wikid.pages import prose, prose_text
from wikid.text.words import count_tokens

SEVERITY = "info"
_MAX_WORDS = 2500
_MIN_SECTIONS = 3
_MIN_SECTION_WORDS = 300
_OFFERS = 2
_TOKENS_A_WORD = 1.6  # counting tokens serves for scripts without spaces too
_MIN_CHARACTERS = 4 * _MAX_WORDS  # with its marks, no shorter note is overgrown


def check(context: LintContext) -> Iterator[Finding]:
    if not context.wiki:
        return
    for path in sorted(context.subject_pages):
        if context.notes[path].length < _MIN_CHARACTERS:
            continue
        sections = prose.sections(prose_text.read(context.wiki.managed(path)))
        words = {heading: _words(blocks) for heading, blocks in sections.items()}
        cited = [heading for heading, blocks in sections.items() if heading and prose.cited(blocks)]
        long = sorted((each for each in cited if words[each] >= _MIN_SECTION_WORDS), key=lambda each: -words[each])
        if long and len(cited) >= _MIN_SECTIONS and (total := sum(words.values())) > _MAX_WORDS:
            offers = tuple(("section", path, heading) for heading in long[:_OFFERS])
            yield Finding(path, 1, "", context.labels("lint_overgrown", n=round(total, -2)), offers=offers)


def _words(blocks: prose.Prose) -> int:
    return int(sum(count_tokens(block.text) for block in blocks) / _TOKENS_A_WORD)
