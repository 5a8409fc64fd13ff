"""What a pass tells the user of its work: in notices, the overview and the index."""

from desk import ADA, ENGINE, LONG

HEADLINE = "What the countess saw in the machine, and why it still matters to us today"


def test_a_notice_names_the_clip_and_the_pages_that_are_worth_opening(offline):
    offline.clip(HEADLINE, ADA).run().clip("Engine", ENGINE).run()
    assert [notice.body for notice in offline.notices] == [
        f"{HEADLINE} — New page: Ada Lovelace",
        "Engine — New page: Analytical Engine — Updated: Ada Lovelace",
    ]
    offline.remove("raw/Engine.md")
    assert offline.run().notices[-1].body == "Engine — To reverse this, restore what you deleted."


def test_clips_that_yield_nothing_are_counted_and_their_pages_say_so(offline):
    for number in range(5):
        offline.clip(f"Score {number}", "\n\n".join(f"Yards {number}{row}" for row in range(40)))
    assert [notice.body for notice in offline.run().notices] == ["Score 0; Score 1; Score 2 (+2)"]
    assert "can still be searched" in offline.shown("wiki/sources/Score 0 (source).md")


def test_an_edited_clip_is_not_announced_as_a_new_one(offline):
    offline.clip("Ada", ADA).run().clip("Ada", f"{ADA} Ada Lovelace died in 1852.").run()
    assert [notice.title for notice in offline.notices] == ["Added to your wiki", "A source was read again"]


def test_the_overview_tells_the_latest_changes_without_the_logs_jargon(offline):
    offline.clip("Ada", ADA).clip("Engine", ENGINE).run().remove("raw/Engine.md")
    latest = offline.run().shown("wiki/overview.md").partition("Latest changes")[2]
    assert "· withdrawn · Engine" in latest and "· read · Ada" in latest


def test_a_source_whose_claims_have_a_note_of_their_own_is_listed_and_counted_once(online):
    assert online.clip("Ada", LONG).run().exists("wiki/sources/Ada (claims).md")
    assert online.read("wiki/index.md").count("[[wiki/sources/") == 1
    assert f"Pages: {len(online.subjects()) + 1} " in online.read("wiki/overview.md")
    assert "index-drift" not in [finding.rule for finding in online.do("lint", no_report=True).findings]
