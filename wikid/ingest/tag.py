"""Which subjects each claim is about."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, Claim, Origin, Subject, split_qualifier
from wikid.ingest.extractive import is_catalogue_field
from wikid.ingest.subjects import central
from wikid.ingest.subjects.identify import identify
from wikid.ingest.subjects.known import known_subjects
from wikid.ingest.subjects.mentions import Mentions
from wikid.ingest.subjects.recognise import recognise
from wikid.ingest.subjects.unite import unite
from wikid.ingest.subjects.variants import under_one_name
from wikid.knowledge.store import Store
from wikid.llm.client import Model
from wikid.text import languages
from wikid.text.grammar import leans_on_context
from wikid.text.words import name_key, terms, tokens

_MAX_SUBJECTS = 80
_BARE_ITEM = 3  # words
_NARROWED = r"(\S+(?: [a-z-]+)+?) <entries> [a-z -]+"


def tag(
    store: Store, claims: list[Claim], found: Sequence[Subject], origin: Origin, model: Model | None = None
) -> tuple[list[Claim], list[Subject]]:
    """Give each claim the subjects that the compiler named for it, and those that its text names unmistakably."""
    is_extractive = origin.compiler == EXTRACTIVE
    subjects = unite([_widened(store, subject) for subject in found])
    if is_extractive:
        text = "\n".join(map(_words_of, claims))
        subjects = unite(recognise(store, subjects, origin))
        subjects = unite(under_one_name(store, subjects, text, languages.get(origin.language)))
    else:
        subjects = _borne_out(subjects, claims, origin.title)
    claims = _under_present_names(claims, subjects)
    if model:
        identified = identify(store, model, _in_use(subjects, claims), claims, origin)
        claims = [_about(claim, [identified[name].name for name in claim.subjects]) for claim in claims]
        subjects = unite([identified.get(subject.name, subject) for subject in subjects])
        claims = _under_present_names(claims, subjects)
    subjects += known_subjects(store, "\n".join(map(_words_of, claims)), subjects)
    claims = (
        _tagged_by_rule(claims, subjects, origin.language) if is_extractive else _with_tags_completed(claims, subjects)
    )
    subjects = _in_use(subjects, claims)[:_MAX_SUBJECTS]
    kept = {subject.name for subject in subjects}
    claims = [_about(claim, [name for name in claim.subjects if name in kept]) for claim in claims]
    main = central.by_rule(claims, subjects, origin) if is_extractive else central.by_model(claims, subjects)
    return claims, [replace(subject, central=subject.name in main) for subject in subjects]


def _about(claim: Claim, names: Sequence[str]) -> Claim:
    return replace(claim, subjects=tuple(dict.fromkeys(names)))


def _in_use(subjects: Sequence[Subject], claims: Sequence[Claim]) -> list[Subject]:
    """Those that have claims, the one with the most first."""
    by_name = {subject.name: subject for subject in subjects}
    return [by_name[name] for name, _ in Counter(name for claim in claims for name in claim.subjects).most_common()]


def _words_of(claim: Claim) -> str:
    """An item that is little more than a name, as under `See also`, says nothing of it."""
    items = (item for quote in claim.quotes if quote.kind == "list" for item in quote.text.split("\n"))
    return "\n".join([claim.text, *(item for item in items if len(tokens(item)) > _BARE_ITEM)])


def _widened(store: Store, subject: Subject) -> Subject:
    """`Index funds for retirees` is a part of the page `Index fund`, if there is one."""
    narrow = languages.pattern_of_all("narrowing_words", _NARROWED).fullmatch(subject.name)
    if not narrow or (subject.type and not subject.is_idea) or store.resolve(subject):
        return subject
    wide = replace(subject, name=narrow[1], aliases=(), forms=(subject.name,))
    return wide if store.resolve(wide) else subject


def _borne_out(subjects: Sequence[Subject], claims: Sequence[Claim], title: str) -> list[Subject]:
    """The model may put an idea in its own words, but may not bring in a person or a thing that nothing names."""
    said = [title, *(quote.text for claim in claims for quote in claim.quotes)]
    said += [text for claim in claims for text in (claim.text, claim.heading, claim.speaker)]
    words = frozenset().union(*map(terms, said))

    def is_named(subject: Subject) -> bool:
        return any(terms(spelling) & words or not terms(spelling) for spelling in subject.spellings)

    # A table or a listing on its own seldom names what it is about.
    of_exhibits = {name for claim in claims if not claim.text for name in claim.subjects}
    return [each for each in subjects if each.is_idea or each.name in of_exhibits or is_named(each)]


def _under_present_names(claims: Sequence[Claim], subjects: Sequence[Subject]) -> list[Claim]:
    """A tag may be any spelling of its subject."""
    by_spelling = {each: subject.name for subject in reversed(subjects) for each in subject.spellings}
    by_key = {name_key(spelling): name for spelling, name in by_spelling.items()}
    by_spelling |= {subject.name: subject.name for subject in subjects}
    return [
        _about(
            claim, [name for each in claim.subjects if (name := by_spelling.get(each) or by_key.get(name_key(each)))]
        )
        for claim in claims
    ]


def _with_tags_completed(claims: Sequence[Claim], subjects: Sequence[Subject]) -> list[Claim]:
    """The model's tags stand, and come first."""
    mentions, by_surname = Mentions(subjects), Mentions(_with_surnames(subjects))
    topic = [subject.name for subject in _in_use(subjects, claims) if subject.central][:1]
    tagged: list[Claim] = []
    for claim in claims:
        text = _words_of(claim)
        names = [*claim.subjects, *(mentions if claim.subjects else by_surname).unmistakable_in(text)]
        if not claim.subjects and tagged and _continues(tagged[-1], claim):
            names[:0] = tagged[-1].subjects[:1]
        tagged.append(_about(claim, names or mentions.named_in(text) or topic))
    return tagged


def _with_surnames(subjects: Sequence[Subject]) -> list[Subject]:
    """For a claim that the model left untagged. A surname that two people share names neither."""
    surnames = {each.name: split_qualifier(each.name)[0].split()[-1] for each in subjects if each.category == "person"}
    counts = Counter(surnames.values())
    return [
        replace(each, forms=(*each.forms, surnames[each.name])) if counts[surnames.get(each.name, "")] == 1 else each
        for each in subjects
    ]


def _tagged_by_rule(claims: Sequence[Claim], subjects: Sequence[Subject], language: str) -> list[Claim]:
    mentions = Mentions(subjects, language)
    topic = [subject.name for subject in subjects if subject.central][:1]
    tagged: list[Claim] = []
    for claim in claims:
        names = [*claim.subjects, *mentions.named_in(_words_of(claim))]
        if _is_about_its_source(claim, language):
            names = []
        elif tagged and _continues(tagged[-1], claim, language):
            names[:0] = tagged[-1].subjects[:1]
            if leans_on_context(claim.text, language):
                # It can be read only after the claim before, so that one goes wherever this one does.
                tagged[-1] = _about(tagged[-1], [*tagged[-1].subjects, *names])
        # An article on one subject seldom repeats its name.
        tagged.append(_about(claim, names if is_catalogue_field(claim.text, language) else [*topic, *names]))
    return tagged


def _continues(previous: Claim, claim: Claim, language: str = "") -> bool:
    """Whether a claim is about what the one before is about."""
    if previous.paragraph == claim.paragraph and leans_on_context(claim.text, language):
        return True
    return bool(claim.exhibits) and previous.text.endswith((":", "："))


def _is_about_its_source(claim: Claim, language: str) -> bool:
    about_the_text = languages.for_text(claim.text, language).pattern("self_references", "(?i)<words>")
    is_a_step = claim.kind == "instruction" and not claim.exhibits
    return is_a_step or is_catalogue_field(claim.text, language) or about_the_text.search(claim.text) is not None
