"""With no model, a page that many sources feed shows a few of them, and only those make it be written again."""

import re

import pytest
from desk import ADA_PAGE

from wikid.ingest import earn
from wikid.knowledge import hubs

TOWNS = ["Bath", "Cork", "Derby", "Ely", "Fife", "Goole", "Hull", "Ilford", "Jarrow", "Kew", "Leeds", "Marlow"]
MILL_PAGE = "wiki/entities/Quarry Bank Mill.md"


def about_ada(desk, town, year=2000, sentences=2):
    deeds = [f"Ada Lovelace {deed} at {town}." for deed in ("gave a lecture", "bought a harp", "sold a horse")]
    return desk.clip(town, " ".join(deeds[:sentences]), title="Ada Lovelace", published=f"{year}-01-01")


def in_passing(desk, town, words="Ada Lovelace"):
    return desk.clip(town, f"The fair at {town} drew a crowd. Its oldest stall once sold ribbons to {words}.")


@pytest.fixture
def hub(offline):
    for number, town in enumerate(TOWNS):
        about_ada(offline, town, 2000 + number, sentences=3 if number < 7 else 2)
    return offline.run()


def towns_on(desk):
    return [town for town in (*TOWNS, "Neath") if f"at {town}." in desk.shown(ADA_PAGE)]


def test_it_shows_the_fullest_and_the_newest_and_comes_back_exactly(hub):
    before = hub.read(ADA_PAGE)
    assert towns_on(hub) == [*TOWNS[:7], *TOWNS[9:]]
    assert "More than 10 sources" in before and "source_count: 10" in before and hub.broken() == []
    assert "[[wiki/entities/Ada Lovelace|" in in_passing(hub, "Oban").run().read("wiki/sources/Oban (source).md")
    assert hub.read(ADA_PAGE) == before and any("ribbons" in text for text in hub.texts(ADA_PAGE))

    assert towns_on(about_ada(hub, "Neath", 2020).run()) == [*TOWNS[:7], *TOWNS[10:], "Neath"]
    settled = hub.snapshot("wiki/status.md")
    hub.drop_state()
    assert hub.run().snapshot("wiki/status.md") == settled
    hub.move("raw/Bath.md", "Bath.md")
    assert "Bath" not in towns_on(hub.run()) and len(towns_on(hub)) == hubs.SHOWN_SOURCES
    hub.move("Bath.md", "raw/Bath.md")
    assert hub.run().read(ADA_PAGE) == settled[ADA_PAGE].decode()


def test_a_source_stays_for_a_remark_and_a_dispute_shows_from_any_source(hub):
    line = hub.line(ADA_PAGE, "harp at Kew")
    hub.edit(ADA_PAGE, line, f"{line}\n\nI have seen that harp.")
    about_ada(hub, "Neath", 2020)
    for town, count in (("Oban", 3), ("Perth", 4)):
        in_passing(hub, town, f"a poet. In the spring Ada Lovelace bought {count} dozen ribbons of blue silk")
    page = hub.run().shown(ADA_PAGE)
    assert page.index("harp at Kew") < page.index("I have seen that harp.") < page.index("at Leeds")
    assert "at Neath" in page and "status: disputed" in page and "3 dozen" in page and "4 dozen" in page


def test_what_a_person_remarked_on_moved_or_pointed_elsewhere_is_not_crowded_out(hub):
    first, moved, pointed = (hub.line(ADA_PAGE, words) for words in ("|Kew]].", "harp at Leeds", "|Marlow]]."))
    hub.write("Mine.md", "My own.")
    hub.edit(ADA_PAGE, first, f"This one is a forgery.\n\n{first}")
    hub.edit(ADA_PAGE, f"{moved}\n", "")
    hub.edit(ADA_PAGE, pointed, pointed.replace("wiki/entities/Marlow", "Mine"))
    horse, harp = hub.line(ADA_PAGE, "horse at Bath"), hub.line(ADA_PAGE, "harp at Cork")
    hub.edit(ADA_PAGE, horse, f"{horse}\n\nI rode that horse.")
    hub.edit(ADA_PAGE, harp, f"{harp}\n{moved}")
    for year, town in enumerate(("Neath", "Oban", "Perth"), 2020):
        about_ada(hub, town, year, sentences=3)
    page = hub.run().shown(ADA_PAGE)
    assert re.search(r"forgery.\s+- Ada Lovelace gave a lecture at Kew", page)
    assert re.search(r"horse at Bath\S+\s+I rode", page) and re.search(r"harp at Cork\S+\n.*harp at Leeds", page)
    assert "[[Mine|Marlow]]" in hub.read(ADA_PAGE) and "1 more on the source page" in page
    settled = hub.snapshot("wiki/status.md")
    hub.drop_state()
    assert hub.run().snapshot("wiki/status.md") == settled


def test_in_a_large_wiki_earlier_pages_link_to_a_new_one_at_the_next_lint(offline, monkeypatch):
    monkeypatch.setattr(earn, "_LINKED_AT_ONCE", 1)
    offline.clip(
        "Ada", "Ada Lovelace was a poet. Ada Lovelace once toured Quarry Bank Mill on foot.", title="Ada Lovelace"
    )
    earlier = [ADA_PAGE, "wiki/sources/Ada Lovelace (source).md"]
    before = list(map(about_ada(offline, "Bath").run().read, earlier))
    offline.clip(
        "Mill", "Quarry Bank Mill is a cotton mill. Quarry Bank Mill opened in 1784.", title="Quarry Bank Mill"
    )
    assert "once toured" in offline.run().read(MILL_PAGE) and list(map(offline.read, earlier)) == before
    waiting = offline.snapshot("wiki/status.md")
    offline.drop_state()
    assert offline.run().snapshot("wiki/status.md") == waiting

    offline.do("lint")
    assert all("[[wiki/entities/Quarry Bank Mill|" in offline.read(path) for path in earlier)
    linked = offline.snapshot("wiki/status.md")
    offline.drop_state()
    assert offline.run().snapshot("wiki/status.md") == linked and "+unlinked" not in offline.read(MILL_PAGE)
