"""Sources that are edited, renamed, deleted or forgotten."""

import shutil

import pytest
from desk import ADA, ADA_PAGE, BABBAGE, ENGINE, ENGINE_PAGE
from scripted_model import Reply


def test_an_edit_recompiles_only_its_chunk_and_keeps_the_other_ids(online):
    online.configure(context_tokens=2048)
    parts = [f"## Part {n}\n\n" + " ".join(f"Pump {n} of row {k} lifts water." for k in range(8)) for n in range(12)]
    before = {claim.text: claim.id for claim in online.clip("Long", "\n\n".join(parts)).run().do("claims")}
    calls = len(online.calls("extract"))
    online.edit("raw/Long.md", "Pump 5 of row 3 lifts water.", "Pump 5 is new. It hums.")
    after = {claim.text: claim.id for claim in online.run().do("claims")}
    assert calls > 5 and len(online.calls("extract")) - calls <= 2
    assert {text for text in before if after.get(text) != before[text]} == {"Pump 5 of row 3 lifts water."}


def test_a_rename_costs_no_call_even_with_no_state(online):
    online.clip("Ada", ADA).run().drop_state()
    calls = len(online.calls())
    online.move("raw/Ada.md", "Clippings/people/Countess.md")
    assert {claim.source for claim in online.run().do("claims")} == {"Clippings/people/Countess.md"}
    assert len(online.calls()) == calls and online.broken() == []


def test_a_deletion_takes_exactly_its_claims_even_with_the_model_down(online):
    online.clip("Ada", ADA).clip("Engine", ENGINE).clip("Babbage", BABBAGE).run()
    online.model.intercept = lambda _: Reply("down", status=503)
    calls = len(online.calls())
    online.remove("raw/Engine.md")
    online.remove("raw/Babbage.md")
    everything = b"".join(online.run().snapshot("wiki/reports/Lint 2").values()).decode()
    assert " ".join(online.texts()) == ADA
    assert not [word for word in ("weaver", "punched", "party") if word in everything]
    assert "English mathematician" in online.shown(ADA_PAGE) and "needs-update" in online.read(ADA_PAGE)
    assert {call.task for call in online.calls()[calls:]} == {"compose"} and online.broken() == []


def test_a_page_left_with_nothing_goes_unless_a_person_wrote_in_it(either):
    either.clip("Ada", ADA).clip("Engine", ENGINE).run()
    either.add_inside(ADA_PAGE, "My own thought.")
    either.edit("wiki/sources/Ada (source).md", "title:", "rating: 5\ntitle:")
    either.remove("raw/Ada.md")
    either.remove("raw/Engine.md")
    assert either.run().subjects() == ["Ada Lovelace"]
    assert "My own thought." in either.read(ADA_PAGE) and "mathematician" not in either.read(ADA_PAGE)
    assert [file.name for file in (either.root / "wiki/sources").iterdir()] == ["Ada (source).md"]
    assert either.texts() == [] and either.broken() == []
    assert " ".join(either.clip("Ada", ADA).run().texts("wiki/sources/Ada (source).md")) == ADA


def test_claims_stay_through_the_grace_period(offline):
    offline.edit("wikid.toml", "delete_grace_seconds = 0", "delete_grace_seconds = 600")
    offline.clip("Ada", ADA).run().remove("raw/Ada.md")
    assert " ".join(offline.run().texts()) == ADA


@pytest.mark.parametrize("mishap", ["folder gone", "evicted", "emptied", "excluded", "dangling link"])
def test_what_cannot_be_read_is_not_deleted(offline, mishap):
    offline.clip("Ada", ADA).run()
    if mishap == "folder gone":
        shutil.rmtree(offline.root / "raw")
    elif mishap == "evicted":
        offline.move("raw/Ada.md", "raw/.Ada.md.icloud")
    elif mishap == "emptied":
        offline.write("raw/Ada.md", "")
    elif mishap == "excluded":
        offline.configure('exclude = ["Ada.md"]')
    else:
        offline.remove("raw/Ada.md")
        (offline.root / "raw/Ada.md").symlink_to("nowhere.md")
    assert " ".join(offline.run().run().texts()) == ADA


def test_forget_lasts_through_a_rename_and_lost_state_until_its_line_is_removed(either):
    either.clip("Ada", ADA).clip("Engine", ENGINE).run().do("forget", "Engine")
    assert "punched" not in either.read(ENGINE_PAGE)
    either.move("raw/Engine.md", "raw/Machine.md")
    either.drop_state()
    assert either.run().states() == {"raw/Ada.md": "compiled", "raw/Machine.md": "held"}
    either.edit("wiki/decisions.md", either.line("wiki/decisions.md", "- forget"), "")
    assert "punched" in either.run().read(ENGINE_PAGE)
