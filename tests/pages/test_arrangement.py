"""A link that a person pointed elsewhere lasts through whatever has the page written again."""

import re

import pytest
from desk import ADA, ADA_PAGE, BABBAGE, ENGINE, ENGINE_PAGE

SOURCE = "wiki/sources/Ada (source).md"
OURS = "[[wiki/entities/Analytical Engine|Analytical Engine]]"


def without_link_rows(desk):
    """As the first releases of format 2 wrote them."""
    for file in (desk.root / "wiki").rglob("*.md"):
        path = file.relative_to(desk.root).as_posix()
        desk.write(path, re.sub(r"(?m)^\+links .*\n", "", desk.read(path)))
    desk.drop_state()
    return desk.run()


def move_below(desk, path, line, other):
    desk.edit(path, f"{line}\n", "")
    desk.edit(path, other, f"{other}\n{line}")


@pytest.mark.parametrize("has_rows", [True, False])
@pytest.mark.parametrize("target", ["Notes/My engine", "Notes/Analytical Engine", "wiki/entities/Charles Babbage"])
def test_it_outlasts_a_move_and_new_claims(offline, has_rows, target):
    offline.clip("Ada", ADA).clip("Engine", ENGINE).clip("Babbage", BABBAGE).run()
    if not has_rows:
        without_link_rows(offline)
    if target.startswith("Notes"):
        offline.write(f"{target}.md", "Mine.\n")
    offline.edit(ADA_PAGE, f"{OURS} in", theirs := f"[[{target}|Analytical Engine]] in")
    move_below(offline.run(), ADA_PAGE, offline.line(ADA_PAGE, "1843"), offline.line(ADA_PAGE, "worked with"))
    for number in range(2):
        page = offline.clip(f"More {number}", f"Ada Lovelace kept diary {number}.").run().read(ADA_PAGE)
        assert f"diary {number}" in page and f"{theirs} 1843" in page
        assert page.index("worked with") < page.index(" 1843")


@pytest.mark.parametrize("has_rows", [True, False])
def test_it_stays_on_its_words_when_they_are_no_longer_the_first_mention(offline, has_rows):
    offline.write("Notes/My engine.md", "Mine.\n")
    offline.clip("Ada", f"{ADA} Ada Lovelace admired the Analytical Engine greatly.").clip("Engine", ENGINE).run()
    if not has_rows:
        without_link_rows(offline)
    offline.edit(
        SOURCE, line := offline.claim_line(SOURCE, "1843"), line.replace(OURS, "[[My engine|Analytical Engine]]")
    )
    move_below(offline, SOURCE, offline.claim_line(SOURCE, "1843"), offline.claim_line(SOURCE, "greatly"))
    for _ in range(2):
        assert "[[My engine|Analytical Engine]] in 1843" in offline.run().claim_line(SOURCE, "1843")
        offline.clip("Babbage", BABBAGE)
    offline.remove("raw/Ada.md")
    assert not offline.run().exists(SOURCE)


@pytest.mark.parametrize("how", ["renamed", "merged"])
def test_wikids_own_links_still_follow_their_page_without_the_rows(offline, how):
    without_link_rows(offline.clip("Ada", ADA).clip("Engine", ENGINE).clip("Babbage", BABBAGE).run())
    if how == "renamed":
        offline.move(ENGINE_PAGE, "wiki/entities/The machine.md")
    else:
        offline.add_inside(ENGINE_PAGE, "Mine.")
        offline.do("merge", "Analytical Engine", "Charles Babbage")
    assert "entities/Analytical Engine" not in offline.run().read(ADA_PAGE)
