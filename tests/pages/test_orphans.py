"""Deleting only a claim's line strikes the claim, and what was under it is nobody's writing."""

import pytest
from desk import ADA
from fake_compiler import extract, numbered
from formatters import markdownlint, prettier_wrapping

SOURCE = "wiki/sources/Ada (source).md"


def reworded(prompt):
    reply = extract(prompt)
    exhibits = {number for number, text in numbered(prompt) if text.startswith("(")}
    for claim in reply["claims"]:
        claim["text"] = claim["text"].rstrip(".:") + ", it says."
        claim["evidence"] += exhibits & {claim["evidence"][0] + 1}
    return reply


def fill(desk, text=ADA):
    desk.model.handlers["extract"] = reworded
    assert "    - “" in desk.clip("Ada", text).run().read(SOURCE)
    return desk


def strike(desk, words, leaving=""):
    desk.edit(SOURCE, desk.claim_line(SOURCE, words) + "\n", leaving)


def is_left_after_withdrawal(desk):
    desk.remove("raw/Ada.md")
    return desk.run().exists(SOURCE)


@pytest.mark.parametrize("leaving", ["", "\n", "- \n"])
@pytest.mark.parametrize("struck", [["English"], ["1843"], ["1843", "worked with"]])
def test_its_quotes_go_with_it(online, struck, leaving):
    fill(online)
    for words in struck:
        strike(online, words, leaving)
    assert len(online.run().texts()) == 3 - len(struck)
    assert not any(f"{words}" in line for words in struck for line in online.shown(SOURCE).split("\n") if "“" in line)
    assert not is_left_after_withdrawal(online)


@pytest.mark.parametrize(
    "exhibit",
    ["```python\nzebra(1)\n```", "$$\nzebra = 1\n$$", "| a | b |\n|---|---|\n| zebra | 2 |", "1. zebra\n2. ox"],
)
def test_so_do_its_exhibits(online, exhibit):
    assert "zebra" in fill(online, f"{ADA} Ada Lovelace wrote this down:\n\n{exhibit}").read(SOURCE)
    strike(online, "this down")
    assert "zebra" not in online.run().shown(SOURCE)
    assert not is_left_after_withdrawal(online)


@pytest.mark.parametrize("formatter", [prettier_wrapping, markdownlint])
def test_also_in_a_note_that_is_formatted_on_saving(online, formatter):
    strike(fill(online), "1843")
    online.write(SOURCE, formatter(online.read(SOURCE)))
    assert not is_left_after_withdrawal(online.run())


def test_also_of_a_corrected_claim_and_under_one(online):
    fill(online)
    for words in ("English", "1843"):
        online.edit(SOURCE, line := online.claim_line(SOURCE, words), line.replace("it says", "I say"))
    strike(online.run(), "1843")
    page = online.run().shown(SOURCE)
    assert "1843" not in page and "I say" in page and "“Ada Lovelace was an English mathematician.”" in page


@pytest.mark.parametrize("how", ["replaced", "annotated", "remark"])
def test_what_a_person_wrote_there_stays_and_a_purge_names_the_note(online, how, caplog):
    quote = next(line for line in fill(online).read(SOURCE).split("\n") if "1843.”" in line)
    mine = {"replaced": f"- My doubt:\n{quote}", "annotated": f"{quote} Really?", "remark": "    - My doubt."}[how]
    online.edit(SOURCE, quote, f"{quote}\n{mine}" if how == "remark" else mine)
    strike(online, "1843")
    assert is_left_after_withdrawal(online.run())
    online.do("forget", "raw/Ada.md", purge=True)
    assert mine in online.read(SOURCE)
    assert SOURCE in [record.args[0] for record in caplog.records if "still has words" in record.msg]
