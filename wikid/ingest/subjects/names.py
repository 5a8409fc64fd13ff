"""Subjects without a model: from a source's title, its own links, the terms it marks and the names it repeats."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from wikid.claims import Category, Subject, Unit
from wikid.ingest.subjects import short_names, terms
from wikid.ingest.subjects.capitals import Usage, is_a_date_or_label, is_a_nationality, is_generic, proper_names
from wikid.ingest.subjects.topic import topic_of
from wikid.text import languages
from wikid.text.languages import Language
from wikid.text.name_shapes import is_acronym
from wikid.text.words import has_cjk, name_key, singular

_NOT_PROSE = re.compile(r"`[^`]*`|\$[^$]*\$|\w+://\S+")
_MAX_SUBJECTS = 300
_EARLY_USES = 3  # of a surname, before the full name
_MAX_NAME_CHARACTERS = 80


@dataclass
class _Candidate:
    name: str
    type: str = "entity"
    aliases: list[str] = field(default_factory=list)
    forms: list[str] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)  # of its own name
    count: int = 0  # of all its names
    is_topic: bool = False
    is_defined: bool = False
    is_marked: bool = False  # linked, abbreviated or defined by the source itself


class _Candidates:
    """Each can be found by its name or any alias."""

    def __init__(self) -> None:
        self.all: list[_Candidate] = []
        self._by_key: dict[str, _Candidate] = {}

    def named(self, name: str, kind: str = "entity") -> _Candidate:
        if name_key(name) not in self._by_key:
            self.all.append(_Candidate(name, kind))
            self._by_key[name_key(name)] = self.all[-1]
        return self._by_key[name_key(name)]

    def also_call(self, candidate: _Candidate, *names: str) -> None:
        for name in names:
            self._by_key.setdefault(name_key(name), candidate)

    def fold(self, short: _Candidate, full: _Candidate) -> None:
        (full.aliases if is_acronym(short.name) else full.forms).append(short.name)
        full.forms += short.forms
        full.count += short.count
        self.all = [each for each in self.all if each is not short]


def find_subjects(title: str, units: Sequence[Unit], language: str = "") -> list[Subject]:
    lists = languages.get(language)
    prose = [unit for unit in units if unit.kind in ("sentence", "list")]
    texts = [line for unit in prose for line in _NOT_PROSE.sub("`", unit.text).split("\n")]
    whole = "\n".join(texts)
    names = proper_names(texts, language, title)
    found = _Candidates()
    if prose and (topic := topic_of(title, prose[0], whole, names, lists)):
        candidate = found.named(topic.name, topic.type)
        candidate.is_topic, candidate.aliases, candidate.forms = True, list(topic.aliases), list(topic.forms)
        found.also_call(candidate, *topic.spellings)
    _add_links(found, prose, lists)
    _add_terms(found, title, texts, whole, lists)
    for name, usage in names.items():
        candidate = found.named(name)
        candidate.usage = max(candidate.usage, usage, key=lambda each: each.count)
        candidate.count += usage.count
        candidate.forms.append(name)
    ranked = sorted(found.all, key=lambda each: (not each.is_topic, -each.count))
    found.all = ranked[: 2 * _MAX_SUBJECTS]
    _fold_short_names(found, f"{title}\n{whole}", lists)
    kept = [each for each in found.all if _is_worth_keeping(each, lists)]
    kept.sort(key=lambda each: (not each.is_topic, -each.count))
    return [_subject(each, lists) for each in kept[:_MAX_SUBJECTS]]


def _add_links(found: _Candidates, prose: Sequence[Unit], language: Language) -> None:
    for words, name in (link for unit in prose for link in unit.links):
        if len(words) > 1 and not (words[0].isdigit() or name[:1].isdigit() or is_a_date_or_label(name, language)):
            candidate = found.named(name, "concept" if words.islower() else "entity")
            candidate.is_marked = True
            # A label such as "the lawsuit" stands for the article only where it is the link.
            if name_key(words) == name_key(name) or has_cjk(words) or (words[0].isupper() and words in name):
                candidate.forms.append(words)


def _add_terms(found: _Candidates, title: str, texts: Sequence[str], whole: str, language: Language) -> None:
    for long, short in terms.acronyms(whole, language):
        candidate = found.named(long[0].upper() + long[1:], "concept" if long.islower() else "entity")
        candidate.aliases.append(short)
        candidate.is_marked = True
        found.also_call(candidate, short)
    defined = list(terms.defined_terms(texts, whole, language))
    for term in (*defined, *terms.dwelt_on_terms(title, whole, language), *terms.title_terms(title, whole, language)):
        candidate = found.named(term.capitalize(), "concept")
        candidate.forms += [term, singular(term, language.code), *terms.irregular_plurals(term, whole, language)]
        candidate.is_defined |= term in defined
        candidate.is_marked = True


def _fold_short_names(found: _Candidates, whole: str, language: Language) -> None:
    """`Brady` is the Tom Brady of this source, and `Epic` its Epic Games."""
    for short in [each for each in found.all if not (each.is_topic or each.is_marked)]:
        longer = [each for each in found.all if " " in each.name and each is not short]
        if " " in short.name:
            full = _same_person(short, longer)
        else:
            full = _full_name(
                short, [each for each in longer if each.type == "entity" or each.is_topic], whole, language
            )
        if full:
            found.fold(short, full)


def _same_person(name: _Candidate, others: list[_Candidate]) -> _Candidate | None:
    """The spelling that the source uses more."""
    surname = name.name.rpartition(" ")[2]
    same = (each for each in others if each.name.endswith(surname) and each.count >= name.count)
    return next((each for each in same if _are_spellings_of_one_name(name.name, each.name)), None)


def _are_spellings_of_one_name(one: str, other: str) -> bool:
    """`First Union Bank` is not First Bank, so here a middle name must be an initial."""
    has_only_initials = all(word.endswith(".") for name in (one, other) for word in name.split()[1:-1])
    return has_only_initials and short_names.are_one_persons_names(one, other)


def _full_name(short: _Candidate, longer: list[_Candidate], whole: str, language: Language) -> _Candidate | None:
    def fitting(shortens: Callable[[str, str], bool]) -> list[_Candidate]:
        return [each for each in longer if shortens(short.name, each.name)]

    if is_acronym(short.name):
        return _clear_favourite(
            [each for each in fitting(short_names.is_acronym_of) if _may_spell_out(each, short)], whole
        )
    by_last_word = fitting(short_names.is_last_word_of)
    by_last_word = [each for each in by_last_word if not _are_two_names(each, short, whole, language)]
    if is_generic(short.name, language):
        return _clear_favourite([each for each in by_last_word if each.is_topic or each.is_marked], whole)
    if _takes_an_article(short) and (by_clipping := fitting(short_names.is_clipping_of)):
        return _clear_favourite(by_clipping, whole)
    if by_last_word := [each for each in by_last_word if _introduces(each, short, whole) or each.count >= short.count]:
        return _clear_favourite(by_last_word, whole)
    # `Paris is the capital` is not about Paris Hilton.
    if short.usage.as_place or short.usage.defined or _takes_an_article(short):
        return None
    # A firm is introduced by its full name, whereas its products come after it.
    by_first_word = [each for each in fitting(short_names.is_first_word_of) if _introduces(each, short, whole)]
    return _clear_favourite([each for each in by_first_word if not _takes_an_article(each) and not each.aliases], whole)


def _may_spell_out(full: _Candidate, acronym: _Candidate) -> bool:
    """Two initials fit many names by chance, so they must be used alike: `the EU`, `the European Union`."""
    if len(name_key(acronym.name)) > 2:
        return True
    usage = acronym.usage
    often_has_an_article = 3 * usage.after_article >= usage.count and usage.after_article > 5 * usage.as_place
    return often_has_an_article and full.usage.after_article > 0 and len(full.name.split()) == 2


def _are_two_names(full: _Candidate, last_word: _Candidate, whole: str, language: Language) -> bool:
    """A person or a team goes by a last word. A place does not: York is not New York."""
    if full.usage.after_title or last_word.usage.after_title or _takes_an_article(last_word):
        return False
    if full.name.rpartition(" ")[0] in language.words("place_qualifiers"):
        return True
    as_places = full.usage.as_place + last_word.usage.as_place
    is_a_place = full.usage.as_place > 0 and 3 * as_places > full.usage.count + last_word.usage.count
    return is_a_place or _are_listed_together(full.name, last_word.name, whole, language)


def _are_listed_together(full: str, last_word: str, whole: str, language: Language) -> bool:
    """As in `Guinea and Equatorial Guinea`. In `Ada Brenn and Brenn's crew` they are not."""
    joint = language.pattern("list_joints", " <entries> ").pattern
    long, short = re.escape(full), re.escape(last_word)
    return re.search(rf"(?:^|[ ,][a-z]* ){short}{joint}{long}\b|{long}{joint}{short}[.,;]", whole, re.M) is not None


def _introduces(full: _Candidate, short: _Candidate, whole: str) -> bool:
    """A full name comes before its short form, though a headline or a lead may use the short one first."""
    if full.is_topic or full.is_marked:
        return True
    if _is_a_passing_phrase(full, whole):
        return False
    is_a_place = 3 * short.usage.as_place > short.usage.count
    uses_before = whole.count(short.name, 0, max(0, whole.find(full.name)))
    return not is_a_place and uses_before <= (_EARLY_USES if full.name.endswith(short.name) else 1)


def _is_a_passing_phrase(candidate: _Candidate, whole: str) -> bool:
    """It is used once, and starts with an everyday word, as a slogan or an epithet does."""
    first = candidate.name.split()[0].lower()
    is_vouched_for = candidate.count > 1 or candidate.usage.after_title > 0 or candidate.usage.after_article > 0
    return not is_vouched_for and len(re.findall(rf" {re.escape(first)} ", whole)) > 1


def _clear_favourite(candidates: list[_Candidate], whole: str) -> _Candidate | None:
    """None if the source has two Walkers, and does not dwell on either."""
    title = whole.partition("\n")[0]

    def prominence(each: _Candidate) -> tuple[bool, bool, int]:
        return each.is_topic, each.name in title, each.count

    best = max(map(prominence, candidates), default=None)
    favourites = [each for each in candidates if prominence(each) == best]
    return favourites[0] if len(favourites) == 1 else None


def _takes_an_article(candidate: _Candidate) -> bool:
    return 2 * candidate.usage.after_article > candidate.usage.count


def _is_worth_keeping(candidate: _Candidate, language: Language) -> bool:
    if candidate.is_topic:
        return True
    if len(candidate.name) > _MAX_NAME_CHARACTERS or is_a_nationality(candidate.name, language):
        return False
    return candidate.is_marked or candidate.count > 1 or " " in candidate.name


def _is_partial(candidate: _Candidate, language: Language) -> bool:
    """`The Committee` and `Dr Walker` have fuller names, which the source does not give."""
    if " " in candidate.name or candidate.is_topic or candidate.is_marked or is_acronym(candidate.name):
        return False
    return is_generic(candidate.name, language) or _takes_an_article(candidate) or candidate.usage.after_title > 0


def _subject(candidate: _Candidate, language: Language) -> Subject:
    is_a_company = language.pattern("company_suffixes", r"(?i) <entries>\.?$").search(candidate.name)
    category: Category = "organization" if is_a_company else "other"
    aliases = tuple(dict.fromkeys(candidate.aliases))
    forms = tuple(form for form in dict.fromkeys(candidate.forms) if form != candidate.name and form not in aliases)
    return Subject(
        candidate.name,
        candidate.type,
        category,
        aliases,
        candidate.is_topic,
        forms,
        candidate.is_defined,
        partial=_is_partial(candidate, language),
    )
