"""Names that are easily confused, and words that are easily taken for subjects, when rules alone read the sources."""

import pytest

FILLER = (
    "The tide came in at noon. The wind backed to the north. Rain fell on the quay. Gulls sat on the sheds. "
    "A ferry lay at anchor. Nets dried on the wall. The market shut early. Lamps were lit at six."
)
LONG_FILLER = f"{FILLER} Fog hid the light. A bell rang twice. Carts left the yard. Smoke rose from a kiln."


def compiled(desk, clips):
    for title, text in clips.items():
        desk.clip(title, text).run()
    return desk.subjects()


def numbered(*texts):
    return {f"Clip {number}": text for number, text in enumerate(texts)}


@pytest.mark.parametrize(
    ("longer", "first"),
    [
        ("West Orrin", "West Orrin mines tin."),
        ("Little Orrin", "Tin is mined in Little Orrin."),
        ("Little Orrin", "A road joins Little Orrin and Orrin."),
    ],
)
def test_the_last_word_of_a_place_is_another_place(offline, longer, first):
    text = f"{first} {longer} has a port. Orrin elected a mayor. Taxes rose in Orrin. Orrin grows oats."
    assert compiled(offline, numbered(text)) == sorted([longer, "Orrin"])
    assert not any("mayor" in claim for claim in offline.texts(longer))


def test_a_person_keeps_a_surname_after_a_preposition(offline):
    text = "Skippers trust in Ada Brenn. Brenn raised the fees. Brenn wants a pier. Brenn did not reply."
    assert compiled(offline, numbered(text)) == ["Ada Brenn"]


@pytest.mark.parametrize("initials", ["PQ", "PQR"])
def test_initials_that_nobody_spells_out_do_not_join_strangers(offline, initials):
    lines = "{0} changed the {1}. {0} liked the {1}. People thanked {0}. " + FILLER
    assert compiled(offline, numbered(*(lines.format(initials, each) for each in "abcde"))) == []


def test_two_initials_do_not_take_a_name_that_they_fit_by_chance(offline):
    text = "The Pilot Quarters are damp. The Pilot Quarters need a roof. Mail goes to Sallow, PQ. Snow fell on PQ."
    compiled(offline, numbered(text))
    assert len(offline.texts("Pilot Quarters")) == 2


def test_two_initials_with_full_stops_do_not_take_a_name_from_another_source(offline):
    shared = "Ada Brenn runs the port. Ada Brenn hires crews. "
    one = shared + "The Pilot Quarters are damp. The Pilot Quarters need a roof."
    two = shared + "Snow fell on P.Q. in May. Mail to P.Q. is slow. The courts of P.Q. are shut."
    compiled(offline, numbered(one, two))
    assert "Snow" not in " ".join(offline.texts("Pilot Quarters"))


def about(name):
    return f"The {name} counts boats. The {name} sets quotas. Skippers sued the {name}."


@pytest.mark.parametrize("order", [1, -1])
def test_a_name_in_either_order_has_one_page(offline, order):
    names = ["Ministry of Fisheries", "Fisheries Ministry"][::order]
    assert compiled(offline, numbered(*map(about, names))) == names[:1]
    assert len(offline.texts(names[0])) == 6


def test_one_source_may_use_both_orders(offline):
    text = about("Fisheries Ministry") + " The Ministry of Fisheries has a launch."
    assert compiled(offline, numbered(text)) == ["Ministry of Fisheries"]


def test_two_bodies_named_after_one_place_stay_apart(offline):
    first = about("University of Sallow") + " Rents are high in Sallow."
    assert compiled(offline, numbered(first, about("Sallow University"))) == [
        "Sallow University",
        "University of Sallow",
    ]


def test_a_name_keeps_its_dotted_ending(offline):
    text = "Moor.ing rents berths. Skippers like Moor.ing. Moor.ing takes a fee."
    assert compiled(offline, numbered(text)) == ["Moor.ing"]


def test_a_code_word_that_one_source_explains_in_passing_has_no_page(offline):
    text = f"BRTH is a voucher. A night costs 5 BRTH. Clerks sell BRTH. {LONG_FILLER}"
    assert compiled(offline, numbered(text)) == []


def test_a_word_that_one_source_explains_in_passing_has_no_page(offline):
    text = f"Patience is a virtue. Anglers need patience. Few have patience, or learn patience. {LONG_FILLER}"
    assert compiled(offline, numbered(text)) == []


def test_the_title_of_a_page_in_a_manual_is_no_subject(offline):
    text = "Clerks set the billing dates. Send a billing form. Each billing period ends in a week."
    assert compiled(offline, {"Billing": text}) == []


def on(word, number):
    return (
        f"They argued {number} times about {word}. Some {word} contracts ran late. New {word} permits cost more. "
        f"Towns pay for {word} in spring. Clerks keep {word} records."
    )


def test_a_term_in_several_titles_has_a_page(offline):
    text = "They argued {} times about levies. New levies cost more. A levy falls on salt."
    titles = ["Levies rise again", "Towns fight the levies", "Who pays a levy"]
    clips = {title: text.format(number) for number, title in enumerate(titles)}
    assert compiled(offline, clips) == ["Levy"]
    assert len(offline.texts("Levy")) == 9


def test_a_word_in_several_titles_has_no_page_if_most_sources_use_it_in_passing(offline):
    passing = numbered(*(f"It took on water {number} times." for number in range(12)))
    titled = {f"Why water matters to port {number}": on("water", number) for number in range(3)}
    assert compiled(offline, passing | titled) == []


def test_a_word_for_people_has_no_page(offline):
    texts = (f"{on('folk', number)} Ale is for folk who row." for number in range(3))
    assert compiled(offline, numbered(*texts)) == []


@pytest.mark.parametrize("words", [("hydro", "hydropower", "hydro"), ("hydropower", "hydro", "hydro")])
def test_a_clipped_term_joins_the_whole_word(offline, words):
    clips = {f"Port {number} turns to {word}": on(word, number) for number, word in enumerate(words)}
    clips[f"Port 1 turns to {words[1]}"] += " Some mills sell hydropower."
    assert compiled(offline, clips) == ["Hydropower"]
    assert len(offline.texts("Hydropower")) == 16


def test_a_word_that_only_starts_another_stays_apart(offline):
    sheds = "Maps show a watershed. Each watershed drains east. Rain falls on watershed, and a watershed fills."
    clips = {f"Port {number} needs water": on("water", number) for number in range(3)}
    assert compiled(offline, {"Where a watershed ends up": sheds} | clips) == ["Water"]
