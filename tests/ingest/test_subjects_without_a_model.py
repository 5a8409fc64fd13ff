"""Few pages, and honest ones, when rules alone read the sources."""

import pytest

FILLER = (
    "The tide came in at noon. The wind backed to the north. Rain fell on the quay. Gulls sat on the sheds. "
    "A ferry lay at anchor. Nets dried on the wall. The market shut early. Lamps were lit at six."
)
BRENN = "Ada Brenn runs the harbour at Port Sallow. Brenn raised the mooring fees. Brenn wants a new pier."


def compiled(desk, *texts):
    for number, text in enumerate(texts):
        desk.clip(f"Clip {number}", text).run()
    return desk.subjects()


@pytest.mark.parametrize(
    "line",
    [
        "Curiously, the {0} leaked.",
        "Tonight the {0} will be painted.",
        "The {0} sank on Nov. 4 last year.",
        "UNKNOWN CALLER: the {0} is adrift.",
        "Rep. said that the {0} was safe.",
        "The Committee inspected the {0}.",
        "The {0} is drawn in Fig. 3 below.",
        "Okafor et al. (2019) measured the {0}.",
    ],
)
def test_a_word_with_a_capital_is_not_yet_a_subject(offline, line):
    texts = [
        " ".join([*map(line.format, things), FILLER]) for things in (("barge", "tug", "buoy"), ("punt", "raft", "ark"))
    ]
    assert compiled(offline, *texts) == []


def test_a_word_that_the_vault_writes_in_lower_case_is_no_name(offline):
    everyday = "They bought a ledger. Clerks kept the ledger dry. Every ledger was bound in calf."
    assert compiled(offline, everyday, "Ledger entries were checked. Ledger pages were torn.") == []


def test_a_word_in_lower_case_may_be_a_concept(offline):
    defined = "A groyne is a wall that traps sand. Each groyne is oak. Storms broke one groyne. Crabs like a groyne."
    assert compiled(offline, defined) == ["Groyne"]
    assert offline.exists("wiki/concepts/Groyne.md")


@pytest.mark.parametrize(
    "later",
    [
        "Brenn closed the slip at Port Sallow. Skippers blamed Brenn. Brenn did not reply.",
        "Harbour Commissioner Ada Brenn closed the slip. Skippers blamed Brenn. Brenn did not reply.",
        "Ada K. Brenn closed the slip. Skippers blamed Brenn. Brenn did not reply.",
        "Adaline Brenn closed the slip. Skippers blamed Brenn. Brenn did not reply.",
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_one_person_has_one_page(offline, later, order):
    (page,) = compiled(offline, *[BRENN, later][::order])
    assert len(offline.texts(page)) == 6


@pytest.mark.parametrize("short", ["Met", "MWB"])
def test_a_clipped_name_or_an_acronym_joins_the_full_name(offline, short):
    first = f"The Metropolitan Water Board owns Lake Orrin. The {short} built a dam. Farmers sued the {short}."
    later = f"The {short} drained Lake Orrin. The {short} lost money. Anglers blame the {short}."
    assert compiled(offline, first, later) == ["Metropolitan Water Board"]
    assert len(offline.texts("Metropolitan Water Board")) == 6


def test_a_surname_alone_does_not_join_a_stranger(offline):
    stranger = "Critics praised Brenn. Brenn paints horses. Brenn lives abroad."
    assert compiled(offline, BRENN, stranger) == ["Ada Brenn"]
    assert len(offline.texts("Ada Brenn")) == 3


def test_two_people_of_one_surname_stay_apart(offline):
    other = "Tom Brenn keeps bees at Port Sallow. Brenn sells honey. Brenn has forty hives."
    assert compiled(offline, BRENN, other) == ["Ada Brenn", "Tom Brenn"]
    assert [len(offline.texts(page)) for page in offline.subjects()] == [3, 3]


def test_an_opening_word_is_no_part_of_a_name(offline):
    text = "Leaving Port Sallow took an hour. Port Sallow has a bar. Pilots fear Port Sallow."
    assert compiled(offline, text) == ["Port Sallow"]
