"""The log and the index change with every clip, so neither is ever a long note."""

import re

from desk import ADA, ADA_PAGE

from wikid.pages import index, log


def texts_in(desk, folder):
    return {path: text.decode() for path, text in sorted(desk.snapshot().items()) if path.startswith(folder)}


def test_old_entries_move_out_of_the_log_with_what_was_written_among_them(offline, monkeypatch):
    monkeypatch.setattr(log, "_MAX_CHARACTERS", 300)
    monkeypatch.setattr(log, "_KEPT_ENTRIES", 2)
    offline.clip("Zorblax", ADA).clip("Life", "Ada Lovelace was a poet. Ada Lovelace loved horses.").run()
    offline.edit("wiki/log.md", "- Source:", "A good day.\n- Source:")
    for town in ("Bath", "Cork", "Derby", "Ely"):
        offline.clip(town, f"The fair at {town} drew a crowd.").run()
    notes = [*texts_in(offline, "wiki/logs (wikid)/").values(), offline.read("wiki/log.md")]
    titles = [re.findall(r"ingest \| (\w+)", text) for text in notes]
    assert titles == [["Life", "Zorblax"], ["Bath", "Cork"], ["Derby", "Ely"]]
    assert "A good day." in notes[0] and notes[-1].count("`wiki/logs (wikid)/`") == 1
    assert "logs" not in offline.read("wiki/index.md")

    # A shorter log is no sign that the vault was put back, so this counts as a deletion.
    offline.clip("Fife", "The fair at Fife drew a crowd.").run().clip("Goole", "The fair at Goole drew a crowd.").run()
    offline.remove(ADA_PAGE)
    assert "deleted" in offline.run().read("wiki/decisions.md")
    offline.do("forget", "Zorblax", purge=True)
    assert not any("Zorblax" in text for text in texts_in(offline, "wiki/log").values())


def test_an_entry_that_is_linked_to_stays_in_the_log(offline, monkeypatch):
    monkeypatch.setattr(log, "_MAX_CHARACTERS", 300)
    monkeypatch.setattr(log, "_KEPT_ENTRIES", 2)
    for town in ("Bath", "Cork", "Derby", "Ely", "Fife", "Goole"):
        offline.clip(town, f"The fair at {town} drew a crowd.").run()
        if town == "Cork":
            offline.edit("wiki/log.md", "- Source:", "A good day. ^good\n\n- Source:")
            offline.write("wiki/log.md", offline.read("wiki/log.md") + "\n### To do\nVisit.\n")
            offline.write("Mine.md", "[[log#^good]] and [[wiki/log#To do]]")
    assert re.findall(r"ingest \| (\w+)", offline.read("wiki/log.md")) == ["Bath", "Cork", "Fife", "Goole"]
    assert log.count_entries(offline.read("wiki/log.md")) == 6 and offline.broken() == []


def test_a_new_page_changes_one_part_of_the_index_and_a_removed_line_stays_removed(offline, monkeypatch):
    for name, pages in (("_ONE_NOTE", 8), ("_ONE_TYPE", 8), ("_PART", 4)):
        monkeypatch.setattr(index, name, pages)

    def add(numbers):
        for number in numbers:
            offline.write(f"wiki/concepts/Idea {number:02}.md", f"My own thought number {number}, written down.")
        offline.do("lint")  # the index follows the owner's pages at the next operation
        return texts_in(offline, "wiki/indexes/")

    offline.run()
    assert add(range(33, 40)) == {}
    offline.edit("wiki/index.md", offline.line("wiki/index.md", "Idea 35") + "\n", "")
    before, after = add(range(32)), add([32])
    assert len(before) > 3 and 1 <= len(after.items() - before.items()) <= 2
    listed = re.findall(r"\|Idea (\d+)\]\]", "".join(after.values()))
    assert sorted(map(int, listed)) == [number for number in range(40) if number != 35]
    assert offline.broken() == []

    # A part goes with its first page. That page's line stays removed when both return.
    part = next(path for path in after if "from" in path)
    page = f"wiki/concepts/{part.partition('from ')[2]}"
    offline.edit(part, offline.line(part, page.removesuffix(".md")) + "\n", "")
    offline.move(page, "Away.md")
    assert part not in add([])
    offline.move("Away.md", page)
    assert page.removesuffix(".md") not in add([])[part]
