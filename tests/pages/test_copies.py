"""Copies of pages, made by a person or by a sync that met two versions."""

import pytest
from desk import ADA, ADA_PAGE, BABBAGE, ENGINE

SOURCE = "wiki/sources/Ada (source).md"
DRAFT = "wiki/entities/Draft.md"


def conflict(path):
    return path.replace(".md", ".sync-conflict-20260101-120000-ABCDEFG.md")


@pytest.mark.parametrize("page", [ADA_PAGE, "wiki/entities/The Countess of Lovelace.md"])
def test_the_original_stays_the_page_even_with_no_state(offline, page):
    offline.clip("Ada", ADA).run().move(ADA_PAGE, page)
    offline.run().write(DRAFT, draft := offline.read(page) + "My draft.\n")
    assert "weaver" in offline.clip("Engine", ENGINE).run().read(page)
    offline.drop_state()
    assert "at a party" in offline.clip("Babbage", BABBAGE).run().read(page)
    assert offline.read(DRAFT) == draft and "Draft" not in offline.read(SOURCE)
    for name in ("Ada", "Engine", "Babbage"):
        offline.remove(f"raw/{name}.md")
    assert offline.run().read(DRAFT) == draft and "weaver" not in offline.read(page)


@pytest.mark.parametrize("with_state", [True, False])
def test_trimming_a_copy_of_a_source_page_takes_no_claim(offline, with_state):
    offline.clip("Ada", ADA).run()
    offline.write("wiki/Bit.md", offline.read(SOURCE).replace(offline.claim_line(SOURCE, "1843"), ""))
    if not with_state:
        offline.drop_state()
    assert " ".join(offline.run().texts()) == ADA and "1843" in offline.read(ADA_PAGE)


def test_an_old_version_that_turns_up_does_not_unseat_a_renamed_page(offline):
    old = offline.clip("Ada", ADA).run().read(ADA_PAGE)
    offline.move(ADA_PAGE, DRAFT)
    offline.run().write(ADA_PAGE, old)
    assert "weaver" in offline.clip("Engine", ENGINE).run().read(DRAFT) and offline.read(ADA_PAGE) == old


def test_a_copy_stands_in_only_while_the_original_is_away(offline):
    offline.clip("Ada", ADA).run()
    offline.write("wiki/Bit.md", offline.read(SOURCE).replace(offline.claim_line(SOURCE, "1843"), ""))
    offline.run().move(SOURCE, ".away")
    offline.run().move(".away", SOURCE)
    assert " ".join(offline.run().texts()) == ADA and "1843" in offline.read(ADA_PAGE)


def test_a_rename_whose_new_name_comes_first_is_a_rename(offline):
    before = offline.clip("Ada", ADA).run().read(ADA_PAGE)
    offline.write(DRAFT, before)
    assert offline.run().read(ADA_PAGE) == before
    offline.remove(ADA_PAGE)
    assert "weaver" in offline.clip("Engine", ENGINE).run().read(DRAFT) and not offline.exists(ADA_PAGE)


def test_an_edit_from_a_conflict_copy_outlasts_a_rename_that_was_on_its_way(offline):
    old = offline.clip("Ada", ADA).run().read(ADA_PAGE)
    offline.write(conflict(ADA_PAGE), old + "Typed on the train.\n")
    offline.run().remove(ADA_PAGE)
    offline.write(DRAFT, old)
    assert offline.run().read(DRAFT).count("Typed on the train.") == 1


def test_edits_that_lost_a_sync_conflict_are_made_in_the_page_once(either):
    either.clip("Ada", ADA).run()
    for path in (ADA_PAGE, SOURCE):
        either.write(f".phone/{path}", either.read(path))
    either.add_inside(f".phone/{ADA_PAGE}", "Typed on the train.")
    either.edit(f".phone/{ADA_PAGE}", "title:", "rating: 5\ntitle:")
    either.write(f".phone/{ADA_PAGE}", either.read(f".phone/{ADA_PAGE}") + "\nBelow.\n")
    either.edit(f".phone/{SOURCE}", line := either.claim_line(SOURCE, "1843"), line.replace("1843", "1842"))
    either.edit(f".phone/{SOURCE}", either.claim_line(SOURCE, "worked with") + "\n", "")
    either.clip("Engine", ENGINE).run()
    for path in (ADA_PAGE, SOURCE):
        either.move(f".phone/{path}", conflict(path))
    copy = either.read(conflict(ADA_PAGE))
    page = either.run().shown(ADA_PAGE)
    assert [page.count(words) for words in ("Typed on the train.", "rating: 5", "Below.", "1842", "weaver")] == [1] * 5
    assert "1843" not in page and "worked with" not in page and either.read(conflict(ADA_PAGE)) == copy
    either.edit(ADA_PAGE, "Typed on the train.\n", "")
    either.run().drop_state()
    assert "train" not in either.run().read(ADA_PAGE)
