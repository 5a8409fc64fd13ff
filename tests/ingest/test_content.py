"""Site furniture and bibliographies are not compiled, and a paper is named by its title."""

import pytest

from wikid.ingest.content import content_of
from wikid.sources.readers import formats

BODY = "We show that silt settles faster in brackish water than it does in fresh water."
APPENDIX = "The tanks that we used were cleaned daily. It was found that they were all of one size."
REFERENCES = [
    f"{author}. {title}. Estuary Letters, {number}(2):1–9, 201{number}."
    for number, (author, title) in enumerate(
        [
            ("Ines Roa and B. Tull", "Mud and its habits"),
            ("B. Tull", "Is there a law that governs how fast mud sinks"),
            ("Kofi Adu", "Flocs"),
            ("B. Tull and Kofi Adu", "Salt wedges"),
            ("Ines Roa", "A tank for tides"),
        ]
    )
]


def read(tmp_path, text, name="note.md"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return formats.read(tmp_path / name)


def compiled_text(tmp_path, text):
    return " ".join(unit.text for unit in content_of(read(tmp_path, text)))


@pytest.mark.parametrize(
    "references",
    [
        "References\n" + "\n".join(REFERENCES),
        "References\n\n" + "\n\n".join(REFERENCES[2:4]),
        "R EFERENCES\n" + REFERENCES[0],
        " ".join(REFERENCES),
    ],
)
def test_a_bibliography_is_left_out_and_what_follows_it_is_not(tmp_path, references):
    assert compiled_text(tmp_path, f"{BODY}\n\n{references}\n\n{APPENDIX}") == f"{BODY} {APPENDIX}"


@pytest.mark.parametrize(
    "text",
    [
        " ".join(f"Lock {number} opened on May {number}, 190{number}." for number in range(1, 8)),
        "\n\n".join(f"[{number}] Turn the valve." for number in range(1, 8)),
        "References Are cheap to copy. Subscribe to the topic before you publish.",
        " ".join(REFERENCES),
    ],
)
def test_what_only_looks_like_back_matter_stays(tmp_path, text):
    assert compiled_text(tmp_path, text).split() == text.split()


@pytest.mark.parametrize("label", ["## Recommended Stories", "**Most read**"])
def test_an_article_goes_on_after_a_box_of_teasers(tmp_path, label):
    box = f"{label}\n\n- Ten Cats That Sail\n- Is your kettle spying on you?"
    text = f"## Method\n\n{BODY}\n\n{box}\n\n{APPENDIX}\n\nSign up for our newsletter.\n\n© Estuary Press"
    units = content_of(read(tmp_path, text))
    assert " ".join(unit.text for unit in units) == f"{BODY} {APPENDIX}"
    assert {unit.heading for unit in units} == {"Method"}


def test_papers_that_cite_the_same_works_share_no_page_and_no_dispute(offline):
    for name, year in (("One", "2011"), ("Two", "2012")):
        references = "\n".join(REFERENCES).replace("2010", year)
        offline.clip(name, f"{BODY} Trial {name.lower()} took a year.\n\nReferences\n{references}").run()
    assert offline.subjects() == []
    assert not [text for text in offline.texts() if "Tull" in text or "Estuary" in text]


@pytest.mark.parametrize(
    ("name", "front", "title"),
    [
        ("2401.01234.txt", "How Silt Settles\nInes Roa\n", "How Silt Settles"),
        ("silt.md", "How Silt Settles in\nBrackish Water\nInes Roa\nAbstract", "How Silt Settles in Brackish Water"),
        ("a.md", "Preprint, under review\n\nH OW S ILT S ETTLES\nIN W ATER\n\nA BSTRACT", "How Silt Settles in Water"),
        ("Shopping.md", "Eggs and Milk\n", "Shopping"),
        ("2401.01234.md", "", "2401.01234"),
    ],
)
def test_a_paper_is_named_by_its_title(tmp_path, name, front, title):
    assert read(tmp_path, f"{front}\n{BODY}", name).title == title


def test_an_entry_that_has_the_shape_of_prose_is_left_out_under_its_heading(tmp_path):
    entry = 'Brenn, Ada. "The Role of Locks in Inland Trade." Canal Board Working Paper no. 11-12 (December 2011).'
    note = "The second lock was rebuilt in 1911, and it is still in daily use."
    assert compiled_text(tmp_path, f"{BODY}\n\n## Bibliography\n\n{entry}\n\n{note}") == f"{BODY} {note}"
