"""The ledger holds no text, so a page's words are read back from the page."""

import random
import re

import fake_compiler
import pytest
from ask_library import QUESTION, SOURCES, good_answer
from desk import ADA, ADA_PAGE, ENGINE

from wikid.pages.kinds import part

SOURCE = "wiki/sources/Ada (source).md"
AWKWARD = r"""a*b*c **x** `a` $a<b$ $5 https://a.example/x_y me@a.example [1] a|b _x_ <b> #tag == %% \\ “q” (p.3)
    ^c-123456 30° † ! 中文 1. &amp; ::"""


def ledgers(desk):
    notes = (content.decode() for path, content in desk.snapshot().items() if path.startswith("wiki/"))
    return "".join(re.findall(r"(?s)<!-- wikid:ledger.*", text)[0] for text in notes if "wikid:ledger" in text)


def test_no_ledger_repeats_a_claim_a_quote_a_sentence_or_an_answer(online):
    online.model.handlers["ask"] = good_answer
    for path, text in SOURCES.items():
        online.write(path, text)
    assert online.clip("Ada", ADA).run().do("ask", QUESTION).path
    kept = ledgers(online.run())
    assert not [words for words in ("mathematician", "indeed", "built in", "Duarte built", "bees") if words in kept]
    assert max(map(len, kept.split("\n"))) < 300


@pytest.mark.parametrize("seed", range(3))
def test_claims_and_quotes_are_read_back_exactly(online, seed):
    rng = random.Random(seed)
    lines = [f"Ada Lovelace wrote {' '.join(rng.sample(AWKWARD.split(), 3))} on day {n}" for n in range(30)]
    said = {}

    def extract(prompt):
        reply = fake_compiler.extract(prompt)
        for claim in reply["claims"]:
            quote = claim["text"]
            claim["text"] = rng.choice([quote, f"So {quote}"])
            said[claim["text"]] = [quote]
        return reply

    online.model.handlers["extract"] = extract
    online.write("raw/Ada.txt", "\n\n".join(lines))
    assert {claim.text: claim.quotes for claim in online.run().do("claims")} == said
    before = online.shown(ADA_PAGE).split("## Sources")[0].split("---\n")[2]
    online.drop_state()
    online.move("raw/Ada.txt", "raw/Notes.txt")
    assert online.run().shown(ADA_PAGE).split("## Sources")[0].split("---\n")[2] == before
    assert {claim.text: claim.quotes for claim in online.do("claims")} == said


def test_a_rewritten_claim_finds_its_quote_in_the_source_with_no_state(either):
    line = either.clip("Ada", ADA).run().claim_line(SOURCE, "1843")
    either.edit(SOURCE, line, f"- She wrote them in 1842. {line[-9:]}")
    either.drop_state()
    (claim,) = (each for each in either.run().do("claims") if "1842" in each.text)
    assert claim.quotes == ["Ada Lovelace wrote notes on the Analytical Engine in 1843."]


def test_a_rename_that_changes_a_links_label_changes_no_claim(offline):
    offline.clip("Ada", ADA).run().move(ADA_PAGE, "wiki/entities/Countess.md")
    offline.write(SOURCE, offline.read(SOURCE).replace("[[wiki/entities/Ada Lovelace|Ada Lovelace]]", "[[Countess]]"))
    assert " ".join(offline.run().texts()) == ADA


def test_an_author_corrected_in_the_properties_is_credited_and_stays(offline):
    offline.clip("Ada", ADA, author="Ann Fox").run().edit(SOURCE, "author: Ann Fox", "author: Bob Gum")
    assert "Ada — Bob Gum" in offline.run().shown(ADA_PAGE)
    offline.clip("Ada", f"{ADA} Ada Lovelace liked horses.", author="Ann Fox").clip("Engine", ENGINE).run()
    assert "author: Bob Gum" in offline.read(SOURCE)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:-40] + "\nMine.\n",
        lambda text: text[:-4] + "Mine.\n-->\n",
        lambda text: text.replace('"digest":', "") + "Mine.",
    ],
)
def test_a_cut_or_scribbled_in_ledger_loses_nothing(offline, damage):
    offline.clip("Ada", ADA).run().write(SOURCE, damage(offline.read(SOURCE)))
    page = offline.clip("Ada", f"{ADA} Ada Lovelace liked horses.").run().read(SOURCE)
    assert page.count("Mine.") == page.count("wikid:rows") == 1 and len(offline.texts()) == 4


def test_properties_stay_short_however_many_sources_a_page_has(offline):
    for number in range(10):
        offline.clip(f"S{number}", f"Ada Lovelace was a poet. Ada Lovelace kept diary {'abcdefghijkl'[number]}.")
    page = offline.run().read(ADA_PAGE)
    assert page.split("---\n")[1].count("\n") < 15 and "source_count: 10" in page and "**10**" in page


class TestClaimsThatWouldBuryTheSummary:
    DIARY = " ".join(f"Ada Lovelace fed hen {n} in the yard behind the old mill before breakfast." for n in range(50))
    CLAIMS = "wiki/sources/Ada (claims).md"

    def test_go_in_a_note_beside_it(self, online):
        online.clip("Ada", self.DIARY).run()
        assert {claim.source_page for claim in online.do("claims")} == {self.CLAIMS}
        assert "Ada (claims)" in online.shown(SOURCE) and "## Claims" not in online.read(SOURCE)
        assert "Ada (claims)#^c-" in online.read(ADA_PAGE) and online.broken() == []

    def test_stay_with_no_model_since_there_is_no_summary(self, offline):
        offline.clip("Ada", self.DIARY).run()
        assert {claim.source_page for claim in offline.do("claims")} == {SOURCE}

    def test_stay_together_where_the_first_were_listed(self, online):
        first = "Ada Lovelace was a mathematician."
        online.clip("Ada", first).run().clip("Ada", f"{first} {self.DIARY}").run()
        assert [claim.source_page for claim in online.do("claims")] == [SOURCE] * 51


class TestALongSource:
    @pytest.fixture
    def book(self, online, monkeypatch):
        monkeypatch.setattr(part, "MAX_BYTES", 1500)
        chapters = (
            f"## Chapter {n}\n\n" + " ".join(f"Ada Lovelace fed hen {n}{k}." for k in range(8)) for n in range(1, 4)
        )
        return online.clip("Ada", "\n\n".join(chapters)).run()

    def test_gets_a_page_for_each_part(self, book):
        pages = [claim.source_page for claim in book.do("claims")]
        assert list(dict.fromkeys(pages)) == [f"wiki/sources/Ada (source, part {n}).md" for n in (1, 2, 3)]
        assert len(pages) == 24 and "Ada (source, part 2) — Chapter 2" in book.shown(SOURCE) and book.broken() == []
        before = book.snapshot("wiki/status.md")
        book.drop_state()
        assert book.run().snapshot("wiki/status.md") == before

    def test_keeps_each_claim_on_its_page_through_an_edit(self, book):
        before = {claim.id: claim.source_page for claim in book.do("claims")}
        book.edit("raw/Ada.md", "## Chapter 1\n\n", "## Chapter 1\n\n" + "".join(f"Cock {n} crows. " for n in range(9)))
        after = {claim.id: claim.source_page for claim in book.run().do("claims")}
        assert before.items() < after.items() and book.broken() == []

    def test_is_corrected_and_withdrawn_like_any_other(self, book):
        page = "wiki/sources/Ada (source, part 2).md"
        book.edit(page, "hen 21", "goose 21")
        assert "Ada Lovelace fed goose 21." in book.run().texts()
        book.remove("raw/Ada.md")
        assert [path for path in book.run().snapshot() if path.startswith("wiki/sources")] == [page]
        assert book.texts() == [] and "hen" not in book.read(page)
