"""What an answer says, and how it is checked and shown."""

import re
import shutil

import pytest
from ask_library import QUESTION, SOURCES, last_question, number, writing
from desk import Desk
from fake_compiler import checking
from scripted_model import Reply

from wikid.ask import ask
from wikid.errors import OutageError, WikidError
from wikid.vault import links


def test_an_answer_has_paragraphs_tables_and_three_voices(lazy, model):
    lazy.write({"raw/Paint.md": "The Varna Lighthouse was painted in 1921."})
    model.handlers["ask"] = writing(
        "It stood **37 years** unpainted. [a <1884>, <1921>] A lighthouse warns ships. [b]\n\n## Dates\n\n"
        "| Event | Year |\n|---|---|\n| Built | 1884 [<1884>] |\n| Painted | 1921 [<1921>] |"
    )
    answer = lazy.ask()
    assert answer.text.startswith("It stood 37 years unpainted.† [1; 2] A lighthouse warns ships.°\n\nDates:\n")
    assert "| Painted | 1921 [2] |" in answer.text and "[2] Paint: raw/Paint.md" in answer.text
    page = lazy.shown(answer.path)
    assert "It stood **37 years** unpainted.\u2060†" in page and "\n## Dates\n" in page and "† The writer's own" in page
    assert re.search(r"\| Built \| 1884\u202f\[\[#\^q-\w+\\\|¹\]\] \|", page)
    assert "1921" not in lazy.read(answer.path).partition("wikid:ledger")[2].replace('"1921"', "")


def test_background_can_be_forbidden(open_library, model):
    model.handlers["ask"] = writing("It dates from 1884. [<1884>]\n\nA lighthouse warns ships. [b]")
    text = open_library(settings="background = false\n" + model.settings()).ask().text
    assert "dates from 1884" in text and "warns" not in text


def test_what_the_checker_faults_is_repaired_or_left_out(lazy, model):
    model.handlers["check"] = checking({"Duarte was built": "Ines Duarte built it.", "Napoleon": ""})
    model.handlers["ask"] = writing(
        "Duarte was built by the tower. [<by Ines>] Napoleon paid. [<1884>]\n\n"
        "It was built in 1901. [<1884>]\n\nIt is red. [99]"
    )
    assert lazy.ask().text.startswith("Ines Duarte built it. [1]\n\nSources:")


def test_the_checker_sees_what_is_cited_with_its_neighbours(lazy, model):
    lazy.write({"raw/Harbour.md": SOURCES["raw/Harbour.md"] + " Boats come. Boats go. Seals bask."})
    lazy.ask()
    assert "Seals" in last_question(model)
    assert "Gulls" in model.requests[-1].prompt and "Seals" not in model.requests[-1].prompt


def test_a_model_that_cannot_check_stays_close_to_the_sources_words(lazy, model):
    def sentences(prompt):
        said = {
            "The Varna Lighthouse was built in 1901.": number(prompt, "1884"),
            "Napoleon paid for it.": 99,
            "Ines Duarte built the Varna Lighthouse [7].": 99,
        }
        return {"sentences": [{"text": text, "claims": [line]} for text, line in said.items()]}

    model.handlers |= {"check": lambda _: {}, "ask": sentences}
    assert lazy.ask().text.startswith(
        "“The Varna Lighthouse was built in 1884.” [1] Ines Duarte built the Varna Lighthouse. [2]\n\nSources:"
    )
    model.handlers["ask"] = lambda _: {"sentences": []}
    assert "does not know" in lazy.ask("How tall is the Varna Lighthouse?").text


def test_what_the_model_does_not_find_is_declined_and_not_filed(lazy, model):
    model.handlers["ask"] = writing("**UNKNOWN**")
    answer = lazy.ask("How tall is the Varna Lighthouse?")
    assert (answer.citations, answer.path) == ([], None)
    assert "does not know" in answer.text and "- raw/Harbour.md" in answer.text
    assert "does not know" in lazy.ask("What do zebras eat?").text and "# Passages" not in last_question(model)


def test_an_answer_shows_code_as_its_source_has_it(lazy, model):
    lazy.write({"raw/a.md": "To build a package, run:\n\n```bash\ncolcon go\n```", "raw/b.md": "Build each package."})
    model.handlers["ask"] = writing("Build each. [<each>] Run this: [<To build>]\n\n{{<colcon>}}\n\n{{<each>}}")
    answer = lazy.ask("How do I build a package?")
    assert "[2]\n\n    colcon go\n\nSources" in answer.text and "```bash\ncolcon go\n```" in lazy.read(answer.path)


def test_a_disagreement_is_shown_even_if_the_model_picks_a_side(lazy):
    lazy.write({"raw/Almanac.md": "The tower dates from 1890."})
    lazy.compile("raw/Almanac.md", relation=("contradicts", lazy.compile("raw/Harbour.md")))
    answer = lazy.ask()
    assert re.search(r"Sources disagree:\n  - .*1884\. \[2\]\n  - .*1890\. \[3\]", answer.text)
    assert "status: disputed" in lazy.read(answer.path)


def test_a_disagreement_that_the_model_tells_gets_no_box(lazy, model):
    lazy.write({"raw/Almanac.md": "The tower dates from 1890."})
    lazy.compile("raw/Almanac.md", relation=("contradicts", lazy.compile("raw/Harbour.md")))
    model.handlers["ask"] = writing("It is from 1884 or 1890. [<1884>, <1890>]")
    answer = lazy.ask()
    assert "conflict in fact" in last_question(model)
    assert "disagree" not in answer.text and "status: disputed" in lazy.read(answer.path)


def test_a_superseded_claim_is_marked(lazy):
    lazy.write({"raw/Erratum.md": "The tower dates from 1886."})
    lazy.compile("raw/Erratum.md", relation=("supersedes", lazy.compile("raw/Harbour.md")))
    assert "1884. (superseded) [2]" in lazy.ask().text


def test_a_table_is_filed_as_a_comparison(lazy, model):
    model.handlers["ask"] = writing("| | Built | By |\n|---|---|---|\n| Varna | 1884 [<1884>] | Duarte [<by Ines>] |")
    answer = lazy.ask(format="table")
    assert answer.path.startswith("wiki/comparisons/") and "Answer with a table" in last_question(model)
    assert "| Varna | 1884 | Duarte [1; 2] |" in answer.text


def test_a_deck_goes_to_outputs_and_is_updated_in_place(lazy, model):
    model.handlers["ask"] = writing("## Origins\n\n- Ines Duarte built it. [<by Ines>]")
    path = lazy.ask(format="marp").path
    deck = lazy.read(path)
    assert path.startswith("outputs/") and deck.startswith("---\nmarp: true\n")
    assert (
        "\n---\n\n## Origins\n\n- Ines Duarte built it.¹" in deck and "<!-- “The Varna Lighthouse was built by" in deck
    )
    assert lazy.ask(format="marp").path == path and lazy.read(path) == deck


def test_a_deck_is_titled_with_a_question_or_with_what_a_request_is_about(compiled, model):
    model.handlers["ask"] = writing("## Origins\n\n- Ines Duarte built it. [<by Ines>]")
    assert f"\n# {QUESTION}\n" in compiled.read(compiled.ask(format="marp").path)
    path = compiled.ask("Make me five slides on who built the Varna Lighthouse, please", format="marp").path
    assert path == "outputs/Varna Lighthouse (slides).md" and "\n# Varna Lighthouse\n" in compiled.read(path)


def test_text_from_a_model_stays_text(lazy, model):
    model.handlers["ask"] = writing(
        "See [[Evil]] ![x](y.png) #tag <% run %> <img src=x>. [<1884>]\n\n- [x] Keep this ^do-abc [<by Ines>]"
    )
    page = lazy.shown(lazy.ask().path)
    assert {link.target for link in links.scan(page)} == {"", "raw/Harbour", "raw/Keepers"}
    assert not re.search(r"(?<!\\)(<%|<img|#tag|\[x\])", page)


def test_text_from_a_source_or_a_question_stays_text(open_library):
    nasty = r"Quokka \[\[Evil\]\] \#tag \<% run %> &lt;img src=x&gt; &#27;[31m &lt;!-- wikid:end --&gt;"
    library = open_library({"raw/a.md": f"{nasty} one.", "raw/b.md": f"{nasty} two."})
    answer = library.ask(r"Quokka \[\[Evil\]\] <% run %>?")
    page = library.read(answer.path)
    assert {link.target for link in links.scan(page)} == {"raw/a", "raw/b"}
    assert not re.search(r"(?<!\\)(<%|<img|#tag)", page) and page.count("<!-- wikid:end -->") == 1
    assert "\x1b" not in answer.text


def test_sources_with_one_name_get_different_labels(open_library):
    answer = open_library({"raw/a/Notes.md": "Quokkas hop.", "raw/b/Notes.md": "Quokkas smile."}).ask("quokkas")
    assert sorted(citation.label for citation in answer.citations) == ["Notes", "Notes, 2"]


def test_labels_are_in_the_language_of_the_wiki(open_library):
    library = open_library({"raw/灯塔.md": "瓦尔纳灯塔建于1884年。"}, settings='language = "zh"')
    text = library.ask("瓦尔纳灯塔建于什么时候？").text
    assert "1884" in text and "来源" in text and not re.search("[A-Z]", text)


def test_several_vaults_answer_together_and_only_the_first_is_written(open_library, model, tmp_path):
    home = open_library({"raw/Harbour.md": SOURCES["raw/Harbour.md"]}, settings=model.settings())
    other = open_library({"raw/Keepers.md": SOURCES["raw/Keepers.md"]}, root=tmp_path / "other")
    other.compile("raw/Keepers.md")
    before = other.snapshot()
    answer = ask([home.parts, other.parts], home.model, QUESTION)
    assert {each.source for each in answer.citations} == {"raw/Harbour.md", f"{other.root}/raw/Keepers.md"}
    assert "“The Varna Lighthouse was built by Ines Duarte.”" in home.read(answer.path)
    assert other.snapshot() == before


def test_a_read_only_vault_is_not_written_and_its_outbox_is(open_library, tmp_path):
    library = open_library(settings=f"mode = 'read-only'\noutbox = '{tmp_path}/outbox'")
    before = library.snapshot()
    path = library.ask().path
    assert path.startswith(f"{tmp_path}/outbox/") and "1884" in library.read(path)
    assert library.snapshot() == before


def test_an_answer_that_another_installation_keeps_from_being_filed_says_so(offline, tmp_path, monkeypatch, caplog):
    offline.clip("a", "The Varna Lighthouse was built in 1884.").clip("b", "Ines built the Varna Lighthouse.").run()
    monkeypatch.setenv("WIKID_STATE_DIR", str(tmp_path / "elsewhere"))
    copy = Desk(shutil.copytree(offline.root, tmp_path / "copy"))
    answer = copy.do("ask", "Who built the Varna Lighthouse?")
    assert answer.citations and answer.path is None and copy.snapshot() == offline.snapshot()
    assert "not filed" in caplog.text and "take-over" in caplog.text


def test_junk_gives_passages_with_a_warning_and_an_outage_is_an_error(lazy, model, caplog):
    model.handlers["ask"] = lambda _: Reply("I like turtles")
    assert "closest passages" in lazy.ask(save=False).text
    assert "instead of an answer" in caplog.text
    model.intercept = lambda _: Reply("bad key", status=401)
    with pytest.raises(OutageError):
        lazy.ask()


@pytest.mark.parametrize(("question", "options"), [(" ?", {}), ("word " * 500, {}), ("Why?", {"format": "pdf"})])
def test_bad_input_is_refused(open_library, question, options):
    with pytest.raises(WikidError):
        open_library().ask(question, **options)
