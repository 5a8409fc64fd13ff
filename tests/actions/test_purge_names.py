"""A purge also reaches what cites nothing: headings, titles, the names of pages, and links to them."""

import pytest
from starts import shared_start
from topic_library import BEES, clip, library, synthesise, topics

from wikid import Wiki
from wikid.mcp.changes import Changes
from wikid.mcp.tools import Tools

RAW = "raw/Hush.md"
HID = "Zorblax Quux hid the wumpus tower keeper"
SECRET = (
    "Skerry Light got a lamp and a lens from Zorblax Quux in 1899. "
    f"Zorblax Quux had the wumpus beacon on the reef of Skerry Light. {HID}. Zorblax Quux was a smuggler."
)
NAMED = "wiki/maps/Zorblax Quux and the wumpus.md"


@shared_start
def hushed(desk):
    return library(desk).clip("Hush", SECRET).run()


def purged(desk, *, is_deleted=False):
    """The notes that still name its subject."""
    if is_deleted:
        desk.remove(RAW)
    desk.run().do("forget", RAW, purge=True)
    desk.run().do("lint")
    notes = desk.snapshot("raw/", ".trash/")
    return [path for path, held in notes.items() if b"zorblax" in (path.encode() + held).lower()]


def warned(caplog):
    return {record.args[0] for record in caplog.records if "still has words" in record.msg}


def file_page(desk, title, heading, *told):
    with Wiki(desk.root) as wiki:
        claims = Tools(wiki).claims(limit=200).claims
        cited = [next(each for each in claims if words in each.text) for words in told]
        text = "\n\n".join([f"## {heading}", *(f"{each.text} [{each.id}]" for each in cited)])
        return Changes(wiki).file_page(title, text).path


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_filed_page_loses_its_heading_and_title_and_goes_if_nothing_is_left(offline, caplog, is_deleted):
    file_page(hushed(offline), "On Zorblax", HID, HID, "1801")
    emptied = file_page(offline, HID, "Keeper", HID)
    other = file_page(offline, "Lamps", "Lens", "1802")
    before = offline.read(other)
    assert (purged(offline, is_deleted=is_deleted), warned(caplog)) == ([], set())
    assert "1801" in offline.shown("wiki/syntheses/Untitled page.md")
    assert (offline.exists(emptied), offline.read(other), offline.broken()) == (False, before, [])


def named_by_a_model(desk):
    desk.model.handlers["synthesise"] = lambda prompt: synthesise(prompt).replace("Keeping the lights", NAMED[10:-3])
    clip(clip(desk, "Light", 1, 2, 3), "Bee", 1, 2, 3).clip("Hush", SECRET).run()
    desk.model.handlers["synthesise"] = synthesise
    assert desk.exists(NAMED)
    return desk


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_topic_that_a_model_named_after_it_is_named_afresh(online, is_deleted):
    assert purged(named_by_a_model(online), is_deleted=is_deleted) == []
    assert (len(topics(online)), online.exists(BEES), online.broken()) == (2, True, [])


def test_a_topic_that_a_person_named_stays_and_is_warned_of(online, caplog):
    mine = "wiki/maps/My Zorblax Quux.md"
    named_by_a_model(online).move(NAMED, mine)
    assert mine in set(purged(online)) & warned(caplog)


def test_a_topic_that_code_named_after_it_is_named_afresh(offline):
    shop = "Violin Shop sells a violin bow cello rosin string number {0}. Violin Shop tunes violin cello {1}."
    own = ("sold a violin and a cello", "had violin rosin", "was a smuggler", "got a cello bow")
    library(offline).clip("Hush", " ".join([shop.format(0, "aax"), *(f"Zorblax Quux {each}." for each in own)]))
    for number, word in ((1, "bbx"), (2, "ccx")):
        offline.clip(f"K{number}", f"{shop.format(number, word)} Violin Shop got a cello bow.")
    offline.run().do("lint")
    assert "Zorblax" in " ".join(topics(offline))
    assert (purged(offline), offline.broken()) == ([], [])


def test_an_answer_loses_its_link_to_a_page_that_went(offline):
    hushed(offline).write("ask/Q.md", "What do my sources say about Skerry Light?\n")
    assert "[[wiki/entities/Zorblax Quux" in offline.run().read("ask/Q.md")
    assert (purged(offline), offline.broken()) == ([], [])
    assert "[[wiki/entities/Skerry Light" in offline.read("ask/Q.md")


def test_a_briefing_forgets_a_page_that_went_before_the_purge(offline):
    with Wiki(hushed(offline).root) as wiki:
        clock, state = wiki._db.get("briefing clock", dict, {}), wiki._config.state_dir
        wiki._db.put("briefing clock", clock | {"looked_at": clock["looked_at"] - 8 * 86400})
    assert "Zorblax" in next((offline.run().root / "wiki/briefings").iterdir()).read_text()
    assert purged(offline, is_deleted=True) == []
    assert [file.name for file in state.glob("*.db*") if b"zorblax" in file.read_bytes().lower()] == []
