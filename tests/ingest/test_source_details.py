"""What the model is told of a source beside its sentences, and what is believed of its reply."""

import re

import fake_compiler
import pytest

SALES = "Acme Works sold 40 pumps in 1990. Story published on 8 December 1991, and corrected in 1993."
MANUAL = """# Pump manual

## Care

Acme Works oils each pump monthly.

### Winter

Acme Works drains each pump in frost.

## Old models

### Valves

Acme Works fitted brass valves.

### Seals

Acme Works fitted leather seals.

## New models

### Seals

Acme Works fits steel seals.

## Related articles

### Ten pumps

Acme Works is one of the ten makers that a trade paper listed in its spring issue, and it came third among them.

## Spares

Acme Works stocks rubber seals.
"""


@pytest.mark.parametrize(
    ("given", "in_the_text", "shown"),
    [
        ("1992-01-08", "1991-12-08", "1991-12-08"),
        ("1992-01-08T10:00:00Z", "1991-12-08", "1991-12-08"),
        ("1992-01-08", "1993-02-01", "1992-01-08"),
        ("1992-01-08", "1991", "1992-01-08"),
        ("1992-01-08", "1985-12-08", "1992-01-08"),
        ("1992-01-08", "1991-01-01", "1992-01-08"),
        ("1992-01-08", "1992-01-01", "1992-01-08"),
        ("1992-01-08", "1991-00-08", "1992-01-08"),
        ("", "1991-12", "1991-12"),
    ],
)
def test_an_earlier_day_that_the_text_gives_replaces_a_clippers_date(online, given, in_the_text, shown):
    about = {"published": in_the_text}
    online.model.handlers["extract"] = lambda prompt: fake_compiler.extract(prompt) | {"source": about}
    online.clip("Sales", SALES, source="https://pumps.example/a", published=given).run()
    assert f"pumps.example, {shown}\n" in online.shown("wiki/entities/Acme Works.md")


def test_the_earlier_day_stays_until_the_clips_own_date_is_changed(online):
    def dated(**properties):
        online.clip("Sales", SALES, source="https://pumps.example/a", **properties).run()
        return re.search("pumps.example, (.*)", online.shown("wiki/entities/Acme Works.md"))[1]

    about = {"published": "1991-12-08"}
    online.model.handlers["extract"] = lambda prompt: fake_compiler.extract(prompt) | {"source": about}
    assert dated(title="Sales", published="1992-01-08") == "1991-12-08"
    online.drop_state()
    assert dated(title="Pump sales", published="1992-01-08") == "1991-12-08"
    assert dated(title="Sales of pumps", published="1992-02-02") == "1992-02-02"


def test_a_note_in_a_clips_properties_is_shown_to_the_model_and_makes_no_claim(online):
    online.clip("Sales", SALES, note="Retyped from memory.").run()
    assert "Noted when it was saved: Retyped from memory." in online.calls("extract")[0].prompt
    assert not any("memory" in text for text in online.texts())


def test_a_heading_with_only_subheadings_stays_with_their_claims(either):
    either.clip("Manual", MANUAL).run()
    page = either.read("wiki/sources/Pump manual (source).md")
    assert re.findall("^### (.*)", page, re.M) == [
        "Care",
        "Winter",
        "Old models › Valves",
        "Old models › Seals",
        "New models › Seals",
        "Ten pumps",
        "Spares",
    ]
    assert all("## Old models › Valves" in call.prompt for call in either.calls("extract")[:1])
