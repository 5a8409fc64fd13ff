"""Pages of wikid's whose names differ, and that are about one thing. Spelling suggests it, and sources confirm it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from wikid.claims import Subject
from wikid.knowledge import identity
from wikid.lint.subject_pages import SubjectPage
from wikid.text import name_shapes
from wikid.text.words import name_key

Pair = tuple[SubjectPage, SubjectPage]  # the page to absorb, and the page to keep
_Index = defaultdict[str, list[SubjectPage]]
_MAX_CANDIDATES = 30  # a spelling that fits more pages than this says nothing
_AGREEING_SHARE = 3 / 4  # of the sources that write a surname out. With less, it is several people's
_TELLING_SHARE = 1 / 3  # of all the page's sources. Fewer cannot speak for those that give only the surname


def find(pages: Sequence[SubjectPage]) -> Iterator[Pair]:
    """Each page is absorbed at most once."""
    twins = _Twins([page for page in pages if not page.qualifier])
    for page in twins.pages:
        other = twins.fuller_page(page)
        if other and not are_kept_apart(page, other):
            yield page, other


def are_kept_apart(one: SubjectPage, other: SubjectPage) -> bool:
    """By their kinds or numbers, by a model's answer, or by a split."""

    def as_subject(page: SubjectPage) -> Subject:
        apart = tuple(name for _, subject in page.subjects for name in subject.apart_from)
        return Subject(page.record.name, category=page.record.category, apart_from=apart)

    return not identity.could_be_one(as_subject(one), as_subject(other))


class _Twins:
    def __init__(self, pages: list[SubjectPage]) -> None:
        self.pages = pages
        self._by_key: _Index = defaultdict(list)
        self._by_initials: _Index = defaultdict(list)
        self._by_ends: _Index = defaultdict(list)
        self._by_start: _Index = defaultdict(list)
        self._keys: dict[str, str] = {}
        self._last_words: set[str] = set()
        for page in sorted(pages, key=lambda page: (len(page.name), page.path)):
            bare = name_shapes.without_title(page.name)
            key = self._keys[page.path] = name_key(bare if " " in bare else page.name)
            self._by_key[key].append(page)
            if " " in key and self._by_key[key][0] is page:
                self._last_words.add(key.rpartition(" ")[2])
                self._by_ends[_ends(key)].append(page)
                self._by_start[key[: name_shapes.MIN_CLIPPING]].append(page)
                for letters in name_shapes.initials(key):
                    self._by_initials[letters].append(page)

    def fuller_page(self, page: SubjectPage) -> SubjectPage | None:
        key = self._keys[page.path]
        if " " in key:
            untitled = self._by_key[key][0]
            return self._with_other_given_names(page, key) if untitled is page else untitled
        if letters := name_shapes.acronym_letters(page.name):
            return self._spelt_out(page, letters)
        return (self._with_this_surname(page) or self._unclipped(page)) if page.is_one_capitalised_word else None

    def _with_other_given_names(self, page: SubjectPage, key: str) -> SubjectPage | None:
        alike = self._by_ends[_ends(key)]
        if len(alike) > _MAX_CANDIDATES or not _may_be_a_person(page):
            return None
        return _only(
            [
                other
                for other in alike
                if len(self._keys[other.path]) > len(key)
                and name_shapes.differ_in_given_names(key.split(), self._keys[other.path].split())
                and _may_be_a_person(other)
                and page.keeps_company_with(other)
            ]
        )

    def _spelt_out(self, page: SubjectPage, letters: str) -> SubjectPage | None:
        names = [each for each in self._by_initials[letters] if each.record.category != "person"]
        if len(names) > _MAX_CANDIDATES:
            return None
        together = [other for other in names if page.source_ids & other.source_ids]
        if len(letters) == 2:  # two initials fit many names by chance
            return _only([other for other in together if len(page.source_ids & other.source_ids) > 1])
        return _only(together or [other for other in names if page.keeps_company_with(other)])

    def _with_this_surname(self, page: SubjectPage) -> SubjectPage | None:
        """Its sources write it out one way, or nearly all of them do."""
        if name_key(page.name) not in self._last_words or not page.full_names:
            return None
        name, sources = max(page.full_names.items(), key=lambda each: len(each[1]))
        writing_it_out = sum(map(len, page.full_names.values()))
        if len(sources) < max(_AGREEING_SHARE * writing_it_out, _TELLING_SHARE * len(page.source_ids)):
            return None
        known = self._by_key.get(name_key(name)) or [
            other for other in self._by_ends[_ends(name_key(name))] if name_shapes.may_be_one_name(name, other.name)
        ]
        if not known:
            return None
        # What is defined under its one word, as Bitcoin is, is no short form of `Wrapped Bitcoin`.
        return (
            known[0] if known[0].record.category == "person" or page.takes_an_article or not page.is_defined else None
        )

    def _unclipped(self, page: SubjectPage) -> SubjectPage | None:
        """`The Met` is the Metropolitan Opera, if most of its sources feed that page too."""
        start, longest = page.name.lower(), len(page.name) + name_shapes.MIN_CLIPPING
        longer = [
            other
            for other in self._by_start[start[: name_shapes.MIN_CLIPPING]]
            if self._keys[other.path].startswith(start) and self._keys[other.path].index(" ") >= longest
        ]
        if not longer or not page.takes_an_article:
            return None
        return _only([other for other in longer if 2 * len(page.source_ids & other.source_ids) > len(page.source_ids)])


def _ends(key: str) -> str:
    return f"{key[: name_shapes.MIN_CLIPPING]} {key.rpartition(' ')[2]}"


def _may_be_a_person(page: SubjectPage) -> bool:
    last_word = page.name.rpartition(" ")[2]
    is_like_a_name = last_word.isalpha() and last_word[0].isupper() and not name_shapes.is_generic(last_word)
    is_unknown = page.record.category == "other" and not page.record.is_idea and is_like_a_name
    return page.record.category == "person" or (is_unknown and name_shapes.is_unbroken(page.name))


def _only(pages: list[SubjectPage]) -> SubjectPage | None:
    return pages[0] if len(pages) == 1 else None
