"""A damaged region or ledger is mended, or else lint reports it. Nothing that was typed is lost."""

import random
import re

import pytest
from desk import ADA, ADA_PAGE, BABBAGE, ENGINE

from wikid.pages.managed_note import END

SOURCE = "wiki/sources/Ada (source).md"
HEAD = "<!-- wikid:ledger"


def body_and_ledger(text):
    return text[: text.index(HEAD)], text[text.index(HEAD) :]


def has_one_ledger(text):
    return [text.count(f"<!-- wikid:{name}") for name in ("begin", "end", "ledger", "rows")] == [1] * 4


DAMAGE = {
    "after the head": lambda text: re.sub(r"(wikid:ledger .*-->)", r"\1 Mine.", text),
    "in the head": lambda text: re.sub(r"(wikid:ledger .*\}) -->", r"\1 Mine. -->", text),
    "before the head": lambda text: text.replace(HEAD, f"Mine.{HEAD}"),
    "before the end marker": lambda text: text.replace(END, f"Mine.{END}"),
    "where the rows open": lambda text: text.replace("wikid:rows", "wikid:rows Mine."),
    "after the rows": lambda text: text.rstrip() + "Mine.",
    "a cut head": lambda text: text[: text.index(HEAD) + 30] + "\nMine.\n",
    "lost marks": lambda text: re.sub(r"(?m)^[0-9a-f]{8,} .*\n", "", text) + "Mine.\n",
    "lost records": lambda text: re.sub(r"(?m)^\+(subject|origin) .*\n", "", text) + "Mine.\n",
    "twice": lambda text: text + "Mine.\n" + body_and_ledger(text)[1],
}


def test_a_ledger_is_mended_and_its_page_goes_on(offline):
    """Each kind of damage is done to the pages of another source."""
    names = {damage: f"Ada {letter.upper()}{letter}lace" for damage, letter in zip(DAMAGE, "bcdfghjkmn", strict=True)}
    pages = {damage: (f"wiki/entities/{name}.md", f"wiki/sources/{name} (source).md") for damage, name in names.items()}

    def clip_all(country):
        for name in names.values():
            offline.clip(name, f"{name} was a poet from {country}. {name} wrote odes. {name} kept bees.")
        offline.run()

    clip_all("the north")
    for damage, paths in pages.items():
        for path in paths:
            offline.write(path, DAMAGE[damage](offline.read(path)))
    clip_all("the south")
    for damage, paths in pages.items():
        for page in map(offline.read, paths):
            assert has_one_ledger(page) and page.count("Mine.") == 1, damage
            assert "the south" in page and "the north" not in page, damage


def test_a_ledger_cut_anywhere_comes_back_as_it_was(offline):
    whole = offline.clip("Ada", ADA).run().read(ADA_PAGE)
    for end in random.Random(1).sample(range(whole.index(HEAD) + len(HEAD), len(whole) - 1), 8):
        offline.write(ADA_PAGE, whole[:end])
        assert offline.run().read(ADA_PAGE) == whole, whole[:end]


def test_a_ledger_that_is_only_quoted_is_left_alone(offline):
    quoted = f"\n```\n{body_and_ledger(offline.clip('Ada', ADA).run().read(SOURCE))[1]}```\n"
    offline.write(ADA_PAGE, offline.read(ADA_PAGE) + quoted)
    page = offline.clip("Engine", ENGINE).run().read(ADA_PAGE)
    assert page.endswith(quoted) and "weaver" in page


def findings(desk, rule):
    return [each for each in desk.do("lint").findings if each.rule == rule]


def test_a_ledger_that_nothing_can_mend_is_reported(offline):
    offline.clip("Ada", ADA).run().write(ADA_PAGE, offline.read(ADA_PAGE).split("+subject")[0])
    offline.drop_state()
    assert [each.path for each in findings(offline.run(), "damaged-page")] == [ADA_PAGE]


def test_an_emptied_page_is_put_back_or_else_reported(offline):
    whole = offline.clip("Ada", ADA).run().read(ADA_PAGE)
    offline.write(ADA_PAGE, "")
    assert offline.run().read(ADA_PAGE) == whole
    offline.write(ADA_PAGE, whole[: whole.index("<!--")])
    assert [(each.path, each.target) for each in findings(offline.run(), "damaged-page")] == [(ADA_PAGE, "empty")]


class TestAMergeOfTwoVersions:
    @pytest.fixture
    def versions(self, offline):
        old = offline.clip("Ada", ADA).clip("Babbage", BABBAGE).run().read(ADA_PAGE)
        return old, offline.clip("Engine", ENGINE).run().read(ADA_PAGE)

    def test_with_both_ledgers_is_mended_with_no_state(self, offline, versions):
        old, new = versions
        offline.write(ADA_PAGE, old + body_and_ledger(new)[1])
        offline.drop_state()
        assert has_one_ledger(offline.run().read(ADA_PAGE)) and "weaver" in offline.read(ADA_PAGE)
        assert findings(offline, "hidden-claims") == []

    def test_with_the_old_text_and_the_new_ledger_is_reported_and_a_box_mends_it(self, offline, versions):
        old, new = versions
        offline.write(ADA_PAGE, body_and_ledger(old)[0] + body_and_ledger(new)[1])
        assert [each.path for each in findings(offline.run(), "hidden-claims")] == [ADA_PAGE]
        offline.tick("wiki/reports/Lint report.md", "Show them again")
        assert "weaver" in offline.run().read(ADA_PAGE) and "source_count: 3" in offline.read(ADA_PAGE)
        assert findings(offline, "hidden-claims") == []


@pytest.mark.parametrize("path", [ADA_PAGE, SOURCE])
def test_an_emptied_region_is_reported_and_a_box_fills_it(offline, path):
    text = offline.clip("Ada", ADA).run().read(path)
    offline.write(path, re.sub(r"(?s)(?<=wikid:begin -->\n).*(?=<!-- wikid:end)", "Mine.\n", text))
    assert [each.path for each in findings(offline.run(), "hidden-claims")] == [path]
    offline.tick("wiki/reports/Lint report.md", "Show them again")
    assert "English mathematician" in offline.run().read(ADA_PAGE) and "Mine." in offline.read(path)
    assert " ".join(offline.texts()) == ADA


def test_ordinary_edits_are_not_reported(offline):
    offline.clip("Ada", ADA).clip("Engine", ENGINE).run()
    offline.edit(ADA_PAGE, offline.line(ADA_PAGE, "weaver") + "\n", "")
    offline.write(ADA_PAGE, offline.read(ADA_PAGE).replace("Ada Lovelace w", "She w"))
    offline.edit(SOURCE, offline.claim_line(SOURCE, "1843") + "\n", "")
    assert findings(offline.run(), "hidden-claims") == []


def test_blocks_stay_where_they_were_moved_and_still_go_with_their_source(offline):
    offline.clip("Ada", ADA).run()
    moved = offline.line(ADA_PAGE, "Babbage") + "\n"
    offline.edit(ADA_PAGE, moved, "")
    offline.edit(ADA_PAGE, "## Ada\n\n", f"## Ada\n\n{moved}")
    for name, text in (("Engine", ENGINE), ("Babbage", BABBAGE)):
        page = offline.clip(name, text).run().shown(ADA_PAGE)
        assert page.index("worked with") < page.index("wrote notes") < page.index("weaver")
        offline.drop_state()
    offline.remove("raw/Ada.md")
    assert "worked with" not in offline.run().read(ADA_PAGE)


def test_a_link_that_was_pointed_elsewhere_stays_so(offline):
    offline.write("Notes/My engine.md", "Mine.\n")
    offline.clip("Ada", ADA).clip("Engine", ENGINE).run()
    offline.edit(
        ADA_PAGE, "[[wiki/entities/Analytical Engine|Analytical Engine]] in", "[[My engine|Analytical Engine]] in"
    )
    for number in range(2):
        offline.clip(f"More {number}", f"Ada Lovelace was a poet. Ada Lovelace kept diary {number}.").run()
        page = offline.read(ADA_PAGE)
        assert f"diary {number}" in page and "[[My engine|Analytical Engine]] in 1843" in page
        assert "## Related\n\n[[wiki/entities/Analytical Engine|" in page
        offline.drop_state()
