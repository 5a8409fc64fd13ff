"""Which subjects get pages, and which names are one subject, when a model reads the sources."""

import re

import pytest
from scripted_model import Reply

from wikid.text.words import count_tokens


def read(desk, title, claims, *subjects):
    """`claims` maps each sentence of a source to the model's tags for it."""
    reply = {
        "claims": [
            {"evidence": [n], "text": text, "subjects": tags} for n, (text, tags) in enumerate(claims.items(), 1)
        ],
        "subjects": [{"type": "entity"} | subject for subject in subjects],
    }
    desk.model.handlers["extract"] = lambda _: reply
    return desk.clip(title, "\n\n".join(claims)).run()


def about(desk, name, text, **details):
    return read(desk, f"On {text[:40]}", {text: [name]}, {"name": name, "central": True} | details)


def judge(*same, kind=""):
    """A model that holds these pairs of names to be one thing, and no others."""
    known = [{"Mount Everest", "Everest"}, *map(set, same)]

    def identify(prompt):
        pairs = re.findall(r"Pair (\d+)\nA: (.*?) \|.*\nB: (.*?) \|", prompt)
        return {
            "verdicts": [
                {"pair": int(number), "verdict": "same" if {one, other} in known else "different", "kind": kind}
                for number, one, other in pairs
            ]
        }

    return identify


def two_names_of_one_act(desk):
    about(desk, "Coastal Harbour Safety Act", "The Coastal Harbour Safety Act licenses pilots.")
    return about(desk, "HARBOUR Act", "The HARBOUR Act passed in May.")


def test_a_long_description_names_a_page_only_if_a_source_is_about_it(online):
    ruling, aside = (f"March 2019 ruling on night pilots in {town} harbour" for town in ("Varna", "Burgas"))
    claims = {"A judge banned night pilots in Varna.": [ruling, aside], "Burgas followed.": [aside]}
    read(online, "Ruling", claims, {"name": ruling, "central": True}, {"name": aside, "defined": True})
    assert online.subjects() == [ruling]


def test_two_descriptions_of_one_event_share_a_page(online):
    first, second = "2019 Varna ferry accident", "Sinking of the Albena"
    online.model.handlers["identify"] = judge((first, second))
    said = ["A ferry went down off Varna in fog.", "Tugs saved all forty passengers.", "The pilot was asleep."]
    read(online, "Early", dict.fromkeys(said, (first,)), {"name": first, "central": True})
    said = ["The Albena struck a pier while her pilot was asleep.", "Her forty passengers left on tugs, in thick fog."]
    read(online, "Later", dict.fromkeys(said, (second,)), {"name": second, "central": True})
    assert online.subjects() == [first] and len(online.texts(first)) == 5


def test_a_second_name_joins_the_page_and_the_vault_remembers(online):
    online.model.handlers["identify"] = judge(("HARBOUR Act", "Coastal Harbour Safety Act"))
    assert two_names_of_one_act(online).subjects() == ["Coastal Harbour Safety Act"]
    online.drop_state()
    about(online, "HARBOUR Act", "Shipowners oppose the HARBOUR Act.")
    assert len(online.texts("Coastal Harbour Safety Act")) == 3
    assert len(online.calls("identify")) == 1


@pytest.mark.parametrize(
    "answer",
    [
        {"verdicts": [{"pair": number, "verdict": "same"} for number in range(1, 9)]},
        {},
        Reply("no idea"),
    ],
)
def test_a_yes_to_everything_or_a_bad_reply_joins_nothing(online, answer):
    online.model.handlers["identify"] = lambda _: answer
    assert two_names_of_one_act(online).subjects() == ["Coastal Harbour Safety Act", "HARBOUR Act"]


def test_no_call_is_made_for_a_name_that_is_like_no_other(online):
    about(online, "Mara Quill", "Mara Quill drove a crane.")
    about(online, "Skerry Light", "Skerry Light was lit in 1840.")
    assert online.calls("identify") == []


def test_the_question_stays_small_in_a_wiki_full_of_like_names(online):
    for number in range(200):
        online.write(f"Notes/Harbour {chr(97 + number % 26) * (3 + number // 26)}.md", "A note.")
    names = [f"Harbour {letter * 2}x" for letter in "abcdefghijklmnopqrstuvwxyz"]
    claims = {
        f"{name} is a place where boats of many kinds may shelter from the winter gales.": [name] for name in names
    }
    read(online, "Harbours", claims, *({"name": name} for name in names))
    (call,) = online.calls("identify")
    assert count_tokens(call.system + call.prompt) < 1700


def test_a_name_joins_an_earlier_subject_that_had_no_page(online):
    online.model.handlers["identify"] = judge(("Tidal Power Board", "Tidal Board"))
    claims = {"Mara Quill wrote to the Tidal Board.": ["Mara Quill", "Tidal Board"]}
    read(online, "Letter", claims, {"name": "Mara Quill", "central": True}, {"name": "Tidal Board"})
    about(online, "Tidal Power Board", "The Tidal Power Board licenses turbines.")
    assert online.subjects() == ["Mara Quill", "Tidal Power Board"]
    assert len(online.texts("Tidal Power Board")) == 2


def test_two_names_in_one_source_become_one(online):
    online.model.handlers["identify"] = judge(("Tidal Power Board", "Tidal Board"))
    claims = {"The Tidal Board met.": ["Tidal Board"], "The Tidal Power Board has nine seats.": ["Tidal Power Board"]}
    read(online, "Minutes", claims, *({"name": name, "central": True} for (name,) in claims.values()))
    assert online.subjects() == ["Tidal Power Board"]
    assert len(online.texts("Tidal Power Board")) == 2


def test_a_shared_acronym_is_parted_for_good(online):
    online.model.handlers["identify"] = judge(kind="committee")
    about(online, "Pulse code modulation", "Pulse code modulation (PCM) samples sound.", aliases=["PCM"])
    about(online, "PCM", "The PCM runs the parish hall.")
    online.drop_state()
    assert online.run().subjects() == ["PCM (committee)", "Pulse code modulation"]
    assert online.texts("PCM (committee)") == ["The PCM runs the parish hall."]
    assert len(online.texts("Pulse code modulation")) == 1


def test_case_matters_in_a_short_name(online):
    about(online, "Cobalt", "Cobalt (Co) is a metal.", aliases=["Co"])
    assert about(online, "CO", "CO is a poisonous gas.").subjects() == ["CO", "Cobalt"]


def test_an_alias_that_is_part_of_the_name_is_kept(online):
    about(online, "Veldt Mining", "Veldt Mining, or Veldt, digs tin.", aliases=["Veldt"], category="organization")
    assert about(online, "Veldt", "Veldt closed a pit.").subjects() == ["Veldt Mining"]


def test_a_surname_a_title_and_an_acronym_are_resolved_in_their_source(online):
    claims = {
        "Senator Ada Brenn chairs the Tidal Power Board.": ["Senator Ada Brenn", "Tidal Power Board"],
        "Brenn says that the TPB is short of money.": ["Brenn", "TPB"],
    }
    people = [{"name": name, "category": "person", "central": True} for name in ("Senator Ada Brenn", "Brenn")]
    read(online, "Board", claims, *people, *({"name": name, "defined": True} for name in ("Tidal Power Board", "TPB")))
    assert {page: len(online.texts(page)) for page in online.subjects()} == {"Ada Brenn": 2, "Tidal Power Board": 2}


def test_tags_are_honoured_and_a_word_inside_another_name_adds_none(online):
    about(online, "Photovoltaics", "Photovoltaics, or solar, is cheap.", aliases=["solar"], type="concept")
    claims = {
        "The Solar Guild opened a school.": ["Solar Guild"],
        "The Solar Guild says that panels last thirty years.": ["Solar Guild", "Photovoltaics"],
    }
    read(
        online, "Guild", claims, {"name": "Solar Guild", "central": True}, {"name": "Photovoltaics", "type": "concept"}
    )
    assert sorted(online.texts("Photovoltaics")) == ["Photovoltaics, or solar, is cheap.", list(claims)[1]]


def test_an_idea_may_be_named_in_other_words_but_a_person_may_not_be_invented(online):
    claims = {"No minister may dismiss a judge.": ["Judicial independence", "Owen Pike"]}
    ideas = [{"name": name, "type": "concept", "central": True} for name in ("Judicial independence", "Tort")]
    read(online, "Courts", claims, *ideas, {"name": "Owen Pike", "category": "person", "central": True})
    assert online.subjects() == ["Judicial independence"]


def mention(desk, number, text, *tags, **details):
    """A source about something else, with one sentence on the side."""
    main = f"Lock {number}"
    claims = {f"{main} opened in spring.": [main], text: list(tags) or [main]}
    read(desk, main, claims, {"name": main, "central": True}, *({"name": name} | details for name in tags))
    return [page for page in desk.subjects() if not page.startswith("Lock")]


@pytest.mark.parametrize("order", [1, -1])
def test_a_concept_explained_once_gets_a_page_when_another_source_uses_it(online, order):
    steps = [
        lambda: mention(
            online, 1, "Boats wait for slack water, when no tide runs.", "Slack water", type="concept", defined=True
        ),
        lambda: mention(online, 2, "Divers go down at slack water."),
    ][::order]
    assert [step() for step in steps] == [[], ["Slack water"]]
    assert len(online.texts("Slack water")) == 2


@pytest.mark.parametrize(("kind", "pages"), [("concept", ["Silt trap"]), ("entity", [])])
def test_of_what_is_never_defined_only_a_recurring_idea_gets_a_page(online, kind, pages):
    texts = ["They dug a silt trap.", "Eels hide in the silt trap.", "Nobody clears the silt trap."]
    assert [mention(online, n, text, "Silt trap", type=kind) for n, text in enumerate(texts)] == [[], [], pages]


def test_the_best_fifteen_subjects_of_a_source_get_pages(online):
    names = [f"Pier {number}" for number in range(10, 30)]
    claims = {f"{name} {verb}.": [name] for name in names for verb in ("opened", "closed")}
    claims["Pier 29 burned."] = ["Pier 29"]
    read(online, "Piers", claims, *({"name": name, "defined": True, "central": name == "Pier 28"} for name in names))
    assert len(online.subjects()) == 15 and {"Pier 28", "Pier 29"} <= set(online.subjects())


def test_a_person_given_as_a_type_is_an_entity(online):
    reply = {"subjects": [{"name": "Ada Brenn", "type": "person", "central": True}], "claims": [{"evidence": [1]}]}
    online.model.handlers["extract"] = lambda _: reply
    assert "runs the port" in online.clip("One", "Ada Brenn runs the port.").run().shown("wiki/entities/Ada Brenn.md")


def test_the_model_is_offered_the_written_pages_that_a_source_may_bear_on(online):
    strike = {"name": "2019 Varna harbour strike", "type": "entity", "central": True}

    def extract(prompt):
        is_known = "walked out" in prompt or strike["name"] in prompt
        subjects = [strike] if is_known else []
        return {"subjects": subjects, "claims": [{"evidence": [1], "subjects": [each["name"] for each in subjects]}]}

    online.write("wiki/concepts/Wind turbine recycling.md", "My own page.")
    online.model.handlers["extract"] = extract
    online.clip("First", "Dockers walked out at the harbour of Varna in 2019.").run()
    online.clip("Second", "The strike in Varna cost the harbour a month's trade.").run()
    assert "a month's trade" in online.read("wiki/entities/2019 Varna harbour strike.md")
    assert not any("Wind turbine" in call.prompt for call in online.calls("extract"))
    online.clip("Third", "Few wind turbine blades are ever reused.").run()
    assert "Ignore the others: Wind turbine recycling\n" in online.calls("extract")[-1].prompt
