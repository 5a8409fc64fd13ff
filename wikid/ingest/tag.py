"""Which subjects each claim is about."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from wikid.claims import EXTRACTIVE, Claim, Origin, Subject
from wikid.ingest.extractive import is_catalogue_field
from wikid.knowledge import identity
from wikid.knowledge.store import Store
from wikid.text.grammar import is_defined_at, is_grammatical_subject, leans_on_context
from wikid.text.words import STOPWORDS, find_name, fold, has_cjk, name_key, terms, tokens

_MAX_SUBJECTS = 80
_BARE_ITEM = 3  # words
OWN_STORY = 3  # sentences that start with the subject
_NARROWED = re.compile(r"(\S+(?: [a-z-]+)+?) (?:for|in|with|during) [a-z -]+")
_PRONOUN = re.compile(r"(?i)\b(he|him|his|she|her|it|its|they|them|their|the (company|method|group))\b")
_IN_A_LIST = re.compile(r"(?<=, )[^\s,]+(?: [A-Z][^\s,]*)*(?:,? (?:and|or) |, [A-Z])")
_ABOUT_THE_TEXT = re.compile(r"(?i)\b(this|previous|next|last) (tutorial|article|post|section|chapter)s?\b|^goal:")


Spellings = list[tuple[str, str, str]]


def spellings_of(subjects: Iterable[Subject]) -> Spellings:
    """Each with its tail, which is the same in either case and quick to look for, and with its subject's name."""
    return [(spelling[1:], spelling, subject.name) for subject in subjects for spelling in subject.spellings]


def mentioned_in(text: str, spellings: Spellings) -> dict[str, tuple[int, int]]:
    """Each subject that the text names, with where. `Tesla Electric Light` is no mention of Tesla."""
    spans = []
    for _, spelling, name in (each for each in spellings if each[0] in text):
        start = 0
        while match := find_name(spelling, text, start):
            spans.append((*match.span(), name))
            start = match.end()
    found: dict[str, tuple[int, int]] = {}
    reach = 0
    for start, end, name in sorted(spans, key=lambda span: (span[0], -span[1])):
        if end > reach:
            found.setdefault(name, (start, end))
            reach = end
    return found


def _words_of(claim: Claim) -> str:
    """An item that is little more than a name, as under `See also`, says nothing of it."""
    items = (item for quote in claim.quotes if quote.kind == "list" for item in quote.text.split("\n"))
    return "\n".join([claim.text, *(item for item in items if len(tokens(item)) > _BARE_ITEM)])


def tag(
    store: Store, claims: list[Claim], found: Sequence[Subject], origin: Origin
) -> tuple[list[Claim], list[Subject]]:
    """Give each claim the subjects that the compiler named for it, and those that its text names."""
    subjects = _united([_widened(store, subject) for subject in found])
    subjects += _known_pages(store, "\n".join(map(_words_of, claims)), subjects)
    by_key = {name_key(spelling): subject.name for subject in reversed(subjects) for spelling in subject.spellings}
    by_name = {subject.name: subject for subject in subjects}
    topic = next((subject for subject in subjects if subject.central), None)
    is_extractive = origin.compiler == EXTRACTIVE
    spellings = spellings_of(subjects)
    about: list[list[str]] = []
    for previous, claim in zip([None, *claims], claims, strict=False):
        given = [name if name in by_name else by_key.get(name_key(name)) for name in claim.subjects]
        mentioned = mentioned_in(_words_of(claim), spellings)
        # `fund` is no subject where the text only has `Index fund`.
        shielded = {
            name for name in given if name and is_common_noun(name) and any(name in tokens(x) for x in mentioned)
        }
        own = [by_name[name] for name in given if name and (name in mentioned or name not in shielded)]
        names = [*_plausible(claim, own), *mentioned]
        if is_extractive and _is_about_its_source(claim):
            names = []  # it belongs on the source page alone
        elif previous and previous.paragraph == claim.paragraph and leans_on_context(claim.text):
            # It is about what the claim before is about, and can be read only after that one.
            names[:0] = about[-1][:1]
            about[-1] += [name for name in names if name not in about[-1] and is_extractive]
        elif previous and claim.exhibits and previous.text.endswith((":", "：")):
            names[:0] = about[-1][:1]
        # An article on one subject seldom repeats its name.
        if topic and (not is_catalogue_field(claim.text) if is_extractive else not names):
            names.insert(0, topic.name)
        about.append(list(dict.fromkeys(names)))
    counts = Counter(name for names in about for name in names)
    kept = dict(counts.most_common(_MAX_SUBJECTS))
    central = _central(claims, counts, by_name, is_extractive)
    return (
        [replace(claim, subjects=tuple(filter(kept.get, names))) for claim, names in zip(claims, about, strict=True)],
        [replace(by_name[name], central=name in central) for name in kept],
    )


def _widened(store: Store, subject: Subject) -> Subject:
    """`Index funds for retirees` is a part of the page `Index fund`, if there is one."""
    narrow = _NARROWED.fullmatch(subject.name)
    if not narrow or subject.type != "concept" or store.resolve(subject):
        return subject
    wide = replace(subject, name=narrow[1], aliases=(), forms=(subject.name,))
    return wide if store.resolve(wide) else subject


def _is_about_its_source(claim: Claim) -> bool:
    is_a_step = claim.kind == "instruction" and not claim.exhibits
    return is_a_step or is_catalogue_field(claim.text) or _ABOUT_THE_TEXT.search(claim.text) is not None


def _plausible(claim: Claim, given: list[Subject]) -> list[str]:
    """Small models give every claim all of the source's subjects. If it names some, it is not about the others."""
    words = terms(" ".join([claim.text, *(quote.text for quote in claim.quotes)]))
    named = [each for each in given if any(2 * len(terms(s) & words) > len(terms(s)) for s in each.spellings)]
    return [subject.name for subject in (given if not named or _PRONOUN.search(claim.text) else named)]


def _united(found: Sequence[Subject]) -> list[Subject]:
    """Chunks name one thing in several ways."""
    united: list[Subject] = []
    places: dict[str, set[int]] = defaultdict(set)
    for subject in found:
        is_bare = not subject.type
        keys = set(map(name_key, subject.spellings))
        for at, known in ((at, united[at]) for at in sorted({at for key in keys for at in places[key]})):
            if identity.may_be_same(known, subject) or (is_bare and subject.name in known.forms):
                others = (subject.name,) if not is_bare and name_key(subject.name) != name_key(known.name) else ()
                united[at] = replace(
                    known,
                    type=known.type or subject.type,
                    aliases=tuple(
                        dict.fromkeys(a for a in (*known.aliases, *others, *subject.aliases) if a != known.name)
                    ),
                    forms=tuple(dict.fromkeys((*known.forms, *subject.forms))),
                    central=known.central or subject.central,
                )
                break
        else:
            is_taken = any(united[at].name == subject.name for at in places[name_key(subject.name)])
            at = len(united)
            united.append(replace(subject, name=f"{subject.name} ({subject.category})") if is_taken else subject)
        for key in keys:
            places[key].add(at)
    return [subject if subject.type else replace(subject, type=_guess_type(subject.name)) for subject in united]


def _guess_type(name: str) -> str:
    return "concept" if name.islower() or (" " in name and name[1:].islower()) else "entity"


def _known_pages(store: Store, text: str, subjects: list[Subject]) -> list[Subject]:
    """Notes that the text names, where the name can mean nothing else."""
    folded = fold(text)
    taken = {name_key(spelling) for subject in subjects for spelling in subject.spellings}
    words = set(folded.split())
    found = []
    for key, _, name, _, qualifier, category in store.all_names():
        if qualifier or len(name) < 2:
            continue
        first, _, rest = name.partition(" ")
        if key in taken or (rest and fold(first) not in words and first[1:] not in text) or key in STOPWORDS:
            continue
        # A person's note called `Ideas` is not meant by every sentence that starts with that word.
        needs_capital = not rest and not category and not has_cjk(name)
        if find_name(name, text) and (not needs_capital or (not name.islower() and f" {name}" in text)):
            taken.add(key)
            found.append(Subject(name, _guess_type(name)))
    return found


def _central(claims: list[Claim], counts: Counter[str], subjects: dict[str, Subject], is_extractive: bool) -> set[str]:
    """The longer the source, the more it must say of a subject."""
    enough = max(3, min(8, len(claims) // 12)) if len(claims) > 8 else 2
    flagged = {name for name in counts if subjects[name].central}
    facts = [claim for claim in claims if claim.kind != "instruction" and not is_catalogue_field(claim.text)]
    spellings = spellings_of(subjects.values())
    led = [led_by(claim, spellings) for claim in facts]
    leads = Counter(name for names in led for name in names)
    if not is_extractive:
        central = {name for name, n in counts.items() if n >= (max(2, enough // 2) if name in flagged else enough + 1)}
        # Small models call every noun central.
        passing = {name for name in flagged if name not in leads and subjects[name].type == "concept"}
        return central or flagged - passing or set(sorted(counts, key=lambda name: name not in leads)[:1])
    told = Counter(name for claim in facts for name in mentioned_in(claim.text, spellings))
    ranked = sorted((name for name in told if told[name] >= enough), key=lambda name: -told[name] - 2 * leads[name])
    defined = {name for names in led for name, is_defined in names.items() if is_defined}
    # The topic's page holds every claim already, so a second page must have a story of its own.
    talked_about = [
        name
        for at, name in enumerate(ranked)
        if len(claims) <= 8
        or name in defined
        or leads[name] >= (1 if told[name] >= 3 * enough or not (flagged or at) else OWN_STORY)
    ]
    opening = [name for names in led[:1] for name in list(names)[:1] if len(claims) <= 8 or name in defined]
    return {*flagged, *talked_about[: min(8, 3 + len(claims) // 20)]} or set(opening)


def is_common_noun(name: str) -> bool:
    return name.islower() and " " not in name


def led_by(claim: Claim, spellings: Spellings) -> dict[str, bool]:
    """The subjects that the sentence is about, each with whether it also says what that subject is."""
    text = claim.text
    return {
        name: is_defined_at(text, end)
        for name, (start, end) in mentioned_in(text, spellings).items()
        if is_grammatical_subject(text, start, end) and not _IN_A_LIST.match(text, start)
    }
