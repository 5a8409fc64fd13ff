"""One page for one thing."""

import fake_compiler
import pytest
from desk import ADA, ADA_PAGE, ENGINE, ENGINE_PAGE


def tell(desk, *subjects):
    """One source for each subject, which the model describes as given."""
    for number, subject in enumerate(subjects):
        subject = {"type": "entity", "central": True} | subject
        names = " or ".join([subject["name"].split(" (")[0], *subject.get("aliases", ())])

        def extract(prompt, subject=subject):
            claims = [claim | {"subjects": [subject["name"]]} for claim in fake_compiler.extract(prompt)["claims"]]
            return {"claims": claims, "subjects": [subject]}

        desk.model.handlers["extract"] = extract
        desk.clip(f"Source {number}", f"We saw {names} on a {['wet', 'dry', 'hot'][number]} day.").run()
    return desk.subjects()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"name": "Acme Ltd."}, {"name": "ACME Limited"}),
        ({"name": "index fund", "type": "concept"}, {"name": "Index funds"}),
        ({"name": "Cache", "type": "concept"}, {"name": "Caches", "type": "concept"}),
        ({"name": "Stress"}, {"name": "Stress", "type": "concept"}),
        ({"name": "World Health Organization", "aliases": ["W.H.O."]}, {"name": "W.H.O."}),
        ({"name": "NASA"}, {"name": "National Aeronautics and Space Administration", "aliases": ["NASA"]}),
        ({"name": "Beijing", "aliases": ["北京"]}, {"name": "北京"}),
        ({"name": "São Paulo"}, {"name": "Sao Paulo"}),
    ],
)
def test_one_thing_has_one_page(online, one, other):
    (page,) = tell(online, one, other)
    assert len(online.texts(page)) == 2


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"name": "Well 2"}, {"name": "Well 3"}),
        ({"name": "C"}, {"name": "C++"}),
        ({"name": "Mercury (planet)"}, {"name": "Mercury (element)"}),
        ({"name": "Rust (language)"}, {"name": "RUST (game)"}),
        ({"name": "Tesla", "category": "person"}, {"name": "Tesla", "category": "organization"}),
        ({"name": "Tesla Inc."}, {"name": "Nikola Tesla", "aliases": ["Tesla"]}),
        ({"name": "Machine learning", "aliases": ["ML"]}, {"name": "Maximum likelihood", "aliases": ["ML"]}),
    ],
)
def test_different_things_stay_apart(online, one, other):
    pages = tell(online, one, other)
    assert [len(online.texts(f"wiki/entities/{page}.md")) for page in pages] == [1, 1]


def test_a_subject_with_a_note_of_the_users_links_to_it(either):
    either.write("People/Countess.md", "---\naliases: [Ada Lovelace]\n---\nMy own note.")
    either.clip("Ada", ADA).clip("Engine", ENGINE).run()
    assert either.subjects() == ["Analytical Engine"]
    assert "[[People/Countess|Ada Lovelace]]" in either.read(ENGINE_PAGE)
    assert either.read("People/Countess.md").endswith("---\nMy own note.")


def test_a_later_page_gains_what_earlier_sources_said(online):
    online.model.handlers["extract"] = lambda prompt: {
        "claims": [claim | {"subjects": claim["subjects"][:1]} for claim in fake_compiler.extract(prompt)["claims"]]
    }
    assert online.clip("Ada", ADA).run().subjects() == ["Ada Lovelace"]
    assert "wrote notes" in online.clip("Engine", ENGINE).run().shown(ENGINE_PAGE)
    assert "[[wiki/entities/Analytical Engine|" in online.read("wiki/sources/Ada (source).md")


def test_a_new_page_captures_no_link(either):
    either.write("Diary.md", "I read [[Ada Lovelace]].")
    either.write("raw/papers and other things/Ada Lovelace.md", ADA)
    either.clip("Analytical Engine", ENGINE).run()
    assert not either.exists(ADA_PAGE) and either.exists("wiki/entities/Ada Lovelace (entity).md")
    assert either.exists(ENGINE_PAGE)


@pytest.mark.parametrize("reverse", ["undo", "remove the line"])
def test_a_merge_is_remembered_and_can_be_reversed(online, reverse):
    tell(online, {"name": "Big Blue"}, {"name": "IBM"})
    online.do("merge", "Big Blue", "IBM")
    assert online.subjects() == ["IBM"] and len(online.texts("IBM")) == 2
    assert online.broken() == []
    if reverse == "undo":
        online.do("undo")
    else:
        online.drop_state()
        assert tell(online, {"name": "Big Blue"}, {"name": "IBM"}, {"name": "Big Blue"}) == ["IBM"]
        online.edit("wiki/decisions.md", online.line("wiki/decisions.md", "- merge"), "")
    assert online.run().subjects() == ["Big Blue", "IBM"]
    assert len(online.texts("IBM")) == 1 and "Big Blue" not in online.read("wiki/entities/IBM.md")


def test_a_merged_page_stays_as_a_pointer_for_what_people_wrote_and_linked(online):
    tell(online, {"name": "Big Blue"}, {"name": "IBM"})
    online.write("Diary.md", "About [[Big Blue]].")
    online.do("merge", "Big Blue", "IBM")
    assert "Merged into IBM" in online.shown("wiki/entities/Big Blue.md")
    assert online.broken() == []


def test_two_pages_of_one_name_can_be_merged_and_parted(online):
    tell(online, {"name": "Tesla", "category": "person"}, {"name": "Tesla", "category": "organization"})
    online.do("merge", "wiki/entities/Tesla.md", "wiki/entities/Tesla (organization).md")
    assert online.subjects() == ["Tesla (organization)"] and len(online.texts("Tesla (organization)")) == 2
    online.edit("wiki/decisions.md", online.line("wiki/decisions.md", "- merge"), "")
    assert online.run().subjects() == ["Tesla", "Tesla (organization)"]


@pytest.mark.parametrize(
    ("name", "text", "pages"),
    [
        ("a", "John F. Kennedy was a president. Kennedy served in the navy.", ["John F. Kennedy"]),
        ("a", "Will Smith is an American actor. Smith won an Oscar. Smith starred in films.", ["Will Smith"]),
        ("a", "Chief Executive Jane Smith resigned on Monday. Smith gave no reason.", ["Jane Smith"]),
        ("a", "Paris Hilton is famous. Paris Hilton was born in 1981. Paris is the capital.", ["Paris Hilton"]),
        ("a", "C# runs on .NET machines.", []),
        ("a", "Economist Joan Vale wrote a book. Vale taught in Leeds. Vale retired.", ["Joan Vale"]),
        (
            "a",
            "Volta built a pile. Many admired Volta. Kings met Volta. A poem on Volta has a volta. We like Volta.",
            ["Volta"],
        ),
        ("Leeds, England", "Leeds has a market. Trains reach Leeds. Leeds grew on wool.", ["Leeds, England"]),
        ("Royal Mint Museum", "The RMM has coins. Schools visit the RMM. The RMM is free.", ["Royal Mint Museum"]),
        ("ada", ADA, ["Ada Lovelace"]),
        ("photosynthesis", "Photosynthesis turns light into sugar. Leaves do photosynthesis.", ["Photosynthesis"]),
    ],
)
def test_names_without_a_model(offline, name, text, pages):
    assert offline.clip(name, text).run().subjects() == pages
    assert len(offline.texts()) == len(text.replace("F. ", "").split(". "))
    assert not [page for page in pages if "Paris is the capital." in offline.texts(page)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_qualified_namesake_gets_its_own_page(offline, order):
    clips = {
        "Mercury": "Mercury is the smallest planet. Mercury has no moon.",
        "Mercury (element)": "Mercury is a liquid metal. Mercury is toxic.",
    }
    for name in list(clips)[::order]:
        offline.clip(name, clips[name]).run()
    assert {name: " ".join(offline.texts(f"wiki/entities/{name}.md")) for name in offline.subjects()} == clips


def test_a_surname_is_the_person_whom_the_source_names_in_full(online):
    def extract(prompt):
        claims = [claim | {"subjects": ["Tesla"]} for claim in fake_compiler.extract(prompt)["claims"]]
        return {"claims": claims, "subjects": [{"name": "Tesla", "type": "person", "category": "person"}]}

    online.model.handlers["extract"] = extract
    online.clip("Life", "Nikola Tesla was an inventor. Tesla patented a motor. Tesla built a tower.").run()
    assert online.subjects() == ["Nikola Tesla"]
    assert "built a tower" in online.shown("wiki/entities/Nikola Tesla.md")


def test_without_a_model_a_short_name_joins_the_full_name_in_the_title(offline):
    body = "Zenith's case was weak. Zenith Games sued in May. Zenith lost. Zenith appealed. Combined Zenith fees rose."
    assert offline.clip("Zenith Games v. Acme", body).run().subjects() == ["Zenith Games"]


def test_without_a_model_a_side_figure_needs_a_story_of_its_own_and_opens_with_it(offline):
    story = [
        "The Harbour Strike was a dispute between Mara Quill and the port in 1911.",
        "The dockers chose a crane driver, Mara Quill, to speak for them.",
        "The port sent for Owen Pike. Owen Pike came by train. The dockers jeered at Owen Pike.",
        "Mara Quill led the march. Mara Quill refused the first offer. Mara Quill said it was a win.",
        "The Harbour Strike ended in June. The cranes ran again. Wages rose by a tenth.",
    ]
    assert offline.clip("Harbour Strike", "\n\n".join(story)).run().subjects() == ["Harbour Strike", "Mara Quill"]
    index = offline.shown("wiki/index.md")
    assert f"Harbour Strike — {story[0]}" in index
    assert f"Mara Quill — {story[1]}" in index


def test_everyday_nouns_and_narrowed_subjects_from_a_small_model_make_no_pages(online):
    notes = {
        "Crop rotation rests the soil.": ["crop", "Crop rotation", "soil"],
        "Crop rotation for small farms keeps pests out of the soil.": [
            "Crop rotation for small farms",
            "soil",
            "pests",
        ],
    }
    for number, (text, names) in enumerate(notes.items()):
        subjects = [{"name": name, "type": "concept", "central": True} for name in names]
        reply = {"claims": [{"evidence": [1], "text": text, "subjects": names}], "subjects": subjects}
        online.model.handlers["extract"] = lambda _, reply=reply: reply
        online.clip(str(number), text).run()
    assert online.subjects() == ["Crop rotation"]
    assert sorted(online.texts("wiki/concepts/Crop rotation.md")) == sorted(notes)
