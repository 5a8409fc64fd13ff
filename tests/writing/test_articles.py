"""A page is a job of its own: what its writer sees, what it may write, and what happens to that later."""

import re

import fake_compiler
import pytest
from desk import ADA
from fake_compiler import mark, writing
from markdown_it import MarkdownIt
from scripted_model import Reply

WORKS = "wiki/entities/Acme Works.md"
PUMPS = (
    "Acme Works makes pumps. A piston lifts the water. Jo Bloggs thinks Acme Works is doomed. "
    "Acme Works sizes pumps by a rule:\n\n$$\nQ = A v\n$$"
)
SALES = "Acme Works sold 40 pumps in 1990. Acme Works sold 90 pumps in 1991."


def article(prompt):
    makes, piston, doomed, rule = (mark(prompt, words) for words in ("makes", "piston", "doomed", "rule"))
    first, second = mark(prompt, "1990"), mark(prompt, "1991")
    both = mark(prompt, "1990", "1991")[1:-1]
    return f"""**Acme Works** is a pump maker {makes}. A pump moves a fluid. [b]

## How it works

1. A piston lifts water. {piston}
2. A *rule* gives the size: {rule}

{{{{{rule[1:-1]}}}}}

- Here $A$ is the bore. [b]

## Sales

Sales grew. [{both}] A sale is an exchange. [b]

| Year | Pumps |
|---|---|
| 1990 | 40 {first} |
| 1991 | 90 {second} |

> That is 2.25 times as many. [a {both}]

## Views

Jo Bloggs expects it to fail. {doomed}
"""


@pytest.fixture
def written(online):
    online.model.handlers["compose"] = writing("Acme Works", article)
    online.clip("Pumps", PUMPS, author='"Abrams; Burton A"', published="2001-02-03").clip("Sales", SALES).run()
    online.model.handlers["compose"] = fake_compiler.write
    return online


def body(desk, path=WORKS):
    return re.sub("[\u2060\u202f]", "", desk.shown(path).split("---\n", 2)[2])


def number_of(prompt, words):
    return next(number for number, text in fake_compiler.numbered(prompt) if words in text)


def word(number):
    return "".join("bdfgklmnpr"[int(digit)] + "a" for digit in str(number))


def many_facts(start, count):
    return "\n\n".join(f"Acme Works built the {word(n)} valve." for n in range(start, start + count))


def test_a_batch_writes_each_page_once_from_wide_dated_and_attributed_evidence(written):
    (call,) = written.calls("compose")
    assert "Burton A. Abrams, 2001-02-03" in call.prompt and "A piston lifts the water." in call.prompt
    assert "(opinion of Jo Bloggs)" in call.prompt and "Q = A v" in call.prompt


def test_blocks_and_the_three_voices_are_rendered_with_short_marks(written):
    page = body(written)
    for expected in (
        "**Acme Works** is a pump maker.¹ A pump moves a fluid.°",
        "1. A piston lifts water.¹\n2. A *rule* gives the size:¹\n\n$$\nQ = A v\n$$",
        "| 1990 | 40² |",
        "> [!tip] Assessment\n> That is 2.25 times as many.²",
        "- **1** Pumps — Burton A. Abrams, 2001-02-03",
        "° Background from general knowledge",
    ):
        assert expected in page
    assert "Perspectives" not in page and written.broken() == []


def test_with_no_plan_a_page_is_full_if_much_is_said_of_it_and_notes_before_the_pages_are_not_published(online):
    online.model.handlers["compose"] = lambda prompt: f"Must tell: valves. [1]\n\n{fake_compiler.write(prompt)}"
    online.clip("Sales", SALES).run().clip("Valves", many_facts(0, 45).replace("Acme Works", "Zenith Mills")).run()
    brief, full = (call.prompt for call in online.calls("compose"))
    assert "Acme Works (entity). Up to about" in brief and "Zenith Mills (entity). A full page" in full
    assert "indeed" in body(online, "wiki/entities/Zenith Mills.md")
    assert not any(b"Must tell" in content for content in online.snapshot().values())


@pytest.mark.parametrize(("reply_tokens", "is_one_prompt"), [(20_000, True), (3000, False)])
def test_a_batchs_pages_share_one_prompt_if_the_model_can_reply_at_that_length(online, reply_tokens, is_one_prompt):
    online.edit("wikid.toml", "[model]\n", f"[model]\nreply_tokens = {reply_tokens}\n")
    for number in range(5):
        online.clip(f"Mill {number}", many_facts(0, 40).replace("Acme Works", f"{word(number).title()}ton Mills"))
    online.run()
    prompts = [call for call in online.calls("compose") if "An article on" in call.prompt]
    assert (len(prompts) == 1) is is_one_prompt
    assert all("indeed" in body(online, f"wiki/entities/{word(n).title()}ton Mills.md") for n in range(5))


def test_a_mark_that_all_rows_share_is_shown_once_and_still_covers_them(online):
    table = "Acme Works sold pumps. {0}\n\n| Years | Pumps |\n|---|---|\n| one | 65 [a {1}] |\n| two | 130 [a {1}] |"
    online.model.handlers["compose"] = writing(
        "Acme Works", lambda prompt: table.format(mark(prompt, "1990"), mark(prompt, "1990", "1991")[1:-1])
    )
    shown = "| Years | Pumps†¹ |\n| --- | --- |\n| one | 65 |\n| two | 130 |"
    assert shown in body(online.clip("Sales", SALES).run())
    online.drop_state()
    online.move("wiki/sources/Sales (source).md", "wiki/sources/Other.md")
    assert shown in body(online.run())
    online.model.handlers["compose"] = lambda _: Reply("down", status=503)
    online.edit("wiki/sources/Other.md", "sold 90 pumps", "sold 95 pumps")
    assert "130" not in body(online.run())


def test_prose_is_read_back_from_the_page_and_survives_any_rerendering(written):
    before = body(written).split("## Sources")[0]
    written.drop_state()
    calls = len(written.calls())
    written.move("raw/Sales.md", "raw/Figures.md")
    written.move("wiki/sources/Pumps (source).md", "wiki/sources/Other.md")
    assert body(written.run()).split("## Sources")[0] == before
    assert len(written.calls()) == calls and written.broken() == []


def test_a_block_goes_with_its_claim_and_takes_its_sections_unsourced_text_with_the_model_down(written):
    written.model.intercept = lambda _: Reply("down", status=503)
    source = "wiki/sources/Sales (source).md"
    written.edit(source, written.claim_line(source, "1991") + "\n", "")
    page = body(written.run())
    assert not [words for words in ("90 pumps", "| 1990", "2.25", "exchange", "## Sales") if words in page]
    assert "A pump moves a fluid." in page and "sold 40 pumps" in page and "needs-update" in written.read(WORKS)
    written.model.intercept = None
    assert "40 pumps in 1990, indeed" in body(written.run())
    assert "1991" not in written.calls("compose")[-1].prompt


@pytest.mark.parametrize(
    ("words", "source", "asked"),
    [("1991", "Sales", "Some of its text has gone"), ("makes pumps", "Pumps", "An article on Acme Works")],
)
def test_a_page_that_lost_a_section_is_mended_and_one_that_lost_its_lead_is_written_anew(written, words, source, asked):
    page = f"wiki/sources/{source} (source).md"
    written.edit(page, written.claim_line(page, words) + "\n", "")
    assert asked in written.run().calls("compose")[-1].prompt
    assert "40 pumps in 1990, indeed" in body(written)


def test_an_edited_table_is_the_persons_and_is_not_written_again(written):
    written.edit(WORKS, "| Year | Pumps |", "| Year | Pumps sold |")
    table = re.search(r"(?s)\| Year.*?\n\n", written.read(WORKS))[0]
    page = written.clip("More", "Acme Works moved to Leeds. Acme Works hired welders.").run().read(WORKS)
    assert table in page and page.count("| 1990 |") == 1 and "welders, indeed" in page
    assert "Pumps sold" in written.calls("compose")[-1].prompt
    written.remove("raw/Sales.md")
    assert table in written.run().read(WORKS)


def test_a_revision_sees_the_page_and_changes_only_the_sections_that_it_gives(written):
    def revised(prompt):
        return f"## Sales\n\nIt moved. {mark(prompt, 'Leeds')}\n\n## Views\n\n(remove)\n\n## How it works"

    written.model.handlers["compose"] = writing("Acme Works", revised)
    page = body(written.clip("More", "Acme Works moved to Leeds. Acme Works hired welders.").run())
    assert re.search(r"\| 1990 \| 40 \[\d+\] \|", written.calls("compose")[-1].prompt)
    assert "It moved.³" in page and "pump maker" in page and "A piston" in page
    assert not [words for words in ("Sales grew", "Views", "welders") if words in page]
    assert "welders" in " ".join(written.texts(WORKS))


def test_a_passing_mention_is_listed_and_buys_no_rewrite(written):
    page = body(written.clip("Zenith", "Zenith Mills grinds corn. Zenith Mills once sued Acme Works.").run())
    assert "> [!quote]- 1 claim that is not written in yet\n> - Zenith Mills once sued Acme Works.³" in page
    assert "article on Acme Works" not in written.calls("compose")[-1].prompt


def test_a_source_keeps_its_number_for_good(written):
    written.remove("raw/Pumps.md")
    page = body(written.run().clip("More", "Acme Works moved to Leeds. Acme Works hired welders.").run())
    assert re.findall(r"\*\*(\d)\*\* (\w+)", page) == [("2", "Sales"), ("3", "More")]


def test_without_background_only_two_voices_are_left(online):
    online.configure("background = false")
    online.model.handlers["compose"] = writing("Acme Works", article)
    page = body(online.clip("Pumps", PUMPS).clip("Sales", SALES).run())
    assert "[b]" not in online.calls("compose")[0].system
    assert "°" not in page and "fluid" not in page and "pump maker" in page and "Assessment" in page


def test_the_whole_schema_note_and_its_sections_reach_the_writer(online):
    guidance = "I study pumps. " * 200 + "Mind the valves."
    online.write("CLAUDE.md", f"{guidance}\n\n## Entities\n- **Why it matters:** for my thesis on mines\n")
    online.clip("Sales", SALES).run()
    assert guidance in online.calls("extract")[0].system and guidance in online.calls("compose")[0].system
    assert 'section "Why it matters", if it suits the subject: for my thesis' in online.calls("compose")[0].prompt


def test_a_source_page_opens_with_its_summary_and_says_what_the_source_is(online):
    about = {"description": "A sponsor's press release.", "author": "Ann Fox", "publisher": "Pump News"}
    online.model.handlers["extract"] = lambda prompt: fake_compiler.extract(prompt) | {"source": about}
    online.clip("Sales", f"{SALES} By Ann Fox.", source="https://pumps.example/a", published="1992-01-01").run()
    assert "Published: 1992-01-01" in online.calls("extract")[0].prompt
    assert (
        body(online, "wiki/sources/Sales (source).md").strip().startswith("Acme Works sold 40 pumps in 1990, indeed.¹")
    )
    assert "Sales — Ann Fox, Pump News, 1992-01-01. A sponsor's press release." in body(online)


def test_a_byline_that_the_model_finds_to_be_no_name_is_credited_nowhere(online):
    online.model.handlers["extract"] = lambda prompt: fake_compiler.extract(prompt) | {"source": {"author": "none"}}
    online.clip("Sales", SALES, author="Search powered by machines").run()
    assert "machines" not in body(online) + online.read("wiki/sources/Sales (source).md")


def test_a_later_part_of_a_source_is_shown_the_lines_and_subjects_before_it(online):
    online.configure(context_tokens=4096)
    online.clip("Valves", many_facts(0, 150)).run()
    first, second, *_ = sorted((call.prompt for call in online.calls("extract")), key=lambda each: "later part" in each)
    last_line = first.rsplit("] ", 1)[1]
    assert any(re.search(f"Just before this part: .*{last_line}\n", call.prompt) for call in online.calls("extract"))
    assert "where they recur: Acme Works" in second and "Just before" not in first


def test_a_hub_is_outlined_and_stays_readable_and_a_further_clip_stays_cheap(online):
    online.configure(context_tokens=8000)
    for source in range(5):
        online.clip(f"Part {source}", many_facts(source * 100, 100))
    page = body(online.run())
    assert online.calls("outline") and "## Aspect B" in page and page.count(" valve") < 40
    assert len(online.texts(WORKS)) == 500
    online.model.requests.clear()
    online.clip("More", "Acme Works moved to Leeds. Acme Works hired welders.").run()
    assert "welders, indeed" in body(online) and "## Aspect B" in body(online)
    assert len(online.calls("compose")) == 1 and sum(len(call.prompt) for call in online.calls()) < 25_000


def test_a_queue_that_never_empties_still_gets_its_pages(online):
    online.clip("First", SALES).run()
    for number in range(32):
        online.clip(f"Clip {number}", many_facts(number * 2, 2))
    online.model.requests.clear()
    tasks = [call.task for call in online.run().calls()]
    assert "extract" in tasks[tasks.index("compose") :]


def test_a_table_with_an_empty_corner_keeps_its_links_each_time_that_it_is_read_back(online):
    def comparison(prompt):
        sold = mark(prompt, "1990")
        return f"Acme Works sold pumps. {sold}\n\n| | Under Ada Lovelace |\n|---|---|\n| Pumps | 40 {sold} |"

    online.model.handlers["compose"] = writing("Acme Works", comparison)
    head = online.clip("Ada", ADA).clip("Sales", f"{SALES} Ada Lovelace ran Acme Works.").run().line(WORKS, "Under")
    assert "[[wiki/entities/Ada Lovelace" in head
    online.move("raw/Sales.md", "raw/Figures.md")
    assert online.run().line(WORKS, "Under") == head


def test_a_page_that_cannot_be_written_is_shown_in_status_and_waits_for_a_tick(online):
    online.model.handlers["compose"] = lambda _: "I cannot help with that."
    calls = len(online.clip("Sales", SALES).run().calls())
    assert "sold 40 pumps" in body(online) and "Not written" in online.read("wiki/status.md")
    assert len(online.run().calls()) == calls
    online.model.handlers["compose"] = fake_compiler.write
    online.tick("wiki/status.md", "Try to write these pages again")
    assert "indeed" in body(online.run()) and "Not written" not in online.read("wiki/status.md")


def test_a_reply_that_is_cut_off_is_asked_for_in_halves(online):
    online.model.handlers["compose"] = lambda prompt: (
        Reply("=== 1\nAcme", finish_reason="length") if fake_compiler.tasks(prompt)[1:] else fake_compiler.write(prompt)
    )
    assert "indeed" in body(online.clip("Sales", SALES).run())


def test_the_whole_pages_of_a_reply_that_is_cut_off_are_kept_and_the_last_is_asked_for_again(online):
    def cut_in_the_last_page(prompt):
        reply = fake_compiler.write(prompt)
        is_first = len(fake_compiler.tasks(prompt)) > 1
        return Reply(f"{reply} Half a sen", finish_reason="length") if is_first else reply

    online.model.handlers["compose"] = cut_in_the_last_page
    online.clip("Sales", SALES).run()
    assert [len(fake_compiler.tasks(call.prompt)) for call in online.calls("compose")] == [2, 1]
    assert "indeed" in body(online) and "indeed" in online.read("wiki/sources/Sales (source).md")
    assert not any(b"Half a sen" in content for content in online.snapshot().values())


class TestAModelThatCannotCheck:
    @pytest.fixture(autouse=True)
    def weak(self, online):
        online.model.handlers["check"] = fake_compiler.credulous

    def told(self, desk, source, text, claims):
        desk.model.handlers["join"] = lambda _: {"sentences": [{"text": text, "claims": claims}]}
        return body(desk.clip("One", source).run())

    def test_what_it_leaves_out_is_listed(self, online):
        page = self.told(
            online, "Acme Works sells to mines. Acme Works makes pumps.", "Acme Works sells to mines.", [1]
        )
        assert "\nAcme Works sells to mines.¹" in page and "\n- Acme Works makes pumps.¹" in page
        assert online.calls("compose") == []

    def test_a_page_does_not_open_in_the_middle_when_the_first_claim_has_a_list(self, online):
        claims = [{"evidence": lines, "subjects": ["Acme Works"]} for lines in ([1, 2], [3], [4])]
        subjects = [{"name": "Acme Works", "type": "entity", "central": True}]
        online.model.handlers["extract"] = lambda _: {"subjects": subjects, "claims": claims}
        source = "Acme Works has closed these mills:\n\n- Ayr\n- Bath\n\nThe cause is a lack of coal. Jobs will go too."
        page = self.told(online, source, "The cause is a lack of coal.", [1])
        assert page.index("has closed") < page.index("Bath") < page.index("lack of coal")

    def test_its_word_that_a_phrase_is_defined_starts_no_page_and_a_fact_is_not_the_authors_view(self, online):
        subjects = [{"name": "Acme Works", "central": True}, {"name": "Late Delivery", "defined": True}]
        claims = [{"evidence": [n], "subjects": ["Acme Works", "Late Delivery"], "speaker": "Ann Lee"} for n in (1, 2)]
        online.model.handlers["extract"] = lambda _: {"subjects": subjects, "claims": claims}
        online.clip("One", "Acme Works fears a late delivery. Acme Works had a late delivery in May.", author="Ann Lee")
        assert not any("Late Delivery" in path for path in online.run().snapshot())
        assert "*(Ann Lee)*" not in online.read("wiki/sources/One (source).md")

    def test_a_line_that_it_cites_by_mistake_is_not_filed_under_its_subjects(self, online):
        wrong = {"evidence": [1], "text": "Acme Works is thriving.", "subjects": ["Acme Works"]}
        subjects = [{"name": "Acme Works", "type": "entity", "central": True}]
        online.model.handlers["extract"] = lambda _: {"subjects": subjects, "claims": [wrong, {"evidence": [2]}]}
        page = self.told(online, "Reprinted here. Acme Works sells pumps to mines.", "", [])
        assert "sells pumps" in page and "Reprinted" not in page and "thriving" not in page

    def test_its_claims_keep_the_sources_words_and_it_cannot_drop_a_key_sentence(self, online):
        fought, makes = (
            "Acme Works fought the takeover, then gave in.",
            "Acme Works is a maker of pumps for deep mines.",
        )
        half = {"evidence": [2], "text": "Acme Works fought the takeover.", "subjects": ["Acme Works; Zenith"]}
        online.model.handlers["extract"] = lambda _: {"claims": [half]}
        assert online.clip("One", f"{makes} {fought}").run().texts(WORKS) == [makes, fought]

    def test_a_scrap_or_the_title_is_no_claim_and_the_sentences_that_it_skipped_are(self, online):
        said = ["Acme Works makes pumps.", "Whether Acme Works will last is open."]
        online.model.handlers["extract"] = lambda _: {
            "claims": [{"evidence": [number], "subjects": ["Acme Works"]} for number in (1, 2, 4)],
            "takeaways": [1],
        }
        back_matter = ("Journal of Pumps 20 (4): 177–188.", "Codes: pumps and valves of mines - other mining machines")
        lines = ("Support Radio Nine", " ".join(said), '"Acme in Trouble."', *back_matter)
        online.clip("Acme in Trouble", "\n\n".join(lines)).run()
        assert online.texts() == said and "Radio" not in online.read("wiki/sources/Acme in Trouble (source).md")

    def test_a_sentence_that_it_skipped_goes_to_the_person_whose_surname_it_has(self, online):
        people = [{"name": name, "category": "person", "central": True} for name in ("Ann Fox", "Jo Bloggs")]
        reply = {"subjects": people, "claims": [{"evidence": [1], "subjects": ["Ann Fox", "Jo Bloggs"]}]}
        online.model.handlers["extract"] = lambda _: reply
        online.clip("One", "Ann Fox pressed Jo Bloggs to sell. Bloggs fought it, and then gave in.").run()
        assert ["gave in" in " ".join(online.texts(name)) for name in ("Ann Fox", "Jo Bloggs")] == [False, True]

    def test_a_sentence_cites_no_claim_that_it_only_shares_two_words_with(self, online):
        told = "Acme Works sells steel pumps."
        source = f"{told} Acme Works tests steel pumps in flooded quarries each winter."
        assert "flooded quarries" in self.told(online, source, told, [1, 2])

    def test_one_word_of_its_own_costs_its_sentence(self, online):
        fact = "Acme Works closed its northern pump foundry for political reasons."
        page = self.told(online, f"{fact} Acme Works is old.", fact.replace("political", "economic"), [1])
        assert fact in page and "economic" not in page

    def test_a_clause_that_no_claim_bears_out_costs_its_sentence(self, online):
        fact = "Acme Works sells large steel pumps to copper mines"
        page = self.told(
            online, f"{fact}. Acme Works is old.", f"{fact}, which brings handsome profits every year.", [1]
        )
        assert fact in page and "profits" not in page


def test_the_writer_of_a_summary_sees_the_sources_own_headings(online):
    online.clip("Pumps", f"## The making\n\n{PUMPS}\n\n## The selling\n\n{SALES}").run()
    assert re.search(r"## The selling\n\[\d+\] Acme Works sold 40", online.calls("compose")[0].prompt)


def test_a_revision_is_told_what_the_page_may_gain_and_a_long_page_gains_little(online):
    def may_gain(*clip):
        prompt = online.clip(*clip).run().calls("compose")[-1].prompt
        return int(re.search(r"Acme Works \(entity\). It may grow by about (\d+)", prompt)[1])

    online.clip("Sales", SALES).run()
    assert may_gain("Valves", many_facts(0, 200)) == 600
    assert may_gain("More valves", many_facts(200, 220)) == 30


def test_a_full_page_is_shown_the_sources_that_share_its_neighbours(online):
    neighbours = "Ada Byron and Jo Bloggs ran the Varna Foundry."
    online.clip("Foundry", f"{neighbours}\n\nIts furnace burnt down.").clip("Bay", "Varna Bay froze over.").run()
    online.clip("Valves", f"{many_facts(0, 60)}\n\nAcme Works hired Ada Byron, Jo Bloggs and the Varna Foundry.")
    online.write("wiki/entities/Jo Bloggs.md", "A founder.")
    online.write("wiki/entities/Varna Foundry.md", "A foundry.")
    prompt = next(call.prompt for call in online.run().calls("compose") if "article on Acme Works" in call.prompt)
    assert "Its furnace burnt down." in prompt and "froze over" not in prompt


def test_a_full_page_is_shown_the_whole_of_a_source_that_disputes_it(online):
    def relate(prompt):
        first, second = number_of(prompt, "never sold"), number_of(prompt, "bought")
        return {"disagreements": [{"why": "The sale.", "first": first, "second": second, "kind": "views"}]}

    online.model.handlers["relate"] = relate
    online.clip("Rival", "Zenith Mills was never sold.\n\nZenith Mills has no iron.").run()
    online.clip("Valves", f"{many_facts(0, 60)}\n\nAcme Works bought Zenith Mills.").run()
    prompt = next(call.prompt for call in online.calls("compose") if "article on Acme Works" in call.prompt)
    assert "opposing views" in prompt and "has no iron." in prompt and "not all of its" not in prompt


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("*It rests on one report.* [a {}]", "<em>It rests on one report.</em>"),
        ("**It is “old”.** [b]", "<strong>It is “old”.</strong>"),
        ("*It rests on one report. [a {}]*", "It rests on one report."),
        ("*It is **old**. [b] It rests on one report.* [a {}]", "It is <strong>old</strong>."),
        ("It sold *many* pumps. [{}] They were *good*. [b]", "They were <em>good</em>."),
    ],
)
def test_emphasis_beside_a_mark_leaves_no_star_for_the_reader(online, line, shown):
    def text(prompt):
        return f"It sold pumps. {mark(prompt, '1990')}\n\n{line.format(mark(prompt, '1990')[1:-1])}"

    online.model.handlers["compose"] = writing("Acme Works", text)
    page = online.clip("Sales", SALES).run().read(WORKS)
    html = MarkdownIt().render(page.partition("wikid:begin -->")[2].partition("## Sources")[0])
    assert shown in html and "*" not in html
    assert online.run().read(WORKS) == page
