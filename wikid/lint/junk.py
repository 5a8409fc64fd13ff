"""Whether a page's name is a subject at all, going by how the wiki's claims use it."""

import re
from typing import Literal

from wikid.knowledge.store import Store
from wikid.lint.subject_pages import SubjectPage
from wikid.text import languages, name_shapes
from wikid.text.words import runs, stop_words

Reason = Literal["word", "label", "generic", "reference"]
_SAMPLE = 40  # claims
_CITATION = re.compile(r"\b(?:pp|[Vv]ol)\. ?\d|\bpages \d+[-–]\d|\d\(\d+\): ?\d|\babs/\d|\barXiv:|\bdoi[:.]")
_MAX_PROSE_SHARE = 1 / 3  # a cited title may read as prose


def reason(store: Store, page: SubjectPage, summary: str) -> Reason | None:
    """`summary` is the page's line in the index, which is its best claim."""
    found: Reason | None = None
    if page.qualifier or page.record.is_idea:
        return None
    if name_shapes.is_a_label(page.name) or _is_a_nationality(page) or _is_numbered_part(page):
        found = "label"
    elif name_shapes.is_generic(page.name):
        found = "generic"
    elif page.is_one_capitalised_word and _is_an_everyday_word(store, page):
        found = "word"
    elif not _is_prose(summary) and _is_only_cited(page):
        found = "reference"
    return None if found is None or page.is_vouched_for else found


def _is_a_nationality(page: SubjectPage) -> bool:
    """A person's name may end as `Polish` does."""
    is_a_person = page.record.category == "person" or (" " not in page.name and page.name[-1] != "s")
    return name_shapes.is_a_nationality(page.name) and not (is_a_person and page.full_names)


def _is_numbered_part(page: SubjectPage) -> bool:
    """Each of several papers has its own `Algorithm 1`."""
    word, _, number = page.name.partition(" ")
    return number in ("1", "2") and word.lower() in languages.words_of_all("numbered_parts")


def _is_an_everyday_word(store: Store, page: SubjectPage) -> bool:
    """It has its capital only where any word would."""
    if not page.uses or 4 * sum(use.is_inside_sentence for use in page.uses) > len(page.uses):
        return False
    is_set_off = len(page.uses) > 1 and all(use.after[:1] in (",", ":") for use in page.uses)
    is_an_adverb = languages.get().pattern("opener_endings", "<entries>$").search(page.name) is not None
    if name_shapes.is_an_opener(page.name) or (is_set_off and is_an_adverb):
        return True
    text = "\n".join(store.texts_with(page.name, _SAMPLE))
    as_a_name, as_a_word = (text.count(f" {each} ") for each in (page.name, page.name.lower()))
    return as_a_word > as_a_name


def _is_prose(text: str) -> bool:
    """A byline, a menu or the authors of a cited work have no word in lower case but small ones."""
    words = [word for word in runs(text) if word.isalpha() and not word[0].isupper()]
    verbs = languages.words_of_all("prose_words")
    return not _CITATION.search(text) and any(word in verbs or word not in stop_words() for word in words)


def _is_only_cited(page: SubjectPage) -> bool:
    prose = sum(_is_prose(f"{use.before} {use.after}") and not use.after.startswith(" et al") for use in page.uses)
    return bool(page.uses) and prose <= _MAX_PROSE_SHARE * len(page.uses)
